package netguard

import (
	"net"
	"net/netip"
	"slices"
)

// A fake-IP proxy answers a DNS query for a public name with a placeholder address, and then relays connections to that address.
// fakeRanges hold those placeholders. They are the two benchmarking ranges, and the IPv6 defaults of mihomo (Clash) and sing-box.
var fakeRanges = []netip.Prefix{
	netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("2001:2::/48"),
	netip.MustParsePrefix("fdfe:dcba:9876::/64"), singBoxRange,
}

// singBoxRange holds the fake IPv6 addresses of the sing-box proxy. A real private network may use this range too.
// Proxies give their own network interfaces addresses outside this range, so an interface inside it is on a real network.
var singBoxRange = netip.MustParsePrefix("fc00::/18")

// interfaceAddrs is a variable so that tests do not need a real proxy tunnel.
var interfaceAddrs = net.InterfaceAddrs

// isFake reports whether addr is a fake-IP proxy's placeholder for a host name.
// It reports false for this machine's own end of the proxy's tunnel, and for a network that really uses such addresses.
func isFake(addr netip.Addr) bool {
	if !slices.ContainsFunc(fakeRanges, func(fake netip.Prefix) bool { return fake.Contains(addr) }) {
		return false
	}
	ownAddrs, err := interfaceAddrs()
	return err == nil && !slices.ContainsFunc(ownAddrs, func(a net.Addr) bool {
		network, _ := netip.ParsePrefix(a.String())
		isOwnAddress := network.Addr() == addr
		isOnRealNetwork := singBoxRange.Contains(addr) && network.Contains(addr)
		return isOwnAddress || isOnRealNetwork
	})
}
