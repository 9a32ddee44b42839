package writes

import (
	"context"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/creator"
)

// recentJobCount is how many jobs to search for a note that the site does not list yet.
// The budgets allow fewer jobs than this within [xhs.MaxListingDelay].
const recentJobCount = 100

// noteChoice signs in to the creator site, and returns which note to change. An empty noteID means the newest note.
// It sets JustPostedID if a job has just posted that note, because the site may not list the note yet.
func (w *Writer) noteChoice(ctx context.Context, noteID, userID string) (creator.NoteChoice, error) {
	choice := creator.NoteChoice{ID: noteID}
	if err := w.session.ReadyCreator(ctx); err != nil {
		return choice, err
	}
	recent, err := w.store.RecentJobs(ctx, "", xhs.Window{Limit: recentJobCount})
	isRemoved := map[string]bool{}
	for _, job := range recent.Items {
		switch {
		case job.Status != xhs.StatusDone || job.UserID != userID || job.Subject == "" || time.Since(job.UpdatedAt) > xhs.MaxListingDelay:
			// This job has not recently created or removed anything for this user.
		case job.Removes:
			isRemoved[job.Subject] = true
		case traitsOf(job.Action).makesNote() && !isRemoved[job.Subject] && (noteID == "" || noteID == job.Subject):
			choice.JustPostedID = job.Subject
			return choice, nil
		}
	}
	return choice, err
}

// lookUpNote finds the chosen note on the site, so that an approval can show it.
func (w *Writer) lookUpNote(ctx context.Context, noteID, userID string) (xhs.OwnNote, error) {
	choice, err := w.noteChoice(ctx, noteID, userID)
	if err != nil {
		return xhs.OwnNote{}, err
	}
	return w.creatorSite.Choose(ctx, choice)
}
