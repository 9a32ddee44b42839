package config

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"xhs-mcp/internal/base/netguard"
	"xhs-mcp/internal/base/notify"
	"xhs-mcp/internal/base/xhs"
)

const defaultConsolePort = 8377

// Console holds the fixed address of the console, the daemon's web interface. It is empty unless console_url is set.
type Console struct {
	// Origin is the scheme, host and port, as in an Origin header. If it is empty, the console opens only when the user asks for it.
	Origin string
	// Prefix is the console's URL path prefix, with no trailing slash.
	Prefix string
	// Port is the loopback port that the console listens on. Requests to the fixed address must be forwarded to it.
	Port int
}

func (c Console) URL() string { return c.Origin + c.Prefix }

// plainPath matches a URL path that needs no escaping, and has no segment that starts with a dot.
var plainPath = xhs.LazyRegexp(`^(/[\w~-][\w.~-]*)*/?$`)

func loadConsole(s *sources) Console {
	text, port := s.text("console_url"), s.port("console_port", 0)
	if text == "" {
		if port != 0 {
			s.reject("console_port", "this port is used only with XHS_CONSOLE_URL, which is not set")
		}
		return Console{}
	}
	u, err := url.Parse(text)
	isPlainURL := err == nil && u.User == nil && u.RawQuery == "" && u.Fragment == "" && plainPath().MatchString(u.Path)
	if !isPlainURL || !netguard.IsSecure(u) || !xhs.IsASCII(u.Host) {
		s.rejectSecret("console_url", "write it in ASCII as https://HOST or https://HOST/PATH; plain http is allowed only for localhost")
		return Console{}
	}
	if public, err := url.Parse(s.text("public_url")); err == nil && originOf(public) == originOf(u) {
		s.reject("console_url", "use a different host or port from XHS_PUBLIC_URL, so that the MCP server's web pages cannot control "+
			"the console")
	}
	if port == 0 && u.Scheme == "http" {
		port, _ = strconv.Atoi(u.Port())
	}
	return Console{Origin: originOf(u), Prefix: strings.TrimSuffix(u.Path, "/"), Port: cmp.Or(port, defaultConsolePort)}
}

func originOf(u *url.URL) string {
	defaultPortSuffix := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPortSuffix)
}

// urlSeparator matches a comma or a semicolon that ends a URL. Any other comma belongs to an option, as in tags=a,b.
// Group 1 is what follows the separator: a space, the end of the text, or the next URL's scheme.
var urlSeparator = xhs.LazyRegexp(`(?i)[,，;；]+(\s|$|[a-z+]+://)`)

func loadNotify(s *sources) []string {
	addresses := strings.Fields(urlSeparator().ReplaceAllString(s.text("notify"), " $1"))
	for i, address := range addresses {
		if _, err := notify.ParseAddress(address); err != nil {
			s.rejectSecret("notify", "address %d %s", i+1, err)
		}
	}
	return addresses
}
