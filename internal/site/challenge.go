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
// A passed challenge returns to the page that it names, so landing on any other is an error.
func (p *Page) AwaitPassed(ctx context.Context) error {
	defer p.Hide()
	if err := p.Show(ctx); err != nil {
		return err
	}
	if p.Finished != nil {
		return p.Await(ctx, func() (bool, error) { return p.Finished(), nil })
	}
	// A refused request leads to the challenge's own page only a moment later, if at all.
	shown, returnTo := false, ""
	var returned settling
	return p.Await(ctx, func() (bool, error) {
		at := p.URL()
		landing := wire.Landing(at)
		if xhs.ReasonOf(landing) == xhs.ReasonChallenge {
			shown, returnTo = true, cmp.Or(wire.ReturnPath(at), returnTo)
		}
		if !shown || landing != nil || !Visitable(at) || p.Document().Status != http.StatusOK {
			return false, nil
		}
		if returnTo != "" && path.Clean(at.Path) != returnTo {
			return false, wire.Challenge()
		}
		return returned.isServed(p), nil
	})
}

type settling struct {
	arrival browser.Mark
	readyAt time.Time
}

// isServed reports whether the site answered the page's first requests without a warning. The document
// alone proves nothing: the site may serve it to a user who only left the challenge.
func (s *settling) isServed(p *Page) bool {
	if arrival := p.Arrival(); arrival != s.arrival || !p.IsReady() || s.readyAt.IsZero() {
		s.arrival, s.readyAt = arrival, time.Now()
	}
	if time.Since(s.readyAt) < p.OptionalUpdateTimeout() || p.Busy() {
		return false
	}
	sinceArrival := *p
	sinceArrival.Began = s.arrival
	return sinceArrival.Warning() == nil
}
