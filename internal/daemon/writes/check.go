package writes

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/ledger"
)

const (
	// maxCheckWait is how long a call waits for the media check. After that, the call creates a job, which goes on waiting.
	maxCheckWait = 30 * time.Second
	// conversionProgressShare is the fraction of a job's progress bar that photo conversion takes.
	conversionProgressShare = 0.2
)

// mediaCheck is a [Kind.CheckMedia] in progress. It can run longer than the call that began it.
type mediaCheck[Request any] struct {
	cancel context.CancelFunc
	done   chan struct{}
	// progress is where the check reports its progress: first to the call, and later to the job.
	progress atomic.Pointer[xhs.Progress]

	// The check's results are set before done closes.
	request  Request
	warnings []messages.Text
	err      error
}

// startCheck calls run in the background. The caller must either hand the returned check to a job, or stop the check.
func startCheck[Request any](
	ctx context.Context, log *slog.Logger, run func(context.Context) (Request, []messages.Text, error),
) *mediaCheck[Request] {
	detached, cancel := context.WithCancel(context.WithoutCancel(ctx))
	c := &mediaCheck[Request]{cancel: cancel, done: make(chan struct{})}
	c.reportTo(ctx)
	go func() {
		defer close(c.done)
		defer cancel()
		defer ledger.RecoverAsError(log, &c.err)
		c.request, c.warnings, c.err = run(xhs.WithProgress(detached, c.report))
	}()
	return c
}

func (c *mediaCheck[_]) stop() {
	c.cancel()
	<-c.done
}

func (c *mediaCheck[_]) reportTo(ctx context.Context) { c.progress.Store(new(xhs.ProgressOf(ctx))) }

func (c *mediaCheck[_]) report(step messages.Text, fraction float64) {
	(*c.progress.Load())(step, conversionProgressShare*fraction)
}

func (c *mediaCheck[_]) awaitBriefly(ctx context.Context) (isSlow bool, _ error) {
	select {
	case <-c.done:
		return false, c.err
	case <-time.After(maxCheckWait):
		return true, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// awaitResult waits for the check, and cancels the check if ctx ends.
func (c *mediaCheck[Request]) awaitResult(ctx context.Context) (Request, []messages.Text, error) {
	stopWatching := context.AfterFunc(ctx, c.cancel)
	defer stopWatching()
	c.reportTo(ctx)
	<-c.done
	return c.request, c.warnings, c.err
}
