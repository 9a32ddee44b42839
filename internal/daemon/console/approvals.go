package console

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/writes"
)

const (
	// approvedShownFor is how long an approved job stays on the approvals page after the job ends.
	approvedShownFor = 10 * time.Minute
	// recentJobsSearched is how many of the newest jobs that page searches for approved jobs.
	recentJobsSearched = 30
)

type approvalsPage struct {
	Waiting []writes.Approval
	// Linked is the job that the URL names, if any.
	Linked *writes.DescribedJob
	// Approved holds the recently approved jobs, including JustApproved.
	Approved     []writes.DescribedJob
	JustApproved *writes.DescribedJob
}

// Failures counts the approved jobs that failed. Cancelled jobs do not count.
func (p approvalsPage) Failures() (count int) {
	for _, job := range p.Approved {
		if job.Failure != nil && job.Status != xhs.StatusCancelled {
			count++
		}
	}
	return count
}

// approvals loads the job that the URL names, or else all jobs that await approval.
func (c *Console) approvals(v visit) (any, error) {
	ctx, writer := v.Context(), c.account.Writes
	var page approvalsPage
	if id := v.FormValue("job"); id != "" {
		job, err := writer.DescribeJob(ctx, id)
		if job.Status == xhs.StatusAwaitingApproval {
			page.Waiting = append(page.Waiting, writer.ApprovalOf(ctx, job))
		}
		page.Linked = &job
		return page, err
	}
	waiting, err := writer.AwaitingApproval(ctx)
	if err != nil {
		return nil, err
	}
	for _, job := range waiting {
		page.Waiting = append(page.Waiting, writer.ApprovalOf(ctx, job))
	}
	recent, err := writer.Jobs(ctx, xhs.PageRequest{Limit: recentJobsSearched})
	for _, job := range recent.Items {
		if job.Terms.Approved && (job.Status.Pending() || time.Since(job.UpdatedAt) < approvedShownFor) {
			page.Approved = append(page.Approved, writer.Describe(job))
		}
	}
	justApproved, lookupErr := writer.DescribeJob(ctx, v.FormValue("approved"))
	if lookupErr == nil && justApproved.Terms.Approved {
		page.JustApproved = &justApproved
		if !slices.ContainsFunc(page.Approved, func(job writes.DescribedJob) bool { return job.ID == justApproved.ID }) {
			page.Approved = append(page.Approved, justApproved)
		}
	}
	return page, err
}

// seenCorrections returns how many corrections the job had when the form was loaded.
func seenCorrections(v visit) int {
	seen, _ := strconv.Atoi(v.PostFormValue("seen"))
	return seen
}

// isFromJobPage reports whether the form was on a page that shows a single job (see [jobPath]).
func (v visit) isFromJobPage() bool { return strings.Contains(v.returnPath(), "job=") }

func jobPath(page, id string) string { return page + "?job=" + url.QueryEscape(id) }

// approve redirects to a page that shows the job's progress, since an approved job can still fail.
func (c *Console) approve(v visit) (redirect, error) {
	id := v.PathValue("job")
	_, err := c.account.Decide(v.Context(), protocol.Decision{JobID: id, Approve: true, SeenCorrectionCount: new(seenCorrections(v))})
	if err != nil || v.isFromJobPage() {
		return redirect{path: jobPath("/approvals", id)}, err
	}
	return redirect{path: "/approvals?approved=" + url.QueryEscape(id)}, nil
}

func (c *Console) reject(v visit) (redirect, error) {
	decision := protocol.Decision{JobID: v.PathValue("job"), Reason: strings.TrimSpace(v.PostFormValue("reason"))}
	next := redirect{path: "/approvals", message: messages.New("Rejected. Nothing was sent.")}
	if decision.Reason != "" {
		next.message = messages.New("Sent back. The assistant gets your reason when it next checks this write.")
	}
	_, err := c.account.Decide(v.Context(), decision)
	if err != nil || v.isFromJobPage() {
		next.path = jobPath("/approvals", decision.JobID)
	}
	return next, err
}

type correctionPage struct {
	writes.DescribedJob
	// Form holds the job's text, or what the user typed if saving failed.
	Form       writes.Wording
	SaveFailed bool
}

func wordingOf(form url.Values) writes.Wording {
	return writes.Wording{Title: form.Get("title"), Text: form.Get("text"), Topics: form.Get("topics")}
}

func (c *Console) correctionForm(v visit) (any, error) {
	job, err := c.account.Writes.DescribeJob(v.Context(), v.FormValue("job"))
	page := correctionPage{DescribedJob: job, Form: job.Proposal.Wording()}
	if typed := v.failedForm(); typed != nil {
		page.Form, page.SaveFailed = wordingOf(typed), true
	}
	return page, err
}

func (c *Console) correct(v visit) (redirect, error) {
	id, seen := v.PathValue("job"), seenCorrections(v)
	warning, err := c.account.Correct(v.Context(), writes.Correction{JobID: id, SeenCorrectionCount: seen, Wording: wordingOf(v.PostForm)})
	if err != nil {
		return redirect{path: jobPath("/correct", id)}, err
	}
	saved := messages.New("Saved. Nothing is sent until you approve it.")
	return redirect{path: jobPath("/approvals", id), message: messages.Join(" ", saved, warning)}, nil
}

// serveMedia serves a media file of a pending job. It uses the job's own copy of the file, so the user sees what would be uploaded.
func (c *Console) serveMedia(w http.ResponseWriter, r *http.Request) {
	job, err := c.account.Writes.DescribeJob(r.Context(), r.PathValue("job"))
	path, mime := fileOf(job.Proposal, r.PathValue("file"))
	if err != nil || path == "" || !job.Status.Pending() {
		notFound(w, r)
		return
	}
	w.Header().Set("Content-Type", mime)
	http.ServeFile(w, r, path)
}

// fileOf returns one of a proposal's files. The path is empty if there is no such file.
// The name is an index into p.Media, or "cover", or "old-N" for the thumbnail of image N of the note that the job changes.
func fileOf(p writes.Proposal, name string) (path, mime string) {
	if name == "cover" && p.Cover != nil {
		return p.Cover.Path, p.Cover.MIME
	}
	for _, image := range p.NoteImages() {
		if name == "old-"+strconv.Itoa(image.Number) {
			return image.Path, "image/jpeg"
		}
	}
	if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(p.Media) {
		return p.Media[i].Path, p.Media[i].MIME
	}
	return "", ""
}
