package creator

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// addMention picks a user from the editor's suggestions.
// Nicknames are not unique, so only the id in the inserted node proves that the right user was picked.
func (f *form) addMention(ctx context.Context, step messages.Text, node inlineNode) error {
	mention, paragraph := *node.mention, f.paragraphAt(node.start)
	// Search by nickname, and then by user id. Each is tried twice, since a search sometimes gives no rows.
	// A space would end the search, so only the nickname's first word is typed.
	firstWord, _, _ := strings.Cut(xhs.CollapseSpaces(mention.Nickname), " ")
	for _, keyword := range []string{firstWord, mention.User, firstWord, mention.User} {
		isInserted, err := f.pickUser(ctx, step, paragraph, keyword, mention)
		if isInserted || err != nil {
			return err
		}
		if err := f.deleteBackTo(ctx, step, paragraph, f.paragraphUpTo(node.start)); err != nil {
			return err
		}
	}
	return xhs.Invalid(xhs.Problemf("mentions", "the site's editor does not offer %v", mention.Label())).
		Then("Put a space before the @ and try again, or leave the user out of mentions; nothing was posted.")
}

// pickUser searches for a keyword at the end of a paragraph, and reports whether that led to the wanted mention.
func (f *form) pickUser(ctx context.Context, step messages.Text, paragraph int, keyword string, wanted post.Mention) (bool, error) {
	before, err := f.readEditor(ctx)
	beforeTyping := f.Mark()
	if err == nil {
		err = f.appendText(ctx, step, paragraph, "@"+keyword)
	}
	if err != nil {
		return false, err
	}
	row, isOffered, err := f.rowOfUser(ctx, step, beforeTyping, keyword, wanted)
	if !isOffered || err != nil {
		return false, err
	}
	isClicked, err := f.AwaitUpdate(ctx, func() (bool, error) {
		// The rows of an earlier search may still be showing.
		rows, err := f.Find(ctx, row)
		if err != nil || len(rows) == 0 || !strings.Contains(rows[0].Text, xhs.CollapseSpaces(wanted.Nickname)) {
			return false, err
		}
		return f.TryClick(ctx, row)
	})
	if !isClicked || err != nil {
		return false, err
	}
	var after editorContent
	isInserted, err := f.AwaitUpdate(ctx, func() (_ bool, err error) {
		after, err = f.readEditor(ctx)
		return len(after.Mentions) > len(before.Mentions), err
	})
	return isInserted && after.Mentions[len(after.Mentions)-1].User == wanted.User, err
}

// rowOfUser waits for the search, and returns the row at the position that the wanted user has in the search response.
// If no search request is seen, the result is the first row with the user's nickname.
func (f *form) rowOfUser(
	ctx context.Context, step messages.Text, beforeTyping browser.Mark, keyword string, wanted post.Mention,
) (_ site.Control, isOffered bool, _ error) {
	t := &f.table.Mentions
	row := t.NoteRow
	isThisSearch := isSearchFor(t.NoteSearch, keyword)
	if isRequested, err := f.AwaitUpdate(ctx, f.RequestedSince(beforeTyping, isThisSearch)); !isRequested {
		row.Contains = xhs.CollapseSpaces(wanted.Nickname)
		isShown, _ := f.IsVisible(ctx, row) // The error is ignored: on an unreadable page, the next step fails too.
		return row.At(1), isShown, err
	}
	response, err := f.AwaitLastResponse(ctx, step, beforeTyping, isThisSearch)
	if err != nil {
		return row, false, err
	}
	data, err := site.ResponseData(response)
	if site.IsFatal(err) {
		return row, false, err
	}
	position := slices.Index(wire.OfferedUserIDs(data), wanted.User)
	return row.At(position + 1), position >= 0, nil
}

// deleteBackTo deletes from the end of a paragraph until only keptText is left.
func (f *form) deleteBackTo(ctx context.Context, step messages.Text, paragraph int, keptText string) error {
	if err := f.caretToParagraphEnd(ctx, step, paragraph); err != nil {
		return err
	}
	return f.Expect(ctx, step, func() (bool, error) {
		for {
			text, err := f.readParagraph(ctx, paragraph)
			if err != nil || utf8.RuneCountInString(text) <= utf8.RuneCountInString(keptText) {
				return true, err
			}
			if err := f.Press(ctx, browser.Backspace); err != nil {
				return false, err
			}
			if remaining, err := f.readParagraph(ctx, paragraph); err != nil || remaining == text {
				return false, err
			}
		}
	}, "the typed search text could not be deleted")
}
