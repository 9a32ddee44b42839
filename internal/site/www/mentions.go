package www

import (
	"context"
	"slices"
	"strings"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// typeComment enters a comment at the caret, and picks each mentioned user from the comment box's list.
func (d *Driver) typeComment(ctx context.Context, p *site.Page, step messages.Text, c NewComment) error {
	placed, _ := post.FindMentions(c.Text, c.Mentions) // If a mention is not in the text, checkCommentRequest blocks the request later.
	offset := 0
	for _, mention := range placed {
		if before := c.Text[offset:mention.At]; before != "" {
			if err := p.Insert(ctx, before); err != nil {
				return err
			}
		}
		if err := d.pickMention(ctx, p, step, mention.Mention); err != nil {
			return err
		}
		// The box puts a space after a mention, so skip the text's own space.
		offset = mention.End()
		if strings.HasPrefix(c.Text[offset:], " ") {
			offset++
		}
	}
	if offset == len(c.Text) {
		return nil
	}
	return p.Insert(ctx, c.Text[offset:])
}

// pickMention inserts a mention and leaves the caret after it. Nicknames are not unique, so the row is chosen by the user's position
// in the site's response.
func (d *Driver) pickMention(ctx context.Context, p *site.Page, step messages.Text, wanted post.Mention) error {
	t, box := &d.table.Mentions, d.table.Note.CommentEditor
	earlierMentions, err := p.Find(ctx, t.CommentNode.In(box))
	if err != nil {
		return err
	}
	offered, err := d.searchMention(ctx, p, step, wanted)
	if err != nil {
		return err
	}
	position := slices.Index(offered, wanted.User)
	if position < 0 {
		return xhs.Invalid(xhs.Problemf("mentions", "the comment box does not offer %v", wanted.Label())).
			Then("Leave the user out of mentions, or post the comment in the app; nothing was sent.")
	}
	row := t.CommentRow.At(position + 1) // At counts from 1.
	err = p.Expect(ctx, step, func() (bool, error) {
		// The rows of the previous list may still be showing.
		rows, err := p.Find(ctx, t.CommentRow)
		if err != nil || len(rows) != len(offered) || !strings.Contains(rows[position].Text, xhs.CollapseSpaces(wanted.Nickname)) {
			return false, err
		}
		return p.TryClick(ctx, row)
	}, "the list has no row for the user that the site found")
	if err != nil {
		return err
	}
	return p.Expect(ctx, step, func() (bool, error) {
		nodes, err := p.Find(ctx, t.CommentNode.In(box))
		if err != nil || len(nodes) <= len(earlierMentions) {
			return false, err
		}
		return p.CaretToEnd(ctx, box)
	}, "the comment box did not insert the mention")
}

// searchMention opens the list of users to mention, and searches for the nickname unless the list already has the wanted user.
// It returns the ids of the users in the final list, in the order of its rows.
func (d *Driver) searchMention(ctx context.Context, p *site.Page, step messages.Text, wanted post.Mention) ([]string, error) {
	t := &d.table.Mentions
	// Only pressing the @ key opens the list. Inserting @ as text does not.
	beforeKeyPress := p.Mark()
	if err := p.Press(ctx, browser.AtSign); err != nil {
		return nil, err
	}
	// Wait for the list that @ itself opens, or it could arrive late and replace the search results.
	_, err := p.AwaitOptionalUpdate(ctx, func() (bool, error) {
		if p.LastRequest(beforeKeyPress, t.CommentList.Matches).Done {
			return true, nil
		}
		return p.IsVisible(ctx, t.CommentRow)
	})
	initialList, _ := site.ResponseData(p.LastRequest(beforeKeyPress, t.CommentList.Matches)) // On an error, the search below still runs.
	if offered := wire.OfferedUserIDs(initialList); slices.Contains(offered, wanted.User) {
		return offered, err
	}
	keyword, _, _ := strings.Cut(xhs.CollapseSpaces(wanted.Nickname), " ")
	if err == nil {
		err = p.Insert(ctx, keyword)
	}
	if err != nil {
		return nil, err
	}
	response, err := p.AwaitLastResponse(ctx, step, beforeKeyPress, func(x browser.Exchange) bool {
		return t.CommentSearch.Matches(x) && wire.HasParameterValue(wire.MergeParameters(x.URL.Query(), x.RequestBody), keyword)
	})
	if err != nil {
		return nil, err
	}
	data, err := site.ResponseData(response)
	return wire.OfferedUserIDs(data), err
}
