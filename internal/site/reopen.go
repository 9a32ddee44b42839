package site

import (
	"context"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/wire"
)

// LastRequestedURL returns the address of the last page that the tab requested, even if the site redirected the request.
// It skips addresses that are not allowed or that signal a failure, such as a challenge. The result is empty if no address is left.
func (p *Page) LastRequestedURL() string {
	for _, x := range slices.Backward(p.ExchangesSince(allTraffic)) {
		if x.IsDocument && IsAllowedURL(x.URL) && wire.FailureOfURL(x.URL) == nil {
			return x.URL.String()
		}
	}
	return ""
}

// Reopen loads a page in a new tab, and returns any warning that the site gives to the page or to the page's first requests.
func (e *Env) Reopen(ctx context.Context, address string) error {
	watch := func(_ context.Context, p *Page) error {
		if err := wire.FailureOfURL(p.URL()); xhs.IsSiteWarning(err) {
			return err
		}
		return p.Warning()
	}
	return e.InNewTab(ctx, watch, func(p *Page) error {
		if _, err := p.Load(ctx, address); err != nil {
			return err
		}
		var load loadCheck
		return p.Wait(ctx, messages.New("loading the page"), func() (bool, error) { return load.succeeded(p), nil })
	})
}
