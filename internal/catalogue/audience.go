package catalogue

import (
	"context"
	"strconv"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/insights"
	"xhs-mcp/internal/daemon/reads"
)

func reportNote(ctx context.Context, call *Call, idOrLink string) (analyticsResult, error) {
	id, err := reads.ParseNoteID("note_id", idOrLink)
	if err != nil {
		return analyticsResult{}, err
	}
	call.failureDetails.NoteID = id
	analysis, gaps, err := call.Analytics.NoteAnalysis(ctx, id)
	if err != nil {
		return analyticsResult{}, err
	}
	warnOfGaps(call, gaps)
	notes, err := call.Analytics.SavedNotes(ctx)
	usual := insights.UsualExcept(id, notes)
	if usual == nil {
		call.warn("To compare this note with the other notes, first fetch their statistics with %v. At least %d public notes are needed.",
			messages.Analytics.With("report", notesReport), insights.MinGroupSize)
	}
	return analyticsResult{Report: noteReport, Note: &noteAnalysis{analysis, insights.EngagementRate(analysis.Figures)}, Usual: usual}, err
}

func reportAudience(ctx context.Context, call *Call, days int) (analyticsResult, error) {
	found, err := call.Analytics.Audience(ctx, days)
	warnOfGaps(call, found.Gaps)
	if found.FollowersNeeded > 0 {
		call.warn("The site describes an account's followers only if there are at least %d.", found.FollowersNeeded)
	}
	if found.PeakHour == nil && err == nil {
		call.warn("The site gave no views by the hour for the last %d days.", days)
	}
	return analyticsResult{Report: audienceReport, Audience: &found.AudienceStats}, err
}

func warnOfGaps(call *Call, gaps []messages.Text) {
	for _, why := range gaps {
		call.warn("Some statistics are missing: %.200s", why)
	}
}

// reportInsights returns the findings from all the saved notes, and one page of per-note rates.
func reportInsights(ctx context.Context, call *Call, pageRequest xhs.PageRequest) (analyticsResult, error) {
	// The cursor is an index into the notes. The "0" in front makes an empty cursor parse as 0, and a negative cursor fail.
	from, err := strconv.Atoi("0" + pageRequest.Cursor)
	if err != nil {
		return analyticsResult{}, xhs.Invalid(xhs.Problemf("cursor", "%.40q is not a nextCursor of this report", pageRequest.Cursor))
	}
	notes, err := call.Analytics.SavedNotes(ctx)
	if err != nil {
		return analyticsResult{}, err
	}
	found := insights.Analyze(notes)
	switch {
	case found.Notes == 0:
		call.warn("No note's statistics have been fetched yet. Fetch them with %v.", messages.Analytics.With("report", notesReport))
	case found.Best == nil:
		call.warn("Only %d notes are public and have %d views or more. A group needs %d such notes, and a ranking needs %d.",
			found.Compared, insights.MinViews, insights.MinGroupSize, insights.MinRankedNotes)
	case found.WithUnknownTopics > 0:
		call.warn("The topics of %d notes are not known. To get them, open those notes or run a backup.", found.WithUnknownTopics)
	}
	from = min(from, len(notes))
	to := min(from+pageRequest.Limit, len(notes))
	found.Rates = found.Rates[from:to]
	page := paged{Count: to - from, HasMore: to < len(notes)}
	if page.HasMore {
		page.NextCursor = strconv.Itoa(to)
	}
	return analyticsResult{Report: insightsReport, Insights: &found, paged: &page}, nil
}
