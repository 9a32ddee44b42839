// Package site holds the code shared by the drivers of the main site and the creator site: the selectors and
// endpoints of the site's pages ([SelectorTable]), waits that end early when the page shows a failure, and paged lists.
//
// A write is a change on the site, such as a post, a comment or a like. [Page.Submit] sends every write,
// except those that [Page.HandOver] leaves to the user.
package site

import (
	"context"
	"log/slog"
	"net/url"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/wire"
)

// RecordedURLPatterns holds the URL patterns of the page's own API calls, for [browser.Options].
var RecordedURLPatterns = []string{"*/api/*", "*/web_api/*"}

// IsAllowedURL reports whether the account's browser may load an address as a page.
func IsAllowedURL(address *url.URL) bool {
	_, isSiteHost := xhs.SiteOf(address.Hostname())
	return isSiteHost || wire.IsShortLink(address)
}

// Env holds what the drivers share, and gives them pages to work on.
type Env struct {
	Browser *browser.Browser
	// Table holds the selectors, endpoints and phrases of the site's pages.
	Table *SelectorTable
	// Site returns the deployment that the account belongs to: xiaohongshu.com or rednote.com.
	Site func() xhs.Site
	// Timeout bounds each wait for the site.
	Timeout time.Duration
	// EvidenceDir receives captures of pages that were not as expected.
	EvidenceDir string
	Supervisor  Supervisor
	Log         *slog.Logger
}

// Supervisor controls the drivers' access to the site.
type Supervisor interface {
	// Admit counts a request against the account's budgets, or returns an error that says why the request is not allowed.
	Admit(ctx context.Context, cost ...xhs.Activity) error
	// Finish handles an operation's result before other work can use the tab, and returns the error to report.
	// Finish calls release when the tab is no longer needed.
	Finish(ctx context.Context, p *Page, release func(), err error) error
}

// ErrOtherUser returns the error for a write that was requested for a user who is no longer logged in.
func ErrOtherUser() error {
	return xhs.Errorf(xhs.LoginRequired, "this change was requested for an account that is no longer logged in; nothing was sent").
		Because(xhs.ReasonOtherUser).Then("Check with %v, and make the call again if it is meant for this account.", messages.Status)
}

// Watch runs during waits. It returns an error if waiting is pointless, for example after a logout.
type Watch func(context.Context, *Page) error

// Use runs fn on the named tab. The tab keeps its page between uses.
func (e *Env) Use(ctx context.Context, name string, watch Watch, fn func(*Page) error) error {
	// Admit is called twice. The first call avoids starting a browser for work that is not allowed. The second call stops
	// the work if, while it waited for the tab, another operation got a warning from the site (see [xhs.IsSiteWarning]).
	if err := e.Supervisor.Admit(ctx); err != nil {
		return err
	}
	return e.Browser.Use(ctx, name, func(tab *browser.Tab) error {
		if err := e.Supervisor.Admit(ctx); err != nil {
			return err
		}
		p := e.newPage(tab, watch)
		err := p.withEvidence(ctx, p.withStep(fn(p)))
		if err != nil && p.hasSetGate && !needsUser(err) {
			// The page may retry a write that the gate blocked. Unload the page, since the gate would be gone if this process died.
			p.Unload()
		}
		return e.Supervisor.Finish(ctx, p, e.Browser.KeepOpen(), err)
	})
}

// InNewTab runs fn on a new tab, so that other work can continue meanwhile.
func (e *Env) InNewTab(ctx context.Context, watch Watch, fn func(*Page) error) error {
	if err := e.Supervisor.Admit(ctx); err != nil {
		return err
	}
	p, closeTab, err := e.Open(ctx, watch)
	if err != nil {
		return err
	}
	return e.Supervisor.Finish(ctx, p, closeTab, p.withEvidence(ctx, p.withStep(fn(p))))
}

// Isolated runs fn on an isolated tab with only the given cookies, and returns the tab's final cookies.
// The site's responses there are not about the account, so the result is not passed to [Supervisor.Finish].
func (e *Env) Isolated(ctx context.Context, cookies []xhs.Cookie, watch Watch, fn func(*Page) error) ([]xhs.Cookie, error) {
	return e.Browser.InIsolatedTab(ctx, cookies, func(tab *browser.Tab) error {
		p := e.newPage(tab, watch)
		return p.withStep(fn(p))
	})
}

// Read is like Use, for read-only work. It retries once if the tab or the browser is lost.
func (e *Env) Read(ctx context.Context, name string, watch Watch, fn func(*Page) error) error {
	err := e.Use(ctx, name, watch, fn)
	if xhs.ReasonOf(err) == xhs.ReasonBrowserLost && ctx.Err() == nil {
		return e.Use(ctx, name, watch, fn)
	}
	return err
}

// Open returns a page in a new tab. The caller must call closeTab.
func (e *Env) Open(ctx context.Context, watch Watch) (page *Page, closeTab func(), err error) {
	tab, closeTab, err := e.Browser.Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	return e.newPage(tab, watch), closeTab, nil
}

func (e *Env) newPage(tab *browser.Tab, watch Watch) *Page {
	return &Page{Tab: tab, env: e, Watch: watch, StartMark: tab.Mark(), refusals: map[browser.Mark]error{}}
}
