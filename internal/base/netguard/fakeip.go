package netguard

import (
	"net"
	"net/netip"
	"slices"
)

// singBoxRange lies among the addresses that private networks use, and no proxy gives it to an interface.
var singBoxRange = netip.MustParsePrefix("fc00::/18")

// fakeRanges are those from which fake-IP proxies answer for every public name: the two
// that are reserved for benchmarks, and the IPv6 defaults of mihomo (Clash) and sing-box.
var fakeRanges = []netip.Prefix{
	netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("2001:2::/48"),
	netip.MustParsePrefix("fdfe:dcba:9876::/64"), singBoxRange,
}

// interfaceAddrs is a variable so that tests need no proxy's tunnel.
var interfaceAddrs = net.InterfaceAddrs

// isFake reports whether addr is a fake-IP proxy's placeholder for a name. This machine's own end of the
// proxy's tunnel does not, nor does a network that really has such addresses.
func isFake(addr netip.Addr) bool {
	if !slices.ContainsFunc(fakeRanges, func(fake netip.Prefix) bool { return fake.Contains(addr) }) {
		return false
	}
	own, err := interfaceAddrs()
	return err == nil && !slices.ContainsFunc(own, func(a net.Addr) bool {
		network, _ := netip.ParsePrefix(a.String())
		return network.Addr() == addr || singBoxRange.Contains(addr) && network.Contains(addr)
	})
}
