package www

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/site"
)

// InspectHome inspects the page that [Driver.Status] left open for a logged-in user.
func (d *Driver) InspectHome(ctx context.Context, inspection *site.Inspection) error {
	t := d.table
	want := site.Expectation{Shown: []any{&t.WWW.Cards, &t.WWW.Content, &t.Login.Menu}}
	return d.inspect(ctx, inspection, tabForStatus, messages.New("checking the home page"), want)
}

// InspectSearch inspects the page that [Driver.Search] left open.
func (d *Driver) InspectSearch(ctx context.Context, inspection *site.Inspection) error {
	t := d.table
	want := site.Expectation{Shown: []any{&t.Search.Request, &t.WWW.Cards, &t.Filters.Open}}
	return d.inspect(ctx, inspection, tabForList, messages.New("checking the search page"), want)
}

// InspectNote inspects the page that [Driver.Note] left open.
func (d *Driver) InspectNote(ctx context.Context, noteID string, inspection *site.Inspection) error {
	t, tab := &d.table.Note, d.cache().notes.tabFor(noteID)
	return d.inspect(ctx, inspection, tab.name, messages.New("checking the note's page"), site.Expectation{
		Shown:       []any{&t.Scroller, &t.Comments, &d.table.React.Heart, &d.table.React.Star},
		MayBeHidden: []any{&t.CommentEditor, &t.Send},
	})
}

func (d *Driver) inspect(ctx context.Context, inspection *site.Inspection, tab string, step messages.Text, want site.Expectation) error {
	return d.env.Use(ctx, tab, d.watch, func(p *site.Page) error { return inspection.Check(ctx, p, step, want) })
}
