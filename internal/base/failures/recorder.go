package failures

import (
	"log/slog"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

type Recorder struct {
	Paths config.Paths
	Log   *slog.Logger
}

// RecordCall records an operation's failure, and returns it as an [xhs.Error]. Invalid input and
// cancellations are not recorded, since they are frequent and would push useful records out of the list.
func (r Recorder) RecordCall(operation string, err error) *xhs.Error {
	e := xhs.AsError(err)
	if e.Kind != xhs.InvalidInput && e.Context.Reason != xhs.ReasonCancelled {
		r.record(e, summarize(operation, e))
	}
	return e
}

// RecordJob records a job's failure. It returns the failure for the job to store, possibly with advice on reporting a bug.
func (r Recorder) RecordJob(job xhs.Job) *xhs.Error {
	e := xhs.AsError(job.Failure)
	f := summarize(string(job.Action), e)
	f.Job, f.Status = job.ID, job.Status
	r.record(e, f)
	return e
}

// record saves a failure. If the failure means that the site has changed, record adds advice to e on how to report it.
func (r Recorder) record(e *xhs.Error, f Failure) {
	if err := save(r.Paths, f); err != nil {
		r.Log.Warn("recording a failure", "error", err)
	}
	if e.Kind == xhs.SiteChanged {
		e.Next = messages.New("%v For a bug report, run %v; it writes a zip with nothing personal in it.",
			e.Next, messages.Report.WithPositional(f.Job))
	}
}
