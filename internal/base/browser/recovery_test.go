package browser

import (
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/target"

	"xhs-mcp/internal/base/xhs"
)

func servePage(t *testing.T, page string, onPost func()) string {
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			onPost()
		}
		_, _ = io.WriteString(w, page)
	}))
	t.Cleanup(host.Close)
	return host.URL
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestHungTabIsReplaced(t *testing.T) {
	t.Parallel()
	// A synchronous request that is never answered hangs the page without keeping a core busy.
	const hang = `() => { for (;;) try { const r = new XMLHttpRequest(); r.open("POST", "/", false); r.send(); } catch {} }`
	for when, script := range map[string]Script{
		"between uses":  `() => { setTimeout(` + hang + `); }`,
		"during unload": `() => { addEventListener("beforeunload", () => setTimeout(` + hang + `)); }`,
	} {
		t.Run(when, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), 4*commandTimeout)
			defer cancel()
			b, address := startBrowser(t), servePage(t, "<p>hello", func() { <-t.Context().Done() })
			load := func(tab *Tab) error { return tab.Navigate(ctx, address) }
			check(t, b.Use(ctx, "list", func(tab *Tab) error {
				check(t, load(tab))
				_, err := Run[bool](ctx, tab, script, nil)
				return err
			}))
			if err := b.Use(ctx, "list", load); err != nil && xhs.ReasonOf(err) != xhs.ReasonBrowserLost {
				t.Errorf("the hung tab was reported as %v", err)
			}
			check(t, b.Use(ctx, "list", load))
		})
	}
}

func TestCancelledUsesLeaveNoTabs(t *testing.T) {
	t.Parallel()
	b, address := startBrowser(t), servePage(t, "<p>hello", nil)
	countTabs := func() int {
		all, err := callBrowser(t.Context(), b.process, target.GetTargets, target.GetTargetsParams{})
		check(t, err)
		return len(all.TargetInfos)
	}
	check(t, b.Use(t.Context(), "list", func(*Tab) error { return nil }))
	before, random := countTabs(), rand.New(rand.NewPCG(1, 2))
	for range 12 {
		check(t, b.Use(t.Context(), "list", func(tab *Tab) error { tab.Close(); return nil }))
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.IntN(40))*time.Millisecond)
		_ = b.Use(ctx, "list", func(tab *Tab) error { return tab.Navigate(ctx, address) })
		cancel()
	}
	check(t, b.Use(t.Context(), "list", func(tab *Tab) error {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		defer cancel()
		return tab.Await(ctx, func() (bool, error) { return countTabs() <= before, nil })
	}))
}

func TestCloseTabsClosesSpareTabThatIsStillOpening(t *testing.T) {
	t.Parallel()
	b := startBrowser(t)
	check(t, b.Use(t.Context(), "list", func(tab *Tab) error {
		tab.OpenSpareTab()
		tab.process.closeTabs()
		for range tab.process.openTabs.Range {
			t.Error("a tab is still open")
		}
		return nil
	}))
}

func TestProfileStoresNoPageTitles(t *testing.T) {
	t.Parallel()
	const title = "zq-private-title"
	b, address := startBrowser(t), servePage(t, "<title>"+title+"</title>", nil)
	check(t, b.Use(t.Context(), "list", func(tab *Tab) error {
		if err := tab.Navigate(t.Context(), address); err != nil {
			return err
		}
		return tab.Await(t.Context(), func() (bool, error) { return tab.IsReady(), nil })
	}))
	b.Close()
	for _, name := range []string{"History", "Top Sites"} {
		if data, _ := os.ReadFile(filepath.Join(b.options.Profile, "Default", name)); strings.Contains(string(data), title) {
			t.Errorf("%s has the page's title", name)
		}
	}
	if records, _ := filepath.Glob(filepath.Join(b.options.Profile, "Default", "Sessions*", "*")); len(records) > 0 {
		t.Errorf("the tabs are still recorded in %v", records)
	}
}

func TestLockFromAnotherHostIsCleared(t *testing.T) {
	t.Parallel()
	b := startBrowser(t)
	check(t, claimProfile(b.options.Profile))
	if err := os.Symlink("another-host-4242", filepath.Join(b.options.Profile, "SingletonLock")); err != nil {
		t.Skip("this system has no such lock")
	}
	check(t, b.Use(t.Context(), "list", func(*Tab) error { return nil }))
}

func TestGateBlocksRequestsWhileBrowserCloses(t *testing.T) {
	t.Parallel()
	var received atomic.Int32
	address := servePage(
		t,
		`<script>setInterval(() => location.hash && fetch("/write", {method: "POST"}), 2)</script>`,
		func() { received.Add(1) },
	)
	b := startBrowser(t, "*/write")
	check(t, b.Use(t.Context(), "note", func(tab *Tab) error {
		check(t, tab.Navigate(t.Context(), address))
		var stopped atomic.Bool
		tab.SetGate(func(x Exchange) bool {
			stopped.Store(true)
			return x.Method != http.MethodPost
		})
		check(t, tab.load(t.Context(), address+"/#start"))
		return tab.Await(t.Context(), func() (bool, error) { return stopped.Load(), nil })
	}))
	b.Close()
	if n := received.Load(); n > 0 {
		t.Errorf("%d requests got past the gate", n)
	}
}
