package console

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/account"
	"xhs-mcp/internal/daemon/drafts"
	"xhs-mcp/internal/daemon/names"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/daemon/writes"
)

const (
	commentsPerPage = 50
	// answeredShownFor is how long an answered comment stays listed, so that the list does not shift while the user is tapping.
	answeredShownFor = 15 * time.Minute
)

// inboxRoutes deliberately has no route that sends several replies at once.
func (c *Console) inboxRoutes() map[string]http.HandlerFunc {
	return map[string]http.HandlerFunc{
		"GET /inbox":                    c.page("inbox", c.inbox),
		"POST /inbox/read":              c.formHandler(c.refreshInbox),
		"POST /inbox/{comment}/reply":   c.formHandler(onComment(c.reply)),
		"POST /inbox/{comment}/dismiss": c.formHandler(onComment(c.dismiss)),
	}
}

type inboxPage struct {
	Items    []inboxItem
	NotShown int // the number of comments beyond commentsPerPage
}

type inboxItem struct {
	xhs.InboxComment
	Advice []post.Advice
	// Job is the latest job, from any client, that replies to the comment. It may be nil.
	Job *xhs.Job
	// Failure is why the user's last action on the comment failed.
	Failure *xhs.Error
}

func (i inboxItem) CanBeAnswered() bool { return i.Job == nil || i.Job.Status.EndedWithoutEffect() }

// commentFailure is shown beside its comment, since the top of the page may be off screen.
type commentFailure struct {
	id  string
	err *xhs.Error
}

// onComment wraps an action on one comment. The page then scrolls to that comment, and shows any error there.
func onComment(do func(visit) error) func(visit) (redirect, error) {
	return func(v visit) (redirect, error) {
		id := v.PathValue("comment")
		next := redirect{path: "/inbox"}
		if commentIDPattern().MatchString(id) {
			next.path += "#comment-" + id
		}
		if err := do(v); err != nil {
			next.payload = commentFailure{id: id, err: xhs.AsError(err)}
		}
		return next, nil
	}
}

var commentIDPattern = xhs.LazyRegexp(`^[0-9a-f]+$`)

func (c *Console) inbox(v visit) (any, error) {
	items, err := c.inboxItems(v.Context())
	page := inboxPage{Items: items[:min(len(items), commentsPerPage)], NotShown: max(0, len(items)-commentsPerPage)}
	for i, item := range page.Items {
		page.Items[i].Advice = post.AdviseComment(item.Suggestion)
		if v.flash == nil {
			continue
		}
		if failure, _ := v.flash.payload.(commentFailure); failure.id == item.ID {
			page.Items[i].Failure = failure.err
		}
	}
	return page, err
}

func (c *Console) inboxItems(ctx context.Context) (items []inboxItem, _ error) {
	comments, err := c.account.Inbox.SavedComments(ctx)
	if err != nil {
		return nil, err
	}
	// handled holds the ids of the comments and notes that the user has answered or deleted. An answer that was deleted does not count.
	replies, handled, err := c.account.Writes.Replies(ctx)
	if err != nil {
		return nil, err
	}
	draftIDByNote, err := c.account.Drafts.DraftIDsByNote(ctx, drafts.AnyClient)
	for _, comment := range comments {
		comment.DraftID = draftIDByNote[comment.NoteID]
		item := inboxItem{InboxComment: comment}
		job, found := replies[comment.ID]
		isReplyDeleted := job.Status == xhs.StatusDone && !handled[comment.ID]
		if found && !isReplyDeleted {
			item.Job = &job
		}
		isJustAnswered := item.Job != nil && item.Job.Status == xhs.StatusDone && time.Since(item.Job.UpdatedAt) < answeredShownFor
		isHandled := handled[comment.ID] || handled[comment.NoteID]
		if isJustAnswered || !isHandled {
			items = append(items, item)
		}
	}
	return items, err
}

func (c *Console) refreshInbox(v visit) (redirect, error) {
	next := redirect{path: "/inbox", message: messages.New("The inbox is up to date.")}
	ctx, err := c.account.Begin(v.Context(), account.Scope{})
	if err != nil {
		return next, err
	}
	handled, err := c.account.Writes.HandledIDs(ctx)
	if err != nil {
		return next, err
	}
	page, err := c.account.Inbox.List(ctx, handled, xhs.PageRequest{Limit: commentsPerPage})
	if page.StaleReason != nil {
		next.message = messages.New("The inbox is not fully up to date: %v.", xhs.AsError(page.StaleReason))
	}
	return next, err
}

// reply sends one reply. The user has just seen the exact text, so the tap also counts as approval.
func (c *Console) reply(v visit) error {
	items, err := c.inboxItems(v.Context())
	i := slices.IndexFunc(items, func(item inboxItem) bool { return item.ID == v.PathValue("comment") })
	if err != nil || i < 0 || !items[i].CanBeAnswered() {
		return err // A comment that is gone or already answered is not an error: the reloaded page shows its state.
	}
	comment := items[i].InboxComment
	caller := c.caller()
	ctx, err := c.account.Begin(v.Context(), account.Scope{Policy: caller.Policy})
	if err != nil {
		return err
	}
	// The job's description needs the note's title and the comment's text. Cache them, so that the note need not be opened.
	c.account.Reads.Names.Add(comment.NoteID, names.Name{Text: comment.NoteTitle})
	c.account.Reads.Names.Add(comment.ID, names.Name{Text: comment.Text, Author: comment.Author, AuthorID: comment.AuthorID})
	ticket, err := c.account.Writes.Comment(ctx, caller, writes.CommentInput{
		Note: reads.Target{Text: comment.NoteID}, Text: v.PostFormValue("text"), ReplyTo: comment.ID,
	})
	if err == nil && ticket.Status == xhs.StatusAwaitingApproval {
		// The job is new, so nobody has corrected its text.
		approval := protocol.Decision{JobID: ticket.ID, Approve: true, SeenCorrectionCount: new(0)}
		_, err = c.account.Writes.Decide(context.WithoutCancel(ctx), approval)
	}
	return err
}

// caller identifies the console as the source of a write.
// Approval is always on, so that a write from the console is sent only after the user has seen its text and confirmed it.
func (c *Console) caller() protocol.Caller {
	caller := protocol.Caller{CallID: rand.Text(), Client: "console", Policy: c.account.Config.Policy}
	caller.Policy.Approval = true
	return caller
}

func (c *Console) dismiss(v visit) error {
	_, err := c.account.Inbox.Dismiss(v.Context(), []string{v.PathValue("comment")}, v.PostFormValue("undo") != "")
	return err
}
