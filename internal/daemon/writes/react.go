package writes

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/site/www"
)

// reacted is what the results of a like and a collect share.
type reacted struct {
	Message string `json:"message"`
	FeedID  string `json:"feedId"`
	Changed bool   `json:"changed" about:"false if it was so already, and nothing was sent"`
}

func (r reacted) outcome() Outcome { return outcomeOfChange(r.Changed) }

// Liked is the result of a like.
type Liked struct {
	reacted
	CommentID string `json:"commentId,omitempty"`
	Liked     bool   `json:"liked"`
}

// Collected is the result of a collect.
type Collected struct {
	reacted
	Collected bool `json:"collected"`
}

type reaction struct {
	www.Reaction
	about
}

// Like likes a note or a comment, or takes that back.
var Like = declareReaction("like", words{En: "Like", Zh: "点赞"}, "liked", func(r reaction, shared reacted) Liked {
	return Liked{shared, r.CommentID, r.On}
})

// Collect adds a note to the person's collection, or takes it out.
var Collect = declareReaction("collect", words{En: "Collect", Zh: "收藏"}, "collected", func(r reaction, shared reacted) Collected {
	return Collected{shared, r.On}
})

func declareReaction[Result any](
	action xhs.Action, label words, state string, result func(reaction, reacted) Result,
) *Kind[reaction, Result] {
	return declare(Kind[reaction, Result]{
		Traits: Traits{Action: action, Label: label, Budget: xhs.Reactions, Effect: Changes},
		Index:  func(r reaction) xhs.Index { return xhs.Index{Target: r.Note.ID} },
		Quotes: func(r *reaction) (*about, string) { return &r.about, r.CommentID },
		Preview: func(ctx context.Context, w *Writer, r reaction, _ string) (_ reaction, err error) {
			r.about, err = w.readAbout(ctx, r.Note, r.CommentID)
			return r, err
		},
		Describe: func(w *Writer, r reaction) Proposal {
			target := r.target(r.Note.ID, r.CommentID)
			p := Proposal{
				Verb:  words{En: string(action) + " " + target.En, Zh: label.Zh + target.Zh},
				Facts: r.facts(w, r.Note, r.CommentID, words{En: "Comment", Zh: "评论"}),
			}
			if !r.On {
				p.Label = words{En: "Un" + string(action), Zh: "取消" + label.Zh}
				p.Verb = words{En: "undo " + p.Verb.En, Zh: "取消" + p.Verb.Zh}
			}
			p.Summary = p.Verb
			return p
		},
		Perform: func(ctx context.Context, w *Writer, r reaction, run Run) (string, Result, error) {
			changed, err := w.main.React(ctx, r.Reaction, run.Job.UserID, run)
			return "", result(r, reactedWith(r, state, changed)), w.reads.Opened(ctx, r.Note, err)
		},
		Find: func(ctx context.Context, w *Writer, r reaction, _ xhs.Job) (string, bool, error) {
			stands, err := w.main.HasReacted(ctx, r.Reaction)
			return "", stands, err
		},
		Done: func(_ context.Context, _ *Writer, r reaction, _ xhs.Job, _ string) Result {
			return result(r, reactedWith(r, state, true))
		},
	})
}

func reactedWith(r reaction, state string, changed bool) reacted {
	if !r.On {
		state = undone[state]
	}
	target, id := "note", r.Note.ID
	if r.CommentID != "" {
		target, id = "comment", r.CommentID
	}
	if !changed {
		return reacted{messages.Phrase("The %s %s was already %s, so nothing was sent.", target, id, state), r.Note.ID, false}
	}
	return reacted{messages.Phrase("The %s %s is now %s.", target, id, state), r.Note.ID, true}
}

var undone = map[string]string{"liked": "not liked", "collected": "not collected"}

// Like queues a like of a note or, given its id, of one of its comments.
func (w *Writer) Like(ctx context.Context, caller protocol.Caller, note reads.Target, comment string, on bool) (Ticket, error) {
	id, err := commentID("comment_id", comment)
	if err != nil {
		return Ticket{}, err
	}
	r, err := w.reaction(ctx, note, www.Reaction{CommentID: id, On: on})
	if err != nil {
		return Ticket{}, err
	}
	return Like.submit(ctx, w, submission[reaction]{caller: caller, request: r})
}

// Collect queues a collect of a note.
func (w *Writer) Collect(ctx context.Context, caller protocol.Caller, note reads.Target, on bool) (Ticket, error) {
	r, err := w.reaction(ctx, note, www.Reaction{Collect: true, On: on})
	if err != nil {
		return Ticket{}, err
	}
	return Collect.submit(ctx, w, submission[reaction]{caller: caller, request: r})
}

func (w *Writer) reaction(ctx context.Context, note reads.Target, wanted www.Reaction) (r reaction, err error) {
	r.Reaction = wanted
	r.Note, err = w.reads.ResolveNote(ctx, note)
	r.about = w.knownAbout(r.Note.ID, r.CommentID)
	return r, err
}
