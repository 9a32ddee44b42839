package creator

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// option says how to set and verify one of [post.Options] in the form.
type option struct {
	name string
	// label names the option in messages, after the word "setting".
	label messages.Text
	// set enters the option in the form, and isSet verifies it there. They are called only if the post asks for the option.
	// Both are nil for an option that is not set by [form.setOptions], such as the mentions, which are entered with the text.
	set   func(ctx context.Context, step messages.Text) error
	isSet func() (bool, error)
	// describeDifference, if not nil, compares the page's request with the post.
	// It is called even if the post does not set the option.
	describeDifference func(sent wire.Creation) messages.Text
}

// The codes that the site uses in its requests.
var (
	visibilityCodes  = map[post.Visibility]int{post.Public: 0, post.Private: 1, post.Friends: 4}
	declarationCodes = map[post.Declaration]int{post.Fiction: 1, post.AI: 2, post.Ad: 3}
)

// options returns every option, in the order in which the form is filled.
func (f *form) options(ctx context.Context) []option {
	note, t := f.note, &f.table.Options
	declaration := map[post.Declaration]site.Control{post.AI: t.AI, post.Fiction: t.Fiction, post.Ad: t.Ad}[note.Declaration]
	visibility := f.d.visibilityChoice(note.Visibility)
	return []option{
		{
			name: "original", label: messages.New("the originality statement"), set: f.declareOriginal, isSet: f.Visible(ctx, t.OriginalOn),
			describeDifference: func(sent wire.Creation) messages.Text {
				return describeDifference(messages.New("original"), sent.Original, note.Original)
			},
		},
		{
			name: "declaration", label: messages.New("the content declaration"),
			set: f.dropdownSetter(t.Declaration, declaration), isSet: f.Visible(ctx, dropdownShowing(t.Declaration, declaration)),
			describeDifference: func(sent wire.Creation) messages.Text {
				return describeDifference(messages.New("declaration code"), sent.Declaration, declarationCodes[note.Declaration])
			},
		},
		{
			name:               "collection",
			label:              messages.New("the collection"),
			set:                f.chooseCollection,
			isSet:              f.whenCollectionShownIfItExists(ctx),
			describeDifference: func(sent wire.Creation) messages.Text { return f.describeCollectionDifference(sent.CollectionID) },
		},
		{name: "create_collection"},
		{name: "template"},
		{
			name: "mentions",
			describeDifference: func(sent wire.Creation) messages.Text {
				wanted := post.MentionedIDs(note.Mentions)
				return describeDifference(messages.New("mentions"), fmt.Sprint(sent.Mentioned), fmt.Sprint(wanted))
			},
		},
		{
			name: "location", label: messages.New("the place"), set: f.choosePlace, isSet: f.placeShown(ctx),
			// Many places share a name, and the form shows only the name, so compare the ids.
			describeDifference: func(sent wire.Creation) messages.Text {
				return describeDifference(messages.New("place"), cmp.Or(sent.PlaceID, "none"), cmp.Or(f.place.ID, "none"))
			},
		},
		{
			// It is not known where the form shows the chosen products, so set verifies them in the dialog, and isSet only
			// checks that the dialog has closed.
			name: "products", label: messages.New("the products"), set: f.chooseProducts, isSet: f.Hidden(ctx, f.table.Goods.Dialog),
			// The format of products in the request is unknown, so only missing products are an error.
			describeDifference: func(sent wire.Creation) messages.Text {
				if len(note.Products) > 0 && !sent.HasGoods {
					return messages.New("no products, though the post has some")
				}
				return messages.Text{}
			},
		},
		{
			name: "visibility", label: messages.New("the visibility"),
			set: f.dropdownSetter(t.Visibility, visibility), isSet: f.Visible(ctx, dropdownShowing(t.Visibility, visibility)),
			describeDifference: func(sent wire.Creation) messages.Text {
				return describeDifference(messages.New("visibility code"), sent.Privacy, visibilityCodes[note.Visibility])
			},
		},
		{
			name: "schedule_at", label: messages.New("the scheduled time"), set: f.setSchedule,
			isSet: func() (bool, error) {
				fields, err := f.Find(ctx, t.ScheduleTime)
				return len(fields) > 0 && fields[0].Value == formatTime(note.ScheduledAt), err
			},
			describeDifference: func(sent wire.Creation) messages.Text {
				return describeDifference(messages.New("time"), formatTime(sent.PostTime), formatTime(note.ScheduledAt))
			},
		},
	}
}

// describeDifference says how a sent value differs from the wanted one. The text is zero if they are equal.
func describeDifference[T comparable](what messages.Text, sent, wanted T) messages.Text {
	if sent == wanted {
		return messages.Text{}
	}
	return messages.New("%s %v instead of %v", what, sent, wanted)
}

// wantedOptions returns the options that the note sets.
// The other options keep the form's defaults, which [form.checkRequest] verifies.
func (f *form) wantedOptions(ctx context.Context) ([]option, error) {
	options := f.options(ctx)
	for _, o := range post.Options {
		i := slices.IndexFunc(options, func(own option) bool { return own.name == o.Name })
		isWanted := o.Values(f.note.Post) != nil
		if isWanted && i < 0 {
			return nil, xhs.Invalid(xhs.Problemf(o.Name, "cannot be set on the site's form by this version"))
		}
		if i >= 0 && (!isWanted || options[i].set == nil) {
			options = slices.Delete(options, i, i+1)
		}
	}
	return options, nil
}

func (f *form) setOptions(ctx context.Context) error {
	wanted, err := f.wantedOptions(ctx)
	for _, o := range wanted {
		step := messages.New("setting %s", o.label)
		f.beginStep(step, progressOptions)
		if err := o.set(ctx, step); err != nil {
			return err
		}
		if err := f.Expect(ctx, step, o.isSet, "the form does not show the option as set"); err != nil {
			return err
		}
	}
	return err
}

// describeUnsetOption names the first wanted option that the form no longer shows.
func (f *form) describeUnsetOption(ctx context.Context) (messages.Text, error) {
	wanted, err := f.wantedOptions(ctx)
	for _, o := range wanted {
		if set, err := o.isSet(); err != nil || !set {
			return messages.New("%s is no longer set", o.label), err
		}
	}
	return messages.Text{}, err
}

func dropdownShowing(dropdown, choice site.Control) site.Control {
	dropdown.Contains = choice.Contains + choice.Text
	return dropdown
}

func (f *form) dropdownSetter(dropdown, choice site.Control) func(context.Context, messages.Text) error {
	return func(ctx context.Context, step messages.Text) error {
		_, err := f.ChooseFromMenu(ctx, step, f.ClickOpener(ctx, step, dropdown), choice, f.Visible(ctx, dropdownShowing(dropdown, choice)))
		return err
	}
}

// declareOriginal turns on the originality switch and confirms its dialog.
// It waits for the dialog to close, since the switch always shows as on while the dialog is open.
func (f *form) declareOriginal(ctx context.Context, step messages.Text) error {
	t := &f.table.Options
	if err := f.Reveal(ctx, step, f.ClickOpener(ctx, step, t.Original), t.OriginalConfirm); err != nil {
		return err
	}
	_, err := f.RetryUntil(ctx, f.ClickOpener(ctx, step, t.OriginalAgree), func() (bool, error) {
		target, err := f.FindClickTarget(ctx, t.OriginalConfirm)
		return !target.Disabled, err
	})
	if err != nil {
		return err
	}
	return f.confirmDialog(ctx, step, t.OriginalConfirm, t.OriginalConfirm)
}

// confirmDialog clicks a dialog's button until the dialog closes. Clicks may repeat, so the button must not change anything on the site.
func (f *form) confirmDialog(ctx context.Context, step messages.Text, button, dialog site.Control) error {
	closed, err := f.RetryUntil(ctx, f.ClickOpener(ctx, step, button), f.Hidden(ctx, dialog))
	if closed || err != nil {
		return err
	}
	return f.Unexpected(ctx, step, "the dialog stays open")
}

// awaitChoice waits for the wanted item to appear among the choices. On a timeout, the error lists the choices.
func (f *form) awaitChoice(ctx context.Context, field, name string, wanted, choices site.Control) error {
	found, err := f.AwaitUpdate(ctx, f.Visible(ctx, wanted))
	if found || err != nil {
		return err
	}
	return f.errNoSuchChoice(ctx, field, name, choices)
}

func (f *form) errNoSuchChoice(ctx context.Context, field, name string, choices site.Control) error {
	offered, err := f.Find(ctx, choices)
	if err != nil {
		return err
	}
	names := make([]string, len(offered))
	for i, e := range offered {
		names[i] = fmt.Sprintf("%.60q", e.Text)
	}
	return xhs.Invalid(xhs.Problemf(field, "the site offers nothing named exactly %q; it offers [%.600s]",
		name, strings.Join(names, ", "))).
		Then("Give the name as the site spells it; nothing was posted.")
}

func (f *form) setSchedule(ctx context.Context, step messages.Text) error {
	t := &f.table.Options
	if problems := post.CheckSchedule(f.note.ScheduledAt, time.Now()); len(problems) > 0 {
		// Fail here, since the form would silently replace an invalid time with its own default.
		return xhs.Invalid(problems...)
	}
	if err := f.Reveal(ctx, step, f.ClickOpener(ctx, step, t.Schedule), t.ScheduleTime); err != nil {
		return err
	}
	if err := f.Fill(ctx, step, t.ScheduleTime, formatTime(f.note.ScheduledAt)); err != nil {
		return err
	}
	if err := f.Press(ctx, browser.Enter); err != nil {
		return err
	}
	// Clicking outside the field closes its calendar, and makes the field show the time that the form accepted.
	return f.ClickWhenReady(ctx, step, f.table.Form.Title)
}
