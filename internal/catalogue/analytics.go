package catalogue

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/analytics"
	"xhs-mcp/internal/daemon/insights"
)

const AnalyticsTool = "xhs_get_analytics"

const (
	accountReport, notesReport, noteReport = "account", "notes", "note"
	audienceReport, insightsReport         = "audience", "insights"
	weekReport                             = "week"
)

const maxSinceDays = 10 * 365

// The site reports only these two periods, in days.
const shortPeriod, longPeriod = 7, 30

type analyticsInput struct {
	Report    string `json:"report" arg:"positional" enum:"account,notes,note,audience,insights,week" about:"account (the default); week, beside the week before; notes, a list; note, one in depth with its traffic; audience; or insights, which compares the notes' saved statistics without asking the site." hint:"Default: account."`
	NoteID    string `json:"note_id" alias:"feed_id" about:"The id of one of your notes, for the note report." hint:"For report note."`
	Days      *int   `json:"days" about:"The period of the account or audience report: 7 (the default) or 30." hint:"7 or 30."`
	SinceDays int    `json:"since_days" about:"Compare with the statistics saved nearest to this many days ago, instead of the latest." hint:"Days back to compare with."`
	paging
}

func (in analyticsInput) report() string {
	report := strings.ToLower(strings.TrimSpace(in.Report))
	if report == "" && in.NoteID != "" {
		return noteReport
	}
	return cmp.Or(report, accountReport)
}

func (in analyticsInput) days() int {
	if in.Days == nil {
		return shortPeriod
	}
	return *in.Days
}

func (in analyticsInput) comparisonAge() time.Duration {
	return time.Duration(in.SinceDays) * 24 * time.Hour
}

// validate reports every problem with the arguments. It also returns the request for a page of the notes or insights report.
func (in analyticsInput) validate() (xhs.PageRequest, error) {
	var problems []xhs.Problem
	switch report := in.report(); {
	case !slices.Contains([]string{accountReport, weekReport, notesReport, noteReport, audienceReport, insightsReport}, report):
		problems = append(problems, xhs.Problemf("report",
			"must be account, week, notes, note, audience or insights, not %.40q", in.Report))
	case report != notesReport && report != insightsReport && in.Cursor != "":
		problems = append(problems, xhs.Problemf("cursor", "only the notes and insights reports have pages"))
	case report == noteReport && in.NoteID == "":
		problems = append(problems, xhs.Problemf("note_id", "is required for the note report; for a list, use the notes report"))
	case report != noteReport && in.NoteID != "":
		problems = append(problems, xhs.Problemf("note_id", "is only for the note report"))
	}
	if in.Days != nil && in.days() != shortPeriod && in.days() != longPeriod {
		problems = append(problems, xhs.Problemf("days", "must be 7 or 30, the periods that the site reports, not %d", *in.Days))
	}
	if in.SinceDays < 0 || in.SinceDays > maxSinceDays {
		problems = append(problems, xhs.Problemf("since_days", "must be from 0 to %d, not %d", maxSinceDays, in.SinceDays))
	}
	pageRequest, err := in.pageRequest()
	if err != nil {
		problems = append(problems, xhs.AsError(err).Context.Problems...)
	}
	if len(problems) > 0 {
		return pageRequest, xhs.Invalid(problems...)
	}
	return pageRequest, nil
}

type accountFigures struct {
	ReadAt time.Time `json:"readAt"`
	xhs.Totals
	Days int `json:"days"`
	xhs.Figures
}

type noteAnalysis struct {
	xhs.NoteAnalysis
	EngagementRate *float64 `json:"engagementRate,omitempty"`
}

type analyticsResult struct {
	Report   string                 `json:"report"`
	Account  *accountFigures        `json:"account,omitempty"`
	Daily    []xhs.DailyStats       `json:"daily,omitempty" about:"the account's period day by day, oldest first"`
	Notes    []analytics.NoteReport `json:"notes,omitzero"`
	Note     *noteAnalysis          `json:"note,omitempty"`
	Usual    *insights.Usual        `json:"usual,omitempty" about:"the medians of the user's other notes"`
	Week     *insights.Week         `json:"week,omitempty" about:"the last seven days that the site has counted"`
	Previous *insights.Week         `json:"previous,omitempty" about:"the seven days before those"`
	Audience *xhs.AudienceStats     `json:"audience,omitempty"`
	Insights *insights.Insights     `json:"insights,omitempty"`
	Window   *xhs.DateRange         `json:"window,omitempty" about:"the site's table has only the notes posted in this span"`
	Change   *xhs.StatsChange       `json:"change,omitempty" about:"the change since change.since; for notes, summed over those on this page with earlier statistics; for week, week minus previous"`
	*paged
}

var analyticsTool = define(Tool{
	Name: AnalyticsTool, Title: "Read the user's analytics", Command: "analytics", Toolset: toolsetInsights,
	About: "Review the user's statistics: week (beside the last, with its notes), account, notes, note (one, beside the usual), " +
		"audience, or insights (what did best; after notes). Absent means unknown. Rates are in %.",
	Effect: readsSite,
}, func(ctx context.Context, call *Call, in analyticsInput) (analyticsResult, error) {
	pageRequest, err := in.validate()
	if err != nil {
		return analyticsResult{}, err
	}
	switch in.report() {
	case weekReport:
		return reportWeek(ctx, call, in)
	case notesReport:
		return reportNotes(ctx, call, in, pageRequest)
	case noteReport:
		return reportNote(ctx, call, in.NoteID)
	case audienceReport:
		return reportAudience(ctx, call, in.days())
	case insightsReport:
		return reportInsights(ctx, call, pageRequest)
	}
	return reportAccount(ctx, call, in)
})

func reportAccount(ctx context.Context, call *Call, in analyticsInput) (analyticsResult, error) {
	days := in.days()
	found, err := call.Analytics.AccountFigures(ctx, days, in.comparisonAge())
	if err != nil {
		return analyticsResult{}, err
	}
	period, given := found.Periods[days]
	if !given {
		call.warn("The site gave no statistics for the last %d days.", days)
	}
	if found.Totals == (xhs.Totals{}) {
		call.warn("The site did not give the account's totals, such as its followers.")
	}
	return analyticsResult{
		Report: accountReport, Daily: period.Daily, Change: found.Change,
		Account: &accountFigures{ReadAt: found.ReadAt, Totals: found.Totals, Days: days, Figures: period.Figures},
	}, nil
}

func reportWeek(ctx context.Context, call *Call, in analyticsInput) (analyticsResult, error) {
	review, err := call.Analytics.ReviewWeek(ctx)
	if err != nil {
		return analyticsResult{}, err
	}
	if in.days() != insights.WeekDays || in.SinceDays != 0 {
		call.warn("days and since_days are ignored: this report compares the last seven days with the seven before them.")
	}
	if review.Change == nil {
		call.warn("The weeks are not compared, "+
			"because the site gave figures for only %d days of the latest week and %d days of the week before.",
			review.Week.Days, review.Previous.Days)
	}
	return analyticsResult{Report: weekReport, Week: &review.Week, Previous: &review.Previous, Change: review.Change}, nil
}

func reportNotes(ctx context.Context, call *Call, in analyticsInput, pageRequest xhs.PageRequest) (analyticsResult, error) {
	page, err := call.Analytics.NoteFigures(ctx, pageRequest, in.comparisonAge())
	if err != nil {
		return analyticsResult{}, err
	}
	if in.Days != nil {
		call.warn("days is ignored: a note's statistics are totals since it was posted. To see its recent growth, give since_days.")
	}
	switch postingRange := page.Posted; {
	case page.HasMore: // Warn about missing older notes only on the last page.
	case postingRange == nil:
		call.warn("The site's table is reported to have only the notes of about the last 30 days; "+
			"%v gives the counts of older ones.", messages.OwnNotes)
	default:
		call.warn("The site's table has only the notes posted in %d days, from %s to %s; %v gives the counts of older ones.",
			postingRange.Days, postingRange.From.Format(time.DateOnly), postingRange.To.Format(time.DateOnly), messages.OwnNotes)
	}
	return analyticsResult{
		Report: notesReport, Notes: page.Items, Window: page.Posted,
		Change: totalChange(page.Items), paged: new(pagedFrom(call, page.Page)),
	}, nil
}

// totalChange sums the changes in the notes' statistics. The total dates from the earliest time that any note is compared with.
func totalChange(notes []analytics.NoteReport) (total *xhs.StatsChange) {
	for _, note := range notes {
		if note.Change == nil {
			continue
		}
		total = cmp.Or(total, &xhs.StatsChange{Since: note.Change.Since})
		total.Figures = total.Plus(note.Change.Figures)
		if note.Change.Since.Before(total.Since) {
			total.Since = note.Change.Since
		}
	}
	return total
}
