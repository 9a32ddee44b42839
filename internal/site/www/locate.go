package www

import (
	"context"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
)

const (
	// threadsBeforeReplies is how many threads locateComment loads before it expands any replies.
	// Threads are cheaper to load than replies: one request returns ten.
	threadsBeforeReplies = 50
	// maxLocateRequests limits the search for one comment.
	maxLocateRequests = 40
)

// findComment returns a loaded comment or reply, and its thread.
func (o *openedNote) findComment(id string) (*xhs.SingleComment, *xhs.Comment) {
	for i := range o.comments.Items {
		thread := &o.comments.Items[i]
		if thread.ID == id {
			return &thread.SingleComment, thread
		}
		replies := o.loadedReplies(thread)
		if j := slices.IndexFunc(replies, func(r xhs.SingleComment) bool { return r.ID == id }); j >= 0 {
			return &replies[j], thread
		}
	}
	return nil, nil
}

func (o *openedNote) loadedReplies(thread *xhs.Comment) []xhs.SingleComment {
	if expanded := o.replies[thread.ID]; expanded != nil {
		return expanded.Items
	}
	return thread.SubComments
}

// locateComment loads threads and replies until the page has the comment, and returns the comment's thread.
func (d *Driver) locateComment(ctx context.Context, p *site.Page, opened *openedNote, id string) (*xhs.Comment, error) {
	if err := d.loadFirstComments(ctx, p, opened); err != nil {
		return nil, err
	}
	threads, rootID := opened.comments, d.cache().notes.rootOf(id) // rootID is the id of the comment's thread, or "" if that is not known.
	for requestCount := 0; ; requestCount++ {
		if comment, thread := opened.findComment(id); comment != nil {
			return thread, nil
		}
		if requestCount == maxLocateRequests {
			break
		}
		// Find the first thread whose unloaded replies could include the comment.
		collapsedIndex := slices.IndexFunc(threads.Items, func(thread xhs.Comment) bool {
			return (rootID == "" || rootID == thread.ID) && d.repliesTo(p, opened, thread).HasMore
		})
		var err error
		preferMoreThreads := rootID == "" && len(threads.Items) < threadsBeforeReplies
		isRootLoaded := slices.ContainsFunc(threads.Items, func(thread xhs.Comment) bool { return thread.ID == rootID })
		switch {
		case threads.HasMore && !isRootLoaded && (preferMoreThreads || collapsedIndex < 0):
			err = threads.Extend(ctx, p)
		case collapsedIndex >= 0:
			thread := threads.Items[collapsedIndex]
			err = d.loadMoreReplies(ctx, p, thread.ID, d.repliesTo(p, opened, thread))
		default:
			return nil, xhs.Errorf(xhs.NotFound, "the note has no comment %s; nothing was sent", id).Because(xhs.ReasonNoSuchComment).
				Then("It may have been deleted, or be on another note. Check with %v.", messages.Comments)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, xhs.Errorf(xhs.NotFound, "comment %s was not reached in %d requests; nothing was sent", id, maxLocateRequests).
		Because(xhs.ReasonCommentTooDeep).Then("Read more pages with %v until the comment appears, and then call again at once. "+
		"Or reply to the comment in the app.", messages.Comments)
}
