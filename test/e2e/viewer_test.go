package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/animation"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/chromedp"
)

// viewer is the user's own browser, signed in to the console.
type viewer struct {
	rig *rig
	tab context.Context
	// base is the console's URL. home is the URL of the signed-in session, below base.
	base, home string
}

// consoleLink returns a sign-in link and the console's base URL.
func (r *rig) consoleLink() (link, base string) {
	r.t.Helper()
	link = r.runInTerminal("", "console").ok().get("url")
	base, _, _ = strings.Cut(link, "/signin")
	return link, base
}

func (r *rig) openConsole() *viewer {
	v := r.newViewer()
	link, base := r.consoleLink()
	v.do(chromedp.Navigate(link))
	v.base, v.home = base, evaluate[string](v.tab, r.t, `location.href.slice(0, -1)`)
	return v
}

// newViewer starts a browser that is not signed in. It can connect only to loopback, and accepts self-signed certificates there.
func (r *rig) newViewer(extra ...chromedp.ExecAllocatorOption) *viewer {
	t := r.t
	chromium, err := installedBrowser()
	check(t, err)
	life, end := context.WithTimeout(context.Background(), 10*time.Minute)
	t.Cleanup(end)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium),
		chromedp.WindowSize(1280, 1000), chromedp.Flag("accept-lang", "zh-CN"), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("allow-insecure-localhost", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, release := chromedp.NewExecAllocator(life, append(options, extra...)...)
	t.Cleanup(release)
	tab, _ := chromedp.NewContext(allocator)
	check(t, chromedp.Do(tab))
	check(t, chromedp.Listen(tab, func(event any) {
		if e, ok := event.(*log.EventEntryAdded); ok && strings.Contains(e.Entry.Text, "Content Security Policy") {
			t.Errorf("a page broke its own policy: %s", e.Entry.Text)
		}
	}))
	return &viewer{rig: r, tab: tab}
}

func (v *viewer) do(actions ...chromedp.Action[chromedp.Void]) {
	v.rig.t.Helper()
	check(v.rig.t, v.doWithTimeout(time.Minute, actions...))
}

// doWithTimeout runs actions under a deadline. Chrome may never answer a command that reaches a page as it is being replaced.
func (v *viewer) doWithTimeout(timeout time.Duration, actions ...chromedp.Action[chromedp.Void]) error {
	ctx, cancel := context.WithTimeout(v.tab, timeout)
	defer cancel()
	return chromedp.Do(ctx, actions...)
}

// open loads a page. It tries twice, since a navigation that the previous page has begun can overtake the first attempt.
func (v *viewer) open(path string) {
	v.rig.t.Helper()
	if err := v.doWithTimeout(15*time.Second, chromedp.Navigate(v.home+path)); err != nil {
		v.rig.t.Logf("opening %s again after: %v", path, err)
		v.do(chromedp.Navigate(v.home + path))
	}
}

func evaluate[T any](tab context.Context, t testing.TB, format string, args ...any) T {
	t.Helper()
	value, err := chromedp.Run(tab, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	check(t, err)
	return value
}

// waitUntil waits until the page has loaded and a JavaScript expression is true. It keeps waiting during a navigation.
func (v *viewer) waitUntil(format string, args ...any) {
	v.rig.t.Helper()
	script := fmt.Sprintf(format, args...)
	eventually(v.rig.t, script, func() bool {
		ctx, cancel := context.WithTimeout(v.tab, 5*time.Second)
		defer cancel()
		isTrue, _ := chromedp.Run(ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && !!(`+script+`)`))
		return isTrue
	})
}

func (v *viewer) waitForText(selector, text string) {
	v.rig.t.Helper()
	v.waitUntil(`[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.innerText.includes(%q))`, selector, text)
}

// click clicks an element with the mouse, once the element is visible and its animations have ended.
func (v *viewer) click(selector string) {
	v.rig.t.Helper()
	v.waitUntil(`(e => e?.checkVisibility() && !e.getAnimations().length)(document.querySelector(%q))`, selector)
	v.do(chromedp.MouseClickXY(v.centerOf(selector)))
}

func (v *viewer) centerOf(selector string) (x, y float64) {
	at := evaluate[[2]float64](v.tab, v.rig.t, `(e => {
		e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(document.querySelector(%q))`, selector)
	return at[0], at[1]
}

// centerInLiveView returns the point in the console's live view that shows the center of an element in the product's tab.
func (v *viewer) centerInLiveView(tab context.Context, selector string) (x, y float64) {
	return v.centerInImage(tab, "frame", selector)
}

func (v *viewer) centerInImage(tab context.Context, id, selector string) (x, y float64) {
	t := v.rig.t
	part := evaluate[[2]float64](tab, t, `(box => [(box.x + box.width / 2) / innerWidth, (box.y + box.height / 2) / innerHeight])
		(document.querySelector(%q).getBoundingClientRect())`, selector)
	at := evaluate[[2]float64](
		v.tab,
		t,
		`(box => [box.x + %v * box.width, box.y + %v * box.height])(%s.getBoundingClientRect())`,
		part[0],
		part[1],
		id,
	)
	return at[0], at[1]
}

// setAnimationRate sets the speed of the animations in this page and those that follow it.
func (v *viewer) setAnimationRate(rate float64) {
	v.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		if _, err := cdp.Call(ctx, target, animation.Enable, cdp.Empty{}); err != nil {
			return err
		}
		_, err := cdp.Call(ctx, target, animation.SetPlaybackRate, animation.SetPlaybackRateParams{PlaybackRate: rate})
		return err
	}))
}
