package phone

import (
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"xhs-mcp/internal/base/xhs"
)

// listener serves the links at one address of this machine.
type listener struct {
	hostPort string
	server   *http.Server
	serving  sync.WaitGroup
}

// listenerAt returns the listener at an address, and opens one on a free port if needed. The caller holds the lock.
func (l *Links) listenerAt(address netip.Addr) (*listener, error) {
	if existing := l.listeners[address]; existing != nil {
		return existing, nil
	}
	socket, err := net.Listen("tcp", netip.AddrPortFrom(address, 0).String())
	if err != nil {
		return nil, xhs.Errorf(xhs.Unavailable, "the phone link cannot listen on %s: %.200v", address, err).
			Then("Have the user set XHS_PHONE_LINK to lan, or to an address that this machine has now.")
	}
	opened := &listener{hostPort: socket.Addr().String(), server: &http.Server{
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { l.serve(w, r, address) }),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 16 << 10,
		ErrorLog: slog.NewLogLogger(l.Log.Handler(), slog.LevelWarn),
	}}
	opened.serving.Go(func() { _ = opened.server.Serve(socket) })
	if l.listeners == nil {
		l.listeners = map[netip.Addr]*listener{}
	}
	l.listeners[address] = opened
	l.Log.Info("phone link listening", "address", opened.hostPort)
	return opened, nil
}

func (l *listener) close() {
	_ = l.server.Close()
	l.serving.Wait()
}
