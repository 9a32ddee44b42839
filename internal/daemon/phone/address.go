package phone

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"slices"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/netguard"
	"xhs-mcp/internal/base/xhs"
)

// RouteFor chooses where a phone link is served. consoleURL is the web console's permanent URL, or "" if there is none.
// RouteFor prefers a console that a phone can reach, and then an address on the local network.
// The last choice is a console that is open only to this machine.
func RouteFor(setting config.PhoneLink, consoleURL string) (_ Route, found bool) {
	address, _ := netip.ParseAddr(string(setting)) // The setting is an IP address, or "off" or "lan", which give the zero address.
	if setting == config.PhoneLinkLAN {
		address = lanAddress(machineAddresses())
	}
	hasLANAddress := address.IsValid() && !address.IsLoopback()
	prefersLAN := hasLANAddress && IsOnlyLocal(consoleURL)
	if consoleURL != "" && !prefersLAN {
		return Route{ConsoleURL: &consoleURL}, true
	}
	return Route{ListenAddr: address}, address.IsValid()
}

// IsOnlyLocal reports whether a URL can be opened only on this machine.
func IsOnlyLocal(rawURL string) bool {
	parsed, err := url.Parse(rawURL)
	return err == nil && netguard.IsLoopback(parsed.Hostname())
}

// localAddress is an address of one of this machine's network interfaces.
type localAddress struct {
	interfaceName string
	flags         net.Flags
	address       netip.Addr
}

func machineAddresses() (all []localAddress) {
	interfaces, _ := net.Interfaces() // On an error the list is empty, and the caller reports that there is no address.
	for _, i := range interfaces {
		addresses, _ := i.Addrs()
		for _, a := range addresses {
			if prefix, err := netip.ParsePrefix(a.String()); err == nil {
				all = append(all, localAddress{i.Name, i.Flags, prefix.Addr()})
			}
		}
	}
	return all
}

var (
	// virtualInterfacePattern matches the interfaces of VPNs, containers and virtual machines on Linux, macOS and Windows.
	virtualInterfacePattern = xhs.LazyRegexp(`(?i)^(?:docker|br-|bridge\d|virbr|lx[cd]br|incusbr|cni|podman|flannel|vmnet|vboxnet|` +
		`u?tun|tap|wg|ppp|ipsec|zt|feth|cscotun)|` +
		`tailscale|zerotier|wireguard|vpn|vmware|virtualbox|wsl|default switch|clash|mihomo|sing|^meta$`)
	wirelessInterfacePattern = xhs.LazyRegexp(`(?i)^(?:wl|wi-?fi|en0$|无线)`)
	homeNetwork              = netip.MustParsePrefix("192.168.0.0/16")
)

// lanAddress returns the address that a phone on the same network is most likely to reach, or the zero address.
// It never chooses a public address.
func lanAddress(all []localAddress) netip.Addr {
	all = slices.DeleteFunc(all, func(a localAddress) bool {
		isUp := a.flags&net.FlagUp != 0 && a.flags&net.FlagRunning != 0
		isVirtual := a.flags&net.FlagPointToPoint != 0 || virtualInterfacePattern().MatchString(a.interfaceName)
		return !isUp || isVirtual || !a.address.Is4() || !a.address.IsPrivate()
	})
	if len(all) == 0 {
		return netip.Addr{}
	}
	rank := func(a localAddress) int { // The lowest rank is the best.
		switch {
		case wirelessInterfacePattern().MatchString(a.interfaceName):
			return 0
		case homeNetwork.Contains(a.address):
			return 1
		}
		return 2
	}
	return slices.MinFunc(all, func(a, b localAddress) int { return cmp.Compare(rank(a), rank(b)) }).address
}
