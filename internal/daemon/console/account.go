package console

import (
	"cmp"
	"encoding/base64"
	"html/template"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/account"
	"xhs-mcp/internal/daemon/session"
	"xhs-mcp/internal/site/www"
)

const recentJobCount = 5

func (c *Console) overview(v visit) (any, error) {
	return c.loadJobs(v, xhs.PageRequest{Limit: recentJobCount})
}

func (c *Console) resume(visit) (redirect, error) {
	if !c.account.Session.Resume() {
		return redirect{path: "/"}, nil
	}
	return redirect{path: "/", message: messages.New("The pause is lifted. Queued posts, comments and other changes will now be " +
		"sent.")}, nil
}

func (c *Console) reopenChallenge(v visit) (redirect, error) {
	hasChallenge, err := c.account.Session.ReopenChallenge(v.Context())
	if !hasChallenge {
		message := messages.New("The site shows no check now. If the app shows no warning either, you can resume.")
		return redirect{path: "/", message: message}, err
	}
	return redirect{path: "/live"}, nil
}

type loginPage struct {
	TimedOut bool
	Pending  *www.LoginView // the login in progress, if any
	QR       template.URL
}

func (c *Console) login(visit) (any, error) {
	page := loginPage{Pending: c.account.Session.PendingLogin(), TimedOut: c.account.Session.LoginTimedOut()}
	if page.Pending != nil && page.Pending.QR != "" {
		page.QR = pngURL([]byte(page.Pending.QR))
	}
	return page, nil
}

func pngURL(png []byte) template.URL {
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png))
}

// advanceLogin starts a login, renews its QR code, or enters the SMS code.
func (c *Console) advanceLogin(v visit) (redirect, error) {
	ctx, err := c.account.Begin(v.Context(), account.Scope{})
	if err != nil {
		return redirect{path: "/login"}, err
	}
	const noWait = 0
	state, err := c.account.Session.Login(ctx, strings.TrimSpace(v.PostFormValue("code")), noWait)
	if xhs.IsKind(err, xhs.VerificationRequired) {
		return redirect{path: "/live", message: messages.New("The site wants you to complete a check first.")}, nil
	}
	wasSiteAsked := state.WhyUnchecked == nil
	if state.WasAlreadyLoggedIn && wasSiteAsked {
		return redirect{path: "/login", message: messages.New("The site confirms the login.")}, err
	}
	return redirect{path: "/login"}, cmp.Or(err, state.WhyUnchecked)
}

func (c *Console) cancelLogin(v visit) (redirect, error) {
	return redirect{path: "/login", message: messages.New("The login is cancelled.")}, c.account.Session.CancelLogin(v.Context())
}

func (c *Console) logOut(v visit) (redirect, error) {
	result, err := c.account.Session.Logout(v.Context())
	if result == session.LeftInBrowser {
		return redirect{path: "/login", message: session.LeftInBrowserNotice}, err
	}
	if result == session.NotConfirmed {
		message := messages.New("The login is erased from this computer, but the site was not told. " +
			"End it in the app's list of devices.")
		return redirect{path: "/login", message: message}, err
	}
	return redirect{path: "/login", message: messages.New("Logged out.")}, err
}
