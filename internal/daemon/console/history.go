package console

import (
	"cmp"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/writes"
)

const historyPageSize = 20

type historyPage struct {
	Items      []writes.Record
	NextCursor string // set if there are older jobs
	HasNewer   bool
}

func (c *Console) history(v visit) (any, error) {
	return c.loadJobs(v, xhs.PageRequest{Cursor: v.FormValue("before"), Limit: historyPageSize})
}

func (c *Console) loadJobs(v visit, pageRequest xhs.PageRequest) (historyPage, error) {
	jobs, err := c.account.Writes.Jobs(v.Context(), pageRequest)
	if err != nil {
		return historyPage{}, err
	}
	page := historyPage{NextCursor: jobs.NextCursor, HasNewer: pageRequest.Cursor != ""}
	for _, job := range jobs.Items {
		record, err := c.account.Writes.RecordOf(v.Context(), job)
		if err != nil {
			return page, err
		}
		page.Items = append(page.Items, record)
	}
	return page, nil
}

func (c *Console) cancelJob(v visit) (redirect, error) {
	job, err := c.account.Writes.Cancel(v.Context(), v.PathValue("job"))
	if job.Status != xhs.StatusCancelled {
		return redirect{path: "/history", message: messages.New("It was too late to cancel. Its outcome is below.")}, err
	}
	return redirect{path: "/history", message: messages.New("Cancelled. Nothing was sent.")}, err
}

// resolveJob settles a job with an unknown outcome: the user has checked in the app whether it was sent.
// The form's "subject" field identifies the new note or comment. It is optional, since the app shows no comment ids.
func (c *Console) resolveJob(v visit) (redirect, error) {
	next := redirect{path: "/history", message: messages.New("Your answer is recorded.")}
	resolution := protocol.Resolution{JobID: v.PathValue("job"), Done: v.PostFormValue("verdict") != "not_sent", MayLackSubject: true}
	if pasted := strings.TrimSpace(v.PostFormValue("subject")); pasted != "" && resolution.Done {
		link, err := c.account.Reads.ResolveLink(v.Context(), "note_id", pasted)
		if err != nil {
			return next, err
		}
		resolution.Subject = cmp.Or(link.Note.ID, pasted)
	}
	_, err := c.account.Writes.Resolve(v.Context(), resolution)
	return next, err
}
