package www

import (
	"context"
	"fmt"
	"strings"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

type Comments struct {
	Note xhs.Note
	xhs.Page[xhs.Comment]
}

// threadPosition is a position in a note's comments: the index of a thread, and how many of its replies have been returned.
// A thread is a top-level comment with its replies.
type threadPosition struct{ thread, reply int }

// Comments reads a note's comment threads. If allReplies is set, it also expands each thread.
func (d *Driver) Comments(ctx context.Context, ref xhs.Ref, allReplies bool, pageRequest xhs.PageRequest) (result Comments, err error) {
	tab := d.cache().notes.tabFor(ref.ID)
	err = d.env.Read(ctx, tab.name, d.watchAsGuest, func(p *site.Page) (err error) {
		var (
			opened *openedNote
			from   threadPosition
		)
		if pageRequest.Cursor != "" {
			opened, from, err = resolveCursor(tab, ref.ID, pageRequest.Cursor)
		} else {
			opened, err = d.reuseOrLoadNote(ctx, p, tab, ref)
			if err == nil {
				err = d.loadFirstComments(ctx, p, opened)
			}
		}
		if err != nil {
			return err
		}
		result = Comments{Note: opened.note}
		result.Page, err = d.pageOfThreads(ctx, p, opened, from, allReplies, pageRequest)
		return err
	})
	return result, err
}

// cursorFormat holds the loadID of the [openedNote] and the two numbers of a [threadPosition].
const cursorFormat = "%10s.%d.%d"

// resolveCursor returns the open note and the position that a comments cursor refers to.
func resolveCursor(tab *noteTab, noteID, cursor string) (opened *openedNote, at threadPosition, err error) {
	var loadID string
	if _, err := fmt.Sscanf(cursor, cursorFormat, &loadID, &at.thread, &at.reply); err != nil || min(at.thread, at.reply) < 0 {
		return nil, at, site.ErrNotACursor(cursor)
	}
	opened = tab.opened.Load()
	if opened == nil || opened.loadID != loadID || opened.ref.ID != noteID {
		return nil, at, site.ErrCursorGone()
	}
	if at.thread > len(opened.comments.Items) {
		return nil, at, site.ErrNotACursor(cursor)
	}
	return opened, at, nil
}

func (d *Driver) pageOfThreads(
	ctx context.Context, p *site.Page, opened *openedNote, from threadPosition, allReplies bool, pageRequest xhs.PageRequest,
) (page xhs.Page[xhs.Comment], err error) {
	list, at := opened.comments, from
	sizeBudget := pageRequest.SizeBudget()
	for err == nil && len(page.Items) < pageRequest.Limit {
		countBefore := len(list.Items)
		err = list.ExtendUntil(ctx, p, func() bool { return at.thread < len(list.Items) })
		if len(list.Items) > countBefore {
			opened.extendedAt.Store(new(time.Now()))
		}
		if at.thread == len(list.Items) {
			break
		}
		thread := list.Items[at.thread]
		if allReplies {
			thread, err = d.withReplies(ctx, p, opened, thread, at.reply, pageRequest)
		}
		// After an error, the thread is incomplete. Keep it only if it is the first in this result and has some replies.
		keepIfIncomplete := len(page.Items) == 0 && len(thread.SubComments) > 0
		if err != nil && !keepIfIncomplete {
			break
		}
		if !sizeBudget.Take(thread) {
			err = xhs.ErrPageFull()
			break
		}
		page.Items = append(page.Items, thread)
		if err == nil {
			at = threadPosition{thread: at.thread + 1}
		} else {
			at.reply += len(thread.SubComments) // The next page continues this thread.
		}
	}
	if err != nil && (at == from || site.IsFatal(err)) {
		return xhs.Page[xhs.Comment]{}, err
	}
	page.CutShort, page.HasMore = err, list.HasMore || at.thread < len(list.Items)
	if page.HasMore {
		page.NextCursor = fmt.Sprintf(cursorFormat, opened.loadID, at.thread, at.reply)
	}
	return page, nil
}

// withReplies returns a thread with its replies from the offset on.
// If a reply exceeds pageRequest's size budget or fails to load, the earlier replies are returned with an error.
func (d *Driver) withReplies(
	ctx context.Context, p *site.Page, opened *openedNote, thread xhs.Comment, offset int, pageRequest xhs.PageRequest,
) (xhs.Comment, error) {
	replies, sizeBudget := d.repliesTo(p, opened, thread), pageRequest.SizeBudget()
	thread.SubComments, thread.SubCommentHasMore, thread.Continued = nil, true, offset > 0
	sizeBudget.Take(thread)
	for {
		next := min(offset+len(thread.SubComments), len(replies.Items))
		for _, reply := range replies.Items[next:] {
			if !sizeBudget.Take(reply) {
				return thread, xhs.ErrPageFull()
			}
			thread.SubComments = append(thread.SubComments, reply)
		}
		thread.SubCommentHasMore = replies.HasMore
		if !replies.HasMore {
			return thread, nil
		}
		if !opened.comments.IsOpenIn(p) {
			return thread, site.ErrCursorGone()
		}
		if err := d.loadMoreReplies(ctx, p, thread.ID, replies); err != nil {
			return thread, err
		}
	}
}

// repliesTo returns what the page has loaded of a thread's replies.
func (d *Driver) repliesTo(p *site.Page, opened *openedNote, thread xhs.Comment) *site.List[xhs.SingleComment] {
	if list := opened.replies[thread.ID]; list != nil {
		return list
	}
	step := messages.New("unfolding replies")
	t := &d.table.Thread
	more := t.More.In(t.Root.Having(d.commentControl(thread.ID)))
	list := site.NewList(p, 0, site.ListSource[xhs.SingleComment]{
		Step: step, Parse: wire.ReadReplies,
		Advance: func(ctx context.Context, p *site.Page) error { return p.ClickWhenReady(ctx, step, more) },
		Key:     func(r xhs.SingleComment) string { return r.ID },
		Match: func(x browser.Exchange) bool {
			return t.Replies.Matches(x) && x.URL.Query().Get("root_comment_id") == thread.ID
		},
	})
	list.Add(xhs.Batch[xhs.SingleComment]{Items: thread.SubComments, HasMore: thread.SubCommentHasMore})
	opened.replies[thread.ID] = list
	return list
}

// loadMoreReplies loads more replies of a thread, and waits until they are rendered.
// New replies move the content below them, so a click made before they are rendered could miss its target.
func (d *Driver) loadMoreReplies(ctx context.Context, p *site.Page, rootID string, replies *site.List[xhs.SingleComment]) error {
	before := len(replies.Items)
	hasGrown := func() bool { return len(replies.Items) > before }
	if err := replies.ExtendUntil(ctx, p, hasGrown); err != nil || len(replies.Items) == before {
		return err
	}
	for _, reply := range replies.Items[before:] {
		d.cache().notes.rememberRoot(reply.ID, rootID)
	}
	_, err := p.AwaitUpdate(ctx, p.Visible(ctx, d.commentControl(replies.Items[len(replies.Items)-1].ID)))
	return err
}

// commentControl locates a comment by its id.
// The id becomes part of a selector, so a malformed id is replaced with one that matches nothing.
func (d *Driver) commentControl(id string) site.Control {
	control := d.table.Thread.Comment
	if !wire.IsID(id) {
		id = "none"
	}
	control.CSS = strings.ReplaceAll(control.CSS, "{id}", id)
	return control
}
