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

// webhook keeps the notices that it is sent.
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

// await returns the notice that has these words, and the link that ends it.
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

func TestSceneInChargeFromAPhone(t *testing.T) {
	t.Parallel()
	notices := new(webhook)
	hook := httptest.NewServer(notices)
	defer hook.Close()
	outside, inside := vacantAddress(t), vacantAddress(t)
	_, port, _ := net.SplitHostPort(inside)
	address := "https://" + outside + "/xhs"
	r := loggedIn(
		t,
		"XHS_APPROVAL=writes",
		"XHS_CONSOLE_URL="+address,
		"XHS_CONSOLE_PORT="+port,
		"XHS_TOKEN=mcp-token-0123456789",
		"XHS_LOG_LEVEL=debug",
		"XHS_NOTIFY=generic+"+hook.URL+"/s3cret generic+http://"+vacantAddress(t)+"/s3cret",
	).withWindow()
	manual := string(readAll(t, []string{"../../docs/reference/console.md"})[0])
	r.behindNginx(regexp.MustCompile("(?s)```nginx\n(.*?)```").FindStringSubmatch(manual)[1], outside, inside)
	v, site := r.newViewer(), r.site
	v.home = address
	v.resize(phoneWidth)

	r.step("pairing once, and a test notice", func(t *testing.T) {
		printed := r.asUser("", "console")
		contains(t, "the code", printed.stderr, "█")
		v.do(chromedp.Navigate(printed.ok().get("url")))
		v.tap("[name=keep]")
		v.sees("h1", "概览")
		r.run("console", "devices").ok("devices.0.paired", true, "devices.1", absent)
		r.run("stop").ok()
		v.sees("#offline", "连不上")

		examined := r.run("doctor", "--notify").stdout
		contains(t, "doctor's findings", examined, "accepted the test", "could not be reached")
		equal(t, "they hold the secret", strings.Contains(examined, "s3cret"), false)
		notices.await(t, "This is a test")
	})

	c := r.connect()
	r.step("after a restart, a notice leads to the write", func(t *testing.T) {
		post := c.call("xhs_publish_content", r.post("手机上批准", nil)).is("status", "awaiting_approval").has("expiresAt")
		text, link := notices.await(t, "waits for your approval")
		equal(t, "the link", link, post.get("consoleUrl"))
		equal(t, "the notice holds the draft", strings.Contains(text, "手机上批准"), false)

		stranger := r.newViewer()
		stranger.do(chromedp.Navigate(link))
		stranger.sees("body", "还没有登录控制台")
		equal(
			t,
			"a stranger sees the draft",
			evaluate[bool](stranger.tab, t, `document.documentElement.outerHTML.includes("手机上批准")`),
			false,
		)
		equal(t, "with the MCP token", statusOf(t, "POST", "http://"+inside+"/xhs/jobs/"+post.get("jobId")+"/approve"), 403)
		c.call("xhs_get_job", args{"job_id": post.get("jobId")}).is("status", "awaiting_approval")

		v.do(chromedp.Navigate(link))
		v.sees(".phone h3", "手机上批准")
		v.tap(".approve")
		v.sees("#decided", "已完成")
		c.await(post).ok("noteId", r.onlyPost("手机上批准").NoteID)
	})

	r.step("a challenge is passed by touch, also after a restart and a wrong turn", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{Page: sandbox.PageChallenge})
		c.call("xhs_search_note", args{"keyword": "咖啡"}).fails("verification_required")
		_, link := notices.await(t, "The account is paused")
		v.do(chromedp.Navigate(link))
		v.sees("#pause a", "去验证")

		site.SetFaults(sandbox.Faults{})
		evaluate[string](r.reach("/website-login/captcha"), t, `location.href = "/explore"`)
		v.sees("#pause .reopen", "重新打开")
		site.SetFaults(sandbox.Faults{Page: sandbox.PageChallenge})
		r.run("stop").ok()
		c.call("xhs_auth_status", nil).ok("paused", true)

		v.open("/")
		v.tap(".reopen")
		v.sees("#address", "/website-login/captcha")
		challenge := r.reach("/website-login/captcha")
		press := func(control string) {
			eventually(t, control+" shows", func() bool {
				return evaluate[bool](challenge, t, `!!document.querySelector(%q)?.checkVisibility()`, control)
			})
			v.touch(v.middleOf("#map"))
			v.until(`map.children[1].offsetLeft > map.offsetWidth / 4`)
			v.touch(v.inPicture(challenge, "map", control))
			v.until(`map.children[1].offsetLeft < map.offsetWidth / 4`)
			v.touch(v.inFrame(challenge, control))
		}
		press(".challenge-start")
		press(".challenge-word")
		v.tap("#keys")
		v.until(`document.activeElement === keys`)
		v.do(chromedp.KeyEvent(sandbox.ChallengeWord))
		press(".challenge-submit")
		v.sees("#nothing", "验证已通过")
		c.call("xhs_auth_status", nil).ok("paused", false)
	})

	r.step("an expired login is told, and an ended device is refused at once", func(t *testing.T) {
		site.ExpireSession()
		c.call("xhs_auth_status", nil).ok("loggedIn", false)
		notices.await(t, "The login has expired")
		r.run("console", "end", r.run("console", "devices").get("devices.0.id")).ok()
		v.sees("body", "还没有登录控制台")
		log := string(readAll(t, []string{r.accountFile("daemon.log")})[0])
		contains(t, "the log", log, "could not be reached")
		equal(t, "it holds the secret", strings.Contains(log, "s3cret"), false)
	})
}

func TestSceneAFixedConsoleSurvivesTheBrowser(t *testing.T) {
	t.Parallel()
	const idle = time.Second
	address := "http://" + vacantAddress(t)
	r := loggedIn(t, "XHS_CONSOLE_URL="+address, "XHS_IDLE_TIMEOUT="+idle.String())
	r.run("status").ok("loggedIn", true)
	eventually(t, "the browser has closed", func() bool { return len(r.processes()) == 0 })
	time.Sleep(3 * idle) // Any other daemon would have exited by now.
	equal(t, "the console's answer", statusOf(t, "GET", address+"/"), 403)
	r.asUser("", "console", "--host", "localhost").fails("invalid_input", "is fixed at")
	r.withAccount("shop").asUser("", "console").fails("unavailable", "its port")
	r.withAccount("shop").run("stop").ok()
}
