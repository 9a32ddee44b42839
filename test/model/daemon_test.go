package model

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/failures"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/transfer"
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

	// life ends with the daemon, and with it the calls under way.
	life  context.Context
	end   context.CancelFunc
	calls sync.WaitGroup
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
	d.life, d.end = context.WithCancel(context.Background())
	d.store = must(store.Open(d.life, c.DatabaseFile(), log))
	login := json.RawMessage(`{"loggedIn":true,"identity":{"userId":"` + me + `"}}`)
	mustDo(store.Fact[json.RawMessage]("session").Set(d.life, d.store, login))
	g := must(guard.Open(d.life, d.store, c.Daemon.Budgets, log))
	d.browser = &browser{world: w, guard: g}
	main, creator := mainSite{browser: d.browser}, creatorSite{browser: d.browser}

	a := &account.Account{Config: c, Failures: failures.Recorder{Paths: c.Paths, Log: log}, Clients: account.NewClients(c)}
	a.Session = must(session.Open(d.life, c, d.store, g, nil, log))
	a.Content = draft.New(c, a.Session.HasWindow, log)
	a.InitReaders(reads.Parts{
		Config: c, Store: d.store, Libraries: d.libraries, Guard: g, Session: a.Session, Main: main, Creator: creator, Log: log,
	}, main)
	a.Writes = must(writes.Open(d.life, writes.Parts{
		Config: c, Store: d.store, Guard: g, Reads: a.Reads, Content: slowDrafts{a.Content}, Clients: a.Clients,
		Session: a.Session, Main: main, Creator: creator, Log: log,
	}))
	a.InitDrafts(log)
	d.Account, w.daemon = a, d
}

// stop ends the calls, and lets a running job finish for at most the given time.
func (d *daemon) stop(timeout time.Duration) {
	d.end()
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

// exportAndImport replaces the account's stores with an export of them, as a move to a new computer does. It waits for no job,
// and so does nothing while one is pending.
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
	w.daemon.browser.dead = true
	w.mu.Unlock()

	dir, saved := w.config.Dir, filepath.Join(w.root, "crashed")
	mustDo(os.CopyFS(saved, os.DirFS(dir)))
	w.daemon.stop(0)
	// The database of API clients is held open by other processes, which go on.
	isDaemons := func(entry os.DirEntry) bool {
		return !strings.HasPrefix(entry.Name(), filepath.Base(w.config.ClientDatabaseFile()))
	}
	for _, entry := range must(os.ReadDir(dir)) {
		if isDaemons(entry) {
			mustDo(os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	for _, entry := range must(os.ReadDir(saved)) {
		if isDaemons(entry) {
			mustDo(os.Rename(filepath.Join(saved, entry.Name()), filepath.Join(dir, entry.Name())))
		}
	}
	mustDo(os.RemoveAll(saved))
	w.startDaemon()
}

// slowDrafts takes as long over a call's media as the call says.
type slowDrafts struct{ *draft.Service }

func awaitMedia(ctx context.Context) {
	select {
	case <-time.After(callOf(ctx).mediaDelay):
	case <-ctx.Done():
	}
}

func (d slowDrafts) CheckAndCopyMedia(
	ctx context.Context,
	text draft.Checked,
	r draft.Request,
	p config.Policy,
	dir string,
) (draft.Checked, error) {
	awaitMedia(ctx)
	return d.Service.CheckAndCopyMedia(ctx, text, r, p, dir)
}

func (d slowDrafts) CheckAndCopyAdded(
	ctx context.Context,
	text draft.Checked,
	e draft.Edit,
	p config.Policy,
	dir string,
) (draft.Checked, error) {
	if len(e.Media) > 0 {
		awaitMedia(ctx)
	}
	return d.Service.CheckAndCopyAdded(ctx, text, e, p, dir)
}
