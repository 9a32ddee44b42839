package browser

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

const (
	// commandTimeout limits every command, since a frozen page never answers.
	commandTimeout = 20 * time.Second
	// maxLoadingExtensions is how many times a command's timeout is restarted while a document is loading.
	maxLoadingExtensions = 5
	// healthTimeout is how long an idle tab or browser has to answer a health check.
	healthTimeout = 7 * time.Second
)

// call sends a DevTools command to the tab and returns its result. [send] discards the result.
func call[P, R any](ctx context.Context, t *Tab, command cdp.Command[P, R], params P) (result R, err error) {
	err = t.runStep(ctx, func(ctx context.Context) error {
		result, err = cdp.Call(ctx, t.target, command, params)
		return err
	})
	return result, err
}

func send[P, R any](ctx context.Context, t *Tab, command cdp.Command[P, R], params P) error {
	_, err := call(ctx, t, command, params)
	return err
}

// isProtocolError reports whether the browser answered a command with an error.
func isProtocolError(err error) bool {
	_, ok := errors.AsType[*cdproto.Error](err)
	return ok
}

// runStep runs step with a timeout. A responsive page must always finish step in time: a timeout ends the tab as hung.
// If the tab or ctx ends first, runStep returns the cause.
func (t *Tab) runStep(ctx context.Context, step func(context.Context) error) error {
	stepCtx, cancel := t.stepContext(ctx)
	defer cancel()
	err := step(stepCtx)
	switch {
	case err == nil:
		return nil
	case t.Err() != nil:
		err = t.Err()
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case stepCtx.Err() != nil: // The step timed out.
		t.stop(errTabHung)
		err = t.Err()
	case errors.Is(err, chromedp.ErrTargetDetached), errors.Is(err, context.Canceled):
		t.stop(errTabClosed)
		err = t.Err()
	}
	return err
}

// stepContext adds a step's timeout. A loading page gets more time, since the browser answers no command while it waits for a document.
func (t *Tab) stepContext(ctx context.Context) (context.Context, context.CancelFunc) {
	stepCtx, cancel := context.WithCancel(ctx)
	stopWatching := context.AfterFunc(t.lifetime, cancel)
	var timer atomic.Pointer[time.Timer]
	var startTimer func(extensionsLeft int)
	startTimer = func(extensionsLeft int) {
		timer.Store(time.AfterFunc(commandTimeout, func() {
			if extensionsLeft > 0 && stepCtx.Err() == nil && t.IsLoading() {
				startTimer(extensionsLeft - 1)
			} else {
				cancel()
			}
		}))
	}
	startTimer(maxLoadingExtensions)
	return stepCtx, func() {
		cancel()
		stopWatching()
		timer.Load().Stop()
	}
}

// checkHealth ends a tab whose page has hung since its last use. Without this check, the next load would time out and look
// like a network failure. The check runs in the background.
func (t *Tab) checkHealth() {
	t.goWorker(func() {
		ctx, cancel := context.WithTimeout(t.lifetime, healthTimeout)
		defer cancel()
		err := send(ctx, t, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"})
		if errors.Is(err, context.DeadlineExceeded) && !t.IsLoading() {
			t.stop(errTabHung)
		}
	})
}

// BringToFront brings the tab to the front of its window, and the window to the front of the screen.
func (t *Tab) BringToFront(ctx context.Context) error {
	_, err := callBrowser(ctx, t.process, target.ActivateTarget, target.ActivateTargetParams{TargetID: t.target.TargetID})
	return err
}

// SetTimeZone makes the page's scripts read and write local times in the named zone.
func (t *Tab) SetTimeZone(ctx context.Context, zone string) error {
	return send(ctx, t, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
}
