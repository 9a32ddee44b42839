package browser

import (
	"context"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"

	"xhs-mcp/internal/base/xhs"
)

func (t *Tab) Screenshot(ctx context.Context) (xhs.Picture, error) {
	shot, err := call(ctx, t, page.CaptureScreenshot, page.CaptureScreenshotParams{
		Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(80)),
	})
	return xhs.Picture{Data: shot.Data, MIME: "image/jpeg"}, err
}

// Resize sets the viewport size, regardless of the window size.
func (t *Tab) Resize(ctx context.Context, width, height int) error {
	return send(ctx, t, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: int64(width), Height: int64(height), DeviceScaleFactor: 1,
	})
}

func (t *Tab) ScreenshotPNG(ctx context.Context) ([]byte, error) {
	shot, err := call(ctx, t, page.CaptureScreenshot, page.CaptureScreenshotParams{
		Format: page.CaptureScreenshotFormatPng, OptimizeForSpeed: new(true),
	})
	return shot.Data, err
}
