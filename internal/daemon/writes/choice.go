package writes

import (
	"context"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/creator"
)

// recentJobs is how many jobs to search for a note that the site does not list yet.
// The budgets allow fewer jobs than this within [xhs.MaxListingDelay].
const recentJobs = 100

// noteChoice signs in to the creator site and says which note to change: the newest if noteID is empty.
// It sets Fresh for a note that was just posted, which the site may not list yet.
func (w *Writer) noteChoice(ctx context.Context, noteID, userID string) (creator.NoteChoice, error) {
	choice := creator.NoteChoice{ID: noteID}
	if err := w.session.ReadyCreator(ctx); err != nil {
		return choice, err
	}
	recent, err := w.store.RecentJobs(ctx, "", xhs.Window{Limit: recentJobs})
	removed := map[string]bool{}
	for _, job := range recent.Items {
		switch {
		case job.Status != xhs.StatusDone || job.UserID != userID || job.Subject == "" || time.Since(job.UpdatedAt) > xhs.MaxListingDelay:
		case job.Removes:
			removed[job.Subject] = true
		case traitsOf(job.Action).makesNote() && !removed[job.Subject] && (noteID == "" || noteID == job.Subject):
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
