//go:build scenes && linux

package e2e

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"xhs-mcp/internal/sandbox"
)

// webhook records the notifications that it receives.
type webhook struct {
	mu    sync.Mutex
	heard []string
}

func (h *webhook) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	var body struct{ Message string }
	_ = json.NewDecoder(r.Body).Decode(&body)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.heard = append(h.heard, body.Message)
}

// await waits for a notification that contains the words. It returns the text and the link at its end.
func (h *webhook) await(t testing.TB, words string) (text, link string) {
	t.Helper()
	eventually(t, "a notice says "+words, func() bool {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, text = range h.heard {
			if strings.Contains(text, words) {
				return true
			}
		}
		return false
	})
	return text, text[strings.LastIndex(text, "\n")+1:]
}

func TestSceneApprovingFromAPhone(t *testing.T) {
	t.Parallel()
	notices := new(webhook)
	hook := httptest.NewServer(notices)
	defer hook.Close()
	outside, inside := freeAddress(t), freeAddress(t)
	_, port, _ := net.SplitHostPort(inside)
	address := "https://" + outside + "/xhs"
	r := newLoggedInRig(
		t,
		"XHS_APPROVAL=writes",
		"XHS_CONSOLE_URL="+address,
		"XHS_CONSOLE_PORT="+port,
		"XHS_TOKEN=mcp-token-0123456789",
		"XHS_LOG_LEVEL=debug",
		"XHS_NOTIFY=generic+"+hook.URL+"/s3cret generic+http://"+freeAddress(t)+"/s3cret",
	).withWindow()
	manual := string(readFiles(t, []string{"../../docs/reference/console.md"})[0])
	r.startNginx(regexp.MustCompile("(?s)```nginx\n(.*?)```").FindStringSubmatch(manual)[1], outside, inside)
	v, site := r.newViewer(), r.site
	v.home = address
	v.resize(phoneWidth)

	r.step("pairing once, and a test notice", func(t *testing.T) {
		printed := r.runInTerminal("", "console")
		contains(t, "the code", printed.stderr, "█")
		v.do(chromedp.Navigate(printed.ok().get("url")))
		v.tap("[name=keep]")
		v.waitForText("h1", "概览")
		r.run("console", "devices").ok("devices.0.paired", true, "devices.1", absent)
		r.run("stop").ok()
		v.waitForText("#offline", "连不上")

		examined := r.run("doctor", "--notify").stdout
		contains(t, "doctor's findings", examined, "accepted the test", "could not be reached")
		equal(t, "they hold the secret", strings.Contains(examined, "s3cret"), false)
		notices.await(t, "This is a test")
	})

	c := r.connect()
	r.step("after a restart, a notice leads to the write", func(t *testing.T) {
		post := c.call("xhs_publish_content", r.postArgs("手机上批准", nil)).is("status", "awaiting_approval").has("expiresAt")
		text, link := notices.await(t, "waiting for your approval")
		equal(t, "the link", link, post.get("consoleUrl"))
		equal(t, "the notice holds the draft", strings.Contains(text, "手机上批准"), false)

		stranger := r.newViewer()
		stranger.do(chromedp.Navigate(link))
		stranger.waitForText("body", "还没有登录控制台")
		equal(
			t,
			"a stranger sees the draft",
			evaluate[bool](stranger.tab, t, `document.documentElement.outerHTML.includes("手机上批准")`),
			false,
		)
		equal(t, "with the MCP token", statusOf(t, "POST", "http://"+inside+"/xhs/jobs/"+post.get("jobId")+"/approve"), 403)
		c.call("xhs_get_job", args{"job_id": post.get("jobId")}).is("status", "awaiting_approval")

		v.do(chromedp.Navigate(link))
		v.waitForText(".phone h3", "手机上批准")
		v.tap(".approve")
		v.waitForText("#decided", "已完成")
		c.waitForJob(post).ok("noteId", r.onlyPost("手机上批准").NoteID)
	})

	r.step("a challenge is passed by touch, also after a restart and after the tab navigates away", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{Page: sandbox.PageChallenge})
		c.call("xhs_search_note", args{"keyword": "咖啡"}).fails("verification_required")
		_, link := notices.await(t, "The account is paused")
		v.do(chromedp.Navigate(link))
		v.waitForText("#pause a", "去验证")

		site.SetFaults(sandbox.Faults{})
		evaluate[string](r.attachToTab("/website-login/captcha"), t, `location.href = "/explore"`)
		v.waitForText("#pause .reopen", "重新打开")
		site.SetFaults(sandbox.Faults{Page: sandbox.PageChallenge})
		r.run("stop").ok()
		c.call("xhs_auth_status", nil).ok("paused", true)

		v.open("/")
		v.tap(".reopen")
		v.waitForText("#address", "/website-login/captcha")
		challenge := r.attachToTab("/website-login/captcha")
		press := func(control string) {
			eventually(t, control+" shows", func() bool {
				return evaluate[bool](challenge, t, `!!document.querySelector(%q)?.checkVisibility()`, control)
			})
			v.tapAt(v.centerOf("#map"))
			v.waitUntil(`map.children[1].offsetLeft > map.offsetWidth / 4`)
			v.tapAt(v.centerInImage(challenge, "map", control))
			v.waitUntil(`map.children[1].offsetLeft < map.offsetWidth / 4`)
			v.tapAt(v.centerInLiveView(challenge, control))
		}
		press(".challenge-start")
		press(".challenge-word")
		v.tap("#keys")
		v.waitUntil(`document.activeElement === keys`)
		v.do(chromedp.KeyEvent(sandbox.ChallengeWord))
		press(".challenge-submit")
		v.waitForText("#nothing", "验证已通过")
		c.call("xhs_auth_status", nil).ok("paused", false)
	})

	r.step("an expired login sends a notice, and a removed device is refused at once", func(t *testing.T) {
		site.ExpireSession()
		c.call("xhs_auth_status", nil).ok("loggedIn", false)
		notices.await(t, "The login has expired")
		r.run("console", "end", r.run("console", "devices").get("devices.0.id")).ok()
		v.waitForText("body", "还没有登录控制台")
		log := string(readFiles(t, []string{r.accountFile("daemon.log")})[0])
		contains(t, "the log", log, "could not be reached")
		equal(t, "it holds the secret", strings.Contains(log, "s3cret"), false)
	})
}

func TestSceneAFixedConsoleSurvivesTheBrowser(t *testing.T) {
	t.Parallel()
	const idle = time.Second
	address := "http://" + freeAddress(t)
	r := newLoggedInRig(t, "XHS_CONSOLE_URL="+address, "XHS_IDLE_TIMEOUT="+idle.String())
	r.run("status").ok("loggedIn", true)
	eventually(t, "the browser has closed", func() bool { return len(r.browserProcesses()) == 0 })
	time.Sleep(3 * idle) // Any other daemon would have exited by now.
	equal(t, "the console's answer", statusOf(t, "GET", address+"/"), 403)
	r.runInTerminal("", "console", "--host", "localhost").fails("invalid_input", "is fixed at")
	r.withAccount("shop").runInTerminal("", "console").fails("unavailable", "its port")
	r.withAccount("shop").run("stop").ok()
}
