package www

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// watch is the driver's [site.Watch]. It checks the strongest evidence first: the address, then dialogs, replies and page text.
func (d *Driver) watch(ctx context.Context, p *site.Page) error {
	if err := wire.FailureOfURL(p.URL()); err != nil {
		return err
	}
	if err := d.checkLoginDialog(ctx, p); err != nil {
		return err
	}
	if err := p.PageRefusal(d.needsLogin); err != nil {
		return err
	}
	return d.checkNotices(ctx, p)
}

// needsLogin reports whether a request uses the main site's login.
func (d *Driver) needsLogin(x browser.Exchange) bool {
	return slices.ContainsFunc(d.table.WWW.APIHosts.Any, func(start string) bool { return strings.HasPrefix(x.URL.Host, start) })
}

// watchAsGuest is the watch for a page that guests may read. It checks the page's notices before the login dialog that covers them.
func (d *Driver) watchAsGuest(ctx context.Context, p *site.Page) error {
	if err := wire.FailureOfURL(p.URL()); err != nil {
		return err
	}
	if err := d.checkNotices(ctx, p); err != nil {
		return err
	}
	return d.watch(ctx, p)
}

// checkLoginDialog returns the reason for the logout if the page shows the login dialog.
func (d *Driver) checkLoginDialog(ctx context.Context, p *site.Page) error {
	found, err := p.FindAll(ctx, d.table.Login.Dialog, d.table.Login.Reason)
	if err != nil || len(found[0]) == 0 {
		return err
	}
	dialog, reason := browser.JoinText(found[0]), browser.JoinText(found[1])
	if phrase, ok := d.table.WWW.Displaced.In(dialog); ok {
		return wire.ErrLoggedInElsewhere(quote(reason, phrase))
	}
	// If a rejected request opened the dialog, its reply is more informative than the dialog.
	if cause := p.PageRefusal(d.needsLogin); xhs.IsKind(cause, xhs.LoginRequired) {
		return cause
	}
	return wire.ErrLoggedOut(reason)
}

// checkNotices looks for the site's error phrases only where a note's author cannot have written them: in dialogs and
// notices, or on a page with no notes.
func (d *Driver) checkNotices(ctx context.Context, p *site.Page) error {
	t := &d.table.WWW
	bodyWithoutNotes := site.Control{CSS: "body:not(:has(" + t.Content.CSS + "))"}
	found, err := p.FindAll(ctx, t.Alert, t.Notice, t.Toast, bodyWithoutNotes, t.CookieConsent)
	if err != nil {
		return err
	}
	alert, notice := browser.JoinText(found[0]), browser.JoinText(found[1])
	toast, body := browser.JoinText(found[2]), browser.JoinText(found[3])
	if consent := found[4]; len(consent) > 0 {
		return p.Dismiss(ctx)
	}
	if t.Banned.Match(alert) {
		return wire.ErrBanned(alert)
	}
	if phrase, ok := t.SearchCap.In(alert + toast); ok {
		return wire.ErrSearchCap(quote(alert+toast, phrase))
	}
	if keyword := p.URL().Query().Get("keyword"); keyword != "" {
		// A search page repeats the keyword and suggests similar ones, which could match an error phrase.
		// It is never the page of a deleted note.
		if phrase, ok := t.SearchCap.In(notice + " " + body); ok && !strings.Contains(keyword, phrase) {
			return wire.ErrSearchCap(quote(notice, phrase))
		}
		body = ""
	}
	for _, state := range []struct {
		words   site.Phrases
		failure func(string) *xhs.Error
	}{{t.SearchCap, wire.ErrSearchCap}, {t.AppOnly, wire.ErrAppOnly}, {t.Gone, wire.ErrGone}} {
		if phrase, ok := state.words.In(notice + " " + body); ok {
			return state.failure(quote(notice, phrase))
		}
	}
	if p.Document().Status == http.StatusNotFound {
		return wire.ErrGone("")
	}
	return nil
}

// quote returns the whole passage if it contains the phrase, and otherwise only the phrase.
func quote(passage, phrase string) string {
	if strings.Contains(passage, phrase) {
		return passage
	}
	return phrase
}
