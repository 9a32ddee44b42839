package browser

import (
	"cmp"
	"context"
	_ "embed"
	"errors"

	"github.com/chromedp/cdproto/input"
)

var (
	//go:embed scripts/select.js
	selectScript Script
	//go:embed scripts/scroll.js
	scrollScript Script
	//go:embed scripts/paste.js
	pasteScript Script
)

func (t *Tab) Wheel(ctx context.Context, at Point, pixelsDown float64) error {
	return t.turnWheel(ctx, at, Point{Y: pixelsDown})
}

func (t *Tab) turnWheel(ctx context.Context, at, by Point) error {
	// Chrome requires both deltas, but cdproto omits a zero value, so send a tiny value instead.
	const almostZero = 1e-9
	return send(ctx, t, input.DispatchMouseEvent, input.DispatchMouseEventParams{
		Type: input.DispatchMouseEventTypeMouseWheel, X: at.X, Y: at.Y,
		DeltaX: cmp.Or(by.X, almostZero), DeltaY: cmp.Or(by.Y, almostZero),
	})
}

// ScrollToEnd scrolls the list's container to its end.
// It also turns the wheel a little, since some lists react only to wheel events.
func (t *Tab) ScrollToEnd(ctx context.Context, list Locator) error {
	target, err := Run[ClickTarget](ctx, t, scrollScript, list)
	if errors.Is(err, ErrNavigated) {
		return nil
	}
	if err != nil || target.Missing {
		return err
	}
	const nudgePixels = 40
	return t.Wheel(ctx, target.Point, nudgePixels)
}

// SelectAll focuses a field and selects its contents, so that typing replaces them.
func (t *Tab) SelectAll(ctx context.Context, field Locator) (found bool, err error) {
	return Run[bool](ctx, t, selectScript, selection{Locator: field, All: true})
}

// CaretToEnd puts the caret at the end of an element inside an editor, and reports whether the caret stayed there.
func (t *Tab) CaretToEnd(ctx context.Context, element Locator) (placed bool, err error) {
	return Run[bool](ctx, t, selectScript, selection{Locator: element})
}

// selection is the argument of selectScript.
type selection struct {
	Locator Locator `json:"locator"`
	All     bool    `json:"all"`
}

// Insert enters text at the caret in one piece, as an input method does.
// Key events would drop the zero-width joiners that hold some emoji together.
func (t *Tab) Insert(ctx context.Context, text string) error {
	return send(ctx, t, input.InsertText, input.InsertTextParams{Text: text})
}

// Paste offers the focused editor the same content as HTML and as plain text. The system's clipboard is not used.
func (t *Tab) Paste(ctx context.Context, html, plainText string) error {
	_, err := Run[struct{}](ctx, t, pasteScript, struct {
		HTML string `json:"html"`
		Text string `json:"text"`
	}{html, plainText})
	return err
}

// Key is a key that is pressed for its effect rather than its text.
type Key struct {
	name string
	code int64  // the Windows virtual key code, which Chrome uses on every system
	text string // what the key types, if anything
}

const noModifier, shiftModifier = 0, 8 // values of the bit mask in a key event's Modifiers

var (
	Enter     = Key{name: "Enter", code: 13, text: "\r"}
	Escape    = Key{name: "Escape", code: 27}
	Backspace = Key{name: "Backspace", code: 8}
	AtSign    = Key{name: "@", code: 50, text: "@"}
)

func (t *Tab) Press(ctx context.Context, key Key) error {
	if key == AtSign {
		return t.pressWith(ctx, key, shiftModifier)
	}
	return t.pressWith(ctx, key, noModifier)
}

func (t *Tab) pressWith(ctx context.Context, key Key, modifiers int64) error {
	event := input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeKeyDown, Key: key.name, Code: key.name,
		WindowsVirtualKeyCode: key.code, Text: key.text, Modifiers: modifiers,
	}
	if err := send(ctx, t, input.DispatchKeyEvent, event); err != nil {
		return err
	}
	event.Type, event.Text = input.DispatchKeyEventTypeKeyUp, ""
	return send(ctx, t, input.DispatchKeyEvent, event)
}
