package www

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/site"
)

// InspectHome inspects the page that [Driver.Status] left open for a logged-in user.
func (d *Driver) InspectHome(ctx context.Context, in *site.Inspection) error {
	t := d.table
	expected := site.Expectation{Shown: []any{&t.WWW.Cards, &t.WWW.Content, &t.Login.Menu}}
	return d.inspect(ctx, in, statusTab, messages.New("checking the home page"), expected)
}

// InspectSearch inspects the page that [Driver.Search] left open.
func (d *Driver) InspectSearch(ctx context.Context, in *site.Inspection) error {
	t := d.table
	expected := site.Expectation{Shown: []any{&t.Search.Request, &t.WWW.Cards, &t.Filters.Open}}
	return d.inspect(ctx, in, listTab, messages.New("checking the search page"), expected)
}

// InspectNote inspects the page that [Driver.Note] left open.
func (d *Driver) InspectNote(ctx context.Context, noteID string, in *site.Inspection) error {
	t := &d.table.Note
	return d.inspect(ctx, in, d.cache().notes.tabFor(noteID).name, messages.New("checking the note's page"), site.Expectation{
		Shown:       []any{&t.Scroller, &t.Comments, &d.table.React.Heart, &d.table.React.Star},
		MayBeHidden: []any{&t.CommentEditor, &t.Send},
	})
}

func (d *Driver) inspect(ctx context.Context, in *site.Inspection, tab string, step messages.Text, e site.Expectation) error {
	return d.env.Use(ctx, tab, d.watch, func(p *site.Page) error { return in.Check(ctx, p, step, e) })
}
