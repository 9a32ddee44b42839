package session

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/guard"
)

// LogoutResult says what happened to the session on the site's servers.
type LogoutResult int

const (
	// NotConfirmed means that the session may still be valid.
	NotConfirmed LogoutResult = iota
	// EndedOnSite means that the site ended the session, or that there was none to end.
	EndedOnSite
	// LeftInBrowser means that the program was attached to the user's own browser, which stays logged in.
	LeftInBrowser
)

var LeftInBrowserNotice = messages.New(
	"This program has disconnected from your browser, and will not use it until you log in here again. " +
		"The browser itself is still logged in to the site.",
)

// Logout removes the login from this program's browser and from the data folder.
func (s *Session) Logout(ctx context.Context) (LogoutResult, error) {
	if err := s.CancelLogin(ctx); err != nil {
		return NotConfirmed, err
	}
	// A cookies.json may hold a login that no call has used yet. Import the file first, so that the site ends that login too.
	_, statErr := os.Stat(s.config.NodeJSCookiesFile())
	hasCookiesFile := statErr == nil && s.usesCookiesFile()
	mayLeaveLogin := false
	if hasCookiesFile && !s.browser.IsAttached() {
		// The import would replace the current login, so end that one first.
		if s.lastKnownLogin().LoggedIn && s.guard.CurrentPause() == nil && s.hasNewCookiesFile(ctx) {
			mayLeaveLogin = s.logOutOnSite(ctx) == NotConfirmed
		}
		imported, err := s.ImportNodeJSCookies(ctx)
		mayLeaveLogin = mayLeaveLogin || err != nil || imported.IsPostponed
	}
	if err := s.importLock.lock(ctx); err != nil {
		return NotConfirmed, err
	}
	defer s.importLock.unlock()

	result := EndedOnSite
	switch {
	case s.browser.IsAttached():
		result = LeftInBrowser
	case s.guard.CurrentPause() != nil: // A paused account must not contact the site.
		result = NotConfirmed
	case s.lastKnownLogin().LoggedIn || hasCookiesFile:
		result = s.logOutOnSite(ctx)
	}
	if mayLeaveLogin {
		result = NotConfirmed // The site has ended at most one of the two logins.
	}
	// Erase the browser's whole profile folder, not just the cookies. The site's storage and cached pages are user data too.
	err := s.browser.Erase()
	if s.usesCookiesFile() {
		if removeErr := os.Remove(s.config.NodeJSCookiesFile()); !errors.Is(removeErr, fs.ErrNotExist) {
			err = errors.Join(err, removeErr)
		}
	}
	s.updateKnownLogin(func(k *store.Login) { *k = store.Login{Site: k.Site, IsDisconnected: result == LeftInBrowser} })
	// Forget which file was imported, so that the user can log in again with a copy of it.
	forgetErr := importedFileHash.Set(ctx, s.store, "")
	return result, errors.Join(err, forgetErr)
}

// hasNewCookiesFile reports whether cookies.json has changed since it was last imported.
func (s *Session) hasNewCookiesFile(ctx context.Context) bool {
	imported, _ := importedFileHash.Get(ctx, s.store) // After an error, the file counts as new.
	return xhs.HashFile(os.Open, s.config.NodeJSCookiesFile()) != imported
}

func (s *Session) logOutOnSite(ctx context.Context) LogoutResult {
	hasEnded, err := s.WWW.LogOut(guard.Exempt(ctx))
	if err != nil {
		s.log.Warn("logging out on the site", "error", err)
	}
	if hasEnded {
		return EndedOnSite
	}
	return NotConfirmed
}
