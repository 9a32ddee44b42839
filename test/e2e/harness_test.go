// Package e2e tests the built binary, with real Chromium, against the mock site.
package e2e

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/sandbox"
)

// binary is the path of the program under test. It is built with the race detector if the tests are.
var binary string

var seed = flag.Int("seed", 1, "chooses the mock site's uneven delays")

func TestMain(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	dir, err := os.MkdirTemp("", "xhs-e2e-")
	if err != nil {
		fmt.Println(err)
		return 1
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "xhs-mcp")
	build, _ := debug.ReadBuildInfo()
	race := slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	// Linking is faster without debugging information, which stack traces do not need.
	out, err := exec.Command("go", "build", fmt.Sprint("-race=", race), "-ldflags=-w", "-o", binary, "xhs-mcp/cmd/xhs-mcp").CombinedOutput()
	if err != nil {
		fmt.Printf("building: %v\n%s", err, out)
		return 1
	}
	return m.Run()
}

var installedBrowser = sync.OnceValues(func() (string, error) {
	home, _ := os.UserHomeDir()
	return browser.FindExecutable(
		os.Getenv("XHS_BROWSER_PATH"),
		filepath.Join(cmp.Or(os.Getenv("XHS_HOME"), filepath.Join(home, ".xhs-mcp")), "browser"),
	)
})

// rig is one test's fixture: a data folder and a mock site. The product runs as it does for a user.
// Only its browser knows about the mock site, through flags that a wrapper script adds.
type rig struct {
	t    testing.TB
	site *sandbox.Site
	home string
	// dir is the working directory of commands.
	dir string
	env []string
}

// newRig starts a rig with nobody logged in. Each setting is NAME=value.
func newRig(t testing.TB, settings ...string) *rig {
	t.Helper()
	return newRigWithOptions(t, sandbox.Options{Seed: *seed}, settings...)
}

func newRigWithOptions(t testing.TB, options sandbox.Options, settings ...string) *rig {
	t.Helper()
	site, err := sandbox.Start(options)
	check(t, err)
	t.Cleanup(func() { site.Close() })
	chromium, err := installedBrowser()
	check(t, err)

	r := &rig{t: t, site: site, home: t.TempDir(), dir: t.TempDir()}
	wrapper := filepath.Join(r.dir, "browser.sh")
	script := fmt.Sprintf(
		"#!/bin/sh\necho $$ >>'%s'\nexec '%s' '%s' \"$@\"\n",
		r.path("launches"),
		chromium,
		strings.Join(site.BrowserFlags(), "' '"),
	)
	check(t, os.WriteFile(wrapper, []byte(script), 0o700))

	r.env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "XHS_") || strings.HasPrefix(v, "PORT=") })
	r.env = append(r.env, "XHS_LANG=en")
	r.env = append(r.env, "XHS_HOME="+r.home, "XHS_BROWSER_PATH="+wrapper, "XHS_HEADLESS=true", "XHS_BUDGETS=off",
		"GORACE=atexit_sleep_ms=0 log_path="+r.path("race"))
	r.env = append(r.env, settings...)
	t.Cleanup(func() {
		r.t = t
		r.site.SetBeforeHook(nil)
		r.run("stop")
		races, _ := filepath.Glob(r.path("race.*"))
		for _, report := range races {
			text, _ := os.ReadFile(report)
			t.Errorf("the race detector reported:\n%s", text)
		}
		if n := site.HiddenDuplicatePresses(); n > 0 {
			t.Errorf("hidden duplicate controls were pressed %d times", n)
		}
	})
	return r
}

// newLoggedInRig starts a rig whose data folder has a cookies.json with a valid login.
func newLoggedInRig(t testing.TB, settings ...string) *rig {
	t.Helper()
	r := newRig(t, settings...)
	r.saveCookies(r.site.NewSession(r.site.Account()))
	return r
}

func (r *rig) saveCookies(cookies []*http.Cookie) {
	check(r.t, os.WriteFile(filepath.Join(r.home, "cookies.json"), cookieFile(cookies), 0o600))
}

func cookieFile(cookies []*http.Cookie) []byte {
	list := make([]xhs.Cookie, len(cookies))
	for i, c := range cookies {
		list[i] = xhs.Cookie{
			Name:     c.Name,
			Value:    c.Value,
			Domain:   "." + strings.TrimPrefix(c.Domain, "."),
			Path:     "/",
			Expires:  -1,
			HTTPOnly: c.HttpOnly,
		}
	}
	data, _ := json.MarshalIndent(list, "", "  ")
	return data
}

// step runs a subtest on the same rig, and then clears the site's faults and hooks.
// After a subtest fails, the rig's state is unknown, so the remaining steps are skipped.
func (r *rig) step(name string, part func(t *testing.T)) {
	outer := r.t
	if outer.Failed() {
		return
	}
	outer.(*testing.T).Run(name, func(t *testing.T) {
		r.t = t
		defer func() {
			r.t = outer
			r.site.SetFaults(sandbox.Faults{})
			r.site.SetBeforeHook(nil)
			r.site.SetAfterHook(nil)
		}()
		part(t)
	})
}

// withEnv returns a copy of the rig whose commands get extra environment variables. Each setting is NAME=value.
func (r *rig) withEnv(settings ...string) *rig {
	other := *r
	other.env = slices.Concat(r.env, settings)
	return &other
}

// withAccount creates an account, and returns a copy of the rig whose commands use that account.
func (r *rig) withAccount(name string) *rig {
	check(r.t, os.MkdirAll(filepath.Join(r.home, "accounts", strings.ToLower(name)), 0o700))
	return r.withEnv("XHS_ACCOUNT=" + name)
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) accountFile(name string) string {
	return filepath.Join(r.home, "accounts", "default", name)
}

func (r *rig) writeFile(name string, content []byte) string {
	check(r.t, os.MkdirAll(filepath.Dir(r.path(name)), 0o700))
	check(r.t, os.WriteFile(r.path(name), content, 0o600))
	return r.path(name)
}

// commandLifetime is how long a command may run before it is killed.
var commandLifetime = 15 * time.Minute

func (r *rig) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), commandLifetime)
	r.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, binary, args...)
	command.Env, command.Dir = r.env, r.dir
	return command
}

// output is what a command printed, and its exit code. The embedded result is stdout parsed as JSON.
type output struct {
	result
	stdout, stderr string
	exit           int
}

func (r *rig) run(args ...string) output { return r.runCommand(r.command(args...)) }

func (r *rig) runCommand(command *exec.Cmd) output {
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		r.t.Errorf("running %v: %v", command.Args, err)
	}
	return output{parseResult(r.t, stdout.String()), stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// launchedBrowserPIDs returns the process id of each browser that was started.
func (r *rig) launchedBrowserPIDs() []int {
	text, _ := os.ReadFile(r.path("launches"))
	var ids []int
	for field := range strings.FieldsSeq(string(text)) {
		id, _ := strconv.Atoi(field)
		ids = append(ids, id)
	}
	return ids
}

// browserProcesses lists the browser's running processes as "pid command line". It finds them by the data folder in their arguments.
func (r *rig) browserProcesses() []string {
	listing, err := exec.Command("ps", "-A", "-ww", "-o", "pid=,args=").Output()
	check(r.t, err)
	return slices.DeleteFunc(strings.Split(string(listing), "\n"), func(line string) bool { return !strings.Contains(line, r.home) })
}

func (r *rig) daemonPID() int {
	log, _ := os.ReadFile(r.accountFile("daemon.log"))
	starts := regexp.MustCompile(`daemon started" pid=(\d+)`).FindAllSubmatch(log, -1)
	if len(starts) == 0 {
		r.t.Errorf("no daemon has started:\n%s", log)
		return 0
	}
	id, _ := strconv.Atoi(string(starts[len(starts)-1][1]))
	return id
}

func kill(id int) {
	if process, err := os.FindProcess(id); err == nil && id > 0 {
		_ = process.Kill()
	}
}

func (r *rig) killDaemon() { kill(r.daemonPID()) }

func (r *rig) killBrowser() {
	kill(slices.Concat([]int{0}, r.launchedBrowserPIDs())[len(r.launchedBrowserPIDs())])
}

// crashTabs kills the browser's renderers.
func (r *rig) crashTabs() {
	for _, line := range r.browserProcesses() {
		if strings.Contains(line, "--type=renderer") {
			id, _ := strconv.Atoi(strings.Fields(line)[0])
			kill(id)
		}
	}
}

// pageLoads counts the HTML pages that were requested from the site.
func (r *rig) pageLoads() int {
	return len(slices.DeleteFunc(r.site.Requests(), func(request sandbox.Request) bool { return !request.IsDocument }))
}

// onFirstRequest returns a site hook that calls do once, for the first request with this method and path suffix.
func onFirstRequest(method, suffix string, do func()) func(sandbox.Request) {
	var first sync.Once
	return func(request sandbox.Request) {
		if request.Method == method && strings.HasSuffix(request.Path, suffix) {
			first.Do(do)
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func contains(t testing.TB, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

func eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	poll := time.NewTicker(50 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(time.Minute); !condition(); <-poll.C {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
