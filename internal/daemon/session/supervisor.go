package session

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// supervisor implements [site.Supervisor].
type supervisor struct{ *Session }

func (s supervisor) Admit(ctx context.Context, cost ...xhs.Activity) error {
	switch {
	case guard.IsExempt(ctx):
		// This is a login or a logout, which makes the requests of pages that are still open fail.
		// Stop tracking those pages, so that checkOpenPages does not take the failures for warnings from the site.
		s.openPages.Clear()
	case s.hasLeftUsersBrowser():
		return wire.ErrLoggedOut("")
	default:
		s.checkOpenPages(ctx)
	}
	return s.guard.Admit(ctx, cost...)
}

// checkOpenPages pauses the account if an open page has received a warning after its operation ended.
func (s supervisor) checkOpenPages(ctx context.Context) {
	if p, warning := s.openPages.TakeWarned(); warning != nil && s.guard.CurrentPause() == nil {
		_ = s.Finish(ctx, p, s.browser.KeepOpen(), warning) // Finish pauses the account, so later calls report the warning.
	}
}

func (s supervisor) Finish(ctx context.Context, p *site.Page, release func(), err error) error {
	if xhs.IsKind(err, xhs.LoginRequired) && xhs.ReasonOf(err) != xhs.ReasonCreatorSignedOut {
		isDisplaced := xhs.ReasonOf(err) == xhs.ReasonDisplaced
		s.updateKnownLogin(func(k *store.Login) {
			k.LoggedIn, k.IsReplacedByOtherLogin = false, k.IsReplacedByOtherLogin || isDisplaced
		})
	}
	err = s.guard.PauseIfWarning(ctx, s.explainHeadlessBlock(err))
	// IsUserDone is set only when the creator site's driver leaves a sign-in for the user to finish.
	if p.IsUserDone != nil {
		s.watchSignIn(p, release)
		return err
	}
	if xhs.ReasonOf(err) == xhs.ReasonChallenge && s.guard.CurrentPause() != nil {
		s.guard.SetChallengePage(p.LastRequestedURL())
		s.watchChallenge(p, release)
		return err
	}
	if s.guard.CurrentPause() == nil && !guard.IsExempt(ctx) {
		s.openPages.Add(p)
	}
	release()
	return err
}

// challenges tracks the pages that are kept on screen for the user: challenges (such as captchas), and sign-ins to the creator site.
type challenges struct {
	lifetime  context.Context
	end       context.CancelFunc
	watchers  sync.WaitGroup
	openCount atomic.Int64
	// passedAt is when the user last passed a challenge, in Unix nanoseconds.
	passedAt atomic.Int64
	// stopSignInWatcher stops the goroutine of the latest [Session.watchSignIn], and waits for it to exit.
	stopSignInWatcher atomic.Pointer[func()]
}

// watchChallenge keeps a challenge page open for as long as the account is paused. It lifts the pause if the user passes the challenge.
func (s *Session) watchChallenge(p *site.Page, release func()) {
	c := &s.challenges
	ctx, stop := context.WithCancel(c.lifetime)
	c.openCount.Add(1)
	// Stop watching if the pause is lifted in another way.
	c.watchers.Go(func() {
		defer stop()
		_ = s.guard.AwaitResume(ctx)
	})
	c.watchers.Go(func() {
		defer c.openCount.Add(-1)
		defer release()
		defer stop()
		if p.AwaitChallengePassed(ctx) == nil {
			c.passedAt.Store(time.Now().UnixNano())
			s.resume(xhs.ReasonChallenge)
		}
	})
}

// watchSignIn keeps an unfinished sign-in to the creator site open for the user, until the login timeout.
// It first stops watching any earlier sign-in. Unlike a challenge, a sign-in does not pause the account.
func (s *Session) watchSignIn(p *site.Page, release func()) {
	c := &s.challenges
	ctx, stop := context.WithTimeout(c.lifetime, s.config.LoginTimeout)
	ended := make(chan struct{})
	stopThis := func() { stop(); <-ended }
	stopEarlier := c.stopSignInWatcher.Swap(&stopThis)
	if stopEarlier != nil {
		(*stopEarlier)()
	}
	c.openCount.Add(1)
	c.watchers.Go(func() {
		defer close(ended)
		defer c.openCount.Add(-1)
		defer release()
		defer stop()
		_ = p.AwaitChallengePassed(ctx) // Whatever the outcome, the next call learns it from the site.
	})
}

// explainHeadlessBlock adds the likely cause and fix to err, if the site has blocked a browser that has no window.
// The fix goes in the error's message, not only in its next step ([xhs.Error.Then]), since a [guard.Pause] stores only the message.
func (s *Session) explainHeadlessBlock(err error) error {
	if xhs.ReasonOf(err) != xhs.ReasonAddressBlocked || s.browser.HasWindow() {
		return err
	}
	e := xhs.AsError(err)
	e.Message = messages.New("the browser has no window, and the site is reported to refuse any such browser with this error (300012). "+
		"Use a desktop with XHS_HEADLESS=false, or attach a browser of your own with XHS_CDP_URL. A less likely cause: %v", e.Message)
	return e.Then("Only the user can change those settings, and then apply them with %v. "+
		"Trying again without that will not help.", messages.Stop)
}

type Limits struct {
	Paused  bool            `json:"paused"`
	Pause   *guard.Pause    `json:"pause,omitempty" about:"its reason, message and since"`
	Budgets []guard.Balance `json:"budgets" about:"name, limit, per, remaining and retryAt; empty if they are off"`
}

func (s *Session) Limits(ctx context.Context) (Limits, error) {
	budgets, err := s.guard.Balances(ctx)
	pause := s.guard.CurrentPause()
	return Limits{Paused: pause != nil, Pause: pause, Budgets: budgets}, err
}

func (s *Session) AwaitResume(ctx context.Context) error {
	supervisor{s}.checkOpenPages(ctx)
	return s.guard.AwaitResume(ctx)
}

// Resume lifts the pause at the user's request, and reports whether the account was paused.
func (s *Session) Resume() bool { return s.resume("") }

// resume lifts a pause that has the given reason, or any pause if reason is "".
// It stops tracking the open pages, since the user has dealt with the warnings on them.
func (s *Session) resume(reason xhs.Reason) bool {
	s.openPages.Clear()
	return s.guard.Resume(reason)
}
