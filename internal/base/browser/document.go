package browser

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
)

// SetDocument replaces the page's HTML without making a request or changing the URL.
func (t *Tab) SetDocument(ctx context.Context, html string) error {
	return send(ctx, t, page.SetDocumentContent, page.SetDocumentContentParams{FrameID: cdp.FrameID(t.target.TargetID), HTML: html})
}

// PNG returns a lossless screenshot of the tab.
func (t *Tab) PNG(ctx context.Context) ([]byte, error) {
	shot, err := call(ctx, t, page.CaptureScreenshot, page.CaptureScreenshotParams{
		Format: page.CaptureScreenshotFormatPng, OptimizeForSpeed: new(true),
	})
	return shot.Data, err
}
