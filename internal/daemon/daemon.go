// Package daemon implements the single process per account that holds the account's lock, browser and database.
// It serves front ends, such as the CLI and the MCP server, on a local socket.
package daemon

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/daemon/account"
	"xhs-mcp/internal/daemon/console"
)

const (
	// drainTimeout is how long calls in progress have to finish when the daemon stops.
	drainTimeout = 10 * time.Second
	// upkeepInterval is how often the daemon checks its files and whether it is idle.
	upkeepInterval = 250 * time.Millisecond
)

var errFolderLost = messages.Errorf("the account's folder was deleted, moved or replaced")

// Parts are the daemon's injected dependencies.
type Parts struct {
	// Tools adds the account's tools to an MCP server.
	Tools func(*mcp.Server, *account.Account)
	// MockSite starts the sandbox's mock site.
	MockSite func(*config.Config) (MockSite, error)
}

type MockSite interface {
	// BrowserFlags returns the flags that route all of a browser's traffic to the mock site.
	BrowserFlags() []string
	Close() error
}

type daemon struct {
	parts   Parts
	config  *config.Config
	account *account.Account
	console *console.Console
	hello   protocol.Hello
	log     *slog.Logger
	stop    context.CancelFunc
	// lockFile describes the file that this process locked, so that [daemon.hasLostFolder] can tell if it was replaced.
	lockFile fs.FileInfo

	frontEndCount   atomic.Int64
	activeCallCount atomic.Int64
	// lastCallEndedAt is when the last call ended, in Unix nanoseconds.
	lastCallEndedAt atomic.Int64
}

// Run serves until ctx ends, a front end stops the daemon, or the idle timeout expires.
func (p Parts) Run(ctx context.Context, c *config.Config, log *slog.Logger) error {
	if err := c.CreateAccountDir(); err != nil {
		return err
	}
	lock := flock.New(c.LockFile())
	locked, err := lock.TryLock()
	if err != nil {
		return err
	}
	if !locked {
		return protocol.ErrAlreadyRunning
	}
	lockFile, err := lock.Stat()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	d := &daemon{parts: p, config: c, log: log, stop: stop, lockFile: lockFile, hello: protocol.NewHello(c)}

	// A front end may start a new daemon as soon as its connection closes. So release the lock before closing the server.
	server := &http.Server{ReadHeaderTimeout: drainTimeout}
	defer server.Close()
	defer lock.Unlock() //nolint:errcheck // The process is about to exit, which unlocks too.
	return d.serve(ctx, server)
}

func (d *daemon) serve(ctx context.Context, server *http.Server) (err error) {
	var browserFlags []string
	if d.config.Sandbox {
		mockSite, err := d.parts.MockSite(d.config)
		if err != nil {
			return err
		}
		defer mockSite.Close()
		browserFlags = mockSite.BrowserFlags()
	}
	d.account, err = account.Open(ctx, d.config, browserFlags, d.log)
	if err != nil {
		return err
	}
	defer func() {
		// If the folder was lost, closing the account could write into another daemon's folder.
		// Exiting without closing loses no data, since the database is safe against crashes.
		if !d.hasLostFolder() {
			err = errors.Join(err, d.account.Close())
		}
	}()
	d.console = console.New(d.account, d.log)
	defer d.console.Close()
	var noticeSender sync.WaitGroup
	defer noticeSender.Wait()
	defer d.stop() // This cancels ctx, so that SendNotices returns before the Wait above.
	noticeSender.Go(func() { d.account.SendNotices(ctx, d.log) })
	callsCtx, abortCalls := context.WithCancel(context.Background())
	defer abortCalls()
	server.Handler = d.routes(callsCtx)
	if err := d.listenUntilIdle(ctx, server); err != nil {
		return err
	}
	d.log.Info("daemon stopping")
	d.awaitCalls()
	return nil
}

// hasLostFolder reports whether the account's folder was deleted, moved or replaced. If so, another daemon may hold the lock.
func (d *daemon) hasLostFolder() bool {
	current, err := os.Stat(d.config.LockFile())
	return errors.Is(err, fs.ErrNotExist) || (err == nil && !os.SameFile(current, d.lockFile))
}

// listenUntilIdle serves the socket, and does the regular upkeep, until ctx ends or the idle timeout expires.
func (d *daemon) listenUntilIdle(ctx context.Context, server *http.Server) error {
	var serving sync.WaitGroup
	defer serving.Wait()
	s, err := listen(d.config.Paths)
	if err != nil {
		return err
	}
	serve := func(s *socket) { serving.Go(func() { _ = server.Serve(s) }) }
	serve(s)
	d.logStart()

	upkeep := time.NewTicker(upkeepInterval)
	defer upkeep.Stop()
	lastUsedAt := time.Now()
	for ctx.Err() == nil && time.Since(lastUsedAt) < d.config.Daemon.IdleTimeout {
		select {
		case <-ctx.Done():
		case <-upkeep.C:
		}
		if d.hasLostFolder() {
			// Leave the files in the account's folder alone, since they may now belong to another daemon.
			s.Close()
			removeTempSocket(s.path)
			return errFolderLost
		}
		if !s.isReachable() {
			s.closeAndRemove()
			// If listening fails, for example on a full disk, the next tick tries again.
			if reopened, err := listen(d.config.Paths); err == nil {
				s = reopened
				serve(s)
			}
		}
		d.account.Writes.CancelRevoked(ctx)
		wasRotated := rotateLog(d.config.LogFile())
		if wasRotated {
			d.logStart() // The new log needs the process id too.
		}
		if d.wasUsedSince(lastUsedAt) {
			lastUsedAt = time.Now()
		}
	}
	s.closeAndRemove()
	return nil
}

// logStart logs the process id, which some errors tell the user to look up.
func (d *daemon) logStart() {
	d.log.Info("daemon started", "pid", d.hello.PID, "version", d.hello.Build.Version)
}

func (d *daemon) wasUsedSince(t time.Time) bool {
	isInUseNow := d.account.ConsoleListening.Load() || d.activeCallCount.Load() > 0 || !d.account.Idle()
	return isInUseNow || time.Unix(0, d.lastCallEndedAt.Load()).After(t) || d.console.LastUsed().After(t)
}

// awaitCalls waits for the calls in progress to end, for at most drainTimeout.
func (d *daemon) awaitCalls() {
	poll := time.NewTicker(10 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(drainTimeout); d.activeCallCount.Load() > 0 && time.Now().Before(deadline); {
		<-poll.C
	}
}
