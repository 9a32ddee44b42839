package writes

import (
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

// Proposal describes exactly what a write will do. Approvals and job lists show only the proposal, whatever the kind of write.
type Proposal struct {
	// Label, if set, replaces the kind's label with a more specific one.
	Label messages.Text
	// Verb is the phrase that completes "A client asks to …", such as "post this comment".
	Verb messages.Text
	// Summary is the write's line in a list of jobs.
	Summary messages.Text
	// Title, Text and Topics are the user's words, to be quoted.
	Title, Text string
	Topics      []string
	// Mentions are the users that a new note's text mentions.
	Mentions []post.Mention
	// Article is the long text that the site draws as a new note's pictures, if there is one.
	Article *post.LongArticle
	Facts   []Fact
	// Media are the files to upload. They are on disk only while the job is pending.
	Media []media.File
	Cover *media.File
	// Images are the images that the note has on the site.
	Images []xhs.StoredImage
	// Removed holds the positions in Images that the write removes, counted from 1.
	Removed      []int
	thumbnailDir string
	// DraftID and DraftRevision name the stored draft that the write was made from, if any.
	DraftID       string
	DraftRevision int
	// advice suggests better wording. Only an approval shows it.
	advice []post.Advice

	// IsNewNote is set if the write creates a note. Title, Text and Media are then the note's whole content.
	IsNewNote bool
	// IsHandedOver is set if the user submits the form themselves.
	IsHandedOver bool
	// HasCards is set if this program drew pictures that show the title.
	HasCards       bool
	IsIrreversible bool
	// IsDryRun is set if nothing is submitted. The write then costs only a read, and is never a repeat.
	IsDryRun bool
	// NeedsNoteLoaded is set if the write's effect cannot be shown until its note is loaded. The user cannot approve such a write.
	NeedsNoteLoaded bool
}

// looksSameAs compares two proposals. It ignores image URLs, which differ each time because the site signs them for each request.
func (p Proposal) looksSameAs(other Proposal) bool {
	sameFact := func(a, b Fact) bool {
		return a.Label.Equal(b.Label) && slices.EqualFunc(a.Values, b.Values, messages.Text.Equal)
	}
	return p.Verb.Equal(other.Verb) && p.Title == other.Title && p.Text == other.Text && slices.Equal(p.Topics, other.Topics) &&
		slices.EqualFunc(p.Facts, other.Facts, sameFact) &&
		post.SameImages(xhs.NoteSnapshot{Files: p.Images}, xhs.NoteSnapshot{Files: other.Images})
}

// Fact is a labelled line of a proposal.
type Fact struct {
	Label  messages.Text
	Values []messages.Text
	// Link, if set, is a URL on the site.
	Link string
}

func newFact(label messages.Text, values ...messages.Text) Fact {
	return Fact{Label: label, Values: values}
}

func (w *Writer) noteFact(note xhs.Ref) Fact {
	return Fact{Label: noteLabel, Link: w.reads.NoteURL(note)}
}

func ownNoteFact(id, title string) Fact {
	return newFact(noteLabel, messages.Untranslated(title).Or(messages.New("(no title)")), messages.Untranslated(id))
}

type DescribedJob struct {
	xhs.Job
	Label    messages.Text
	Proposal Proposal
	Outcome  Completion
	// CanCorrect is set if the user can correct the job's text now.
	CanCorrect bool
}

// Completion is a more exact status for a job that is done. It is empty in the ordinary case.
type Completion string

const (
	DoneAsDryRun Completion = "dry_run"
	Unchanged    Completion = "unchanged"
	Scheduled    Completion = "scheduled"
)

// Describe returns what a job will do or has done. For an unknown kind of job, the proposal has only a summary.
func (w *Writer) Describe(job xhs.Job) DescribedJob {
	d := DescribedJob{Job: job, Label: traitsOf(job.Action).Label, Proposal: Proposal{Summary: messages.Untranslated(job.Summary)}}
	write, err := w.writeOf(job)
	if err != nil {
		return d
	}
	d.Proposal = write.describe()
	d.Label = d.Proposal.Label.Or(d.Label)
	d.CanCorrect = job.Status == xhs.StatusAwaitingApproval && write.canCorrect()
	if job.Status == xhs.StatusDone {
		d.Outcome = write.completion(job)
	}
	return d
}

// didChange is the "changed" argument for a result from [Kind.BuildResult]. That write was sent, so it counts as a change.
const didChange = true

func completionOfChange(changed bool) Completion {
	if changed {
		return ""
	}
	return Unchanged
}

// IsOnOwnNote reports whether the job makes or changes one of the user's notes.
func (j DescribedJob) IsOnOwnNote() bool { return traitsOf(j.Action).OnOwnNote }
