// Package site is what the drivers of the two sites share: the table of
// controls and requests, waits that watch for failure, and paged lists.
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

// Recorded are the addresses of the page's own API calls, for [browser.Options].
var Recorded = []string{"*/api/*", "*/web_api/*"}

// Visitable reports whether the account's browser may load an address as a page.
func Visitable(address *url.URL) bool {
	_, ours := xhs.SiteOf(address.Hostname())
	return ours || wire.IsShort(address)
}

// Env is what a driver works with.
type Env struct {
	Browser *browser.Browser
	Table   *Table
	// Site returns the deployment that the account belongs to.
	Site func() xhs.Site
	// Timeout bounds each wait for the site.
	Timeout time.Duration
	// EvidenceDir receives captures of pages that were not as expected.
	EvidenceDir string
	Supervisor  Supervisor
	Log         *slog.Logger
}

// Supervisor stands between the drivers and the site.
type Supervisor interface {
	// Admit lets something reach the site at the given cost, or says why not.
	Admit(ctx context.Context, cost ...xhs.Activity) error
	// Finish sees how work on a tab ended before other work can begin there,
	// and returns the failure to report. It calls release when it is done with the tab.
	Finish(ctx context.Context, p *Page, release func(), err error) error
}

// ErrOtherUser is the failure of a write whose author is no longer the one logged in.
func ErrOtherUser() error {
	return xhs.Errorf(xhs.LoginRequired, "the account that this write was made for is no longer the one logged in; nothing was sent").
		Because(xhs.ReasonOtherUser).Then("Check with %v, and make the call again if it is meant for this account.", messages.Status)
}

// Watch looks for a state that makes further waiting pointless, and returns it as a failure.
type Watch func(context.Context, *Page) error

// Use runs fn on the named tab.
func (e *Env) Use(ctx context.Context, name string, watch Watch, fn func(*Page) error) error {
	// The first check spares starting a browser; the second sees what the tab's last user met.
	if err := e.Supervisor.Admit(ctx); err != nil {
		return err
	}
	return e.Browser.Use(ctx, name, func(tab *browser.Tab) error {
		if err := e.Supervisor.Admit(ctx); err != nil {
			return err
		}
		p := e.page(tab, watch)
		err := p.withEvidence(ctx, p.atStep(fn(p)))
		if err != nil && !needsPerson(err) {
			// A page whose write was stopped may try again, and would get through if the daemon died.
			p.Unload()
		}
		return e.Supervisor.Finish(ctx, p, e.Browser.Hold(), err)
	})
}

// Alone runs fn on a tab of its own, so that other work goes on meanwhile.
func (e *Env) Alone(ctx context.Context, watch Watch, fn func(*Page) error) error {
	if err := e.Supervisor.Admit(ctx); err != nil {
		return err
	}
	p, done, err := e.Open(ctx, watch)
	if err != nil {
		return err
	}
	return e.Supervisor.Finish(ctx, p, done, p.withEvidence(ctx, p.atStep(fn(p))))
}

// Apart runs fn on a tab that has only the given cookies and shares nothing with the others, and returns the cookies that it ends with.
// What the site says there is not about the account, so the supervisor only counts it.
func (e *Env) Apart(ctx context.Context, cookies []xhs.Cookie, watch Watch, fn func(*Page) error) ([]xhs.Cookie, error) {
	return e.Browser.Apart(ctx, cookies, func(tab *browser.Tab) error {
		p := e.page(tab, watch)
		return p.atStep(fn(p))
	})
}

// Read is Use for work that changes nothing on the site, and so is tried once
// more if the tab or the browser is lost under it.
func (e *Env) Read(ctx context.Context, name string, watch Watch, fn func(*Page) error) error {
	err := e.Use(ctx, name, watch, fn)
	if xhs.ReasonOf(err) == xhs.ReasonBrowserLost && ctx.Err() == nil {
		return e.Use(ctx, name, watch, fn)
	}
	return err
}

// Open returns a page in a tab of the caller's own, which done closes.
func (e *Env) Open(ctx context.Context, watch Watch) (page *Page, done func(), err error) {
	tab, done, err := e.Browser.Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	return e.page(tab, watch), done, nil
}

func (e *Env) page(tab *browser.Tab, watch Watch) *Page {
	return &Page{Tab: tab, env: e, Watch: watch, Began: tab.Mark(), refusals: map[browser.Mark]error{}}
}
