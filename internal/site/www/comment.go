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

type NewComment struct {
	Note xhs.Ref `json:"note"`
	Text string  `json:"text"`
	// ReplyTo is the id of the comment being replied to, if any.
	ReplyTo string `json:"replyTo,omitempty"`
	// Mentions are in the order in which they appear in Text.
	Mentions []post.Mention `json:"mentions,omitempty"`
}

// checkUnreadableRequest handles a request whose body could not be parsed. For a note it only warns, since the page shows which
// note is the target. For a comment it rejects the request, since only the body could show which comment is the target.
func checkUnreadableRequest(commentID string, attempt xhs.Attempt) error {
	if commentID != "" {
		return xhs.Errorf(xhs.SiteChanged, "the page's request could not be read, so its target comment could not be checked. "+
			"The request was stopped; nothing was sent").Then("Do this in the app instead.")
	}
	attempt.Warn(messages.New("The page's request could not be read, so it was sent without a final check of its content."))
	return nil
}

// writeOnNote opens the note's page, checks that the given user is logged in, and then calls write to make a change on the site.
func (d *Driver) writeOnNote(ctx context.Context, ref xhs.Ref, userID string, write func(*site.Page, *openedNote) error) error {
	tab := d.cache().notes.tabFor(ref.ID)
	return d.env.Use(ctx, tab.name, d.watch, func(p *site.Page) error {
		for {
			alreadyOpen := tab.opened.Load()
			opened, err := d.reuseOrLoadNote(ctx, p, tab, ref)
			if err != nil {
				return err
			}
			err = d.checkViewer(ctx, p, opened.viewer, userID)
			if err == nil && !opened.hasFirstComments {
				// Server-rendered controls do not respond until the page's scripts have run.
				// The scripts request the comments, so wait for that request.
				_, err = awaitCommentsRequest(ctx, p, opened)
			}
			if err == nil {
				err = write(p, opened)
			}
			if err != nil {
				// Make the next job reload the page. The page may hold typed text, or show a like that the site never saved.
				opened.stale.Store(true)
			}
			// If a reused page lacks the target comment, the comment may be newer than the page, so retry on a reloaded page.
			// That is safe, since nothing has been submitted yet.
			shouldRetry := opened == alreadyOpen && xhs.ReasonOf(err) == xhs.ReasonNoSuchComment
			if !shouldRetry {
				return err
			}
		}
	})
}

// checkViewer fails if the page shows that the given user is not logged in.
// rendered is the user for whom the server rendered the page.
func (d *Driver) checkViewer(ctx context.Context, p *site.Page, rendered wire.Viewer, userID string) error {
	if err := p.AwaitReady(ctx); err != nil {
		return err
	}
	viewer, err := d.viewer(ctx, p, rendered)
	switch {
	case err != nil || !viewer.Known:
		return err
	case !viewer.LoggedIn:
		return d.loggedOutError(ctx, p)
	case viewer.UserID != userID:
		return site.ErrOtherUser()
	}
	return nil
}

func (d *Driver) PostComment(ctx context.Context, c NewComment, userID string, attempt xhs.Attempt) (id string, err error) {
	attempt.Step(messages.New("opening the note"), 0.1)
	err = d.writeOnNote(ctx, c.Note, userID, func(p *site.Page, opened *openedNote) error {
		// The page's cached comments will lack the new one.
		defer opened.stale.Store(true)
		if c.ReplyTo != "" {
			attempt.Step(messages.New("finding the comment"), 0.3)
			if _, err := d.locateComment(ctx, p, opened, c.ReplyTo); err != nil {
				return err
			}
		}
		attempt.Step(messages.New("entering the comment"), 0.6)
		if err := d.enterComment(ctx, p, c); err != nil {
			return err
		}
		data, err := p.Submit(ctx, attempt, site.Submission{
			Step: messages.New("sending the comment"), Button: d.table.Note.Send, Request: d.table.Note.PostComment,
			Check: func(body []byte) error { return checkCommentRequest(body, c, attempt) },
		})
		id = wire.ReadPostedComment(data).ID
		return err
	})
	return id, err
}

// enterComment types the comment. It never presses Enter, which may send the comment.
func (d *Driver) enterComment(ctx context.Context, p *site.Page, c NewComment) error {
	step := messages.New("entering the comment")
	t := &d.table.Note
	entered, err := p.RetryUntil(ctx, func(int) error {
		if err := d.openCommentBox(ctx, p, step, c.ReplyTo); err != nil {
			return err
		}
		return d.typeComment(ctx, p, step, c)
	}, func() (bool, error) {
		boxes, err := p.Find(ctx, t.CommentEditor)
		return c.sameText(browser.JoinText(boxes)), err
	})
	if entered || err != nil {
		return err
	}
	return p.Unexpected(ctx, step, "the box does not hold the text that was entered")
}

// openCommentBox opens the box for a comment or a reply, and selects its contents so that typing replaces them.
func (d *Driver) openCommentBox(ctx context.Context, p *site.Page, step messages.Text, replyTo string) error {
	t := &d.table.Note
	opener := t.CommentEditor
	if replyTo != "" {
		opener = d.table.Thread.Reply.In(d.commentControl(replyTo))
	} else {
		hasPrompt, err := p.IsVisible(ctx, t.CommentPrompt)
		if err != nil {
			return err
		}
		if hasPrompt {
			opener = t.CommentPrompt
		}
	}
	if err := p.ClickWhenReady(ctx, step, opener); err != nil {
		return err
	}
	return p.Expect(ctx, step, func() (bool, error) { return p.SelectAll(ctx, t.CommentEditor) }, "the page has no %v", t.CommentEditor)
}

// sameText reports whether text is the comment's text, apart from spacing. The comment box changes spacing, and pads each mention.
func (c NewComment) sameText(text string) bool {
	if len(c.Mentions) > 0 {
		return strings.Join(strings.Fields(text), "") == strings.Join(strings.Fields(c.Text), "")
	}
	return xhs.CollapseSpaces(text) == xhs.CollapseSpaces(c.Text)
}

func checkCommentRequest(body []byte, c NewComment, attempt xhs.Attempt) error {
	sent, readable := wire.ReadWriteTarget(body)
	if !readable && len(c.Mentions) == 0 {
		return checkUnreadableRequest(c.ReplyTo, attempt)
	}
	if !slices.Equal(wire.MentionedInComment(body), post.MentionedIDs(c.Mentions)) {
		return xhs.Errorf(xhs.SiteChanged, "the page was about to mention the wrong users, so the request was stopped; "+
			"nothing was sent").Then("Post this comment in the app, and report this error.")
	}
	if sent.NoteID != c.Note.ID || sent.TargetCommentID != c.ReplyTo || !c.sameText(sent.Content) {
		return xhs.Errorf(xhs.SiteChanged, "the page was about to send the wrong text, or to send it to the wrong note or comment, so "+
			"the request was stopped; nothing was sent").
			Then("Post this comment in the app, and report this error.")
	}
	return nil
}

const maxSearchedComments = 50

// FindComment looks on the note for a comment that was sent, when the site never answered the request. Exactly one comment must match.
// isClaimed reports whether a comment belongs to another job, in which case it does not match.
func (d *Driver) FindComment(
	ctx context.Context, c NewComment, userID string, intent xhs.Intent, isClaimed func(id string) bool,
) (id string, found bool, err error) {
	matching := func(comments []xhs.SingleComment) []xhs.SingleComment {
		return slices.DeleteFunc(slices.Clone(comments), func(r xhs.SingleComment) bool {
			predatesSubmit := r.CreateTime < intent.SiteTime.UnixMilli()
			hasOtherTarget := r.TargetComment != nil && r.TargetComment.ID != c.ReplyTo
			return r.UserInfo.UserID != userID || !c.sameText(r.Content) || predatesSubmit || hasOtherTarget || isClaimed(r.ID)
		})
	}
	err = d.reloadNote(ctx, c.Note, d.watch, func(p *site.Page, opened *openedNote) error {
		candidates, err := d.loadSiblings(ctx, p, opened, c.ReplyTo, func(seen []xhs.SingleComment) bool {
			return len(matching(seen)) > 0 || len(seen) >= maxSearchedComments
		})
		if matches := matching(candidates); len(matches) == 1 {
			id, found = matches[0].ID, true
		}
		return err
	})
	return id, found, err
}

// loadSiblings loads the top-level comments, or the thread of replyTo if that is set, until enough returns true.
func (d *Driver) loadSiblings(
	ctx context.Context, p *site.Page, opened *openedNote, replyTo string, enough func([]xhs.SingleComment) bool,
) ([]xhs.SingleComment, error) {
	if replyTo != "" {
		thread, err := d.locateComment(ctx, p, opened, replyTo)
		if err != nil {
			return nil, err
		}
		replies := d.repliesTo(p, opened, *thread)
		for err == nil && replies.HasMore && !enough(replies.Items) {
			err = d.loadMoreReplies(ctx, p, thread.ID, replies)
		}
		return replies.Items, err
	}
	topLevel := func() (comments []xhs.SingleComment) {
		for _, thread := range opened.comments.Items {
			comments = append(comments, thread.SingleComment)
		}
		return comments
	}
	err := d.loadFirstComments(ctx, p, opened)
	if err == nil {
		err = opened.comments.ExtendUntil(ctx, p, func() bool { return enough(topLevel()) })
	}
	return topLevel(), err
}
