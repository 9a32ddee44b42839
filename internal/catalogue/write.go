package catalogue

import (
	"context"
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/writes"
)

const pendingNotice = " If pending, use xhs_get_job; never retry."

type repeatOption struct {
	RepeatKey string `json:"repeat_key" about:"Repeating a write returns the first job. Give a new key to send it again on purpose." hint:"Change it to repeat."`
}

// JobFields are in every result that reports a job.
type JobFields struct {
	JobID    string     `json:"jobId"`
	Status   xhs.Status `json:"status"`
	Repeated bool       `json:"repeated,omitempty" about:"an earlier call made this job"`
	Pending  bool       `json:"pending,omitempty"`
}

type PendingJob struct {
	JobFields
	Message  messages.Text `json:"message"`
	Step     messages.Text `json:"step"`
	Progress float64       `json:"progress"`
	Next     messages.Text `json:"next"`
	// ExpiresAt is when the wait for the user's approval ends.
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	// ConsoleURL is the console page on which the user can act. It does not include the token that signs a browser in.
	ConsoleURL string `json:"consoleUrl,omitempty"`
}

// defineWrite is [define] for a tool that submits a job of the given kind. When the job is done, the tool returns the job's result.
func defineWrite[Request, Out, In any](
	kind *writes.Kind[Request, Out], t Tool, submit func(context.Context, *Call, In) (writes.Ticket, error),
) *Tool {
	t.About += pendingNotice
	t.strict = true // A misspelt argument must not change where a write goes, or who sees it.
	t.Effect.JobAction = kind.Action
	t.Effect.Idempotent = kind.Effect == writes.Changes
	t.Effect.Destructive = t.Effect.Destructive || kind.Effect == writes.Removes
	tool := define(t, func(ctx context.Context, call *Call, in In) (jobReport, error) {
		// The job may already exist, because a front end retries a call if the daemon dies.
		job, exists, err := call.Writes.JobOfCall(ctx, call.Caller)
		ticket := writes.Ticket{Job: job}
		if !exists && err == nil {
			ticket, err = submit(ctx, call, in)
		}
		if err != nil {
			return jobReport{}, err
		}
		job, err = call.followJob(ctx, ticket.ID, func(job xhs.Job) bool { return job.Status.NeedsUser() })
		return jobReport{Job: job, IsRepeat: ticket.IsRepeat || job.ID != ticket.ID}, err
	})
	tool.output = []reflect.Type{reflect.TypeFor[JobFields](), reflect.TypeFor[protocol.AccountField](), reflect.TypeFor[Out]()}
	if t.AttachesPictures {
		tool.output = append(tool.output, reflect.TypeFor[sharedFiles]())
	}
	return tool
}

// followJob reports a job's progress until the job ends, stop returns true, or ctx ends.
func (c *Call) followJob(ctx context.Context, id string, stop func(xhs.Job) bool) (xhs.Job, error) {
	return c.Writes.WatchJob(ctx, id, func(job xhs.Job) bool {
		if stop(job) {
			return true
		}
		step := job.Step.Or(messages.New("waiting for its turn"))
		c.progress(protocol.Progress{Percent: 100 * job.Progress, Step: c.reply.Audience.Format(step)})
		return false
	})
}

// jobReport presents a job as a tool result. The result is a success only when the job is done.
type jobReport writes.Ticket

// jobReporter is a tool's output that may be a job report. The job method returns nil if there is no report.
type jobReporter interface{ job() *jobReport }

func (r jobReport) job() *jobReport { return &r }

// result returns the job's state in the result format of the tool that created the job.
func (r jobReport) result(call *Call) *mcp.CallToolResult {
	fields := JobFields{JobID: r.ID, Status: r.Status, Repeated: r.IsRepeat, Pending: r.Status.Pending()}
	call.reply.Account = xhs.Account{Name: call.Config.Account, Nickname: call.Session.NicknameOf(r.UserID)}
	call.reply.Warn(r.Warnings...)
	call.reply.Warn(call.Writes.CorrectionNotice(r.Job)...)
	if r.IsRepeat {
		call.warn("This repeats an earlier call, so nothing new was sent.")
		if slices.ContainsFunc(toolFor(r.Action).Params(), func(f Field) bool { return f.Name == "repeat_key" }) {
			call.warn("To do it again on purpose, give a new repeat_key.")
		}
	}
	switch {
	case fields.Pending:
		step := r.Step.Or(messages.New("waiting for its turn, and for any pause to be lifted"))
		message := messages.New("The job has not finished: %s.", step)
		pending := PendingJob{JobFields: fields, Message: message, Step: step, Progress: r.Progress, Next: nextStepFor(r.Job)}
		if r.Status == xhs.StatusAwaitingApproval {
			pending.ExpiresAt = inBeijing(r.Terms.ApproveBy)
		}
		if console := call.ConsoleURL(); console != "" && r.Status.NeedsUser() {
			pending.ConsoleURL = console + "/approvals?job=" + r.ID
			pending.Next = messages.New("%s Give them this link: %s", pending.Next, pending.ConsoleURL)
		}
		return call.reply.Pending(pending)
	case r.Status != xhs.StatusDone:
		return toolFor(r.Action).ErrorResult(call.reply, call.withDetails(r.Failure), fields)
	}
	screenshot := call.attachScreenshot(r.Result)
	return call.reply.Success(fields, legacyMessage(r.Result), r.Result, screenshot)
}

// legacyMessage returns a stored result's message in translatable form, if an earlier release stored it as plain English.
// The returned object must precede the stored result in a reply, since the first value of a duplicate key wins.
func legacyMessage(result json.RawMessage) any {
	var stored struct{ Message string }
	if json.Unmarshal(result, &stored) != nil {
		return struct{}{}
	}
	return protocol.MessageResult{Message: messages.Translatable(stored.Message)}
}

// toolFor returns the tool that creates jobs of the given kind, or a zero Tool if there is none.
func toolFor(action xhs.Action) *Tool {
	if i := slices.IndexFunc(declaredTools, func(t *Tool) bool { return t.Effect.JobAction == action }); i >= 0 {
		return declaredTools[i]
	}
	return new(Tool)
}

func nextStepFor(job xhs.Job) messages.Text {
	next := messages.New("Check its progress with %v. Do not repeat the write.", messages.WaitForJob(job.ID))
	switch job.Status {
	case xhs.StatusAwaitingApproval:
		return messages.New("Ask the user to decide, in %v or with %v in their own terminal; never do that for them. %v",
			messages.Console, messages.Approve.WithPositional(job.ID), next)
	case xhs.StatusAwaitingUser:
		return messages.New("Tell the user to check the form in the browser window and press publish. %v", next)
	}
	return next
}

// attachScreenshot attaches the screenshot of a dry run, if its file still exists. It also passes the file to [Call.shareFiles].
func (c *Call) attachScreenshot(result json.RawMessage) (shared sharedFiles) {
	var stored struct{ ScreenshotPath string }
	if json.Unmarshal(result, &stored) == nil && stored.ScreenshotPath != "" {
		if data, err := os.ReadFile(stored.ScreenshotPath); err == nil {
			c.attach(xhs.Picture{Data: data, MIME: "image/jpeg"})
			_, shared = c.shareFiles([]string{stored.ScreenshotPath})
		}
	}
	return shared
}

// AsRepeat marks a job's result as the response to a repeated call.
func AsRepeat(r *mcp.CallToolResult) *mcp.CallToolResult {
	return protocol.NewResult(r.IsError, nil, json.RawMessage(protocol.ResultJSON(r)), json.RawMessage(`{"repeated":true}`))
}
