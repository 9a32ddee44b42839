package console

import (
	"cmp"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/daemon/phone"
)

const (
	maxBodyBytes = 256 << 10
	csrfHeader   = "X-Csrf-Token"
)

var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; media-src 'self'; " +
		"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Resource-Policy": "same-origin",
	// Other origins get no referrer, and so never see the secret path (see homeOf).
	// The stricter no-referrer would make a browser send its forms with the origin "null", which isTrusted rejects.
	"Referrer-Policy":        "same-origin",
	"X-Content-Type-Options": "nosniff",
	"X-Frame-Options":        "DENY",
}

// authMiddleware admits only the browsers that have used a sign-in link.
type authMiddleware struct {
	// host is the only host name that the console accepts besides localhost and IP addresses.
	host string
	// fixed is the console's permanent address from the settings, if any.
	fixed config.Console
	// realm is part of each cookie's hash, so that a cookie is valid only at the address that issued it.
	realm   string
	devices *devices
	// phoneLinks serves the paths under [phone.Prefix].
	phoneLinks http.Handler

	mu sync.Mutex
	// links maps the hash of each unused sign-in link to its expiry.
	links map[string]time.Time
	// lastLinkUse lets a browser use the same link again, in case the user taps twice.
	lastLinkUse linkUse
}

// visitor is a signed-in browser during one request.
type visitor struct {
	signIn
	// home is the path prefix of the visitor's pages.
	home string
	csrf string
	auth *authMiddleware
}

func (m *authMiddleware) usesHTTPS() bool { return strings.HasPrefix(m.fixed.Origin, "https:") }

// homeOf returns the path prefix of the pages that a cookie opens, given the cookie's value.
// With plain HTTP, the prefix is secret. A browser sends a cookie to every port of a host, so any local program that listens on
// a port could steal it. But the cookie is sent only for URLs under the prefix, which that program cannot guess.
func (m *authMiddleware) homeOf(secret string) string {
	if m.usesHTTPS() {
		return m.fixed.Prefix
	}
	return m.fixed.Prefix + "/" + deriveSecret("home", secret)[:32]
}

func (m *authMiddleware) guard(next func(http.ResponseWriter, *http.Request, visitor)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		limit := int64(maxBodyBytes)
		if isPhotoUpload(r) {
			limit = maxPhotoBytes
		}
		r.Body = http.MaxBytesReader(w, r.Body, limit)
		prefix := m.fixed.Prefix
		if r.URL.Path != prefix && !strings.HasPrefix(r.URL.Path, prefix+"/") {
			// Some proxies strip the prefix.
			r.URL.Path, r.URL.RawPath = prefix+r.URL.Path, ""
		}
		v, signedIn := m.visitorOf(r)
		switch {
		case !m.isTrusted(r):
			m.showMessage(w, r, http.StatusForbidden,
				messages.New("The console accepts requests only from its own pages, at its own address."))
		case r.URL.Path == prefix:
			http.Redirect(w, r, prefix+"/", http.StatusSeeOther)
		case strings.HasPrefix(r.URL.Path, prefix+phone.Prefix) && m.phoneLinks != nil:
			// A phone link has its own secret, and gives no access to the console.
			http.StripPrefix(prefix, m.phoneLinks).ServeHTTP(w, r)
		case r.URL.Path == prefix+signInPath:
			m.serveSignIn(w, r)
		case !signedIn:
			m.showMessage(w, r, http.StatusForbidden, messages.New("This browser is not signed in. "+
				"Run the console command on your computer, and open the link that it prints. "+
				"If you paired another browser on this device, open this address there."))
		case r.Method != http.MethodGet && r.Method != http.MethodHead && !v.hasCSRFToken(r):
			m.showMessage(w, r, http.StatusForbidden, messages.New("This form is out of date, and nothing was changed. "+
				"Go back and reload the page."))
		default:
			http.StripPrefix(v.home, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next(w, r, v) })).ServeHTTP(w, r)
		}
	})
}

// isTrusted rejects requests from other sites' pages, and unknown host names (to prevent DNS rebinding).
// Any port is accepted, since a tunnel may change the port. Forwarding headers are ignored.
func (m *authMiddleware) isTrusted(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" && origin != cmp.Or(m.fixed.Origin, "http://"+r.Host) {
		return false
	}
	name := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	_, err := netip.ParseAddr(name)
	isIPAddress := err == nil
	return isIPAddress || name == "localhost" || name == m.host
}

func (m *authMiddleware) visitorOf(r *http.Request) (visitor, bool) {
	secret, s, found := m.cookieOf(r)
	return visitor{signIn: s, home: m.homeOf(secret), csrf: deriveSecret("csrf", secret), auth: m}, found
}

// cookieOf returns the value and the sign-in of a cookie that is valid for the request's path.
func (m *authMiddleware) cookieOf(r *http.Request) (secret string, s signIn, found bool) {
	for _, cookie := range r.CookiesNamed(m.cookieName()) {
		if strings.HasPrefix(r.URL.Path, m.homeOf(cookie.Value)+"/") {
			s, found = m.devices.use(deriveSecret(m.realm, cookie.Value))
			if found {
				return cookie.Value, s, true
			}
		}
	}
	return "", s, false
}

func (v visitor) hasCSRFToken(r *http.Request) bool {
	token := r.Header.Get(csrfHeader)
	if token == "" {
		token = r.PostFormValue("csrf")
	}
	return subtle.ConstantTimeCompare([]byte(token), []byte(v.csrf)) == 1
}

func (v visitor) update(edit func(*signIn)) { v.auth.devices.update(v.Hash, edit) }
