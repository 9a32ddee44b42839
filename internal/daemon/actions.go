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

// action handles one user command, and returns its result.
type action func(ctx context.Context, reply *protocol.Reply, body []byte) (any, error)

// actions maps routes to the commands that only the user may run. These routes exist only on the socket.
func (d *daemon) actions() map[string]action {
	return map[string]action{
		protocol.RouteImport:       d.importCookies,
		protocol.RouteResolve:      jobAction(d.account.Writes.Resolve),
		protocol.RouteDecide:       jobAction(d.account.Decide),
		protocol.RouteAwaiting:     d.awaiting,
		protocol.RouteQuestion:     d.question,
		protocol.RouteResume:       d.resume,
		protocol.RouteSiteCheck:    d.checkSite,
		protocol.RouteConsole:      d.openConsole,
		protocol.RouteDevices:      d.devices,
		protocol.RouteEndDevice:    d.endDevice,
		protocol.RouteBackup:       d.backUp,
		protocol.RouteLibraryStats: d.libraryStats,
		protocol.RouteForget:       d.forget,
		protocol.RouteAssemble:     d.assemble,
		protocol.RouteEmptyBin:     d.emptyBin,
	}
}

// serveAction returns an action's handler. The response has the form of a tool result, with text formatted for a terminal.
func (d *daemon) serveAction(route string, do action) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		reader := messages.Audience{
			Terminal: true,
			Program:  query.Get(protocol.ProgramParameter),
			Lang:     messages.Language(query.Get(protocol.LangParameter)),
		}
		reply := d.account.Reply(protocol.Caller{Reader: reader})
		var outcome any
		body, err := io.ReadAll(io.LimitReader(r.Body, cookies.MaxFile+1))
		if err == nil {
			outcome, err = do(r.Context(), &reply, body)
		}
		result := reply.Success(outcome)
		if err != nil {
			result = reply.Failure(d.account.Failures.Call(route, err))
		}
		_ = json.NewEncoder(w).Encode(result)
	})
}

func (d *daemon) importCookies(ctx context.Context, reply *protocol.Reply, file []byte) (any, error) {
	imported, err := d.account.Session.ImportCookies(ctx, file)
	reply.Warn(imported.Warnings...)
	return imported, err
}

// jobAction returns the action that records the user's decision on a job.
func jobAction[Decision any](record func(context.Context, Decision) (xhs.Job, error)) action {
	return func(ctx context.Context, _ *protocol.Reply, body []byte) (any, error) {
		var decision Decision
		if err := json.Unmarshal(body, &decision); err != nil {
			return nil, err
		}
		job, err := record(ctx, decision)
		return protocol.JobStateOf(job), err
	}
}

func (d *daemon) question(ctx context.Context, reply *protocol.Reply, jobID []byte) (any, error) {
	return d.account.Writes.Question(ctx, string(jobID), reply.Reader)
}

func (d *daemon) awaiting(ctx context.Context, _ *protocol.Reply, _ []byte) (any, error) {
	jobs, err := d.account.Writes.Awaiting(ctx)
	var listed protocol.Awaiting
	for _, job := range jobs {
		listed.JobIDs = append(listed.JobIDs, job.ID)
	}
	return listed, err
}

func (d *daemon) resume(context.Context, *protocol.Reply, []byte) (any, error) {
	// A pause and a history gap each need their own resume command.
	hasGap := d.account.Writes.HistoryGap() != nil
	paused := d.account.Session.Resume()
	switch {
	case hasGap && paused:
		message := messages.New("The pause is lifted. The record of a write may also be missing, " +
			"so none is sent yet: check in the app what has been posted, and then repeat this command.")
		return protocol.MessageResult{Message: message}, nil
	case hasGap:
		message := messages.New("Writes are enabled again. One that was made before the database was lost will not be recognised as a " +
			"repeat.")
		return protocol.MessageResult{Message: message}, d.account.Writes.ClearHistoryGap()
	case paused:
		return protocol.MessageResult{Message: messages.New("The pause is lifted, and queued writes continue.")}, nil
	}
	return protocol.MessageResult{Message: messages.New("The account was not paused.")}, nil
}

func (d *daemon) checkSite(ctx context.Context, _ *protocol.Reply, _ []byte) (any, error) {
	return d.account.CheckSite(ctx)
}

func (d *daemon) openConsole(_ context.Context, reply *protocol.Reply, body []byte) (any, error) {
	var address protocol.ConsoleAddress
	if err := json.Unmarshal(body, &address); err != nil {
		return nil, err
	}
	link, err := d.console.NewSignInLink(address)
	reply.Warn(link.Warnings...)
	return link, err
}

func (d *daemon) devices(context.Context, *protocol.Reply, []byte) (any, error) {
	return struct {
		Devices []protocol.Device `json:"devices"`
	}{d.console.Devices()}, nil
}

func (d *daemon) endDevice(_ context.Context, _ *protocol.Reply, id []byte) (any, error) {
	if len(id) == 0 {
		return protocol.MessageResult{Message: messages.New("Every device is signed out.")}, d.console.SignOutAll()
	}
	return protocol.MessageResult{Message: messages.New("The device is signed out.")}, d.console.SignOut(string(id))
}
