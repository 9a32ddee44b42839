package netguard

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

var loopbackOnly = Policy{AllowPrivate: true, NoNetwork: true}

func serve(t *testing.T, handler http.HandlerFunc) *url.URL {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}
}

func wantError(t *testing.T, p Policy, address string, want error) {
	t.Helper()
	resp, err := (&http.Client{Transport: p}).Get(address)
	if err == nil {
		resp.Body.Close()
	}
	if !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %v", address, err, want)
	}
}

// stubDNS answers lookups from a table, so that no test makes a DNS query.
func stubDNS(t *testing.T, table map[string]string) {
	old := lookupIP
	t.Cleanup(func() { lookupIP = old })
	lookupIP = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		addr, err := netip.ParseAddr(table[host])
		if err != nil {
			return nil, err
		}
		return []netip.Addr{addr}, nil
	}
}

func TestCheckAddress(t *testing.T) {
	for text, isPublic := range map[string]bool{
		"93.184.216.34": true, "2606:2800::1": true, "198.18.0.7": true, "198.19.255.1": true,
		"::ffff:93.184.216.34": true, "64:ff9b::5db8:d822": true,
		"127.0.0.1": false, "0.0.0.0": false, "10.0.0.1": false, "172.16.0.1": false, "192.168.1.1": false,
		"169.254.1.1": false, "100.64.0.1": false, "::1": false, "::": false, "fd00::1": false, "fe80::1%eth0": false,
		"::ffff:10.0.0.1": false, "64:ff9b::a00:1": false,
	} {
		addr := netip.MustParseAddr(text)
		for _, tc := range []struct {
			policy Policy
			want   bool
		}{{Policy{}, isPublic}, {Policy{AllowPrivate: true}, true}, {Policy{NoNetwork: true}, false}, {loopbackOnly, addr.IsLoopback()}} {
			if err := tc.policy.checkAddress(addr); (err == nil) != tc.want {
				t.Errorf("%s under %+v: %v", text, tc.policy, err)
			}
		}
	}
}

func TestCheckHost(t *testing.T) {
	stubDNS(t, map[string]string{"cdn.example": "93.184.216.34", "fake.example": "198.18.0.7", "nas.example": "192.168.1.2"})
	for host, want := range map[string]bool{
		"cdn.example": true, "fake.example": true, "only-the-proxy-knows.example": true, "93.184.216.34": true,
		"nas.example": false, "10.0.0.1": false, "nas": false, "NAS.local.": false, "a.localhost": false,
		"2130706433": false, "0x7f.1": false, "127.0.0.0x1": false, "１０.０.０.１": false,
	} {
		if err := (Policy{}).checkHost(t.Context(), host); (err == nil) != want {
			t.Errorf("%s: %v", host, err)
		}
	}
}

func TestFakeIPsAreAllowedOnlyAsDNSAnswers(t *testing.T) {
	old := interfaceAddrs
	t.Cleanup(func() { interfaceAddrs = old })
	interfaceAddrs = func() (own []net.Addr, _ error) {
		for _, text := range []string{"198.18.0.1/16", "fdfe:dcba:9876::1/64", "fc00:1::2/64"} {
			ip, network, _ := net.ParseCIDR(text)
			own = append(own, &net.IPNet{IP: ip, Mask: network.Mask})
		}
		return own, nil
	}
	for answer, want := range map[string]bool{
		"198.18.0.7": true, "fdfe:dcba:9876::b4": true, "fc00::5": true, "2001:2::9": true,
		"198.18.0.1": false, "fdfe:dcba:9876::1": false, "fc00:1::3": false, "fc00:f853::1": false, "fdfe:dcba:1::1": false,
		"64:ff9b::198.18.0.7": false,
	} {
		stubDNS(t, map[string]string{"cdn.example": answer})
		if err := (Policy{}).checkHost(t.Context(), "cdn.example"); (err == nil) != want {
			t.Errorf("a name that resolves to %s: %v", answer, err)
		}
	}
	proxy := serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the proxy was asked for %s", r.Host) })
	for _, address := range []string{"http://[fc00::5]/", "http://198.18.0.7/"} {
		wantError(t, Policy{Proxy: proxy}, address, ErrPrivate)
	}
}

func TestSandboxRefusesOtherHostsBeforeLookup(t *testing.T) {
	req := &http.Request{URL: &url.URL{Scheme: "https", Host: "cdn.example"}}
	if _, err := loopbackOnly.proxyFor(req); !errors.Is(err, ErrNoNetwork) {
		t.Errorf("got %v", err)
	}
}

func TestPrivateAddressesAreRefusedWithProxy(t *testing.T) {
	stubDNS(t, map[string]string{"cdn.example": "198.18.0.7", "self.example": "127.0.0.1"})
	var reached atomic.Int32
	private := serve(t, func(http.ResponseWriter, *http.Request) { reached.Add(1) }).String()
	proxied := Policy{Proxy: serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "cdn.example" {
			reached.Add(1)
		} else if r.URL.Query().Has("to") {
			http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
		}
	})}

	wantError(t, proxied, "http://cdn.example/a.png", nil)
	wantError(t, Policy{}, private, ErrPrivate)
	wantError(t, Policy{NoNetwork: true}, private, ErrNoNetwork)
	byName := strings.Replace(private, "127.0.0.1", "localhost", 1)
	for _, target := range []string{private, byName, proxied.Proxy.String(), "http://self.example/"} {
		wantError(t, proxied, target, ErrPrivate)
		wantError(t, proxied, "http://cdn.example/?to="+target, ErrPrivate)
	}
	if n := reached.Load(); n != 0 {
		t.Errorf("%d refused requests arrived", n)
	}
}
