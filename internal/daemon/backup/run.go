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
	// maxBudgetWait is how long a backup waits for a budget. It is enough for a per-minute budget, but not for a daily one.
	maxBudgetWait = 2 * time.Minute
	// maxFailures is how many notes in a row may fail before the backup stops.
	maxFailures = 3
	pageSize    = 100
	// A backup rereads up to maxCompared notes that the site's list shows as unchanged, to compare their text.
	// Only notes last read at least compareAfter ago qualify.
	maxCompared  = 10
	compareAfter = 20 * time.Hour
)

// run is one backup in progress.
type run struct {
	protocol.Backup
	reads      *reads.Reader
	cancel     context.CancelFunc
	wasStopped func() bool
	// ended is closed once err is set.
	ended chan struct{}
	err   error
	// labelFailures counts the notes in a row whose edit page could not be read.
	labelFailures int

	mu       sync.Mutex
	progress protocol.BackupProgress
}

func start(ctx context.Context, reader *reads.Reader, request protocol.Backup) *run {
	ctx, cancel := context.WithCancel(ctx)
	r := &run{
		Backup: request, reads: reader, cancel: cancel, wasStopped: func() bool { return ctx.Err() != nil }, ended: make(chan struct{}),
	}
	r.progress.Folder, r.progress.Step = request.Dir, messages.New("listing your notes")
	go func() {
		defer close(r.ended)
		if err := r.saveAll(xhs.WithWarnings(ctx, r.warn)); err != nil {
			r.err = r.explain(err)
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

func (r *run) update(change func(*protocol.BackupProgress)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.progress)
}

func (r *run) report() (progress protocol.BackupProgress) {
	r.update(func(p *protocol.BackupProgress) { progress = *p })
	return progress
}

func (r *run) warn(warnings ...messages.Text) {
	r.update(func(p *protocol.BackupProgress) { p.Warnings = slices.Concat(p.Warnings, warnings) })
}

// explain adds to an error how far the backup got and how to continue it.
func (r *run) explain(err error) error {
	e, p := xhs.AsError(err), r.report()
	if e.Kind == xhs.InvalidInput && p.Notes == 0 {
		return e // Repeating the same command would fail again.
	}
	if p.Notes > 0 {
		e.Message = messages.New("%d of %d notes are saved; the rest are not, because %v", p.Saved+p.Unchanged, p.Notes, e.Message)
	}
	again := messages.Backup.On(r.Dir)
	if e.Context.Reason == xhs.ReasonBudget && !e.Context.RetryAt.IsZero() {
		return e.Then("Run %v again after %s Beijing time. It continues from here.",
			again, e.Context.RetryAt.In(xhs.Beijing).Format("2006-01-02 15:04"))
	}
	if e.Context.Reason == xhs.ReasonDiskFull {
		return e.Then("Free some space, then run %v again. It continues from here.", again)
	}
	return e.Then("%v Then run %v again. It continues from here.", e.Next, again)
}

func (r *run) saveAll(ctx context.Context) (err error) {
	defer r.reads.RecoverAsError(&err)
	root, err := openDir(r.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	folders, err := findFolders(root)
	if err != nil {
		return err
	}
	notes, err := r.list(ctx)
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
	// A note with too many comments for one day's budget must not block the other notes every day.
	slices.SortStableFunc(notes, func(a, b xhs.OwnNote) int {
		first, second := folders[a.ID], folders[b.ID]
		return cmp.Or(first.priority()-second.priority(), first.SavedAt.Compare(second.SavedAt))
	})
	var outdated, unchanged []xhs.OwnNote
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
		unchanged = append(unchanged, note)
		r.count(f, note, false)
	}
	if err := r.saveEach(ctx, folders, outdated); err != nil {
		return err
	}
	if err := r.compareOldest(ctx, folders, unchanged); err != nil {
		return err
	}
	r.listProblems(folders, notes)
	return nil
}

// markForRereading saves the reread request in each folder's record, so that an ordinary backup finishes the work if this one stops.
func markForRereading(folders map[string]*folder, notes []xhs.OwnNote) error {
	for _, note := range notes {
		if f := folders[note.ID]; f != nil {
			f.Reread = true
			if err := f.saveRecord(); err != nil {
				return err
			}
		}
	}
	return nil
}

// compareOldest looks for edits that the site's list cannot show.
// The notes are already saved, so an exhausted budget ends the comparison without failing the backup.
func (r *run) compareOldest(ctx context.Context, folders map[string]*folder, notes []xhs.OwnNote) error {
	notes = slices.DeleteFunc(notes, func(note xhs.OwnNote) bool { return folders[note.ID].Closed })
	for _, note := range notes[:min(len(notes), maxCompared)] {
		if time.Since(folders[note.ID].SavedAt) < compareAfter {
			break
		}
		r.update(func(p *protocol.BackupProgress) { p.Step = messages.Plain(cmp.Or(note.Title, note.ID)) })
		changed, err := r.compare(ctx, folders[note.ID], note)
		if xhs.ReasonOf(err) == xhs.ReasonBudget {
			break
		}
		if endsBackup(ctx, err) {
			return err
		}
		if err != nil {
			continue
		}
		r.update(func(p *protocol.BackupProgress) {
			p.NotCompared--
			if changed {
				p.Saved, p.Unchanged = p.Saved+1, p.Unchanged-1
			}
		})
	}
	if n := r.report().NotCompared; n > 0 {
		r.warn(messages.New("%d unchanged notes were not opened, so an edit made in the app to their text alone may be missing. "+
			"%v reads them all.", n, messages.Backup.On(r.Dir).With("reread", "")))
	}
	return nil
}

func (r *run) listProblems(folders map[string]*folder, notes []xhs.OwnNote) {
	var all []protocol.InexactNote
	for _, note := range notes {
		if f := folders[note.ID]; len(f.Problems) > 0 && !f.Closed {
			all = append(all, protocol.InexactNote{ID: note.ID, Title: note.Title, Problems: f.Problems})
		}
	}
	r.update(func(p *protocol.BackupProgress) { p.Inexact = all })
}

func endsBackup(ctx context.Context, err error) bool {
	_, isFileError := errors.AsType[*fs.PathError](err)
	_, isRenameError := errors.AsType[*os.LinkError](err)
	refused := site.IsFatal(err) || xhs.IsKind(err, xhs.RateLimited) || xhs.IsKind(err, xhs.NotAllowed)
	return err != nil && (isFileError || isRenameError || refused || ctx.Err() != nil)
}

func openDir(dir string) (*os.Root, error) {
	err := os.MkdirAll(dir, 0o700)
	if err != nil && xhs.AsError(err).Context.Reason == xhs.ReasonDiskFull {
		return nil, err
	}
	if err != nil {
		return nil, xhs.Invalid(xhs.Problemf("DIR", "cannot be used as a folder: %v", err)).Then("Choose another folder.")
	}
	return os.OpenRoot(dir)
}

func (r *run) saveEach(ctx context.Context, folders map[string]*folder, notes []xhs.OwnNote) (failure error) {
	inARow := 0
	for _, note := range notes {
		r.update(func(p *protocol.BackupProgress) { p.Step = messages.Plain(cmp.Or(note.Title, note.ID)) })
		err := r.save(ctx, folders[note.ID], note)
		if err == nil {
			inARow = 0
			r.count(folders[note.ID], note, true)
			continue
		}
		inARow++
		if inARow == maxFailures || endsBackup(ctx, err) {
			return err
		}
		e := xhs.AsError(err)
		e.Message = messages.New("of note %s: %v", note.ID, e.Message)
		failure = e
	}
	return failure
}

func (r *run) count(f *folder, note xhs.OwnNote, read bool) {
	r.update(func(p *protocol.BackupProgress) {
		switch {
		case f.Closed:
			p.Unopened = append(slices.Clip(p.Unopened), protocol.UnopenedNote{ID: note.ID, Title: note.Title, Review: note.Review})
		case read:
			p.Saved++
		default:
			p.Unchanged++
			p.NotCompared++
		}
	})
}

func (r *run) list(ctx context.Context) (notes []xhs.OwnNote, err error) {
	for window := (xhs.Window{Limit: pageSize}); ; {
		found, err := r.reads.OwnNotes(ctx, "", window)
		notes = append(notes, found.Items...)
		if len(notes) > 0 {
			window.Cursor = notes[len(notes)-1].ID
		}
		err = cmp.Or(err, found.CutShort)
		if err == nil && !found.HasMore {
			break
		}
		if err := r.waitForBudget(ctx, err); err != nil {
			return nil, err
		}
	}
	r.reads.Analytics.MarkMissing(ctx, notes)
	r.update(func(p *protocol.BackupProgress) { p.Notes = len(notes) })
	return notes, nil
}

// withinBudget retries a read that a budget refused, if the budget will soon have room.
func withinBudget[T any](ctx context.Context, r *run, read func() (T, error)) (T, error) {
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

// waitForBudget waits and returns nil if err comes from a budget that will soon have room. It returns any other error unchanged.
func (r *run) waitForBudget(ctx context.Context, err error) error {
	if xhs.ReasonOf(err) != xhs.ReasonBudget {
		return err
	}
	retryAt := xhs.AsError(err).Context.RetryAt
	if retryAt.IsZero() || time.Until(retryAt) > maxBudgetWait {
		return err
	}
	r.update(func(p *protocol.BackupProgress) {
		p.Step = messages.New("waiting %d s for the budget", int(time.Until(retryAt).Seconds()))
	})
	return xhs.Sleep(ctx, time.Until(retryAt))
}
