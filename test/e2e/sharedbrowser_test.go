//go:build scenes

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestSceneOneBrowserServesEveryFrontEnd(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	var clients []*client
	for range 4 {
		clients = append(clients, r.connect())
	}
	c := clients[0]
	stillLoggedIn := func() { c.call("xhs_auth_status", nil).ok("loggedIn", true) }

	r.step("eight front ends at once start one browser", func(t *testing.T) {
		var fronts sync.WaitGroup
		for _, c := range clients {
			fronts.Go(func() { c.call("xhs_auth_status", nil).is("loggedIn", true) })
			fronts.Go(func() { r.run("status").is("loggedIn", true) })
		}
		fronts.Wait()
		equal(t, "browsers started", len(r.launchedBrowserPIDs()), 1)
		// From here on, the only source of the login is the daemon's saved copy.
		check(t, os.Remove(filepath.Join(r.home, "cookies.json")))
	})

	r.step("sixteen calls use that browser, and stop leaves nothing", func(t *testing.T) {
		note := args{"feed_id": r.site.Samples().Image.URL()}
		for range 2 {
			stillLoggedIn()
			for range 7 {
				c.call("xhs_get_comments", note).ok()
			}
		}
		equal(t, "browsers started", len(r.launchedBrowserPIDs()), 1)
		r.run("stop").ok("stopped", true)
		r.awaitNoBrowser()
		r.run("stop").ok("stopped", false)
		stillLoggedIn()
	})

	r.step("a killed daemon's browser exits, and its stale socket is replaced", func(*testing.T) {
		r.killDaemon()
		r.awaitNoBrowser()
		stillLoggedIn()
	})

	for name, mishap := range map[string]func(){"the daemon dies": r.killDaemon, "the browser dies": r.killBrowser, "the tab crashes": r.crashTabs} {
		r.step("a read is answered when "+name+" under it", func(*testing.T) {
			r.site.SetBeforeHook(onFirstRequest(http.MethodPost, "/search/notes", mishap))
			c.call("xhs_search_note", args{"keyword": "咖啡"}).ok("count", 20)
		})
	}

	r.step("a front end with other settings says how to apply them", func(*testing.T) {
		r.withEnv("XHS_IDLE_TIMEOUT=9m").run("status").ok().warns("XHS_IDLE_TIMEOUT", "xhs-mcp stop")
	})

	r.step("another account has its own login", func(*testing.T) {
		other := r.withAccount("Work")
		defer other.run("stop")
		other.run("status").ok("loggedIn", false)
		stillLoggedIn()
	})
}
