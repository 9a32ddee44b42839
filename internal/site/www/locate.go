package www

import (
	"context"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
)

const (
	// threadsBeforeReplies is the number of threads that a search for a comment loads before it expands any replies.
	// Threads are cheaper to load than replies: one request returns ten.
	threadsBeforeReplies = 50
	// maxLocateRequests is the maximum number of requests in the search for one comment.
	maxLocateRequests = 40
)

// comment returns a loaded comment or reply, and the thread that it is in.
func (o *openNote) comment(id string) (*xhs.SingleComment, *xhs.Comment) {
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

func (o *openNote) loadedReplies(thread *xhs.Comment) []xhs.SingleComment {
	if expanded := o.replies[thread.ID]; expanded != nil {
		return expanded.Items
	}
	return thread.SubComments
}

// locate loads comments and expands replies until the page has the comment with this id, and returns its thread.
func (d *Driver) locate(ctx context.Context, p *site.Page, open *openNote, id string) (*xhs.Comment, error) {
	if err := d.loadFirstComments(ctx, p, open); err != nil {
		return nil, err
	}
	threads, rootID := open.comments, d.cache().notes.rootOf(id)
	for range maxLocateRequests {
		if comment, thread := open.comment(id); comment != nil {
			return thread, nil
		}
		collapsedIndex := slices.IndexFunc(threads.Items, func(thread xhs.Comment) bool {
			return (rootID == "" || rootID == thread.ID) && d.repliesTo(p, open, thread).HasMore
		})
		var err error
		switch threadsFirst := rootID == "" && len(threads.Items) < threadsBeforeReplies; {
		case threads.HasMore && (threadsFirst || collapsedIndex < 0):
			err = threads.Extend(ctx, p)
		case collapsedIndex >= 0:
			err = d.loadMoreReplies(ctx, p, threads.Items[collapsedIndex].ID, d.repliesTo(p, open, threads.Items[collapsedIndex]))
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
