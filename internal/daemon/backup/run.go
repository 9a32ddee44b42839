package backup

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/site"
)

const (
	// maxBudgetWait is the longest that a backup waits when a budget (a limit on requests to the site) is used up.
	// It is enough for a per-minute budget, but not a daily one.
	maxBudgetWait = 2 * time.Minute
	// maxFailuresInARow is how many notes in a row may fail before the backup stops.
	maxFailuresInARow = 3
	pageSize          = 100
	// A backup rereads up to maxRechecked notes that the site's list shows as unchanged, in case their text was edited.
	// It skips a note that was read less than recheckAfter ago.
	maxRechecked = 10
	recheckAfter = 20 * time.Hour
)

// run is one backup in progress.
type run struct {
	protocol.Backup
	reads      *reads.Reader
	cancel     context.CancelFunc
	wasStopped func() bool
	// ended is closed when the backup has ended. err may be read only after that.
	ended chan struct{}
	err   error
	// labelFailures counts the notes in a row whose declarations could not be read from the edit page.
	labelFailures int

	mu       sync.Mutex
	progress protocol.BackupProgress
}

func startRun(ctx context.Context, reader *reads.Reader, request protocol.Backup) *run {
	ctx, cancel := context.WithCancel(ctx)
	r := &run{
		Backup: request, reads: reader, cancel: cancel, wasStopped: func() bool { return ctx.Err() != nil }, ended: make(chan struct{}),
	}
	r.progress.Folder, r.progress.Step = request.Dir, messages.New("listing your notes")
	go func() {
		defer close(r.ended)
		if err := r.saveAll(xhs.WithWarnings(ctx, r.warn)); err != nil {
			r.err = r.withResumeAdvice(err)
		}
	}()
	return r
}

func (r *run) hasEnded() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

func (r *run) updateProgress(change func(*protocol.BackupProgress)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.progress)
}

func (r *run) currentProgress() (progress protocol.BackupProgress) {
	r.updateProgress(func(p *protocol.BackupProgress) { progress = *p })
	return progress
}

func (r *run) warn(warnings ...messages.Text) {
	r.updateProgress(func(p *protocol.BackupProgress) { p.Warnings = slices.Concat(p.Warnings, warnings) })
}

// withResumeAdvice extends an error to say how many notes are saved, and how to continue the backup.
func (r *run) withResumeAdvice(err error) error {
	e, p := xhs.AsError(err), r.currentProgress()
	if e.Kind == xhs.InvalidInput && p.Notes == 0 {
		return e // Repeating the same command would fail again.
	}
	if p.Notes > 0 {
		e.Message = messages.New("%d of %d notes are saved; the rest are not, because %v", p.Saved+p.Unchanged, p.Notes, e.Message)
	}
	command := messages.Backup.WithPositional(r.Dir)
	if e.Context.Reason == xhs.ReasonBudget && !e.Context.RetryAt.IsZero() {
		return e.Then("Run %v again after %s Beijing time. It continues from here.",
			command, e.Context.RetryAt.In(xhs.Beijing).Format("2006-01-02 15:04"))
	}
	if e.Context.Reason == xhs.ReasonDiskFull {
		return e.Then("Free some space, then run %v again. It continues from here.", command)
	}
	return e.Then("%v Then run %v again. It continues from here.", e.Next, command)
}

func (r *run) saveAll(ctx context.Context) (err error) {
	defer r.reads.RecoverAsError(&err)
	root, err := createAndOpenDir(r.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	folders, err := findFolders(root)
	if err != nil {
		return err
	}
	notes, err := r.listNotes(ctx)
	if err != nil {
		return err
	}
	if r.Reread {
		if err := markForRereading(folders, notes); err != nil {
			return err
		}
	}
	for _, note := range notes {
		if folders[note.ID] == nil {
			folders[note.ID] = newFolder(root, note)
		}
	}
	// Interrupted notes go last. Otherwise a note with too many comments for one day's budget would block the other notes every day.
	slices.SortStableFunc(notes, func(a, b xhs.OwnNote) int {
		first, second := folders[a.ID], folders[b.ID]
		return cmp.Or(first.saveOrder()-second.saveOrder(), first.SavedAt.Compare(second.SavedAt))
	})
	var outdated, unchanged, toRetry []xhs.OwnNote
	for _, note := range notes {
		f := folders[note.ID]
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if !f.isUpToDate(note) || r.reads.ChangedSince(ctx, note.ID, f.SavedAt) {
			outdated = append(outdated, note)
			continue
		}
		if err := f.putFigures(note); err != nil {
			return err
		}
		if f.Unopenable && time.Since(f.SavedAt) >= recheckAfter && len(toRetry) < maxRechecked {
			toRetry = append(toRetry, note)
			continue
		}
		unchanged = append(unchanged, note)
		r.addToProgress(f, note, noteSkipped)
	}
	if err := r.saveEach(ctx, folders, outdated); err != nil {
		return err
	}
	if err := r.retryUnopenable(ctx, folders, toRetry); err != nil {
		return err
	}
	if err := r.recheckOldest(ctx, folders, unchanged); err != nil {
		return err
	}
	r.reportInexactNotes(folders, notes)
	return nil
}

// markForRereading saves NeedsReread in each folder's record. If this backup stops early, any later backup rereads the remaining notes.
func markForRereading(folders map[string]*folder, notes []xhs.OwnNote) error {
	for _, note := range notes {
		if f := folders[note.ID]; f != nil {
			f.NeedsReread = true
			if err := f.saveRecord(); err != nil {
				return err
			}
		}
	}
	return nil
}

// retryUnopenable tries again to save notes that the site refused to open. The refusal may have been temporary, since the site
// answers a throttled request as if the note were hidden. A note that fails again stays unopenable, and does not fail the backup.
func (r *run) retryUnopenable(ctx context.Context, folders map[string]*folder, notes []xhs.OwnNote) error {
	hasBudget := true
	for _, note := range notes {
		f := folders[note.ID]
		if hasBudget {
			err := r.saveNote(ctx, f, note)
			hasBudget = xhs.ReasonOf(err) != xhs.ReasonBudget
			if hasBudget && endsBackup(ctx, err) {
				return err
			}
			if hasBudget && err != nil {
				r.warn(messages.New("Note %s is still not saved: %v.", note.ID, xhs.AsError(err)))
			}
			f.Unopenable = f.Unopenable || err != nil
		}
		r.addToProgress(f, note, noteSaved)
	}
	return nil
}

// recheckOldest rereads the few notes that were read longest ago, to find edits that the site's list does not show.
// The notes must be sorted by SavedAt, oldest first.
// The notes are already saved, so an exhausted budget ends this step without failing the backup.
func (r *run) recheckOldest(ctx context.Context, folders map[string]*folder, notes []xhs.OwnNote) error {
	notes = slices.DeleteFunc(notes, func(note xhs.OwnNote) bool { return folders[note.ID].Unopenable })
	for _, note := range notes[:min(len(notes), maxRechecked)] {
		if time.Since(folders[note.ID].SavedAt) < recheckAfter {
			break
		}
		r.updateProgress(func(p *protocol.BackupProgress) { p.Step = messages.Untranslated(cmp.Or(note.Title, note.ID)) })
		changed, err := r.recheckPost(ctx, folders[note.ID], note)
		if xhs.ReasonOf(err) == xhs.ReasonBudget {
			break
		}
		if endsBackup(ctx, err) {
			return err
		}
		if err != nil {
			continue // The note still counts in NotCompared.
		}
		r.updateProgress(func(p *protocol.BackupProgress) {
			p.NotCompared--
			if changed {
				p.Saved, p.Unchanged = p.Saved+1, p.Unchanged-1
			}
		})
	}
	if n := r.currentProgress().NotCompared; n > 0 {
		r.warn(messages.New("%d notes look unchanged and were not opened. "+
			"If you edited only their text in the app, the backup may lack that edit. %v reads them all.",
			n, messages.Backup.WithPositional(r.Dir).With("reread", "")))
	}
	return nil
}

// reportInexactNotes adds to the progress the notes whose post file would not publish as exactly the same note.
func (r *run) reportInexactNotes(folders map[string]*folder, notes []xhs.OwnNote) {
	var inexact []protocol.InexactNote
	for _, note := range notes {
		if f := folders[note.ID]; len(f.Problems) > 0 && !f.Unopenable {
			inexact = append(inexact, protocol.InexactNote{ID: note.ID, Title: note.Title, Problems: f.Problems})
		}
	}
	r.updateProgress(func(p *protocol.BackupProgress) { p.Inexact = inexact })
}

// endsBackup reports whether err would also make the remaining notes fail.
func endsBackup(ctx context.Context, err error) bool {
	_, isFileError := errors.AsType[*fs.PathError](err)
	_, isRenameError := errors.AsType[*os.LinkError](err)
	refused := site.IsFatal(err) || xhs.IsKind(err, xhs.RateLimited) || xhs.IsKind(err, xhs.NotAllowed)
	return err != nil && (isFileError || isRenameError || refused || ctx.Err() != nil)
}

func createAndOpenDir(dir string) (*os.Root, error) {
	err := os.MkdirAll(dir, 0o700)
	if err != nil && xhs.AsError(err).Context.Reason == xhs.ReasonDiskFull {
		return nil, err
	}
	if err != nil {
		return nil, xhs.Invalid(xhs.Problemf("DIR", "cannot be used as a folder: %v", err)).Then("Choose another folder.")
	}
	return os.OpenRoot(dir)
}

// saveEach saves the notes, and returns the last error. It continues after a note fails, unless the others are likely to fail too.
func (r *run) saveEach(ctx context.Context, folders map[string]*folder, notes []xhs.OwnNote) (lastErr error) {
	failuresInARow := 0
	for _, note := range notes {
		r.updateProgress(func(p *protocol.BackupProgress) { p.Step = messages.Untranslated(cmp.Or(note.Title, note.ID)) })
		err := r.saveNote(ctx, folders[note.ID], note)
		if err == nil {
			failuresInARow = 0
			r.addToProgress(folders[note.ID], note, noteSaved)
			continue
		}
		failuresInARow++
		if failuresInARow == maxFailuresInARow || endsBackup(ctx, err) {
			return err
		}
		e := xhs.AsError(err)
		e.Message = messages.New("of note %s: %v", note.ID, e.Message) // withResumeAdvice puts "because" before this.
		lastErr = e
	}
	return lastErr
}

// The values of addToProgress's wasSaved.
const noteSaved, noteSkipped = true, false

func (r *run) addToProgress(f *folder, note xhs.OwnNote, wasSaved bool) {
	r.updateProgress(func(p *protocol.BackupProgress) {
		switch {
		case f.Unopenable:
			p.Unopened = append(slices.Clip(p.Unopened), protocol.UnopenedNote{ID: note.ID, Title: note.Title, Review: note.Review})
		case wasSaved:
			p.Saved++
		default:
			p.Unchanged++
			p.NotCompared++
		}
	})
}

// listNotes reads the whole list of the user's notes, and tells the analytics service which notes no longer exist.
func (r *run) listNotes(ctx context.Context) (notes []xhs.OwnNote, err error) {
	for pageRequest := (xhs.PageRequest{Limit: pageSize}); ; {
		const anyReviewStatus = ""
		page, err := r.reads.OwnNotes(ctx, anyReviewStatus, pageRequest)
		notes = append(notes, page.Items...)
		if len(notes) > 0 {
			pageRequest.Cursor = notes[len(notes)-1].ID
		}
		err = cmp.Or(err, page.CutShort)
		if err == nil && !page.HasMore {
			break
		}
		if err := r.waitForBudget(ctx, err); err != nil {
			return nil, err
		}
	}
	r.reads.Analytics.MarkMissing(ctx, notes)
	r.updateProgress(func(p *protocol.BackupProgress) { p.Notes = len(notes) })
	return notes, nil
}

// retryOnBudget calls read. If a budget refuses the read but will soon allow it, retryOnBudget waits and tries again.
func retryOnBudget[T any](ctx context.Context, r *run, read func() (T, error)) (T, error) {
	for {
		value, err := read()
		if xhs.ReasonOf(err) != xhs.ReasonBudget {
			return value, err
		}
		if err := r.waitForBudget(ctx, err); err != nil {
			return value, err
		}
	}
}

// waitForBudget waits and returns nil if err comes from a budget that will soon allow another read. Otherwise it returns err.
func (r *run) waitForBudget(ctx context.Context, err error) error {
	if xhs.ReasonOf(err) != xhs.ReasonBudget {
		return err
	}
	retryAt := xhs.AsError(err).Context.RetryAt
	if retryAt.IsZero() || time.Until(retryAt) > maxBudgetWait {
		return err
	}
	r.updateProgress(func(p *protocol.BackupProgress) {
		p.Step = messages.New("waiting %d s for the budget", int(time.Until(retryAt).Seconds()))
	})
	return xhs.Sleep(ctx, time.Until(retryAt))
}
