package writes

import (
	"cmp"
	"context"
	_ "embed"
	"strings"
	"text/template"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/ledger"
)

func (w *Writer) DescribeJob(ctx context.Context, id string) (DescribedJob, error) {
	job, err := w.ledger.Get(ctx, jobID(id))
	return w.Describe(job), err
}

// Awaiting returns the writes that wait for the user's approval, oldest first.
func (w *Writer) Awaiting(ctx context.Context) (entries []DescribedJob, err error) {
	w.CancelRevoked(ctx)
	recorded, err := w.store.JobsWith(ctx, xhs.StatusAwaitingApproval)
	for _, job := range recorded {
		entry, entryErr := w.DescribeJob(ctx, job.ID)
		err = cmp.Or(err, entryErr)
		if entry.Status == xhs.StatusAwaitingApproval {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// Question returns the approval question for a waiting job, as plain text.
func (w *Writer) Question(ctx context.Context, id string, reader messages.Audience) (string, error) {
	entry, err := w.DescribeJob(ctx, id)
	if err != nil {
		return "", err
	}
	if entry.Status != xhs.StatusAwaitingApproval {
		return "", ledger.NotAwaiting(entry.Job)
	}
	return entry.question(reader)
}

//go:embed approval.tmpl
var questionTemplate string

func (e DescribedJob) question(reader messages.Audience) (string, error) {
	var text strings.Builder
	err := template.Must(template.New("").Funcs(reader.Functions()).Funcs(template.FuncMap{
		// Prefix every line, so that a caller's text cannot look like part of the question.
		"quote": func(text string) string { return "│ " + strings.ReplaceAll(text, "\n", "\n│ ") },
	}).Parse(questionTemplate)).Execute(&text, e)
	return strings.TrimSpace(text.String()), err
}

func (w *Writer) Decide(ctx context.Context, d protocol.Decision) (xhs.Job, error) {
	w.CancelRevoked(ctx)
	return w.ledger.Decide(ctx, jobID(d.JobID), d.Approve)
}
