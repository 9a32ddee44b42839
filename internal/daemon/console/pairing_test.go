package console

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"xhs-mcp/internal/base/config"
)

const origin, fixedURL = "https://me.example", "https://me.example/xhs"

// newFixedURLAuth returns the middleware that a newly started daemon has at fixedURL. It loads the devices from file.
func newFixedURLAuth(file string) *authMiddleware {
	return &authMiddleware{
		host:    "me.example",
		fixed:   config.Console{Origin: origin, Prefix: "/xhs"},
		realm:   fixedURL,
		devices: openDevices(file, discardLog),
	}
}

func pair(t *testing.T, auth *authMiddleware, form string, headers ...string) (cookie string) {
	t.Helper()
	link := newLink(auth, fixedURL)
	expectStatus(t, "a preview of the link", sendToAuth(auth, "GET", link), 200)
	set, err := http.ParseSetCookie(send(auth.guard(nil), "POST", link, form, headers...).Header().Get("Set-Cookie"))
	if err != nil || !set.Secure || set.Path != "/xhs/" || (set.MaxAge > 0) != (form != "") {
		t.Fatalf("the cookie is %v (%v)", set, err)
	}
	expectStatus(t, "the link again", sendToAuth(auth, "POST", link), 403)
	return set.Name + "=" + set.Value
}

func TestOnlyPairedDeviceSurvivesRestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file := newAuth(t, "").devices.file
		auth := newFixedURLAuth(file)
		paired, signedOut, unpaired := pair(
			t,
			auth,
			"keep=yes",
		), pair(
			t,
			auth,
			"keep=yes",
			"User-Agent",
			"iPhone Safari",
		), pair(
			t,
			auth,
			"",
		)
		if again := pair(t, auth, "keep=yes", "Cookie", paired); again != paired {
			t.Error("a second link changed the cookie that the first tab uses")
		}
		if saved, _ := os.ReadFile(file); strings.Contains(string(saved), strings.Split(paired, "=")[1]) {
			t.Errorf("the file holds a cookie: %s", saved)
		}
		c := &Console{devices: auth.devices}
		for _, device := range c.Devices() {
			if device.Name == "iPhone Safari" && c.SignOut(device.ID) != nil {
				t.Error("the device was not signed out")
			}
		}
		// The expected statuses are for the paired, signed-out and unpaired devices, in that order.
		expectStatuses := func(when string, want ...int) {
			t.Helper()
			for i, cookie := range []string{paired, signedOut, unpaired} {
				expectStatus(t, when, sendToAuth(auth, "GET", fixedURL+"/", "Cookie", cookie), want[i])
			}
		}
		expectStatuses("immediately", 200, 403, 200)
		time.Sleep(time.Hour)
		auth = newFixedURLAuth(file)
		expectStatuses("after a restart", 200, 403, 403)
		auth.realm = "https://other.example"
		expectStatuses("at another address", 403, 403, 403)
		auth = newFixedURLAuth(file)
		time.Sleep(pairedLifetime - 2*time.Hour)
		expectStatuses("on the last day", 200, 403, 403)
		time.Sleep(2 * time.Hour)
		expectStatuses("after the last day", 403, 403, 403)
	})
}

func TestFixedURLConsoleAcceptsOnlyItsOwnOrigin(t *testing.T) {
	auth := newFixedURLAuth(newAuth(t, "").devices.file)
	cookie := pair(t, auth, "")
	token := sendToAuth(auth, "GET", fixedURL+"/", "Cookie", cookie).Body.String()
	for name, c := range map[string]struct {
		url, origin string
		status      int
	}{
		"a change":                            {fixedURL + "/resume", origin, 200},
		"a proxy that rewrites host and path": {localURL + "/resume", origin, 200},
		"the prefix alone":                    {fixedURL, "", 303},
		"another port":                        {fixedURL + "/resume", origin + ":8443", 403},
		"plain HTTP":                          {fixedURL + "/resume", "http://me.example", 403},
		"another host":                        {"https://mcp.example/xhs/resume", "", 403},
		"pairing from another site":           {newLink(auth, fixedURL), "https://mcp.example", 403},
	} {
		expectStatus(t, name, sendToAuth(auth, "POST", c.url, "Cookie", cookie, "Origin", c.origin, csrfHeader, token), c.status)
	}
}

func TestDeviceCanSignOutAnotherDevice(t *testing.T) {
	c, browse := signInToConsole(t)
	auth := &authMiddleware{devices: c.devices}
	pages, cookie := signInVisitor(t, auth, "User-Agent", "Android Chrome")
	for _, device := range c.Devices() {
		if device.Name == "Android Chrome" {
			expectText(t, browse("devices", ""), device.Name, "devices/"+device.ID+"/end")
			expectNoText(t, browse("devices/"+device.ID+"/end", "back=/devices"), device.Name)
		}
	}
	expectStatus(t, "the signed-out device", sendToAuth(auth, "GET", localURL+pages, "Cookie", cookie), 403)
}

func TestDoubleTapPairsOneDevice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		auth := newFixedURLAuth(newAuth(t, "").devices.file)
		link := newLink(auth, fixedURL)
		browser, _, _ := strings.Cut(sendToAuth(auth, "GET", link).Header().Get("Set-Cookie"), ";")
		tap := func() string {
			cookie, _, _ := strings.Cut(send(auth.guard(nil), "POST", link, "keep=yes", "Cookie", browser).Header().Get("Set-Cookie"), ";")
			return cookie
		}
		first, second := tap(), tap()
		if second != first || len(auth.devices.all) != 1 {
			t.Fatalf("the taps got %q and %q, and made %d sign-ins", first, second, len(auth.devices.all))
		}
		expectStatus(t, "the device", sendToAuth(auth, "GET", fixedURL+"/", "Cookie", second), 200)
		expectStatus(t, "going back to the link", sendToAuth(auth, "GET", link, "Cookie", second), 303)
		expectStatus(t, "another browser", sendToAuth(auth, "POST", link, "Cookie", browserCookie+"=other"), 403)
		time.Sleep(doubleTapWindow)
		expectStatus(t, "a much later tap", sendToAuth(auth, "POST", link, "Cookie", browser), 403)
	})
}

func TestTemporarySignInKeepsExistingPairing(t *testing.T) {
	auth := newFixedURLAuth(newAuth(t, "").devices.file)
	cookie := pair(t, auth, "keep=yes")
	set := must(http.ParseSetCookie(sendToAuth(auth, "POST", newLink(auth, fixedURL), "Cookie", cookie).Header().Get("Set-Cookie")))
	if set.MaxAge <= 0 {
		t.Error("the paired device's cookie became a session cookie")
	}
	expectStatus(t, "after a restart", sendToAuth(newFixedURLAuth(auth.devices.file), "GET", fixedURL+"/", "Cookie", cookie), 200)
}
