//go:build interop

package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var viewPictures = flag.String("view-pictures", "", "a folder in which to save a screenshot of each view")

// viewHost shows a client's results in their views, under the official bridge.
type viewHost struct {
	*viewer
	client *client
	// frames receives each script context as it is created. The last context belongs to the view.
	frames chan runtime.ExecutionContextID
}

// show calls a tool, and waits until its view shows the words and pictures. No text of the result may be rendered as HTML.
func (h viewHost) show(name, locale, theme, tool string, input args, pictures int, words ...string) {
	t := h.rig.t
	t.Helper()
	answer, err := h.client.session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: input})
	check(t, err)
	var uri string
	for listed, err := range h.client.session.Tools(t.Context(), nil) {
		check(t, err)
		if listed.Name == tool {
			uri = result{value: map[string]any(listed.Meta)}.get("ui.resourceUri")
		}
	}
	page, err := h.client.session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
	check(t, err)
	equal(t, "the view's type", page.Contents[0].MIMEType, "text/html;profile=mcp-app")
	given, _ := json.Marshal(
		args{"page": page.Contents[0].Text, "hostContext": args{"locale": locale, "theme": theme}, "input": input, "result": answer},
	)
	evaluate[bool](h.tab, t, `!!showView(%s)`, given)

	var frame runtime.ExecutionContextID
	inView := func(script string) (value string) {
		for len(h.frames) > 0 {
			frame = <-h.frames
		}
		// A frame that is being replaced gives nothing.
		_ = chromedp.Do(h.tab, chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
			got, err := cdp.Call(
				ctx,
				target,
				runtime.Evaluate,
				runtime.EvaluateParams{Expression: "String(" + script + ")", ContextID: frame},
			)
			if err == nil {
				err = json.Unmarshal(got.Result.Value, &value)
			}
			return err
		}))
		return value
	}
	eventually(t, name+" is drawn, and its frame fits it", func() bool {
		return strings.Contains(inView(`document.body.innerText`), words[0]) &&
			inView(
				`[...document.images].every(i => i.complete) && innerHeight === Math.ceil(document.body.getBoundingClientRect().height)`,
			) == "true"
	})
	contains(t, name, inView(`document.body.innerText`), words...)
	equal(
		t,
		name+": pictures, and those that loaded",
		inView(`[document.images.length, [...document.images].filter(i => i.naturalWidth).length]`),
		fmt.Sprint(pictures, ",", pictures),
	)
	equal(t, name+": injected elements", inView(`document.querySelectorAll("main :is(script, b, a, [onerror])").length`), "0")
	equal(t, name+": fetches", inView(`performance.getEntriesByType("resource").length`), "0")
	equal(t, name+": the bridge's complaints", evaluate[string](h.tab, t, `errors.join()`), "")
	if *viewPictures != "" {
		screenshot, err := chromedp.Run(h.tab, chromedp.CaptureScreenshot())
		check(t, err)
		check(t, os.WriteFile(filepath.Join(*viewPictures, name+".png"), screenshot, 0o600))
	}
}

func TestViews(t *testing.T) {
	const hostile = `<img src=x onerror=a()></script><b>坏`
	r := newRig(t)
	can := &mcp.ClientCapabilities{}
	can.AddExtension("io.modelcontextprotocol/ui", args{"mimeTypes": []string{"text/html;profile=mcp-app"}})
	// The frame is sandboxed, but stays in the page's process so that the test can look into it.
	v := r.newViewer(chromedp.WindowSize(760, 900), chromedp.Flag("disable-features", "IsolateSandboxedIframes"))
	h := viewHost{v, r.connectWith(&mcp.ClientOptions{Capabilities: can}, nil), make(chan runtime.ExecutionContextID, 100)}
	check(t, chromedp.Listen(v.tab, func(event any) {
		if e, ok := event.(*runtime.EventExecutionContextCreated); ok {
			h.frames <- e.Context.ID
		}
	}))
	evaluate[bool](v.tab, t, "%s; true", bundleScript(t, "views.js"))

	listed, err := h.client.session.ListResources(t.Context(), nil)
	check(t, err)
	var uris []string
	for _, resource := range listed.Resources {
		uris = append(uris, resource.URI)
	}
	equal(
		t,
		"resources",
		fmt.Sprint(uris),
		"[xhs://config xhs://cookies xhs://status ui://xhs-mcp/login ui://xhs-mcp/post ui://xhs-mcp/search]",
	)

	photos := []string{
		r.writeFile("1.png", testPNG(1)),
		r.writeFile("2.png", testPNG(2)),
		r.writeFile("3.png", testPNG(3)),
		r.writeFile("4.png", testPNG(4)),
	}
	post := r.postArgs(hostile, args{"content": "第一行\n全网最低 <a href=x>链接</a>", "tags": "咖啡,手冲", "media_paths": photos, "fit": "pad"})
	h.show("post", "zh-CN", "light", "xhs_check_post", post, 3, "检查通过", hostile, "<a href=x>", "#咖啡 #手冲", "1/4")
	h.show("bad post", "en-GB", "dark", "xhs_check_post", args{"type": "video", "title": hostile + hostile}, 0, "Not ready", hostile)
	plain := r.connect().call("xhs_check_post", post).ok("valid", true, "preview", absent)
	equal(t, "pictures for a client without views", len(plain.images), 0)

	h.show("failure", "en", "light", "xhs_search_note", args{"keyword": "咖啡", "covers": 99}, 0, "covers")
	h.show("login", "zh-Hans", "dark", "xhs_auth_login", args{}, 1, "请用小红书 App 扫码", "封号")
	account := r.site.Account()
	account.Nickname = hostile
	r.site.ScanQR()
	r.site.ConfirmQRAs(account)
	eventually(t, "the login is done", func() bool { return h.client.call("xhs_auth_login", args{"wait": 5}).get("step") == "done" })
	h.show("logged in", "en", "light", "xhs_auth_login", args{}, 0, "Logged in", hostile)

	// The mock site puts the keyword into the title of each result.
	title := h.client.call("xhs_search_note", args{"keyword": hostile, "limit": 1}).ok().get("feeds.0.noteCard.displayTitle")
	contains(t, "a result's title", title, hostile)
	h.show("search", "zh-CN", "light", "xhs_search_note", args{"keyword": hostile, "limit": 8, "covers": 6}, 6, "的搜索结果", title)
	h.show("brief search", "en", "dark", "xhs_search_note", args{"keyword": hostile, "limit": 8, "brief": true}, 0, "Notes on", title)
	h.show("saved search", "en", "light", "xhs_search_note", args{"keyword": hostile, "limit": 2, "max_age": 3600}, 0, "from your library")
	h.show("raw search", "zh-TW", "light", "xhs_search_note", args{"keyword": hostile, "limit": 2, "raw": true}, 0, "的搜索结果", title)
}
