package transport

import (
	"cmp"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/netguard"
)

// Options configures an HTTP server. The zero value serves loopback only, on
// a free port.
type Options struct {
	Name, Version string // reported by /health
	Host          string // address to listen on; 127.0.0.1 if empty
	Port          int    // 0 picks a free one
	Token         string // the owner's token; if set, only /health and the OAuth routes work without a token

	// AllowHosts and AllowOrigins list the hosts and origins to accept besides loopback. "*" accepts any.
	AllowHosts, AllowOrigins []string

	// PublicURL is the address that clients reach, with any path prefix.
	PublicURL string
	// Clients, if set, adds the API clients and the non-MCP routes.
	Clients Clients

	// Compat, if set, replaces some of the server's own responses. It implies Stateless.
	Compat *CompatResponses

	Stateless bool // serve /mcp without sessions, whatever the protocol version
	Log       *slog.Logger
}

// AllowsRemote reports whether the options admit callers from other machines. Invalid options count as remote.
func (o Options) AllowsRemote() bool {
	allowed, err := o.parseAddresses()
	return err != nil || allowed.allowsRemote()
}

// addressConfig holds the address options after parsing: where the server listens, and which hosts and origins it accepts.
type addressConfig struct {
	bindHost string
	hosts    []string
	origins  []string
	// publicURL is Options.PublicURL without a trailing slash, and prefix is its path.
	publicURL, prefix string
}

// CanonicalPublicURL returns the public address in canonical form, or "".
func (o Options) CanonicalPublicURL() string {
	allowed, _ := o.parseAddresses()
	return allowed.publicURL
}

// parsePublicURL parses the public address. It drops a trailing /mcp or /sse, which users often paste too.
func (c *addressConfig) parsePublicURL(text string) error {
	u, err := url.Parse(text)
	if err == nil {
		u.Host = strings.TrimSuffix(strings.ToLower(u.Host), ":"+defaultPorts[u.Scheme])
	}
	isPlainHTTPURL := err == nil && defaultPorts[u.Scheme] != "" && u.User == nil && u.RawQuery == "" && u.Fragment == ""
	if !isPlainHTTPURL || !pathPrefixPattern.MatchString(u.Path) {
		return messages.Errorf("--public-url %q is not an address; "+
			"give one such as https://mcp.example.com or https://example.com/xhs", text)
	}
	origin, host, ok := parseOrigin(u.Scheme + "://" + u.Host)
	if !ok {
		return messages.Errorf("--public-url %q needs an ASCII host", text)
	}
	c.prefix = endpointSuffix.ReplaceAllString(u.Path, "")
	c.publicURL = u.Scheme + "://" + u.Host + c.prefix
	c.hosts = append(c.hosts, host)
	c.origins = append(c.origins, origin)
	return nil
}

var (
	// pathPrefixPattern matches a plain path such as /a/b, or an empty one. No segment may start with a dot.
	pathPrefixPattern = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*/?$`)
	endpointSuffix    = regexp.MustCompile(`(/mcp|/sse)?/?$`)
)

const wildcard = "*"

func (o Options) parseAddresses() (addressConfig, error) {
	var allowed addressConfig
	var problems []error

	bind, port, ok := splitHost(cmp.Or(strings.TrimSpace(o.Host), "127.0.0.1"))
	if !ok || port != "" {
		problems = append(problems, messages.Errorf(
			"--host %q is not an address; give one such as 127.0.0.1 or 0.0.0.0, and the port in --port", o.Host))
	}
	allowed.bindHost = bind

	for _, entry := range o.AllowHosts {
		host, ok := parseHostEntry(strings.TrimSpace(entry))
		if !ok {
			problems = append(problems, messages.Errorf(
				"--allow-host %q is not a host; give one ASCII name or address, such as mcp.example.com, or * for any", entry))
		}
		allowed.hosts = append(allowed.hosts, host)
	}
	for _, entry := range o.AllowOrigins {
		origin := strings.TrimSpace(entry)
		if origin != wildcard {
			origin, _, ok = parseOrigin(origin)
			if !ok {
				problems = append(problems, messages.Errorf("--allow-origin %q is not an origin; "+
					"give a scheme and an ASCII host with no path, such as https://app.example.com, or * for any", entry))
			}
		}
		allowed.origins = append(allowed.origins, origin)
	}
	if text := strings.TrimSpace(o.PublicURL); text != "" {
		problems = append(problems, allowed.parsePublicURL(text))
	}
	return allowed, errors.Join(problems...)
}

func (c addressConfig) allowsRemote() bool {
	return c.publicURL != "" || !netguard.IsLoopback(c.bindHost) ||
		slices.ContainsFunc(c.hosts, func(host string) bool { return !netguard.IsLoopback(host) }) ||
		slices.ContainsFunc(c.origins, func(origin string) bool {
			_, host, _ := parseOrigin(origin)
			return !netguard.IsLoopback(host)
		})
}

// bindsAllInterfaces reports whether the server listens on 0.0.0.0 or ::.
func (c addressConfig) bindsAllInterfaces() bool {
	ip, err := netip.ParseAddr(c.bindHost)
	return err == nil && ip.IsUnspecified()
}

// allowsHost checks a Host header, to prevent DNS rebinding, in which a web page points its own host name at this machine.
// Only the name matters to that attack, so the port is ignored, and a server that listens on every interface accepts any IP address.
func (c addressConfig) allowsHost(header string) bool {
	host, _, ok := splitHost(header)
	if !ok {
		return false
	}
	if _, err := netip.ParseAddr(host); err == nil && c.bindsAllInterfaces() {
		return true
	}
	return netguard.IsLoopback(host) || host == c.bindHost || slices.Contains(c.hosts, host) || slices.Contains(c.hosts, wildcard)
}

func (c addressConfig) allowsOrigin(header string) bool {
	if slices.Contains(c.origins, wildcard) {
		return true
	}
	origin, host, ok := parseOrigin(header)
	return ok && (netguard.IsLoopback(host) || slices.Contains(c.origins, origin))
}

var hostNamePattern = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

// splitHost parses host[:port] and returns the host in canonical form.
func splitHost(s string) (host, port string, ok bool) {
	if ip, err := netip.ParseAddr(s); err == nil { // IPv6 without brackets
		return ip.Unmap().String(), "", true
	}
	u, err := url.Parse("//" + s)
	if err != nil || u.Host != s {
		return "", "", false
	}
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil {
		return ip.Unmap().String(), u.Port(), true
	}
	host = strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	return host, u.Port(), hostNamePattern.MatchString(host)
}

// parseHostEntry parses a host, which users often paste as a whole URL.
func parseHostEntry(s string) (host string, ok bool) {
	if s == wildcard {
		return wildcard, true
	}
	if _, rest, isURL := strings.Cut(s, "://"); isURL {
		s, _, _ = strings.Cut(rest, "/")
	}
	host, _, ok = splitHost(strings.TrimSuffix(s, "/"))
	return host, ok
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// parseOrigin normalises scheme://host[:port], so that equal origins are equal strings.
func parseOrigin(s string) (origin, host string, ok bool) {
	scheme, authority, _ := strings.Cut(strings.ToLower(s), "://")
	host, port, ok := splitHost(strings.TrimSuffix(authority, "/"))
	if !ok || scheme == "" {
		return "", "", false
	}
	return scheme + "://" + net.JoinHostPort(host, cmp.Or(port, defaultPorts[scheme])), host, true
}
