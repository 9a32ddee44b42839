package console

import (
	"net/http"
	"strconv"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/daemon/writes"
)

const historyPageSize = 20

// approvals loads the job that a notice or a result links to. If the link names no job, the page lists all jobs that await approval.
func (c *Console) approvals(v visit) (any, error) {
	if id := v.FormValue("job"); id != "" {
		entry, err := c.account.Writes.DescribeJob(v.Context(), id)
		return entry, err
	}
	return nil, nil
}

func (c *Console) decide(approve bool) func(visit) (redirect, error) {
	said := messages.New("Rejected. Nothing was sent.")
	if approve {
		said = messages.New("Approved.")
	}
	return func(v visit) (redirect, error) {
		_, err := c.account.Writes.Decide(v.Context(), protocol.Decision{JobID: v.PathValue("job"), Approve: approve})
		return redirect{path: v.back(), message: said}, err
	}
}

// serveMedia serves a pending post's copy of a media file. That copy is the one that would be uploaded.
func (c *Console) serveMedia(w http.ResponseWriter, r *http.Request) {
	entry, err := c.account.Writes.DescribeJob(r.Context(), r.PathValue("job"))
	file := fileOf(entry, r.PathValue("file"))
	if err != nil || file == nil {
		notFound(w, r)
		return
	}
	w.Header().Set("Content-Type", file.MIME)
	http.ServeFile(w, r, file.Path)
}

// fileOf returns the file with that index, or the cover, or nil.
func fileOf(e writes.DescribedJob, which string) *media.File {
	if !e.Status.Pending() {
		return nil
	}
	if which == "cover" {
		return e.Proposal.Cover
	}
	if i, err := strconv.Atoi(which); err == nil && i >= 0 && i < len(e.Proposal.Media) {
		return &e.Proposal.Media[i]
	}
	return nil
}

type historyPage struct {
	Items []writes.DescribedJob
	// NextCursor is set if there are older jobs.
	NextCursor string
	// Older is set on every page but the first.
	Older bool
}

func (c *Console) history(v visit) (any, error) {
	return c.jobs(v, xhs.Window{Cursor: v.FormValue("before"), Limit: historyPageSize})
}

func (c *Console) jobs(v visit, window xhs.Window) (historyPage, error) {
	jobs, err := c.account.Writes.Jobs(v.Context(), window)
	page := historyPage{NextCursor: jobs.NextCursor, Older: window.Cursor != ""}
	for _, job := range jobs.Items {
		page.Items = append(page.Items, c.account.Writes.Describe(job))
	}
	return page, err
}

func (c *Console) cancel(v visit) (redirect, error) {
	job, err := c.account.Writes.Cancel(v.Context(), v.PathValue("job"))
	if job.Status != xhs.StatusCancelled {
		return redirect{path: "/history", message: messages.New("It was too late to cancel. Its outcome is below.")}, err
	}
	return redirect{path: "/history", message: messages.New("Cancelled. Nothing was sent.")}, err
}

func (c *Console) resolve(v visit) (redirect, error) {
	_, err := c.account.Writes.Resolve(v.Context(), protocol.Resolution{
		JobID: v.PathValue("job"), Done: v.PostFormValue("verdict") != "not_sent", Subject: strings.TrimSpace(v.PostFormValue("subject")),
	})
	return redirect{path: "/history", message: messages.New("Your answer is recorded.")}, err
}
