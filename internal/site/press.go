package site

import (
	"context"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
)

// tries is the maximum number of attempts at a harmless click.
const tries = 3

// Dismiss closes any known, harmless onboarding tip or banner that can be clicked right now.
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
	aim, err := p.FindClickTarget(ctx, control)
	if err != nil || !aim.IsClickable() {
		return false, err
	}
	return p.Click(ctx, control, aim)
}

// TryClick clicks a control if it can be clicked right now, and reports whether it did.
func (p *Page) TryClick(ctx context.Context, control Control) (reached bool, err error) {
	if err := p.Dismiss(ctx); err != nil {
		return false, err
	}
	return p.clickIfClear(ctx, control)
}

// whenClickable waits until the control is clickable and act, called with the click position, reports true.
func (p *Page) whenClickable(ctx context.Context, step messages.Text, control Control, act func(browser.ClickTarget) (bool, error)) error {
	p.Begin(step)
	var aim browser.ClickTarget
	ok, err := p.AwaitUpdate(ctx, func() (bool, error) {
		err := p.Dismiss(ctx)
		if err == nil {
			aim, err = p.FindClickTarget(ctx, control)
		}
		if err != nil || !aim.IsClickable() {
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

// AwaitClickable waits until the control is clickable, and returns the position to click.
func (p *Page) AwaitClickable(ctx context.Context, step messages.Text, control Control) (aim browser.ClickTarget, err error) {
	err = p.whenClickable(ctx, step, control, func(found browser.ClickTarget) (bool, error) {
		aim = found
		return true, nil
	})
	return aim, err
}

// ClickWhenReady clicks a control once, as soon as it has stopped moving and nothing covers it.
func (p *Page) ClickWhenReady(ctx context.Context, step messages.Text, control Control) error {
	return p.whenClickable(ctx, step, control, func(aim browser.ClickTarget) (bool, error) { return p.Click(ctx, control, aim) })
}

func (p *Page) HoverWhenReady(ctx context.Context, step messages.Text, control Control) error {
	return p.whenClickable(ctx, step, control, func(aim browser.ClickTarget) (bool, error) {
		// Move the pointer away first. If it were already over the control, the control would get no mouseenter event.
		if err := p.Hover(ctx, browser.Point{}); err != nil {
			return false, err
		}
		return true, p.Hover(ctx, aim.Point)
	})
}

// Fill replaces the contents of a field.
func (p *Page) Fill(ctx context.Context, step messages.Text, field Control, text string) error {
	_, err := p.RetryUntil(ctx, func(int) error {
		if err := p.ClickWhenReady(ctx, step, field); err != nil {
			return err
		}
		if found, err := p.SelectAll(ctx, field); err != nil || !found {
			return err
		}
		return p.Insert(ctx, text)
	}, func() (bool, error) {
		// The page may reformat the text, so comparing it is left to the caller. An empty field means that the focus was lost.
		fields, err := p.Find(ctx, field)
		return len(fields) == 0 || fields[0].Value+fields[0].Text != "" || text == "", err
	})
	return err
}

// RetryUntil repeats a harmless action until effect reports true, and reports whether that happened.
// Tries count from 0, and each waits longer than the last.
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

// ClickToLoad clicks a control that makes the page request data, such as a tab, until asked reports that the request was made.
func (p *Page) ClickToLoad(ctx context.Context, step messages.Text, control Control, asked func() (bool, error)) (bool, error) {
	if err := p.Charge(ctx); err != nil {
		return false, err
	}
	return p.RetryUntil(ctx, p.ClickOpener(ctx, step, control), asked)
}

// An Opener makes one attempt to open a menu or a dialog. Attempts count from 0.
type Opener func(try int) error

// ClickOpener returns an Opener that clicks the control.
// Retries do not wait for the control to be clickable, since an earlier click may have opened something that covers it.
func (p *Page) ClickOpener(ctx context.Context, step messages.Text, control Control) Opener {
	return func(try int) error {
		if try == 0 {
			return p.ClickWhenReady(ctx, step, control)
		}
		_, err := p.TryClick(ctx, control)
		return err
	}
}

func (p *Page) HoverOpener(ctx context.Context, step messages.Text, control Control) Opener {
	return func(int) error { return p.HoverWhenReady(ctx, step, control) }
}

// Reveal calls open until the control, which is inside the menu or dialog, is visible.
func (p *Page) Reveal(ctx context.Context, step messages.Text, open Opener, control Control) error {
	shown, err := p.IsVisible(ctx, control)
	if !shown && err == nil {
		shown, err = p.RetryUntil(ctx, open, p.Visible(ctx, control))
	}
	if shown || err != nil {
		return err
	}
	return p.Unexpected(ctx, step, "the page has no %v", control)
}

// ChooseFromMenu opens a menu and clicks a harmless item until taken reports true.
// It reopens a menu that closes early, as happens when the page layout shifts.
func (p *Page) ChooseFromMenu(
	ctx context.Context,
	step messages.Text,
	open Opener,
	item Control,
	taken func() (bool, error),
) (bool, error) {
	p.Begin(step)
	return p.RetryUntil(ctx, func(int) error {
		_, err := p.AwaitUpdate(ctx, func() (bool, error) {
			if done, err := taken(); done || err != nil {
				return done, err
			}
			if err := p.Reveal(ctx, step, open, item); err != nil {
				return false, err
			}
			return p.TryClick(ctx, item)
		})
		return err
	}, taken)
}
