package browser

import (
	"bytes"
	"context"
	"flag"
	"image/jpeg"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
)

var withWindow = flag.Bool("window", false, "also test with a real window, which needs a display and a window manager")

// animatedPage turns red after a click, the end of a CSS animation and 90 animation frames.
// If the browser slows the tab to one frame a second, the test times out.
const animatedPage = `<style>@keyframes fade { from { opacity: 0 } } body { margin: 0; height: 100vh }</style>
<body onclick="this.style.animation = 'fade 200ms'" onanimationend="count(90)"><script>
function count(left) {
	document.body.style.background = "rgb(255 " + left + " 0)";
	if (left) requestAnimationFrame(() => count(left - 1)); else location.hash = "red";
}
</script>`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTabWorksInBackground(t *testing.T) {
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, animatedPage)
	}))
	defer host.Close()
	b := startBrowser(t)
	b.options.Headless, b.options.Flags = !*withWindow, []string{"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	p := must(b.ensureProcess(ctx))
	first := must(p.openTab(profileStore))
	window := func() browser.GetWindowForTargetResult {
		return must(callBrowser(ctx, p, browser.GetWindowForTarget, browser.GetWindowForTargetParams{TargetID: first.target.TargetID}))
	}
	await := func(what string, tab *Tab, condition func() bool) {
		if err := tab.Await(ctx, func() (bool, error) { return condition(), nil }); err != nil {
			t.Fatalf("waiting for %s: %v", what, err)
		}
	}

	for _, state := range []browser.WindowState{browser.WindowStateNormal, browser.WindowStateMinimized} {
		bounds := browser.SetWindowBoundsParams{WindowID: window().WindowID, Bounds: &browser.Bounds{WindowState: state}}
		must(callBrowser(ctx, p, browser.SetWindowBounds, bounds))
		await("the window to be "+string(state), first, func() bool { return window().Bounds.WindowState == state })

		tab := must(p.openTab(profileStore))
		check(t, tab.Navigate(ctx, host.URL))
		await("the page", tab, tab.IsReady)
		for _, kind := range []input.DispatchMouseEventType{"mouseMoved", "mousePressed", "mouseReleased"} {
			must(
				call(
					ctx,
					tab,
					input.DispatchMouseEvent,
					input.DispatchMouseEventParams{Type: kind, X: 50, Y: 50, Button: input.MouseButtonLeft, ClickCount: 1},
				),
			)
		}
		await("the animations", tab, func() bool { return tab.URL().Fragment == "red" })
		for range 3 { // By the last screenshot, the page has stopped changing.
			shot := must(jpeg.Decode(bytes.NewReader(must(tab.Screenshot(ctx)).Data)))
			if red, green, _, _ := shot.At(50, 50).RGBA(); red < 0xf000 || green > 0x1000 {
				t.Errorf("in a %s window, the screenshot is out of date", state)
			}
		}
		tab.Close()
		if got := window().Bounds.WindowState; got != state {
			t.Errorf("the %s window became %s", state, got)
		}
	}
}
