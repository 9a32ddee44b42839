package cli

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/schollz/progressbar/v3"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/front/gateway"
)

// progressTools lists the tools that report progress although they start no job. They may have to convert photos.
var progressTools = []string{catalogue.CheckPostTool, catalogue.RenderCardsTool, catalogue.SaveDraftTool}

// callToEnd calls a tool and, if the tool writes to the site, follows its job to the end. Slow tools get a progress bar.
func (a *app) callToEnd(ctx context.Context, tool string, arguments json.RawMessage) *mcp.CallToolResult {
	request := protocol.Request{Name: tool, Arguments: arguments}
	request.Caller.Client = "command line"
	request.Caller.DropsPictures = true
	request.Caller.Warnings = a.reply().Warnings
	t := catalogue.Lookup(tool)
	reportsProgress := t != nil && (t.Effect.JobAction != "" || slices.Contains(progressTools, tool))
	if !reportsProgress {
		return a.gateway.Call(ctx, request)
	}
	bar := a.newProgressBar()
	defer bar.Clear() //nolint:errcheck // There is nowhere to report a broken terminal.
	request.Progress = func(p protocol.Progress) { a.showProgress(bar, messages.Untranslated(p.Step), p.Percent) }

	var announcedStatus xhs.Status
	result := a.gateway.CallAndWait(ctx, request, func(job catalogue.PendingJob) time.Duration {
		if job.Status.NeedsUser() && job.Status != announcedStatus {
			_ = bar.Clear()
			a.printMessage("%s is %s.", job.JobID, job.Step)
			if job.Status == xhs.StatusAwaitingApproval {
				a.printMessage("The user can approve it in another terminal with %v, "+
					"or in %v.", messages.Approve.WithPositional(job.JobID), messages.Console)
			}
			announcedStatus = job.Status
		}
		return gateway.MaxWait
	})
	if ctx.Err() != nil {
		a.printMessage("\nA job that has started keeps running without this command. %v shows it, and %v cancels it.",
			messages.Jobs, messages.Cancel.WithPositional("JOB"))
	}
	return result
}

// showProgress updates the bar. It never goes past 99%, since package progressbar leaves a full bar on the screen.
func (a *app) showProgress(bar *progressbar.ProgressBar, step messages.Text, percent float64) {
	bar.Describe(xhs.StripControlChars(a.audience().Format(step)))
	_ = bar.Set(min(int(percent), 99))
}

// newProgressBar returns a bar that is drawn only if standard error is a terminal.
func (a *app) newProgressBar() *progressbar.ProgressBar {
	out := io.Discard
	if isTerminal(a.Err) {
		out = a.Err
	}
	return progressbar.NewOptions(100, progressbar.OptionSetWriter(out), progressbar.OptionSetWidth(24),
		progressbar.OptionSetPredictTime(false), progressbar.OptionShowDescriptionAtLineEnd())
}
