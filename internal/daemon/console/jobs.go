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

// approvals loads the one write that a notice or a result links to. Without one, the page lists all that wait.
func (c *Console) approvals(v visit) (any, error) {
	if id := v.FormValue("job"); id != "" {
		entry, err := c.account.Writes.Entry(v.Context(), id)
		return entry, err
	}
	return nil, nil
}

func (c *Console) decide(approve bool) func(visit) (outcome, error) {
	said := messages.New("Rejected. Nothing was sent.")
	if approve {
		said = messages.New("Approved.")
	}
	return func(v visit) (outcome, error) {
		_, err := c.account.Writes.Decide(v.Context(), protocol.Decision{JobID: v.PathValue("job"), Approve: approve})
		return outcome{path: v.back(), said: said}, err
	}
}

// serveMedia serves a pending post's own copy of a file, which is what would be uploaded.
func (c *Console) serveMedia(w http.ResponseWriter, r *http.Request) {
	entry, err := c.account.Writes.Entry(r.Context(), r.PathValue("job"))
	file := fileOf(entry, r.PathValue("file"))
	if err != nil || file == nil {
		notFound(w, r)
		return
	}
	w.Header().Set("Content-Type", file.MIME)
	http.ServeFile(w, r, file.Path)
}

// fileOf returns the file with that index, or the cover, or nil.
func fileOf(e writes.Entry, which string) *media.File {
	if !e.Status.Pending() {
		return nil
	} else if which == "cover" {
		return e.Proposal.Cover
	} else if i, err := strconv.Atoi(which); err == nil && i >= 0 && i < len(e.Proposal.Media) {
		return &e.Proposal.Media[i]
	}
	return nil
}

type historyPage struct {
	Items []writes.Entry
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

func (c *Console) cancel(v visit) (outcome, error) {
	job, err := c.account.Writes.Cancel(v.Context(), v.PathValue("job"))
	if job.Status != xhs.StatusCancelled {
		return outcome{path: "/history", said: messages.New("It was too late to cancel. Its outcome is below.")}, err
	}
	return outcome{path: "/history", said: messages.New("Cancelled. Nothing was sent.")}, err
}

func (c *Console) resolve(v visit) (outcome, error) {
	_, err := c.account.Writes.Resolve(v.Context(), protocol.Verdict{
		JobID: v.PathValue("job"), Done: v.PostFormValue("verdict") != "not_sent", Subject: strings.TrimSpace(v.PostFormValue("subject")),
	})
	return outcome{path: "/history", said: messages.New("Your answer is recorded.")}, err
}
