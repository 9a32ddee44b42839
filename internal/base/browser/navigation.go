package browser

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

const (
	// unloadTimeout limits the wait for a page to unload before its tab is closed.
	unloadTimeout = 5 * time.Second
	// pollInterval is how often Await checks its condition when the page sends no events.
	pollInterval = 25 * time.Millisecond
)

// Navigate loads a page and returns once the previous page is gone. The previous page's traffic and [Gate] are discarded.
func (t *Tab) Navigate(ctx context.Context, address string) error {
	if err := t.load(ctx, address); err != nil {
		return err
	}
	t.SetGate(nil)
	return nil
}

func (t *Tab) load(ctx context.Context, address string) error {
	t.update(func() {
		t.traffic.forget()
		t.address, t.isReady, t.committedLoads = "", false, nil
	})
	result, err := call(ctx, t, page.Navigate, page.NavigateParams{URL: address})
	if err != nil {
		return err
	}
	// Chrome reports an HTTP error status with an empty body as a failed load. But the site did answer, so the load counts.
	if result.ErrorText != "" && result.ErrorText != "net::ERR_HTTP_RESPONSE_CODE_FAILURE" {
		if host := t.blockedHost(); host != "" {
			return xhs.Errorf(xhs.InvalidInput, "the link was not followed, because it leads to %s, which is not part of the "+
				"site", host).
				Because(xhs.ReasonForeignHost).Then("Give a link to a note or profile on xiaohongshu.com or rednote.com.")
		}
		// A crash aborts the load, and the crash event may arrive only later. So treat an aborted load as a lost tab.
		if result.ErrorText == Aborted {
			return errLost(messages.New("the browser stopped loading the page"))
		}
		return xhs.Errorf(xhs.Unavailable, "the page did not load: %s", result.ErrorText).Because(xhs.ReasonNetwork).
			Then("Check the network and XHS_PROXY, then try again.")
	}
	return t.awaitCommit(ctx, result.LoaderID)
}

// awaitCommit waits for a load to commit, that is, to replace the page. The wait is limited, since a hung page is never replaced.
func (t *Tab) awaitCommit(ctx context.Context, load cdp.LoaderID) error {
	return t.runStep(ctx, func(ctx context.Context) error {
		// Look for this load's id: a navigation that the previous page started, such as a redirect, can commit first.
		return t.Await(ctx, func() (bool, error) {
			t.mu.Lock()
			defer t.mu.Unlock()
			// A navigation within the same document has no load id. It only changes the address.
			changedInPlace := load == "" && t.address != ""
			return slices.Contains(t.committedLoads, load) || changedInPlace, nil
		})
	})
}

// Unload navigates away from a page that has a [Gate], and waits until the gate has decided on every paused request.
// Call Unload before closing the tab. A closing tab pauses no requests, so its last requests would bypass the gate.
func (t *Tab) Unload() {
	t.mu.Lock()
	gated := t.gate != nil
	t.mu.Unlock()
	if !gated {
		return
	}
	ctx, cancel := context.WithTimeout(t.lifetime, unloadTimeout)
	defer cancel()
	// Errors are ignored: if either step fails, the tab can only be closed anyway.
	_ = t.load(ctx, "about:blank")
	_ = t.Await(ctx, func() (bool, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.pausedRequestCount == 0, nil
	})
}

func (t *Tab) URL() *url.URL {
	t.mu.Lock()
	defer t.mu.Unlock()
	u, err := url.Parse(t.address)
	if err != nil {
		return &url.URL{}
	}
	return u
}

// IsReady reports whether the page's document has been parsed and its scripts have run.
func (t *Tab) IsReady() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.isReady
}

func (t *Tab) isMainFrame(id cdp.FrameID) bool { return string(id) == string(t.target.TargetID) }

// Await waits until condition reports true. Await fails if condition returns an error, or if the tab or ctx ends first.
func (t *Tab) Await(ctx context.Context, condition func() (bool, error)) error {
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for {
		if done, err := condition(); done || err != nil {
			return err
		}
		select {
		case <-t.changed:
		case <-poll.C:
		case <-t.lifetime.Done():
			return t.Err()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// SetDocument replaces the page's HTML without making a request or changing the URL.
func (t *Tab) SetDocument(ctx context.Context, html string) error {
	return send(ctx, t, page.SetDocumentContent, page.SetDocumentContentParams{FrameID: cdp.FrameID(t.target.TargetID), HTML: html})
}
