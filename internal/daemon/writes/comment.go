package writes

import (
	"context"
	"strings"
	"unicode/utf8"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/site/wire"
	"xhs-mcp/internal/site/www"
)

type Commented struct {
	Message   messages.Text `json:"message"`
	FeedID    string        `json:"feedId"`
	Note      string        `json:"note" about:"the comment's text"`
	CommentID string        `json:"commentId,omitempty"`
	ReplyTo   string        `json:"replyTo,omitempty"`
	URL       string        `json:"url"`
	Advice    []post.Advice `json:"advice,omitempty"`
}

type comment struct {
	www.Comment
	targetNames
}

var Comment = declare(Kind[comment, Commented]{
	Traits:   Traits{Action: "comment", Label: messages.New("Comment"), Budget: xhs.Comments, Effect: Creates},
	Identity: func(c comment) []any { return []any{c.Note.ID, c.ReplyTo, c.Text} },
	Index:    func(c comment) xhs.Index { return xhs.Index{Target: c.Note.ID, ReplyTo: c.ReplyTo} },
	Quotes:   func(c *comment) (*targetNames, string) { return &c.targetNames, c.ReplyTo },
	Preview: func(ctx context.Context, w *Writer, c comment, _ string) (_ comment, err error) {
		c.targetNames, err = w.readNames(ctx, c.Note, c.ReplyTo)
		return c, err
	},
	Describe: func(w *Writer, c comment) Proposal {
		p := Proposal{
			Verb: messages.New("post this comment"), Summary: messages.Plain(c.Text), Text: c.Text,
			Facts: c.facts(w, c.Note, c.ReplyTo, messages.New("In reply to")),
		}
		if c.ReplyTo != "" {
			p.Label, p.Verb = messages.New("Reply"), messages.New("post this reply")
		}
		p.advice = post.AdviseComment(c.Text)
		return p
	},
	Perform: func(ctx context.Context, w *Writer, c comment, run Run) (string, Commented, error) {
		id, err := w.main.PostComment(ctx, c.Comment, run.Job.UserID, run)
		return id, commented(ctx, w, c, xhs.Job{}, id), w.reads.RecordOpen(ctx, c.Note, err)
	},
	Find: func(ctx context.Context, w *Writer, c comment, job xhs.Job) (string, bool, error) {
		return w.main.FindComment(ctx, c.Comment, job.UserID, *job.Intent, w.claimed(ctx))
	},
	Done:    commented,
	Correct: correctComment,
})

func commented(_ context.Context, w *Writer, c comment, _ xhs.Job, id string) Commented {
	return Commented{
		Message: messages.New("The site accepted the comment."), FeedID: c.Note.ID, Note: c.Text, CommentID: id, ReplyTo: c.ReplyTo,
		URL: w.reads.NoteURL(c.Note), Advice: post.AdviseComment(c.Text),
	}
}

// Comment queues a comment on a note or, given its id, a reply to one of its comments.
func (w *Writer) Comment(
	ctx context.Context, caller protocol.Caller, note reads.Target, text, replyTo, repeatKey string,
) (_ Ticket, err error) {
	var c comment
	c.Text = strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	if c.Text == "" {
		return Ticket{}, xhs.Invalid(xhs.Problemf("note", "is blank"))
	}
	if n := utf8.RuneCountInString(c.Text); n > xhs.MaxComment {
		return Ticket{}, xhs.Invalid(xhs.Problemf("note", "has %d characters; the limit is %d", n, xhs.MaxComment))
	}
	c.ReplyTo, err = commentID("reply_to", replyTo)
	if err != nil {
		return Ticket{}, err
	}
	c.Note, err = w.reads.ResolveNote(ctx, note)
	if err != nil {
		return Ticket{}, err
	}
	c.targetNames = w.knownNames(c.Note.ID, c.ReplyTo)
	return Comment.submit(ctx, w, submission[comment]{caller: caller, request: c, repeatKey: repeatKey})
}

func commentID(field, text string) (string, error) {
	id := strings.ToLower(strings.TrimSpace(text))
	if id != "" && !wire.IsID(id) {
		return "", xhs.Invalid(xhs.Problemf(field, "%.60q is not a comment's id, which has 24 hexadecimal digits", text))
	}
	return id, nil
}
