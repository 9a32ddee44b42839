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

// AwaitPassed shows the page to the user and waits until they pass the site's challenge, or [Page.Finished] reports true.
// Once passed, a challenge redirects to its return path, so arriving at any other path is an error.
func (p *Page) AwaitPassed(ctx context.Context) error {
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
		at := p.URL()
		landing := wire.FailureOfURL(at)
		if xhs.ReasonOf(landing) == xhs.ReasonChallenge {
			sawChallenge, returnTo = true, cmp.Or(wire.ReturnPath(at), returnTo)
		}
		if !sawChallenge || landing != nil || !IsAllowedURL(at) || p.Document().Status != http.StatusOK {
			return false, nil
		}
		if returnTo != "" && path.Clean(at.Path) != returnTo {
			return false, wire.Challenge()
		}
		return returnLoad.succeeded(p), nil
	})
}

// loadCheck tracks the current document and when it became ready, to decide whether it loaded without a warning.
type loadCheck struct {
	arrival browser.Mark
	readyAt time.Time
}

// succeeded reports whether the site answered the page's first requests without a warning.
// A loaded document alone proves nothing: the site may also serve it to a user who left the challenge without passing it.
func (c *loadCheck) succeeded(p *Page) bool {
	if arrival := p.DocumentStart(); arrival != c.arrival || !p.IsReady() || c.readyAt.IsZero() {
		c.arrival, c.readyAt = arrival, time.Now()
	}
	if time.Since(c.readyAt) < p.OptionalUpdateTimeout() || p.IsBusy() {
		return false
	}
	sinceArrival := *p
	sinceArrival.Began = c.arrival
	return sinceArrival.Warning() == nil
}
