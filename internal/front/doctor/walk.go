package doctor

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/front/link"
)

// Walk adds the daemon's look at the site's pages, unless something has already failed.
func (d *Diagnosis) Walk(ctx context.Context, l *link.Link) {
	if d.Err() != nil {
		d.Checks = append(d.Checks, Check{Name: "site", Status: Skipped, Summary: messages.New("not visited until the failure above is mended")})
		return
	}
	walk, err := requestWalk(ctx, l)
	if xhs.ReasonOf(err) == xhs.ReasonTableChanged {
		if stopped, _ := l.Retire(ctx); stopped {
			walk, err = requestWalk(ctx, l)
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

func requestWalk(ctx context.Context, l *link.Link) (protocol.Walk, error) {
	result, err := l.Act(ctx, protocol.RouteWalk, nil)
	if err != nil {
		return protocol.Walk{}, err
	}
	return protocol.Read[protocol.Walk](result), protocol.Err(result)
}
