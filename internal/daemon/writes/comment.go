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
	Mentions  []string      `json:"mentions,omitempty" about:"the users' ids"`
	URL       string        `json:"url"`
	Advice    []post.Advice `json:"advice,omitempty"`
}

type comment struct {
	www.NewComment
	targetNames
	MentionLookup mentionLookup `json:"mentionLookup,omitzero"`
}

var CommentKind = declare(Kind[comment, Commented]{
	Traits:     Traits{Action: "comment", Label: messages.New("Comment"), Budget: xhs.Comments, Effect: Creates},
	Identity:   comment.identity,
	Index:      func(c comment) xhs.JobIndex { return xhs.JobIndex{Target: c.Note.ID, ReplyTo: c.ReplyTo} },
	QuotedText: func(c *comment) (*targetNames, string) { return &c.targetNames, c.ReplyTo },
	Preview: func(ctx context.Context, w *Writer, c comment, _ string) (_ comment, err error) {
		c.targetNames, err = w.readNames(ctx, c.Note, c.ReplyTo)
		return c, err
	},
	Describe: func(w *Writer, c comment) Proposal {
		p := Proposal{
			Verb:    messages.New("post this comment"),
			Summary: messages.Untranslated(c.Text),
			Text:    c.Text,
			advice:  post.AdviseComment(c.Text),
			Facts:   append(c.facts(w, c.Note, c.ReplyTo, messages.New("In reply to")), w.mentionFacts(c.Mentions)...),
		}
		if c.ReplyTo != "" {
			p.Label, p.Verb = messages.New("Reply"), messages.New("post this reply")
		}
		return p
	},
	Perform: func(ctx context.Context, w *Writer, c comment, run Run) (string, Commented, error) {
		id, err := w.mainSite.PostComment(ctx, c.NewComment, run.Job.UserID, run)
		result := commentResult(ctx, w, c, xhs.Job{}, id)
		err = w.reads.RecordOpenResult(ctx, c.Note, err) // Commenting opens the note, so err shows whether the note could be opened.
		return id, result, err
	},
	FindOnSite: func(ctx context.Context, w *Writer, c comment, job xhs.Job) (string, bool, error) {
		return w.mainSite.FindComment(ctx, c.NewComment, job.UserID, *job.Intent, w.claimedIDChecker(ctx))
	},
	BuildResult:     commentResult,
	ApplyCorrection: correctComment,
})

func (c comment) identity() []any {
	identity := []any{c.Note.ID, c.ReplyTo, c.Text}
	if len(c.Mentions) > 0 {
		identity = append(identity, post.MentionedIDs(c.Mentions))
	}
	return identity
}

func commentResult(_ context.Context, w *Writer, c comment, _ xhs.Job, id string) Commented {
	return Commented{
		Message: messages.New("The site accepted the comment."), FeedID: c.Note.ID, Note: c.Text, CommentID: id, ReplyTo: c.ReplyTo,
		Mentions: post.MentionedIDs(c.Mentions), URL: w.reads.NoteURL(c.Note), Advice: post.AdviseComment(c.Text),
	}
}

// CommentInput holds the caller's arguments for [Writer.Comment].
type CommentInput struct {
	Note reads.Target
	Text string
	// ReplyTo is the id of the comment to reply to, if any.
	ReplyTo  string
	Mentions []string
	// A new RepeatKey allows the same comment to be sent again.
	RepeatKey string
}

func (w *Writer) Comment(ctx context.Context, caller protocol.Caller, input CommentInput) (_ Ticket, err error) {
	var c comment
	c.Text, err = parseCommentText(input.Text)
	if err != nil {
		return Ticket{}, err
	}
	c.ReplyTo, err = parseCommentID("reply_to", input.ReplyTo)
	if err != nil {
		return Ticket{}, err
	}
	mentions, problems := post.ReadMentions(input.Mentions)
	if len(problems) > 0 {
		return Ticket{}, errIfProblems(problems)
	}
	c.Note, err = w.reads.ResolveNote(ctx, input.Note)
	if err != nil {
		return Ticket{}, err
	}
	c.Mentions, c.MentionLookup, err = w.lookUpMentions(ctx, caller, CommentKind.Action, c.Text, mentions)
	if err != nil {
		return Ticket{}, err
	}
	c.targetNames = w.knownNames(c.Note.ID, c.ReplyTo)
	return CommentKind.submit(ctx, w, submission[comment]{caller: caller, request: c, repeatKey: input.RepeatKey})
}

// parseCommentText reports problems under "note", which is the name of the argument that holds the comment's text.
func parseCommentText(typed string) (string, error) {
	text := strings.TrimSpace(lineBreakNormalizer.Replace(typed))
	if text == "" {
		return "", xhs.Invalid(xhs.Problemf("note", "is blank"))
	}
	if n := utf8.RuneCountInString(text); n > xhs.MaxCommentLength {
		return text, xhs.Invalid(xhs.Problemf("note", "has %d characters; the limit is %d", n, xhs.MaxCommentLength))
	}
	return text, nil
}

func parseCommentID(field, text string) (string, error) {
	id := strings.ToLower(strings.TrimSpace(text))
	if id != "" && !wire.IsID(id) {
		return "", xhs.Invalid(xhs.Problemf(field, "%.60q is not a comment's id, which has 24 hexadecimal digits", text))
	}
	return id, nil
}
