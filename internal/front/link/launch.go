package link

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/protocol"
)

const (
	startTimeout = 20 * time.Second
	dialInterval = 5 * time.Millisecond
	// respawnInterval is the delay between attempts to start a daemon while another process holds the account's lock but is not serving.
	respawnInterval = 300 * time.Millisecond
)

// Launch starts a daemon, and waits until the account has one that is serving. It runs in a short-lived process that [start] creates.
func Launch(ctx context.Context, c *config.Config) error {
	if err := c.CreateAccountDir(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	poll := time.NewTicker(dialInterval)
	defer poll.Stop()

	var exited <-chan error
	respawn := time.After(0) // The first attempt is made at once.
	for {
		select {
		case <-respawn:
			var err error
			exited, err = spawn(c)
			if err != nil {
				return errCannotSpawn(err)
			}
		case err := <-exited:
			if err != nil {
				log, _ := os.ReadFile(c.LogFile())
				return errExitedAtStart(c.Paths, log)
			}
			// A clean exit means that another process holds the lock. Try again later, in case that process is stopping.
			respawn = time.After(respawnInterval)
		case <-poll.C:
			if connection, err := dial(ctx, c.Paths); err == nil {
				connection.close()
				return nil
			}
		case <-ctx.Done():
			return errNoAnswer(c.Paths)
		}
	}
}

// spawn starts a daemon that does not inherit this process's standard streams, working directory or process group.
// If the account's lock is already held, that daemon exits without an error.
func spawn(c *config.Config) (exited <-chan error, err error) {
	programs, err := daemonPrograms(c.Paths)
	if err != nil {
		return nil, err
	}
	log, err := os.OpenFile(c.LogFile(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	for _, program := range programs {
		for i, attributes := range detachAttributes() {
			command := exec.Command(program, "daemon")
			command.Dir, command.Stderr, command.SysProcAttr = c.Dir, log, attributes
			isTiedToClient := i > 0 // The fallback on Windows leaves the daemon in the MCP client's job object.
			command.Env = append(c.DaemonEnv(), protocol.JobObjectVariable+"="+strconv.FormatBool(isTiedToClient))
			err = command.Start()
			if err == nil {
				// This goroutine reaps the daemon, so it ends when the daemon or this process exits.
				done := make(chan error, 1)
				go func() { done <- command.Wait() }()
				return done, nil
			}
		}
	}
	return nil, err
}

// daemonPrograms lists the executables that the daemon can run from, best first.
// On Windows a copy comes first, because Windows cannot replace the file of a running program.
func daemonPrograms(paths config.Paths) ([]string, error) {
	program, err := os.Executable()
	if err == nil && runtime.GOOS == "windows" {
		if copied, err := copyProgram(program, paths.ProgramCopiesDir()); err == nil {
			return []string{copied, program}, nil
		}
	}
	return []string{program}, err
}
