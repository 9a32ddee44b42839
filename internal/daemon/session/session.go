// Package session manages an account's browser and login, and supervises the drivers (the code that operates the site's pages).
package session

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

	"golang.org/x/sync/semaphore"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/creator"
	"xhs-mcp/internal/site/wire"
	"xhs-mcp/internal/site/www"
)

// Session is one account's browser and login. It is safe for concurrent use.
type Session struct {
	Table   *site.SelectorTable
	WWW     *www.Driver
	Creator *creator.Driver

	config  *config.Config
	log     *slog.Logger
	store   *store.Store
	guard   *guard.Guard
	browser *browser.Browser
	env     *site.Env

	login      loginProcess
	challenges challenges
	openPages  site.OpenPages
	importLock contextLock
	// identifyLock lets concurrent calls share one check of who is logged in.
	identifyLock contextLock

	mu         sync.Mutex
	knownLogin store.Login
}

// contextLock is a lock whose wait is cancelled when the caller's context ends. It is for slow work, such as loading pages.
type contextLock struct{ slot *semaphore.Weighted }

func newContextLock() contextLock { return contextLock{semaphore.NewWeighted(1)} }

func (l contextLock) lock(ctx context.Context) error { return l.slot.Acquire(ctx, 1) }
func (l contextLock) unlock()                        { l.slot.Release(1) }

// Open loads the saved login state. It does not start the browser; that happens at first use, with browserFlags added.
func Open(
	ctx context.Context, c *config.Config, db *store.Store, g *guard.Guard, browserFlags []string, log *slog.Logger,
) (_ *Session, err error) {
	s := &Session{config: c, log: log, store: db, guard: g, importLock: newContextLock(), identifyLock: newContextLock()}
	s.Table, err = site.LoadTable(c.SiteTableFile())
	if err != nil {
		return nil, err
	}
	s.knownLogin, err = store.LoginKey.Get(ctx, db)
	if err != nil {
		return nil, err
	}
	s.login.contextLock = newContextLock()
	s.challenges.lifetime, s.challenges.end = context.WithCancel(context.Background())
	s.browser = browser.New(browser.Options{
		Path: c.Daemon.BrowserPath, InstallDir: c.BrowserDir(), CDPURL: c.Daemon.CDPURL, Proxy: c.Daemon.Proxy,
		Headless: c.Daemon.Headless, Profile: c.ProfileDir(), CookieJar: c.CookieJarFile(), Flags: browserFlags,
		IdleTimeout: c.Daemon.IdleTimeout, IsAllowedURL: site.IsAllowedURL, RecordedURLPatterns: site.RecordedURLPatterns, Log: log,
	})
	s.env = &site.Env{
		Browser: s.browser, Table: s.Table, Site: s.Site, Timeout: c.Daemon.StepTimeout,
		EvidenceDir: c.EvidenceDir(), Supervisor: supervisor{s}, Log: log,
	}
	s.WWW = www.New(s.env, s.recordUser)
	s.Creator = creator.New(s.env, func() xhs.Identity { return s.lastKnownLogin().Identity }, s.requireLogin)
	return s, nil
}

func (s *Session) Close() {
	_ = s.CancelLogin(context.Background()) // It fails only when its context ends.
	s.challenges.end()
	s.challenges.watchers.Wait()
	s.browser.Close()
}

// Busy reports whether a login is in progress, or a page is being kept open for the user to act on.
func (s *Session) Busy() bool { return s.login.isPending() || s.challenges.openCount.Load() > 0 }

func (s *Session) BrowserRunning() bool { return s.browser.IsRunning() }

func (s *Session) HasWindow() bool { return s.browser.HasWindow() }

// ClearBrowserCache erases the pages and pictures that this program's own browser has cached.
func (s *Session) ClearBrowserCache(ctx context.Context) error { return s.browser.ClearCache(ctx) }

func (s *Session) Site() xhs.Site {
	return cmp.Or(s.config.Daemon.Site, s.lastKnownLogin().Site, xhs.Xiaohongshu)
}

// LastUser returns the most recently logged-in user, and whether the site last reported that user as logged in.
func (s *Session) LastUser() (id string, loggedIn bool) {
	k := s.lastKnownLogin()
	return k.Identity.UserID, k.LoggedIn
}

// HasExpired reports whether a login has ended without a logout. A logout also clears the user's identity.
func (s *Session) HasExpired() bool {
	k := s.lastKnownLogin()
	return k.Identity.UserID != "" && !k.LoggedIn && !k.IsFromExport
}

// User returns the logged-in user's id. It contacts the site only if nobody is known to be logged in.
func (s *Session) User(ctx context.Context) (id string, err error) {
	if err := s.identifyLock.lock(ctx); err != nil {
		return "", err
	}
	defer s.identifyLock.unlock()
	if id, loggedIn := s.LastUser(); loggedIn {
		return id, nil
	}
	status, err := s.Status(ctx)
	if err != nil {
		return "", err
	}
	if status.Profile == nil {
		return "", cmp.Or[error](status.WhyUnchecked, wire.ErrLoggedOut(""))
	}
	return status.Profile.UserID, nil
}

// ReadyCreator ensures that a user is logged in and that the creator site's session belongs to that user.
// The creator site has its own session, which survives a logout on the main site and so could belong to an earlier user.
func (s *Session) ReadyCreator(ctx context.Context) error {
	userID, err := s.User(ctx)
	if err != nil {
		return err
	}
	if creatorUserID := s.lastKnownLogin().CreatorUserID; creatorUserID != "" && creatorUserID != userID {
		// SignOut fails with NotAllowed in the user's everyday browser, whose cookies are never changed.
		// Ignoring that is safe, since the creator driver itself refuses to work in another user's session.
		if err := s.Creator.SignOut(ctx); err != nil && !xhs.IsKind(err, xhs.NotAllowed) {
			return err
		}
	}
	s.updateKnownLogin(func(k *store.Login) { k.CreatorUserID = userID })
	return nil
}

// hasLeftUsersBrowser reports whether the user has logged out while attached to their own browser. That browser must then not be used.
func (s *Session) hasLeftUsersBrowser() bool {
	return s.browser.IsAttached() && s.lastKnownLogin().IsDisconnected
}

func (s *Session) lastKnownLogin() store.Login {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.knownLogin
}

// recordUser records who is logged in, as a page from the site has just shown.
func (s *Session) recordUser(seen www.PageLogin) {
	s.updateKnownLogin(func(k *store.Login) {
		k.LoggedIn = seen.LoggedIn
		if seen.LoggedIn {
			k.Identity, k.Site, k.IsReplacedByOtherLogin, k.IsFromExport = seen.Identity, seen.Site, false, false
		} else if seen.IsDisplaced { // A login elsewhere ended this one. That is remembered until the next login.
			k.IsReplacedByOtherLogin = true
		}
	})
}

func (s *Session) updateKnownLogin(change func(*store.Login)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.knownLogin
	change(&s.knownLogin)
	if s.knownLogin == before {
		return
	}
	if before.Identity.UserID != "" && before.Identity.UserID != s.knownLogin.Identity.UserID {
		// The user has changed, so drop what the drivers remember about the earlier user.
		s.WWW.Forget()
		s.Creator.Forget()
	}
	if err := store.LoginKey.Set(context.Background(), s.store, s.knownLogin); err != nil {
		s.log.Error("saving the session", "error", err)
	}
}
