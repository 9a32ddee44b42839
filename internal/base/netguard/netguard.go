// Package netguard blocks requests to private addresses when the URL comes from a caller, as for a file to download.
package netguard

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/proxy"
	"xhs-mcp/internal/base/xhs"

	"code.dny.dev/ssrf"
)

// Policy says which addresses may be reached. It is an [http.RoundTripper] that checks each request, including each redirect.
type Policy struct {
	AllowPrivate bool
	// Proxy is the proxy for the requests. If it is nil, [proxy.ForRequest] chooses.
	Proxy *url.URL
	// NoNetwork refuses every address, except that loopback addresses are allowed if AllowPrivate is also set.
	NoNetwork bool
}

// The errors for a refused URL. Each is a phrase that follows the URL in a sentence.
var (
	ErrPrivate = messages.Errorf("leads to a private or loopback address; " +
		"give a public URL or a file, or have the user set XHS_ALLOW_PRIVATE_URLS=true")
	ErrNoNetwork = messages.Errorf("cannot be downloaded in the sandbox, which has no network; " +
		"give a file or a data: URL, or a loopback URL with XHS_ALLOW_PRIVATE_URLS=true")
)

var publicAddresses = ssrf.New()

// lookupIP is a variable so that tests need no DNS.
var lookupIP = net.DefaultResolver.LookupNetIP

func (p Policy) checkAddress(addr netip.Addr) error {
	addr = addr.Unmap()
	isAllowedLoopback := p.AllowPrivate && addr.IsLoopback()
	switch {
	case p.NoNetwork && !isAllowedLoopback:
		return ErrNoNetwork
	case p.AllowPrivate:
		return nil
	case isFake(addr):
		return nil
	case ssrf.IPv6NAT64Prefix.Contains(addr): // On an IPv6-only network, the last four bytes are the real IPv4 address.
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	if publicAddresses.SafeAddr(addr) != nil {
		return ErrPrivate
	}
	return nil
}

var (
	// dottedNamePattern matches a host name with at least one dot. It excludes unusual IP address notations, such as 0x7f.1.
	dottedNamePattern  = xhs.LazyRegexp(`^(?:[a-z0-9_-]+\.)+[a-z][a-z0-9-]*$`)
	localSuffixPattern = xhs.LazyRegexp(`\.(?:localhost|localdomain|local|internal|intranet|lan|home|corp|arpa)$`)
)

// checkHost checks the host of a request that goes through a proxy, where a check in the dialer would see only the proxy's address.
func (p Policy) checkHost(ctx context.Context, host string) error {
	if p.AllowPrivate {
		return nil
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		return p.checkAddress(addr)
	}
	name := strings.ToLower(strings.TrimSuffix(host, "."))
	if !dottedNamePattern().MatchString(name) || localSuffixPattern().MatchString(name) {
		return ErrPrivate
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	// On many proxied networks only the proxy can resolve public names, so a failed lookup is allowed.
	addrs, _ := lookupIP(ctx, "ip", host)
	for _, addr := range addrs {
		if err := p.checkAddress(addr); err != nil {
			return err
		}
	}
	return nil
}

func IsLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.Unmap().IsLoopback()
}

func (p Policy) proxyFor(req *http.Request) (*url.URL, error) {
	switch {
	case IsLoopback(req.URL.Hostname()):
		return nil, nil
	case p.NoNetwork:
		return nil, ErrNoNetwork
	case p.Proxy != nil:
		return p.Proxy, nil
	}
	return proxy.ForRequest(req)
}

func (p Policy) RoundTrip(req *http.Request) (*http.Response, error) {
	proxyURL, err := p.proxyFor(req)
	if err != nil {
		return nil, err
	}
	// A fake-IP proxy's address (see [isFake]) is valid only as a DNS answer, so refuse a URL whose host is such an address.
	hostAddr, _ := netip.ParseAddr(req.URL.Hostname())
	if isFake(hostAddr.Unmap()) && !p.AllowPrivate {
		return nil, ErrPrivate
	}
	var dialer net.Dialer
	if proxyURL == nil {
		// Check the address that is dialled, since a second DNS answer may differ (DNS rebinding).
		dialer.Control = func(_, address string, _ syscall.RawConn) error {
			target, err := netip.ParseAddrPort(address)
			if err != nil {
				return err
			}
			return p.checkAddress(target.Addr())
		}
	} else if err := p.checkHost(req.Context(), req.URL.Hostname()); err != nil {
		return nil, err
	}
	transport := &http.Transport{
		Proxy:               http.ProxyURL(proxyURL),
		DialContext:         dialer.DialContext,
		TLSHandshakeTimeout: time.Minute,
		DisableKeepAlives:   true,
	}
	return transport.RoundTrip(req)
}

// IsSecure reports whether a URL uses HTTPS, or uses plain HTTP to reach this machine.
func IsSecure(u *url.URL) bool {
	return u.Host != "" && (u.Scheme == "https" || (u.Scheme == "http" && IsLoopback(u.Hostname())))
}
