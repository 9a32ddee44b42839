package www

import (
	"cmp"
	"context"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// ReadComment returns a comment and its note. It reuses the note's page if that is open.
func (d *Driver) ReadComment(ctx context.Context, ref xhs.Ref, id string) (note xhs.Note, comment xhs.SingleComment, err error) {
	tab := d.cache().notes.tabFor(ref.ID)
	err = d.env.Read(ctx, tab.name, d.watch, func(p *site.Page) error {
		alreadyOpen := tab.opened.Load()
		opened, err := d.reuseOrLoadNote(ctx, p, tab, ref)
		if err == nil {
			comment, err = d.commentOnPage(ctx, p, opened, id)
		}
		// A page that was already open may be older than the comment, so reload it and look again.
		if opened == alreadyOpen && xhs.ReasonOf(err) == xhs.ReasonNoSuchComment {
			opened, err = d.loadNote(ctx, p, tab, ref)
			if err == nil {
				comment, err = d.commentOnPage(ctx, p, opened, id)
			}
		}
		if err == nil {
			note = opened.note
		}
		return err
	})
	return note, comment, err
}

func (d *Driver) commentOnPage(ctx context.Context, p *site.Page, opened *openedNote, id string) (xhs.SingleComment, error) {
	if _, err := d.locateComment(ctx, p, opened, id); err != nil {
		return xhs.SingleComment{}, err
	}
	comment, _ := opened.findComment(id)
	return *comment, nil
}

// CheckMayDelete returns an error unless the user wrote the comment or the note.
func CheckMayDelete(userID string, note xhs.Note, comment xhs.SingleComment) error {
	if comment.UserInfo.UserID == userID || note.User.UserID == userID {
		return nil
	}
	return xhs.Errorf(xhs.NotAllowed, "the comment is another person's, under another person's note; nothing was sent").
		Because(xhs.ReasonNotOwn).Then("Only the user's own comments, and those under their own notes, can be deleted.")
}

// DeleteComment deletes a comment through the comment's menu, in which it clicks only the delete item.
func (d *Driver) DeleteComment(ctx context.Context, ref xhs.Ref, id, userID string, attempt xhs.Attempt) error {
	step := messages.New("opening the comment's menu")
	t, commentRow := &d.table.Moderation, d.commentControl(id)
	attempt.Step(messages.New("finding the comment"), 0.1)
	return d.writeOnNote(ctx, ref, userID, func(p *site.Page, opened *openedNote) error {
		comment, err := d.commentOnPage(ctx, p, opened, id)
		if err == nil {
			err = CheckMayDelete(userID, opened.note, comment)
		}
		if err != nil {
			return err
		}
		defer opened.stale.Store(true)
		attempt.Step(step, 0.6)
		// The menu button appears only on hover.
		openMenu := func(int) error {
			if err := p.HoverWhenReady(ctx, step, commentRow); err != nil {
				return err
			}
			return p.ClickWhenReady(ctx, step, t.Menu.In(commentRow))
		}
		if _, err := p.ChooseFromMenu(ctx, step, openMenu, t.Delete, p.Visible(ctx, t.Dialog)); err != nil {
			return err
		}
		_, err = p.Submit(ctx, attempt, site.Submission{
			Step: messages.New("deleting the comment"), Button: t.Confirm.In(t.Dialog),
			Request: t.Remove, Intent: xhs.Intent{CommentID: id},
			// The dialog does not quote the comment, so only the request shows which comment will be deleted.
			Check: func(body []byte) error {
				if sent, _ := wire.ReadNoteAndCommentID(body); sent != (wire.ReactionTarget{NoteID: ref.ID, CommentID: id}) {
					return xhs.Errorf(xhs.SiteChanged, "the page's request could not be confirmed to be about this comment, "+
						"so it was stopped; nothing was deleted").
						Then("Delete the comment in the app, and report this error.")
				}
				return nil
			},
		})
		return err
	})
}

// CommentReview is the result of [Driver.ReviewComments].
type CommentReview struct {
	// Count is the note's total number of comments.
	Count xhs.DisplayedCount
	// Found maps comment ids to their states. It omits a comment whose state is uncertain.
	Found map[string]xhs.CommentState
}

// ReviewComments reloads a note, and finds the state of each given comment: answered, unanswered or removed.
// If knownCount is exact and still equals the note's comment count, it reads only the first page of comments.
// After an error, the review holds what was found so far.
func (d *Driver) ReviewComments(
	ctx context.Context, ref xhs.Ref, ids []string, userID string, knownCount xhs.DisplayedCount,
) (review CommentReview, err error) {
	review.Found = map[string]xhs.CommentState{}
	err = d.reloadNote(ctx, ref, d.watch, func(p *site.Page, opened *openedNote) error {
		if opened.viewer.Known && !opened.viewer.LoggedIn {
			return d.loggedOutError(ctx, p)
		}
		if err := d.loadFirstComments(ctx, p, opened); err != nil {
			return err
		}
		review.Count = opened.note.InteractInfo.CommentCount
		_, isExact := knownCount.Exact()
		mayHaveChanged := !isExact || knownCount != review.Count
		for _, id := range ids {
			if _, thread := opened.findComment(id); thread != nil && hasReplyTo(opened.loadedReplies(thread), thread.ID, id, userID) {
				review.Found[id] = xhs.Answered
			}
		}
		// Search for the remaining comments only now, since loading more can fail or use up the account's budget of reads.
		for _, id := range ids {
			if review.Found[id] == "" && mayHaveChanged {
				state, err := d.commentState(ctx, p, opened, id, userID)
				if err != nil {
					return err
				}
				review.Found[id] = state
			}
		}
		return nil
	})
	return review, err
}

func (d *Driver) commentState(ctx context.Context, p *site.Page, opened *openedNote, id, userID string) (xhs.CommentState, error) {
	thread, err := d.locateComment(ctx, p, opened, id)
	if xhs.ReasonOf(err) == xhs.ReasonNoSuchComment {
		return xhs.Removed, nil
	}
	if err != nil {
		return "", err
	}
	replies := d.repliesTo(p, opened, *thread)
	for !hasReplyTo(replies.Items, thread.ID, id, userID) {
		if !replies.HasMore {
			return xhs.Unanswered, nil
		}
		if err := d.loadMoreReplies(ctx, p, thread.ID, replies); err != nil {
			return "", err
		}
	}
	return xhs.Answered, nil
}

// hasReplyTo reports whether replies includes the user's reply to the comment with this id.
func hasReplyTo(replies []xhs.SingleComment, rootID, id, userID string) bool {
	return slices.ContainsFunc(replies, func(r xhs.SingleComment) bool {
		target := cmp.Or(r.TargetComment, &xhs.ReplyTarget{ID: rootID}) // A reply without a target answers the top-level comment.
		return r.UserInfo.UserID == userID && target.ID == id
	})
}
