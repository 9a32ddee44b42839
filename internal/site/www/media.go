package www

import (
	"context"
	"errors"
	"io"
	"net/url"
	"slices"
	"strings"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
)

// Fetch streams one of the site's media files through the browser, up to maxBytes.
func (d *Driver) Fetch(ctx context.Context, address string, maxBytes int64, w io.Writer) error {
	if parsed, err := url.Parse(address); err != nil || !d.isMediaHost(parsed) {
		return xhs.Errorf(xhs.SiteChanged, "its address, %.80q, is not on one of the site's media hosts", address).
			Then("If the site has a new media host, list it with the others in the data folder's site.toml, " +
				"as www.mediaHosts.any = ['xhscdn.com', …].")
	}
	return d.env.Use(ctx, tabForMedia, nil, func(p *site.Page) error {
		err := p.Download(ctx, browser.Download{URL: address, IsAllowedURL: d.isMediaHost, MaxBytes: maxBytes}, w)
		if err == nil {
			return nil
		}
		// Close the tab, so that an abandoned request is not mistaken for the next one.
		p.Close()
		if _, isXHSError := errors.AsType[*xhs.Error](err); isXHSError || ctx.Err() != nil {
			return err
		}
		return xhs.Errorf(xhs.Unavailable, "%v", err).
			Because(xhs.ReasonNetwork).Then("Media addresses expire. Read the note again, and retry once.")
	})
}

func (d *Driver) isMediaHost(address *url.URL) bool {
	host := "." + strings.ToLower(address.Host)
	return (address.Scheme == "http" || address.Scheme == "https") &&
		slices.ContainsFunc(d.table.WWW.MediaHosts.Any, func(domain string) bool { return strings.HasSuffix(host, "."+domain) })
}
