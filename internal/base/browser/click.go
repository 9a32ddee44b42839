package browser

import (
	"context"
	_ "embed"
	"errors"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"
)

var (
	//go:embed scripts/target.js
	targetHelpers string
	//go:embed scripts/aim.js
	aimScript Script
	//go:embed scripts/click.js
	clickScript Script
)

// Point is a place in the viewport, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Aim is where a click would reach a control, or why none would.
type Aim struct {
	Point
	// Middle is the middle of the control, by which a later look tells whether it has moved.
	Middle   Point `json:"middle"`
	Missing  bool  `json:"missing"`
	Disabled bool  `json:"disabled"`
	Moving   bool  `json:"moving"`
	Covered  bool  `json:"covered"`
	// By is the text of what covers the control.
	By string `json:"by"`
}

// Clear reports whether a click at the point reaches the control.
func (a Aim) Clear() bool { return !a.Missing && !a.Disabled && !a.Moving && !a.Covered }

// Aim scrolls a control into view and finds where to click it.
func (t *Tab) Aim(ctx context.Context, control Locator) (Aim, error) {
	object, err := t.evaluateIn(ctx, control.Host, aimScript.using(targetHelpers), control, true)
	if errors.Is(err, ErrNavigated) {
		return Aim{Missing: true}, nil
	}
	if err != nil {
		return Aim{}, err
	}
	return valueOf[Aim](object)
}

func (t *Tab) Hover(ctx context.Context, at Point) error {
	moved := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved, X: at.X, Y: at.Y}
	return send(ctx, t, input.DispatchMouseEvent, moved)
}

// Click moves the pointer to a control and clicks it once. If the control has moved or been
// covered since it was aimed at, Click reports false, and no element of the page has had the
// click. After an error, it is unknown whether the click happened.
func (t *Tab) Click(ctx context.Context, control Locator, aim Aim) (reached bool, err error) {
	if err := t.Hover(ctx, aim.Point); err != nil {
		return false, err
	}
	watch, err := t.evaluateIn(ctx, control.Host, clickScript.using(targetHelpers), struct {
		Locator Locator `json:"locator"`
		Aim     Aim     `json:"aim"`
	}{control, aim}, false)
	if errors.Is(err, ErrNavigated) {
		return false, nil
	}
	if err != nil || watch.ObjectID == "" {
		return false, err
	}

	// A button that is left down, or a watch that is left on, would spoil the tab's next use.
	ctx = context.WithoutCancel(ctx)
	actions := []input.DispatchMouseEventType{input.DispatchMouseEventTypeMousePressed, input.DispatchMouseEventTypeMouseReleased}
	for _, action := range actions {
		err := send(ctx, t, input.DispatchMouseEvent, input.DispatchMouseEventParams{
			Type: action, X: aim.X, Y: aim.Y, Button: input.MouseButtonLeft, ClickCount: 1,
		})
		if err != nil {
			return false, err
		}
	}
	verdict, err := call(ctx, t, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: "function () { return this() }", ObjectID: watch.ObjectID, ReturnByValue: new(true),
	})
	if _, gone := errors.AsType[*cdproto.Error](err); gone {
		// The page has been replaced, most likely by this very click.
		return true, nil
	} else if err != nil {
		return false, err
	}
	return valueOf[bool](verdict.Result)
}
