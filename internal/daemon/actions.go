package daemon

import (
	"context"
	"encoding/json"
	"io"
	"net/http"

	"xhs-mcp/internal/base/cookies"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

// maxActionBody fits the largest request, a cookie file. The extra byte lets [cookies.Parse] see that a file is too large.
const maxActionBody = cookies.MaxFileBytes + 1

// action handles one user command, and returns its result.
type action func(ctx context.Context, reply *protocol.ResultBuilder, body []byte) (any, error)

// actions maps routes to the commands that only the user may run.
// Only the daemon's local socket serves these routes. No MCP server forwards them, so an MCP client cannot call them.
func (d *daemon) actions() map[string]action {
	return map[string]action{
		protocol.RouteImportCookies:    d.importCookies,
		protocol.RouteResolveJob:       jobAction(d.account.Writes.Resolve),
		protocol.RouteDecideApproval:   jobAction(d.account.Decide),
		protocol.RouteAwaitingJobs:     d.listAwaitingJobs,
		protocol.RouteApprovalQuestion: d.approvalQuestion,
		protocol.RouteResumeAccount:    d.resume,
		protocol.RouteSiteCheck:        d.checkSite,
		protocol.RouteConsole:          d.openConsole,
		protocol.RouteDevices:          d.listDevices,
		protocol.RouteSignOutDevice:    d.signOutDevice,
		protocol.RouteBackup:           d.backUp,
		protocol.RouteLibraryStats:     d.libraryStats,
		protocol.RouteForgetItems:      d.forgetSavedData,
		protocol.RouteAssemblePost:     d.assemblePost,
		protocol.RouteEmptyBin:         d.emptyBin,
	}
}

// serveAction returns an action's handler. The response has the form of a tool result, with text formatted for a terminal.
func (d *daemon) serveAction(route string, run action) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		audience := messages.Audience{
			Terminal: true,
			Program:  query.Get(protocol.ProgramParameter),
			Lang:     messages.Language(query.Get(protocol.LangParameter)),
		}
		reply := d.account.ResultBuilder(protocol.Caller{Audience: audience})
		var outcome any
		body, err := io.ReadAll(io.LimitReader(r.Body, maxActionBody))
		if err == nil {
			outcome, err = run(r.Context(), &reply, body)
		}
		result := reply.Success(outcome)
		if err != nil {
			result = reply.Failure(d.account.Failures.RecordCall(route, err))
		}
		_ = json.NewEncoder(w).Encode(result)
	})
}

func (d *daemon) importCookies(ctx context.Context, reply *protocol.ResultBuilder, file []byte) (any, error) {
	imported, err := d.account.Session.ImportCookies(ctx, file)
	reply.Warn(imported.Warnings...)
	return imported, err
}

// jobAction returns the action that records the user's decision on a job.
func jobAction[Decision any](record func(context.Context, Decision) (xhs.Job, error)) action {
	return func(ctx context.Context, _ *protocol.ResultBuilder, body []byte) (any, error) {
		var decision Decision
		if err := json.Unmarshal(body, &decision); err != nil {
			return nil, err
		}
		job, err := record(ctx, decision)
		return protocol.JobStateOf(job), err
	}
}

func (d *daemon) approvalQuestion(ctx context.Context, reply *protocol.ResultBuilder, jobID []byte) (any, error) {
	return d.account.Writes.ApprovalQuestion(ctx, string(jobID), reply.Audience)
}

func (d *daemon) listAwaitingJobs(ctx context.Context, _ *protocol.ResultBuilder, _ []byte) (any, error) {
	jobs, err := d.account.Writes.AwaitingApproval(ctx)
	var listed protocol.AwaitingJobs
	for _, job := range jobs {
		listed.JobIDs = append(listed.JobIDs, job.ID)
	}
	return listed, err
}

// resume lets writes be sent again. Two things can stop them: a pause after a warning from the site, and a "history gap",
// which means that the database was damaged and may have lost jobs. If both apply, a call lifts only the pause,
// so that the user confirms the gap separately.
func (d *daemon) resume(context.Context, *protocol.ResultBuilder, []byte) (any, error) {
	hasGap := d.account.Writes.HistoryGapError() != nil
	wasPaused := d.account.Session.Resume()
	switch {
	case hasGap && wasPaused:
		message := messages.New("The pause is lifted, but nothing will be sent yet, because the record of a recent post, comment or " +
			"other change may be missing. Check in the app what has been posted, and then run this command again.")
		return protocol.MessageResult{Message: message}, nil
	case hasGap:
		message := messages.New("Posts, comments and other changes can be sent again. " +
			"If you repeat something that was sent before the database was lost, it will be sent a second time.")
		return protocol.MessageResult{Message: message}, d.account.Writes.ClearHistoryGap()
	case wasPaused:
		return protocol.MessageResult{Message: messages.New("The pause is lifted. Queued posts, comments and other changes will now be " +
			"sent.")}, nil
	}
	return protocol.MessageResult{Message: messages.New("The account was not paused.")}, nil
}

func (d *daemon) checkSite(ctx context.Context, _ *protocol.ResultBuilder, _ []byte) (any, error) {
	return d.account.CheckSite(ctx)
}

func (d *daemon) openConsole(_ context.Context, reply *protocol.ResultBuilder, body []byte) (any, error) {
	var address protocol.ConsoleAddress
	if err := json.Unmarshal(body, &address); err != nil {
		return nil, err
	}
	link, err := d.console.NewSignInLink(address)
	reply.Warn(link.Warnings...)
	return link, err
}

func (d *daemon) listDevices(context.Context, *protocol.ResultBuilder, []byte) (any, error) {
	return struct {
		Devices []protocol.Device `json:"devices"`
	}{d.console.Devices()}, nil
}

// signOutDevice signs one device out of the console, or all devices if id is empty.
func (d *daemon) signOutDevice(_ context.Context, _ *protocol.ResultBuilder, id []byte) (any, error) {
	if len(id) == 0 {
		return protocol.MessageResult{Message: messages.New("Every device is signed out.")}, d.console.SignOutAll()
	}
	return protocol.MessageResult{Message: messages.New("The device is signed out.")}, d.console.SignOut(string(id))
}
