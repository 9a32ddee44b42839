package writes

import (
	"cmp"
	"context"
	_ "embed"
	"strings"
	"text/template"
	"unicode/utf8"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/ledger"
)

func (w *Writer) DescribeJob(ctx context.Context, id string) (DescribedJob, error) {
	job, err := w.ledger.Get(ctx, normalizeJobID(id))
	return w.Describe(job), err
}

// AwaitingApproval returns the writes that wait for the user's approval, oldest first.
func (w *Writer) AwaitingApproval(ctx context.Context) (waiting []DescribedJob, err error) {
	w.CancelRevoked(ctx)
	storedJobs, err := w.store.JobsWithStatus(ctx, xhs.StatusAwaitingApproval)
	for _, job := range storedJobs {
		// The stored status may be out of date, so get the current status from the ledger.
		current, jobErr := w.DescribeJob(ctx, job.ID)
		err = cmp.Or(err, jobErr)
		if current.Status == xhs.StatusAwaitingApproval {
			waiting = append(waiting, current)
		}
	}
	return waiting, err
}

// Approval is what the user sees before approving or rejecting a job.
type Approval struct {
	DescribedJob
	Account xhs.Account
	Advice  []post.Advice
	// Obstacles say why the job would fail if it were approved now.
	Obstacles []messages.Text
	// IsOutdated is set if the job posts a stored draft, and that draft has changed since the job was created.
	IsOutdated bool
}

func (w *Writer) ApprovalOf(ctx context.Context, job DescribedJob) Approval {
	approval := Approval{
		DescribedJob: job, Account: xhs.Account{Name: w.config.Account, Nickname: w.session.NicknameOf(job.UserID)},
		Advice: job.Proposal.advice,
	}
	if write, err := w.writeOf(job.Job); err == nil {
		approval.Obstacles = w.obstacles(ctx, job.Job, write)
	}
	approval.IsOutdated = w.hasOutdatedDraft(ctx, job.Job)
	return approval
}

// ApprovalQuestion returns the plain text that asks the user to approve a job.
func (w *Writer) ApprovalQuestion(ctx context.Context, id string, audience messages.Audience) (protocol.ApprovalRequest, error) {
	job, err := w.DescribeJob(ctx, id)
	if err != nil {
		return protocol.ApprovalRequest{}, err
	}
	if job.Status != xhs.StatusAwaitingApproval {
		return protocol.ApprovalRequest{}, ledger.ErrNotAwaiting(job.Job)
	}
	text, err := w.ApprovalOf(ctx, job).question(audience)
	return protocol.ApprovalRequest{Message: messages.Untranslated(text), Corrections: job.Terms.Corrections}, err
}

//go:embed approval.tmpl
var questionTemplate string

func (a Approval) question(audience messages.Audience) (string, error) {
	var text strings.Builder
	err := template.Must(template.New("").Funcs(audience.TemplateFuncs()).Funcs(template.FuncMap{
		// Prefix every line, so that a caller's text cannot look like part of the question.
		"quote": func(text string) string { return "│ " + strings.ReplaceAll(text, "\n", "\n│ ") },
	}).Parse(questionTemplate)).Execute(&text, a)
	return strings.TrimSpace(text.String()), err
}

// MaxReasonLength is the limit on the user's reason for a rejection, in characters.
const MaxReasonLength = 500

func (w *Writer) Decide(ctx context.Context, d protocol.Decision) (xhs.Job, error) {
	w.CancelRevoked(ctx)
	d.JobID, d.Reason = normalizeJobID(d.JobID), strings.TrimSpace(lineBreakNormalizer.Replace(d.Reason))
	if n := utf8.RuneCountInString(d.Reason); n > MaxReasonLength {
		return xhs.Job{}, xhs.Invalid(xhs.Problemf("reason", "has %d characters; the limit is %d", n, MaxReasonLength))
	}
	return w.ledger.Decide(ctx, d)
}
