// Package analytics reads statistics from the creator site. It saves each result as a dated "reading", to show changes later.
package analytics

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/names"
	"xhs-mcp/internal/site/creator"
	"xhs-mcp/internal/site/wire"
)

// Service reads and saves the statistics of one account. It is safe for concurrent use.
type Service struct {
	Store   *store.Store
	Session Session
	Site    Site
	Notes   NoteLister
	Names   *names.Cache
	Log     *slog.Logger
	// OnListed is called after the first page of the user's notes has been saved. That page has every note posted since from.
	// The field is atomic because it is set after startup, when jobs may already be running.
	OnListed atomic.Pointer[func(ctx context.Context, from time.Time)]
}

// Session reports who is logged in, and signs in to the creator site.
type Session interface {
	LastUser() (id string, loggedIn bool)
	ReadyCreator(context.Context) error
}

// Site is the part of [creator.Driver] that the service uses.
type Site interface {
	Overview(context.Context) (xhs.AccountReading, error)
	NoteTable(context.Context, xhs.PageRequest) (creator.NoteTable, error)
	NoteAnalysis(ctx context.Context, noteID string) (xhs.NoteAnalysis, creator.Gaps, error)
	Audience(ctx context.Context, days int) (audience xhs.AudienceStats, tooFew bool, gaps creator.Gaps, err error)
}

// NoteLister reads and saves pages of the user's notes, until the callback reports that there are enough.
type NoteLister interface {
	RecentNotes(ctx context.Context, enough func([]xhs.OwnNote) bool) (notes []xhs.OwnNote, complete bool, err error)
}

// Report holds a new reading of the account's statistics, and the change since an earlier reading, if any.
type Report struct {
	xhs.AccountReading
	Change *xhs.StatsChange
}

// AccountFigures reads and saves the account's statistics.
// It compares them with the saved reading whose age is closest to baselineAge.
// The site gives totals for 7 and for 30 days; the days argument selects which to compare.
func (s *Service) AccountFigures(ctx context.Context, days int, baselineAge time.Duration) (Report, error) {
	reading, saved, err := readFromSite(ctx, s, s.Site.Overview)
	if err != nil {
		return Report{}, err
	}
	report := Report{AccountReading: reading}
	earlier, err := saved.AccountBefore(ctx, reading, baselineAge)
	if err != nil {
		return Report{}, err
	}
	if earlier != nil {
		report.Change = &xhs.StatsChange{
			Since: earlier.ReadAt, Totals: reading.Minus(earlier.Totals),
			Figures: reading.Periods[days].Minus(earlier.Periods[days].Figures),
		}
	}
	return report, saved.SaveAccount(ctx, reading)
}

// NoteReport is like [Report], for one note.
type NoteReport struct {
	xhs.NoteReading
	Change *xhs.StatsChange `json:"change,omitempty"`
}

// NoteReports is a page of the site's table of statistics, which has one row for each of the user's notes.
type NoteReports struct {
	xhs.Page[NoteReport]
	// Posted is the range of posting times that the table covers, or nil if the range is unbounded.
	Posted *xhs.DateRange
}

// NoteFigures reads and saves the statistics of one page of notes.
// Each note is compared with its saved reading whose age is closest to baselineAge.
func (s *Service) NoteFigures(ctx context.Context, pageRequest xhs.PageRequest, baselineAge time.Duration) (NoteReports, error) {
	table, saved, err := readFromSite(ctx, s, func(ctx context.Context) (creator.NoteTable, error) {
		return s.Site.NoteTable(ctx, pageRequest)
	})
	if err != nil {
		return NoteReports{}, err
	}
	if err := s.fetchMissingVisibility(ctx, saved, table.Items); err != nil {
		return NoteReports{}, err
	}
	// The deadline may have passed while the page was read. Still compare and save the notes that were read.
	ctx = context.WithoutCancel(ctx)
	reports := make([]NoteReport, len(table.Items))
	for i, note := range table.Items {
		reports[i].NoteReading = note
		earlier, err := saved.NoteBefore(ctx, note, baselineAge)
		if err != nil {
			return NoteReports{}, err
		}
		if earlier != nil {
			reports[i].Change = &xhs.StatsChange{Since: earlier.ReadAt, Figures: note.Minus(earlier.Figures)}
		}
	}
	reportPage := xhs.Page[NoteReport]{
		Items: reports, HasMore: table.HasMore, NextCursor: table.NextCursor, End: table.End, CutShort: table.CutShort,
	}
	listed := make([]xhs.OwnNote, len(table.Items))
	for i, note := range table.Items {
		listed[i] = xhs.OwnNote{Ref: xhs.Ref{ID: note.ID}, Title: note.Title, Time: note.PostedAt}
	}
	s.SaveListed(ctx, listed...)
	if pageRequest.Cursor == "" {
		s.markMissingFromTable(ctx, table)
		s.callOnListed(ctx, listed, !table.HasMore)
	}
	return NoteReports{Page: reportPage, Posted: table.Posted}, saved.SaveNotes(ctx, table.Items)
}

// NoteAnalysis reads the site's analysis of one of the user's notes. gaps explains any missing parts.
func (s *Service) NoteAnalysis(ctx context.Context, id string) (_ xhs.NoteAnalysis, gaps []messages.Text, _ error) {
	analysis, saved, err := readFromSite(ctx, s, func(ctx context.Context) (analysis xhs.NoteAnalysis, err error) {
		analysis, gaps, err = s.Site.NoteAnalysis(ctx, id)
		return analysis, err
	})
	if err != nil {
		return analysis, nil, err
	}
	analysis.Title = cmp.Or(s.Names.Lookup(id).Text, analysis.Title)
	saveReport(ctx, s, id, analysis)
	s.SaveTraits(ctx, map[string]xhs.NoteTraits{id: {Type: analysis.Type, Topics: analysis.Topics}})
	reading := xhs.NoteReading{
		ID: id, Title: analysis.Title, PostedAt: analysis.PostedAt, Figures: analysis.WithClickRate(),
		ReadAt: time.Now().Truncate(time.Millisecond).In(xhs.Beijing),
	}
	return analysis, gaps, saved.SaveNotes(ctx, []xhs.NoteReading{reading})
}

// AudienceReport describes the account's audience, and explains any missing parts.
type AudienceReport struct {
	xhs.AudienceStats
	// FollowersNeeded is set if the account has too few followers for the site to report their demographics.
	FollowersNeeded int
	Gaps            []messages.Text
}

// Audience reads who follows the account, and how and when its notes were viewed over the last 7 or 30 days.
func (s *Service) Audience(ctx context.Context, days int) (AudienceReport, error) {
	report, _, err := readFromSite(ctx, s, func(ctx context.Context) (report AudienceReport, err error) {
		var tooFew bool
		report.AudienceStats, tooFew, report.Gaps, err = s.Site.Audience(ctx, days)
		if tooFew {
			report.FollowersNeeded = creator.MinFollowersForDemographics
		}
		return report, err
	})
	if err == nil {
		saveReport(ctx, s, audienceSubject, report)
	}
	return report, err
}

// readFromSite signs in to the creator site and calls read. It also returns the store of the logged-in user's readings.
// It fails if another user logs in during the read.
func readFromSite[T any](
	ctx context.Context, s *Service, read func(context.Context) (T, error),
) (reading T, saved store.Readings, err error) {
	if err := s.Session.ReadyCreator(ctx); err != nil {
		return reading, saved, err
	}
	userID, _ := s.Session.LastUser()
	reading, err = read(ctx)
	if currentUser, _ := s.Session.LastUser(); err == nil && currentUser != userID {
		err = xhs.Errorf(xhs.LoginRequired, "another account logged in while the statistics were being read").
			Because(xhs.ReasonOtherUser).Then("Check with %v, and make the call again if it is meant for this account.", messages.Status)
	}
	return reading, s.Store.ReadingsOf(userID), err
}

// History holds an account's saved statistics. Both lists are oldest first.
type History struct {
	Readings []xhs.AccountReading
	// Days has an entry for each day that a reading covers. If several readings cover a day, the latest is used.
	// A reading covers 30 days, so there is a gap wherever two readings are more than 30 days apart.
	Days []xhs.DailyStats
}

// AccountHistory returns the logged-in user's readings since the given time. It does not contact the site.
func (s *Service) AccountHistory(ctx context.Context, from time.Time) (History, error) {
	saved, err := s.savedReadings()
	if err != nil {
		return History{}, err
	}
	readings, err := saved.AccountSince(ctx, from)
	days := map[string]xhs.DailyStats{}
	for _, reading := range readings {
		for _, day := range slices.Concat(reading.Periods[7].Daily, reading.Periods[30].Daily) {
			days[day.Date] = day
		}
	}
	byDate := func(a, b xhs.DailyStats) int { return strings.Compare(a.Date, b.Date) }
	return History{Readings: readings, Days: slices.SortedFunc(maps.Values(days), byDate)}, err
}

// savedReadings returns the statistics of the user who was last logged in. They stay available when the login expires.
func (s *Service) savedReadings() (store.Readings, error) {
	userID, _ := s.Session.LastUser()
	if userID == "" {
		return store.Readings{}, wire.ErrLoggedOut("")
	}
	return s.Store.ReadingsOf(userID), nil
}
