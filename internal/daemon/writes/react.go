package writes

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/site/www"
)

// reacted holds the fields that the results of Like and Collect share.
type reacted struct {
	Message messages.Text `json:"message"`
	FeedID  string        `json:"feedId"`
	Changed bool          `json:"changed" about:"false if it was so already, and nothing was sent"`
}

func (r reacted) completion() Completion { return completionOfChange(r.Changed) }

type Liked struct {
	reacted
	CommentID string `json:"commentId,omitempty"`
	Liked     bool   `json:"liked"`
}

type Collected struct {
	reacted
	Collected bool `json:"collected"`
}

type reaction struct {
	www.Reaction
	targetNames
}

var Like = declareReaction("like", messages.New("Like"), func(r reaction, shared reacted) Liked {
	return Liked{shared, r.CommentID, r.On}
})

var Collect = declareReaction("collect", messages.New("Collect"), func(r reaction, shared reacted) Collected {
	return Collected{shared, r.On}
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
	action xhs.Action, label messages.Text, result func(reaction, reacted) Result,
) *Kind[reaction, Result] {
	return declare(Kind[reaction, Result]{
		Traits: Traits{Action: action, Label: label, Budget: xhs.Reactions, Effect: Changes},
		Index:  func(r reaction) xhs.Index { return xhs.Index{Target: r.Note.ID} },
		Quotes: func(r *reaction) (*targetNames, string) { return &r.targetNames, r.CommentID },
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
		Find: func(ctx context.Context, w *Writer, r reaction, _ xhs.Job) (string, bool, error) {
			hasReacted, err := w.mainSite.HasReacted(ctx, r.Reaction)
			return "", hasReacted, err
		},
		Done: func(_ context.Context, _ *Writer, r reaction, _ xhs.Job, _ string) Result {
			return result(r, sharedResult(r, true))
		},
	})
}

func sharedResult(r reaction, changed bool) reacted {
	_, _, state := r.phrases()
	target, id := messages.Term("note"), r.Note.ID
	if r.CommentID != "" {
		target, id = messages.Term("comment"), r.CommentID
	}
	if !changed {
		return reacted{messages.New("The %s %s was already %s, so nothing was sent.", target, id, state), r.Note.ID, false}
	}
	return reacted{messages.New("The %s %s is now %s.", target, id, state), r.Note.ID, true}
}

// Like queues a like of a note. If comment is the id of one of the note's comments, the like is for that comment instead.
func (w *Writer) Like(ctx context.Context, caller protocol.Caller, note reads.Target, comment string, on bool) (Ticket, error) {
	id, err := parseCommentID("comment_id", comment)
	if err != nil {
		return Ticket{}, err
	}
	r, err := w.newReaction(ctx, note, www.Reaction{CommentID: id, On: on})
	if err != nil {
		return Ticket{}, err
	}
	return Like.submit(ctx, w, submission[reaction]{caller: caller, request: r})
}

func (w *Writer) Collect(ctx context.Context, caller protocol.Caller, note reads.Target, on bool) (Ticket, error) {
	r, err := w.newReaction(ctx, note, www.Reaction{Collect: true, On: on})
	if err != nil {
		return Ticket{}, err
	}
	return Collect.submit(ctx, w, submission[reaction]{caller: caller, request: r})
}

func (w *Writer) newReaction(ctx context.Context, note reads.Target, wanted www.Reaction) (r reaction, err error) {
	r.Reaction = wanted
	r.Note, err = w.reads.ResolveNote(ctx, note)
	r.targetNames = w.knownNames(r.Note.ID, r.CommentID)
	return r, err
}
