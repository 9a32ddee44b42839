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

// AwaitChallengePassed shows the page to the user and waits until the user passes the site's challenge, such as a captcha.
// If the function [Page.IsUserDone] is not nil, it waits until that function returns true instead.
// A challenge's URL holds a return path, to which the site redirects after a pass. Arriving at any other path is an error.
func (p *Page) AwaitChallengePassed(ctx context.Context) error {
	defer p.Hide()
	if err := p.Show(ctx); err != nil {
		return err
	}
	if p.IsUserDone != nil {
		return p.Await(ctx, func() (bool, error) { return p.IsUserDone(), nil })
	}
	// After a refused request, the tab stays on a normal page for a moment, and may never go to the challenge page.
	// So a normal page means a pass only after the challenge page has been seen.
	sawChallenge, returnPath := false, ""
	var returnLoad loadCheck
	return p.Await(ctx, func() (bool, error) {
		address := p.URL()
		failure := wire.FailureOfURL(address)
		if xhs.ReasonOf(failure) == xhs.ReasonChallenge {
			sawChallenge, returnPath = true, cmp.Or(wire.ReturnPath(address), returnPath)
		}
		isNormalPage := failure == nil && IsAllowedURL(address) && p.Document().Status == http.StatusOK
		if !sawChallenge || !isNormalPage {
			return false, nil
		}
		if returnPath != "" && path.Clean(address.Path) != returnPath {
			return false, wire.ErrChallenge()
		}
		return returnLoad.succeeded(p), nil
	})
}

// loadCheck decides, over repeated polls, whether the current document loaded without a warning.
type loadCheck struct {
	documentStart browser.Mark
	readyAt       time.Time
}

// succeeded reports whether the site answered the page's first requests without a warning.
// A loaded document alone proves nothing: the site may also serve it to a user who left the challenge without passing it.
func (c *loadCheck) succeeded(p *Page) bool {
	start := p.DocumentStart()
	isNewDocument := c.readyAt.IsZero() || start != c.documentStart
	if isNewDocument || !p.IsReady() {
		c.documentStart, c.readyAt = start, time.Now()
	}
	mayStillChange := time.Since(c.readyAt) < p.OptionalUpdateTimeout() || p.IsBusy()
	if mayStillChange {
		return false
	}
	// Ignore the warnings that earlier documents got, such as the challenge itself.
	pageCopy := *p
	pageCopy.StartMark = c.documentStart
	return pageCopy.Warning() == nil
}
