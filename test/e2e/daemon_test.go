package e2e

import (
	"bufio"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func (r *rig) awaitNoBrowser() {
	r.t.Helper()
	eventually(r.t, "no browser process is left", func() bool { return len(r.processes()) == 0 })
}

func (r *rig) daemonRuns() bool {
	_, err := os.Stat(r.accountFile("daemon.addr"))
	return err == nil
}

func parentOf(t *testing.T, id int) int {
	listing, err := exec.Command("ps", "-o", "ppid=", "-p", strconv.Itoa(id)).Output()
	check(t, err)
	parent, err := strconv.Atoi(strings.TrimSpace(string(listing)))
	check(t, err)
	return parent
}

func TestOneBrowserServesEveryFront(t *testing.T) {
	t.Parallel()
	r := loggedIn(t)
	var clients []*client
	for range 4 {
		clients = append(clients, r.connect())
	}
	c := clients[0]
	stillLoggedIn := func() { c.call("xhs_auth_status", nil).ok("loggedIn", true) }

	r.step("eight fronts at once start one browser", func(t *testing.T) {
		var fronts sync.WaitGroup
		for _, c := range clients {
			fronts.Go(func() { c.call("xhs_auth_status", nil).is("loggedIn", true) })
			fronts.Go(func() { r.run("status").is("loggedIn", true) })
		}
		fronts.Wait()
		equal(t, "browsers started", len(r.launches()), 1)
		// From here on the login can only come from what the daemon kept.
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
		equal(t, "browsers started", len(r.launches()), 1)
		r.run("stop").ok("stopped", true)
		r.awaitNoBrowser()
		r.run("stop").ok("stopped", false)
		stillLoggedIn()
	})

	r.step("a killed daemon takes its browser along, and its stale socket is replaced", func(*testing.T) {
		r.killDaemon()
		r.awaitNoBrowser()
		stillLoggedIn()
	})

	for name, mishap := range map[string]func(){"the daemon dies": r.killDaemon, "the browser dies": r.killBrowser, "the tab crashes": r.crashTabs} {
		r.step("a read is answered when "+name+" under it", func(*testing.T) {
			r.site.Hook(once(http.MethodPost, "/search/notes", mishap))
			c.call("xhs_search_note", args{"keyword": "咖啡"}).ok("count", 20)
		})
	}

	r.step("a front with other settings says how to apply them", func(*testing.T) {
		r.with("XHS_IDLE_TIMEOUT=9m").run("status").ok().warns("XHS_IDLE_TIMEOUT", "xhs-mcp stop")
	})

	r.step("another account has its own login", func(*testing.T) {
		other := r.withAccount("Work")
		defer other.run("stop")
		other.run("status").ok("loggedIn", false)
		stillLoggedIn()
	})
}

func TestDaemonLifetime(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	// Logging out with nobody logged in needs the daemon and no browser.
	touch := func(r *rig) { r.run("logout").ok() }

	r.step("a newer build replaces the daemon, and an older one uses it", func(t *testing.T) {
		touch(r)
		old := r.daemonID()
		program, err := os.ReadFile(binary)
		check(t, err)
		newer := r.write("newer", program)
		check(t, os.Chmod(newer, 0o700))
		eventually(t, "the copy can be run", func() bool {
			command := r.command("logout")
			command.Path = newer
			return command.Run() == nil
		})
		replacement := r.daemonID()
		if replacement == old {
			t.Error("the older daemon was kept")
		}
		touch(r)
		equal(t, "the daemon", r.daemonID(), replacement)
		r.run("stop")
	})

	r.step("the daemon is no descendant of the front that started it", func(t *testing.T) {
		front := r.command("mcp")
		r.connectOver(&mcp.CommandTransport{Command: front}, nil, nil).call("xhs_auth_logout", nil).ok()
		for id := r.daemonID(); id > 1; id = parentOf(t, id) {
			if id == front.Process.Pid {
				t.Error("ending the front's tree would end the daemon")
			}
		}
		r.run("stop").ok("stopped", true)
	})

	r.step("a daemon that cannot start says why", func(*testing.T) {
		broken := r.with("XHS_HOME=" + filepath.Dir(r.write("broken/site.toml", []byte("not = toml = at all"))))
		broken.run("logout").fails("unavailable", "did not start", "site.toml")
	})

	r.step("a data folder too long for a socket", func(*testing.T) {
		long := r.with("XHS_HOME=" + r.path(strings.Repeat("很长的名字 ", 12)+"x"))
		touch(long)
		long.run("stop").ok("stopped", true)
	})

	r.step("an idle browser closes, and then the daemon exits", func(t *testing.T) {
		r.with("XHS_IDLE_TIMEOUT=1").run("status").ok()
		r.awaitNoBrowser()
		eventually(t, "the daemon exits", func() bool { return !r.daemonRuns() })
	})

	r.step("an HTTP front stops the daemon unless another front uses it", func(t *testing.T) {
		first, second := r.httpFront(), r.httpFront()
		first()
		equal(t, "the daemon runs", r.daemonRuns(), true)
		second()
		equal(t, "the daemon runs", r.daemonRuns(), false)
	})

	r.step("a browser that cannot be run is named", func(*testing.T) {
		broken := r.with("XHS_BROWSER_PATH=/nowhere/chrome")
		defer broken.run("stop")
		broken.run("status").fails("unavailable", "/nowhere/chrome").is("error", "StatusCheckError")
		link := r.site.Samples().Image.URL()
		for code, command := range map[string][]string{
			"GetFeedListError": {"feeds"}, "SearchFeedsError": {"search", "-k", "咖啡"}, "BrowserError": {"usernote", "list"},
			"GetFeedDetailError": {"note-detail", link}, "CommentOnFeedError": {"comment", link, "-n", "好"},
		} {
			broken.run(command...).fails("unavailable", "/nowhere/chrome").is("error", code)
		}
		r.run("browser", "-b", "/elsewhere/chrome").fails("unavailable", "/elsewhere/chrome")
		broken.run("browser").fails("unavailable", "/nowhere/chrome")
		r.run("browser", "--with-deps").ok("data.installed", true, "data.executablePath", r.path("browser.sh"), "data.exitCode", absent)
	})
}

// httpFront starts an HTTP front, has it use the daemon, and returns how to shut it down.
func (r *rig) httpFront() (shutDown func()) {
	t := r.t
	command := r.command("--mode", "http", "--port", "0")
	stdout, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	banner, err := bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	_, address, _ := strings.Cut(strings.TrimSpace(banner), " on ")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e"}, nil).
		Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: address + "/mcp"}, nil)
	check(t, err)
	(&client{rig: r, session: session}).call("xhs_auth_logout", nil).ok()
	session.Close()
	return func() {
		check(t, command.Process.Signal(syscall.SIGTERM))
		check(t, command.Wait())
	}
}

func TestAttachingLeavesTheUsersBrowserOpen(t *testing.T) {
	t.Parallel()
	r := loggedIn(t)
	profile, err := os.MkdirTemp("", "xhs-attach-")
	check(t, err)
	theirs := exec.Command(
		r.path("browser.sh"),
		"--headless",
		"--remote-debugging-port=0",
		"--user-data-dir="+profile,
		"--disable-gpu",
		"about:blank",
	)
	if os.Geteuid() == 0 {
		theirs.Args = append(theirs.Args, "--no-sandbox")
	}
	check(t, theirs.Start())
	t.Cleanup(func() {
		_ = theirs.Process.Signal(syscall.SIGTERM)
		_ = theirs.Wait()
		_ = os.RemoveAll(profile)
	})
	var port string
	eventually(t, "their browser listens", func() (found bool) {
		text, _ := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		port, _, found = strings.Cut(string(text), "\n")
		return found
	})

	attached := r.with("XHS_CDP_URL=http://127.0.0.1:" + port)
	attached.run("search", "咖啡").ok("count", 20)
	attached.run("stop").ok()
	equal(t, "browsers started", len(r.launches()), 1)
	response, err := (&http.Client{Timeout: 10 * time.Second}).Get("http://127.0.0.1:" + port + "/json/version")
	check(t, err)
	response.Body.Close()
}
