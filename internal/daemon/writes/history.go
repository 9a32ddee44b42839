package writes

import (
	"context"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

// noteVersion is one of the user's notes as a job left it, or is going to.
type noteVersion struct {
	post.Post
	// media identify its files, if it was posted from here.
	media []string
	// mediaByID has the same under the site's ids, from the first edit that has loaded them.
	mediaByID map[string]string
	// isTextKnown is false for a form that was handed over, which the user may have changed.
	isTextKnown bool
}

// versionsAfter returns the versions that the jobs make of one note, oldest first.
func (w *Writer) versionsAfter(jobs []xhs.Job) (versions []noteVersion) {
	var current noteVersion
	for _, job := range jobs {
		if write, err := w.open(job); err == nil {
			current = write.apply(current, job)
			versions = append(versions, current)
		}
	}
	return versions
}

// Written returns a note's text as it was last posted or edited from here. If the listed title
// differs, the note was edited elsewhere and its text is not known.
func (w *Writer) Written(ctx context.Context, note xhs.OwnNote) (text xhs.NoteState, known bool, err error) {
	jobs, err := w.store.JobsAbout(ctx, note.ID)
	versions := w.versionsAfter(jobs)
	if len(versions) == 0 {
		return text, false, err
	}
	last := versions[len(versions)-1]
	return xhs.NoteState{Title: last.Title, Content: last.Body, Topics: last.Topics}, last.isTextKnown && last.Title == note.Title, nil
}
