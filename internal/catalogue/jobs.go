package catalogue

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/writes"
)

const GetJobTool = "xhs_get_job"

const CancelJobTool = "xhs_cancel_job"

type jobInput struct {
	JobID string `json:"job_id" arg:"positional" about:"The jobId of a write. Without it, recent jobs are listed." hint:"A write's jobId."`
	waitOption
	paging
}

// FollowArguments returns the arguments that make [GetJobTool] wait for a job.
func FollowArguments(jobID string, waitSeconds int) json.RawMessage {
	arguments, _ := json.Marshal(jobInput{JobID: jobID, waitOption: waitOption{waitSeconds}})
	return arguments
}

type jobEntry struct {
	JobID     string            `json:"jobId"`
	Action    xhs.Action        `json:"action"`
	Status    xhs.Status        `json:"status"`
	Outcome   writes.Completion `json:"outcome,omitempty" about:"set if a finished job was a dry_run, scheduled or unchanged"`
	Summary   string            `json:"summary"`
	Client    string            `json:"client,omitempty"`
	CreatedAt time.Time         `json:"createdAt"`
	NoteID    string            `json:"noteId,omitempty"`
	CommentID string            `json:"commentId,omitempty"`
	Message   string            `json:"message,omitempty"`
}

type jobsResult struct {
	Jobs []jobEntry `json:"jobs" about:"without job_id; with it, the write's own result"`
	paged
	// report replaces the list when the caller asked for one job.
	report *jobReport
}

func (r jobsResult) job() *jobReport { return r.report }

var _ = define(Tool{
	Name: GetJobTool, Title: "Check a job, or list recent jobs", Command: "jobs", AttachesPictures: true,
	About:  "Follow a pending write, or list recent writes.",
	Effect: Effect{ReadOnly: true, Idempotent: true, Offline: true},
}, func(ctx context.Context, call *Call, in jobInput) (jobsResult, error) {
	if in.JobID == "" {
		return listJobs(ctx, call, in.paging)
	}
	wait, err := in.waitDuration()
	if err != nil {
		return jobsResult{}, err
	}
	const onlyToFollow = true
	if err := call.Writes.CheckJobAccess(ctx, call.clientID(), in.JobID, onlyToFollow); err != nil {
		return jobsResult{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	// Stop waiting early if the job comes to need the user. If it already needed the user when this call began, keep waiting.
	var firstStatus xhs.Status
	job, err := call.followJob(ctx, in.JobID, func(job xhs.Job) bool {
		firstStatus = cmp.Or(firstStatus, job.Status)
		newlyNeedsUser := job.Status != firstStatus && job.Status.NeedsUser()
		return wait == 0 || newlyNeedsUser
	})
	// If another job has taken over the write, followJob returns that job.
	isAnotherJob := !strings.EqualFold(job.ID, strings.TrimSpace(in.JobID))
	return jobsResult{report: &jobReport{Job: job, IsRepeat: isAnotherJob}}, err
})

func listJobs(ctx context.Context, call *Call, in paging) (jobsResult, error) {
	pageRequest, err := in.pageRequest()
	if err != nil {
		return jobsResult{}, err
	}
	page, err := call.Writes.JobsOf(ctx, call.clientID(), pageRequest)
	r := jobsResult{Jobs: make([]jobEntry, len(page.Items)), paged: pagedFrom(call, page)}
	for i, job := range page.Items {
		r.Jobs[i] = jobEntryOf(job, call.reply.Audience)
		described := call.Writes.Describe(job)
		summary := described.Proposal.Summary.Or(messages.Untranslated(job.Summary))
		// Asking to delete "the newest note" must not reveal a private note to a client that may not list the user's notes.
		mayNameHiddenNote := described.IsOnOwnNote() && !described.Proposal.IsNewNote && job.Status != xhs.StatusDone
		if mayNameHiddenNote && !call.canListNotes() {
			summary = described.Label
		}
		r.Jobs[i].Outcome = described.Outcome
		r.Jobs[i].Summary = fmt.Sprintf("%.60s", call.reply.Audience.Format(summary))
	}
	return r, err
}

func jobEntryOf(job xhs.Job, audience messages.Audience) jobEntry {
	var ids struct{ NoteID, CommentID string }
	_ = json.Unmarshal(job.Result, &ids) // A job without a result has no ids.
	entry := jobEntry{
		JobID: job.ID, Action: job.Action, Status: job.Status, Client: job.Client,
		CreatedAt: inBeijing(job.CreatedAt), NoteID: ids.NoteID, CommentID: ids.CommentID,
	}
	if job.Failure != nil {
		entry.Message = fmt.Sprintf("%.100s", audience.Format(job.Failure.Message))
	}
	return entry
}

type cancelInput struct {
	JobID string `json:"job_id" arg:"required,positional" about:"The jobId of a write." hint:"A write's jobId."`
}

var _ = define(Tool{
	Name: CancelJobTool, Title: "Cancel a job before it is sent", Command: "cancel",
	About:  "Stop a write that has not been sent yet.",
	Effect: Effect{Idempotent: true, Offline: true},
}, func(ctx context.Context, call *Call, in cancelInput) (protocol.JobState, error) {
	const onlyToFollow = false
	if err := call.Writes.CheckJobAccess(ctx, call.clientID(), in.JobID, onlyToFollow); err != nil {
		return protocol.JobState{}, err
	}
	job, err := call.Writes.Cancel(ctx, in.JobID)
	if err == nil && job.Status != xhs.StatusCancelled {
		e := xhs.Errorf(xhs.NotAllowed, "it is too late to cancel %s, which is %s", job.ID, job.Status).Because(xhs.ReasonTooLate)
		err = e.Then("Get its outcome with %v.", messages.WaitForJob(job.ID))
		if call.Writes.Describe(job).Outcome == writes.Scheduled && job.Subject != "" {
			err = e.Then("The site has the note scheduled. To keep it from going out, delete it with %v.",
				messages.DeleteNote.With("note_id", job.Subject))
		}
	}
	return protocol.JobStateOf(job), err
})
