package creator

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// maxSignIns is the maximum number of sign-ins per visit. The publish page may reject a new session the first time.
const maxSignIns = 2

// SignOut removes the creator site's cookies. Some of them share the main site's domain, so those are matched by name.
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
		signOutFirst := xhs.ReasonOf(err) == xhs.ReasonCreatorOtherUser
		err = d.signIn(ctx, p, signOutFirst)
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
	isWaitingForUser := xhs.ReasonOf(err) == xhs.ReasonCreatorSignIn
	if err == nil || xhs.IsKind(err, xhs.LoginRequired) || isWaitingForUser {
		d.mu.Lock()
		defer d.mu.Unlock()
		// A terms dialog can wait for the user even though the session was accepted.
		d.signedIn = new(err == nil || (isWaitingForUser && d.isIdentified(p)))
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
	// The page normally asks the site who is signed in. In case that request has been renamed, also accept a page that works without it.
	worksWithoutAsking := staysTrueFor(p.OptionalUpdateTimeout(), func() (bool, error) { return d.worksWithoutUserRequest(ctx, p) })
	keepsNeedingUserAction := staysTrueFor(p.OptionalUpdateTimeout(), func() (bool, error) { return d.needsUserAction(ctx, p) })
	canStart, err := p.AwaitWithin(ctx, signInLimit(ctx, p), func() (bool, error) {
		request := d.userRequest(p)
		if err := d.watch(ctx, p); err != nil || request.WasSent() || !p.IsReady() {
			return request.Done, err
		}
		// The page is ready, but has not asked who is signed in.
		if ok, err := worksWithoutAsking(); ok || err != nil {
			return true, err
		}
		needsAction, err := keepsNeedingUserAction()
		if needsAction && err == nil {
			err = d.leaveToUser(p)
		}
		return err != nil, err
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
// Watching the URL is not enough: the page can redirect to the login page and back unseen, which empties the form.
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
		p.IsUserDone = nil
		return cmp.Or(p.Watch(ctx, p), errSignedOut())
	}
	if xhs.IsKind(err, xhs.SiteChanged) {
		// A terms dialog may appear at any step and cover that step's control.
		return cmp.Or(d.failOnTermsDialog(ctx, p), err)
	}
	return err
}

// userRequest returns the current document's last request that asks who is signed in.
func (d *Driver) userRequest(p *site.Page) browser.Exchange {
	return p.LastRequest(p.DocumentStart(), d.table.Creator.User.Matches)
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

func errSignedOut() error {
	return xhs.Errorf(xhs.LoginRequired, "the creator site did not accept the login").Because(xhs.ReasonCreatorSignedOut).
		Then("Check with %v. If logged in, try once more, and then log out and in again with %v. "+
			"If that does not help, post with %v: users report that the site's editor signs out accounts that were once linked to a shop.",
			messages.Status, messages.Login, messages.Prepare)
}

// usesLogin reports whether a request uses the creator site's login.
// Not every request does: the editor also calls the shop's host, which answers 401 even to some signed-in users.
func (d *Driver) usesLogin(x browser.Exchange) bool {
	return d.table.Creator.API.Match("//" + x.URL.Host + x.URL.Path)
}

// watch returns an error if the page was signed out, got a warning, or is signed in as another user.
// It runs during every wait, since the page's script can redirect to the login page some time after loading.
func (d *Driver) watch(_ context.Context, p *site.Page) error {
	usesLoginInThisDocument := func(x browser.Exchange) bool { return x.Mark > p.DocumentStart() && d.usesLogin(x) }
	for _, err := range []error{wire.FailureOfURL(p.URL()), p.FirstRefusal(usesLoginInThisDocument)} {
		if xhs.IsKind(err, xhs.LoginRequired) {
			return errSignedOut()
		}
		if err != nil {
			return err
		}
	}
	return d.checkSameAccount(p)
}

// checkSameAccount fails if the page has reported a user other than the main site's user.
func (d *Driver) checkSameAccount(p *site.Page) error {
	response, ok := p.LastFinished(d.table.Creator.User.Matches)
	if !ok || response.Mark <= p.DocumentStart() {
		return nil
	}
	data, _ := site.ResponseData(response)
	if creatorID, mainID := wire.ReadCreatorUser(data).RedID, d.owner().RedID; creatorID != "" && mainID != "" && creatorID != mainID {
		return xhs.Errorf(xhs.LoginRequired, "the creator site is signed in as account %s, but the main site as %s", creatorID, mainID).
			Because(xhs.ReasonCreatorOtherUser).Then("Log out and in again, so that both are the same account.")
	}
	return nil
}

// verifyLoggedInAccount checks that the page is signed in as the main site's user.
// It first waits for a pending [Driver.userRequest].
func (d *Driver) verifyLoggedInAccount(ctx context.Context, p *site.Page) error {
	err := p.Wait(ctx, messages.New("checking the account"), func() (bool, error) { return !d.userRequest(p).IsPending(), nil })
	if err != nil {
		return err
	}
	return d.watch(ctx, p)
}
