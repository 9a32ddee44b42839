package writes

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/site/www"
)

type reactionResult struct {
	Message messages.Text `json:"message"`
	FeedID  string        `json:"feedId"`
	Changed bool          `json:"changed" about:"false if it was so already, and nothing was sent"`
}

func (r reactionResult) completion() Completion { return completionOfChange(r.Changed) }

type Liked struct {
	reactionResult
	CommentID string `json:"commentId,omitempty"`
	Liked     bool   `json:"liked"`
}

type Collected struct {
	reactionResult
	Collected bool `json:"collected"`
}

type reaction struct {
	www.Reaction
	targetNames
}

var LikeKind = declareReaction("like", messages.New("Like"), func(r reaction, shared reactionResult) Liked {
	return Liked{reactionResult: shared, CommentID: r.CommentID, Liked: r.On}
})

var CollectKind = declareReaction("collect", messages.New("Collect"), func(r reaction, shared reactionResult) Collected {
	return Collected{reactionResult: shared, Collected: r.On}
})

// phrases returns the reaction's label, its [Proposal.Verb], and the state of the note or comment afterwards.
func (r reaction) phrases() (label, verb, state messages.Text) {
	target := r.describeTarget(r.Note.ID, r.CommentID)
	switch {
	case r.Collect && r.On:
		return messages.New("Collect"), messages.New("collect %v", target), messages.New("collected")
	case r.Collect:
		return messages.New("Uncollect"), messages.New("undo collect %v", target), messages.New("not collected")
	case r.On:
		return messages.New("Like"), messages.New("like %v", target), messages.New("liked")
	}
	return messages.New("Unlike"), messages.New("undo like %v", target), messages.New("not liked")
}

func declareReaction[Result any](
	action xhs.Action, label messages.Text, result func(reaction, reactionResult) Result,
) *Kind[reaction, Result] {
	return declare(Kind[reaction, Result]{
		Traits:     Traits{Action: action, Label: label, Budget: xhs.Reactions, Effect: Changes},
		Index:      func(r reaction) xhs.JobIndex { return xhs.JobIndex{Target: r.Note.ID} },
		QuotedText: func(r *reaction) (*targetNames, string) { return &r.targetNames, r.CommentID },
		Preview: func(ctx context.Context, w *Writer, r reaction, _ string) (_ reaction, err error) {
			r.targetNames, err = w.readNames(ctx, r.Note, r.CommentID)
			return r, err
		},
		Describe: func(w *Writer, r reaction) Proposal {
			label, verb, _ := r.phrases()
			return Proposal{Label: label, Verb: verb, Summary: verb, Facts: r.facts(w, r.Note, r.CommentID, messages.New("Comment"))}
		},
		Perform: func(ctx context.Context, w *Writer, r reaction, run Run) (string, Result, error) {
			changed, err := w.mainSite.React(ctx, r.Reaction, run.Job.UserID, run)
			return "", result(r, sharedResult(r, changed)), w.reads.RecordOpenResult(ctx, r.Note, err)
		},
		FindOnSite: func(ctx context.Context, w *Writer, r reaction, _ xhs.Job) (string, bool, error) {
			hasReacted, err := w.mainSite.ReactionTookEffect(ctx, r.Reaction)
			return "", hasReacted, err
		},
		BuildResult: func(_ context.Context, _ *Writer, r reaction, _ xhs.Job, _ string) Result {
			return result(r, sharedResult(r, didChange))
		},
	})
}

func sharedResult(r reaction, changed bool) reactionResult {
	_, _, state := r.phrases()
	target, id := messages.Term("note"), r.Note.ID
	if r.CommentID != "" {
		target, id = messages.Term("comment"), r.CommentID
	}
	message := messages.New("The %s %s is now %s.", target, id, state)
	if !changed {
		message = messages.New("The %s %s was already %s, so nothing was sent.", target, id, state)
	}
	return reactionResult{Message: message, FeedID: r.Note.ID, Changed: changed}
}

// Like queues a like of a note or, if commentID is set, of a comment. If on is false, the job removes the like.
func (w *Writer) Like(ctx context.Context, caller protocol.Caller, note reads.Target, commentID string, on bool) (Ticket, error) {
	id, err := parseCommentID("comment_id", commentID)
	if err != nil {
		return Ticket{}, err
	}
	r, err := w.newReaction(ctx, note, www.Reaction{CommentID: id, On: on})
	if err != nil {
		return Ticket{}, err
	}
	return LikeKind.submit(ctx, w, submission[reaction]{caller: caller, request: r})
}

func (w *Writer) Collect(ctx context.Context, caller protocol.Caller, note reads.Target, on bool) (Ticket, error) {
	r, err := w.newReaction(ctx, note, www.Reaction{Collect: true, On: on})
	if err != nil {
		return Ticket{}, err
	}
	return CollectKind.submit(ctx, w, submission[reaction]{caller: caller, request: r})
}

func (w *Writer) newReaction(ctx context.Context, note reads.Target, wanted www.Reaction) (r reaction, err error) {
	r.Reaction = wanted
	r.Note, err = w.reads.ResolveNote(ctx, note)
	r.targetNames = w.knownNames(r.Note.ID, r.CommentID)
	return r, err
}
