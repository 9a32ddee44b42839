package link

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/xhs"
)

// DetachFlag makes the daemon command run [Launch].
const DetachFlag = "detach"

// start starts the daemon through an intermediate process, and connects to it. The daemon is then
// not a descendant of this process, so it survives if an MCP client kills this process and all its descendants.
func start(ctx context.Context, c *config.Config, program string) (*connection, error) {
	if err := c.CreateAccountDir(); err != nil {
		return nil, err
	}
	if _, err := os.Stat(program); err != nil {
		// The program was moved, and nothing has replaced it. Use the path that it was moved to.
		program, _ = os.Executable()
	}
	// Wait longer than startTimeout, so that the intermediate process times out first and reports a cause.
	ctx, cancel := context.WithTimeout(ctx, startTimeout+helloTimeout)
	defer cancel()
	intermediate := exec.CommandContext(ctx, program, "daemon", "--"+DetachFlag, "--json")
	intermediate.Dir, intermediate.Env, intermediate.SysProcAttr = c.Dir, c.DaemonEnv(), windowlessAttributes()
	output, err := intermediate.Output()
	if err != nil {
		return nil, launchFailure(ctx, c.Paths, output, err)
	}
	return dial(ctx, c.Paths)
}

// launchFailure returns the failure that the intermediate process reported, or else describes how that process ended.
func launchFailure(ctx context.Context, paths config.Paths, output []byte, err error) error {
	var reported xhs.Error
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case json.Unmarshal(output, &reported) == nil && reported.Kind != "":
		return &reported
	case ctx.Err() != nil:
		return errNoAnswer(paths)
	case exited && len(exit.Stderr) > 0:
		return errExitedAtStart(paths, exit.Stderr)
	}
	return errCannotSpawn(err)
}

func errCannotSpawn(cause error) error {
	return xhs.Errorf(xhs.Unavailable, "cannot start the daemon: %v", cause).
		Then("Check that the program file still exists and the data folder can be written to.")
}

// errExitedAtStart quotes the error that a process printed before it exited.
func errExitedAtStart(paths config.Paths, printed []byte) error {
	if i := bytes.LastIndex(printed, []byte("Error: ")); i >= 0 {
		printed = printed[i+len("Error: "):]
	}
	const maxQuotedBytes = 600
	tail := bytes.Join(bytes.Fields(printed[max(0, len(printed)-maxQuotedBytes):]), []byte(" "))
	return xhs.Errorf(xhs.Unavailable, "the daemon did not start: %s", tail).
		Then("Fix that and try again. Its log is %s.", paths.LogFile())
}

func errNoAnswer(paths config.Paths) error {
	return xhs.Errorf(xhs.Unavailable, "the daemon does not answer").
		Then("Try again. If the daemon still does not answer, end its process. The process id is in %s.", paths.LogFile())
}
