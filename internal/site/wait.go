package site

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// watchInterval limits how often [Page.Watch] runs, since each run slows down a loading page.
const watchInterval = 250 * time.Millisecond

// Timeout is how long the site's servers have to answer. The other timeouts are derived from it.
func (p *Page) Timeout() time.Duration { return p.env.Timeout }

// UpdateTimeout is how long a page has to update itself without the server.
// It is a third of Timeout, raised to 5 seconds since a user with a fast network may still have a slow machine. It never exceeds Timeout.
func (p *Page) UpdateTimeout() time.Duration {
	return max(p.Timeout()/3, min(p.Timeout(), 5*time.Second))
}

// OptionalUpdateTimeout is how long to wait for an update that may never come.
func (p *Page) OptionalUpdateTimeout() time.Duration { return p.UpdateTimeout() * 3 / 10 }

// PollTimeout is the short wait after one try of an action that is repeated, such as scrolling.
func (p *Page) PollTimeout() time.Duration { return p.OptionalUpdateTimeout() / 5 }

var errWaitTimeout = messages.Errorf("the wait timed out")

// AwaitWithin reports whether the condition becomes true within limit.
func (p *Page) AwaitWithin(ctx context.Context, limit time.Duration, condition func() (bool, error)) (bool, error) {
	bounded, cancel := context.WithTimeoutCause(ctx, limit, errWaitTimeout)
	defer cancel()
	lastWatch := time.Now()
	watch := func() error {
		if p.Watch == nil {
			return nil
		}
		defer func() { lastWatch = time.Now() }()
		return p.Watch(ctx, p)
	}
	err := p.Await(bounded, func() (bool, error) {
		if done, err := condition(); done || err != nil || time.Since(lastWatch) < watchInterval {
			return done, err
		}
		return false, watch()
	})
	if errors.Is(err, errWaitTimeout) {
		return false, watch()
	}
	return err == nil, err
}

// AwaitWhileIdle is like AwaitWithin, but counts only the time when the page is not waiting for the
// site. If the page is never idle, the wait ends after limit plus [Page.Timeout].
func (p *Page) AwaitWhileIdle(ctx context.Context, limit time.Duration, condition func() (bool, error)) (bool, error) {
	var (
		isMet, isBusy bool
		idleTime      time.Duration
	)
	lastCheck := time.Now()
	_, err := p.AwaitWithin(ctx, limit+p.Timeout(), func() (_ bool, err error) {
		// Check the condition once more after the limit has passed, since a slow page may have delayed the last check.
		isPastLimit := idleTime > limit
		isMet, err = condition()
		wasBusy := isBusy
		isBusy = p.IsBusy()
		if !isBusy && !wasBusy {
			idleTime += time.Since(lastCheck)
		}
		lastCheck = time.Now()
		return isMet || isPastLimit, err
	})
	return isMet && err == nil, err
}

// IsBusy reports whether the page is loading, or is waiting for the response to a recent request.
// Uploads (PUT), and requests that have been pending for longer than the timeout, do not count.
func (p *Page) IsBusy() bool {
	return p.IsLoading() || slices.ContainsFunc(p.ExchangesSince(p.DocumentStart()), func(x browser.Exchange) bool {
		return !x.Done && x.Method != http.MethodPut && time.Since(x.Sent) < p.Timeout()
	})
}

// AwaitUpdate waits for a change that the page makes by itself, and reports whether the change happened.
func (p *Page) AwaitUpdate(ctx context.Context, condition func() (bool, error)) (bool, error) {
	return p.AwaitWhileIdle(ctx, p.UpdateTimeout(), condition)
}

// AwaitOptionalUpdate waits briefly for an update that may never come.
func (p *Page) AwaitOptionalUpdate(ctx context.Context, condition func() (bool, error)) (bool, error) {
	return p.AwaitWhileIdle(ctx, p.OptionalUpdateTimeout(), condition)
}

// Expect is like AwaitUpdate, but fails with [Page.Unexpected] if the change does not happen.
// format and args describe the failure.
func (p *Page) Expect(ctx context.Context, step messages.Text, condition func() (bool, error), format string, args ...any) error {
	p.BeginStep(step)
	ok, err := p.AwaitUpdate(ctx, condition)
	if ok || err != nil {
		return err
	}
	return p.Unexpected(ctx, step, format, args...)
}

// Wait waits for a condition that depends on the site's servers. For step, see [Page.BeginStep].
func (p *Page) Wait(ctx context.Context, step messages.Text, condition func() (bool, error)) error {
	return p.waitOrFail(ctx, step, condition, "the page did not finish this step")
}

// WaitOnControl is like Wait, for a condition that depends on a control. Its error names the control.
func (p *Page) WaitOnControl(ctx context.Context, step messages.Text, control Control, condition func() (bool, error)) error {
	return p.waitOrFail(ctx, step, condition, "the page has no %v", control)
}

func (p *Page) waitOrFail(ctx context.Context, step messages.Text, condition func() (bool, error), format string, args ...any) error {
	p.BeginStep(step)
	ok, err := p.AwaitWithin(ctx, p.Timeout(), condition)
	if ok || err != nil {
		return err
	}
	isUnanswered := func(x browser.Exchange) bool { return !x.Done }
	if p.IsLoading() || p.HasRequested(p.StartMark, isUnanswered) {
		return ErrTimeout(step, p.Timeout())
	}
	return p.Unexpected(ctx, step, format, args...)
}

func ErrTimeout(step messages.Text, limit time.Duration) error {
	e := xhs.Errorf(xhs.Unavailable, "the site did not answer within %v while %s", limit, step).Because(xhs.ReasonTimeout).
		Then("Check the network and try again. On a slow connection, raise XHS_BROWSER_TIMEOUT.")
	e.Context.Step = step.Shareable()
	return e
}

// Visible returns a condition that is true while the control is visible. [Page.Hidden] is its opposite.
func (p *Page) Visible(ctx context.Context, control Control) func() (bool, error) {
	return func() (bool, error) { return p.IsVisible(ctx, control) }
}

func (p *Page) Hidden(ctx context.Context, control Control) func() (bool, error) {
	return func() (bool, error) {
		shown, err := p.IsVisible(ctx, control)
		return !shown && err == nil, err
	}
}

// RequestedSince returns a condition that is true once the page has made a matching request after the mark.
func (p *Page) RequestedSince(since browser.Mark, match func(browser.Exchange) bool) func() (bool, error) {
	return func() (bool, error) { return p.HasRequested(since, match), nil }
}
