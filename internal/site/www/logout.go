package www

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// LogOut logs out through the site's menu, and reports whether the session on the server has ended.
func (d *Driver) LogOut(ctx context.Context) (ended bool, err error) {
	p, done, err := d.env.Open(ctx, func(ctx context.Context, p *site.Page) error { return p.Dismiss(ctx) })
	if err != nil {
		return false, err
	}
	defer done()
	state, err := d.load(ctx, p, d.HomeURL())
	if err != nil {
		return false, err
	}
	if viewer := state.Viewer(); viewer.Known && !viewer.LoggedIn {
		return true, nil
	}

	step := messages.New("logging out")
	t := &d.table.Login
	oldDocument := p.Document().Mark
	if err := p.AwaitReady(ctx); err != nil {
		return false, err
	}
	if err := p.Reveal(ctx, step, p.ClickOpener(ctx, step, t.Menu), t.LogOut); err != nil {
		return false, err
	}
	if err := p.ClickWhenReady(ctx, step, t.LogOut); err != nil {
		return false, err
	}
	return p.AwaitUpdate(ctx, func() (bool, error) {
		if document := p.Document(); document.Mark != oldDocument {
			state, _ := wire.StateOfDocument(document.Body)
			return !state.Viewer().LoggedIn, nil
		}
		return p.IsVisible(ctx, t.Dialog)
	})
}
