package session

import (
	"bytes"
	"context"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	atomicfile "github.com/natefinch/atomic"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/site/www"
)

// RiskNotice is shown before the user scans a QR code.
var RiskNotice = messages.New("Xiaohongshu's terms forbid unauthorised third-party software, and it penalises accounts that use AI to " +
	"write, post or interact. Users of similar tools report warnings and bans, even after light reading; " +
	"no rate of use is known to be safe. Logging in here also ends the account's login in any other browser. " +
	"Scan the QR code only if you accept these risks.")

const (
	loginPollInterval = 150 * time.Millisecond
	// A login can finish between two calls of [Session.Login].
	// If the second call comes within unreportedLifetime of the finish, it reports "logged in", not "already logged in".
	unreportedLifetime = time.Minute
)

type LoginState struct {
	Step xhs.LoginStep
	// QR is the image of the QR code to scan, which is also saved at QRPath.
	QR     []byte
	QRPath string
	// Phone is the site's text about where it sent an SMS code.
	Phone   string
	Profile *Profile
	// WasAlreadyLoggedIn is set if the user was already logged in when the login was requested.
	WasAlreadyLoggedIn bool
	HasWindow          bool
	// WhyUnchecked is set if the state comes from the cache. It says why the site was not contacted.
	WhyUnchecked error
}

// loginProcess holds the state of logging in. At most one login runs at a time, and the lock must be held to operate its page.
type loginProcess struct {
	contextLock
	attempt atomic.Pointer[loginAttempt]
	// unreported is a finished login that no caller has seen yet.
	unreported   *LoginState
	unreportedAt time.Time
	// lastInputAt is the time of the user's last input in the console's view of the tab, in Unix nanoseconds.
	lastInputAt atomic.Int64
	// timedOut is set if the last login was abandoned because nobody finished it.
	timedOut atomic.Bool
	// doneAt is when a login last succeeded, in Unix nanoseconds.
	doneAt atomic.Int64
}

type loginAttempt struct {
	page *www.Login
	view www.LoginView
	// qr is view's QR code after [withMargin].
	qr []byte
	// shown is the latest view, with qr as its QR code. It can be read without waiting for the login's lock.
	shown    atomic.Pointer[www.LoginView]
	deadline time.Time
	stop     context.CancelFunc
	watcher  sync.WaitGroup
	// sawChallenge is set once the login page has shown a challenge.
	sawChallenge bool
}

func (login *loginProcess) isPending() bool { return login.attempt.Load() != nil }

// Login starts a login or continues the one in progress, entering the SMS code if one is given.
// If a login is in progress and no code is given, Login waits up to the given time for the state to change.
func (s *Session) Login(ctx context.Context, smsCode string, wait time.Duration) (LoginState, error) {
	s.updateKnownLogin(func(k *store.Login) { k.IsDisconnected = false })
	isNew := !s.login.isPending()
	if isNew && smsCode == "" && s.lastKnownLogin().LoggedIn {
		if state, err := s.recheckLogin(ctx); err != nil || state.Step == xhs.StepDone {
			return state, err
		}
	}
	// Logging in works even if a budget is used up or the account is paused. recheckLogin gets no such exemption.
	initial, err := s.advanceLogin(guard.Exempt(ctx), strings.Join(strings.Fields(smsCode), ""))
	if initial.WasAlreadyLoggedIn {
		// The login page does not show the site's warnings about the account, so read the status too.
		rechecked, err := s.recheckLogin(ctx)
		if err != nil {
			return LoginState{}, err
		}
		if rechecked.Step != xhs.StepDone {
			return LoginState{}, xhs.Errorf(xhs.LoginRequired, "the site has just ended the login").Because(xhs.ReasonExpired).
				Then("Log in again with %v.", messages.Login)
		}
	}
	if err != nil || isNew || smsCode != "" {
		return initial, s.explainHeadlessBlock(err)
	}
	return s.awaitLoginChange(guard.Exempt(ctx), initial, wait)
}

// awaitLoginChange polls the login until it finishes, or shows another step or QR code. At the timeout it returns the latest state.
func (s *Session) awaitLoginChange(ctx context.Context, initial LoginState, wait time.Duration) (LoginState, error) {
	poll := time.NewTicker(loginPollInterval)
	defer poll.Stop()
	timeout := time.After(wait)
	for state := initial; ; {
		if state.Step == xhs.StepDone || state.Step != initial.Step || !bytes.Equal(state.QR, initial.QR) {
			return state, nil
		}
		select {
		case <-timeout:
			return state, nil
		case <-ctx.Done():
			return state, nil
		case <-poll.C:
			next, err := s.advanceLogin(ctx, "")
			if ctx.Err() != nil {
				return state, nil
			}
			if err != nil {
				return next, s.explainHeadlessBlock(err)
			}
			state = next
		}
	}
}

// recheckLogin asks the site whether the known login is still valid. As in [Session.Status], a warning from the site pauses
// the account, and a lost login is recorded. If the login was lost, the returned state has no step.
func (s *Session) recheckLogin(ctx context.Context) (LoginState, error) {
	if err := s.login.lock(ctx); err != nil {
		return LoginState{}, err
	}
	unreported := s.takeUnreportedLogin()
	s.login.unlock()
	if unreported != nil {
		return *unreported, nil
	}
	seen, err := s.WWW.Status(ctx)
	switch {
	case isGuardRefusal(err):
		return LoginState{Step: xhs.StepDone, Profile: s.LastProfile(), WasAlreadyLoggedIn: true, WhyUnchecked: err}, nil
	case err != nil || !seen.LoggedIn:
		return LoginState{}, err
	}
	return LoginState{Step: xhs.StepDone, Profile: s.profileOf(seen.Identity), WasAlreadyLoggedIn: true}, nil
}

// takeUnreportedLogin returns and clears any login that has just finished in the background. The caller holds the login's lock.
func (s *Session) takeUnreportedLogin() *LoginState {
	unreported := s.login.unreported
	if unreported == nil || time.Since(s.login.unreportedAt) >= unreportedLifetime || !s.lastKnownLogin().LoggedIn {
		return nil
	}
	s.login.unreported = nil
	return unreported
}

func (s *Session) advanceLogin(ctx context.Context, smsCode string) (LoginState, error) {
	login := &s.login
	if err := login.lock(ctx); err != nil {
		return LoginState{}, err
	}
	defer login.unlock()

	if login.isPending() {
		// If the browser was lost, so was the attempt, and a new one begins below.
		if state, err := s.continueLogin(ctx, smsCode); xhs.ReasonOf(err) != xhs.ReasonBrowserLost {
			return state, err
		}
	}
	if unreported := s.takeUnreportedLogin(); unreported != nil {
		return *unreported, nil
	}
	if smsCode != "" {
		return LoginState{}, errNoCodeWanted()
	}
	return s.beginLogin(ctx)
}

func errNoCodeWanted() error {
	return xhs.Invalid(xhs.Problemf("code", "the site is not asking for an SMS code now")).
		Then("See the current step with %v.", messages.Login)
}

func (s *Session) beginLogin(ctx context.Context) (LoginState, error) {
	page, err := s.WWW.OpenLogin(ctx)
	if err != nil {
		return LoginState{}, err
	}
	view, err := page.Restart(ctx)
	// A challenge stays on screen, and the login continues once the user has passed it.
	if err != nil && !xhs.IsKind(err, xhs.VerificationRequired) {
		page.Close()
		return LoginState{}, err
	}
	watchCtx, stop := context.WithCancel(guard.Exempt(context.Background()))
	current := &loginAttempt{page: page, deadline: time.Now().Add(s.config.LoginTimeout), stop: stop}
	s.login.attempt.Store(current)
	s.login.timedOut.Store(false)
	current.watcher.Go(func() { s.watchLogin(watchCtx, current) })

	state, err := s.recordLoginView(current, view, err)
	state.WasAlreadyLoggedIn = state.Step == xhs.StepDone
	return state, err
}

func (s *Session) continueLogin(ctx context.Context, smsCode string) (LoginState, error) {
	current := s.login.attempt.Load()
	current.deadline = time.Now().Add(s.config.LoginTimeout)
	view, err := current.page.CurrentView(ctx)
	switch {
	case xhs.IsKind(err, xhs.VerificationRequired), view.Step == xhs.StepDone:
		// Leave the page as it is: the user must pass the challenge, or the login has finished.
	case err != nil, view.Expired:
		view, err = current.page.Restart(ctx)
	case smsCode != "" && view.Step == xhs.StepSMS:
		view, err = current.page.EnterCode(ctx, smsCode)
	case smsCode != "":
		err = errNoCodeWanted()
	}
	return s.recordLoginView(current, view, err)
}

// recordLoginView records what the page showed, and ends the attempt if it is over.
func (s *Session) recordLoginView(current *loginAttempt, view www.LoginView, err error) (LoginState, error) {
	current.sawChallenge = current.sawChallenge || xhs.ReasonOf(err) == xhs.ReasonChallenge
	if view.Step == xhs.StepDone && err == nil {
		s.login.doneAt.Store(time.Now().UnixNano())
		if current.sawChallenge {
			s.resume(xhs.ReasonChallenge) // The login could only finish because the user passed the challenge.
		}
	}
	if view.Step == xhs.StepDone || xhs.ReasonOf(err) == xhs.ReasonBrowserLost {
		s.endLogin(current)
	}
	if err != nil {
		return LoginState{}, err
	}
	state := LoginState{Step: view.Step, Phone: view.Phone, HasWindow: s.browser.HasWindow()}
	switch view.Step {
	case "":
		// The page is between two steps.
		state.Step = xhs.StepConfirm
	case xhs.StepDone:
		state.Profile = s.profileOf(view.Session.Identity)
	}
	if view.QR != "" {
		if view.QR != current.view.QR {
			current.qr = withMargin([]byte(view.QR))
			err = atomicfile.WriteFile(s.config.QRFile(), bytes.NewReader(current.qr))
		}
		state.QR, state.QRPath = current.qr, s.config.QRFile()
	}
	if err == nil { // Otherwise the next poll sees the QR code as new, and tries to save it again.
		current.view = view
	}
	view.QR = string(state.QR)
	current.shown.Store(&view)
	return state, err
}

func (s *Session) endLogin(current *loginAttempt) {
	if s.login.attempt.CompareAndSwap(current, nil) {
		current.stop()
		current.page.Close()
		_ = os.Remove(s.config.QRFile())
	}
}

// watchLogin completes a login that no caller is polling, so that its cookies are saved. It ends a login that the user has abandoned.
func (s *Session) watchLogin(ctx context.Context, current *loginAttempt) {
	for xhs.Sleep(ctx, loginPollInterval) == nil {
		s.pollLogin(ctx, current)
	}
}

func (s *Session) pollLogin(ctx context.Context, current *loginAttempt) {
	login := &s.login
	if login.lock(ctx) != nil {
		return
	}
	defer login.unlock()
	if login.attempt.Load() != current {
		return
	}
	isUserIdle := time.Since(time.Unix(0, login.lastInputAt.Load())) > s.config.LoginTimeout
	if isUserIdle && time.Now().After(current.deadline) {
		login.timedOut.Store(true)
		s.endLogin(current)
		return
	}
	view, err := current.page.CurrentView(ctx)
	if err == nil && view == current.view {
		return
	}
	if state, _ := s.recordLoginView(current, view, err); state.Step == xhs.StepDone {
		login.unreported, login.unreportedAt = &state, time.Now()
	}
}

// pollLoginStep polls the login in progress, and returns its step. pending is false if there is no such login, or it has just ended.
func (s *Session) pollLoginStep(ctx context.Context) (step xhs.LoginStep, pending bool) {
	if current := s.login.attempt.Load(); current != nil {
		s.pollLogin(guard.Exempt(ctx), current)
	}
	if view := s.PendingLogin(); view != nil {
		return view.Step, true
	}
	return "", false
}

func (s *Session) CancelLogin(ctx context.Context) error {
	if err := s.login.lock(ctx); err != nil {
		return err
	}
	defer s.login.unlock()
	if current := s.login.attempt.Load(); current != nil {
		s.endLogin(current)
		current.watcher.Wait()
	}
	s.login.unreported = nil
	s.login.timedOut.Store(false)
	return nil
}
