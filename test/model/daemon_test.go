package model

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/failures"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/transfer"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/daemon/account"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/daemon/session"
	"xhs-mcp/internal/daemon/writes"
)

// daemon is an account as [account.Open] puts it together, but with the model's drivers.
type daemon struct {
	*account.Account
	store     *store.Store
	libraries *store.Libraries
	browser   *browser

	// ctx is cancelled when the daemon stops, which also cancels the calls in progress.
	ctx    context.Context
	cancel context.CancelFunc
	calls  sync.WaitGroup
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func mustDo(err error) { must(0, err) }

func (w *world) startDaemon() {
	c, log := w.config, slog.New(slog.DiscardHandler)
	d := &daemon{libraries: store.NewLibraries(c.LibrariesDir())}
	d.ctx, d.cancel = context.WithCancel(context.Background())
	d.store = must(store.Open(d.ctx, c.DatabaseFile(), log))
	mustDo(store.LoginKey.Set(d.ctx, d.store, store.Login{LoggedIn: w.loggedIn, Identity: xhs.Identity{UserID: me}}))
	g := must(guard.Open(d.ctx, d.store, c.Daemon.Budgets, log))
	d.browser = &browser{world: w, guard: g}
	main, creator := mainSite{browser: d.browser}, creatorSite{browser: d.browser}

	a := &account.Account{Config: c, Failures: failures.Recorder{Paths: c.Paths, Log: log}, Clients: access.NewClientStore(c.Paths)}
	a.Session = must(session.Open(d.ctx, c, d.store, g, nil, log))
	a.Content = draft.New(c, a.Session.HasWindow, log)
	a.InitReaders(reads.Parts{
		Config: c, Store: d.store, Libraries: d.libraries, Guard: g, Session: a.Session, Main: main, Creator: creator, Log: log,
	}, main)
	a.Writes = must(writes.Open(d.ctx, writes.Parts{
		Config: c, Store: d.store, Guard: g, Reads: a.Reads, Content: slowMediaService{a.Content}, Clients: a.Clients,
		Session: a.Session, Main: main, Creator: creator, Log: log,
	}))
	a.InitDrafts(log)
	d.Account, w.daemon = a, d
}

// stop ends the calls, and lets a running job finish for at most the given time.
func (d *daemon) stop(timeout time.Duration) {
	d.cancel()
	d.calls.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	d.Phone.Close()
	d.Writes.Close(ctx)
	d.Backups.Close()
	d.Session.Close()
	mustDo(errors.Join(d.Content.Close(), d.Clients.Close(), d.libraries.Close(), d.store.Close()))
}

func (w *world) restart() {
	w.daemon.stop(time.Minute)
	w.startDaemon()
}

// exportAndImport exports the account's data, deletes it and imports it again, like a move to a new computer.
// It does nothing while a job is pending.
func (w *world) exportAndImport(*rapid.T) {
	synctest.Wait()
	if !w.daemon.Writes.Idle() {
		return
	}
	w.daemon.stop(time.Minute)
	c, ctx := w.config, context.Background()
	file := must(transfer.Export(ctx, c, filepath.Join(w.root, "export.zip"))).Path
	mustDo(errors.Join(store.Remove(c.DatabaseFile()), os.RemoveAll(c.LibrariesDir()), os.RemoveAll(c.DraftMediaDir())))
	must(transfer.Import(ctx, c, file, func(context.Context) error { return nil }))
	mustDo(os.Remove(file))
	w.startDaemon()
}

// crash starts a new daemon on the files as they are at this instant. What the old one does as it stops is discarded.
func (w *world) crash() {
	synctest.Wait()
	w.mu.Lock()
	w.daemon.browser.crashed = true
	for _, c := range w.openCalls {
		c.wasOpenAtCrash = true
	}
	w.mu.Unlock()

	dir, saved := w.config.Dir, filepath.Join(w.root, "crashed")
	mustDo(os.CopyFS(saved, os.DirFS(dir)))
	w.daemon.stop(0)
	// Other processes keep the database of API clients open, and they do not crash.
	belongsToDaemon := func(entry os.DirEntry) bool {
		return !strings.HasPrefix(entry.Name(), filepath.Base(w.config.ClientDatabaseFile()))
	}
	for _, entry := range must(os.ReadDir(dir)) {
		if belongsToDaemon(entry) {
			mustDo(os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	for _, entry := range must(os.ReadDir(saved)) {
		if belongsToDaemon(entry) {
			mustDo(os.Rename(filepath.Join(saved, entry.Name()), filepath.Join(dir, entry.Name())))
		}
	}
	mustDo(os.RemoveAll(saved))
	w.startDaemon()
}

// slowMediaService delays the copying of a call's media by the call's mediaDelay.
type slowMediaService struct{ *draft.Service }

func awaitMedia(ctx context.Context) {
	select {
	case <-time.After(callOf(ctx).mediaDelay):
	case <-ctx.Done():
	}
}

func (d slowMediaService) CheckAndCopyMedia(
	ctx context.Context,
	text draft.Checked,
	r draft.Request,
	p config.Policy,
	dir string,
) (draft.Checked, error) {
	awaitMedia(ctx)
	return d.Service.CheckAndCopyMedia(ctx, text, r, p, dir)
}

func (d slowMediaService) CheckAndCopyAddedImages(
	ctx context.Context,
	text draft.Checked,
	e draft.Edit,
	p config.Policy,
	dir string,
) (draft.Checked, error) {
	if len(e.Media) > 0 {
		awaitMedia(ctx)
	}
	return d.Service.CheckAndCopyAddedImages(ctx, text, e, p, dir)
}
