package site

import (
	"cmp"
	"context"
	"net/http"
	"path"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/wire"
)

// AwaitChallengePassed shows the page to the user and waits until they pass the site's challenge, or [Page.Finished] reports true.
// A challenge that was passed redirects to the return path in its URL, so arriving at any other path is an error.
func (p *Page) AwaitChallengePassed(ctx context.Context) error {
	defer p.Hide()
	if err := p.Show(ctx); err != nil {
		return err
	}
	if p.Finished != nil {
		return p.Await(ctx, func() (bool, error) { return p.Finished(), nil })
	}
	// After a refused request, the page redirects to the challenge page only a moment later, if at all.
	// So the wait cannot end until the challenge page has been seen.
	sawChallenge, returnTo := false, ""
	var returnLoad loadCheck
	return p.Await(ctx, func() (bool, error) {
		address := p.URL()
		failure := wire.FailureOfURL(address)
		if xhs.ReasonOf(failure) == xhs.ReasonChallenge {
			sawChallenge, returnTo = true, cmp.Or(wire.ReturnPath(address), returnTo)
		}
		if !sawChallenge || failure != nil || !IsAllowedURL(address) || p.Document().Status != http.StatusOK {
			return false, nil
		}
		if returnTo != "" && path.Clean(address.Path) != returnTo {
			return false, wire.ErrChallenge()
		}
		return returnLoad.succeeded(p), nil
	})
}

// loadCheck tracks the current document and when it became ready, to decide whether it loaded without a warning.
type loadCheck struct {
	documentStart browser.Mark
	readyAt       time.Time
}

// succeeded reports whether the site answered the page's first requests without a warning.
// A loaded document alone proves nothing: the site may also serve it to a user who left the challenge without passing it.
func (c *loadCheck) succeeded(p *Page) bool {
	if start := p.DocumentStart(); start != c.documentStart || !p.IsReady() || c.readyAt.IsZero() {
		c.documentStart, c.readyAt = start, time.Now()
	}
	if time.Since(c.readyAt) < p.OptionalUpdateTimeout() || p.IsBusy() {
		return false
	}
	// Ignore the warnings that earlier documents got, such as the challenge itself.
	pageCopy := *p
	pageCopy.StartMark = c.documentStart
	return pageCopy.Warning() == nil
}
