package creator

import (
	"context"
	"strings"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

func (d *Driver) Delete(ctx context.Context, choice NoteChoice, attempt xhs.Attempt) (note xhs.OwnNote, err error) {
	attempt.Step(messages.New("finding the note"), progressFindNote)
	defer d.dropCachedList()
	err = d.env.InNewTab(ctx, d.watch, func(p *site.Page) (err error) {
		var position int
		note, position, err = d.locate(ctx, p, choice)
		if err != nil {
			return err
		}
		return d.delete(ctx, p, note, position, attempt)
	})
	return note, err
}

func (d *Driver) delete(ctx context.Context, p *site.Page, note xhs.OwnNote, position int, attempt xhs.Attempt) error {
	attempt.Step(messages.New("opening the delete dialog"), progressDeleteDialog)
	if err := d.openDeleteDialog(ctx, p, note, position); err != nil {
		return err
	}
	t := &d.table.Manager
	_, err := p.Submit(ctx, attempt, site.Submission{
		Step: messages.New("deleting"), Button: t.Confirm.In(t.Dialog), Request: t.Remove,
		Intent: xhs.Intent{NoteID: note.ID, Title: note.Title},
		Check: func(parameters []byte) error {
			if sent, _ := wire.ReadWriteTarget(parameters); sent.NoteID != note.ID {
				return xhs.Errorf(xhs.SiteChanged, "the page was about to delete note %q instead of %s, so the request was stopped; "+
					"nothing was deleted", sent.NoteID, note.ID).
					Then("Delete it in the app, and report this.")
			}
			return nil
		},
	})
	return err
}

// openDeleteDialog also makes sure that the dialog names the note.
func (d *Driver) openDeleteDialog(ctx context.Context, p *site.Page, note xhs.OwnNote, position int) error {
	step := messages.New("opening the delete dialog")
	t := &d.table.Manager
	if err := d.expectNoDialog(ctx, p, step); err != nil {
		return err
	}
	card, err := d.cardOf(ctx, p, note, position)
	if err != nil {
		return err
	}
	if err := p.HoverWhenReady(ctx, step, card); err != nil {
		return err
	}
	isDisabled, err := p.IsVisible(ctx, t.DeleteOff.In(card))
	if err != nil {
		return err
	}
	if isDisabled {
		return xhs.Errorf(xhs.Refused, "the site does not offer to delete this note now (it is %s)", note.Review).
			Then("Try again once its review is over.")
	}
	since := p.Mark()
	_, err = p.ChooseFromMenu(ctx, step, p.HoverOpener(ctx, step, card), t.Delete.In(card), func() (bool, error) {
		requested := p.HasRequested(since, t.Permit.Matches)
		shown, err := p.IsVisible(ctx, t.Dialog)
		return requested || shown, err
	})
	if err != nil {
		return err
	}
	var dialogs []browser.Element
	err = p.Wait(ctx, step, func() (_ bool, err error) {
		// The page may first ask the server whether the note can be deleted. If the answer is no, no dialog opens.
		if response, _ := p.FirstRequest(since, t.Permit.Matches); response.Done {
			if _, err := site.ResponseData(response); xhs.IsKind(err, xhs.Refused) {
				return false, xhs.WithDelivery(xhs.RefusedBySite, err)
			}
		}
		dialogs, err = p.Find(ctx, t.Dialog)
		return len(dialogs) > 0, err
	})
	if err == nil && !d.quotesTitle(dialogs[0].Text, note.Title) {
		return p.Unexpected(ctx, step, "the dialog says “%s”, which is not about “%s”; nothing was deleted", dialogs[0].Text, note.Title)
	}
	return err
}

// quotesTitle reports whether the dialog names the title. The dialog shows only the title's first ten characters, in 《》.
func (d *Driver) quotesTitle(dialogText, title string) bool {
	_, quoted, _ := strings.Cut(dialogText, "《")
	quoted = quoted[:max(0, strings.LastIndex(quoted, "》"))]
	if title == "" {
		return d.table.Manager.Untitled.Match(dialogText)
	}
	title = xhs.CollapseSpaces(title)
	quoted = strings.TrimSpace(quoted)
	for _, ellipsis := range []string{"", "...", "…"} {
		// A cut through an emoji leaves U+FFFD.
		prefix := strings.TrimRight(strings.TrimSuffix(quoted, ellipsis), " \ufffd")
		// The site counts UTF-16 units, so the quote can be as short as four whole emoji.
		const minQuotedRunes = 4
		isShortenedTitle := strings.HasPrefix(title, prefix) && len([]rune(prefix)) >= minQuotedRunes
		if prefix == title || isShortenedTitle {
			return true
		}
	}
	return false
}
