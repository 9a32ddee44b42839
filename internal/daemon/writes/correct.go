package writes

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/ledger"
)

// Wording is the text of a write, as the user edits it. A comment has only Text.
type Wording struct{ Title, Text, Topics string }

func (p Proposal) Wording() Wording {
	return Wording{Title: p.Title, Text: p.Text, Topics: formatHashtags(p.Topics)}
}

// formatHashtags turns ["a", "b"] into "#a #b".
func formatHashtags(topics []string) string {
	if len(topics) == 0 {
		return ""
	}
	return strings.TrimSpace("#" + strings.Join(topics, " #"))
}

var lineBreakNormalizer = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// changesFrom reports which parts differ. The body is Text and Topics. CRLF counts as LF, because a browser's form sends CRLF.
func (w Wording) changesFrom(before Wording) (titleChanged, bodyChanged bool) {
	differs := func(a, b string) bool { return lineBreakNormalizer.Replace(a) != lineBreakNormalizer.Replace(b) }
	return differs(w.Title, before.Title), differs(w.Text, before.Text) || differs(w.Topics, before.Topics)
}

// Correction is the user's new text for a write that awaits approval.
type Correction struct {
	JobID string
	// SeenCorrectionCount is how many corrections the job had when the user saw the job. Correct fails if there are now more.
	SeenCorrectionCount int
	Wording
}

var errUnchanged = errors.New("the text is unchanged")

// Correct checks a correction by the same rules as the original call, and stores the new text.
// The job still needs approval, so the user sees the text as it will be sent.
func (w *Writer) Correct(ctx context.Context, c Correction) (before, after DescribedJob, _ error) {
	w.CancelRevoked(ctx)
	job, err := w.ledger.Correct(ctx, normalizeJobID(c.JobID), func(job xhs.Job) (ledger.Content, error) {
		before = w.Describe(job)
		write, err := w.writeOf(job)
		if err != nil {
			return ledger.Content{}, err
		}
		corrected, warnings, err := write.withCorrection(c.Wording)
		switch {
		case err == nil && corrected.describe().Wording() == before.Proposal.Wording():
			return ledger.Content{}, errUnchanged
		case c.SeenCorrectionCount != job.Terms.Corrections:
			return ledger.Content{}, ledger.ErrCorrectedMeanwhile()
		}
		content := corrected.ledgerContent(job.UserID, job.Terms.RepeatKey)
		// Correcting back to the old text yields that text's warnings, which no longer apply. The job keeps its other warnings.
		_, outdated, _ := corrected.withCorrection(before.Proposal.Wording())
		kept := withoutWarnings(job.Warnings, slices.Concat(outdated, warnings))
		content.Warnings = slices.Concat(kept, warnings)
		return content, err
	})
	if errors.Is(err, errUnchanged) {
		err = nil
	}
	return before, w.Describe(job), err
}

func withoutWarnings(all, unwanted []messages.Text) []messages.Text {
	return slices.DeleteFunc(slices.Clone(all), func(warning messages.Text) bool { return slices.ContainsFunc(unwanted, warning.Equal) })
}

func (k kindWithRequest[_, _]) withCorrection(typed Wording) (_ write, warnings []messages.Text, err error) {
	if !k.canCorrect() {
		return k, nil, xhs.Errorf(xhs.InvalidInput, "this change has no text that can be corrected").Then("Approve it or reject it.")
	}
	k.request, warnings, err = k.ApplyCorrection(k.request, k.describe(), typed)
	return k, warnings, err
}

func (k kindWithRequest[_, _]) canCorrect() bool {
	return k.ApplyCorrection != nil && !k.describe().NeedsNoteLoaded
}

// CorrectionNotice tells a job's caller how the text reads after the user's correction. It is empty if the job was not corrected.
func (w *Writer) CorrectionNotice(job xhs.Job) []messages.Text {
	if job.Terms.Corrections == 0 {
		return nil
	}
	current := w.Describe(job).Proposal.Wording()
	text := messages.Join("\n",
		messages.Untranslated(current.Title), messages.Untranslated(current.Text), messages.Untranslated(current.Topics))
	return []messages.Text{messages.New("The user corrected the text. Do not send your version as well. The job's text is:\n%v", text)}
}

func correctPost(p publication, shown Proposal, typed Wording) (publication, []messages.Text, error) {
	titleChanged, bodyChanged := typed.changesFrom(shown.Wording())
	if titleChanged && shown.HasCards {
		return p, nil, xhs.Invalid(xhs.Problemf("title", "is drawn on the cover, and cannot be corrected here"))
	}
	note := &p.Note.Post
	// Only the text is checked, so any note type will do.
	asked := post.Draft{Type: string(post.Image), Title: typed.Title, Content: typed.Text, Tags: []string{typed.Topics}}
	report := post.Check(asked, time.Now())
	// Ignore the problems of a part that the user did not change. That part may be text from the site, so it must stay as it is.
	problems := slices.DeleteFunc(report.Problems, func(problem xhs.Problem) bool {
		if problem.Field == "title" {
			return !titleChanged
		}
		return !bodyChanged
	})
	if p.Uncorrected == nil {
		p.Uncorrected = new(*note)
	}
	if titleChanged {
		if note.Article != nil && note.Article.Title == note.Title {
			note.Article = new(*note.Article) // p.Uncorrected shares the old article.
			note.Article.Title = report.Post.Title
		}
		note.Title = report.Post.Title
	}
	var warnings []messages.Text
	if bodyChanged {
		note.Body, note.Topics, note.InlineTopics = report.Post.Body, report.Post.Topics, nil
		note.Mentions = post.MentionsIn(note.Body, note.Mentions)
		p.Content, p.Tags, warnings = note.Body, post.JoinTopics(note.Topics), report.Warnings
	}
	p.Advice = post.Advise(*note, p.OtherText)
	// The new text needs a new fingerprint, which includes these ids. coverID is never stored, and an old job has no MediaIDs.
	p.MediaIDs, p.coverID = p.mediaIdentities(), p.coverIdentity()
	return p, warnings, errIfProblems(problems)
}

func correctComment(c comment, _ Proposal, typed Wording) (_ comment, _ []messages.Text, err error) {
	c.Text, err = parseCommentText(typed.Text)
	if err != nil {
		return c, nil, err
	}
	c.Mentions = post.MentionsIn(c.Text, c.Mentions)
	return c, nil, nil
}

func correctEdit(e edit, shown Proposal, typed Wording) (edit, []messages.Text, error) {
	// In an edit, an empty field means "no change". Add a space to each changed field, so that an emptied field is refused as blank.
	var asked post.RawEdit
	titleChanged, bodyChanged := typed.changesFrom(shown.Wording())
	if titleChanged {
		asked.Title = typed.Title + " "
	}
	if lineBreakNormalizer.Replace(typed.Text) != shown.Text {
		asked.Content = typed.Text + " "
	}
	if bodyChanged {
		asked.Tags = strings.Trim(typed.Topics, " \u3000#＃,，") // Spaces, hashes and commas, in ASCII and full width.
		asked.ClearTags = asked.Tags == ""
	}
	change, problems, warnings := post.CheckEdit(asked)
	if asked.Title != "" {
		e.Change.Title = change.Title
	}
	if change.Body != nil {
		e.Change.Body = change.Body
	}
	if bodyChanged {
		e.Change.Topics, e.Change.ReplaceTopics = change.Topics, true
	}
	if len(problems) == 0 {
		_, problems = e.Change.Apply(*e.ShownSnapshot, len(e.Add))
	}
	return e, warnings, errIfProblems(problems)
}
