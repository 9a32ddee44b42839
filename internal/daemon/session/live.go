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

// LiveTab returns the tab in which the user must act, or nil. That tab shows a login, a challenge, or a form for the user to submit.
func (s *Session) LiveTab() *browser.Tab { return s.browser.ShownTab() }

// PendingLogin returns what the login page last showed, or nil if no login is in progress. It does not contact the site.
// The result's Step is empty while the page shows something else, such as a challenge.
func (s *Session) PendingLogin() *www.LoginView {
	current := s.login.attempt.Load()
	if current == nil {
		return nil
	}
	return cmp.Or(current.shown.Load(), new(www.LoginView))
}

// RecordInput records a click or keystroke in the web console's view of [Session.LiveTab], so that a login does not time out.
func (s *Session) RecordInput() { s.login.lastInputAt.Store(time.Now().UnixNano()) }

// LoginTimedOut reports whether the last login timed out and nobody has logged in since.
func (s *Session) LoginTimedOut() bool {
	return s.login.timedOut.Load() && !s.lastKnownLogin().LoggedIn
}

// LoggedInAt returns when a login last succeeded since this daemon started.
func (s *Session) LoggedInAt() time.Time { return time.Unix(0, s.login.doneAt.Load()) }

// PassedChallengeAt returns when the user last passed a challenge since this daemon started.
func (s *Session) PassedChallengeAt() time.Time { return time.Unix(0, s.challenges.passedAt.Load()) }

// ReopenChallenge reloads the challenge's page after its tab was lost, and reports whether a challenge appeared again.
// The challenge paused the account, and the account stays paused either way.
func (s *Session) ReopenChallenge(ctx context.Context) (shown bool, err error) {
	if pause := s.guard.CurrentPause(); pause == nil || pause.Reason != xhs.ReasonChallenge {
		return false, nil
	}
	if s.challenges.openCount.Load() > 0 {
		return true, nil
	}
	err = s.env.Reopen(guard.Exempt(ctx), cmp.Or(s.guard.ChallengePage(), s.WWW.HomeURL()))
	if xhs.ReasonOf(err) == xhs.ReasonChallenge {
		return true, nil
	}
	// If the page shows a more serious warning instead, that warning becomes the reason for the pause.
	return false, s.guard.PauseIfWarning(ctx, err)
}
