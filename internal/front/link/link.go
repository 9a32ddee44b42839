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

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

// callTimeout guards against a frozen daemon. A working daemon responds within 45 s.
const callTimeout = 55 * time.Second

var jobObjectWarning = messages.New("The client that started the daemon controls its process (through a Windows job object), so "+
	"closing that client may stop the daemon and interrupt a post or comment. "+
	"To avoid that, run %v and then %v in a terminal.", messages.Stop, messages.Daemon.With(DetachFlag, ""))

// Link connects a front end, such as the MCP server or a CLI command, to the daemon. It is safe for concurrent use.
type Link struct {
	config *config.Config
	build  protocol.Build
	// program is the path by which this process was started.
	program string

	// connectLock guards current and startedHere. It is a semaphore because starting a daemon is slow, and waiters need a deadline.
	connectLock *semaphore.Weighted
	current     *connection
	// startedHere is set if this front end started the current daemon. Restarting that daemon would not give a newer build.
	startedHere bool

	progress progressListeners
	// closing counts the dropped connections that are still waiting for their last calls to end.
	closing sync.WaitGroup
}

func New(c *config.Config) *Link {
	return &Link{config: c, build: protocol.ThisBuild(), program: startedAsPath(), connectLock: semaphore.NewWeighted(1)}
}

// Close disconnects from the daemon and leaves it running.
func (l *Link) Close() {
	defer l.closing.Wait()
	unlock := l.lock()
	defer unlock()
	l.dropConnection()
}

func (l *Link) lock() (unlock func()) {
	_ = l.connectLock.Acquire(context.Background(), 1) // It fails only when its context ends.
	return func() { l.connectLock.Release(1) }
}

func (l *Link) dropConnection() {
	if l.current != nil {
		l.closing.Go(l.current.close)
		l.current = nil
	}
}

// connect returns a connection to the daemon, and starts a daemon if none is running.
// If the running daemon is an older build and has no work in progress, connect replaces it.
func (l *Link) connect(ctx context.Context) (*connection, error) {
	if l.connectLock.Acquire(ctx, 1) != nil {
		return nil, errNoAnswer(l.config.Paths)
	}
	defer l.connectLock.Release(1)
	if l.current != nil && !l.current.isAlive() {
		l.dropConnection()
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
			l.dropConnection()
		}
	}
	if l.current == nil {
		c, err := start(ctx, l.config, l.program)
		if err != nil {
			return nil, err
		}
		l.current, l.startedHere = c, true
	}
	if err := l.current.openToolSession(ctx, &mcp.ClientOptions{ProgressNotificationHandler: l.progress.notify}); err != nil {
		l.dropConnection()
		return nil, err
	}
	return l.current, nil
}

// Call runs a tool in the daemon. If the daemon dies during the call, Call retries once with a new daemon.
// If a daemon may have received the call, a failure is a [protocol.NoResponseError].
func (l *Link) Call(ctx context.Context, request protocol.Request) (*mcp.CallToolResult, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	removeListener := l.progress.add(request.Caller.CallID, request.Progress)
	defer removeListener()
	request.Caller.Deadline, _ = ctx.Deadline()

	result, wasSent, err := l.callOnce(ctx, request)
	if IsConnectionBroken(ctx, err) {
		var wasSentAgain bool
		result, wasSentAgain, err = l.callOnce(ctx, request)
		wasSent = wasSent || wasSentAgain
	}
	switch {
	case err == nil:
		return result, nil
	case errors.Is(ctx.Err(), context.Canceled):
		err = ctx.Err()
	case ctx.Err() != nil:
		err = errNoAnswer(l.config.Paths)
	}
	if wasSent {
		err = &protocol.NoResponseError{Cause: err}
	}
	return nil, err
}

// IsConnectionBroken reports whether the daemon probably died during a request: err is not an [xhs.Error], and ctx has not ended.
func IsConnectionBroken(ctx context.Context, err error) bool {
	_, isOwnError := errors.AsType[*xhs.Error](err)
	return err != nil && !isOwnError && ctx.Err() == nil
}

func (l *Link) callOnce(ctx context.Context, request protocol.Request) (_ *mcp.CallToolResult, wasSent bool, _ error) {
	c, err := l.connect(ctx)
	if err != nil {
		return nil, false, err
	}
	request.Caller.Policy, err = l.policyFor(c.hello, request)
	if err != nil {
		return nil, false, err
	}
	if warning := l.settingsWarning(c.hello); !warning.IsZero() {
		request.Caller.Warnings = append(slices.Clip(request.Caller.Warnings), request.Caller.Audience.Format(warning))
	}
	if c.hello.IsInClientJobObject && !c.warnedOfJobObject.Swap(true) {
		request.Caller.Warnings = append(slices.Clip(request.Caller.Warnings), request.Caller.Audience.Format(jobObjectWarning))
	}
	params := &mcp.CallToolParams{Name: request.Name, Arguments: request.Arguments, Meta: mcp.Meta{protocol.CallerKey: request.Caller}}
	params.SetProgressToken(request.Caller.CallID)
	result, err := c.tools.CallTool(protocol.WithDataURLs(ctx, request.DataURLs), params)
	if response, ok := errors.AsType[*jsonrpc.Error](err); ok && response.Code == jsonrpc.CodeInternalError {
		// The daemon is alive, so a retry would only fail again. Call does not retry after an [xhs.Error].
		return nil, true, xhs.AsError(err)
	}
	if err != nil && ctx.Err() == nil {
		l.dropFailed(c)
		return nil, true, messages.Errorf("the daemon did not answer: %v", err)
	}
	return result, true, err
}

// dropFailed drops a connection that failed, so that the next call reconnects.
func (l *Link) dropFailed(c *connection) {
	unlock := l.lock()
	defer unlock()
	if l.current == c {
		l.dropConnection()
	}
}

// PostUserAction sends an HTTP POST for an action that only the user may take, such as an approval. The response is like a tool's result.
func (l *Link) PostUserAction(ctx context.Context, route string, body []byte) (*mcp.CallToolResult, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	c, err := l.connect(ctx)
	if err != nil {
		return nil, err
	}
	contactsSite := route == protocol.RouteImportCookies || route == protocol.RouteSiteCheck || route == protocol.RouteBackup
	if contactsSite {
		if err := l.checkProxyAndBrowser(c.hello); err != nil {
			return nil, err
		}
	}
	audience := url.Values{protocol.ProgramParameter: {l.config.Audience.Program}, protocol.LangParameter: {string(l.config.Lang)}}
	response, err := c.send(ctx, http.MethodPost, route+"?"+audience.Encode(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	result := new(mcp.CallToolResult)
	if err := json.NewDecoder(response.Body).Decode(result); err != nil {
		return nil, xhs.Errorf(xhs.Unavailable, "the daemon answered %s: %v", response.Status, err).
			Then("Run %v, in case the daemon is an older version, and try again.", messages.Stop)
	}
	return result, nil
}

// Stop stops the daemon, if one is running, and waits until it has exited.
func (l *Link) Stop(ctx context.Context) (wasRunning bool, err error) {
	c, err := findDaemon(ctx, l.config.Paths)
	if c == nil {
		return false, err
	}
	defer c.close()
	return c.stop(ctx, "")
}

// StopIfUnused stops the daemon if three things hold: this front end used it, no other front end is using it, and it has no work.
func (l *Link) StopIfUnused(ctx context.Context) error {
	unlock := l.lock()
	defer unlock()
	defer l.dropConnection()
	if l.current == nil || !l.current.isAlive() {
		return nil
	}
	_, err := l.current.stop(ctx, protocol.IfAlone)
	return err
}
