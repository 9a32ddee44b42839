// Package creator drives the creator site: it publishes, lists, edits and deletes the user's notes, and reads their statistics.
package creator

import (
	"context"
	"slices"
	"sync"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
)

// Driver operates the creator site, whose session is separate from the main site's.
type Driver struct {
	env *site.Env
	// table holds the site's selectors, endpoints and phrases.
	table *site.SelectorTable
	// owner returns the user who is logged in on the main site.
	owner func() xhs.Identity
	// checkMainLogin checks the login on the main site, and fails if nobody is logged in there.
	checkMainLogin func(context.Context) error

	noteFigureCursors site.Cursors[xhs.NoteReading]

	mu       sync.Mutex
	signedIn *bool
	// cachedList is the list of the user's notes that was loaded last, or nil.
	cachedList *noteList
	// listChangeCount counts the times that the list of notes may have changed.
	listChangeCount int
}

func New(env *site.Env, owner func() xhs.Identity, checkMainLogin func(context.Context) error) *Driver {
	return &Driver{env: env, table: env.Table, owner: owner, checkMainLogin: checkMainLogin}
}

// SignedIn reports whether the creator site accepted the session on the last visit. It returns nil before the first visit.
func (d *Driver) SignedIn() *bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.signedIn
}

// Forget drops what the driver remembers about the user. Call it when another user logs in.
func (d *Driver) Forget() {
	d.dropCachedList()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.signedIn = nil
	d.noteFigureCursors.Forget()
}

func (d *Driver) address(path string) string {
	return "https://creator." + d.env.Site().Domain() + path
}

func (d *Driver) visitInNewTab(ctx context.Context, path string, work func(*site.Page) error) error {
	return d.env.InNewTab(ctx, d.watch, func(p *site.Page) error {
		return d.visit(ctx, p, path, func() error { return work(p) })
	})
}

// expectNoDialog fails if a dialog stays open, and quotes the dialog's text. It never clicks in an unknown dialog, and never accepts terms.
func (d *Driver) expectNoDialog(ctx context.Context, p *site.Page, step messages.Text) error {
	var dialogs []browser.Element
	// A dialog that the driver opened may still be fading out, and an onboarding tip may be rendered as a dialog.
	closed, err := p.AwaitOptionalUpdate(ctx, func() (_ bool, err error) {
		err = p.Dismiss(ctx)
		if err == nil {
			dialogs, err = p.Find(ctx, d.table.Creator.Dialog)
		}
		return len(dialogs) == 0, err
	})
	if closed || err != nil {
		return err
	}
	if err := d.failOnTermsDialog(ctx, p); err != nil {
		return err
	}
	return p.Unexpected(ctx, step, "an unexpected dialog says “%s”", dialogs[0].Text)
}

// tryClosing clicks the dialog's close icon, or a button that only dismisses the dialog. It does nothing if there is neither.
func (d *Driver) tryClosing(ctx context.Context, p *site.Page, dialog site.Control) (isClicked bool, _ error) {
	t := &d.table.Creator
	found, err := p.FindEach(ctx, t.Cross.In(dialog), t.Button.In(dialog))
	if err != nil {
		return false, err
	}
	closeIcons, buttons := found[0], found[1]
	if len(closeIcons) > 0 {
		return p.TryClick(ctx, t.Cross.In(dialog))
	}
	if i := slices.IndexFunc(buttons, func(button browser.Element) bool { return t.Dismissals.Match(button.Text) }); i >= 0 {
		return p.TryClick(ctx, t.Button.In(dialog).At(i+1))
	}
	return false, nil
}

// withExactText returns a control for the elements that have exactly this text. It looks at the given control and everything inside it.
func withExactText(control site.Control, text string) site.Control {
	control.CSS = ":is(" + control.CSS + "), :is(" + control.CSS + ") *"
	return control.Labelled(xhs.CollapseSpaces(text))
}

// equalCollapsed compares two texts after collapsing their spaces.
func equalCollapsed(a, b string) bool { return xhs.CollapseSpaces(a) == xhs.CollapseSpaces(b) }
