// Package writes implements each write: an action that changes something on the site, such as a post, a comment or a like.
// Each [Kind] of write is declared in one variable, such as [PostKind]. The rest of the package treats all kinds alike.
// submit.go turns a call into a job, and perform.go sends a job to the site.
package writes

import (
	"context"
	"log/slog"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/failures"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/daemon/ledger"
	"xhs-mcp/internal/daemon/reads"
)

// Writer accepts and runs one account's writes. It is safe for concurrent use.
type Writer struct {
	config      *config.Config
	store       *store.Store
	guard       *guard.Guard
	reads       *reads.Reader
	content     ContentChecker
	clients     Clients
	session     Session
	mainSite    MainSite
	creatorSite CreatorSite
	log         *slog.Logger
	failures    failures.Recorder
	ledger      *ledger.Ledger
}

// Open returns a writer that takes over the stored jobs from the daemon's previous run.
func Open(ctx context.Context, p Parts) (_ *Writer, err error) {
	w := &Writer{
		config: p.Config, store: p.Store, guard: p.Guard, reads: p.Reads, content: p.Content, clients: p.Clients,
		session: p.Session, mainSite: p.Main, creatorSite: p.Creator, log: p.Log,
		failures: failures.Recorder{Paths: p.Config.Paths, Log: p.Log},
	}
	if err := w.removeOldMedia(ctx); err != nil {
		p.Log.Warn("removing the media of earlier jobs", "error", err)
	}
	w.ledger, err = ledger.Open(ctx, p.Store, performer{w}, p.Config.Daemon.ApprovalTimeout, p.Log)
	if err != nil {
		w.Close(ctx)
		return nil, err
	}
	return w, nil
}

// removeOldMedia keeps only the media of jobs that await approval, since no other job survives a restart.
func (w *Writer) removeOldMedia(ctx context.Context) error {
	waiting, err := w.store.JobsWithStatus(ctx, xhs.StatusAwaitingApproval)
	if err != nil {
		return err
	}
	var foldersToKeep []string
	for _, job := range waiting {
		if write, err := w.writeOf(job); err == nil {
			foldersToKeep = append(foldersToKeep, write.mediaFolder())
		}
	}
	return w.content.RemoveJobMediaExcept(foldersToKeep)
}

func (w *Writer) Close(ctx context.Context) { w.ledger.Close(ctx) }

// HasPendingJobs reports whether any job is pending.
func (w *Writer) HasPendingJobs() bool { return w.ledger.HasPendingJobs() }

// Idle reports whether no job is pending, and the site is not being searched for a write whose response was lost.
func (w *Writer) Idle() bool { return w.ledger.Idle() }
