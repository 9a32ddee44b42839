package creator

import (
	"context"
	"slices"
	"strings"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// SetVisibility changes a note's visibility, unless the visibility is already as wanted. It returns the note as it was before.
func (d *Driver) SetVisibility(
	ctx context.Context, choice NoteChoice, wanted post.Visibility, attempt xhs.Attempt,
) (note xhs.OwnNote, err error) {
	attempt.Step(messages.New("finding the note"), progressFindNote)
	defer d.dropCachedList()
	err = d.env.InNewTab(ctx, d.watch, func(p *site.Page) (err error) {
		var position int
		note, position, err = d.locate(ctx, p, choice)
		if err != nil || note.Visibility == string(wanted) {
			return err
		}
		attempt.Step(messages.New("opening the visibility dialog"), progressVisibilityDialog)
		if err := d.openVisibilityDialog(ctx, p, note, position); err != nil {
			return err
		}
		if err := d.submitVisibility(ctx, p, note, wanted, attempt); err != nil {
			return err
		}
		return d.confirmVisibility(ctx, p, note.ID, wanted, attempt)
	})
	return note, err
}

// openVisibilityDialog tries in turn the buttons on the note's card in the note manager, since they have no labels and vary in number.
// Requests that could change anything are blocked meanwhile, and the page is reloaded after each wrong button.
func (d *Driver) openVisibilityDialog(ctx context.Context, p *site.Page, note xhs.OwnNote, position int) error {
	step := messages.New("opening the visibility dialog")
	t := &d.table.Manager
	isFirstButtonDisabled := false
	for buttonIndex := 0; ; buttonIndex++ {
		p.StopWrites()
		if err := d.expectNoDialog(ctx, p, step); err != nil {
			return err
		}
		card, err := d.cardOf(ctx, p, note, position)
		if err == nil {
			err = p.Reveal(ctx, step, p.HoverOpener(ctx, step, card), t.Action.In(card))
		}
		if err != nil {
			return err
		}
		buttons, err := p.Find(ctx, t.Action.In(card))
		if err != nil {
			return err
		}
		// The last button is Edit, so it is not tried.
		candidateCount := max(len(buttons)-1, 1)
		for buttonIndex < min(candidateCount, len(buttons)) && hasDisabledClass(t.Off, buttons[buttonIndex]) {
			if buttonIndex == 0 {
				isFirstButtonDisabled = true
			}
			buttonIndex++ // Skip the disabled button.
		}
		if buttonIndex < candidateCount {
			if opened, err := d.tryButton(ctx, p, step, card, t.Action.In(card).At(buttonIndex+1)); opened || err != nil {
				return err
			}
		}
		hasTriedAll := buttonIndex+1 >= candidateCount
		if hasTriedAll && isFirstButtonDisabled {
			return xhs.Errorf(xhs.Refused, "the site does not offer to change who sees this note now (it is %s)", note.Review).
				Then("Try again once its review is over, or change it in the app.")
		}
		if hasTriedAll {
			return p.Unexpected(ctx, step, "no button of the note's card opens %v; nothing was changed", d.table.Permission.Dialog)
		}
		// locate reloads the page, which closes whatever the wrong button opened.
		note, position, err = d.locate(ctx, p, NoteChoice{ID: note.ID})
		if err != nil {
			return err
		}
	}
}

func hasDisabledClass(disabledClasses site.Phrases, button browser.Element) bool {
	return disabledClasses.Match(strings.Join(button.Classes, " "))
}

// tryButton clicks one of a card's buttons, and reports whether the visibility dialog opened.
func (d *Driver) tryButton(ctx context.Context, p *site.Page, step messages.Text, card, button site.Control) (opened bool, err error) {
	since, urlBefore := p.Mark(), p.URL().String()
	if err := p.Reveal(ctx, step, p.HoverOpener(ctx, step, card), button); err != nil {
		return false, err
	}
	if err := p.ClickWhenReady(ctx, step, button); err != nil {
		return false, err
	}
	_, err = p.AwaitUpdate(ctx, func() (bool, error) {
		found, err := p.FindEach(ctx, d.table.Permission.Dialog, d.table.Creator.Dialog)
		if err != nil {
			return false, err
		}
		visibilityDialogs, anyDialogs := found[0], found[1]
		opened = len(visibilityDialogs) > 0
		triedToWrite := slices.ContainsFunc(p.ExchangesSince(since), func(x browser.Exchange) bool { return x.Blocked })
		return opened || len(anyDialogs) > 0 || triedToWrite || p.URL().String() != urlBefore, nil
	})
	return opened, err
}

func (d *Driver) visibilityChoice(v post.Visibility) site.Control {
	t := &d.table.Options
	return map[post.Visibility]site.Control{post.Public: t.Public, post.Private: t.Private, post.Friends: t.Friends}[v]
}

func (d *Driver) submitVisibility(ctx context.Context, p *site.Page, note xhs.OwnNote, wanted post.Visibility, attempt xhs.Attempt) error {
	step := messages.New("choosing the visibility")
	t, choice := &d.table.Permission, d.visibilityChoice(wanted)
	dropdown := t.Select.In(t.Dialog)
	isChosen, err := p.ChooseFromMenu(ctx, step, p.ClickOpener(ctx, step, dropdown), choice, func() (bool, error) {
		// While the list is open, the dropdown's text may include every choice, so the list must have closed too.
		found, err := p.FindEach(ctx, dropdownShowing(dropdown, choice), choice)
		if err != nil {
			return false, err
		}
		isPicked, isListOpen := len(found[0]) > 0, len(found[1]) > 0
		return isPicked && !isListOpen, nil
	})
	if err != nil {
		return err
	}
	if !isChosen {
		return p.Unexpected(ctx, step, "the dialog does not show the choice; nothing was changed")
	}
	_, err = p.Submit(ctx, attempt, site.Submission{
		Step: messages.New("setting the visibility"), Button: t.Confirm.In(t.Dialog), Request: t.Set,
		Intent: xhs.Intent{NoteID: note.ID, Title: note.Title, Visibility: note.Visibility},
		Check: func(parameters []byte) error {
			if id, code := wire.ReadPrivacy(parameters); id != note.ID || code != visibilityCodes[wanted] {
				return xhs.Errorf(xhs.SiteChanged, "the page was about to set note %q to visibility code %d, instead of setting note %s "+
					"to code %d, so the request was stopped; nothing was changed", id, code, note.ID, visibilityCodes[wanted]).
					Then("Change it in the app, and report this.")
			}
			return nil
		},
	})
	return err
}

// confirmVisibility reloads the list to verify the change, since the site is known to report success for a setting that it ignores.
func (d *Driver) confirmVisibility(ctx context.Context, p *site.Page, id string, wanted post.Visibility, attempt xhs.Attempt) error {
	p.Watch = d.watch // Submit has cleared p.Watch.
	switch note, _, err := d.locate(ctx, p, NoteChoice{ID: id}); {
	case xhs.IsSiteWarning(err):
		return err
	case err != nil:
		attempt.Warn(messages.New("The site accepted the change, but its list could not be read again to confirm it. Check with %v.",
			messages.OwnNotes))
	case note.Visibility != string(wanted):
		return xhs.Errorf(xhs.SiteChanged, "the site reported success, but still lists the note as %s", messages.Term(note.Visibility)).
			Then("Check it in the app.")
	}
	return nil
}
