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

// fixedAuth returns the middleware of a new daemon, with the devices that a file holds.
func fixedAuth(file string) *authMiddleware {
	return &authMiddleware{
		host:    "me.example",
		fixed:   config.Console{Origin: origin, Prefix: "/xhs"},
		realm:   fixedURL,
		devices: openDevices(file, quiet),
	}
}

func pair(t *testing.T, d *authMiddleware, form string, headers ...string) (cookie string) {
	t.Helper()
	link := newLink(d, fixedURL)
	expect(t, "a look at the link", ask(d, "GET", link), 200)
	set, err := http.ParseSetCookie(send(d.guard(nil), "POST", link, form, headers...).Header().Get("Set-Cookie"))
	if err != nil || !set.Secure || set.Path != "/xhs/" || (set.MaxAge > 0) != (form != "") {
		t.Fatalf("the cookie is %v (%v)", set, err)
	}
	expect(t, "the link again", ask(d, "POST", link), 403)
	return set.Name + "=" + set.Value
}

func TestOnlyAPairedDeviceOutlastsTheDaemon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file := newDoor(t, "").devices.file
		d := fixedAuth(file)
		kept, ended, once := pair(t, d, "keep=yes"), pair(t, d, "keep=yes", "User-Agent", "iPhone Safari"), pair(t, d, "")
		if again := pair(t, d, "keep=yes", "Cookie", kept); again != kept {
			t.Error("a second link changed the cookie under the first tab")
		}
		if saved, _ := os.ReadFile(file); strings.Contains(string(saved), strings.Split(kept, "=")[1]) {
			t.Errorf("the file holds a cookie: %s", saved)
		}
		c := &Console{devices: d.devices}
		for _, device := range c.Devices() {
			if device.Name == "iPhone Safari" && c.SignOut(device.ID) != nil {
				t.Error("it was not ended")
			}
		}
		statuses := func(when string, want ...int) {
			t.Helper()
			for i, cookie := range []string{kept, ended, once} {
				expect(t, when, ask(d, "GET", fixedURL+"/", "Cookie", cookie), want[i])
			}
		}
		statuses("at once", 200, 403, 200)
		time.Sleep(time.Hour)
		d = fixedAuth(file)
		statuses("after a restart", 200, 403, 403)
		d.realm = "https://other.example"
		statuses("at another address", 403, 403, 403)
		d = fixedAuth(file)
		time.Sleep(pairedLifetime - 2*time.Hour)
		statuses("on the last day", 200, 403, 403)
		time.Sleep(2 * time.Hour)
		statuses("after it", 403, 403, 403)
	})
}

func TestAStandingConsoleAnswersOnlyItsOwnOrigin(t *testing.T) {
	d := fixedAuth(newDoor(t, "").devices.file)
	cookie := pair(t, d, "")
	token := ask(d, "GET", fixedURL+"/", "Cookie", cookie).Body.String()
	for name, c := range map[string]struct {
		url, origin string
		status      int
	}{
		"a change":                   {fixedURL + "/resume", origin, 200},
		"a proxy that rewrites both": {home + "/resume", origin, 200},
		"the prefix alone":           {fixedURL, "", 303},
		"another port":               {fixedURL + "/resume", origin + ":8443", 403},
		"plain HTTP":                 {fixedURL + "/resume", "http://me.example", 403},
		"another name":               {"https://mcp.example/xhs/resume", "", 403},
		"pairing from another site":  {newLink(d, fixedURL), "https://mcp.example", 403},
	} {
		expect(t, name, ask(d, "POST", c.url, "Cookie", cookie, "Origin", c.origin, csrfHeader, token), c.status)
	}
}

func TestOneDeviceEndsAnother(t *testing.T) {
	c, browse := browsing(t)
	d := &authMiddleware{devices: c.devices}
	pages, cookie := signedIn(t, d, "User-Agent", "Android Chrome")
	for _, device := range c.Devices() {
		if device.Name == "Android Chrome" {
			shows(t, browse("devices", ""), true, device.Name, "devices/"+device.ID+"/end")
			shows(t, browse("devices/"+device.ID+"/end", "back=/devices"), false, device.Name)
		}
	}
	expect(t, "the ended device", ask(d, "GET", home+pages, "Cookie", cookie), 403)
}

func TestADoubleTapPairsOneDevice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := fixedAuth(newDoor(t, "").devices.file)
		link := newLink(d, fixedURL)
		browser, _, _ := strings.Cut(ask(d, "GET", link).Header().Get("Set-Cookie"), ";")
		tap := func() string {
			cookie, _, _ := strings.Cut(send(d.guard(nil), "POST", link, "keep=yes", "Cookie", browser).Header().Get("Set-Cookie"), ";")
			return cookie
		}
		lost, held := tap(), tap()
		if held != lost || len(d.devices.all) != 1 {
			t.Fatalf("the taps got %q and %q, and made %d sign-ins", lost, held, len(d.devices.all))
		}
		expect(t, "the device", ask(d, "GET", fixedURL+"/", "Cookie", held), 200)
		expect(t, "going back to the link", ask(d, "GET", link, "Cookie", held), 303)
		expect(t, "another browser", ask(d, "POST", link, "Cookie", browserCookie+"=other"), 403)
		time.Sleep(doubleTapWindow)
		expect(t, "a much later tap", ask(d, "POST", link, "Cookie", browser), 403)
	})
}

func TestSigningInOnceKeepsAPairing(t *testing.T) {
	d := fixedAuth(newDoor(t, "").devices.file)
	cookie := pair(t, d, "keep=yes")
	set := must(http.ParseSetCookie(ask(d, "POST", newLink(d, fixedURL), "Cookie", cookie).Header().Get("Set-Cookie")))
	if set.MaxAge <= 0 {
		t.Error("the cookie now ends with the browser")
	}
	expect(t, "after a restart", ask(fixedAuth(d.devices.file), "GET", fixedURL+"/", "Cookie", cookie), 200)
}
