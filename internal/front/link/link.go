// Package link finds, starts and calls an account's daemon.
package link

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

// callTimeout guards against a frozen daemon. A working daemon responds within 45 s.
const callTimeout = 55 * time.Second

var windowsJobWarning = messages.New("The client that started the daemon keeps it in a Windows job, so closing that client may end it, "+
	"with any write under way. To avoid that, run %v and then %v in a terminal.", messages.Stop, messages.Daemon.With(DetachFlag, ""))

// Link is a front end's client of the daemon. It is safe for concurrent use.
type Link struct {
	config *config.Config
	build  protocol.Build
	// program is the path by which this process was started.
	program string

	// connecting guards current and startedHere. It is a semaphore because starting a daemon is slow, and waiters need a deadline.
	connecting *semaphore.Weighted
	current    *connection
	// startedHere is set if this front end started the current daemon, which then never needs replacing.
	startedHere bool

	progress progressListeners
	// closing tracks the dropped connections until their last calls have ended.
	closing sync.WaitGroup
}

func New(c *config.Config) *Link {
	return &Link{config: c, build: protocol.ThisBuild(), program: startedAs(), connecting: semaphore.NewWeighted(1)}
}

// Close disconnects from the daemon and leaves it running.
func (l *Link) Close() {
	defer l.closing.Wait()
	defer l.lock()()
	l.drop()
}

func (l *Link) lock() (unlock func()) {
	_ = l.connecting.Acquire(context.Background(), 1) // It fails only when its context ends.
	return func() { l.connecting.Release(1) }
}

func (l *Link) drop() {
	if l.current != nil {
		l.closing.Go(l.current.close)
		l.current = nil
	}
}

// connect returns a connection to the daemon, and starts a daemon if none is running.
// It replaces an older build once that daemon has no work in progress.
func (l *Link) connect(ctx context.Context) (*connection, error) {
	if l.connecting.Acquire(ctx, 1) != nil {
		return nil, errNoAnswer(l.config.Paths)
	}
	defer l.connecting.Release(1)
	if l.current != nil && !l.current.alive() {
		l.drop()
	}
	if l.current == nil {
		l.current, _ = dial(ctx, l.config.Paths)
		l.startedHere = false
	}
	if c := l.current; c != nil && !l.startedHere && c.hello.Build.OlderThan(l.build) {
		stopped, err := c.stop(ctx, protocol.IfIdle)
		if err != nil {
			return nil, err
		}
		if stopped {
			l.drop()
		}
	}
	if l.current == nil {
		c, err := start(ctx, l.config, l.program)
		if err != nil {
			return nil, err
		}
		l.current, l.startedHere = c, true
	}
	if err := l.current.openTools(ctx, &mcp.ClientOptions{ProgressNotificationHandler: l.progress.notify}); err != nil {
		l.drop()
		return nil, err
	}
	return l.current, nil
}

// Call runs a tool in the daemon. If the daemon dies during the call, Call retries once with a new daemon.
// If a daemon may have received the call, a failure is a [protocol.NoReplyError].
func (l *Link) Call(ctx context.Context, request protocol.Request) (*mcp.CallToolResult, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	defer l.progress.add(request.Caller.CallID, request.Progress)()
	request.Caller.Deadline, _ = ctx.Deadline()

	result, sent, err := l.call(ctx, request)
	if _, explained := errors.AsType[*xhs.Error](err); err != nil && !explained && ctx.Err() == nil {
		var sentAgain bool
		result, sentAgain, err = l.call(ctx, request)
		sent = sent || sentAgain
	}
	switch {
	case err == nil:
		return result, nil
	case errors.Is(ctx.Err(), context.Canceled):
		err = ctx.Err()
	case ctx.Err() != nil:
		err = errNoAnswer(l.config.Paths)
	}
	if sent {
		err = &protocol.NoReplyError{Cause: err}
	}
	return nil, err
}

func (l *Link) call(ctx context.Context, request protocol.Request) (_ *mcp.CallToolResult, sent bool, _ error) {
	c, err := l.connect(ctx)
	if err != nil {
		return nil, false, err
	}
	request.Caller.Policy, err = l.policyFor(c.hello, request)
	if err != nil {
		return nil, false, err
	}
	if warning := l.settingsWarning(c.hello); !warning.IsZero() {
		request.Caller.Warnings = append(slices.Clip(request.Caller.Warnings), request.Caller.Reader.Format(warning))
	}
	if c.hello.Tied && !c.warnedOfWindowsJob.Swap(true) {
		request.Caller.Warnings = append(slices.Clip(request.Caller.Warnings), request.Caller.Reader.Format(windowsJobWarning))
	}
	params := &mcp.CallToolParams{Name: request.Name, Arguments: request.Arguments, Meta: mcp.Meta{protocol.CallerKey: request.Caller}}
	params.SetProgressToken(request.Caller.CallID)
	result, err := c.tools.CallTool(protocol.WithDataURLs(ctx, request.DataURLs), params)
	if err != nil && ctx.Err() == nil {
		l.dropFailed(c)
		return nil, true, messages.Errorf("the daemon did not answer: %v", err)
	}
	return result, true, err
}

// dropFailed drops a connection that failed, so that the next call reconnects.
func (l *Link) dropFailed(c *connection) {
	defer l.lock()()
	if l.current == c {
		l.drop()
	}
}

// Post runs an action that only the user may take, and returns the result in the form of a tool result.
func (l *Link) Post(ctx context.Context, route string, body []byte) (*mcp.CallToolResult, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	c, err := l.connect(ctx)
	if err != nil {
		return nil, err
	}
	if route == protocol.RouteImport || route == protocol.RouteSiteCheck || route == protocol.RouteBackup {
		if err := l.checkRoute(c.hello); err != nil {
			return nil, err
		}
	}
	reader := url.Values{protocol.ProgramParameter: {l.config.Audience.Program}, protocol.LangParameter: {string(l.config.Lang)}}
	response, err := c.send(ctx, http.MethodPost, route+"?"+reader.Encode(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	result := new(mcp.CallToolResult)
	if err := json.NewDecoder(response.Body).Decode(result); err != nil {
		return nil, xhs.Errorf(xhs.Unavailable, "the daemon answered %s: %v", response.Status, err).
			Then("Run %v, in case it is an older one, and try again.", messages.Stop)
	}
	return result, nil
}

// Stop stops the daemon, if one is running, and waits until it has exited.
func (l *Link) Stop(ctx context.Context) (wasRunning bool, err error) {
	c, err := find(ctx, l.config.Paths)
	if c == nil {
		return false, err
	}
	defer c.close()
	return c.stop(ctx, "")
}

// StopIfUnused stops the daemon if this front end used it, no other front end is using it, and it has no work.
func (l *Link) StopIfUnused(ctx context.Context) error {
	defer l.lock()()
	defer l.drop()
	if l.current == nil || !l.current.alive() {
		return nil
	}
	_, err := l.current.stop(ctx, protocol.IfAlone)
	return err
}
