//go:build scenes

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSceneCookieFiles(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	site, nodeFile := r.site, filepath.Join(r.home, "cookies.json")

	r.step("the Node program's file is picked up, again when it changes", func(*testing.T) {
		r.run("status").ok("profile.userId", site.Account().UserID)
		r.saveCookies(site.NewSession(site.OtherAccount()))
		r.run("status").ok("profile.userId", site.OtherAccount().UserID)
	})

	r.step("a file without the login cookie says so", func(t *testing.T) {
		out := r.run("import-cookies", r.writeFile("bad.json", []byte(`{"a1":"x","webId":"y"}`)))
		out.fails("invalid_input", "web_session is missing")
		equal(t, "exit code", out.exit, 2)
		r.run("import-cookies", "nowhere.json").fails("invalid_input", "nowhere.json")
	})

	r.step("an expired login does not replace a valid one", func(*testing.T) {
		r.run("import-cookies", r.writeFile("dead.txt", []byte("a1=x; web_session=dead"))).fails("login_required", "not kept")
		r.run("status").ok("profile.userId", site.OtherAccount().UserID)
	})

	r.step("a cookie that the browser refuses, or an expired cookies.json, does not replace a valid login", func(*testing.T) {
		r.run("import-cookies", r.writeFile("odd.json", []byte(`{"a1":"x;\u0001y","web_session":"dead"}`))).
			fails("login_required", "not kept")
		r.saveCookies([]*http.Cookie{{Name: "web_session", Value: "dead", Domain: "xiaohongshu.com"}})
		r.run("status").ok("profile.userId", site.OtherAccount().UserID).warns(nodeFile, "not imported")
	})

	r.step("one bad value is named, and the rest of the file is used", func(*testing.T) {
		r.saveCookies(append(site.NewSession(site.Account()), &http.Cookie{Name: "odd", Value: "x;\x01y", Domain: "xiaohongshu.com"}))
		r.run("status").ok("profile.userId", site.Account().UserID).warns(nodeFile, "odd")
	})

	r.step("another program's file is imported", func(*testing.T) {
		wrapped := fmt.Appendf(nil, `{"version":2,"seed":7,"cookies":%s}`, cookieFile(site.NewSession(site.Account())))
		r.run("import-cookies", r.writeFile("other.json", wrapped)).ok("loggedIn", true, "profile.userId", site.Account().UserID)
	})

	r.step("the folder is private and no secret is shown", func(t *testing.T) {
		for name, want := range map[string]os.FileMode{"": 0o700, "jar.json": 0o600, "account.db": 0o600, "daemon.log": 0o600} {
			info, err := os.Stat(r.accountFile(name))
			check(t, err)
			equal(t, "mode of "+name, info.Mode().Perm(), want)
		}
		jar, _ := os.ReadFile(r.accountFile("jar.json"))
		log, _ := os.ReadFile(r.accountFile("daemon.log"))
		cookies := r.connect().resource("xhs://cookies").is("filePath", nodeFile, "fileExists", true).has("cookieCount", "lastModified")
		for _, value := range parseResult(t, `{"jar":`+string(jar)+`}`).column("jar", "value") {
			if len(value) > 12 && strings.Contains(string(log)+cookies.text, value) {
				t.Errorf("the cookie value %s is shown", value)
			}
		}
	})

	r.step("logout removes the file", func(t *testing.T) {
		r.run("logout").ok("status", "logged_out")
		if _, err := os.Stat(nodeFile); err == nil {
			t.Error("cookies.json is still there")
		}
		r.run("status").ok("loggedIn", false)
	})

	r.step("logout also ends a login that was never used", func(t *testing.T) {
		r.saveCookies(site.NewSession(site.Account()))
		r.run("logout").ok("warnings", absent)
		equal(t, "logged in on the site", site.LoggedIn(site.Account()), false)
	})

	r.step("logout ends both the current login and another user's in the file", func(t *testing.T) {
		r.saveCookies(site.NewSession(site.Account()))
		r.run("status").ok("loggedIn", true)
		r.saveCookies(site.NewSession(site.OtherAccount()))
		r.run("logout").ok("warnings", absent)
		equal(t, "a user is logged in on the site", site.LoggedIn(site.Account()) || site.LoggedIn(site.OtherAccount()), false)
	})

	r.step("logout warns if the file's login could not be imported and ended", func(t *testing.T) {
		r.saveCookies(site.NewSession(site.OtherAccount()))
		oneRead := r.withEnv("XHS_BUDGETS=reads=1/d")
		r.run("status").ok("loggedIn", true)
		oneRead.run("status").ok()
		r.saveCookies(site.NewSession(site.Account()))
		oneRead.run("logout").ok().warns("did not confirm the logout")
		equal(t, "logged in on the site", site.LoggedIn(site.Account()), true)
	})
}
