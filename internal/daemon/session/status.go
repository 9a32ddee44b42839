package session

import (
	"context"

	"xhs-mcp/internal/base/xhs"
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
	// WhyUnchecked says why the site was not contacted, if a pause or a budget prevented it. Profile is then the last known one.
	WhyUnchecked error `json:"-"`
}

func (s *Session) profileOf(identity xhs.Identity) *Profile {
	return &Profile{
		UserID: identity.UserID, ProfileURL: s.WWW.ProfileURL(xhs.Ref{ID: identity.UserID}),
		Nickname: identity.Nickname, XHSNumber: identity.RedID,
	}
}

// LastProfile returns the profile that the site last reported as logged in, or nil.
func (s *Session) LastProfile() *Profile {
	if k := s.lastKnownLogin(); k.LoggedIn {
		return s.profileOf(k.Identity)
	}
	return nil
}

// LoginEndReason returns why the site ended the last login. It is empty if the user is still logged in, or chose to log out.
func (s *Session) LoginEndReason() xhs.Reason {
	switch k := s.lastKnownLogin(); {
	case k.LoggedIn || k.Identity.UserID == "":
		return ""
	case k.IsReplacedByOtherLogin:
		return xhs.ReasonDisplaced
	}
	return xhs.ReasonExpired
}

// isGuardRefusal reports whether a request was not sent because the account is paused or a budget is used up.
func isGuardRefusal(err error) bool {
	return xhs.IsKind(err, xhs.NotAllowed) || xhs.ReasonOf(err) == xhs.ReasonBudget
}

// Status asks the site who is logged in. During a login it reads the open login page instead, since loading another page would request a
// second QR code.
func (s *Session) Status(ctx context.Context) (status Status, err error) {
	if s.hasLeftUsersBrowser() {
		return s.fillStatus(ctx, status)
	}
	if step, pending := s.pollLoginStep(ctx); pending {
		status.LoginStep = step
		return s.fillStatus(ctx, status)
	}
	seen, err := s.WWW.Status(ctx)
	switch {
	case isGuardRefusal(err):
		status.Profile, status.WhyUnchecked = s.LastProfile(), err
	case err != nil:
		return status, err
	case seen.LoggedIn:
		status.Profile = s.profileOf(seen.Identity)
	}
	return s.fillStatus(ctx, status)
}

// fillStatus fills in the parts of a status that need no request to the site.
func (s *Session) fillStatus(ctx context.Context, status Status) (_ Status, err error) {
	status.Status, status.Site = "logged_out", s.Site()
	if status.Profile != nil {
		status.LoggedIn, status.Status = true, "logged_in"
	}
	status.URLChecked, status.CreatorLoggedIn = s.WWW.HomeURL(), s.Creator.SignedIn()
	status.Limits, err = s.Limits(ctx)
	return status, err
}

func (s *Session) requireLogin(ctx context.Context) error {
	seen, err := s.WWW.Status(ctx)
	if err == nil && !seen.LoggedIn {
		return wire.ErrLoggedOut("")
	}
	return err
}

// NicknameOf returns a user's nickname if that user was the last to log in, and "" otherwise.
func (s *Session) NicknameOf(userID string) string {
	if identity := s.lastKnownLogin().Identity; identity.UserID == userID {
		return identity.Nickname
	}
	return ""
}
