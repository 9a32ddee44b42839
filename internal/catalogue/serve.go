package catalogue

import (
	"context"
	"encoding/json"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/daemon/account"
)

// callTimeout keeps every response within 45 s, well before clients give up at 60 s.
const callTimeout = 43 * time.Second

// Call is one run of a tool in the daemon.
type Call struct {
	*account.Account
	Caller protocol.Caller

	dataURLs protocol.DataURLs
	reply    protocol.ResultBuilder
	progress func(protocol.Progress)
	// failureDetails names the note or keyword that the call is about. If the call fails, withDetails copies it into the error.
	failureDetails xhs.Details
}

func (c *Call) clientID() string { return c.Caller.Policy.ClientID }

func (c *Call) isAPIClient() bool { return c.clientID() != "" }

// canListNotes reports whether the caller may see all of the user's notes, private ones too, and their statistics.
func (c *Call) canListNotes() bool { return !c.isAPIClient() || c.Caller.CanReadInsights }

func (c *Call) warn(format string, args ...any) { c.reply.Warn(messages.New(format, args...)) }

func (c *Call) attach(picture xhs.Picture) { c.reply.Pictures = append(c.reply.Pictures, picture) }

func (c *Call) withDetails(err error) error {
	e := xhs.AsError(err)
	details := c.failureDetails
	e.Context.FeedID, e.Context.NoteID, e.Context.Keyword = details.FeedID, details.NoteID, details.Keyword
	return e
}

// RegisterTools adds an account's tools to the daemon's server.
func RegisterTools(server *mcp.Server, a *account.Account) {
	for _, t := range All() {
		server.AddTool(t.Listing(), func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			var caller protocol.Caller
			encoded, _ := json.Marshal(request.Params.Meta[protocol.CallerKey]) // Meta was decoded from JSON.
			if err := json.Unmarshal(encoded, &caller); err != nil {
				return nil, err
			}
			progress := protocol.RelayProgress(ctx, request)
			return t.Run(ctx, a, protocol.Request{
				Arguments: request.Params.Arguments, DataURLs: protocol.DataURLsIn(ctx), Caller: caller, Progress: progress,
			}), nil
		})
	}
}

func (t *Tool) Run(ctx context.Context, a *account.Account, request protocol.Request) *mcp.CallToolResult {
	call := &Call{
		Account: a, Caller: request.Caller, dataURLs: request.DataURLs, reply: a.ResultBuilder(request.Caller), progress: request.Progress,
	}
	if call.isAPIClient() {
		call.reply.Audience = protocol.RemoteAudience(call.reply.Audience)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	ctx = xhs.WithProgress(ctx, func(step messages.Text, fraction float64) {
		call.progress(protocol.Progress{Percent: 100 * fraction, Step: call.reply.Audience.Format(step)})
	})

	out, err := t.invoke(ctx, call, request.Arguments)
	if t.Effect.JobAction != "" {
		call.reply.Account = a.Name()
	}
	if err != nil {
		return t.ErrorResult(call.reply, call.withDetails(a.Failures.RecordCall(t.Name, err)))
	}
	reporter, ok := out.(jobReporter)
	if !ok || reporter.job() == nil {
		return call.reply.Success(out)
	}
	if err := a.Writes.JoinJob(context.WithoutCancel(ctx), call.clientID(), reporter.job().Job); err != nil {
		call.warn("This job belongs to another client, so this client cannot check its progress: %v.", err)
	}
	return reporter.job().result(call)
}

func (t *Tool) invoke(ctx context.Context, call *Call, raw json.RawMessage) (any, error) {
	if err := t.checkCaller(call.Caller); err != nil {
		return nil, err
	}
	// The parser opens files only to tell whether "a,b" is one path or two.
	// The front end has already split such lists, so these rules allow no local file.
	args, err := t.parser().Parse(raw, media.Rules{Restricted: true})
	if err != nil {
		return nil, err
	}
	if args.Values["browser_path"] != nil {
		call.warn("browser_path is ignored. The user chooses the browser, with XHS_BROWSER_PATH.")
	}
	if gap := call.Writes.HistoryGapError(); gap != nil && t.Effect.JobAction == "" {
		call.warn("No write is sent, because %v. %v", gap.Message, gap.Next)
	}
	// Unless the call is offline, Begin imports cookies.json, the login file of the npm package xhs-mcp.
	// Logout imports that file itself, so Logout counts as offline here.
	offline := t.Effect.Offline || t.Name == LogoutTool
	ctx, err = call.Begin(ctx, account.Scope{Policy: call.Caller.Policy, Offline: offline, Warn: call.reply.Warn})
	if err != nil {
		return nil, err
	}
	values, err := json.Marshal(args.Values)
	if err != nil {
		return nil, err
	}
	return t.run(ctx, call, values)
}
