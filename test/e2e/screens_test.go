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

// resize gives the viewer a screen of that width, which at a phone's takes touches.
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

func (v *viewer) touch(x, y float64) {
	for _, phase := range []input.DispatchTouchEventType{"touchStart", "touchEnd"} {
		// A page that is being replaced may not acknowledge the touch. What follows in the test shows whether it arrived.
		if err := v.within(5*time.Second, finger(phase, x, y)); err != nil {
			v.rig.t.Logf("%s: %v", phase, err)
		}
	}
}

// tap is click with a finger.
func (v *viewer) tap(selector string) {
	v.rig.t.Helper()
	v.until(`(e => e?.checkVisibility() && !e.getAnimations().length)(document.querySelector(%q))`, selector)
	v.touch(v.middleOf(selector))
}

func finger(phase input.DispatchTouchEventType, x, y float64) chromedp.Action[chromedp.Void] {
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
