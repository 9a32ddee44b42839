//go:build bench

package e2e

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"xhs-mcp/internal/base/browser"
)

// bareTab is a browser tab that runs without the product. The benchmarks use it to measure baselines.
type bareTab struct {
	rig   *rig
	ctx   context.Context
	close func()

	mu sync.Mutex
	// The current load ends when its document is parsed and the wanted request has finished.
	wanted          string
	request         network.RequestID
	parsed, arrived bool
	loaded          chan struct{}
}

// startBareTab starts a headless browser with a new profile, and with the product's window size and features.
func (r *rig) startBareTab(cookies []*http.Cookie) *bareTab {
	allocator, release := chromedp.NewExecAllocator(context.Background(), append(
		chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(
			r.path("browser.sh"),
		),
		chromedp.WindowSize(1440, 1000),
		chromedp.Flag("disable-features", browser.DisabledFeatures),
	)...)
	tab := &bareTab{rig: r, close: release}
	tab.ctx, _ = chromedp.NewContext(allocator)
	r.t.Cleanup(release)
	check(r.t, chromedp.Do(tab.ctx))
	check(r.t, chromedp.Listen(tab.ctx, tab.handleEvent))
	for _, c := range cookies {
		_, err := chromedp.Call(
			tab.ctx,
			network.SetCookie,
			network.SetCookieParams{Name: c.Name, Value: c.Value, Domain: "." + strings.TrimPrefix(c.Domain, "."), Path: "/"},
		)
		check(r.t, err)
	}
	return tab
}

func (t *bareTab) handleEvent(event any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if strings.Contains(e.Request.URL, t.wanted) && e.Request.Method != http.MethodOptions && t.request == "" {
			t.request = e.RequestID
		}
	case *network.EventLoadingFinished:
		t.arrived = t.arrived || e.RequestID == t.request
	case *page.EventDomContentEventFired:
		t.parsed = true
	}
	if t.parsed && t.arrived && t.loaded != nil {
		close(t.loaded)
		t.loaded = nil
	}
}

// load returns how long a page took until it was parsed and the reply with its data had arrived.
func (t *bareTab) load(address, data string) time.Duration {
	loaded := make(chan struct{})
	t.mu.Lock()
	t.wanted, t.request, t.parsed, t.arrived, t.loaded = data, "", false, false, loaded
	t.mu.Unlock()
	return timed(func() {
		_, err := chromedp.Call(t.ctx, page.Navigate, page.NavigateParams{URL: address})
		check(t.rig.t, err)
		waitForSignal(t.rig.t, address, loaded)
	})
}

func timed(do func()) time.Duration {
	began := time.Now()
	do()
	return time.Since(began)
}
