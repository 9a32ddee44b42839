package browser

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// closeRetryInterval is how long to wait for a tab to close before repeating the request.
const closeRetryInterval = 500 * time.Millisecond

// Tab is one page and the record of its traffic.
type Tab struct {
	process *process
	target  *chromedp.Target
	// lifetime is cancelled when the tab crashes or closes. [Tab.Err] says why.
	lifetime       context.Context
	cancelLifetime context.CancelCauseFunc
	closeTarget    context.CancelFunc
	workers        sync.WaitGroup
	// changed is signalled when the address or the traffic changes.
	changed chan struct{}
	// fileChooser receives the input element that wants a file, during [Tab.AnswerFileChooser].
	fileChooser chan cdp.BackendNodeID

	mu      sync.Mutex
	address string
	// committedLoads holds the ids of the loads that have replaced the page since the last Navigate.
	committedLoads []cdp.LoaderID
	isReady        bool // See [Tab.IsReady].
	traffic        traffic
	gate           Gate
	// pausedRequestCount counts the paused requests that have not been continued or blocked yet.
	pausedRequestCount int
	// downloadRequests receives the paused requests of a download tab.
	downloadRequests chan<- *fetch.EventRequestPaused
}

// openTab opens a blank tab. It cannot be cancelled, since a half-opened tab would stay in the browser forever.
func (p *process) openTab(cookieStore cdp.BrowserContextID) (*Tab, error) {
	t := &Tab{process: p, changed: make(chan struct{}, 1), fileChooser: make(chan cdp.BackendNodeID, 1)}
	t.lifetime, t.cancelLifetime = context.WithCancelCause(context.Background())
	t.workers.Add(1) // Keep the count above zero until the tab ends, so that event handlers can safely add workers.
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	// A tab that opens in the foreground raises its window, even if the window is minimised.
	created, err := callBrowser(ctx, p, target.CreateTarget, target.CreateTargetParams{
		URL: "about:blank", Background: new(true), BrowserContextID: cookieStore,
	})
	if err != nil {
		return nil, errTabNotOpened
	}
	tabCtx, closeTab := chromedp.NewContext(p.ctx, chromedp.WithTargetID(created.TargetID))
	t.closeTarget = sync.OnceFunc(closeTab)
	stopWatching := context.AfterFunc(ctx, t.closeTarget)
	err = chromedp.Do(tabCtx)
	var detached <-chan struct{}
	inTime := stopWatching()
	if inTime && err == nil {
		t.target = chromedp.FromContext(tabCtx).Target
		detached, err = chromedp.Detached(tabCtx)
	}
	if err != nil || t.target == nil {
		t.closeTarget()
		p.ensureClosed(created.TargetID)
		return nil, errTabNotOpened
	}
	ended := make(chan struct{})
	p.openTabs.Store(t, ended)
	p.tabGoroutines.Go(func() {
		defer close(ended)
		defer p.openTabs.Delete(t)
		select {
		case <-detached:
			t.stop(errTabClosed)
		case <-tabCtx.Done():
			t.stop(errBrowserExited)
		case <-t.lifetime.Done():
		}
		t.closeTarget()
		t.workers.Done()
		t.workers.Wait()
		p.ensureClosed(created.TargetID)
		if errors.Is(t.Err(), errWorkDone) {
			p.ensureSpare()
		}
	})

	err = errors.Join(
		chromedp.Listen(tabCtx, t.onEvent),
		// Emulate focus, so that a background tab behaves as if it were visible and keeps its caret.
		send(ctx, t, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}),
		// Without a screencast, a background tab renders only one frame a second, even when a screenshot is requested.
		// The screencast costs little: its frames are one pixel in size, and they stop coming because we never acknowledge them.
		send(ctx, t, page.StartScreencast, page.StartScreencastParams{MaxWidth: 1, MaxHeight: 1}),
		t.startRecording(ctx),
		// Turn off these DevTools domains. chromedp enables them, and their events slow down every page.
		send(ctx, t, css.Disable, cdp.Empty{}),
		send(ctx, t, dom.Disable, cdp.Empty{}),
		send(ctx, t, log.Disable, cdp.Empty{}),
		send(ctx, t, page.SetLifecycleEventsEnabled, page.SetLifecycleEventsEnabledParams{}),
	)
	if err == nil && p.isAttached() {
		err = t.askForChinese(ctx)
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// askForChinese sets a tab's language to Chinese, because controls are found by their Chinese labels. The user agent does not change.
// Only an attached browser needs this: a browser that this program starts gets its language from command-line flags.
func (t *Tab) askForChinese(ctx context.Context) error {
	// Ignore the error: the command fails if another of our tabs in the same renderer process has set the locale already.
	_ = send(ctx, t, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: "zh-CN"})
	return send(ctx, t, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{AcceptLanguage: "zh-CN,zh"})
}

// ensureClosed repeats the request to close a tab until the browser no longer knows the tab.
// Chromium passes a close request to the current page, so the request is lost if a navigation in progress then replaces that page.
func (p *process) ensureClosed(id target.ID) {
	ctx, cancel := context.WithTimeout(p.ctx, commandTimeout)
	defer cancel()
	for {
		if _, err := callBrowser(ctx, p, target.CloseTarget, target.CloseTargetParams{TargetID: id}); err != nil {
			return // The tab or the browser has gone, or the time is up.
		}
		if xhs.Sleep(ctx, closeRetryInterval) != nil {
			return
		}
	}
}

// onEvent runs on the goroutine that reads the connection, so it cannot wait for a command's answer. Send commands through goWorker.
func (t *Tab) onEvent(event any) {
	switch e := event.(type) {
	case *inspector.EventTargetCrashed:
		// Drop the spare tab: it may have crashed too, and a retry could take it before its crash is reported.
		if spare := t.process.spare.Swap(nil); spare != nil && spare != t {
			spare.stop(errTabClosed)
		}
		t.stop(errLost(messages.New("the tab crashed")))
	case *page.EventJavascriptDialogOpening:
		// An open dialog blocks the page. Accept the dialog about leaving a page, and dismiss any other.
		t.goWorker(func() {
			accept := e.Type == page.DialogTypeBeforeunload
			_ = send(t.lifetime, t, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept})
		})
	case *page.EventFileChooserOpened:
		select {
		case t.fileChooser <- e.BackendNodeID:
		default: // An earlier chooser is still waiting, and this goroutine must not block.
		}
	case *page.EventDomContentEventFired:
		t.update(func() { t.isReady = true })
	case *page.EventFrameNavigated:
		if t.isMainFrame(e.Frame.ID) {
			t.update(func() {
				t.address, t.isReady = e.Frame.URL, false
				t.committedLoads = append(t.committedLoads, e.Frame.LoaderID)
				t.traffic.replacePage()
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

// goWorker runs fn in a goroutine. A tab that is ending waits for such goroutines, and starts no new ones.
func (t *Tab) goWorker(fn func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lifetime.Err() == nil {
		t.workers.Go(fn)
	}
}

// stop ends the tab's lifetime with this cause. The goroutine that openTab started then closes the tab.
func (t *Tab) stop(cause error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cancelLifetime(cause)
}

// update runs change with the tab's lock held, and wakes [Tab.Await].
func (t *Tab) update(change func()) {
	t.mu.Lock()
	change()
	t.mu.Unlock()
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

// Err returns the reason that the tab can no longer be used, or nil.
func (t *Tab) Err() error { return context.Cause(t.lifetime) }

// The reasons that a tab ends.
var (
	errTabClosed     = errLost(messages.New("the tab was closed"))
	errTabHung       = errLost(messages.New("the tab stopped answering"))
	errBrowserExited = errLost(messages.New("the browser exited"))
	errTabNotOpened  = errLost(messages.New("the browser did not open a tab"))
	// errWorkDone is the cause when the caller of [Browser.Open] has finished with its tab. It has the same message as errTabClosed.
	// After a tab is closed with this cause, a spare tab is opened.
	errWorkDone = fmt.Errorf("%w", errTabClosed)
)

// OpenSpareTab opens a blank tab in the background, for the next operation.
func (t *Tab) OpenSpareTab() { t.goWorker(t.process.ensureSpare) }

func (p *process) ensureSpare() {
	if !p.isAlive() || p.spare.Load() != nil {
		return
	}
	tab, err := p.openTab(profileStore)
	if err != nil {
		return
	}
	stored := p.spare.CompareAndSwap(nil, tab)
	if !stored {
		tab.Close()
	}
}

func (t *Tab) Close() {
	t.stop(errTabClosed)
	t.closeTarget()
}
