//go:build interop || scenes

package e2e

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

const phoneWidth, desktopWidth = 390, 1280

// resize sets the width of the viewer's screen. At phoneWidth it also turns on touch input.
func (v *viewer) resize(width int64) {
	v.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		phone := width == phoneWidth
		metrics := emulation.SetDeviceMetricsOverrideParams{Width: width, Height: 800, DeviceScaleFactor: 1, Mobile: phone}
		if _, err := cdp.Call(ctx, target, emulation.SetDeviceMetricsOverride, metrics); err != nil {
			return err
		}
		_, err := cdp.Call(ctx, target, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: phone})
		return err
	}))
}

func (v *viewer) tapAt(x, y float64) {
	for _, phase := range []input.DispatchTouchEventType{"touchStart", "touchEnd"} {
		// A page that is being replaced may not acknowledge the touch. What follows in the test shows whether it arrived.
		if err := v.doWithTimeout(5*time.Second, touchEvent(phase, x, y)); err != nil {
			v.rig.t.Logf("%s: %v", phase, err)
		}
	}
}

// tap is like click, but uses touch input.
func (v *viewer) tap(selector string) {
	v.rig.t.Helper()
	v.waitUntil(`(e => e?.checkVisibility() && !e.getAnimations().length)(document.querySelector(%q))`, selector)
	v.tapAt(v.centerOf(selector))
}

func touchEvent(phase input.DispatchTouchEventType, x, y float64) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(
			ctx,
			target,
			input.DispatchTouchEvent,
			input.DispatchTouchEventParams{Type: phase, TouchPoints: []*input.TouchPoint{{X: x, Y: y}}},
		)
		return err
	})
}
