package browser

import (
	"context"
	_ "embed"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/input"

	"xhs-mcp/internal/base/xhs"
)

//go:embed scripts/viewport.js
var viewportScript Script

// shownTabs holds the tabs that are waiting for the user to act, oldest first. See [Tab.Show].
type shownTabs struct {
	mu   sync.Mutex
	tabs []*Tab
}

func (s *shownTabs) add(t *Tab) {
	s.remove(t)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tabs = append(s.tabs, t)
}

// remove removes t, and also any tabs that have ended.
func (s *shownTabs) remove(t *Tab) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tabs = slices.DeleteFunc(s.tabs, func(other *Tab) bool { return other == t || other.Err() != nil })
}

// Show brings the tab to the front. It also puts the tab in the live view, until the tab is hidden or closed.
// The live view shows screenshots of the tab to a user who cannot see the browser's window, and relays their input.
func (t *Tab) Show(ctx context.Context) error {
	t.process.shown.add(t)
	return t.BringToFront(ctx)
}

// Hide undoes [Tab.Show] for a tab that stays open.
func (t *Tab) Hide() { t.process.shown.remove(t) }

// ShownTab returns the open tab that was last shown, or nil. It never starts the browser.
func (b *Browser) ShownTab() *Tab {
	b.shown.mu.Lock()
	defer b.shown.mu.Unlock()
	for _, t := range slices.Backward(b.shown.tabs) {
		if t.Err() == nil {
			return t
		}
	}
	return nil
}

func (t *Tab) ID() string { return string(t.target.TargetID) }

// Frame is one screenshot for the live view.
type Frame struct {
	xhs.Picture
	// Size is the viewport size in CSS pixels. On a high-DPI screen the screenshot has more pixels.
	Size Point
}

func (t *Tab) Frame(ctx context.Context) (frame Frame, err error) {
	frame.Size, err = Run[Point](ctx, t, viewportScript, nil)
	if err != nil {
		return frame, err
	}
	frame.Picture, err = t.Screenshot(ctx)
	return frame, err
}

// Gesture is one pointer or keyboard event from the user.
type Gesture struct {
	// Kind is down, drag, up, move, wheel, text or key.
	Kind string `json:"kind"`
	Point
	// By is how far the wheel turned.
	By Point `json:"by"`
	// Text is what was typed, or the name of a key.
	Text  string `json:"text"`
	Shift bool   `json:"shift"`
}

// relayedKeys are the keys that edit text or move within a page. None of them opens or leaves a page.
var relayedKeys = []Key{
	Enter, Escape, Backspace, {name: "Tab", code: 9}, {name: "Delete", code: 46},
	{name: "PageUp", code: 33}, {name: "PageDown", code: 34}, {name: "End", code: 35}, {name: "Home", code: 36},
	{name: "ArrowLeft", code: 37}, {name: "ArrowUp", code: 38}, {name: "ArrowRight", code: 39}, {name: "ArrowDown", code: 40},
}

// Relay forwards a gesture to the page unchanged.
func (t *Tab) Relay(ctx context.Context, g Gesture) error {
	const leftHeld = 1 // The left button's bit in the mask of held buttons.
	event := input.DispatchMouseEventParams{X: g.X, Y: g.Y, Button: input.MouseButtonLeft}
	switch g.Kind {
	case "text":
		return t.Insert(ctx, g.Text)
	case "key":
		return t.relayKey(ctx, g)
	case "move":
		return t.Hover(ctx, g.Point)
	case "wheel":
		return t.turnWheel(ctx, g.Point, g.By)
	case "down":
		event.Type, event.Buttons, event.ClickCount = input.DispatchMouseEventTypeMousePressed, leftHeld, 1
	case "drag":
		event.Type, event.Buttons = input.DispatchMouseEventTypeMouseMoved, leftHeld
	case "up":
		event.Type, event.ClickCount = input.DispatchMouseEventTypeMouseReleased, 1
	default:
		return xhs.Invalid(xhs.Problemf("kind", "%.20q is not a gesture", g.Kind))
	}
	return send(ctx, t, input.DispatchMouseEvent, event)
}

func (t *Tab) relayKey(ctx context.Context, g Gesture) error {
	i := slices.IndexFunc(relayedKeys, func(key Key) bool { return key.name == g.Text })
	if i < 0 {
		return xhs.Invalid(xhs.Problemf("text", "%.20q is not a key that is sent to the browser", g.Text))
	}
	var modifiers int64
	if g.Shift {
		modifiers = shiftModifier
	}
	return t.pressWith(ctx, relayedKeys[i], modifiers)
}
