package session

import (
	"cmp"
	"context"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/site/www"
)

// LiveTab returns the page on which the user is wanted, for a login, a challenge or a hand-over, or nil.
func (s *Session) LiveTab() *browser.Tab { return s.browser.Shown() }

// PendingLogin returns what the login in progress last showed, or nil, without
// asking the site. Its step is empty while the page shows none, as under a challenge.
func (s *Session) PendingLogin() *www.LoginView {
	at := s.login.attempt.Load()
	if at == nil {
		return nil
	}
	return cmp.Or(at.shown.Load(), new(www.LoginView))
}

// KeepLive notes that the user is at work in the live view, so that a login waits for them.
func (s *Session) KeepLive() { s.login.attendedAt.Store(time.Now().UnixNano()) }

// LoginLapsed reports whether the last login ran out of time, and nobody has logged in since.
func (s *Session) LoginLapsed() bool { return s.login.lapsed.Load() && !s.last().LoggedIn }

// ReopenChallenge loads the home page on the user's word, so that a challenge whose page was lost can be
// met again. It reports whether there is one to pass now. The pause stays either way.
func (s *Session) ReopenChallenge(ctx context.Context) (shown bool, err error) {
	if pause := s.guard.Paused(); pause == nil || pause.Reason != xhs.ReasonChallenge {
		return false, nil
	} else if s.challenges.open.Load() > 0 {
		return true, nil
	}
	if _, err = s.WWW.Status(guard.Exempt(ctx)); xhs.ReasonOf(err) == xhs.ReasonChallenge {
		return true, nil
	}
	// A graver warning takes the place of the challenge.
	return false, s.guard.PauseIfWarning(ctx, err)
}
