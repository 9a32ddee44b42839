package account

import (
	"cmp"
	"context"
	"reflect"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

const (
	// siteCheckTimeout leaves time to answer before the front end gives up on the daemon.
	siteCheckTimeout = 48 * time.Second
	// searchKeyword is a word that always has results.
	searchKeyword = "咖啡"
)

// CheckSite compares the site's pages with the site table, which lists the URLs and controls that the drivers expect.
// As the tools would, it reads the login status, one search and one note. It also opens the empty publish page, but sends nothing.
// It goes on past a page that has changed or is missing. After any other failure, such as a lost login, it skips the remaining pages.
func (a *Account) CheckSite(ctx context.Context) (protocol.SiteCheck, error) {
	ctx, cancel := context.WithTimeout(ctx, siteCheckTimeout)
	defer cancel()
	table, err := site.LoadTable(a.Config.SiteTableFile())
	if err != nil {
		return protocol.SiteCheck{}, err
	}
	if !reflect.DeepEqual(table, a.Session.Table) {
		return protocol.SiteCheck{}, xhs.Errorf(xhs.Unavailable, "site.toml has changed since the daemon started").
			Because(xhs.ReasonTableChanged).Then("Run %v once the daemon has finished its work, and try again.", messages.Stop)
	}
	ctx, err = a.Begin(ctx, Scope{Policy: config.Policy{Library: config.KeepNothing}})
	if err != nil {
		return protocol.SiteCheck{}, err
	}

	inspection := site.Inspect(a.Session.Table)
	var pages []protocol.PageCheck
	skipRest := false
	visit := func(name string, open func() error, inspect func(context.Context, *site.Inspection) error) {
		page := protocol.PageCheck{Name: name, Skipped: skipRest}
		if !page.Skipped {
			if err := openAndInspect(open, func() error { return inspect(ctx, inspection) }); err != nil {
				page.Failure = a.Failures.RecordCall("doctor --live", err)
				skipRest = page.Failure.Kind != xhs.SiteChanged && page.Failure.Kind != xhs.NotFound
			}
		}
		pages = append(pages, page)
	}

	visit("login", func() error {
		status, err := a.Session.Status(ctx)
		err = cmp.Or(err, status.WhyUnchecked)
		if err == nil && status.Profile == nil {
			return wire.ErrLoggedOut("").Then("Run %v, and try again.", messages.LoginCommand)
		}
		return err
	}, a.Session.WWW.InspectHome)
	var searchResults reads.FeedCardPage
	visit("search", func() (err error) {
		searchResults, _, err = a.Reads.Search(ctx, searchKeyword, xhs.SearchFilters{}, xhs.PageRequest{Limit: 1})
		return err
	}, a.Session.WWW.InspectSearch)
	if len(searchResults.Items) == 0 {
		pages = append(pages, protocol.PageCheck{Name: "note", Skipped: true})
	} else {
		noteID := searchResults.Items[0].ID
		visit("note", func() error {
			_, err := a.Reads.Note(ctx, reads.Target{Text: noteID})
			return err
		}, func(ctx context.Context, inspection *site.Inspection) error {
			return a.Session.WWW.InspectNote(ctx, noteID, inspection)
		})
	}
	visit("publish page", func() error { return a.Session.ReadyCreator(ctx) }, a.Session.Creator.InspectEditor)
	check := protocol.SiteCheck{Pages: pages}
	for _, e := range inspection.Entries {
		check.Entries = append(check.Entries, protocol.TableEntry{
			Name: e.Name, State: string(e.State), Sought: e.Sought, Overridden: e.Overridden,
		})
	}
	return check, nil
}

// openAndInspect calls open and then inspect. If open fails because the site has changed, inspect still runs,
// to find the table entry that no longer matches.
func openAndInspect(open, inspect func() error) error {
	err := open()
	if err != nil && !xhs.IsKind(err, xhs.SiteChanged) {
		return err
	}
	return cmp.Or(inspect(), err)
}
