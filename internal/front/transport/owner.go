package transport

import (
	"context"
	"net"
	"net/netip"
	"sync"
)

// socket identifies one end of a TCP connection.
type socket struct{ local, remote netip.AddrPort }

type peerCheckKey struct{}

// withPeerCheck adds a function to a connection's context, for [remoteReason]. It reports whether the peer is a process of this user.
func withPeerCheck(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, peerCheckKey{}, sync.OnceValue(func() bool {
		// Look up the peer's end of the connection, whose local address is our remote one.
		return isOwnSocket(socket{local: addressOf(c.RemoteAddr()), remote: addressOf(c.LocalAddr())})
	}))
}

// canIdentifySocketOwners reports whether the operating system can identify a socket's owner. It finds out by opening a test connection.
func canIdentifySocketOwners() bool {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return false
	}
	defer listener.Close()
	c, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return false
	}
	defer c.Close()
	return isOwnSocket(socket{local: addressOf(c.LocalAddr()), remote: addressOf(c.RemoteAddr())})
}

func addressOf(address net.Addr) netip.AddrPort {
	tcp, _ := address.(*net.TCPAddr)
	return plainAddress(tcp.AddrPort())
}

// plainAddress drops the IPv4-in-IPv6 mapping and the zone, so that equal addresses compare equal.
func plainAddress(at netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(at.Addr().Unmap().WithZone(""), at.Port())
}
