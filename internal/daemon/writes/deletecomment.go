package writes

import (
	"cmp"
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/site/www"
)

type CommentDeleted struct {
	Message   messages.Text `json:"message"`
	FeedID    string        `json:"feedId"`
	CommentID string        `json:"commentId"`
}

type commentDeletion struct {
	Note      xhs.Ref `json:"note"`
	CommentID string  `json:"commentId"`
	targetNames
}

// DeleteCommentKind removes one of the user's own comments, or anyone's comment on one of the user's notes.
var DeleteCommentKind = declare(Kind[commentDeletion, CommentDeleted]{
	Traits:     Traits{Action: "delete_comment", Label: messages.New("Delete comment"), Budget: xhs.Comments, Effect: Removes},
	Identity:   func(d commentDeletion) []any { return []any{d.Note.ID, d.CommentID} },
	Index:      func(d commentDeletion) xhs.JobIndex { return xhs.JobIndex{Target: d.Note.ID} },
	Subject:    func(d commentDeletion) string { return d.CommentID },
	QuotedText: func(d *commentDeletion) (*targetNames, string) { return &d.targetNames, d.CommentID },
	Preview: func(ctx context.Context, w *Writer, d commentDeletion, userID string) (commentDeletion, error) {
		note, comment, err := w.reads.NoteOrComment(ctx, d.Note, d.CommentID)
		d.targetNames = w.knownNames(d.Note.ID, d.CommentID)
		return d, cmp.Or(err, www.CheckMayDelete(userID, note, comment))
	},
	Describe: func(w *Writer, d commentDeletion) Proposal {
		target := d.describeTarget(d.Note.ID, d.CommentID)
		return Proposal{
			Verb: messages.New("delete %v", target), Summary: target, IsIrreversible: true,
			Facts: d.facts(w, d.Note, d.CommentID, messages.New("Comment")),
		}
	},
	Perform: func(ctx context.Context, w *Writer, d commentDeletion, run Run) (string, CommentDeleted, error) {
		err := w.mainSite.DeleteComment(ctx, d.Note, d.CommentID, run.Job.UserID, run)
		return d.CommentID, d.result(), w.reads.RecordOpenResult(ctx, d.Note, err)
	},
	FindOnSite: func(ctx context.Context, w *Writer, d commentDeletion, job xhs.Job) (string, bool, error) {
		const unknownCount = ""
		review, err := w.mainSite.ReviewComments(ctx, d.Note, []string{d.CommentID}, job.UserID, unknownCount)
		return d.CommentID, review.Found[d.CommentID] == xhs.Removed, err
	},
	BuildResult: func(_ context.Context, _ *Writer, d commentDeletion, _ xhs.Job, _ string) CommentDeleted {
		return d.result()
	},
})

func (d commentDeletion) result() CommentDeleted {
	return CommentDeleted{Message: messages.New("The comment was deleted."), FeedID: d.Note.ID, CommentID: d.CommentID}
}

func (w *Writer) DeleteComment(ctx context.Context, caller protocol.Caller, note reads.Target, commentID string) (_ Ticket, err error) {
	var d commentDeletion
	d.CommentID, err = parseCommentID("comment_id", commentID)
	if err != nil {
		return Ticket{}, err
	}
	if d.CommentID == "" {
		return Ticket{}, xhs.Invalid(xhs.Problemf("comment_id", "is blank"))
	}
	d.Note, err = w.reads.ResolveNote(ctx, note)
	if err != nil {
		return Ticket{}, err
	}
	d.targetNames = w.knownNames(d.Note.ID, d.CommentID)
	return DeleteCommentKind.submit(ctx, w, submission[commentDeletion]{caller: caller, request: d})
}
