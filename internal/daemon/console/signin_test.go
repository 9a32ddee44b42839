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

const home = "http://127.0.0.1:4000"

var quiet = slog.New(slog.DiscardHandler)

func newDoor(t *testing.T, host string) *authMiddleware {
	return &authMiddleware{host: host, devices: openDevices(filepath.Join(t.TempDir(), "devices.json"), quiet)}
}

// ask sends a request through the sign-in, behind which everything answers 200. Headers come in pairs.
func ask(d *authMiddleware, method, url string, headers ...string) *httptest.ResponseRecorder {
	return send(
		d.guard(func(w http.ResponseWriter, _ *http.Request, v visitor) { _, _ = w.Write([]byte(v.csrf)) }),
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

func newLink(d *authMiddleware, base string) string {
	key, _ := d.newLinkKey()
	return base + signInPath + "?key=" + key
}

// signedIn returns the address of a new session's pages, and its cookie.
func signedIn(t *testing.T, d *authMiddleware, headers ...string) (pages, cookie string) {
	t.Helper()
	header := ask(d, "GET", newLink(d, home), headers...).Header()
	set, err := http.ParseSetCookie(header.Get("Set-Cookie"))
	if err != nil || !set.HttpOnly || set.SameSite != http.SameSiteLaxMode || set.Path != header.Get("Location") || len(set.Path) < 32 {
		t.Fatalf("the cookie is %v (%v)", set, err)
	}
	return set.Path, set.Name + "=" + set.Value
}

func expect(t *testing.T, what string, w *httptest.ResponseRecorder, status int) {
	t.Helper()
	if w.Code != status {
		t.Errorf("%s: status %d, want %d", what, w.Code, status)
	}
	if policy := w.Header().
		Get("Content-Security-Policy"); !strings.Contains(policy, "frame-ancestors 'none'") ||
		strings.Contains(policy, "unsafe") ||
		w.Header().Get("Cache-Control") != "no-store" {
		t.Errorf("%s: headers %v", what, w.Header())
	}
}

func TestLinksAndSessionsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoor(t, protocol.Loopback)
		used, late := newLink(d, home), newLink(d, home)
		pages, cookie := signedIn(t, d)
		expect(t, "a look at the link", ask(d, "HEAD", used), 403)
		expect(t, "its first use", ask(d, "GET", used), 303)
		expect(t, "its second use", ask(d, "GET", used), 403)
		expect(t, "no key", ask(d, "GET", home+signInPath), 403)

		time.Sleep(linkLifetime + time.Second)
		expect(t, "an expired link", ask(d, "GET", late), 403)
		expect(t, "the session", ask(d, "GET", home+pages, "Cookie", cookie), 200)
		time.Sleep(unpairedLifetime)
		expect(t, "an expired session", ask(d, "GET", home+pages, "Cookie", cookie), 403)
	})
}

func TestOnlyTheConsolesOwnPagesGetIn(t *testing.T) {
	d := newDoor(t, "studio.example")
	pages, cookie := signedIn(t, d)
	othersPages, othersCookie := signedIn(t, d)
	token, othersToken := ask(
		d,
		"GET",
		home+pages,
		"Cookie",
		cookie,
	).Body.String(), ask(
		d,
		"GET",
		home+othersPages,
		"Cookie",
		othersCookie,
	).Body.String()
	for name, c := range map[string]struct {
		method, url, origin, token string
		status                     int
	}{
		"a change":                    {"POST", home, home, token, 200},
		"localhost":                   {"GET", "http://localhost:4000", "", "", 200},
		"IPv6":                        {"GET", "http://[::1]:4000", "", "", 200},
		"the name given":              {"GET", "http://Studio.example:4000", "", "", 200},
		"another name":                {"GET", "http://rebound.example:4000", "", "", 403},
		"a change with no token":      {"POST", home, home, "", 403},
		"another session's token":     {"POST", home, home, othersToken, 403},
		"a page on another port":      {"POST", home, "http://127.0.0.1:4001", token, 403},
		"a page that hides its place": {"POST", home, "null", token, 403},
	} {
		expect(t, name, ask(d, c.method, c.url+pages, "Cookie", cookie, "Origin", c.origin, csrfHeader, c.token), c.status)
	}
	expect(t, "another session's pages", ask(d, "GET", home+othersPages, "Cookie", cookie), 403)
}

func TestAnAddressBeyondLoopbackIsWarnedOf(t *testing.T) {
	for host, want := range map[string]struct {
		base   string
		warned bool
	}{"127.0.0.1": {home, false}, "::1": {"http://[::1]:4000", false}, "0.0.0.0": {home, true}, "192.0.2.7": {"http://192.0.2.7:4000", true}} {
		got := (&endpoint{addr: &net.TCPAddr{IP: net.ParseIP(host), Port: 4000}, auth: newDoor(t, host)}).newSignInLink()
		if !strings.HasPrefix(got.URL, want.base+signInPath) || strings.Contains(fmt.Sprint(got.Warnings), "ssh -L 4000:") != want.warned {
			t.Errorf("%s: got %+v", host, got)
		}
	}
}

func TestLeavingEndsEverySignInOfThatBrowser(t *testing.T) {
	d := newDoor(t, protocol.Loopback)
	first, firstCookie := signedIn(t, d, "Cookie", browserCookie+"=mine")
	second, secondCookie := signedIn(t, d, "Cookie", browserCookie+"=mine")
	other, otherCookie := signedIn(t, d)
	c := &Console{devices: d.devices}
	if listed := c.Devices(); len(listed) != 2 {
		t.Errorf("the devices are %+v", listed)
	}
	token := ask(d, "GET", home+first, "Cookie", firstCookie).Body.String()
	expect(t, "leaving", send(d.guard(c.routes()), "POST", home+first+"signout", "csrf="+token, "Cookie", firstCookie), 200)
	expect(t, "its other tab", ask(d, "GET", home+second, "Cookie", secondCookie), 403)
	expect(t, "another browser", ask(d, "GET", home+other, "Cookie", otherCookie), 200)
}
