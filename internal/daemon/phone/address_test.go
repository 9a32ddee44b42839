package phone

import (
	"net"
	"net/netip"
	"strings"
	"testing"

	"xhs-mcp/internal/base/config"
)

func TestLANAddressIsReachableFromPhone(t *testing.T) {
	for interfaces, want := range map[string]string{
		"lo=127.0.0.1, docker0=172.17.0.1, tun0=10.8.0.2, wlp3s0=10.0.0.5, enp2s0=192.168.1.9":           "10.0.0.5",
		"utun4=192.168.77.2, bridge100=192.168.64.1, en5=10.1.1.4":                                       "10.1.1.4",
		"vEthernet (WSL)=172.20.0.1, VMware Network Adapter VMnet8=192.168.6.1, 以太网=192.168.31.7":        "192.168.31.7",
		"eth1=172.16.0.4, eth0=192.168.0.3":                                                              "192.168.0.3",
		"eth0=203.0.113.9, eth0=fd00::1, tailscale0=100.64.0.1, br-1a2b=192.168.16.1, wlan0=169.254.1.1": "invalid IP",
		"down=192.168.1.2, corporate=10.9.9.9":                                                           "invalid IP",
	} {
		var all []localAddress
		for entry := range strings.SplitSeq(interfaces, ", ") {
			name, address, _ := strings.Cut(entry, "=")
			flags := map[string]net.Flags{"down": net.FlagRunning, "corporate": net.FlagPointToPoint}[name] ^ (net.FlagUp | net.FlagRunning)
			all = append(all, localAddress{name, flags, netip.MustParseAddr(address)})
		}
		if got := lanAddress(all).String(); got != want {
			t.Errorf("%s: got %s, want %s", interfaces, got, want)
		}
	}
}

func TestRoutePrefersPublicConsoleURL(t *testing.T) {
	const public, local = "https://console.example", "http://localhost:8377"
	for _, test := range []struct {
		setting       config.PhoneLink
		console, want string
	}{
		{config.PhoneLinkOff, "", "none"},
		{"", "", "none"},
		{config.PhoneLinkOff, public, public},
		{config.PhoneLinkOff, local, local},
		{"192.168.1.2", "", "192.168.1.2"},
		{"192.168.1.2", public, public},
		{"192.168.1.2", local, "192.168.1.2"},
	} {
		got := "none"
		if route, found := RouteFor(test.setting, test.console); found && route.ConsoleURL != nil {
			got = *route.ConsoleURL
		} else if found {
			got = route.ListenAddr.String()
		}
		if got != test.want {
			t.Errorf("%q with the console %q gave %s, want %s", test.setting, test.console, got, test.want)
		}
	}
}
