//go:build scenes && linux

package e2e

import (
	"bytes"
	"context"
	"flag"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"xhs-mcp/internal/sandbox"
	"xhs-mcp/internal/testenv"
)

var lanAddress = flag.String("lan", "", "the address that XHS_PHONE_LINK=lan must choose; only for a network namespace of the test's own")

const sendToPhone = "xhs_send_to_phone"

// clipboardText returns what the clipboard holds, by pasting it into the page.
func (v *viewer) clipboardText() string {
	evaluate[bool](v.tab, v.rig.t, `(field => { document.body.append(field); field.focus(); return true; })(
		Object.assign(document.createElement("textarea"), {id: "pasted"}))`)
	v.runEditingCommand("paste")
	v.waitUntil(`document.getElementById("pasted").value`)
	return evaluate[string](v.tab, v.rig.t, `(field => (field.remove(), field.value))(document.getElementById("pasted"))`)
}

// checkPhonePage opens a link as a phone does, and checks its pictures and its copy buttons.
func (v *viewer) checkPhonePage(link string, widths []int) {
	t := v.rig.t
	v.do(chromedp.Navigate(link))
	v.waitForText("h2", "保存图片")
	v.waitUntil(`[...document.images].every(image => image.naturalWidth)`)
	equal(
		t,
		"the pictures are the draft's, in order",
		slices.Equal(evaluate[[]int](v.tab, t, `[...document.images].map(i => i.naturalWidth)`), widths),
		true,
	)
	equal(t, "the page fits the screen", evaluate[int](v.tab, t, `document.documentElement.scrollWidth`) <= phoneWidth, true)
	for id, want := range map[string]string{"title": "<i>河边</i>", "text": "第一行\n第二行\n\n#散步 #秋天", "comment": "地点在评论区"} {
		v.click(`[data-copy=` + id + `]`)
		v.waitForText(`[data-copy=`+id+`]`, "已复制")
		equal(t, "the clipboard", v.clipboardText(), want)
	}
}

func (r *rig) byHandDraft() args {
	return args{
		"title":         "<i>河边</i>",
		"content":       "第一行\n第二行",
		"tags":          "散步,秋天",
		"first_comment": "地点在评论区",
		"visibility":    "friends",
		"media_paths": []string{
			r.writeFile("2.png", testPNG(2)),
			r.writeFile("IMG.HEIC", phonePhoto(r.t, "tagged.heic")),
			r.writeFile("1.png", testPNG(1)),
		},
	}
}

var byHandWidths = []int{32, 128, 31}

func TestScenePostingByHand(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.connect()
	id := c.call(saveDraft, r.byHandDraft()).ok().get("draftId")

	r.step("by default no port is opened", func(t *testing.T) {
		folder := c.call(sendToPhone, args{"draft_id": id}).ok("url", absent).get("folder")
		equal(t, "files in the folder", len(readFiles(t, []string{folder + "/01.png", folder + "/caption.txt"})), 2)
		equal(t, "the daemon's listening ports", r.listeningPorts(), "")
	})

	r.step("the phone opens it over plain HTTP, with no login", func(t *testing.T) {
		setting, host := "127.0.0.1", "127.0.0.1"
		if *lanAddress != "" {
			setting, host = "lan", *lanAddress
		}
		check(t, os.WriteFile(r.home+"/config.toml", []byte(`phone_link = "`+setting+`"`), 0o600))
		link := decodeQRCode(t, c.call(sendToPhone, args{"draft_id": id}).ok())
		address, err := url.Parse(link)
		check(t, err)
		equal(t, "the link's host", address.Hostname(), host)

		// Under a host name other than localhost, even loopback is not a secure context.
		v := r.newViewer(chromedp.Flag("host-resolver-rules", "MAP phone.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE "+host))
		v.resize(phoneWidth)
		v.checkPhonePage(strings.Replace(link, "127.0.0.1", "phone.test", 1), byHandWidths)
		equal(t, "the clipboard API is missing", evaluate[bool](v.tab, t, `!navigator.clipboard`), true)
		v.waitForText("li", "仅互关好友")
		equal(t, "the photo has metadata", bytes.Contains(download(t, link+"02.jpg"), []byte("Exif")), false)
		c.call(getDrafts, args{"draft_id": id}).ok("status", "sent_to_phone")
		equal(t, "requests to the site", len(r.site.Requests()), 0)
	})

	r.step("its note is found, and is not posted again", func(t *testing.T) {
		r.saveCookies(r.site.NewSession(r.site.Account()))
		c.call("xhs_publish_content", args{"draft_id": id}).fails("invalid_input", "by hand")
		note := r.site.AddOwnNote(sandbox.Note{Title: "<i>河边</i>", Desc: "第一行"})
		c.callAndWait("xhs_publish_content", args{"draft_id": id, "repeat_key": "sure"}).fails("invalid_input", "already been posted")
		c.call(getDrafts, args{"draft_id": id}).ok("status", "posted", "noteId", note.ID).has("figures.views")
		contains(t, "the calendar", strings.Join(c.call("xhs_get_calendar", nil).ok().column("items", "draftId"), " "), id)
		equal(t, "create requests", r.createRequests(), 0)
	})
}

func TestScenePostingByHandThroughTheConsole(t *testing.T) {
	t.Parallel()
	outside, inside := freeAddress(t), freeAddress(t)
	_, port, _ := net.SplitHostPort(inside)
	r := newRig(t, "XHS_CONSOLE_URL=https://"+outside+"/xhs", "XHS_CONSOLE_PORT="+port)
	manual := string(readFiles(t, []string{"../../docs/reference/console.md"})[0])
	r.startNginx(regexp.MustCompile("(?s)```nginx\n(.*?)```").FindStringSubmatch(manual)[1], outside, inside)
	c := r.connect()
	link := decodeQRCode(t, c.call(sendToPhone, args{"draft_id": c.call(saveDraft, r.byHandDraft()).ok().get("draftId")}).ok())
	contains(t, "the link", link, "https://"+outside+"/xhs/phone/")

	v := r.newViewer()
	v.resize(phoneWidth)
	// Chromium on Linux has no share sheet.
	v.addInitScript(
		`navigator.canShare = () => true; navigator.share = async ({files}) => { window.shared = files.map(f => f.name + " " + f.type); }`,
	)
	v.checkPhonePage(link, byHandWidths)
	v.click("#share")
	v.waitUntil(`window.shared`)
	equal(t, "the shared files", evaluate[string](v.tab, t, `shared.join()`), "01.png image/png,02.jpg image/jpeg,03.png image/png")

	v.do(chromedp.Navigate(link + "../../approvals"))
	v.waitForText("body", "还没有登录控制台")
}

func download(t testing.TB, address string) []byte {
	client := http.Client{Transport: new(http.Transport)}
	defer client.CloseIdleConnections()
	response, err := client.Get(address)
	check(t, err)
	defer response.Body.Close()
	equal(t, address, response.StatusCode, http.StatusOK)
	data, err := io.ReadAll(response.Body)
	check(t, err)
	return data
}

// listeningPorts returns the daemon's listening TCP sockets, as lsof lists them.
func (r *rig) listeningPorts() string {
	// lsof fails if there are none.
	out, _ := exec.Command(testenv.Program(r.t, "lsof"), "-nP", "-a", "-p", strconv.Itoa(r.daemonPID()), "-iTCP", "-sTCP:LISTEN").Output()
	return string(out)
}

// runEditingCommand runs an editing command as its keyboard shortcut does.
func (v *viewer) runEditingCommand(command string) {
	v.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		key := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Commands: []string{command}}
		_, err := cdp.Call(ctx, target, input.DispatchKeyEvent, key)
		return err
	}))
}

// addInitScript runs a script before the scripts of each page that follows.
func (v *viewer) addInitScript(script string) {
	v.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
		return err
	}))
}
