package writes

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/post"
)

func hasRevision(job xhs.Job) bool { return job.Intent != nil && job.Intent.Revision != nil }

// changesImages reports whether a job has sent, or may have sent, a change of a note's images.
func changesImages(job xhs.Job) bool {
	return hasRevision(job) && !post.SameImages(job.Intent.Revision.Before, job.Intent.Revision.After)
}

// wasRetitled reports whether an edit may have changed a note's title. On an error, it reports true.
func (w *Writer) wasRetitled(ctx context.Context, noteID string) bool {
	jobs, err := w.store.JobsOnNote(ctx, noteID)
	return err != nil || slices.ContainsFunc(jobs, func(job xhs.Job) bool {
		return hasRevision(job) && job.Intent.Revision.Before.Title != job.Intent.Revision.After.Title
	})
}

// imagesWhenAsked returns the note's images as they were at the time of the call. The edit's image numbers refer to that list.
// Without a ShownSnapshot, the list is the one from before the first change of the images since the call, or else the current list.
func (e edit) imagesWhenAsked(ctx context.Context, w *Writer, job xhs.Job, current xhs.NoteSnapshot) ([]xhs.StoredImage, error) {
	if e.ShownSnapshot != nil {
		return e.ShownSnapshot.Files, nil
	}
	others, err := w.store.JobsOnNote(ctx, e.NoteID)
	for _, other := range others {
		if changesImages(other) && other.UpdatedAt.After(job.CreatedAt) {
			return other.Intent.Revision.Before.Files, nil
		}
	}
	return current.Files, err
}

// isNewEdit reports whether e is a new write, although job has already made the same edit.
// An edit that adds images is new if one of those images has been removed since.
// An edit that only removes images is new if a later call has changed the images, since the numbers then mean other images.
func isNewEdit(ctx context.Context, w *Writer, e edit, job xhs.Job) (bool, error) {
	if !changesImages(job) {
		return false, nil
	}
	after := job.Intent.Revision.After.Files
	added := after[max(0, len(after)-len(e.Add)):] // Added images come last.
	others, err := w.store.JobsOnNote(ctx, e.NoteID)
	if err != nil {
		return false, err
	}
	position := slices.IndexFunc(others, func(other xhs.Job) bool { return other.ID == job.ID })
	laterJobs := others[position+1:]
	hasChanged := slices.ContainsFunc(laterJobs, func(other xhs.Job) bool {
		switch {
		case !changesImages(other) || other.Status != xhs.StatusDone:
			return false
		case len(added) == 0:
			return !other.CreatedAt.Before(job.UpdatedAt)
		}
		return slices.ContainsFunc(added, func(image xhs.StoredImage) bool {
			return !containsImage(other.Intent.Revision.After.Files, image)
		})
	})
	if hasChanged {
		return true, nil
	}
	return false, e.checkTextUnchanged(job, laterJobs)
}

// checkTextUnchanged refuses to repeat an edit of both text and images once a later edit has replaced the text.
// Returning job's result would report the wrong text, and starting a new job would change the images twice.
func (e edit) checkTextUnchanged(job xhs.Job, laterJobs []xhs.Job) error {
	for _, other := range slices.Backward(laterJobs) {
		if other.Status != xhs.StatusDone || !hasRevision(other) {
			continue
		}
		current := other.Intent.Revision.After
		textOnly := e.Change
		textOnly.Remove = nil
		if after, _ := textOnly.Apply(current, 0); !post.EditableFieldsDiffer(current, after) {
			return nil
		}
		return xhs.Errorf(xhs.NotAllowed, "%s has already made this change to the images, and the text has been edited since; "+
			"nothing was sent", job.ID).
			Because(xhs.ReasonNoteChanged).Then("To set the text again, repeat the call without add_media and remove_images.")
	}
	return nil
}

func containsImage(images []xhs.StoredImage, image xhs.StoredImage) bool {
	return slices.ContainsFunc(images, func(other xhs.StoredImage) bool { return other.ID == image.ID })
}

// applyEdit returns the note after an edit. It uses what the job sent, or the request if the job is not sent yet.
func applyEdit(e edit, note noteVersion, job xhs.Job) noteVersion {
	var state xhs.NoteState
	switch {
	case hasRevision(job):
		state = job.Intent.Revision.After.NoteState
		note = note.withImagesOf(*job.Intent.Revision, fileIdentities(e.Add))
	case job.Status == xhs.StatusDone:
		// The edit ended without sending anything, so its result holds the unchanged note.
		var result Edited
		_ = json.Unmarshal(job.Result, &result) // If this fails, state stays empty.
		state = result.Before
	case e.Mode == draft.DryRun:
		return note
	default:
		before := xhs.NoteSnapshot{NoteState: xhs.NoteState{Title: note.Title, Content: note.Body, Topics: note.Topics}}
		for _, identity := range note.media {
			before.Files = append(before.Files, xhs.StoredImage{ID: identity})
		}
		after, _ := e.Change.Apply(before, len(e.Add)) // The job itself reports any problems.
		state, note.media = after.NoteState, nil
		for _, image := range after.Files {
			note.media = append(note.media, image.ID)
		}
		note.media = append(note.media, fileIdentities(e.Add)...)
	}
	note.Title, note.Body, note.Topics = state.Title, state.Content, state.Topics
	note.isTextKnown = state.Topics != nil // Topics is nil in an empty state.
	note.Collection = cmp.Or(state.Collection, note.Collection)
	return note
}

// withImagesOf returns the note with the images that it has after the edit r. addedHashes identify the files that r adds.
func (n noteVersion) withImagesOf(r xhs.Revision, addedHashes []string) noteVersion {
	if len(r.Before.Files) == 0 {
		return n // A video keeps its file.
	}
	if n.mediaByID == nil {
		// This is the first edit that was sent, so pair the site's ids with the posted files by position.
		n.mediaByID = map[string]string{}
		for i, image := range r.Before.Files[:min(len(r.Before.Files), len(n.media))] {
			n.mediaByID[image.ID] = n.media[i]
		}
	}
	n.media = nil
	firstAdded := len(r.After.Files) - len(addedHashes)
	for i, image := range r.After.Files {
		if i >= firstAdded {
			n.mediaByID[image.ID] = addedHashes[i-firstAdded]
		}
		n.media = append(n.media, n.mediaByID[image.ID])
	}
	return n
}
