package site

import (
	"context"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
)

// maxTries is the number of times that [Page.RetryUntil] tries an action.
const maxTries = 3

// Dismiss closes any known, harmless onboarding tip or banner that can be clicked right now.
func (p *Page) Dismiss(ctx context.Context) error {
	t := p.env.Table
	buttons := []Control{t.Creator.Guide, t.Guides.Video, t.Guides.Other, t.WWW.CookieConsent}
	found, err := p.FindEach(ctx, buttons...)
	for i, matches := range found {
		if len(matches) > 0 && err == nil {
			_, err = p.clickIfClickable(ctx, buttons[i])
		}
	}
	return err
}

func (p *Page) clickIfClickable(ctx context.Context, control Control) (clicked bool, err error) {
	target, err := p.FindClickTarget(ctx, control)
	if err != nil || !target.IsClickable() {
		return false, err
	}
	return p.Click(ctx, control, target)
}

// TryClick closes any tips, and then clicks the control if it is clickable right now.
func (p *Page) TryClick(ctx context.Context, control Control) (clicked bool, err error) {
	if err := p.Dismiss(ctx); err != nil {
		return false, err
	}
	return p.clickIfClickable(ctx, control)
}

// whenClickable calls act whenever the control is clickable, until act reports true or the wait times out.
func (p *Page) whenClickable(ctx context.Context, step messages.Text, control Control, act func(browser.ClickTarget) (bool, error)) error {
	p.BeginStep(step)
	var target browser.ClickTarget
	ok, err := p.AwaitUpdate(ctx, func() (bool, error) {
		err := p.Dismiss(ctx)
		if err == nil {
			target, err = p.FindClickTarget(ctx, control)
		}
		if err != nil || !target.IsClickable() {
			return false, err
		}
		return act(target)
	})
	switch {
	case ok || err != nil:
		return err
	case target.Covered:
		return p.Unexpected(ctx, step, "something covers the control, and says “%s”", target.CoveredBy)
	case target.Disabled:
		return p.Unexpected(ctx, step, "the control %v stays disabled", control)
	case target.Missing:
		return p.Unexpected(ctx, step, "the page has no %v", control)
	}
	return p.Unexpected(ctx, step, "the control %v keeps moving", control)
}

// AwaitClickable waits until the control is clickable, and returns the position to click.
func (p *Page) AwaitClickable(ctx context.Context, step messages.Text, control Control) (target browser.ClickTarget, err error) {
	err = p.whenClickable(ctx, step, control, func(found browser.ClickTarget) (bool, error) {
		target = found
		return true, nil
	})
	return target, err
}

// ClickWhenReady clicks a control once, as soon as the control is still and uncovered.
func (p *Page) ClickWhenReady(ctx context.Context, step messages.Text, control Control) error {
	return p.whenClickable(ctx, step, control, func(target browser.ClickTarget) (bool, error) { return p.Click(ctx, control, target) })
}

func (p *Page) HoverWhenReady(ctx context.Context, step messages.Text, control Control) error {
	return p.whenClickable(ctx, step, control, func(target browser.ClickTarget) (bool, error) {
		// Move the pointer away first. A pointer that is already over the control causes no mouseenter event.
		if err := p.Hover(ctx, browser.Point{}); err != nil {
			return false, err
		}
		return true, p.Hover(ctx, target.Point)
	})
}

// Fill replaces the contents of a field, and tries again if the field stays empty.
// The caller must check the final contents, either in the form or in the request that the page sends.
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
		// The page may reformat the text, so check only whether the field is empty. An empty field means that the focus was lost.
		fields, err := p.Find(ctx, field)
		isEmpty := len(fields) > 0 && fields[0].Value+fields[0].Text == ""
		return !isEmpty || text == "", err
	})
	return err
}

// RetryUntil repeats an action until hasWorked reports true, and reports whether it did. The action must not change anything on the site.
// The first try has the number 0. The wait for hasWorked gets longer with each try, and is extended while the page is loading data.
func (p *Page) RetryUntil(ctx context.Context, action func(try int) error, hasWorked func() (bool, error)) (bool, error) {
	for try := range maxTries {
		if err := action(try); err != nil {
			return false, err
		}
		if worked, err := p.AwaitWhileIdle(ctx, time.Duration(try+1)*p.OptionalUpdateTimeout(), hasWorked); worked || err != nil {
			return worked, err
		}
	}
	return false, nil
}

// ClickToLoad clicks a control until isRequested reports true. The control, such as a profile's Liked tab, makes the page request data.
// It counts as one read in the account's budget.
func (p *Page) ClickToLoad(ctx context.Context, step messages.Text, control Control, isRequested func() (bool, error)) (bool, error) {
	if err := p.Charge(ctx); err != nil {
		return false, err
	}
	return p.RetryUntil(ctx, p.ClickOpener(ctx, step, control), isRequested)
}

// An Opener tries once to open a menu or a dialog. The first try has the number 0.
type Opener func(try int) error

// ClickOpener returns an Opener that clicks the control.
// Retries do not wait for the control to be clickable, since an earlier click may have opened a menu over the control.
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

// Reveal opens a menu or a dialog. It calls open until the given control inside the menu or dialog is visible.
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

// ChooseFromMenu opens a menu and clicks an item until isChosen reports true. The item must not send a write.
// It reopens a menu that closes early, as happens when the page layout shifts.
func (p *Page) ChooseFromMenu(
	ctx context.Context, step messages.Text, open Opener, item Control, isChosen func() (bool, error),
) (bool, error) {
	p.BeginStep(step)
	return p.RetryUntil(ctx, func(int) error {
		_, err := p.AwaitUpdate(ctx, func() (bool, error) {
			if done, err := isChosen(); done || err != nil {
				return done, err
			}
			if err := p.Reveal(ctx, step, open, item); err != nil {
				return false, err
			}
			return p.TryClick(ctx, item)
		})
		return err
	}, isChosen)
}
