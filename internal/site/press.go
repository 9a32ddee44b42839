package site

import (
	"context"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
)

// tries is how often a harmless click is repeated before giving up.
const tries = 3

// Dismiss closes any known, harmless guide or banner that can be clicked right now.
func (p *Page) Dismiss(ctx context.Context) error {
	t := p.env.Table
	buttons := []Control{t.Creator.Guide, t.Guides.Video, t.Guides.Other, t.WWW.CookieConsent}
	found, err := p.FindAll(ctx, buttons...)
	for i, matches := range found {
		if len(matches) > 0 && err == nil {
			_, err = p.clickIfClear(ctx, buttons[i])
		}
	}
	return err
}

func (p *Page) clickIfClear(ctx context.Context, control Control) (reached bool, err error) {
	aim, err := p.Aim(ctx, control)
	if err != nil || !aim.Clear() {
		return false, err
	}
	return p.Click(ctx, control, aim)
}

// TryTap clicks a control if it can be clicked right now, and reports whether it did.
func (p *Page) TryTap(ctx context.Context, control Control) (reached bool, err error) {
	if err := p.Dismiss(ctx); err != nil {
		return false, err
	}
	return p.clickIfClear(ctx, control)
}

// approach waits until a click would reach the control and act, given the aim, reports true.
func (p *Page) approach(ctx context.Context, step messages.Text, control Control, act func(browser.Aim) (bool, error)) error {
	p.Begin(step)
	var aim browser.Aim
	ok, err := p.AwaitUpdate(ctx, func() (bool, error) {
		err := p.Dismiss(ctx)
		if err == nil {
			aim, err = p.Aim(ctx, control)
		}
		if err != nil || !aim.Clear() {
			return false, err
		}
		return act(aim)
	})
	switch {
	case ok || err != nil:
		return err
	case aim.Covered:
		return p.Unexpected(ctx, step, "something covers the control, and says “%s”", aim.By)
	case aim.Disabled:
		return p.Unexpected(ctx, step, "the control %v stays disabled", control)
	case aim.Missing:
		return p.Unexpected(ctx, step, "the page has no %v", control)
	}
	return p.Unexpected(ctx, step, "the control %v keeps moving", control)
}

// Reach waits until a click would reach the control, and returns where.
func (p *Page) Reach(ctx context.Context, step messages.Text, control Control) (aim browser.Aim, err error) {
	err = p.approach(ctx, step, control, func(found browser.Aim) (bool, error) {
		aim = found
		return true, nil
	})
	return aim, err
}

// Tap clicks a control once, as soon as it is still and nothing covers it.
func (p *Page) Tap(ctx context.Context, step messages.Text, control Control) error {
	return p.approach(ctx, step, control, func(aim browser.Aim) (bool, error) { return p.Click(ctx, control, aim) })
}

func (p *Page) Point(ctx context.Context, step messages.Text, control Control) error {
	return p.approach(ctx, step, control, func(aim browser.Aim) (bool, error) {
		// A pointer that was on the control all along would not enter it.
		if err := p.Hover(ctx, browser.Point{}); err != nil {
			return false, err
		}
		return true, p.Hover(ctx, aim.Point)
	})
}

// Fill replaces the contents of a field.
func (p *Page) Fill(ctx context.Context, step messages.Text, field Control, text string) error {
	_, err := p.RetryUntil(ctx, func(int) error {
		if err := p.Tap(ctx, step, field); err != nil {
			return err
		}
		if found, err := p.SelectAll(ctx, field); err != nil || !found {
			return err
		}
		return p.Insert(ctx, text)
	}, func() (bool, error) {
		// The page may respell the text, which is for the caller to read back. It is empty if the focus was lost.
		fields, err := p.Find(ctx, field)
		return len(fields) == 0 || fields[0].Value+fields[0].Text != "" || text == "", err
	})
	return err
}

// RetryUntil repeats a harmless action until effect is true, and reports whether it became
// true. Tries count from 0, and each waits longer than the last.
func (p *Page) RetryUntil(ctx context.Context, do func(try int) error, effect func() (bool, error)) (bool, error) {
	for try := range tries {
		if err := do(try); err != nil {
			return false, err
		}
		if had, err := p.AwaitWhileIdle(ctx, time.Duration(try+1)*p.OptionalUpdateTimeout(), effect); had || err != nil {
			return had, err
		}
	}
	return false, nil
}

// ClickToLoad taps a control that makes the page read from the site, such as a tab, until asked reports that it has.
func (p *Page) ClickToLoad(ctx context.Context, step messages.Text, control Control, asked func() (bool, error)) (bool, error) {
	if err := p.Spend(ctx); err != nil {
		return false, err
	}
	return p.RetryUntil(ctx, p.Clicking(ctx, step, control), asked)
}

// An Opener is one try, counted from 0, at opening a menu or a dialog.
type Opener func(try int) error

// Clicking returns an Opener that clicks. Later tries do not wait, since an earlier one may have covered the control.
func (p *Page) Clicking(ctx context.Context, step messages.Text, control Control) Opener {
	return func(try int) error {
		if try == 0 {
			return p.Tap(ctx, step, control)
		}
		_, err := p.TryTap(ctx, control)
		return err
	}
}

func (p *Page) Hovering(ctx context.Context, step messages.Text, control Control) Opener {
	return func(int) error { return p.Point(ctx, step, control) }
}

// Reveal opens a menu or dialog until the control in it is visible.
func (p *Page) Reveal(ctx context.Context, step messages.Text, open Opener, control Control) error {
	shown, err := p.Shows(ctx, control)
	if !shown && err == nil {
		shown, err = p.RetryUntil(ctx, open, p.Showing(ctx, control))
	}
	if shown || err != nil {
		return err
	}
	return p.Unexpected(ctx, step, "the page has no %v", control)
}

// Pick opens a menu and clicks a harmless item until taken is true. It reopens a menu that closes early, as when the page shifts.
func (p *Page) Pick(ctx context.Context, step messages.Text, open Opener, item Control, taken func() (bool, error)) (bool, error) {
	p.Begin(step)
	return p.RetryUntil(ctx, func(int) error {
		_, err := p.AwaitUpdate(ctx, func() (bool, error) {
			if done, err := taken(); done || err != nil {
				return done, err
			}
			if err := p.Reveal(ctx, step, open, item); err != nil {
				return false, err
			}
			return p.TryTap(ctx, item)
		})
		return err
	}, taken)
}
