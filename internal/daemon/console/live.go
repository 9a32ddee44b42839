package console

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/writes"
)

// liveTimeout must expire before the browser package's commandTimeout, which would close a slow tab while the user is working in it.
const liveTimeout = 10 * time.Second

// resultShownFor is how long the live page shows a [liveResult].
const resultShownFor = 2 * time.Minute

type livePage struct {
	LoginTimedOut bool
	Result        liveResult
}

// liveResult is what the user has just finished in the live view.
type liveResult struct {
	HasLoggedIn, HasPassedCheck bool // a check is a challenge such as a CAPTCHA
	// HandedOver is the post that the user has just submitted by hand, if any.
	HandedOver *writes.DescribedJob
}

func (c *Console) live(v visit) (any, error) {
	s := c.account.Session
	page := livePage{LoginTimedOut: s.LoginTimedOut()}
	// Show the newest result, unless it is older than resultShownFor.
	newest := time.Now().Add(-resultShownFor)
	if at := s.LoggedInAt(); at.After(newest) {
		page.Result, newest = liveResult{HasLoggedIn: true}, at
	}
	if at := s.PassedChallengeAt(); at.After(newest) {
		page.Result, newest = liveResult{HasPassedCheck: true}, at
	}
	recent, err := c.account.Writes.Jobs(v.Context(), xhs.PageRequest{Limit: recentJobCount})
	for _, job := range recent.Items {
		if described := c.account.Writes.Describe(job); described.Proposal.IsHandedOver && job.UpdatedAt.After(newest) {
			page.Result, newest = liveResult{HandedOver: &described}, job.UpdatedAt
		}
	}
	return page, err
}

// serveFrame serves a screenshot of the tab that needs the user, or status 204 if no tab does.
func (c *Console) serveFrame(w http.ResponseWriter, r *http.Request) {
	tab := c.account.Session.LiveTab()
	if tab == nil {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), liveTimeout)
	defer cancel()
	frame, err := tab.Frame(ctx)
	if err != nil {
		writeError(w, err)
		return
	}
	address := tab.URL()
	w.Header().Set("Content-Type", frame.MIME)
	w.Header().Set("X-Tab", tab.ID())
	w.Header().Set("X-Address", address.Host+address.EscapedPath())
	w.Header().Set("X-Size", fmt.Sprint(frame.Size.X, frame.Size.Y))
	_, _ = w.Write(frame.Data)
}

// relayInput forwards the user's input events in order, and only to the tab that the user was looking at.
func (c *Console) relayInput(w http.ResponseWriter, r *http.Request) {
	var batch struct {
		Tab      string            `json:"tab"`
		Gestures []browser.Gesture `json:"gestures"`
	}
	if err := json.NewDecoder(r.Body).Decode(&batch); err != nil {
		writeError(w, xhs.Invalid(xhs.Problemf("gestures", "%v", err)))
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), liveTimeout)
	defer cancel()
	c.account.Session.RecordInput()
	for _, gesture := range batch.Gestures {
		tab := c.account.Session.LiveTab()
		if tab == nil || tab.ID() != batch.Tab {
			http.Error(w, "that page is no longer shown", http.StatusConflict)
			return
		}
		if err := tab.Relay(ctx, gesture); err != nil {
			writeError(w, err)
			return
		}
	}
	w.WriteHeader(http.StatusNoContent)
}
