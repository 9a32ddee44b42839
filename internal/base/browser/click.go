package browser

import (
	"context"
	_ "embed"
	"errors"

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

// Point is a position in the viewport, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// ClickTarget holds the point at which to click a control, or the reason that the control cannot be clicked.
type ClickTarget struct {
	Point
	// Middle is the control's center. [Tab.Click] measures it again, to see whether the control has moved.
	Middle   Point `json:"middle"`
	Missing  bool  `json:"missing"`
	Disabled bool  `json:"disabled"`
	// Moving is set if the control's position has not settled yet.
	Moving  bool `json:"moving"`
	Covered bool `json:"covered"`
	// CoveredBy is the text of the element that covers the control.
	CoveredBy string `json:"by"`
}

// IsClickable reports whether a click at the point reaches the control.
func (t ClickTarget) IsClickable() bool { return !t.Missing && !t.Disabled && !t.Moving && !t.Covered }

// FindClickTarget scrolls a control into view and finds where to click it.
func (t *Tab) FindClickTarget(ctx context.Context, control Locator) (ClickTarget, error) {
	object, err := t.evaluateIn(ctx, control.Host, aimScript.withHelpers(targetHelpers), control, asValue)
	if errors.Is(err, ErrNavigated) {
		return ClickTarget{Missing: true}, nil
	}
	if err != nil {
		return ClickTarget{}, err
	}
	return valueOf[ClickTarget](object)
}

func (t *Tab) Hover(ctx context.Context, at Point) error {
	moved := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved, X: at.X, Y: at.Y}
	return send(ctx, t, input.DispatchMouseEvent, moved)
}

// Click moves the pointer to a control and clicks it once. If the control has moved or been covered since [Tab.FindClickTarget],
// Click reports false, and no element has received the click. After an error, it is unknown whether the click happened.
func (t *Tab) Click(ctx context.Context, control Locator, target ClickTarget) (reached bool, err error) {
	if err := t.Hover(ctx, target.Point); err != nil {
		return false, err
	}
	// clickScript adds listeners that block a click on any other element. It returns a function, or null if the control is not ready.
	finishClick, err := t.evaluateIn(ctx, control.Host, clickScript.withHelpers(targetHelpers), struct {
		Locator Locator     `json:"locator"`
		Aim     ClickTarget `json:"aim"`
	}{control, target}, asHandle)
	if errors.Is(err, ErrNavigated) {
		return false, nil
	}
	if err != nil || finishClick.ObjectID == "" {
		return false, err
	}

	// Ignore cancellation: a mouse button left pressed, or a click listener left installed, would break the tab's next use.
	ctx = context.WithoutCancel(ctx)
	actions := []input.DispatchMouseEventType{input.DispatchMouseEventTypeMousePressed, input.DispatchMouseEventTypeMouseReleased}
	for _, action := range actions {
		err := send(ctx, t, input.DispatchMouseEvent, input.DispatchMouseEventParams{
			Type: action, X: target.X, Y: target.Y, Button: input.MouseButtonLeft, ClickCount: 1,
		})
		if err != nil {
			return false, err
		}
	}
	// Call finishClick in the page. It removes the click listeners, and returns whether the click reached the control.
	result, err := call(ctx, t, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: "function () { return this() }", ObjectID: finishClick.ObjectID, ReturnByValue: new(true),
	})
	if isProtocolError(err) {
		// The page has been replaced, most likely by this very click.
		return true, nil
	}
	if err != nil {
		return false, err
	}
	return valueOf[bool](result.Result)
}
