package www

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// ResolveShortLink resolves a short link. It reads the target's address from the last redirect, but blocks the request to that address.
// That saves a page load, and the target page never gets the ids of the person who shared the link.
func (d *Driver) ResolveShortLink(ctx context.Context, short string) (link wire.Link, err error) {
	err = d.env.Read(ctx, tabForLink, nil, func(p *site.Page) error {
		readTarget := func() (bool, error) {
			x, found := p.FirstRequest(p.StartMark, isShortLinkTarget)
			if found {
				link, _ = wire.LinkAt(x.URL)
			}
			return found, nil
		}
		allowAllButTarget := func(x browser.Exchange) bool { return !isShortLinkTarget(x) }
		p.SetGate(allowAllButTarget)
		_, err := p.Load(ctx, short)
		if found, _ := readTarget(); !found && err == nil {
			// The short link's own page may redirect by script. Set the gate again, since a successful Load removes it.
			p.SetGate(allowAllButTarget)
			p.Watch = func(_ context.Context, p *site.Page) error { return wire.FailureOfURL(p.URL()) }
			_, err = p.AwaitOptionalUpdate(ctx, readTarget)
		} else if found {
			// The target is known, so ignore the load error that the blocked redirect causes.
			err = nil
		}
		if link != (wire.Link{}) {
			return nil
		}
		return cmp.Or[error](err, xhs.Errorf(xhs.NotFound, "the short link leads to no note or profile; it may have expired").
			Because(xhs.ReasonDeadLink).
			Then("Have the user share it again, or find the note with a search."))
	})
	return link, err
}

// isShortLinkTarget matches the load of a note, a profile or the home page. Dead links redirect to the home page.
func isShortLinkTarget(x browser.Exchange) bool {
	if _, isSiteHost := xhs.SiteOf(x.URL.Hostname()); !x.IsDocument || !isSiteHost {
		return false
	}
	link, isLink := wire.LinkAt(x.URL)
	isNoteOrProfile := isLink && link.Short == ""
	isHomePage := slices.Contains([]string{"", "/explore"}, strings.TrimSuffix(x.URL.Path, "/"))
	return isNoteOrProfile || isHomePage
}
