package writes

import (
	"context"
	"slices"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

// The actions that change a note after it is posted.
const (
	actionEdit       xhs.Action = "edit"
	actionVisibility xhs.Action = "visibility"
)

// noteVersion is the state of one of the user's notes after a job.
type noteVersion struct {
	post.Post
	// media holds the hash of each file, if the note was posted with this program.
	media []string
	// mediaByID maps the site's image ids to those hashes. The ids are not known until an edit has been sent.
	mediaByID map[string]string
	// isTextKnown is false if the user submitted the form by hand, since they may have changed the text.
	isTextKnown bool
}

// versionsAfter returns a note's version after each of the jobs, applied in order.
func (w *Writer) versionsAfter(jobs []xhs.Job) (versions []noteVersion) {
	var current noteVersion
	for _, job := range jobs {
		if write, err := w.writeOf(job); err == nil {
			current = write.versionAfter(current, job)
			versions = append(versions, current)
		}
	}
	return versions
}

// possibleVersions returns every version that a post's note has had, and the versions that unsent changes may still make.
func (w *Writer) possibleVersions(posted xhs.Job, changes []xhs.Job) []noteVersion {
	var sent, unsent []xhs.Job
	for _, job := range changes {
		switch {
		case job.ID == posted.ID:
			// The job that posted the note is inserted at the front after the sort.
		case job.Intent != nil:
			sent = append(sent, job)
		default:
			unsent = append(unsent, job)
		}
	}
	// Replay the edits in the order in which the site got them, because image ids are matched to files by position.
	slices.SortStableFunc(sent, func(a, b xhs.Job) int { return a.Intent.SiteTime.Compare(b.Intent.SiteTime) })
	sent = slices.Insert(sent, 0, posted)
	versions := w.versionsAfter(slices.Concat(sent, unsent))

	// Earlier changes may be rejected, or may never have reached the site. So also apply each unsent change alone to each sent version.
	for _, version := range w.versionsAfter(sent) {
		for _, job := range unsent {
			if write, err := w.writeOf(job); err == nil {
				versions = append(versions, write.versionAfter(version, job))
			}
		}
	}
	return versions
}

// versionsOfUnconfirmed returns the edited versions of a post that the site never confirmed.
// The note's id is unknown, so every note that had the post's title before a later job changed the note is a candidate.
func (w *Writer) versionsOfUnconfirmed(ctx context.Context, posted postJob) ([]noteVersion, error) {
	var noteIDs []string
	for _, action := range []xhs.Action{actionEdit, actionVisibility} {
		sent, err := w.store.JobsSentSince(ctx, action, posted.job.UserID, posted.job.CreatedAt)
		if err != nil {
			return nil, err
		}
		for _, job := range sent {
			if job.Intent != nil && job.Intent.Title == posted.Note.Title && !slices.Contains(noteIDs, job.Intent.NoteID) {
				noteIDs = append(noteIDs, job.Intent.NoteID)
			}
		}
	}
	var versions []noteVersion
	for _, id := range noteIDs {
		jobs, err := w.store.JobsOnNote(ctx, id)
		if err != nil {
			return nil, err
		}
		postsOrDeletes := func(job xhs.Job) bool { return job.Action == posted.job.Action || deletesNote(job, id) }
		if !slices.ContainsFunc(jobs, postsOrDeletes) {
			versions = append(versions, w.possibleVersions(posted.job, jobs)...)
		}
	}
	return versions, nil
}

func deletesNote(job xhs.Job, noteID string) bool { return job.Removes && job.Subject == noteID }

// LastWrittenText returns a note's text as this program last posted or edited it.
// If the site lists a different title, the note was edited elsewhere, and the text is not known.
func (w *Writer) LastWrittenText(ctx context.Context, note xhs.OwnNote) (text xhs.NoteState, known bool, err error) {
	jobs, err := w.store.DoneJobsWithSubject(ctx, note.ID)
	versions := w.versionsAfter(jobs)
	if len(versions) == 0 {
		return text, false, err
	}
	last := versions[len(versions)-1]
	return xhs.NoteState{Title: last.Title, Content: last.Body, Topics: last.Topics}, last.isTextKnown && last.Title == note.Title, nil
}
