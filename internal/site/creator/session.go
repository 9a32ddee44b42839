package creator

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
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
	// maxSignIns is the maximum number of sign-ins per visit. The publish page may reject a new session the first time.
	maxSignIns = 2
	// returnMargin is how long before the call's deadline a sign-in gives up, to leave time for returning an error.
	returnMargin = time.Second
)

// SignOut removes the creator site's cookies, which are set on the parent domain like the main site's.
func (d *Driver) SignOut(ctx context.Context) error {
	return d.env.Browser.DeleteCookies(ctx, func(c xhs.Cookie) bool {
		return d.table.Creator.Cookies.Match(c.Name) || strings.Contains(c.Domain, "creator.")
	})
}

// visit loads a page and runs work, which must not submit anything. Only the site's responses show whether the session is valid.
// Whenever a response rejects the session, visit signs in and runs work again.
func (d *Driver) visit(ctx context.Context, p *site.Page, path string, work func() error) error {
	err := d.loadAndRun(ctx, p, path, work)
	for range maxSignIns {
		if !xhs.IsKind(err, xhs.LoginRequired) {
			break
		}
		err = d.signIn(ctx, p, xhs.ReasonOf(err) == xhs.ReasonCreatorOtherUser)
		if err != nil {
			if reason := xhs.ReasonOf(err); isOutOfTime(ctx) && (reason == xhs.ReasonCreatorSignedOut || reason == xhs.ReasonTimeout) {
				return errSignInOutOfTime()
			}
			break
		}
		err = d.loadAndRun(ctx, p, path, work)
		if xhs.ReasonOf(err) == xhs.ReasonCreatorOtherUser {
			break
		}
	}
	if err == nil || xhs.IsKind(err, xhs.LoginRequired) || xhs.ReasonOf(err) == xhs.ReasonCreatorSignIn {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.signedIn = new(err == nil || xhs.ReasonOf(err) == xhs.ReasonCreatorSignIn && d.isIdentified(p))
	}
	return err
}

// loadAndRun loads a page and runs work after the page has identified its user, so that nothing is uploaded to another account.
func (d *Driver) loadAndRun(ctx context.Context, p *site.Page, path string, work func() error) error {
	step := messages.New("checking the creator site's login")
	p.StartMark = p.Mark()
	limit := signInLimit(ctx, p)
	if _, err := p.LoadWithin(ctx, limit, d.address(path)); xhs.ReasonOf(err) == xhs.ReasonTimeout && isOutOfTime(ctx) {
		return errSignInOutOfTime()
	} else if err != nil {
		return err
	}
	p.BeginStep(step)
	// Accept a page that works without asking who is signed in, in case the site has renamed that request.
	worksWithoutAsking := trueFor(p.OptionalUpdateTimeout(), func() (bool, error) { return d.worksWithoutUserRequest(ctx, p) })
	needsUserAction := trueFor(p.OptionalUpdateTimeout(), func() (bool, error) { return d.needsUserAction(ctx, p) })
	canStart, err := p.AwaitWithin(ctx, signInLimit(ctx, p), func() (bool, error) {
		request := p.LastRequest(p.DocumentStart(), d.table.Creator.User.Matches)
		if err := d.watch(ctx, p); err != nil || request.WasSent() || !p.IsReady() {
			return request.Done, err
		}
		if ok, err := worksWithoutAsking(); ok || err != nil {
			return true, err
		}
		if ok, err := needsUserAction(); ok || err != nil {
			return true, d.leaveToUser(p, err)
		}
		return false, nil
	})
	switch {
	case err != nil:
		return err
	case canStart:
		return d.runOnSameDocument(ctx, p, work)
	case isOutOfTime(ctx):
		return errSignInOutOfTime()
	case p.IsBusy():
		return site.ErrTimeout(step, limit)
	}
	return p.Unexpected(ctx, step, "the page never asked who is signed in")
}

// runOnSameDocument runs work, and returns a signed-out error if the tab loads another document meanwhile.
// The page can redirect to the login page and back before any URL change is seen. That empties the form.
func (d *Driver) runOnSameDocument(ctx context.Context, p *site.Page, work func() error) error {
	start, watch := p.DocumentStart(), p.Watch
	isReplaced := func() bool { return p.DocumentStart() != start || p.IsLoading() }
	defer func() { p.Watch = watch }()
	p.Watch = func(ctx context.Context, p *site.Page) error {
		if err := watch(ctx, p); err != nil || !isReplaced() {
			return err
		}
		return errSignedOut()
	}
	err := p.AwaitReady(ctx)
	if err == nil {
		err = work()
	}
	if isReplaced() && !xhs.IsSiteWarning(err) && ctx.Err() == nil && p.Err() == nil {
		p.Finished = nil
		return cmp.Or(p.Watch(ctx, p), errSignedOut())
	}
	if xhs.IsKind(err, xhs.SiteChanged) {
		// A terms dialog may appear at any step and cover that step's control.
		return cmp.Or(d.failOnTermsDialog(ctx, p), err)
	}
	return err
}

func (d *Driver) worksWithoutUserRequest(ctx context.Context, p *site.Page) (bool, error) {
	if !p.IsReady() || p.IsBusy() {
		return false, nil
	}
	succeeded := func(x browser.Exchange) bool { return d.usesLogin(x) && !x.IsDocument && x.Status == http.StatusOK }
	if p.HasRequested(p.DocumentStart(), succeeded) {
		return true, nil
	}
	inputs, err := p.FindEach(ctx, d.table.Upload.Images, d.table.Upload.Video)
	return len(slices.Concat(inputs...)) > 0, err
}

// signInLimit is the sign-in timeout, shortened to end before the call's deadline.
func signInLimit(ctx context.Context, p *site.Page) time.Duration {
	limit := signInTimeoutFactor * p.Timeout()
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)-returnMargin)
	}
	return limit.Round(time.Second)
}

// isOutOfTime reports whether the call's deadline ended a wait that was limited by [signInLimit]. It tolerates that limit's rounding.
func isOutOfTime(ctx context.Context) bool {
	deadline, ok := ctx.Deadline()
	return ok && time.Until(deadline) < 2*returnMargin
}

// errSignInOutOfTime returns the error for a sign-in that the call's deadline ended.
// It does not blame the login, since the site did not get the full timeout.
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
	needsUserAction := trueFor(p.UpdateTimeout(), func() (bool, error) { return d.needsUserAction(ctx, p) })
	accepted := func() (bool, error) {
		if ok, err := needsUserAction(); ok || err != nil {
			return false, d.leaveToUser(p, err)
		}
		return d.isIdentifiedAndIdle(p), nil
	}

	p.BeginStep(step)
	if signOutFirst {
		if err := d.SignOut(ctx); err != nil {
			return err
		}
	} else if done, err := d.followRedirect(ctx, p, accepted); done || err != nil {
		return err
	}

	deadline := time.Now().Add(signInLimit(ctx, p))
	if _, err := p.LoadWithin(ctx, signInLimit(ctx, p), d.address(signInPath)); err != nil {
		return err
	}
	p.BeginStep(step)
	isRefused := trueFor(p.UpdateTimeout(), func() (bool, error) {
		if !d.isLoggedOut(p) {
			return false, nil
		}
		needsAction, err := d.needsUserAction(ctx, p)
		return !needsAction, err
	})
	var isDone bool
	hasSettled := func() (_ bool, err error) {
		isDone, err = accepted()
		if isDone || err != nil {
			return true, err
		}
		return isRefused()
	}
	if _, err := p.AwaitWithin(ctx, min(p.UpdateTimeout(), time.Until(deadline)), hasSettled); isDone || err != nil {
		return err
	}
	// A slow sign-in looks the same as a missing login, so ask the main site.
	if !p.IsBusy() {
		if err := d.checkMainLogin(ctx); xhs.IsKind(err, xhs.LoginRequired) || xhs.IsSiteWarning(err) {
			return err
		}
	}
	if _, err := p.AwaitWithin(ctx, time.Until(deadline), hasSettled); isDone || err != nil {
		return err
	} else if p.IsLoading() {
		return site.ErrTimeout(step, signInTimeoutFactor*p.Timeout())
	}
	return d.signInFailure(ctx, p)
}

// isLoggedOut reports whether an idle page has been told that there is no login at all (error code -101). An HTTP 401 does not count,
// since it also comes before a sign-in that succeeds.
func (d *Driver) isLoggedOut(p *site.Page) bool {
	return !p.IsBusy() && p.HasRequested(p.DocumentStart(), func(x browser.Exchange) bool {
		return d.usesLogin(x) && xhs.ReasonOf(wire.Refusal(x.Status, x.Body)) == xhs.ReasonLoggedOut
	})
}

// signInFailure is the error for a page that stays at the login form. On rednote.com the user can still sign in there, by SMS.
func (d *Driver) signInFailure(ctx context.Context, p *site.Page) error {
	hasSMS, _ := p.IsVisible(ctx, d.table.Creator.SMS) // The user cannot sign in on a page that cannot be read.
	if !hasSMS || d.env.Site() == xhs.Xiaohongshu {
		return errSignedOut()
	}
	e := xhs.AsError(d.leaveToUser(p, nil))
	e.Message = messages.New("the creator site wants the user to sign in with a code that it sends by SMS; nothing was sent")
	return e
}

// followRedirect waits while the page redirects itself to the login page, which often signs it straight back in.
// It reports false if the page stops at the login form, or does not redirect.
func (d *Driver) followRedirect(ctx context.Context, p *site.Page, accepted func() (bool, error)) (done bool, err error) {
	atLoginForm := trueFor(p.OptionalUpdateTimeout(), func() (bool, error) {
		needsAction, err := d.needsUserAction(ctx, p)
		return wire.FailureOfURL(p.URL()) != nil && p.IsReady() && !p.IsBusy() && !needsAction, err
	})
	_, err = p.AwaitWhileIdle(ctx, 2*p.UpdateTimeout(), func() (_ bool, err error) {
		done, err = accepted()
		if done || err != nil {
			return done, err
		}
		return atLoginForm()
	})
	return done, err
}

// isIdentified reports whether the site has identified the signed-in user, and has rejected none of the page's requests since.
func (d *Driver) isIdentified(p *site.Page) bool {
	request := p.LastRequest(p.DocumentStart(), d.table.Creator.User.Matches)
	if !request.Done || wire.FailureOfURL(p.URL()) != nil || p.IsLoading() {
		return false
	}
	return !p.HasRequested(request.Mark-1, func(x browser.Exchange) bool {
		return d.usesLogin(x) && xhs.IsKind(wire.Refusal(x.Status, x.Body), xhs.LoginRequired)
	})
}

// isIdentifiedAndIdle is like isIdentified, but is also false while the page waits for a response, which may still be a rejection.
// Use it only in a wait loop, since a polling page has an unanswered request much of the time.
func (d *Driver) isIdentifiedAndIdle(p *site.Page) bool {
	request := p.LastRequest(p.DocumentStart(), d.table.Creator.User.Matches)
	isWaiting := p.HasRequested(request.Mark-1, func(x browser.Exchange) bool {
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
// The login form also mentions the terms, but is excluded by its input fields.
func (d *Driver) consentDialog() site.Control {
	return site.Control{CSS: ":is(" + d.table.Creator.Dialog.CSS + "):not(:has(input:not([type=checkbox])))"}
}

// failOnTermsDialog returns the error from leaveToUser if the page shows a terms dialog.
func (d *Driver) failOnTermsDialog(ctx context.Context, p *site.Page) error {
	showing := func(ctx context.Context) bool {
		// If the page cannot be read, assume that it shows no dialog.
		dialogs, _ := p.Find(ctx, d.consentDialog())
		return d.table.Creator.Terms.Match(browser.JoinText(dialogs))
	}
	if !showing(ctx) {
		return nil
	}
	err := d.leaveToUser(p, nil)
	// The session is already accepted, so the user is done only when the dialog closes.
	// That happens after this call has ended, so the check must outlive ctx.
	p.Finished = func() bool { return !showing(context.WithoutCancel(ctx)) }
	return err
}

// leaveToUser returns err if it is not nil. Otherwise it returns the error for a sign-in that only the user can finish,
// and sets [site.Page.Finished] to detect when the user is done.
func (d *Driver) leaveToUser(p *site.Page, err error) error {
	if err != nil {
		return err
	}
	p.Finished = func() bool { return d.isIdentifiedAndIdle(p) }
	return xhs.Errorf(xhs.VerificationRequired, "the creator site wants the user to accept its terms or scan a separate QR code; "+
		"nothing was sent").
		Because(xhs.ReasonCreatorSignIn).
		Then("Have the user do that on the page that is now open, in the browser window or in %v. Then make the same call again.",
			messages.Console)
}

// trueFor returns a condition that is true once the given condition has stayed true for span.
func trueFor(span time.Duration, condition func() (bool, error)) func() (bool, error) {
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

func errSignedOut() error {
	return xhs.Errorf(xhs.LoginRequired, "the creator site did not accept the login").Because(xhs.ReasonCreatorSignedOut).
		Then("Check with %v. If logged in, try once more, and then log out and in again with %v. "+
			"If that does not help, post with %v: users report that the site's editor signs out accounts that were once linked to a shop.",
			messages.Status, messages.Login, messages.Prepare)
}

// usesLogin reports whether a request uses the creator site's login.
// The editor also calls the shop's host, which answers 401 to some signed-in users.
func (d *Driver) usesLogin(x browser.Exchange) bool {
	return d.table.Creator.API.Match("//" + x.URL.Host + x.URL.Path)
}

// watch returns an error if the page was signed out, got a warning, or is signed in as another user.
// It runs during every wait, since the page's script can redirect to the login page some time after loading.
func (d *Driver) watch(_ context.Context, p *site.Page) error {
	isCurrentLoginRequest := func(x browser.Exchange) bool { return x.Mark > p.DocumentStart() && d.usesLogin(x) }
	for _, err := range []error{wire.FailureOfURL(p.URL()), p.PageRefusal(isCurrentLoginRequest)} {
		if xhs.IsKind(err, xhs.LoginRequired) {
			return errSignedOut()
		}
		if err != nil {
			return err
		}
	}
	return d.checkSameAccount(p)
}

// checkSameAccount fails if the page has reported a different user from the one who is logged in on the main site.
func (d *Driver) checkSameAccount(p *site.Page) error {
	response, ok := p.LastFinished(d.table.Creator.User.Matches)
	if !ok || response.Mark <= p.DocumentStart() {
		return nil
	}
	data, _ := site.Data(response)
	if creatorID, mainID := wire.CreatorUser(data).RedID, d.owner().RedID; creatorID != "" && mainID != "" && creatorID != mainID {
		return xhs.Errorf(xhs.LoginRequired, "the creator site is signed in as account %s, but the main site as %s", creatorID, mainID).
			Because(xhs.ReasonCreatorOtherUser).Then("Log out and in again, so that both are the same account.")
	}
	return nil
}

// verifyLoggedInAccount checks that the page is signed in as the main site's user.
// It first waits for any pending request for the current user.
func (d *Driver) verifyLoggedInAccount(ctx context.Context, p *site.Page) error {
	err := p.Wait(ctx, messages.New("checking the account"), func() (bool, error) {
		request := p.LastRequest(p.DocumentStart(), d.table.Creator.User.Matches)
		return !request.IsPending(), nil
	})
	if err != nil {
		return err
	}
	return d.watch(ctx, p)
}
