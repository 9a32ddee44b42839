// Package account assembles the parts that serve one account.
package account

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/failures"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/daemon/analytics"
	"xhs-mcp/internal/daemon/backup"
	"xhs-mcp/internal/daemon/drafts"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/daemon/inbox"
	"xhs-mcp/internal/daemon/library"
	"xhs-mcp/internal/daemon/phone"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/daemon/session"
	"xhs-mcp/internal/daemon/writes"
)

// finishTimeout is how long a running job has to finish when the account closes.
const finishTimeout = time.Minute

type Account struct {
	Config    *config.Config
	Session   *session.Session
	Reads     *reads.Reader
	Inbox     *inbox.Service
	Library   *library.Service
	Analytics *analytics.Service
	Content   *draft.Service
	Drafts    *drafts.Service
	Phone     *phone.Links
	Writes    *writes.Writer
	Backups   *backup.Runner
	Clients   *access.ClientStore
	Failures  failures.Recorder
	// ConsoleListening is set by the console while it serves the fixed URL in XHS_CONSOLE_URL.
	ConsoleListening atomic.Bool

	guard     *guard.Guard
	store     *store.Store
	libraries *store.Libraries
}

// Open opens the account's data. It does not start the browser; that happens at first use, with browserFlags added.
func Open(ctx context.Context, c *config.Config, browserFlags []string, log *slog.Logger) (_ *Account, err error) {
	a := &Account{Config: c, Failures: failures.Recorder{Paths: c.Paths, Log: log}, libraries: store.NewLibraries(c.LibrariesDir())}
	a.store, err = store.Open(ctx, c.DatabaseFile(), log)
	if err != nil {
		return nil, err
	}
	g, err := guard.Open(ctx, a.store, c.Daemon.Budgets, log)
	if err == nil {
		a.Session, err = session.Open(ctx, c, a.store, g, browserFlags, log)
	}
	if err != nil {
		return nil, errors.Join(err, a.store.Close())
	}
	a.guard, a.Clients = g, access.NewClientStore(c.Paths)
	a.InitReaders(reads.Parts{
		Config: c, Store: a.store, Libraries: a.libraries, Guard: g, Log: log,
		Session: a.Session, Main: a.Session.WWW, Creator: a.Session.Creator,
	}, a.Session.WWW)
	a.Content = draft.New(c, a.Session.HasWindow, log)
	a.Writes, err = writes.Open(ctx, writes.Parts{
		Config: c, Store: a.store, Guard: g, Reads: a.Reads, Content: a.Content, Clients: a.Clients, Log: log,
		Session: a.Session, Main: a.Session.WWW, Creator: a.Session.Creator,
	})
	if err != nil {
		return nil, errors.Join(err, a.closeServices())
	}
	a.InitDrafts(log)
	return a, nil
}

// InitDrafts creates the services for stored drafts. Session, Content, Writes and Analytics must be set first.
func (a *Account) InitDrafts(log *slog.Logger) {
	a.Drafts = &drafts.Service{
		Config: a.Config, Store: a.store, Content: a.Content, Jobs: a.Writes, Session: a.Session, Limits: drafts.DefaultLimits, Log: log,
	}
	a.Phone = &phone.Links{Config: a.Config, Drafts: a.Drafts, Content: a.Content, Log: log}
	a.Drafts.OnDiscard = a.Phone.Revoke
	a.Analytics.OnListed.Store(new(a.Drafts.MatchNotes))
}

// InitReaders creates the account's services that read the site. The tests in test/model call it with a fake site.
func (a *Account) InitReaders(p reads.Parts, notifications inbox.Site) {
	a.store, a.Reads = p.Store, reads.New(p)
	a.Library, a.Analytics = a.Reads.Library, a.Reads.Analytics
	a.Inbox = &inbox.Service{Store: p.Store, Session: p.Session, Site: notifications, Reads: a.Reads}
	a.Backups = backup.New(a.Reads)
}

// Close lets the running job finish, ends any login in progress, and closes the browser and the database.
func (a *Account) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), finishTimeout)
	defer cancel()
	a.Phone.Close()
	a.Writes.Close(ctx)
	return a.closeServices()
}

func (a *Account) closeServices() error {
	a.Backups.Close()
	a.Session.Close()
	return errors.Join(a.Content.Close(), a.Clients.Close(), a.libraries.Close(), a.store.Close())
}

// Busy reports whether stopping the daemon would interrupt the user.
func (a *Account) Busy() bool {
	return a.Session.Busy() || a.Writes.HasPendingJobs() || a.Backups.Busy() || a.Phone.HasLiveLinks()
}

// Idle reports whether there is nothing to do and the browser has closed.
func (a *Account) Idle() bool { return !a.Busy() && a.Writes.Idle() && !a.Session.BrowserRunning() }

// Scope holds the settings of one operation.
type Scope struct {
	Policy config.Policy
	// Offline is set for an operation that does not contact the site.
	Offline bool
	// Warn, if set, receives the operation's warnings.
	Warn func(...messages.Text)
}

// Begin starts an operation, and returns a context with the caller's budgets (rate limits) and library setting.
// It first imports cookies.json if that file has changed, so that the login cannot change during the operation.
func (a *Account) Begin(ctx context.Context, s Scope) (context.Context, error) {
	if s.Warn == nil {
		s.Warn = func(...messages.Text) {}
	}
	ctx = guard.WithBudgets(ctx, s.Policy.Budgets)
	ctx = xhs.WithWarnings(library.WithMode(ctx, s.Policy.Library), s.Warn)
	if s.Offline {
		return ctx, nil
	}
	imported, err := a.Session.ImportNodeJSCookies(ctx)
	if !imported.Warning.IsZero() {
		s.Warn(imported.Warning)
	}
	return ctx, err
}

// Name returns the account's name together with the nickname of the user who was last logged in.
func (a *Account) Name() xhs.Account {
	userID, _ := a.Session.LastUser()
	return xhs.Account{Name: a.Config.Account, Nickname: a.Session.NicknameOf(userID)}
}

// ResultBuilder returns the builder of results for a caller. A suggested command gets this account's flags, such as --account.
func (a *Account) ResultBuilder(caller protocol.Caller) protocol.ResultBuilder {
	audience := caller.Audience
	audience.Flags = a.Config.Audience.Flags
	return protocol.ResultBuilder{Audience: audience, Footer: protocol.Footer{Warnings: caller.Warnings, Sandbox: a.Config.Sandbox}}
}
