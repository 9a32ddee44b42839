package doctor

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/front/link"
)

// CheckSite asks the daemon to check the site's pages, unless an earlier check failed.
func (d *Diagnosis) CheckSite(ctx context.Context, l *link.Link) {
	if d.Err() != nil {
		summary := messages.New("not visited until the failure above is fixed")
		d.Checks = append(d.Checks, Check{Name: "site", Status: Skipped, Summary: summary})
		return
	}
	site, err := requestSiteCheck(ctx, l)
	// The daemon reads site.toml only when it starts. If the file has changed, stop the daemon; the second request starts a new one.
	if xhs.ReasonOf(err) == xhs.ReasonTableChanged {
		if stopped, _ := l.StopIfIdle(ctx); stopped {
			site, err = requestSiteCheck(ctx, l)
		}
	}
	if err != nil {
		d.Checks = append(d.Checks, failedCheck("site", err))
	}
	for _, page := range site.Pages {
		check := Check{Name: page.Name, Status: OK, Summary: messages.New("the page is as expected")}
		if page.Skipped {
			check.Status, check.Summary = Skipped, messages.New("not reached")
		} else if page.Failure != nil {
			check = failedCheck(page.Name, page.Failure)
		}
		d.Checks = append(d.Checks, check)
	}
	d.Entries = site.Entries
}

func requestSiteCheck(ctx context.Context, l *link.Link) (protocol.SiteCheck, error) {
	result, err := l.PostUserAction(ctx, protocol.RouteSiteCheck, nil)
	if err != nil {
		return protocol.SiteCheck{}, err
	}
	return protocol.DecodeResult[protocol.SiteCheck](result), protocol.ResultError(result)
}
