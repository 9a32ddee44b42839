package writes

import (
	"context"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/creator"
)

// recentJobCount is how many jobs to search for a note that the site does not list yet.
// The budgets do not allow so many jobs within [xhs.MaxListingDelay].
const recentJobCount = 100

// signInAndLocateNote signs in to the creator site, and says which note to change. An empty noteID means the newest note.
// JustPostedID is set if a job has just posted that note, because the site may not list the note yet.
func (w *Writer) signInAndLocateNote(ctx context.Context, noteID, userID string) (creator.NoteChoice, error) {
	choice := creator.NoteChoice{ID: noteID}
	if err := w.session.ReadyCreator(ctx); err != nil {
		return choice, err
	}
	recent, err := w.store.RecentJobs(ctx, allClients, xhs.Window{Limit: recentJobCount})
	isRemoved := map[string]bool{}
	for _, job := range recent.Items { // The newest job comes first.
		isJustDone := job.Status == xhs.StatusDone && time.Since(job.UpdatedAt) <= xhs.MaxListingDelay
		switch {
		case !isJustDone || job.UserID != userID || job.Subject == "":
			continue
		case job.Removes:
			isRemoved[job.Subject] = true
		case traitsOf(job.Action).makesNote() && !isRemoved[job.Subject] && (noteID == "" || noteID == job.Subject):
			choice.JustPostedID = job.Subject
			return choice, nil
		}
	}
	return choice, err
}

// lookUpNote finds a note on the site, to show it in an approval.
func (w *Writer) lookUpNote(ctx context.Context, noteID, userID string) (xhs.OwnNote, error) {
	choice, err := w.signInAndLocateNote(ctx, noteID, userID)
	if err != nil {
		return xhs.OwnNote{}, err
	}
	return w.creatorSite.FindNote(ctx, choice)
}
