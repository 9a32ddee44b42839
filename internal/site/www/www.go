// Package www drives the main site: login, lists, notes and reactions.
package www

import (
	"context"
	_ "embed"
	"errors"
	"net/url"
	"strings"
	"sync/atomic"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// Each kind of work has its own browser tab, so that opening a note does not close a list. Notes have several tabs: see noteTabs.
const (
	tabForList    = "list"
	tabForProfile = "profile"
	tabForInbox   = "inbox"
	tabForLink    = "link"
	tabForMedia   = "media"
	tabForStatus  = "status"
)

//go:embed scripts/state.js
var stateScript browser.Script

// PageLogin is the user to whom a page was served, and the deployment (xiaohongshu.com or rednote.com) that served it.
type PageLogin struct {
	wire.Viewer
	Site xhs.Site
	// IsReplacedByOtherLogin is set if the page said that a login in another browser ended this session.
	IsDisplaced bool
}

type Driver struct {
	env *site.Env
	// table holds the site's selectors, endpoints and phrases.
	table *site.SelectorTable
	// onSession is called for every page that says who is logged in.
	onSession func(PageLogin)

	currentCache atomic.Pointer[readCache]
}

// readCache holds what the driver has read for one user. [Driver.Forget] replaces it with an empty cache for the next user.
type readCache struct {
	cards  site.Cursors[xhs.FeedCard]
	inbox  site.Cursors[xhs.Notification]
	people site.Cursors[xhs.FoundUser]
	notes  noteTabs
	// lastProfile is the header of the user profile that was opened last.
	lastProfile atomic.Pointer[xhs.Profile]
}

func New(env *site.Env, onSession func(PageLogin)) *Driver {
	d := &Driver{env: env, table: env.Table, onSession: onSession}
	d.Forget()
	return d
}

// Forget drops the cache before another user logs in.
func (d *Driver) Forget() { d.currentCache.Store(new(readCache)) }

func (d *Driver) cache() *readCache { return d.currentCache.Load() }

// address builds a link from a path and query parameters, given as name, value, name, value. It leaves out empty values.
func (d *Driver) address(path string, pairs ...string) string {
	var query []string
	for i := 0; i < len(pairs); i += 2 {
		if value := pairs[i+1]; value != "" {
			query = append(query, pairs[i]+"="+escape(value))
		}
	}
	link := url.URL{Scheme: "https", Host: "www." + d.env.Site().Domain(), Path: path, RawQuery: strings.Join(query, "&")}
	return link.String()
}

// escape escapes a query value. It writes a space as %20, which both scripts and servers decode as a space.
func escape(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }

func (d *Driver) HomeURL() string { return d.address("/explore") }

// ProfileURL is the address of a user's page, with any extra query parameters as in [Driver.address].
func (d *Driver) ProfileURL(user xhs.Ref, pairs ...string) string {
	return d.address("/user/profile/"+user.ID, append([]string{"xsec_token", user.Token, "xsec_source", user.Source}, pairs...)...)
}

func (d *Driver) NoteURL(note xhs.Ref) string {
	path := "/explore/"
	if d.env.Site() == xhs.RedNote {
		path = "/discovery/item/"
	}
	return d.address(path+note.ID, "xsec_token", note.Token, "xsec_source", note.Source)
}

// load opens a page and returns the state that the server rendered into it.
func (d *Driver) load(ctx context.Context, p *site.Page, address string, cost ...xhs.Activity) (wire.State, error) {
	if _, err := p.Load(ctx, address, cost...); err != nil {
		return wire.State{}, err
	}
	return d.readLoadedPage(p)
}

func (d *Driver) readLoadedPage(p *site.Page) (wire.State, error) {
	if err := wire.FailureOfURL(p.URL()); err != nil {
		return wire.State{}, err
	}
	// Unreadable state is not fatal: the data may still come from the page's API responses.
	state, err := wire.StateOfDocument(p.Document().Body)
	if err != nil {
		d.env.Log.Debug("reading the page's state", "error", err)
	}
	d.reportSession(p, state.Viewer())
	return state, state.Ban()
}

// loadLoggedIn is like load, for a page that requires a login.
func (d *Driver) loadLoggedIn(ctx context.Context, p *site.Page, address string) (wire.State, error) {
	state, err := d.load(ctx, p, address)
	if err != nil {
		return state, err
	}
	return state, d.requireLogin(ctx, p, state)
}

func (d *Driver) requireLogin(ctx context.Context, p *site.Page, state wire.State) error {
	if viewer := state.Viewer(); !viewer.Known || viewer.LoggedIn {
		return nil
	}
	return d.loggedOutError(ctx, p)
}

// loggedOutError waits briefly for the login dialog, which may say why the user is logged out.
func (d *Driver) loggedOutError(ctx context.Context, p *site.Page) error {
	// Wait for the page's scripts, since they open the login dialog. A timeout is not an error here: the user is logged out either way.
	if _, err := p.AwaitWithin(ctx, d.env.Timeout, func() (bool, error) { return p.IsReady(), nil }); err != nil {
		return err
	}
	failOnDialog := func() (bool, error) { return false, d.checkLoginDialog(ctx, p) }
	if _, err := p.AwaitOptionalUpdate(ctx, failOnDialog); err != nil {
		return err
	}
	return wire.ErrLoggedOut("")
}

// reportSession returns the page's session, and passes it to onSession if the page says who is logged in.
func (d *Driver) reportSession(p *site.Page, viewer wire.Viewer) PageLogin {
	deployment, _ := xhs.SiteOf(p.URL().Hostname())
	session := PageLogin{Viewer: viewer, Site: deployment}
	if viewer.Known {
		d.onSession(session)
	}
	return session
}

// stateFields maps a section of the page state, such as "user", to the fields to read.
type stateFields map[string][]string

// liveState reads the state of the running page, which includes data that arrived after the document.
func liveState(ctx context.Context, p *site.Page, wanted stateFields) (wire.State, error) {
	text, err := browser.Run[string](ctx, p.Tab, stateScript, wanted)
	if errors.Is(err, browser.ErrNavigated) {
		return wire.State{}, nil // The new page has no state yet.
	}
	if err != nil {
		return wire.State{}, err
	}
	return wire.StateOfJSON([]byte(text))
}

// viewer returns the page's current user, from three sources: the document that the server rendered, the API response about the
// current user, and [liveState]. If any of them reports a login, the user is logged in, since the others may be out of date.
func (d *Driver) viewer(ctx context.Context, p *site.Page, rendered wire.Viewer) (wire.Viewer, error) {
	if rendered.LoggedIn {
		return rendered, nil
	}
	var fromResponse wire.Viewer
	if response, ok := p.LastFinished(d.table.WWW.Me.Matches); ok {
		if data, err := site.ResponseData(response); err == nil {
			fromResponse = wire.ReadViewer(data)
		}
	}
	state, err := liveState(ctx, p, stateFields{"user": {"loggedIn", "userInfo"}})
	guest := rendered
	for _, viewer := range []wire.Viewer{fromResponse, state.Viewer()} {
		if viewer.LoggedIn {
			return viewer, nil
		}
		guest.Known = guest.Known || viewer.Known
	}
	return guest, err
}

// Status loads the home page to learn who is logged in. The cookies cannot tell, since guests have a session cookie too.
func (d *Driver) Status(ctx context.Context) (session PageLogin, err error) {
	err = d.env.Read(ctx, tabForStatus, d.watch, func(p *site.Page) (err error) {
		session, err = d.identify(ctx, p)
		return err
	})
	return session, err
}

// identify loads the home page and returns its session. Being logged out is a result here, not an error.
func (d *Driver) identify(ctx context.Context, p *site.Page) (PageLogin, error) {
	var viewer wire.Viewer
	state, err := d.load(ctx, p, d.HomeURL())
	if err == nil {
		err = p.Wait(ctx, messages.New("checking who is logged in"), func() (_ bool, err error) {
			viewer, err = d.viewer(ctx, p, state.Viewer())
			return viewer.Known, err
		})
	}
	if err == nil && !viewer.LoggedIn {
		err = d.requireLogin(ctx, p, state) // The login dialog says why the user is a guest.
	}
	if xhs.ReasonOf(err) == xhs.ReasonDisplaced {
		d.onSession(PageLogin{IsDisplaced: true})
	}
	if xhs.IsKind(err, xhs.LoginRequired) {
		viewer, err = wire.Viewer{Known: true}, nil
	}
	return d.reportSession(p, viewer), err
}

// TryCookies loads the site in an isolated tab that has only these cookies.
// It returns their session, and the cookies with the site's updates.
func (d *Driver) TryCookies(
	ctx context.Context, deployment xhs.Site, cookies []xhs.Cookie,
) (session PageLogin, updated []xhs.Cookie, err error) {
	env := *d.env
	env.Site = func() xhs.Site { return deployment }
	isolated := New(&env, func(PageLogin) {})
	updated, err = env.Isolated(ctx, cookies, isolated.watch, func(p *site.Page) (err error) {
		session, err = isolated.identify(ctx, p)
		return err
	})
	return session, updated, err
}
