package config

import (
	"cmp"
	"net"
	"strings"
)

// Compat holds the settings for serving programs that were written for xpzouying/xiaohongshu-mcp.
type Compat struct {
	Enabled bool
	// CookiesPath is the cookie file of xpzouying/xiaohongshu-mcp, from its COOKIES_PATH variable. It may be empty.
	CookiesPath string
}

const defaultPort, compatPort = 3000, 18060

func loadCompat(s *sources) Compat {
	if s.choice("compat", "xpzouying", "off") != "xpzouying" {
		return Compat{}
	}
	return Compat{Enabled: true, CookiesPath: s.getenv("COOKIES_PATH")}
}

func loadHTTP(s *sources, compat Compat) HTTP {
	h := HTTP{
		Host:         s.text("host"),
		Token:        s.text("token"),
		AllowHosts:   s.list("allow_host"),
		AllowOrigins: s.list("allow_origin"),
		Stateless:    s.boolean("stateless", false),
		PublicURL:    s.text("public_url"),
	}
	port := s.text("port")
	fallbackPort := defaultPort
	if compat.Enabled {
		// xpzouying/xiaohongshu-mcp accepts host:port as its port. Given no host, that program listens on every interface; we use loopback.
		if host, number, err := net.SplitHostPort(port); err == nil {
			h.Host, port = cmp.Or(h.Host, host), number
		}
		h.Token = cmp.Or(h.Token, strings.TrimSpace(s.getenv("AUTH_TOKEN")))
		fallbackPort = compatPort
	}
	h.Host = cmp.Or(h.Host, "127.0.0.1")
	h.Port = s.parsePort("port", port, fallbackPort)
	return h
}
