package session

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/cookies"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/guard"
)

const (
	// importedFileHash is the hash of the cookies.json that was last imported: see [Session.ImportNodeJSCookies].
	importedFileHash store.Key[string] = "imported_cookies"
	// rejectedFileHash is the hash of a cookies.json that the site rejected. That file is not tried again.
	rejectedFileHash store.Key[string] = "dead_cookies"
)

var noWarning messages.Text

var exportAgainAdvice = messages.New("Export the cookies again while logged in, or run %v.", messages.LoginCommand)

type Imported struct {
	Count int `json:"imported"`
	Status
	Warnings []messages.Text `json:"-"`
}

// ImportCookies replaces the browser's login with the login in a cookie file, if the site accepts it.
func (s *Session) ImportCookies(ctx context.Context, file []byte) (imported Imported, err error) {
	jar, err := cookies.Parse(file, s.Site(), time.Now())
	if err != nil {
		return imported, xhs.Invalid(xhs.Problemf("file", "%v", err)).Then("%v", exportAgainAdvice)
	}
	// As with a QR code login, a paused account contacts the site only if nobody is logged in.
	if pause := s.guard.CurrentPause(); pause != nil && s.lastKnownLogin().LoggedIn {
		return imported, pause.Refusal()
	}
	if err := s.browser.CheckCookieChangesAllowed(ctx); err != nil {
		return imported, err
	}
	if err := s.importLock.lock(ctx); err != nil {
		return imported, err
	}
	defer s.importLock.unlock()
	usable, warning, err := s.usableCookies(ctx, jar)
	if err == nil {
		err = s.testAndReplaceCookies(guard.Exempt(ctx), usable)
	}
	if err != nil {
		return imported, err
	}
	if !warning.IsZero() {
		imported.Warnings = []messages.Text{messages.New("In the file, %v.", warning)}
	}
	// Mark any cookies.json as imported. Otherwise the next call would import that file, and replace this login.
	if data, err := os.ReadFile(s.config.NodeJSCookiesFile()); err == nil && s.usesCookiesFile() {
		if err := importedFileHash.Set(ctx, s.store, xhs.SHA256(data)); err != nil {
			return imported, err
		}
	}
	imported.Count = len(usable)
	imported.Status, err = s.fillStatus(ctx, Status{Profile: s.LastProfile()})
	return imported, err
}

// usableCookies drops the cookies that the browser rejects, and names them in the warning.
func (s *Session) usableCookies(ctx context.Context, jar []xhs.Cookie) (usable []xhs.Cookie, warning messages.Text, err error) {
	usable, refused, err := s.browser.CheckCookies(ctx, jar)
	if err != nil || len(refused) == 0 {
		return usable, noWarning, err
	}
	warning = messages.New("the browser refuses the cookie %.200q, which was left out", strings.Join(refused, ", "))
	if _, ok := cookies.LoginSite(usable, s.Site()); !ok {
		problem := xhs.Problemf("file", "the browser refuses the value of its %s cookie", cookies.SessionCookieName)
		return nil, noWarning, xhs.Invalid(problem).Then("%v", exportAgainAdvice)
	}
	return usable, warning, nil
}

// testAndReplaceCookies tests the new cookies in a separate browser context, and replaces the account's cookies only if the new ones work.
func (s *Session) testAndReplaceCookies(ctx context.Context, jar []xhs.Cookie) error {
	loginSite, _ := cookies.LoginSite(jar, s.Site())
	seen, tested, err := s.WWW.TryCookies(ctx, cmp.Or(s.config.Daemon.Site, loginSite), jar)
	if err != nil {
		e := xhs.AsError(s.explainHeadlessBlock(err))
		e.Message = messages.New("%v; the cookies could not be tested, so they were not kept", e.Message)
		return e
	}
	if !seen.LoggedIn {
		return xhs.Errorf(xhs.LoginRequired, "the site does not accept these cookies as a login, so they were not kept").
			Because(xhs.ReasonExpired).Then("%v", exportAgainAdvice)
	}
	if err := s.replaceCookies(ctx, tested); err != nil {
		return err
	}
	s.recordUser(seen)
	return nil
}

// replaceCookies replaces all the browser's cookies with jar. If old ones were kept, it could hold the sessions of two accounts.
func (s *Session) replaceCookies(ctx context.Context, jar []xhs.Cookie) error {
	if err := s.CancelLogin(ctx); err != nil {
		return err
	}
	s.openPages.Clear()
	loginSite, _ := cookies.LoginSite(jar, s.Site())
	s.updateKnownLogin(func(k *store.Login) { *k = store.Login{Site: loginSite} })
	return s.browser.ReplaceCookies(ctx, jar)
}

// usesCookiesFile reports whether this session imports cookies.json.
// The file belongs to the default account, and is never imported into the user's everyday browser ([browser.Auto]).
func (s *Session) usesCookiesFile() bool {
	return s.config.Account == config.DefaultAccount && s.config.Daemon.CDPURL != browser.Auto
}

// FileImport is the outcome of [Session.ImportNodeJSCookies].
type FileImport struct {
	Warning messages.Text
	// IsPostponed is set if the file may hold a valid login, but a temporary failure prevented its import.
	IsPostponed bool
}

// ImportNodeJSCookies imports cookies.json, the login file of the earlier Node.js version of xhs-mcp, if it is new or has changed.
// An unusable file causes only a warning, since the browser may already be logged in.
func (s *Session) ImportNodeJSCookies(ctx context.Context) (FileImport, error) {
	if !s.usesCookiesFile() {
		return FileImport{}, nil
	}
	if err := s.importLock.lock(ctx); err != nil {
		return FileImport{}, err
	}
	defer s.importLock.unlock()
	path := s.config.NodeJSCookiesFile()
	data, readErr := os.ReadFile(path)
	if errors.Is(readErr, fs.ErrNotExist) {
		return FileImport{}, nil
	}
	notImported := func(why any) FileImport {
		return FileImport{Warning: messages.New("%s was not imported: %v. Replace or remove it.", path, why)}
	}
	hash := xhs.SHA256(data)
	if imported, err := importedFileHash.Get(ctx, s.store); err != nil || imported == hash {
		return FileImport{}, err
	}
	if rejected, err := rejectedFileHash.Get(ctx, s.store); err != nil || rejected == hash {
		return notImported(messages.New("the site does not accept its cookies as a login")), err
	}
	jar, parseErr := cookies.Parse(data, s.Site(), time.Now())
	if why := cmp.Or(readErr, parseErr); why != nil {
		return notImported(why), nil
	}

	warning, err := s.installCookies(ctx, jar)
	switch {
	case err == nil && !warning.IsZero():
		warning = messages.New("In %s, %v.", path, warning)
	case xhs.ReasonOf(err) == xhs.ReasonExpired:
		return notImported(err), rejectedFileHash.Set(ctx, s.store, hash)
	case xhs.IsKind(err, xhs.InvalidInput):
		return notImported(err), nil
	case err != nil:
		// Only warn. If the failure persists, the caller's own operation will report it.
		return FileImport{Warning: messages.New("%s was not imported yet: %v.", path, err), IsPostponed: true}, nil
	}
	return FileImport{Warning: warning}, importedFileHash.Set(ctx, s.store, hash)
}

// installCookies puts the cookies in the browser. If that would replace a session, it first tests that the site accepts them.
func (s *Session) installCookies(ctx context.Context, jar []xhs.Cookie) (warning messages.Text, err error) {
	if err := s.browser.CheckCookieChangesAllowed(ctx); err != nil {
		return noWarning, err
	}
	usable, warning, err := s.usableCookies(ctx, jar)
	if err != nil {
		return noWarning, err
	}
	current, err := s.browser.Cookies(ctx)
	if err != nil {
		return noWarning, err
	}
	if slices.ContainsFunc(current, func(c xhs.Cookie) bool { return c.Name == cookies.SessionCookieName }) {
		return warning, s.testAndReplaceCookies(ctx, usable)
	}
	return warning, s.replaceCookies(ctx, usable)
}
