package link

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
)

type RunningDaemon struct {
	protocol.Hello
	// SettingsWarning names the settings that differ between the daemon and this front end. It is zero if none do.
	SettingsWarning messages.Text
}

// Status describes the running daemon without starting one. It returns nil if there is none.
func (l *Link) Status(ctx context.Context) (*RunningDaemon, error) {
	c, err := findDaemon(ctx, l.config.Paths)
	if c == nil {
		return nil, err
	}
	defer c.close()
	return &RunningDaemon{Hello: c.hello, SettingsWarning: l.settingsWarning(c.hello)}, nil
}

// StopIfIdle stops the daemon if it has no work in progress, so that the next call starts a new daemon.
func (l *Link) StopIfIdle(ctx context.Context) (stopped bool, err error) {
	c, err := l.connect(ctx)
	if err != nil {
		return false, err
	}
	return c.stop(ctx, protocol.IfIdle)
}

// findDaemon connects to the account's daemon, or returns nil if there is none.
// A daemon that holds the account's lock but does not answer may be starting, or recreating its socket. findDaemon waits for it.
func findDaemon(ctx context.Context, paths config.Paths) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	poll := time.NewTicker(10 * dialInterval)
	defer poll.Stop()
	for {
		c, err := dial(ctx, paths)
		if err == nil || !isAccountLockHeld(paths) {
			return c, nil
		}
		if errors.Is(err, context.Canceled) {
			return nil, errNoAnswer(paths) // The daemon accepted the connection but sent no hello, so dial canceled the request.
		}
		select {
		case <-poll.C:
		case <-ctx.Done():
			return nil, errNoAnswer(paths)
		}
	}
}

func isAccountLockHeld(paths config.Paths) bool {
	lock := flock.New(paths.LockFile(), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	isFree, err := lock.TryRLock()
	return err == nil && !isFree
}
