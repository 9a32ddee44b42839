package console

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/xhs"
)

// liveTimeout is shorter than the browser's timeout, which treats a slow tab as dead and would close it while the user is using it.
const liveTimeout = 10 * time.Second

type livePage struct{ LoginLapsed bool }

func (c *Console) live(visit) (any, error) { return livePage{c.account.Session.LoginLapsed()}, nil }

// serveFrame serves a screenshot of the page that needs the user, or no content.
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
		fail(w, err)
		return
	}
	address := tab.URL()
	w.Header().Set("Content-Type", frame.MIME)
	w.Header().Set("X-Tab", tab.ID())
	w.Header().Set("X-Address", address.Host+address.EscapedPath())
	w.Header().Set("X-Size", fmt.Sprint(frame.Size.X, frame.Size.Y))
	_, _ = w.Write(frame.Data)
}

// relay forwards the user's input events in order, and only to the tab that the user was looking at.
func (c *Console) relay(w http.ResponseWriter, r *http.Request) {
	var batch struct {
		Tab      string            `json:"tab"`
		Gestures []browser.Gesture `json:"gestures"`
	}
	if err := json.NewDecoder(r.Body).Decode(&batch); err != nil {
		fail(w, xhs.Invalid(xhs.Problemf("gestures", "%v", err)))
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), liveTimeout)
	defer cancel()
	c.account.Session.KeepLive()
	for _, gesture := range batch.Gestures {
		tab := c.account.Session.LiveTab()
		if tab == nil || tab.ID() != batch.Tab {
			http.Error(w, "that page is no longer shown", http.StatusConflict)
			return
		}
		if err := tab.Relay(ctx, gesture); err != nil {
			fail(w, err)
			return
		}
	}
	w.WriteHeader(http.StatusNoContent)
}
