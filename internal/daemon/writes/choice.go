package writes

import (
	"context"
	"slices"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/creator"
)

// signInAndChooseNote signs in to the creator site, and says which note to act on. An empty noteID means the newest note.
// The result's JustPostedID is set if a job has just posted that note, because the site may not list the note yet.
func (w *Writer) signInAndChooseNote(ctx context.Context, noteID, userID string) (creator.NoteChoice, error) {
	choice := creator.NoteChoice{ID: noteID}
	if err := w.session.ReadyCreator(ctx); err != nil {
		return choice, err
	}
	recent, err := w.store.PostsAndDeletionsSince(ctx, userID, time.Now().Add(-xhs.MaxListingDelay))
	for _, job := range undeletedPosts(recent) {
		isWanted := job.Subject == noteID || (noteID == "" && isPublished(job))
		if isWanted && job.Subject != "" {
			choice.JustPostedID = job.Subject // If several jobs match, the job that ended last wins.
		}
	}
	return choice, err
}

// undeletedPosts returns the jobs that posted a note, unless jobs also holds the deletion of that note.
func undeletedPosts(jobs []xhs.Job) []xhs.Job {
	return slices.DeleteFunc(slices.Clone(jobs), func(job xhs.Job) bool {
		isDeleted := slices.ContainsFunc(jobs, func(other xhs.Job) bool { return other.Removes && other.Subject == job.Subject })
		return !traitsOf(job.Action).makesNote() || IsDryRun(job) || isDeleted
	})
}

// IsDryRun reports whether a post's job is a dry run. Every other post has a fingerprint.
func IsDryRun(post xhs.Job) bool { return post.Fingerprint == "" }

// isPublished reports whether a finished post is no longer waiting for its scheduled time.
func isPublished(post xhs.Job) bool { return !post.ScheduledAt.After(time.Now()) }

// lookUpNote finds a note on the site, to show it in an approval.
func (w *Writer) lookUpNote(ctx context.Context, noteID, userID string) (xhs.OwnNote, error) {
	choice, err := w.signInAndChooseNote(ctx, noteID, userID)
	if err != nil {
		return xhs.OwnNote{}, err
	}
	return w.creatorSite.FindNote(ctx, choice)
}
