package transport

import (
	"context"
	"net"
	"net/netip"
	"sync"
)

// socket is one end of a TCP connection. A listener has no far address.
type socket struct{ near, far netip.AddrPort }

// matches knows a listener by its port alone, since systems list a wildcard address in different ways.
func (s socket) matches(other socket) bool {
	return s == other || !s.far.IsValid() && !other.far.IsValid() && s.near.Port() == other.near.Port()
}

type peerKey struct{}

// withPeer lets a connection's requests ask whether this user's process is at its other end.
func withPeer(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, peerKey{}, sync.OnceValue(func() bool {
		return isOwnSocket(socket{addressOf(c.RemoteAddr()), addressOf(c.LocalAddr())})
	}))
}

// tellsUsersApart reports whether the system names the owners of sockets, by asking it for the listener's.
func tellsUsersApart(listener net.Listener) bool {
	return isOwnSocket(socket{near: addressOf(listener.Addr())})
}

func addressOf(address net.Addr) netip.AddrPort {
	tcp, _ := address.(*net.TCPAddr)
	return plainAddress(tcp.AddrPort())
}

// plainAddress gives an address the one form in which it is compared.
func plainAddress(at netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(at.Addr().Unmap().WithZone(""), at.Port())
}
