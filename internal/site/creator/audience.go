package creator

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

const (
	noteAnalysisPath = "/statistics/note-detail?noteId="
	followersPath    = "/statistics/fans-data"
	inspirationPath  = "/new/inspiration"
	// MinFollowersForDemographics is the minimum number of followers for which the page requests follower demographics.
	MinFollowersForDemographics = 50
)

// Gaps say why parts of a report are missing.
type Gaps []messages.Text

// readOptional returns the data of the endpoint's response, or nil if the page does not call the endpoint.
// If the site refuses or has no data, the reason is added to g.
func (g *Gaps) readOptional(ctx context.Context, p *site.Page, step messages.Text, endpoint site.Endpoint) (json.RawMessage, error) {
	requested, err := p.AwaitUpdate(ctx, p.RequestedSince(p.DocumentStart(), endpoint.Matches))
	if !requested || err != nil {
		return nil, err
	}
	response, err := p.AwaitResponse(ctx, step, p.DocumentStart(), endpoint.Matches)
	if err != nil {
		return nil, err
	}
	// An error in this response only leaves a gap. If the error concerns the whole account, the page's Watch reports it.
	data, responseErr := site.ResponseData(response)
	reason := messages.Untranslated(wire.NoDataReason(data))
	if responseErr != nil {
		reason = xhs.AsError(responseErr).Message
	}
	if !reason.IsZero() && !slices.ContainsFunc(*g, reason.Equal) {
		*g = append(*g, reason)
	}
	return data, nil
}

// NoteAnalysis reads the site's analysis of one of the user's notes.
func (d *Driver) NoteAnalysis(ctx context.Context, id string) (a xhs.NoteAnalysis, gaps Gaps, err error) {
	step := messages.New("reading the note's statistics")
	t := &d.table.Analytics
	err = d.env.Read(ctx, overviewTab, d.watchAnalytics, func(p *site.Page) error {
		gaps = nil // Drop the gaps of an earlier try.
		return d.visit(ctx, p, noteAnalysisPath+url.QueryEscape(id), func() error {
			a, err = readStatistics(ctx, d, p, step, wire.ReadAnalysis, func(x browser.Exchange) bool {
				return t.Note.Matches(x) && x.URL.Query().Get("note_id") == id
			})
			var sources, readers json.RawMessage
			if err == nil {
				sources, err = gaps.readOptional(ctx, p, step, t.NoteSources)
			}
			if err == nil {
				readers, err = gaps.readOptional(ctx, p, step, t.NoteReaders)
			}
			a.Sources, a.Demographics = wire.ReadNoteSources(sources), wire.ReadDemographics(readers)
			return err
		})
	})
	return a, gaps, err
}

// Audience reads the account's viewing hours and traffic sources over 7 or 30 days, and its follower
// demographics. tooFewFollowers is set if the account is too small to have demographics.
func (d *Driver) Audience(ctx context.Context, days int) (a xhs.AudienceStats, tooFewFollowers bool, gaps Gaps, err error) {
	step := messages.New("reading the audience's statistics")
	t := &d.table.Analytics
	a.Days = days
	err = d.env.Read(ctx, overviewTab, d.watchAnalytics, func(p *site.Page) error {
		gaps = nil // Drop the gaps of an earlier try.
		err := d.visit(ctx, p, overviewPath, func() error {
			var hours, sources json.RawMessage
			isHoursOrOverview := func(x browser.Exchange) bool { return t.Hours.Matches(x) || t.Overview.Matches(x) }
			err := p.Wait(ctx, step, p.RequestedSince(p.DocumentStart(), isHoursOrOverview))
			if err == nil {
				hours, err = gaps.readOptional(ctx, p, step, t.Hours)
			}
			if err == nil {
				sources, err = gaps.readOptional(ctx, p, step, t.Sources)
			}
			if err != nil {
				return err
			}
			a.Hours, a.PeakHour = wire.ReadViewingHours(hours, days)
			a.Sources = wire.ReadAccountSources(sources, days)
			return d.verifyDataAccess(ctx, p)
		})
		if err != nil {
			return err
		}
		return d.visit(ctx, p, followersPath, func() error {
			data, err := gaps.readOptional(ctx, p, step, t.Followers)
			if err != nil {
				return err
			}
			if count := wire.ReadFollowerCount(data); count != nil && *count < MinFollowersForDemographics {
				tooFewFollowers = true
				return nil
			}
			data, err = gaps.readOptional(ctx, p, step, t.Portrait)
			a.Demographics = wire.ReadDemographics(data)
			return err
		})
	})
	return a, tooFewFollowers, gaps, err
}

// Inspiration reads the site's suggestions of what to post about.
func (d *Driver) Inspiration(ctx context.Context) (ideas []xhs.TopicIdea, err error) {
	step := messages.New("reading the site's topic ideas")
	err = d.env.Read(ctx, overviewTab, d.watch, func(p *site.Page) error {
		return d.visit(ctx, p, inspirationPath, func() error {
			ideas, err = site.ReadResponse(ctx, p, step, d.table.Ideas.Inspiration, wire.ReadTopicIdeas)
			return err
		})
	})
	return ideas, err
}
