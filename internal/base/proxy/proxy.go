// Package proxy finds the proxy that the user's own browser would use, for the
// few downloads that do not go through a browser.
package proxy

import (
	"cmp"
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

// commandTimeout limits the run time of the program that prints the system's settings.
const commandTimeout = 3 * time.Second

// ForRequest returns the proxy for a request, or nil. It uses HTTPS_PROXY and the related variables if any is set,
// and otherwise the system settings. That fallback matters because MCP clients do not pass these variables to
// MCP servers, and proxy apps change only the system settings.
func ForRequest(request *http.Request) (*url.URL, error) {
	if cmp.Or(os.Getenv("HTTPS_PROXY"), os.Getenv("https_proxy"), os.Getenv("HTTP_PROXY"), os.Getenv("http_proxy")) != "" {
		return http.ProxyFromEnvironment(request)
	}
	ctx, cancel := context.WithTimeout(request.Context(), commandTimeout)
	defer cancel()
	return systemSettings(ctx).proxyFor(request.URL)
}

// settings are a system's manual proxy settings. Each proxy is host:port, a URL, or empty.
type settings struct {
	http, https, socks string
	// bypass lists the hosts to reach directly. Each is an address range, or a name in which * is a wildcard.
	bypass []string
}

func (s settings) proxyFor(target *url.URL) (*url.URL, error) {
	scheme, address := "http", s.http
	if target.Scheme == "https" {
		address = s.https
	}
	if address == "" {
		scheme, address = "socks5", s.socks
	}
	if address == "" || s.bypasses(strings.ToLower(target.Hostname())) {
		return nil, nil
	}
	if !strings.Contains(address, "://") {
		address = scheme + "://" + address
	}
	return url.Parse(address)
}

func (s settings) bypasses(host string) bool {
	addr, _ := netip.ParseAddr(host) // For a host name, addr is the zero Addr, which is in no range.
	return host == "localhost" || addr.IsLoopback() || slices.ContainsFunc(s.bypass, func(rule string) bool {
		if prefix, err := netip.ParsePrefix(rule); err == nil {
			return prefix.Contains(addr)
		}
		matches, _ := path.Match(strings.ToLower(strings.TrimSpace(rule)), host)
		return matches
	})
}
