package console

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"xhs-mcp/internal/base/protocol"
)

const localURL = "http://127.0.0.1:4000"

var discardLog = slog.New(slog.DiscardHandler)

func newAuth(t *testing.T, host string) *authMiddleware {
	return &authMiddleware{host: host, devices: openDevices(filepath.Join(t.TempDir(), "devices.json"), discardLog)}
}

// sendToAuth sends a request through the auth middleware, to a handler that responds with the visitor's CSRF token.
// headers alternates names and values.
func sendToAuth(auth *authMiddleware, method, url string, headers ...string) *httptest.ResponseRecorder {
	return send(
		auth.guard(func(w http.ResponseWriter, _ *http.Request, v visitor) { _, _ = w.Write([]byte(v.csrf)) }),
		method,
		url,
		"",
		headers...)
}

func send(to http.Handler, method, url, form string, headers ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, url, strings.NewReader(form)), httptest.NewRecorder()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	to.ServeHTTP(w, r)
	return w
}

func newLink(auth *authMiddleware, base string) string {
	key, _ := auth.newLinkKey()
	return base + signInPath + "?key=" + key
}

// signInVisitor signs in a new visitor. It returns the path prefix of the visitor's pages, and the visitor's cookie.
func signInVisitor(t *testing.T, auth *authMiddleware, headers ...string) (pages, cookie string) {
	t.Helper()
	header := sendToAuth(auth, "GET", newLink(auth, localURL), headers...).Header()
	set, err := http.ParseSetCookie(header.Get("Set-Cookie"))
	if err != nil || !set.HttpOnly || set.SameSite != http.SameSiteLaxMode || set.Path != header.Get("Location") || len(set.Path) < 32 {
		t.Fatalf("the cookie is %v (%v)", set, err)
	}
	return set.Path, set.Name + "=" + set.Value
}

func expectStatus(t *testing.T, what string, w *httptest.ResponseRecorder, status int) {
	t.Helper()
	if w.Code != status {
		t.Errorf("%s: status %d, want %d", what, w.Code, status)
	}
	policy := w.Header().Get("Content-Security-Policy")
	if !strings.Contains(policy, "frame-ancestors 'none'") ||
		strings.Contains(policy, "unsafe") ||
		w.Header().Get("Cache-Control") != "no-store" {
		t.Errorf("%s: headers %v", what, w.Header())
	}
}

func TestLinksAndSignInsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		auth := newAuth(t, protocol.Loopback)
		used, late := newLink(auth, localURL), newLink(auth, localURL)
		pages, cookie := signInVisitor(t, auth)
		expectStatus(t, "a preview of the link", sendToAuth(auth, "HEAD", used), 403)
		expectStatus(t, "the link's first use", sendToAuth(auth, "GET", used), 303)
		expectStatus(t, "the link's second use", sendToAuth(auth, "GET", used), 403)
		expectStatus(t, "no key", sendToAuth(auth, "GET", localURL+signInPath), 403)

		time.Sleep(linkLifetime + time.Second)
		expectStatus(t, "an expired link", sendToAuth(auth, "GET", late), 403)
		expectStatus(t, "the session", sendToAuth(auth, "GET", localURL+pages, "Cookie", cookie), 200)
		time.Sleep(unpairedLifetime)
		expectStatus(t, "an expired session", sendToAuth(auth, "GET", localURL+pages, "Cookie", cookie), 403)
	})
}

func TestAuthChecksHostOriginAndCSRFToken(t *testing.T) {
	auth := newAuth(t, "studio.example")
	pages, cookie := signInVisitor(t, auth)
	othersPages, othersCookie := signInVisitor(t, auth)
	token := sendToAuth(auth, "GET", localURL+pages, "Cookie", cookie).Body.String()
	othersToken := sendToAuth(auth, "GET", localURL+othersPages, "Cookie", othersCookie).Body.String()
	for name, c := range map[string]struct {
		method, url, origin, token string
		status                     int
	}{
		"a change":                {"POST", localURL, localURL, token, 200},
		"localhost":               {"GET", "http://localhost:4000", "", "", 200},
		"IPv6":                    {"GET", "http://[::1]:4000", "", "", 200},
		"the configured host":     {"GET", "http://Studio.example:4000", "", "", 200},
		"another host":            {"GET", "http://rebound.example:4000", "", "", 403},
		"a change with no token":  {"POST", localURL, localURL, "", 403},
		"another session's token": {"POST", localURL, localURL, othersToken, 403},
		"a page on another port":  {"POST", localURL, "http://127.0.0.1:4001", token, 403},
		"a null origin":           {"POST", localURL, "null", token, 403},
	} {
		response := sendToAuth(auth, c.method, c.url+pages, "Cookie", cookie, "Origin", c.origin, csrfHeader, c.token)
		expectStatus(t, name, response, c.status)
	}
	expectStatus(t, "another session's pages", sendToAuth(auth, "GET", localURL+othersPages, "Cookie", cookie), 403)
}

func TestWarnsAboutNonLoopbackAddress(t *testing.T) {
	for host, want := range map[string]struct {
		base   string
		warned bool
	}{
		"127.0.0.1": {base: localURL},
		"::1":       {base: "http://[::1]:4000"},
		"0.0.0.0":   {base: localURL, warned: true},
		"192.0.2.7": {base: "http://192.0.2.7:4000", warned: true},
	} {
		got := (&endpoint{addr: &net.TCPAddr{IP: net.ParseIP(host), Port: 4000}, auth: newAuth(t, host)}).newSignInLink()
		if !strings.HasPrefix(got.URL, want.base+signInPath) || strings.Contains(fmt.Sprint(got.Warnings), "ssh -L 4000:") != want.warned {
			t.Errorf("%s: got %+v", host, got)
		}
	}
}

func TestSignOutEndsEverySignInOfBrowser(t *testing.T) {
	auth := newAuth(t, protocol.Loopback)
	first, firstCookie := signInVisitor(t, auth, "Cookie", browserCookie+"=mine")
	second, secondCookie := signInVisitor(t, auth, "Cookie", browserCookie+"=mine")
	other, otherCookie := signInVisitor(t, auth)
	c := &Console{devices: auth.devices}
	if listed := c.Devices(); len(listed) != 2 {
		t.Errorf("the devices are %+v", listed)
	}
	token := sendToAuth(auth, "GET", localURL+first, "Cookie", firstCookie).Body.String()
	response := send(auth.guard(c.routes()), "POST", localURL+first+"signout", "csrf="+token, "Cookie", firstCookie)
	expectStatus(t, "signing out", response, 200)
	expectStatus(t, "the same browser's other tab", sendToAuth(auth, "GET", localURL+second, "Cookie", secondCookie), 403)
	expectStatus(t, "another browser", sendToAuth(auth, "GET", localURL+other, "Cookie", otherCookie), 200)
}
