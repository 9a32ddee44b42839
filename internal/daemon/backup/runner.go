// Package backup saves the user's own notes in a local folder, as Markdown files with their media, comments and statistics.
//
// A backup keeps all of its progress in that folder, so it can be stopped at any moment and resumed.
package backup

import (
	"context"
	"sync"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/reads"
)

const (
	// idleTimeout is how long a backup continues after the last call to StartOrPoll.
	idleTimeout = 2 * time.Second
	// reportInterval is how long StartOrPoll waits before it reports progress.
	reportInterval = 300 * time.Millisecond
)

// Runner runs one backup at a time. A backup stops when its client stops calling StartOrPoll. A Runner is safe for concurrent use.
type Runner struct {
	reads *reads.Reader

	mu        sync.Mutex
	current   *run
	pollers   int // the number of StartOrPoll calls that are waiting
	idleTimer *time.Timer
}

func New(r *reads.Reader) *Runner { return &Runner{reads: r} }

// StartOrPoll starts the backup if it is not running, and returns its progress after a short wait.
// Cancelling ctx ends only that wait. The backup itself stops when nobody has polled it for idleTimeout.
func (b *Runner) StartOrPoll(ctx context.Context, request protocol.Backup) (protocol.BackupProgress, error) {
	r, err := b.joinOrStart(ctx, request)
	if err != nil {
		return protocol.BackupProgress{}, err
	}
	defer b.removePoller()
	select {
	case <-r.ended:
		progress := r.currentProgress()
		progress.Finished, progress.Step = true, messages.Text{}
		return progress, r.err
	case <-time.After(reportInterval):
	case <-ctx.Done():
	}
	return r.currentProgress(), nil
}

// joinOrStart registers the caller as waiting for the requested backup, and starts that backup if necessary.
// It stops any other backup first, but fails if a caller is still waiting for the other backup.
func (b *Runner) joinOrStart(ctx context.Context, request protocol.Backup) (*run, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.current == nil || b.current.ID != request.ID || b.current.wasStopped() {
		if b.pollers > 0 {
			return nil, xhs.Errorf(xhs.Unavailable, "a backup to %s is already running", b.current.Dir).
				Then("Wait for it to end, or stop it with Ctrl-C.")
		}
		b.stopCurrent()
		b.current = startRun(context.WithoutCancel(ctx), b.reads, request)
	}
	b.pollers++
	if b.idleTimer != nil {
		b.idleTimer.Stop()
	}
	return b.current, nil
}

// removePoller ends a caller's wait. If no caller is left, the backup is cancelled after idleTimeout.
func (b *Runner) removePoller() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pollers--
	if b.pollers == 0 {
		b.idleTimer = time.AfterFunc(idleTimeout, b.current.cancel)
	}
}

func (b *Runner) stopCurrent() {
	if b.current != nil {
		b.current.cancel()
		<-b.current.ended
	}
}

func (b *Runner) Busy() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.current != nil && !b.current.hasEnded()
}

func (b *Runner) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stopCurrent()
}
