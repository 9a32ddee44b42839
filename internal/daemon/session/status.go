package session

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/site/wire"
)

type Profile struct {
	UserID     string `json:"userId"`
	ProfileURL string `json:"profileUrl"`
	Nickname   string `json:"nickname"`
	XHSNumber  string `json:"xhsNumber,omitempty"`
}

type Status struct {
	LoggedIn   bool   `json:"loggedIn"`
	Status     string `json:"status" about:"logged_in or logged_out"`
	URLChecked string `json:"urlChecked"`
	// Profile is nil when nobody is logged in.
	Profile         *Profile `json:"profile,omitempty"`
	Site            xhs.Site `json:"site" about:"xiaohongshu or rednote"`
	CreatorLoggedIn *bool    `json:"creatorLoggedIn,omitempty" about:"absent until the creator site has been visited"`
	Limits
	LoginStep xhs.LoginStep `json:"loginStep,omitempty" about:"What a login in progress is waiting for"`
	// Unchecked is set if the profile is cached. It says why the site was not contacted.
	Unchecked error `json:"-"`
}

func (s *Session) profileOf(who xhs.Identity) *Profile {
	return &Profile{UserID: who.UserID, ProfileURL: s.WWW.ProfileURL(xhs.Ref{ID: who.UserID}), Nickname: who.Nickname, XHSNumber: who.RedID}
}

// LastProfile returns the profile that the site last reported as logged in, or nil.
func (s *Session) LastProfile() *Profile {
	if k := s.lastKnown(); k.LoggedIn {
		return s.profileOf(k.Identity)
	}
	return nil
}

// LoginEnded returns why the last login ended. It is empty while the user is logged in, and after a logout.
func (s *Session) LoginEnded() xhs.Reason {
	switch k := s.lastKnown(); {
	case k.LoggedIn || k.Identity.UserID == "":
		return ""
	case k.IsDisplaced:
		return xhs.ReasonDisplaced
	}
	return xhs.ReasonExpired
}

// isGuardRefusal reports whether the pause or a budget caused err.
func isGuardRefusal(err error) bool {
	return xhs.IsKind(err, xhs.NotAllowed) || xhs.ReasonOf(err) == xhs.ReasonBudget
}

// Status asks the site who is logged in. During a login it reads the login page instead, since a second page would request a second code.
func (s *Session) Status(ctx context.Context) (status Status, err error) {
	if step, pending := s.loginStep(ctx); pending {
		status.LoginStep = step
	} else if seen, err := s.WWW.Status(ctx); isGuardRefusal(err) {
		status.Profile, status.Unchecked = s.LastProfile(), err
	} else if err != nil {
		return status, err
	} else if seen.LoggedIn {
		status.Profile = s.profileOf(seen.Identity)
	}
	return s.complete(ctx, status)
}

// complete fills in the parts of a status that need no request to the site.
func (s *Session) complete(ctx context.Context, status Status) (_ Status, err error) {
	status.Status, status.Site = "logged_out", s.Site()
	if status.Profile != nil {
		status.LoggedIn, status.Status = true, "logged_in"
	}
	status.URLChecked, status.CreatorLoggedIn = s.WWW.HomeURL(), s.Creator.SignedIn()
	status.Limits, err = s.Limits(ctx)
	return status, err
}

func (s *Session) checkLogin(ctx context.Context) error {
	seen, err := s.WWW.Status(ctx)
	if err == nil && !seen.LoggedIn {
		return wire.LoggedOut("")
	}
	return err
}

// Logout removes the login from the browser and the data folder. It reports
// whether the session is known to have ended on the site's servers too.
func (s *Session) Logout(ctx context.Context) (endedOnSite bool, err error) {
	if err := s.CancelLogin(ctx); err != nil {
		return false, err
	}
	// A cookies.json may hold a login that no call has used yet. That login must be ended on the site too.
	_, statErr := os.Stat(s.config.CookiesFile())
	_, adoptErr := s.AdoptCookiesFile(ctx)
	if err := s.importing.lock(ctx); err != nil {
		return false, err
	}
	defer s.importing.unlock()

	endedOnSite = true
	if s.guard.Paused() != nil || adoptErr != nil {
		endedOnSite = false
	} else if s.lastKnown().LoggedIn || statErr == nil && s.adoptsCookiesFile() {
		endedOnSite, err = s.WWW.LogOut(guard.Exempt(ctx))
		if err != nil {
			s.log.Warn("logging out on the site", "error", err)
		}
	}
	if s.config.Daemon.CDPURL != "" {
		if err := s.browser.DeleteCookies(ctx, func(xhs.Cookie) bool { return true }); err != nil {
			return endedOnSite, err
		}
	}
	// The browser profile also holds the site's storage and cached pages, which are user data too.
	err = s.browser.Erase()
	if s.adoptsCookiesFile() {
		if removal := os.Remove(s.config.CookiesFile()); !errors.Is(removal, fs.ErrNotExist) {
			err = errors.Join(err, removal)
		}
	}
	s.updateKnown(func(k *store.Login) { *k = store.Login{Site: k.Site} })
	return endedOnSite, errors.Join(err, importedFact.Set(ctx, s.store, ""))
}

// NicknameOf returns a user's nickname, if they were the last to be logged in.
func (s *Session) NicknameOf(userID string) string {
	if who := s.lastKnown().Identity; who.UserID == userID {
		return who.Nickname
	}
	return ""
}
