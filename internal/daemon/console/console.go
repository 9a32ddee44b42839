// Package console serves the user's web interface: login, approvals, write history, budgets, statistics, the library
// and a live view of the browser.
//
// The console shares neither its listener nor its sign-in with MCP. Viewing a page never sends anything to the site.
package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/account"
)

const (
	// requestTimeout is long enough to start a login.
	requestTimeout = 45 * time.Second
	// inViewDuration is how long the console counts as on screen after a request. A visible page refreshes more often than this.
	inViewDuration = 10 * time.Second
)

// Console serves one account. It always listens if the settings give it a fixed address.
// Otherwise it starts to listen at the first [Console.NewSignInLink].
type Console struct {
	account  *account.Account
	log      *slog.Logger
	devices  *devices
	lastUsed atomic.Int64 // in Unix nanoseconds

	mu      sync.Mutex
	current *endpoint
}

// endpoint is the console's listener at one address. Stopping it ends its sign-in links, and signs out
// every device that is not paired. (A paired device has chosen to stay signed in.)
type endpoint struct {
	addr *net.TCPAddr
	auth *authMiddleware
	stop func()
}

// New creates a console, and listens at its fixed address if it has one.
// A failure to listen is only logged: [Console.NewSignInLink] tries again, and returns the error.
func New(a *account.Account, log *slog.Logger) *Console {
	c := &Console{account: a, log: log, devices: openDevices(a.Config.DevicesFile(), log)}
	if a.Config.Daemon.Console.Origin != "" {
		if err := c.listenFixed(); err != nil {
			log.Error("opening the console", "error", err)
		}
	}
	return c
}

// NewSignInLink returns a link that signs a browser in at the given address.
// A console with no fixed address moves to that address, which signs out the unpaired devices.
func (c *Console) NewSignInLink(address protocol.ConsoleAddress) (_ protocol.SignInLink, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	host := cmp.Or(strings.ToLower(strings.Trim(address.Host, "[] ")), protocol.Loopback)
	port := int(address.Port)
	current, fixed := c.current, c.account.Config.Daemon.Console
	isRequested := func(h string, p int) bool { return host == h && (port == 0 || port == p) } // Port 0 requests any port.
	switch {
	case fixed.Origin == "":
		if current == nil || !isRequested(current.auth.host, current.addr.Port) {
			err = c.listenAt(host, port)
		}
	case !isRequested(protocol.Loopback, fixed.Port):
		err = xhs.Errorf(xhs.InvalidInput, "the console is fixed at %s, behind port %d", fixed.URL(), fixed.Port).
			Then("Leave out --host and --port. XHS_CONSOLE_URL and XHS_CONSOLE_PORT move it.")
	case current == nil:
		err = c.listenFixed()
	}
	if err != nil {
		return protocol.SignInLink{}, err
	}
	return c.current.newSignInLink(), nil
}

func (e *endpoint) newSignInLink() protocol.SignInLink {
	host := e.auth.host
	key, expiry := e.auth.newLinkKey()
	hasNetworkAddress := !e.addr.IP.IsLoopback() && !e.addr.IP.IsUnspecified()
	link := protocol.SignInLink{
		Message: messages.New("Open this link in your browser. It works once, within %d minutes; do not give it to an assistant.",
			linkLifetime/time.Minute),
		ExpiresAt:       expiry.Truncate(time.Second),
		ForOtherDevices: e.auth.fixed.Origin != "" || hasNetworkAddress,
	}
	if !e.addr.IP.IsLoopback() {
		link.Warnings = append(link.Warnings, messages.New(
			"The console is plain HTTP, so anyone on the network can read it and take over your session. "+
				"An SSH tunnel is safer: run %v here, and `ssh -L %[2]d:127.0.0.1:%[2]d THIS-MACHINE` where your browser is.",
			messages.Console.With("port", strconv.Itoa(e.addr.Port)), e.addr.Port))
	}
	if e.addr.IP.IsUnspecified() {
		host = protocol.Loopback
		link.Message = messages.New("%s From another machine, put this one's IP address in place of %s.",
			link.Message, protocol.Loopback)
	}
	link.URL = cmp.Or(e.auth.fixed.URL(), "http://"+net.JoinHostPort(host, strconv.Itoa(e.addr.Port))) + signInPath + "?key=" + key
	return link
}

func (c *Console) listenFixed() error {
	fixed := c.account.Config.Daemon.Console
	listener, err := net.Listen("tcp", net.JoinHostPort(protocol.Loopback, strconv.Itoa(fixed.Port)))
	if err != nil {
		return xhs.Errorf(xhs.Unavailable, "the console cannot listen on its port: %.200v", err).
			Then("Stop the program that uses the port, which may be the daemon of another account or of the sandbox. "+
				"Or set another XHS_CONSOLE_PORT, and run %v.", messages.Stop)
	}
	origin, _ := url.Parse(fixed.Origin) // It was validated when the settings were loaded.
	c.startEndpoint(listener, &authMiddleware{host: origin.Hostname(), fixed: fixed, realm: fixed.URL(), devices: c.devices})
	c.account.ConsoleListening.Store(true)
	return nil
}

func (c *Console) listenAt(host string, port int) error {
	if c.current != nil && c.current.addr.Port == port {
		c.stopEndpoint() // This frees the port.
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return xhs.Errorf(xhs.Unavailable, "the console cannot listen there: %.200v", err).
			Then("Give --host an address of this machine, with no port, and --port a free port; or leave both out.")
	}
	c.stopEndpoint()
	c.startEndpoint(listener, &authMiddleware{host: host, realm: rand.Text(), devices: c.devices})
	return nil
}

func (c *Console) startEndpoint(listener net.Listener, auth *authMiddleware) {
	auth.phoneLinks = c.account.Phone
	c.current = &endpoint{addr: listener.Addr().(*net.TCPAddr), auth: auth, stop: c.serve(listener, auth.guard(c.routes()))}
	c.log.Info("console listening", "address", c.current.addr)
}

// serve serves in the background. The stop function cancels the requests in progress, and waits for them.
func (c *Console) serve(listener net.Listener, handler http.Handler) (stop func()) {
	lifetime, endLifetime := context.WithCancel(context.Background())
	// Each request holds the read lock, so stop waits for them all by taking the write lock.
	var handling sync.RWMutex
	server := &http.Server{
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: requestTimeout, IdleTimeout: time.Minute,
		ErrorLog: slog.NewLogLogger(c.log.Handler(), slog.LevelWarn),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			handling.RLock()
			defer handling.RUnlock()
			ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
			defer cancel()
			if lifetime.Err() == nil {
				handler.ServeHTTP(w, r.WithContext(ctx))
			}
		}),
		BaseContext: func(net.Listener) context.Context { return lifetime },
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	return func() {
		endLifetime()
		_ = server.Close()
		serving.Wait()
		handling.Lock()
		defer handling.Unlock()
	}
}

func (c *Console) stopEndpoint() {
	if c.current != nil {
		c.current.stop()
		c.current = nil
		_, _ = c.devices.remove(func(s signIn) bool { return !s.Paired }) // Only removing a paired device can fail.
	}
}

func (c *Console) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopEndpoint()
}

func (c *Console) LastUsed() time.Time { return time.Unix(0, c.lastUsed.Load()) }

// IsInView reports whether a page of the console is on somebody's screen.
func (c *Console) IsInView() bool { return time.Since(c.LastUsed()) < inViewDuration }
