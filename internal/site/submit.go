package site

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/wire"
)

// responseTimeoutFactor is the timeout for a write's response, as a multiple of the usual timeout.
const responseTimeoutFactor = 4

// Submission describes how to send a write: which button to click once, and which request that click must cause.
type Submission struct {
	// Step names the work in error messages, after the word "while".
	Step    messages.Text
	Button  Control
	Request Endpoint
	// Opposite, if set, is the request that the same button sends when it toggles the other way. That request is always blocked.
	Opposite Endpoint
	// Check validates the parameters of the page's request before the request leaves the browser. An error blocks the request.
	Check func(parameters []byte) error
	// Intent is saved before the click, so that the write can be recognised on the site if no response arrives.
	Intent xhs.Intent
	// Dialog, if set, is a dialog in which the page may say why it refuses the write. Toasts are read for such a reason in any case.
	Dialog Control
}

// gate decides which requests may leave the browser during a write. It allows the write's first request if that request
// passes Check, and blocks the page's retries. Unrelated requests are always allowed.
type gate struct {
	Submission
	mu sync.Mutex
	// closed is set once the first request has been allowed or blocked, or close has been called.
	closed         bool
	allowedRequest browser.Mark
	blockErr       error
}

func (g *gate) admit(x browser.Exchange) bool {
	isOpposite := g.Opposite.Path != "" && g.Opposite.Matches(x)
	isThisWrite := x.Method != http.MethodGet && (isOpposite || g.Request.Matches(x))
	if !isThisWrite {
		return true
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return false
	}
	g.closed = true
	if isOpposite {
		g.blockErr = xhs.Errorf(xhs.SiteChanged, "the page was about to do the opposite, so the request was stopped; nothing was sent").
			Then("Make the same call again. It will reload the page.")
	} else {
		g.blockErr = g.Check(wire.MergeParameters(x.URL.Query(), x.RequestBody))
	}
	if g.blockErr == nil {
		g.allowedRequest = x.Mark
	}
	return g.blockErr == nil
}

func (g *gate) hasDecided() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.closed
}

// close blocks all further requests of the write.
// It returns the mark of the request that was allowed, or else the reason why the first request was blocked.
func (g *gate) close() (browser.Mark, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
	return g.allowedRequest, g.blockErr
}

// Submit saves s.Intent with attempt.Commit, clicks s.Button once, and returns the data of the site's response.
// An error's Delivery says whether the write reached the site, if that is known.
func (p *Page) Submit(ctx context.Context, attempt xhs.Attempt, s Submission) (_ json.RawMessage, err error) {
	target, err := p.AwaitClickable(ctx, s.Step, s.Button)
	if err != nil {
		return nil, err
	}
	oldNotices, err := p.notices(ctx, s.Dialog)
	if err != nil {
		return nil, err
	}
	g := p.installGate(&s)
	beforeClick := p.Mark()
	defer g.close()
	if err := attempt.Commit(ctx, s.Intent); err != nil {
		return nil, err
	}
	defer func() { err = p.annotateSubmitError(ctx, s.Step, err) }()

	var notice string
	mayHaveClicked, err := p.clickOnce(ctx, s, target)
	if err == nil {
		notice, err = p.awaitRequest(ctx, g, oldNotices)
	}
	allowedRequest, blockErr := g.close()
	isWarningNotice := notice != "" && xhs.IsSiteWarning(wire.ErrRefusedByPage(notice))
	switch {
	case allowedRequest != 0:
		return p.awaitSubmitResponse(ctx, s.Step, allowedRequest)
	case blockErr != nil:
		return nil, xhs.WithDelivery(xhs.NeverSent, blockErr)
	case !mayHaveClicked:
		return nil, xhs.WithDelivery(xhs.NeverSent, err)
	case p.mayHaveSentUnlistedWrite(beforeClick, s.Request) || xhs.ReasonOf(err) == xhs.ReasonBrowserLost:
		// The write may have been sent, so its delivery stays unknown.
	case isWarningNotice, notice != "" && !needsUser(err):
		return nil, xhs.WithDelivery(xhs.RefusedBySite, wire.ErrRefusedByPage(notice))
	case needsUser(err): // For example, a challenge has appeared. That matters more than a notice that is not a warning.
		return nil, xhs.WithDelivery(xhs.NeverSent, err)
	}
	if err == nil {
		err = p.Unexpected(ctx, s.Step, "the click did not lead to the expected request")
	}
	return nil, err
}

// clickOnce clicks the button at target. If the button has moved or been covered, it waits to click it where it is now.
func (p *Page) clickOnce(ctx context.Context, s Submission, target browser.ClickTarget) (mayHaveClicked bool, err error) {
	click := func(target browser.ClickTarget) (bool, error) {
		didClick, err := p.Click(ctx, s.Button, target)
		mayHaveClicked = didClick || err != nil
		return didClick, err
	}
	_, err = click(target)
	if !mayHaveClicked {
		err = p.whenClickable(ctx, s.Step, s.Button, click)
	}
	return mayHaveClicked, err
}

// HandOver is like Submit, but waits up to limit for the user to click.
func (p *Page) HandOver(ctx context.Context, attempt xhs.Attempt, limit time.Duration, s Submission) (_ json.RawMessage, err error) {
	g := p.installGate(&s)
	defer g.close()
	if err := p.Show(ctx); err != nil {
		return nil, err
	}
	if err := attempt.HandOver(ctx, s.Intent); err != nil {
		return nil, err
	}
	defer func() { err = p.annotateSubmitError(ctx, s.Step, err) }()
	// The user controls the page from here on, so the driver neither watches nor clicks it.
	p.Watch = nil
	_, err = p.AwaitWithin(ctx, limit, func() (bool, error) { return g.hasDecided(), nil })
	allowedRequest, _ := g.close() // If the gate blocked the request, the error is the same as if the user had not clicked.
	if allowedRequest != 0 {
		return p.awaitSubmitResponse(ctx, s.Step, allowedRequest)
	}
	if err == nil {
		err = xhs.Errorf(xhs.NotAllowed, "the user did not press publish within %v, and the form was closed", limit).
			Because(xhs.ReasonHandOverExpired).Then("Try hand_over again when the user is at the computer.")
	}
	if p.showsSuccessPage() {
		// The write was sent by a request that the [SelectorTable] does not list, so the error must not say NeverSent.
		return nil, err
	}
	return nil, xhs.WithDelivery(xhs.NeverSent, err)
}

// installGate sets a new gate for the write on the tab. It also sets s.Intent.SiteTime.
func (p *Page) installGate(s *Submission) *gate {
	s.Intent.SiteTime = p.siteTime()
	g := &gate{Submission: *s}
	p.SetGate(g.admit)
	return g
}

// notices returns the messages that the page is showing: its toasts, and the dialog if one is given.
func (p *Page) notices(ctx context.Context, dialog Control) ([]browser.Element, error) {
	controls := []Control{p.env.Table.Writes.Toast}
	if dialog.CSS != "" {
		controls = append(controls, dialog)
	}
	found, err := p.FindEach(ctx, controls...)
	return slices.Concat(found...), err
}

// awaitRequest waits until the gate sees the write's request. If a new notice appears first, it waits only briefly after that.
func (p *Page) awaitRequest(ctx context.Context, g *gate, oldNotices []browser.Element) (notice string, err error) {
	_, err = p.AwaitWithin(ctx, p.Timeout(), func() (bool, error) {
		if g.hasDecided() {
			return true, nil
		}
		shown, err := p.notices(ctx, g.Dialog)
		for _, e := range shown {
			if e.Text != "" && !slices.ContainsFunc(oldNotices, func(old browser.Element) bool { return old.Text == e.Text }) {
				notice = e.Text
			}
		}
		return notice != "", err
	})
	if notice != "" && err == nil {
		_, err = p.AwaitOptionalUpdate(ctx, func() (bool, error) { return g.hasDecided(), nil })
	}
	return notice, err
}

// mayHaveSentUnlistedWrite reports whether the page may have sent the write by a request that the [SelectorTable] does not list.
func (p *Page) mayHaveSentUnlistedWrite(since browser.Mark, known Endpoint) bool {
	sentOtherWrite := p.HasRequested(since, func(x browser.Exchange) bool { return !known.Matches(x) && p.mayBeWrite(x) })
	return p.showsSuccessPage() || sentOtherWrite
}

func (p *Page) showsSuccessPage() bool { return p.env.Table.Writes.Success.Match(p.URL().String()) }

func (p *Page) mayBeWrite(x browser.Exchange) bool {
	t := &p.env.Table.Writes
	isHarmless := x.Method == http.MethodGet || t.Lookups.Match(x.URL.Path) || t.Reports.Match(x.URL.Path)
	return !isHarmless && strings.Contains(x.URL.Path, t.Area.Path)
}

// StopWrites blocks every request that may be a write, until the next load or [Page.Submit].
func (p *Page) StopWrites() { p.SetGate(func(x browser.Exchange) bool { return !p.mayBeWrite(x) }) }

// awaitSubmitResponse waits for the write's response. It does not watch the page: once the request is sent, only the response matters.
func (p *Page) awaitSubmitResponse(ctx context.Context, step messages.Text, request browser.Mark) (json.RawMessage, error) {
	p.Watch = nil
	var response browser.Exchange
	isAnswered := func() (bool, error) {
		response, _ = p.FirstRequest(allTraffic, func(x browser.Exchange) bool { return x.Mark == request })
		return response.Done, nil
	}
	limit := responseTimeoutFactor * p.env.Timeout
	_, err := p.AwaitWithin(ctx, limit, isAnswered)
	if done, _ := isAnswered(); !done {
		return nil, cmp.Or(err, ErrTimeout(step, limit))
	}
	data, err := ResponseData(response)
	mayHaveSucceeded := xhs.IsKind(err, xhs.Unavailable) || xhs.IsKind(err, xhs.SiteChanged)
	if err != nil && !mayHaveSucceeded {
		err = xhs.WithDelivery(xhs.RefusedBySite, asRefusal(err))
	}
	return data, err
}

// asRefusal changes the error's kind to Refused, unless the user has to act.
func asRefusal(err error) error {
	e := xhs.AsError(err)
	if !needsUser(err) {
		e.Kind = xhs.Refused
	}
	return e
}

// siteTime is the current time by the site's clock, which may differ from ours.
func (p *Page) siteTime() time.Time {
	var now time.Time
	for _, x := range p.ExchangesSince(allTraffic) {
		// Each Date header is rounded down to the second, so every estimate is a little early, and the greatest is the most accurate.
		date, err := http.ParseTime(x.Header.Get("Date"))
		if estimate := date.Add(time.Since(x.Received)); err == nil && estimate.After(now) {
			now = estimate
		}
	}
	if now.IsZero() {
		now = time.Now()
	}
	return now.Truncate(time.Second)
}
