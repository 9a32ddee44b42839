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

// watch returns an error if the page shows a failure, such as a logout, a captcha or a deleted note.
// It checks the most reliable signs first: the URL, then the login dialog, API responses and page text.
func (d *Driver) watch(ctx context.Context, p *site.Page) error {
	if err := wire.FailureOfURL(p.URL()); err != nil {
		return err
	}
	if err := d.checkLoginDialog(ctx, p); err != nil {
		return err
	}
	if err := p.FirstRefusal(d.usesLogin); err != nil {
		return err
	}
	return d.checkNotices(ctx, p)
}

// usesLogin reports whether the request goes to a host that uses the main site's login.
func (d *Driver) usesLogin(x browser.Exchange) bool {
	return slices.ContainsFunc(d.table.WWW.APIHosts.Any, func(prefix string) bool { return strings.HasPrefix(x.URL.Host, prefix) })
}

// watchAsGuest is like [Driver.watch], for a page that guests may read. It checks the page's notices first,
// since a guest's login dialog would otherwise hide the real error, such as a deleted note.
func (d *Driver) watchAsGuest(ctx context.Context, p *site.Page) error {
	if err := wire.FailureOfURL(p.URL()); err != nil {
		return err
	}
	if err := d.checkNotices(ctx, p); err != nil {
		return err
	}
	return d.watch(ctx, p)
}

// checkLoginDialog returns an error that says why the user is logged out, if the page shows the login dialog.
func (d *Driver) checkLoginDialog(ctx context.Context, p *site.Page) error {
	found, err := p.FindEach(ctx, d.table.Login.Dialog, d.table.Login.Reason)
	if err != nil {
		return err
	}
	dialogs, reasons := found[0], found[1]
	if len(dialogs) == 0 {
		return nil
	}
	dialog, reason := browser.JoinText(dialogs), browser.JoinText(reasons)
	if phrase, ok := d.table.WWW.Displaced.FindIn(dialog); ok {
		return wire.ErrLoggedInElsewhere(passageOrPhrase(reason, phrase))
	}
	// If a rejected request opened the dialog, that request's response says more.
	if cause := p.FirstRefusal(d.usesLogin); xhs.IsKind(cause, xhs.LoginRequired) {
		return cause
	}
	return wire.ErrLoggedOut(reason)
}

// checkNotices looks for the site's error phrases only where a note's author cannot have written them: in dialogs and
// notices, or on a page with no notes.
func (d *Driver) checkNotices(ctx context.Context, p *site.Page) error {
	t := &d.table.WWW
	bodyWithoutNotes := site.Control{CSS: "body:not(:has(" + t.Content.CSS + "))"}
	found, err := p.FindEach(ctx, t.Alert, t.Notice, t.Toast, bodyWithoutNotes, t.CookieConsent)
	if err != nil {
		return err
	}
	alerts, notices, toasts, bodies, cookieBanners := found[0], found[1], found[2], found[3], found[4]
	alert, notice := browser.JoinText(alerts), browser.JoinText(notices)
	toast, body := browser.JoinText(toasts), browser.JoinText(bodies)
	if len(cookieBanners) > 0 {
		// The banner can cover controls, so close it. The notices are left for the next call.
		return p.Dismiss(ctx)
	}
	if t.Banned.Match(alert) {
		return wire.ErrBanned(alert)
	}
	if phrase, ok := t.SearchCap.FindIn(alert + toast); ok {
		return wire.ErrSearchCap(passageOrPhrase(alert+toast, phrase))
	}
	if keyword := p.URL().Query().Get("keyword"); keyword != "" {
		// A search page repeats the keyword and suggests similar ones, which could match an error phrase.
		// So the only phrase to look for in its body is the search limit. The other phrases are about a single note anyway.
		if phrase, ok := t.SearchCap.FindIn(notice + " " + body); ok && !strings.Contains(keyword, phrase) {
			return wire.ErrSearchCap(passageOrPhrase(notice, phrase))
		}
		body = ""
	}
	for _, failure := range []struct {
		phrases  site.Phrases
		newError func(string) *xhs.Error
	}{{t.SearchCap, wire.ErrSearchCap}, {t.AppOnly, wire.ErrAppOnly}, {t.Gone, wire.ErrGone}} {
		if phrase, ok := failure.phrases.FindIn(notice + " " + body); ok {
			return failure.newError(passageOrPhrase(notice, phrase))
		}
	}
	if p.Document().Status == http.StatusNotFound {
		return wire.ErrGone("")
	}
	return nil
}

// passageOrPhrase chooses the text to quote in an error: the passage if it contains the phrase, or else the phrase.
func passageOrPhrase(passage, phrase string) string {
	if strings.Contains(passage, phrase) {
		return passage
	}
	return phrase
}
