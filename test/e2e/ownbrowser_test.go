//go:build scenes && linux

package e2e

import (
	"bufio"
	"context"
	byteorder "encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"

	"xhs-mcp/internal/sandbox"
	"xhs-mcp/internal/testenv"
)

// personalBrowser plays the user's everyday browser: a Chromium with a window, a temporary profile and remote debugging allowed.
type personalBrowser struct {
	rig *rig
	// settings is the folder that contains the profile. screen is the folder with the display's pixels.
	settings, screen string
	display          string
	// inspector is the test's own connection.
	inspector context.Context
}

func (r *rig) startProcess(command *exec.Cmd) {
	check(r.t, command.Start())
	r.t.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		_ = command.Wait()
	})
}

func (r *rig) startPersonalBrowser() *personalBrowser {
	// The browser's helpers may write to the profile after it has exited, which would fail the removal of a TempDir.
	settings, err := os.MkdirTemp("", "xhs-everyday-")
	check(r.t, err)
	r.t.Cleanup(func() { _ = os.RemoveAll(settings) })
	b := &personalBrowser{rig: r, settings: settings, screen: r.t.TempDir()}

	server := exec.Command(testenv.Program(r.t, "Xvfb"), "-displayfd", "1", "-screen", "0", "1500x1000x24", "-fbdir", b.screen)
	printed, err := server.StdoutPipe()
	check(r.t, err)
	r.startProcess(server)
	number, err := bufio.NewReader(printed).ReadString('\n')
	check(r.t, err)
	b.display = "DISPLAY=:" + strings.TrimSpace(number)

	profile := filepath.Join(settings, "chromium")
	check(r.t, os.MkdirAll(profile, 0o700))
	// This is what the switch at chrome://inspect/#remote-debugging saves.
	check(
		r.t,
		os.WriteFile(filepath.Join(profile, "Local State"), []byte(`{"devtools":{"remote_debugging":{"user-enabled":true}}}`), 0o600),
	)
	browser := exec.Command(r.path("browser.sh"), "--user-data-dir="+profile, "--no-first-run", "--no-sandbox", "--disable-gpu",
		"--password-store=basic", "--lang=en-US", "--window-position=0,0", "--window-size=1440,1000", "https://other.example/")
	browser.Env = append(os.Environ(), b.display)
	r.startProcess(browser)
	var address []string
	eventually(r.t, "their browser listens and is drawn", func() bool {
		text, _ := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		address = strings.Fields(string(text))
		return len(address) == 2 && b.brightness() == 255
	})

	allocator, release := remote.NewAllocator(context.Background(), "ws://127.0.0.1:"+address[0]+address[1], remote.WithDialTimeout(0))
	r.t.Cleanup(release)
	b.inspector, _ = chromedp.NewContext(allocator)
	b.answerPrompt(true, func() { b.tabs() })
	return b
}

// brightness returns a pixel of the page, which is white unless a prompt dims it.
func (b *personalBrowser) brightness() byte {
	const x, y = 100, 900
	dump, err := os.ReadFile(filepath.Join(b.screen, "Xvfb_screen0"))
	check(b.rig.t, err)
	field := func(n int) uint32 { return byteorder.BigEndian.Uint32(dump[4*n:]) }
	headerSize, bytesPerLine, colors := field(0), field(12), field(19)
	return dump[headerSize+12*colors+y*bytesPerLine+4*x]
}

// answerPrompt calls connect, which makes the browser show a prompt. It then answers the prompt with the keyboard.
func (b *personalBrowser) answerPrompt(allow bool, connect func()) {
	t, done := b.rig.t, make(chan struct{})
	go func() {
		defer close(done)
		connect()
	}()
	xdotool := func(arguments ...string) {
		command := exec.Command(testenv.Program(t, "xdotool"), arguments...)
		command.Env = []string{b.display}
		check(t, command.Run())
	}
	eventually(t, "the browser prompts", func() bool { return b.brightness() < 128 })
	xdotool("mousemove", "720", "200")
	if allow {
		xdotool("key", "Tab") // Cancel has the focus.
	}
	eventually(t, "the prompt has closed", func() bool {
		// The browser ignores keys for a moment after it has shown a prompt.
		xdotool("key", "--delay", "300", "space")
		return b.brightness() == 255
	})
	waitForSignal(t, "the connection's end", done)
}

func (b *personalBrowser) tabs() string {
	targets, err := chromedp.Targets(b.inspector)
	check(b.rig.t, err)
	var addresses []string
	for _, target := range targets {
		if target.Type == "page" {
			addresses = append(addresses, target.URL)
		}
	}
	return strings.Join(addresses, " ")
}

func (b *personalBrowser) cookies() (all []string) {
	found, err := chromedp.CallBrowser(b.inspector, storage.GetCookies, storage.GetCookiesParams{})
	check(b.rig.t, err)
	for _, c := range found.Cookies {
		all = append(all, fmt.Sprint(c.Domain, " ", c.Name, "=", c.Value))
	}
	slices.Sort(all)
	return all
}

func (b *personalBrowser) logIn() {
	cookies := []*network.CookieParam{{Name: "bank", Value: "another-sites-secret", Domain: "other.example", Path: "/"}}
	for _, c := range b.rig.site.NewSession(b.rig.site.Account()) {
		cookies = append(
			cookies,
			&network.CookieParam{Name: c.Name, Value: c.Value, Domain: "." + strings.TrimPrefix(c.Domain, "."), Path: "/"},
		)
	}
	_, err := chromedp.CallBrowser[storage.SetCookiesParams, cdp.Empty](
		b.inspector,
		storage.SetCookies,
		storage.SetCookiesParams{Cookies: cookies},
	)
	check(b.rig.t, err)
}

func TestSceneEverydayBrowser(t *testing.T) {
	t.Parallel()
	base := newRig(t)
	theirs := base.startPersonalBrowser()
	theirs.logIn()
	tabs, before := theirs.tabs(), theirs.cookies()
	// A cookie file of another account must not replace the browser's login.
	base.saveCookies(base.site.NewSession(base.site.OtherAccount()))
	r := base.withEnv("XHS_CDP_URL=auto", "XDG_CONFIG_HOME="+theirs.settings, "XHS_IDLE_TIMEOUT=2")
	c, search := r.connect(), args{"keyword": "咖啡"}

	var answer result
	theirs.answerPrompt(false, func() { answer = c.call("xhs_search_note", search) })
	answer.fails("unavailable", "did not allow remote debugging")
	theirs.answerPrompt(true, func() { answer = c.call("xhs_search_note", search) })
	answer.ok("count", 20)
	if !slices.ContainsFunc(r.site.Requests(), func(request sandbox.Request) bool { return strings.HasPrefix(request.Language, "zh-CN") }) {
		t.Error("our tab did not ask for Chinese")
	}

	eventually(t, "our tabs are closed while idle", func() bool { return theirs.tabs() == tabs })
	c.publish("自己的浏览器", nil).ok() // Nobody answers a second prompt.
	equal(t, "author", r.onlyPost("自己的浏览器").Author, r.site.Account())
	r.run("import-cookies", r.writeFile("other.json", cookieFile(r.site.NewSession(r.site.OtherAccount())))).fails("not_allowed", "cookies")

	during := theirs.cookies()
	c.call("xhs_auth_logout", nil).ok().warns("still logged in")
	c.call("xhs_search_note", search).fails("login_required")
	c.call("xhs_auth_status", nil).ok("loggedIn", false)
	r.run("stop").ok()
	equal(t, "tabs", theirs.tabs(), tabs)
	equal(t, "cookies", fmt.Sprint(theirs.cookies()), fmt.Sprint(during))
	// The site itself has added the cookies of the creator site's session.
	contains(t, "cookies", fmt.Sprint(during), before...)
	equal(t, "browsers started", len(r.launchedBrowserPIDs()), 1)
	stored, _ := exec.Command("grep", "-rl", "another-sites-secret", r.home).Output() // It fails if nothing matches.
	equal(t, "files with the other site's cookie", string(stored), "")

	theirs.answerPrompt(true, func() { answer = c.call("xhs_auth_login", nil) })
	answer.ok("step", "done")
}
