package e2e

import (
	"bufio"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func (r *rig) awaitNoBrowser() {
	r.t.Helper()
	eventually(r.t, "no browser process is left", func() bool { return len(r.browserProcesses()) == 0 })
}

func (r *rig) isDaemonRunning() bool {
	_, err := os.Stat(r.accountFile("daemon.addr"))
	return err == nil
}

func TestDaemonLifetime(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	// Logging out with nobody logged in needs the daemon and no browser.
	touch := func(r *rig) { r.run("logout").ok() }

	r.step("a newer build replaces the daemon, and an older one uses it", func(t *testing.T) {
		touch(r)
		old := r.daemonPID()
		program, err := os.ReadFile(binary)
		check(t, err)
		newer := r.writeFile("newer", program)
		check(t, os.Chmod(newer, 0o700))
		eventually(t, "the copy can be run", func() bool {
			command := r.command("logout")
			command.Path = newer
			return command.Run() == nil
		})
		replacement := r.daemonPID()
		if replacement == old {
			t.Error("the older daemon was kept")
		}
		touch(r)
		equal(t, "the daemon", r.daemonPID(), replacement)
		r.run("stop")
	})

	r.step("the daemon is not a descendant of the front end that started it", func(t *testing.T) {
		front := r.command("mcp")
		r.connectOver(&mcp.CommandTransport{Command: front}, nil, nil).call("xhs_auth_logout", nil).ok()
		for id := r.daemonPID(); id > 1; id = parentOf(t, id) {
			if id == front.Process.Pid {
				t.Error("ending the front's tree would end the daemon")
			}
		}
		r.run("stop").ok("stopped", true)
	})

	r.step("a daemon that cannot start says why", func(*testing.T) {
		broken := r.withEnv("XHS_HOME=" + filepath.Dir(r.writeFile("broken/site.toml", []byte("not = toml = at all"))))
		broken.run("logout").fails("unavailable", "did not start", "site.toml")
	})

	r.step("a data folder too long for a socket", func(*testing.T) {
		long := r.withEnv("XHS_HOME=" + r.path(strings.Repeat("很长的名字 ", 12)+"x"))
		touch(long)
		long.run("stop").ok("stopped", true)
	})

	r.step("an idle browser closes, and then the daemon exits", func(t *testing.T) {
		r.withEnv("XHS_IDLE_TIMEOUT=1").run("status").ok()
		r.awaitNoBrowser()
		eventually(t, "the daemon exits", func() bool { return !r.isDaemonRunning() })
	})

	r.step("an HTTP front end stops the daemon unless another front end uses it", func(t *testing.T) {
		first, second := r.startHTTPFrontEnd(), r.startHTTPFrontEnd()
		first()
		equal(t, "the daemon runs", r.isDaemonRunning(), true)
		second()
		equal(t, "the daemon runs", r.isDaemonRunning(), false)
	})

	r.step("a browser that cannot be run is named", func(*testing.T) {
		broken := r.withEnv("XHS_BROWSER_PATH=/nowhere/chrome")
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

// startHTTPFrontEnd starts an HTTP server, makes it use the daemon, and returns a function that shuts the server down.
func (r *rig) startHTTPFrontEnd() (shutDown func()) {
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
	r := newLoggedInRig(t)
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

	attached := r.withEnv("XHS_CDP_URL=http://127.0.0.1:" + port)
	attached.run("search", "咖啡").ok("count", 20)
	attached.run("stop").ok()
	equal(t, "browsers started", len(r.launchedBrowserPIDs()), 1)
	response, err := (&http.Client{Timeout: 10 * time.Second}).Get("http://127.0.0.1:" + port + "/json/version")
	check(t, err)
	response.Body.Close()
}

func parentOf(t *testing.T, id int) int {
	listing, err := exec.Command("ps", "-o", "ppid=", "-p", strconv.Itoa(id)).Output()
	check(t, err)
	parent, err := strconv.Atoi(strings.TrimSpace(string(listing)))
	check(t, err)
	return parent
}
