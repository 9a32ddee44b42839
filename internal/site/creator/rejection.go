package creator

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
)

// rejectionReader reads why notes were rejected, from the dialogs of an open note manager.
type rejectionReader struct {
	*site.Page
	d *Driver
	// list is nil if the page must be loaded again.
	list *noteList
	// isInRejectedTab is set while the note manager's own tab for rejected notes is selected.
	isInRejectedTab bool
	// hasLeftList is set once the page may no longer show the list of all notes. The driver's cached list is then invalid.
	hasLeftList bool
}

// readAll sets each note's RejectReason. It stops at the first error, and only logs that error unless it is fatal.
func (r *rejectionReader) readAll(ctx context.Context, notes []xhs.OwnNote) error {
	for i, note := range notes {
		reason, err := r.read(ctx, note)
		if reason != "" {
			notes[i].RejectReason = reason
		}
		if site.IsFatal(err) {
			return err
		}
		if err != nil {
			r.d.env.Log.Warn("reading the reason of a rejection", "error", err)
			r.hasLeftList = true
			break
		}
	}
	return nil
}

func (r *rejectionReader) read(ctx context.Context, note xhs.OwnNote) (string, error) {
	step := messages.New("reading why a note was rejected")
	t := &r.d.table.Rejection
	link, err := r.linkOf(ctx, step, note)
	if err == nil {
		err = r.Charge(ctx)
	}
	if err == nil {
		err = r.Reveal(ctx, step, r.ClickOpener(ctx, step, link), t.Dialog)
	}
	if err != nil {
		return "", err
	}
	// The dialog can open before its text has arrived, and show only the note's title meanwhile.
	var reason string
	settleTime := r.OptionalUpdateTimeout() / 10
	hasSettled := staysTrueFor(settleTime, func() (bool, error) {
		found, err := r.FindEach(ctx, t.Dialog, t.Controls.In(t.Dialog))
		if err != nil || len(found[0]) == 0 {
			return false, err
		}
		dialog, controls := found[0][0], found[1]
		previousReason := reason
		reason = reasonIn(dialog.Text, controls, t.Heading)
		withoutTitle := strings.Replace(reason, xhs.CollapseSpaces(note.Title), "", 1)
		hasWords := strings.ContainsFunc(withoutTitle, unicode.IsLetter)
		return hasWords && reason == previousReason && !r.IsBusy(), nil
	})
	err = r.Expect(ctx, step, hasSettled, "the dialog stays empty")
	if err != nil {
		return "", err
	}
	return reason, r.closeDialog(ctx)
}

// reasonIn returns a dialog's text without its heading and the labels of its controls.
func reasonIn(dialog string, controls []browser.Element, headings site.Phrases) string {
	if heading, ok := headings.FindIn(dialog); ok {
		dialog = strings.Replace(dialog, heading, "", 1)
	}
	// The reason may contain the same words as a button. The buttons come last, so remove only the last occurrence.
	for _, control := range slices.Backward(controls) {
		if at := strings.LastIndex(dialog, control.Text); at >= 0 {
			dialog = dialog[:at] + dialog[at+len(control.Text):]
		}
	}
	return xhs.CollapseSpaces(dialog)
}

// linkOf finds the link to a note's dialog. The site may show the link only in the tab of rejected notes.
func (r *rejectionReader) linkOf(ctx context.Context, step messages.Text, note xhs.OwnNote) (_ site.Control, err error) {
	t := &r.d.table.Rejection
	if r.list == nil {
		r.list, err = r.d.openManager(ctx, r.Page)
		r.isInRejectedTab = false
	}
	if err != nil {
		return site.Control{}, err
	}
	position, err := r.list.seek(ctx, r.Page, note.ID)
	if err == nil && position < 0 {
		err = r.Unexpected(ctx, step, "the tab of rejected notes does not list the note")
	}
	if err != nil {
		return site.Control{}, err
	}
	card, err := r.d.cardOf(ctx, r.Page, note, position)
	if err == nil {
		err = r.HoverWhenReady(ctx, step, card)
	}
	if err != nil {
		return site.Control{}, err
	}
	if hasLink, err := r.IsVisible(ctx, t.Link.In(card)); hasLink || r.isInRejectedTab || err != nil {
		return t.Link.In(card), err
	}
	// The card has no link here, so switch to the tab of rejected notes and look again.
	r.list = r.d.newNoteList(r.Page, r.Mark())
	r.isInRejectedTab = true
	r.hasLeftList = true
	if _, err := r.ClickToLoad(ctx, step, t.Tab, r.list.BatchRequested(r.Page)); err != nil {
		return site.Control{}, err
	}
	if err := r.list.Receive(ctx, r.Page); err != nil {
		return site.Control{}, err
	}
	return r.linkOf(ctx, step, note)
}

// closeDialog dismisses the dialog without clicking any button that could appeal the rejection or edit the note.
// If the dialog stays open, the page is loaded again for the next note.
func (r *rejectionReader) closeDialog(ctx context.Context) error {
	dialog := r.d.table.Rejection.Dialog
	isClosed, err := r.RetryUntil(ctx, func(int) error {
		if isClicked, err := r.d.tryClosing(ctx, r.Page, dialog); isClicked || err != nil {
			return err
		}
		return r.Press(ctx, browser.Escape)
	}, r.Hidden(ctx, dialog))
	if !isClosed {
		r.list = nil
		r.hasLeftList = true
	}
	return err
}
