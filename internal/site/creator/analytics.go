package creator

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

const (
	// These name browser tabs. The list of note statistics has a tab of its own, so that other reads do not invalidate its cursors.
	overviewTab, noteTableTab = "overview", "analysis"

	homePath      = "/new/home"
	overviewPath  = "/statistics/account/v2"
	noteTablePath = "/statistics/data-analysis"
)

// readingTime returns the current time, at the precision with which statistics snapshots are stored.
func readingTime() time.Time { return time.Now().Truncate(time.Millisecond).In(xhs.Beijing) }

// Overview reads the account's totals and periods from the home page. Totals that the page does not receive stay empty.
// If the periods are missing there, Overview reads them from the statistics page.
func (d *Driver) Overview(ctx context.Context) (reading xhs.AccountReading, err error) {
	step := messages.New("reading the account's statistics")
	totals, overview := d.table.Analytics.Standing, d.table.Analytics.Overview
	err = d.env.Read(ctx, overviewTab, d.watchAnalytics, func(p *site.Page) error {
		reading = xhs.AccountReading{}
		requested := func(endpoint site.Endpoint) bool { return p.HasRequested(p.DocumentStart(), endpoint.Matches) }
		readPeriods := func() (err error) {
			reading.Periods, err = readStatistics(ctx, d, p, step, wire.ReadPeriods, overview.Matches)
			return err
		}

		err := d.visit(ctx, p, homePath, func() error {
			_, err := p.AwaitUpdate(ctx, func() (bool, error) { return requested(totals) && requested(overview), nil })
			if err == nil && requested(totals) {
				var response browser.Exchange
				response, err = p.AwaitResponse(ctx, step, p.DocumentStart(), totals.Matches)
				// The periods are useful without the totals, so an error in this response is ignored.
				// If that error concerns the whole account, the page's Watch reports it.
				data, _ := site.ResponseData(response)
				reading.Totals = wire.ReadTotals(data)
			}
			if err != nil || !requested(overview) {
				return err
			}
			return readPeriods()
		})
		if err != nil || reading.Periods != nil {
			return err
		}
		return d.visit(ctx, p, overviewPath, readPeriods)
	})
	reading.ReadAt = readingTime()
	return reading, err
}

// NoteTable is one page of the table in which the creator site lists each note's statistics.
type NoteTable struct {
	xhs.Page[xhs.NoteReading]
	// Posted is the range of posting times that the table covers, or nil if the site's request had no range.
	Posted *xhs.DateRange
}

func (d *Driver) NoteTable(ctx context.Context, pageRequest xhs.PageRequest) (table NoteTable, err error) {
	err = d.env.Read(ctx, noteTableTab, d.watchAnalytics, func(p *site.Page) (err error) {
		const noQuery = "" // The list has no filters.
		table.Page, err = d.noteFigureCursors.NextPage(ctx, p, noQuery, pageRequest, nil, func() (*site.List[xhs.NoteReading], error) {
			return d.openNoteTable(ctx, p)
		})
		if pageRequest.Cursor != "" && xhs.ReasonOf(err) == xhs.ReasonCreatorSignedOut {
			return site.ErrCursorGone() // Only a call without a cursor reopens the page, which signs in again.
		}
		if request, ok := p.LastFinished(d.table.Analytics.Notes.Matches); ok {
			table.Posted = wire.NotePostingSpan(request.URL.Query())
		}
		return err
	})
	return table, err
}

// statisticsPager holds the pages of the note statistics table that have been loaded so far.
type statisticsPager struct {
	*site.List[xhs.NoteReading]
	// siteTable holds the site's selectors and endpoints.
	siteTable           *site.SelectorTable
	pageCount, rowCount int
}

func (d *Driver) openNoteTable(ctx context.Context, p *site.Page) (list *site.List[xhs.NoteReading], err error) {
	step := messages.New("reading the notes' statistics")
	err = d.visit(ctx, p, noteTablePath, func() error {
		pager := &statisticsPager{siteTable: d.table}
		pager.List = site.NewList(p, p.DocumentStart(), site.ListSource[xhs.NoteReading]{
			Step: step, Match: pager.isNextRequest, Parse: pager.parse, Advance: pager.goToNextPage,
			Key: func(note xhs.NoteReading) string { return note.ID },
		})
		list = pager.List
		_, err := p.AwaitResponse(ctx, step, p.DocumentStart(), pager.isNextRequest)
		if err == nil {
			err = d.verifyDataAccess(ctx, p)
		}
		if err != nil {
			return err
		}
		return pager.Receive(ctx, p)
	})
	return list, err
}

// isNextRequest reports whether x requests the table's next page. Comparing page numbers keeps pages from being skipped or repeated.
func (s *statisticsPager) isNextRequest(x browser.Exchange) bool {
	return s.siteTable.Analytics.Notes.Matches(x) && x.URL.Query().Get("page_num") == strconv.Itoa(s.pageCount+1)
}

func (s *statisticsPager) parse(data json.RawMessage) (xhs.Batch[xhs.NoteReading], error) {
	page, err := wire.ReadNoteTable(data, readingTime())
	if err != nil {
		return xhs.Batch[xhs.NoteReading]{}, err
	}
	s.pageCount++
	s.rowCount += len(page.Notes)
	hasMore := len(page.Notes) > 0 && (page.Total == nil || s.rowCount < *page.Total)
	return xhs.Batch[xhs.NoteReading]{Items: page.Notes, HasMore: hasMore}, nil
}

// goToNextPage clicks the next page's number or the "next" button. If neither is visible, it scrolls.
func (s *statisticsPager) goToNextPage(ctx context.Context, p *site.Page) error {
	controls := s.siteTable.Analytics
	number := controls.PageNumber.Having(withExactText(controls.PageNumber, strconv.Itoa(s.pageCount+1)))
	for _, control := range []site.Control{number, controls.NextPage} {
		if shown, err := p.IsVisible(ctx, control); err != nil {
			return err
		} else if shown {
			return p.ClickWhenReady(ctx, s.Step, control)
		}
	}
	return p.ScrollToEnd(ctx, controls.Table)
}

// watchAnalytics is like watch, but also fails if the account has no access to its statistics yet.
func (d *Driver) watchAnalytics(ctx context.Context, p *site.Page) error {
	for _, x := range p.ExchangesSince(max(p.StartMark, p.DocumentStart())) {
		if d.table.Analytics.Access.Matches(x) {
			data, _ := site.ResponseData(x)
			if granted, known := wire.ReadDataAccess(data); granted {
				continue
			} else if known {
				return wire.ErrNoDataAccess(wire.MessageForUser(x.Body))
			}
		}
		// Search the raw body first, which is quick. A match there could be in a note's title, so then check the site's message.
		if d.table.Analytics.NoAccess.Match(string(x.Body)) {
			message := wire.MessageForUser(x.Body)
			if d.table.Analytics.NoAccess.Match(message) {
				return wire.ErrNoDataAccess(message)
			}
		}
	}
	return d.watch(ctx, p)
}

// verifyDataAccess checks that the right account is signed in and may see its statistics.
// Without that access, the site sends zeros.
func (d *Driver) verifyDataAccess(ctx context.Context, p *site.Page) error {
	err := p.Wait(ctx, messages.New("checking access to the statistics"), func() (bool, error) {
		isPending := func(x browser.Exchange) bool { return !x.Done && d.table.Analytics.Access.Matches(x) }
		return !p.HasRequested(p.DocumentStart(), isPending), nil
	})
	if err == nil {
		err = d.watchAnalytics(ctx, p)
	}
	if err != nil {
		return err
	}
	return d.verifyLoggedInAccount(ctx, p)
}

// readStatistics waits for the matching response, and decodes it once the account's access is confirmed.
func readStatistics[T any](
	ctx context.Context, d *Driver, p *site.Page, step messages.Text,
	decode func(json.RawMessage) (T, error), match func(browser.Exchange) bool,
) (value T, err error) {
	response, err := p.AwaitResponse(ctx, step, p.DocumentStart(), match)
	if err == nil {
		err = d.verifyDataAccess(ctx, p)
	}
	if err != nil {
		return value, err
	}
	return site.ParseResponse(ctx, p, step, response, decode)
}
