package creator

import (
	"context"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

// scheduleListLoads is the maximum number of times that the list is loaded to confirm a new note's scheduled time.
// The note is already posted by then, so the wait is kept short.
const scheduleListLoads = 3

// confirmSchedule returns the scheduled time that the site lists for a new note. Users report that the site silently changes
// a time that it does not accept. The note is already posted, so the only error returned is a site warning, which must pause the account.
func (f *form) confirmSchedule(ctx context.Context, id string) (_ time.Time, siteWarning error) {
	wanted := f.note.ScheduledAt
	f.beginStep(messages.New("checking the scheduled time"), progressSchedule)
	f.Watch = f.d.watch // Submit has cleared f.Watch.
	var listed xhs.OwnNote
	l, err := f.d.openManagerUntilListed(ctx, f.Page, id, scheduleListLoads)
	if err == nil {
		listed = l.Items[l.index(id)]
	} else if xhs.IsSiteWarning(err) {
		siteWarning = err
	}
	isTimeUnknown := listed.ScheduledAt.IsZero() && listed.Review != xhs.Published
	switch {
	case listed.ID == "" || isTimeUnknown:
		f.attempt.Warn(messages.New("The site's list does not confirm the scheduled time yet. Check it with %v.", messages.OwnNotes))
		return wanted, siteWarning
	case listed.ScheduledAt.IsZero():
		f.attempt.Warn(messages.New("The site published the note at once instead of scheduling it. Tell the user now."))
	case formatTime(listed.ScheduledAt) != formatTime(wanted):
		f.attempt.Warn(messages.New("The site scheduled the note for %v, and not for the time that was asked. Tell the user now. "+
			"To stop it, delete it with %v.", post.TimeLabel(listed.ScheduledAt), messages.DeleteNote.With("note_id", id)))
	}
	return listed.ScheduledAt, nil
}
