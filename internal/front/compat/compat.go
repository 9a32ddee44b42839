// Package compat serves programs that were written for another server, xpzouying/xiaohongshu-mcp ("xpzouying's server").
//
// It only translates. A call to one of that server's tools or routes becomes calls to our native tools, and their results are converted
// to that server's format. So the policy, approval, budgets and repeat detection apply as they do to any other call.
package compat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/front/gateway"
)

// The server identifies itself as xpzouying's server, since callers check its name and version.
const (
	ServerName    = "xiaohongshu-mcp"
	ServerVersion = "2.0.0"
)

const (
	// jobTimeout is how long a call waits for its job. The upload of a video can take minutes.
	jobTimeout = 10 * time.Minute
	// approvalTimeout is how long a call waits for approval. Callers give up after a minute, and must get the job's id before then.
	approvalTimeout = 45 * time.Second
)

type server struct {
	gateway       *gateway.Gateway
	notifications notificationCache
}

// call holds the state of one request for a tool or its route.
type call struct {
	*server
	tool   *tool
	client string
	origin protocol.Origin
	// failurePrefix is the start of an error's text, such as 发布失败. It starts as the tool's prefix, and a handler may replace it.
	failurePrefix string
	warnings      []string
}

// answer is the outcome of a successful call, in the form for an MCP tool and in the form for a route.
type answer struct {
	data    any    // the route's result
	text    string // the tool's result; if empty, the tool returns data as JSON
	message string // if set, replaces the route's successMessage
	picture *xhs.Picture
}

// badRequest is an error in a call's arguments that was found before anything was done.
type badRequest string

func (b badRequest) Error() string { return string(b) }

func (s *server) newCall(t *tool, client string, origin protocol.Origin) *call {
	return &call{server: s, tool: t, client: fmt.Sprintf("%.60s", client), origin: origin, failurePrefix: t.failurePrefix}
}

func (c *call) run(ctx context.Context, arguments json.RawMessage) (answer, error) {
	if err := c.gateway.CheckAllowed(c.tool.nativeTool()); err != nil {
		return answer{}, err
	}
	arguments, err := c.gateway.WithoutAccount(arguments)
	if err != nil {
		return answer{}, badRequest(c.explain(err))
	}
	arguments, err = c.readArguments(arguments)
	if err != nil {
		return answer{}, err
	}
	return c.tool.run(ctx, c, arguments)
}

func (c *call) audience() messages.Audience { return c.gateway.ResultBuilder().Audience }

func (c *call) addWarnings(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(c.warnings, warning) {
			c.warnings = append(c.warnings, warning)
		}
	}
}

// arguments holds the arguments for a call to a native tool. An empty string counts as absent.
type arguments map[string]any

// callNativeTool is like [call.send], but decodes the result into a T.
func callNativeTool[T any](ctx context.Context, c *call, tool string, given arguments) (value T, _ error) {
	result, err := c.send(ctx, tool, given)
	if err != nil {
		return value, err
	}
	return protocol.DecodeResult[T](result), nil
}

// send calls a native tool and waits for its job, if it has one. It returns an error if the job fails or is still pending.
func (c *call) send(ctx context.Context, tool string, given arguments) (*mcp.CallToolResult, error) {
	encoded, err := xhs.EncodeJSON(given)
	if err != nil {
		return nil, err
	}
	request := protocol.Request{Name: tool, Arguments: encoded, Caller: protocol.Caller{Client: c.client}}
	start := time.Now()
	var pending catalogue.PendingJob
	result := c.gateway.CallAndWait(ctx, request.WithOrigin(c.origin), func(job catalogue.PendingJob) time.Duration {
		pending = job
		if job.Status.NeedsUser() {
			return approvalTimeout - time.Since(start)
		}
		return jobTimeout - time.Since(start)
	})
	outcome := protocol.DecodeResult[struct {
		protocol.Header
		protocol.Footer
		JobID string
	}](result)
	c.addWarnings(outcome.Warnings...)
	if outcome.Success {
		return result, nil
	}
	if !result.IsError {
		return nil, errUnfinished(pending)
	}
	failure := xhs.AsError(protocol.ResultError(result))
	// If waiting for the job failed, the result has no job id, so use the id of the pending job.
	if jobID := cmp.Or(outcome.JobID, pending.JobID); jobID != "" {
		return nil, withJobAdvice(failure, jobID)
	}
	return nil, failure
}

// withJobAdvice replaces a failure's advice, which may be to try again, with advice to check the job.
func withJobAdvice(failure *xhs.Error, jobID string) error {
	return failure.Then(
		"Do not repeat this call. The user can see the job %s, and what to do, with %v.",
		jobID,
		messages.Jobs.WithPositional(jobID),
	)
}

func errUnfinished(job catalogue.PendingJob) error {
	if job.Status == xhs.StatusAwaitingApproval {
		return xhs.Errorf(xhs.NotAllowed, "the job %s waits for the user's approval, and nothing has been sent yet", job.JobID).
			Then("Do not repeat this call. The job is sent once the user approves it, in %v or with %v in their own terminal.",
				messages.Console, messages.Approve.WithPositional(job.JobID))
	}
	failure := xhs.Errorf(xhs.OutcomeUnknown, "the job %s has not finished, and continues in the background", job.JobID)
	return withJobAdvice(failure, job.JobID)
}

// notLoggedInText holds the words by which xpzouying's callers recognise a missing login.
const notLoggedInText = "未登录，请使用 get_login_qrcode 工具获取二维码进行登录。"

// explain formats an error and its next step as one text, with xpzouying's names for the arguments.
func (c *call) explain(err error) string {
	if bad, ok := errors.AsType[badRequest](err); ok {
		return string(bad)
	}
	e := xhs.AsError(err)
	message := e.Message
	if len(e.Context.Problems) > 0 && e.Kind == xhs.InvalidInput {
		problems := slices.Clone(e.Context.Problems)
		for i, p := range problems {
			problems[i].Field = c.tool.argumentNameFor(p.Field)
		}
		message = xhs.Invalid(problems...).Message
	}
	text := strings.TrimSpace(c.audience().Format(message) + "\n" + c.audience().Format(e.Next))
	if e.Kind == xhs.LoginRequired {
		return notLoggedInText + "\n" + text
	}
	return text
}
