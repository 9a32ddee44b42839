package doctor

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/front/link"
)

// CheckSite adds the daemon's look at the site's pages, unless something has already failed.
func (d *Diagnosis) CheckSite(ctx context.Context, l *link.Link) {
	if d.Err() != nil {
		d.Checks = append(d.Checks, Check{Name: "site", Status: Skipped, Summary: messages.New("not visited until the failure above is fixed")})
		return
	}
	walk, err := requestSiteCheck(ctx, l)
	if xhs.ReasonOf(err) == xhs.ReasonTableChanged {
		if stopped, _ := l.Retire(ctx); stopped {
			walk, err = requestSiteCheck(ctx, l)
		}
	}
	if err != nil {
		d.Checks = append(d.Checks, failed("site", err))
	}
	for _, stop := range walk.Stops {
		check := Check{Name: stop.Name, Status: OK, Summary: messages.New("as the site table says")}
		if stop.Skipped {
			check.Status, check.Summary = Skipped, messages.New("not reached")
		} else if stop.Failure != nil {
			check = failed(stop.Name, stop.Failure)
		}
		d.Checks = append(d.Checks, check)
	}
	d.Entries = walk.Entries
}

func requestSiteCheck(ctx context.Context, l *link.Link) (protocol.SiteCheck, error) {
	result, err := l.Act(ctx, protocol.RouteSiteCheck, nil)
	if err != nil {
		return protocol.SiteCheck{}, err
	}
	return protocol.Read[protocol.SiteCheck](result), protocol.Err(result)
}
