package site

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/wire"
)

// allTraffic is the mark before a tab's first request.
const allTraffic browser.Mark = 0

// Page is a tab during one operation. An operation is one call of a method such as [Env.Use].
// A wait on the page ends early if Watch returns an error.
type Page struct {
	*browser.Tab
	Watch Watch
	// StartMark marks the start of the operation. Earlier traffic is ignored.
	StartMark browser.Mark
	env       *Env
	// IsUserDone is set by a driver that hands the page to the user. The function reports whether the user is done.
	IsUserDone func() bool
	step       messages.Text
	// refusals caches the result of [wire.Refusal] for each response, keyed by the mark of its request.
	refusals map[browser.Mark]error
	// hasSetGate is true if this operation has set a [browser.Gate]. A gate that an earlier operation left on the tab does not count.
	hasSetGate bool
}

// SetGate is [browser.Tab.SetGate], and also records that this operation has set a gate.
func (p *Page) SetGate(gate browser.Gate) {
	p.hasSetGate = true
	p.Tab.SetGate(gate)
}

// BeginStep names the driver's next step, for the log and for error messages.
// The step is shown after the word "while", and must not contain text from the user or the page.
func (p *Page) BeginStep(step messages.Text) {
	if !step.Equal(p.step) {
		p.step = step
		p.env.Log.Info("step", "step", step.Shareable())
	}
}

// withStep adds the current step to an [xhs.Error] that has no step yet.
func (p *Page) withStep(err error) error {
	if known, ok := errors.AsType[*xhs.Error](err); !ok || known.Context.Step != "" {
		return err
	}
	e := xhs.AsError(err)
	e.Context.Step = p.step.Shareable()
	return e
}

// Charge counts one read, plus any extra activities, against the account's budgets.
// It fails if a budget does not allow them now. Call Charge before making the page read from the site.
func (p *Page) Charge(ctx context.Context, extra ...xhs.Activity) error {
	return p.env.Supervisor.Admit(ctx, append(extra, xhs.Reads)...)
}

// Load navigates and returns the document that the server sent. It calls [Page.Charge] first.
func (p *Page) Load(ctx context.Context, address string, extra ...xhs.Activity) (browser.Exchange, error) {
	return p.LoadWithin(ctx, p.Timeout(), address, extra...)
}

func (p *Page) LoadWithin(ctx context.Context, limit time.Duration, address string, extra ...xhs.Activity) (browser.Exchange, error) {
	step := messages.New("loading the page")
	if err := p.Charge(ctx, extra...); err != nil {
		return browser.Exchange{}, err
	}
	p.BeginStep(step)
	bounded, cancel := context.WithTimeoutCause(ctx, limit, ErrTimeout(step, limit))
	defer cancel()
	if err := p.Navigate(bounded, address); err != nil {
		return browser.Exchange{}, err
	}
	document := p.Document()
	// The site uses these two non-standard HTTP statuses for a verification challenge.
	isChallenge := document.Status == 461 || document.Status == 471
	if isChallenge || document.Status == http.StatusTooManyRequests || document.Status >= http.StatusInternalServerError {
		return document, wire.Refusal(document.Status, nil)
	}
	return document, nil
}

func (p *Page) AwaitReady(ctx context.Context) error {
	return p.Wait(ctx, messages.New("loading the page"), func() (bool, error) { return p.IsReady(), nil })
}

// Document returns the exchange that loaded the tab's current document.
func (p *Page) Document() browser.Exchange {
	document, _ := p.LastFinished(func(x browser.Exchange) bool {
		isRedirect := x.Status/100 == 3
		return x.IsDocument && !isRedirect && !x.Blocked
	})
	return document
}

func (p *Page) LastFinished(match func(browser.Exchange) bool) (browser.Exchange, bool) {
	for _, x := range slices.Backward(p.ExchangesSince(allTraffic)) {
		if x.Done && match(x) {
			return x, true
		}
	}
	return browser.Exchange{}, false
}

// FirstRequest returns the earliest matching request after the mark, answered or not.
func (p *Page) FirstRequest(since browser.Mark, match func(browser.Exchange) bool) (browser.Exchange, bool) {
	exchanges := p.ExchangesSince(since)
	if i := slices.IndexFunc(exchanges, match); i >= 0 {
		return exchanges[i], true
	}
	return browser.Exchange{}, false
}

func (p *Page) HasRequested(since browser.Mark, match func(browser.Exchange) bool) bool {
	return slices.ContainsFunc(p.ExchangesSince(since), match)
}

// AwaitResponse waits for the response to the first matching request after the mark. It skips aborted requests.
// The first request may belong to the previous document and never be answered, so the response to an identical later request also counts.
func (p *Page) AwaitResponse(
	ctx context.Context, step messages.Text, since browser.Mark, match func(browser.Exchange) bool,
) (browser.Exchange, error) {
	var response browser.Exchange
	err := p.Wait(ctx, step, func() (bool, error) {
		isCandidate := func(x browser.Exchange) bool { return match(x) && x.Failure != browser.Aborted }
		first, _ := p.FirstRequest(since, isCandidate)
		response, _ = p.FirstRequest(since, func(x browser.Exchange) bool { return x.Done && isCandidate(x) && x.IsSameRequest(first) })
		return response.Done, nil
	})
	return response, err
}

// AwaitLastResponse is like [Page.AwaitResponse], but waits for the newest matching request.
func (p *Page) AwaitLastResponse(
	ctx context.Context, step messages.Text, since browser.Mark, match func(browser.Exchange) bool,
) (browser.Exchange, error) {
	var response browser.Exchange
	err := p.Wait(ctx, step, func() (bool, error) {
		response = p.LastRequest(since, match)
		return response.Done, nil
	})
	return response, err
}

// LastRequest returns the last matching request after the mark that was not aborted, answered or not.
// If there is no such request, the result's Mark is zero.
func (p *Page) LastRequest(since browser.Mark, match func(browser.Exchange) bool) browser.Exchange {
	for _, x := range slices.Backward(p.ExchangesSince(since)) {
		if match(x) && x.Failure != browser.Aborted {
			return x
		}
	}
	return browser.Exchange{}
}

// ResponseData returns the data in a finished exchange's response, or an error that says why there is none.
func ResponseData(x browser.Exchange) (json.RawMessage, error) {
	if x.Failure != "" {
		e := xhs.Errorf(xhs.Unavailable, "the connection to the site failed (%s)", x.Failure)
		if x.Failure == "Failed" { // The browser reports this when it does not know the cause.
			e = xhs.Errorf(xhs.Unavailable, "the connection to the site failed")
		}
		return nil, e.Because(xhs.ReasonNetwork).Then("Check the network and try again.")
	}
	return wire.UnwrapResponse(x.Status, x.Body)
}

// ParseResponse decodes the response of a finished exchange, and saves evidence if decoding fails.
func ParseResponse[T any](
	ctx context.Context, p *Page, step messages.Text, x browser.Exchange, decode func(json.RawMessage) (T, error),
) (value T, _ error) {
	data, err := ResponseData(x)
	if err == nil {
		value, err = decode(data)
	}
	if xhs.IsKind(err, xhs.SiteChanged) {
		err = p.Unexpected(ctx, step, "%v", err)
	}
	if xhs.IsKind(err, xhs.LoginRequired) && p.Watch != nil {
		// Only the driver's watch knows which login was rejected, the main site's or the creator site's.
		err = cmp.Or(p.Watch(ctx, p), err)
	}
	return value, err
}

// ReadResponse waits for the response to the current document's first matching request, and decodes it with [ParseResponse].
func ReadResponse[T any](
	ctx context.Context, p *Page, step messages.Text, endpoint Endpoint, decode func(json.RawMessage) (T, error),
) (value T, err error) {
	response, err := p.AwaitResponse(ctx, step, p.DocumentStart(), endpoint.Matches)
	if err != nil {
		return value, err
	}
	return ParseResponse(ctx, p, step, response, decode)
}

// FirstRefusal returns the error for the first response in this operation that rejects the login or is a warning, such as a captcha.
// Pages also call hosts that have separate logins, so a rejected login counts only if usesLogin matches the request.
func (p *Page) FirstRefusal(usesLogin func(browser.Exchange) bool) error {
	for _, x := range p.ExchangesSince(p.StartMark) {
		_, isSiteHost := xhs.SiteOf(x.URL.Hostname())
		isAnswered := x.Done && x.Failure == ""
		if !isSiteHost || x.IsDocument || !isAnswered {
			continue
		}
		refusal, isCached := p.refusals[x.Mark]
		if !isCached {
			refusal = wire.Refusal(x.Status, x.Body)
			p.refusals[x.Mark] = refusal
		}
		isLoginRejected := xhs.IsKind(refusal, xhs.LoginRequired) && usesLogin(x)
		if xhs.IsSiteWarning(refusal) || isLoginRejected {
			return refusal
		}
	}
	return nil
}

// Warning is like FirstRefusal, but ignores rejected logins.
func (p *Page) Warning() error { return p.FirstRefusal(func(browser.Exchange) bool { return false }) }
