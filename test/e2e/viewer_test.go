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
	// base is the console's address, and home the session's under it.
	base, home string
}

// consoleLink returns a sign-in link, and the address that it is under.
func (r *rig) consoleLink() (link, base string) {
	r.t.Helper()
	link = r.asUser("", "console").ok().get("url")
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

// newViewer starts a browser that is not signed in. It reaches only loopback, where it takes a test's own certificate.
func (r *rig) newViewer(further ...chromedp.ExecAllocatorOption) *viewer {
	t := r.t
	chromium, err := installedBrowser()
	check(t, err)
	life, end := context.WithTimeout(context.Background(), 10*time.Minute)
	t.Cleanup(end)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium),
		chromedp.WindowSize(1280, 1000), chromedp.Flag("accept-lang", "zh-CN"), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("allow-insecure-localhost", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, release := chromedp.NewExecAllocator(life, append(options, further...)...)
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
	check(v.rig.t, v.within(time.Minute, actions...))
}

// within runs actions under a deadline. Chrome may never answer a command that reaches a page as it is being replaced.
func (v *viewer) within(timeout time.Duration, actions ...chromedp.Action[chromedp.Void]) error {
	ctx, cancel := context.WithTimeout(v.tab, timeout)
	defer cancel()
	return chromedp.Do(ctx, actions...)
}

// open loads a page. It tries twice, since a navigation that the previous page has begun can overtake the first attempt.
func (v *viewer) open(path string) {
	v.rig.t.Helper()
	if err := v.within(15*time.Second, chromedp.Navigate(v.home+path)); err != nil {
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

// until waits for a script to be true of a loaded page. One that is being replaced counts as false.
func (v *viewer) until(format string, args ...any) {
	v.rig.t.Helper()
	script := fmt.Sprintf(format, args...)
	eventually(v.rig.t, script, func() bool {
		ctx, cancel := context.WithTimeout(v.tab, 5*time.Second)
		defer cancel()
		holds, _ := chromedp.Run(ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && !!(`+script+`)`))
		return holds
	})
}

func (v *viewer) sees(selector, text string) {
	v.rig.t.Helper()
	v.until(`[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.innerText.includes(%q))`, selector, text)
}

// click presses a control with the mouse, once it is there and takes presses.
func (v *viewer) click(selector string) {
	v.rig.t.Helper()
	v.until(`(e => e?.checkVisibility() && !e.getAnimations().length)(document.querySelector(%q))`, selector)
	v.do(chromedp.MouseClickXY(v.middleOf(selector)))
}

func (v *viewer) middleOf(selector string) (x, y float64) {
	at := evaluate[[2]float64](v.tab, v.rig.t, `(e => {
		e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(document.querySelector(%q))`, selector)
	return at[0], at[1]
}

// inFrame returns where the live view pictures the middle of an element of the product's tab.
func (v *viewer) inFrame(tab context.Context, selector string) (x, y float64) {
	return v.inPicture(tab, "frame", selector)
}

func (v *viewer) inPicture(tab context.Context, id, selector string) (x, y float64) {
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

// animateAt sets the speed of the animations in this page and those that follow it.
func (v *viewer) animateAt(rate float64) {
	v.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		if _, err := cdp.Call(ctx, target, animation.Enable, cdp.Empty{}); err != nil {
			return err
		}
		_, err := cdp.Call(ctx, target, animation.SetPlaybackRate, animation.SetPlaybackRateParams{PlaybackRate: rate})
		return err
	}))
}
