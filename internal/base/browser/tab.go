package browser

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

const (
	// commandTimeout limits every command, since a frozen page never answers.
	commandTimeout = 20 * time.Second
	// loadingRounds is how many more timeouts a command gets while a document is loading.
	loadingRounds = 5
	// pulseTimeout is how long an idle tab or browser has to answer a health check.
	pulseTimeout = 7 * time.Second
	// unloadTimeout limits the wait for a page to unload before its tab is closed.
	unloadTimeout = 5 * time.Second
	// closeRetryInterval is how long a page gets to close before it is asked again.
	closeRetryInterval = 500 * time.Millisecond
	// pollInterval is how often Await checks its condition when the page sends no events.
	pollInterval = 25 * time.Millisecond
)

// Tab is one page and the record of its traffic.
type Tab struct {
	process *process
	target  *chromedp.Target
	// life is cancelled when the tab crashes or closes. Its cause is the reason.
	life    context.Context
	end     context.CancelCauseFunc
	close   context.CancelFunc
	workers sync.WaitGroup
	// changed is signalled when the address or the traffic changes.
	changed chan struct{}

	mu      sync.Mutex
	address string
	// arrived holds the ids of the loads that have replaced the page since the last Navigate.
	arrived []cdp.LoaderID
	// ready is set once the page's document has been parsed and its scripts have run.
	ready   bool
	traffic traffic
	gate    Gate
	// held counts the paused requests that have not been continued or blocked yet.
	held int
	// diverted receives the paused requests of a download tab.
	diverted chan<- *fetch.EventRequestPaused
}

// openTab cannot be cancelled, since a half-opened tab would stay in the browser forever.
func (p *process) openTab(store cdp.BrowserContextID) (*Tab, error) {
	t := &Tab{process: p, changed: make(chan struct{}, 1)}
	t.life, t.end = context.WithCancelCause(context.Background())
	t.workers.Add(1) // Held until the tab ends, so that handlers may add to it meanwhile.
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	// A tab that opens in the foreground raises its window, even if the window is minimised.
	created, err := callBrowser(ctx, p, target.CreateTarget, target.CreateTargetParams{
		URL: "about:blank", Background: new(true), BrowserContextID: store,
	})
	if err != nil {
		return nil, lost(messages.New("the browser did not open a tab"))
	}
	tabCtx, closeTab := chromedp.NewContext(p.ctx, chromedp.WithTargetID(created.TargetID))
	t.close = sync.OnceFunc(closeTab)
	abandon := context.AfterFunc(ctx, t.close)
	err = chromedp.Do(tabCtx)
	var detached <-chan struct{}
	if abandon() && err == nil {
		t.target = chromedp.FromContext(tabCtx).Target
		detached, err = chromedp.Detached(tabCtx)
	}
	if err != nil || t.target == nil {
		t.close()
		p.ensureClosed(created.TargetID)
		return nil, lost(messages.New("the browser did not open a tab"))
	}
	p.open.Store(t, nil)
	p.tabs.Go(func() {
		defer p.open.Delete(t)
		select {
		case <-detached:
			t.stop(lost(messages.New("the tab was closed")))
		case <-tabCtx.Done():
			t.stop(lost(messages.New("the browser exited")))
		case <-t.life.Done():
		}
		t.close()
		t.workers.Done()
		t.workers.Wait()
		p.ensureClosed(created.TargetID)
		if errors.Is(t.Err(), errServed) {
			p.keepSpare()
		}
	})

	err = errors.Join(
		chromedp.Listen(tabCtx, t.onEvent),
		// A background tab must behave as if it were visible, and keep its caret.
		send(ctx, t, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}),
		// Without a screencast, a background tab gets one frame a second, and none for a screenshot. The
		// screencast is one pixel, and stops when no frame is acknowledged.
		send(ctx, t, page.StartScreencast, page.StartScreencastParams{MaxWidth: 1, MaxHeight: 1}),
		t.record(ctx),
		// chromedp enables these domains, and their events slow down every page.
		send(ctx, t, css.Disable, cdp.Empty{}),
		send(ctx, t, dom.Disable, cdp.Empty{}),
		send(ctx, t, log.Disable, cdp.Empty{}),
		send(ctx, t, page.SetLifecycleEventsEnabled, page.SetLifecycleEventsEnabledParams{}),
	)
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// ensureClosed repeats the request to close a tab until the browser no longer knows the tab.
// Chromium passes a close request to the current page, so the request is lost if a navigation in progress then replaces that page.
func (p *process) ensureClosed(id target.ID) {
	ctx, cancel := context.WithTimeout(p.ctx, commandTimeout)
	defer cancel()
	retry := time.NewTicker(closeRetryInterval)
	defer retry.Stop()
	for {
		if _, err := callBrowser(ctx, p, target.CloseTarget, target.CloseTargetParams{TargetID: id}); err != nil {
			return // The tab or the browser has gone, or the time is up.
		}
		select {
		case <-retry.C:
		case <-ctx.Done():
			return
		}
	}
}

// onEvent runs on the goroutine that reads the connection, so it must send commands from a worker.
func (t *Tab) onEvent(event any) {
	switch e := event.(type) {
	case *inspector.EventTargetCrashed:
		t.stop(lost(messages.New("the tab crashed")))
	case *page.EventJavascriptDialogOpening:
		// Accept only the dialog about leaving a page.
		t.work(func() {
			accept := e.Type == page.DialogTypeBeforeunload
			_ = send(t.life, t, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept})
		})
	case *page.EventDomContentEventFired:
		t.update(func() { t.ready = true })
	case *page.EventFrameNavigated:
		if t.isMainFrame(e.Frame.ID) {
			t.update(func() {
				t.address, t.ready = e.Frame.URL, false
				t.arrived = append(t.arrived, e.Frame.LoaderID)
				t.traffic.turnPage()
			})
		}
	case *page.EventNavigatedWithinDocument:
		if t.isMainFrame(e.FrameID) {
			t.update(func() { t.address = e.URL })
		}
	default:
		t.onTraffic(event)
	}
}

func (t *Tab) work(fn func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.life.Err() == nil {
		t.workers.Go(fn)
	}
}

func (t *Tab) stop(cause error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.end(cause)
}

func (t *Tab) isMainFrame(id cdp.FrameID) bool { return string(id) == string(t.target.TargetID) }

// update changes the tab's record and wakes Await.
func (t *Tab) update(change func()) {
	t.mu.Lock()
	change()
	t.mu.Unlock()
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

func call[P, R any](ctx context.Context, t *Tab, command cdp.Command[P, R], params P) (result R, err error) {
	err = t.expect(ctx, func(ctx context.Context) error {
		result, err = cdp.Call(ctx, t.target, command, params)
		return err
	})
	return result, err
}

// expect runs a step that a responsive page always finishes, and ends the tab if the step times out.
// If the tab or ctx ends first, the error says which.
func (t *Tab) expect(ctx context.Context, step func(context.Context) error) error {
	bounded, cancel := t.bound(ctx)
	defer cancel()
	err := step(bounded)
	switch {
	case err == nil:
	case t.Err() != nil:
		err = t.Err()
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case bounded.Err() != nil:
		t.stop(lost(messages.New("the tab stopped answering")))
		err = t.Err()
	case errors.Is(err, chromedp.ErrTargetDetached), errors.Is(err, context.Canceled):
		t.stop(lost(messages.New("the tab was closed")))
		err = t.Err()
	}
	return err
}

// bound returns a context with the timeout for one step.
// A loading page gets more time, since the browser answers no command while it waits for a document.
func (t *Tab) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	bounded, cancel := context.WithCancel(ctx)
	unlink := context.AfterFunc(t.life, cancel)
	var timer atomic.Pointer[time.Timer]
	var round func(left int)
	round = func(left int) {
		timer.Store(time.AfterFunc(commandTimeout, func() {
			if left > 0 && bounded.Err() == nil && t.IsLoading() {
				round(left - 1)
			} else {
				cancel()
			}
		}))
	}
	round(loadingRounds)
	return bounded, func() {
		cancel()
		unlink()
		timer.Load().Stop()
	}
}

func send[P, R any](ctx context.Context, t *Tab, command cdp.Command[P, R], params P) error {
	_, err := call(ctx, t, command, params)
	return err
}

// checkPulse ends a tab whose page has hung since its last use. Otherwise the next load would never finish, and would
// look like a network failure. The check runs concurrently with the next use, so it adds no delay.
func (t *Tab) checkPulse() {
	t.work(func() {
		ctx, cancel := context.WithTimeout(t.life, pulseTimeout)
		defer cancel()
		err := send(ctx, t, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"})
		if errors.Is(err, context.DeadlineExceeded) && !t.IsLoading() {
			t.stop(lost(messages.New("the tab stopped answering")))
		}
	})
}

// Err returns the reason that the tab can no longer be used, or nil.
func (t *Tab) Err() error { return context.Cause(t.life) }

// errServed is the cause with which a single-use tab ends when its work is done.
var errServed = lost(messages.New("the tab was closed"))

// OpenSpare opens a spare tab in the background for the next operation.
func (t *Tab) OpenSpare() { t.work(t.process.keepSpare) }

func (p *process) keepSpare() {
	if !p.alive() || p.spare.Load() != nil {
		return
	}
	if tab, err := p.openTab(ownCookies); err == nil && !p.spare.CompareAndSwap(nil, tab) {
		tab.Close()
	}
}

func (t *Tab) Close() {
	t.stop(lost(messages.New("the tab was closed")))
	t.close()
}

// Unload navigates away from a gated page while the gate still works.
// Closing a tab would detach from it first, and the browser would then send any paused or later request.
func (t *Tab) Unload() {
	t.mu.Lock()
	gated := t.gate != nil
	t.mu.Unlock()
	if !gated {
		return
	}
	ctx, cancel := context.WithTimeout(t.life, unloadTimeout)
	defer cancel()
	// Errors are ignored: if either step fails, the tab can only be closed anyway.
	_ = t.load(ctx, "about:blank")
	_ = t.Await(ctx, func() (bool, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.held == 0, nil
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
	return t.ready
}

// Navigate loads a page and returns once it has replaced the previous page. The previous page's traffic and gate are discarded.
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
		t.address, t.ready, t.arrived = "", false, nil
	})
	result, err := call(ctx, t, page.Navigate, page.NavigateParams{URL: address})
	if err != nil {
		return err
	}
	// An error status with an empty body is still the site's answer.
	if result.ErrorText != "" && result.ErrorText != "net::ERR_HTTP_RESPONSE_CODE_FAILURE" {
		if refused := t.refusedHost(); refused != "" {
			return xhs.Errorf(xhs.InvalidInput, "the address leads to %s, which is not the site's, and was not followed", refused).
				Because(xhs.ReasonForeignHost).Then("Give a link to a note or profile on xiaohongshu.com or rednote.com.")
		}
		return xhs.Errorf(xhs.Unavailable, "the page did not load: %s", result.ErrorText).Because(xhs.ReasonNetwork).
			Then("Check the network and XHS_PROXY, then try again.")
	}
	return t.awaitArrival(ctx, result.LoaderID)
}

// awaitArrival waits for a load to replace the page, which never happens if the page has hung since checkPulse.
func (t *Tab) awaitArrival(ctx context.Context, load cdp.LoaderID) error {
	return t.expect(ctx, func(ctx context.Context) error {
		// The previous page may have started its own navigation, such as a redirect to a challenge, which can arrive first.
		return t.Await(ctx, func() (bool, error) {
			t.mu.Lock()
			defer t.mu.Unlock()
			return slices.Contains(t.arrived, load) || load == "" && t.address != "", nil
		})
	})
}

// Await returns when condition reports true or fails, or the tab or ctx ends.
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
		case <-t.life.Done():
			return t.Err()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Raise brings the tab to the front of its window, and the window to the front of the screen.
func (t *Tab) Raise(ctx context.Context) error {
	_, err := callBrowser(ctx, t.process, target.ActivateTarget, target.ActivateTargetParams{TargetID: t.target.TargetID})
	return err
}

// SetTimeZone makes the page's scripts read and write local times in the named zone.
func (t *Tab) SetTimeZone(ctx context.Context, zone string) error {
	return send(ctx, t, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
}
