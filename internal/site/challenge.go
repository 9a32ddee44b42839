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

// AwaitPassed puts the page in front of the user, and returns once they have
// passed the site's challenge on it, or done what [Page.Finished] waits for. It only watches.
// A challenge that is passed returns to the page that it names, so leaving for any other is an error.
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

// settling follows the page that a challenge returned to.
type settling struct {
	arrival browser.Mark
	readyAt time.Time
}

// isServed reports whether the page has made its first requests, and the site has answered them without a warning.
// Its document alone proves nothing: the site may serve that to a user who only left the challenge, and refuse the requests again.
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
