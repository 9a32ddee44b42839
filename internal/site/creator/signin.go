package creator

import (
	"context"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

const (
	// signInPath is the page that exchanges the main site's login for a creator site session.
	signInPath = "/?source=official"
	// signInTimeoutFactor is the timeout for a sign-in, as a multiple of the usual timeout.
	signInTimeoutFactor = 3
	// returnMargin is how long before the call's deadline a sign-in gives up, to leave time for returning an error.
	returnMargin = time.Second
)

// signInLimit is the sign-in timeout, shortened to end before the call's deadline.
func signInLimit(ctx context.Context, p *site.Page) time.Duration {
	limit := signInTimeoutFactor * p.Timeout()
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)-returnMargin)
	}
	return limit.Round(time.Second)
}

// isOutOfTime reports whether the call's deadline is so near that [signInLimit] must have shortened the last wait.
// The margin is doubled because that limit is rounded.
func isOutOfTime(ctx context.Context) bool {
	deadline, ok := ctx.Deadline()
	return ok && time.Until(deadline) < 2*returnMargin
}

// errSignInOutOfTime is the error for a sign-in that the call's deadline cut short. The login itself may be fine.
func errSignInOutOfTime() error {
	return xhs.Errorf(xhs.Unavailable, "the call ran out of time before the creator site had signed in").Because(xhs.ReasonTimeout).
		Then("Make the same call again: a sign-in can take longer than the time limit of one call. "+
			"If this keeps happening, check with %v.",
			messages.Status)
}

// signIn exchanges the main site's login for a creator site session.
// If signOutFirst is set, it first removes the existing session, which belongs to another user.
func (d *Driver) signIn(ctx context.Context, p *site.Page, signOutFirst bool) error {
	step := messages.New("signing in to the creator site")
	watch := p.Watch
	defer func() { p.Watch = watch }()
	p.Watch = func(context.Context, *site.Page) error {
		if err := wire.FailureOfURL(p.URL()); err != nil && !xhs.IsKind(err, xhs.LoginRequired) {
			return err
		}
		return p.Warning()
	}
	keepsNeedingUserAction := staysTrueFor(p.UpdateTimeout(), func() (bool, error) { return d.needsUserAction(ctx, p) })
	checkSignedIn := func() (bool, error) {
		needsAction, err := keepsNeedingUserAction()
		if err != nil {
			return false, err
		}
		if needsAction {
			return false, d.leaveToUser(p)
		}
		return d.isIdentifiedAndIdle(p), nil
	}

	p.BeginStep(step)
	if signOutFirst {
		if err := d.SignOut(ctx); err != nil {
			return err
		}
	} else if done, err := d.followRedirect(ctx, p, checkSignedIn); done || err != nil {
		return err
	}

	deadline := time.Now().Add(signInLimit(ctx, p))
	if _, err := p.LoadWithin(ctx, signInLimit(ctx, p), d.address(signInPath)); err != nil {
		return err
	}
	p.BeginStep(step)
	isRefused := staysTrueFor(p.UpdateTimeout(), func() (bool, error) {
		if !d.isLoggedOut(p) {
			return false, nil
		}
		needsAction, err := d.needsUserAction(ctx, p)
		return !needsAction, err
	})
	var isSignedIn bool
	hasSettled := func() (_ bool, err error) {
		isSignedIn, err = checkSignedIn()
		if isSignedIn || err != nil {
			return true, err
		}
		return isRefused()
	}
	if _, err := p.AwaitWithin(ctx, min(p.UpdateTimeout(), time.Until(deadline)), hasSettled); isSignedIn || err != nil {
		return err
	}
	// From here, a slow sign-in looks the same as being logged out of the main site, so check the login there.
	if !p.IsBusy() {
		if err := d.checkMainLogin(ctx); xhs.IsKind(err, xhs.LoginRequired) || xhs.IsSiteWarning(err) {
			return err
		}
	}
	if _, err := p.AwaitWithin(ctx, time.Until(deadline), hasSettled); isSignedIn || err != nil {
		return err
	} else if p.IsLoading() {
		return site.ErrTimeout(step, signInTimeoutFactor*p.Timeout())
	}
	return d.signInFailure(ctx, p)
}

// isLoggedOut reports whether an idle page has been told that there is no login at all (error code -101). An HTTP 401 does not count,
// since a 401 also comes before a sign-in that succeeds.
func (d *Driver) isLoggedOut(p *site.Page) bool {
	return !p.IsBusy() && p.HasRequested(p.DocumentStart(), func(x browser.Exchange) bool {
		return d.usesLogin(x) && xhs.ReasonOf(wire.Refusal(x.Status, x.Body)) == xhs.ReasonLoggedOut
	})
}

// signInFailure is the error for a page that stays at the login form. On rednote.com the user can still sign in there, by SMS.
func (d *Driver) signInFailure(ctx context.Context, p *site.Page) error {
	hasSMS, _ := p.IsVisible(ctx, d.table.Creator.SMS) // A page that cannot be read counts as having no SMS form.
	if !hasSMS || d.env.Site() == xhs.Xiaohongshu {
		return errSignedOut()
	}
	e := xhs.AsError(d.leaveToUser(p))
	e.Message = messages.New("the creator site wants the user to sign in with a code that it sends by SMS; nothing was sent")
	return e
}

// followRedirect waits while the page redirects itself to the login page, which often signs the user straight back in.
// It reports whether the user is now signed in.
func (d *Driver) followRedirect(ctx context.Context, p *site.Page, checkSignedIn func() (bool, error)) (done bool, err error) {
	atLoginForm := staysTrueFor(p.OptionalUpdateTimeout(), func() (bool, error) {
		needsAction, err := d.needsUserAction(ctx, p)
		return wire.FailureOfURL(p.URL()) != nil && p.IsReady() && !p.IsBusy() && !needsAction, err
	})
	_, err = p.AwaitWhileIdle(ctx, 2*p.UpdateTimeout(), func() (_ bool, err error) {
		done, err = checkSignedIn()
		if done || err != nil {
			return done, err
		}
		return atLoginForm()
	})
	return done, err
}

// isIdentified reports whether the site has identified the signed-in user, and has rejected none of the page's requests since.
func (d *Driver) isIdentified(p *site.Page) bool {
	request := d.userRequest(p)
	if !request.Done || wire.FailureOfURL(p.URL()) != nil || p.IsLoading() {
		return false
	}
	beforeRequest := request.Mark - 1
	return !p.HasRequested(beforeRequest, func(x browser.Exchange) bool {
		return d.usesLogin(x) && xhs.IsKind(wire.Refusal(x.Status, x.Body), xhs.LoginRequired)
	})
}

// isIdentifiedAndIdle is like isIdentified, but is also false while the page waits for a response, which may still be a rejection.
// Call it repeatedly: the page sends background requests, so a single call is often false even when the user is signed in.
func (d *Driver) isIdentifiedAndIdle(p *site.Page) bool {
	beforeUserRequest := d.userRequest(p).Mark - 1
	isWaiting := p.HasRequested(beforeUserRequest, func(x browser.Exchange) bool {
		return d.usesLogin(x) && !x.Done && time.Since(x.Sent) < p.UpdateTimeout()
	})
	return !isWaiting && d.isIdentified(p)
}

// needsUserAction reports whether a signed-out page shows a terms dialog or a QR code. The driver never clicks either.
func (d *Driver) needsUserAction(ctx context.Context, p *site.Page) (bool, error) {
	t := &d.table.Creator
	if err := p.Dismiss(ctx); err != nil {
		return false, err
	}
	found, err := p.FindEach(ctx, t.Agree, t.QR, d.consentDialog())
	if err != nil {
		return false, err
	}
	agree, qr, dialogs := found[0], found[1], found[2]
	return t.Terms.Match(browser.JoinText(dialogs)) || len(agree) > 0 || len(qr) > 0, nil
}

// consentDialog matches dialogs that may ask for consent to terms.
// The login form also mentions the terms, so dialogs with text fields are excluded.
func (d *Driver) consentDialog() site.Control {
	return site.Control{CSS: ":is(" + d.table.Creator.Dialog.CSS + "):not(:has(input:not([type=checkbox])))"}
}

func (d *Driver) failOnTermsDialog(ctx context.Context, p *site.Page) error {
	showing := func(ctx context.Context) bool {
		// If the page cannot be read, assume that it shows no dialog.
		dialogs, _ := p.Find(ctx, d.consentDialog())
		return d.table.Creator.Terms.Match(browser.JoinText(dialogs))
	}
	if !showing(ctx) {
		return nil
	}
	err := d.leaveToUser(p)
	// The session is already accepted, so the user is done only when the dialog closes.
	// The dialog closes after this call has ended, so IsUserDone must outlive ctx.
	p.IsUserDone = func() bool { return !showing(context.WithoutCancel(ctx)) }
	return err
}

// leaveToUser returns the error for a sign-in that only the user can finish.
// It sets [site.Page.IsUserDone] to detect when the user is done.
func (d *Driver) leaveToUser(p *site.Page) error {
	p.IsUserDone = func() bool { return d.isIdentifiedAndIdle(p) }
	return xhs.Errorf(xhs.VerificationRequired, "the creator site wants the user to accept its terms or scan a separate QR code; "+
		"nothing was sent").
		Because(xhs.ReasonCreatorSignIn).
		Then("Have the user do that on the page that is now open, in the browser window or in %v. Then make the same call again.",
			messages.Console)
}

// staysTrueFor returns a condition that is true once the given condition has stayed true for span.
func staysTrueFor(span time.Duration, condition func() (bool, error)) func() (bool, error) {
	var since time.Time
	return func() (bool, error) {
		holds, err := condition()
		if !holds {
			since = time.Time{}
		} else if since.IsZero() {
			since = time.Now()
		}
		return holds && time.Since(since) >= span, err
	}
}
