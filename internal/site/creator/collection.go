package creator

import (
	"context"
	"slices"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

type chosenCollection struct {
	// id is empty if the site's responses did not give it.
	id string
	// isMissing is set if the collection is still to be created.
	isMissing bool
	// isCreated is set once the collection has been created for this note.
	isCreated bool
}

func (f *form) whenCollectionShown(ctx context.Context) func() (bool, error) {
	return f.Visible(ctx, withExactText(f.table.Options.CollectionChosen, f.note.Collection))
}

// whenCollectionShownIfItExists is like whenCollectionShown, but holds at once for a collection that is still to be created.
func (f *form) whenCollectionShownIfItExists(ctx context.Context) func() (bool, error) {
	return func() (bool, error) {
		if f.collection.isMissing {
			return true, nil
		}
		return f.whenCollectionShown(ctx)()
	}
}

// chooseCollection picks the note's collection. Filling a form must send nothing, so a collection that does not exist
// is only marked as missing. [form.fillAndEnsureCollection] creates it later.
func (f *form) chooseCollection(ctx context.Context, step messages.Text) error {
	t := &f.table.Options
	f.collection = chosenCollection{}
	open, item := f.collectionOpener(ctx, step), withExactText(t.CollectionItem, f.note.Collection)
	isOpen, err := f.RetryUntil(ctx, open, func() (bool, error) {
		// An account with no collections has no items, so the button for a new collection also shows that the picker is open.
		found, err := f.FindEach(ctx, t.CollectionItem, f.table.Collections.New)
		return len(slices.Concat(found...)) > 0, err
	})
	isFound := false
	if isOpen && err == nil {
		isFound, err = f.scrollToCollection(ctx, step, item)
	}
	switch {
	case err != nil:
		return err
	case isFound:
		_, err := f.ChooseFromMenu(ctx, step, open, item, f.whenCollectionShown(ctx))
		return err
	}
	canCreate, err := f.IsVisible(ctx, f.table.Collections.New)
	if err != nil {
		return err
	}
	if canCreate && f.note.CreateCollection {
		f.collection.isMissing = true
		return f.closePicker(ctx, step)
	}
	notFoundErr := xhs.AsError(f.errNoSuchChoice(ctx, "collection", f.note.Collection, t.CollectionItem))
	if !canCreate {
		return notFoundErr.Then("Give the name as the site spells it. This form cannot create a collection, " +
			"so create a new one on the site or in the app first; nothing was posted.")
	}
	return notFoundErr.Then("Give the name as the site spells it, or give create_collection to make it; nothing was posted.")
}

// collectionOpener clicks the collection picker's button, or the chosen collection, which the form shows in the button's place.
func (f *form) collectionOpener(ctx context.Context, step messages.Text) site.Opener {
	button := f.table.Options.Collection
	button.CSS += ", " + f.table.Options.CollectionChosen.CSS
	return f.ClickOpener(ctx, step, button)
}

// scrollToCollection scrolls the picker's list until the item appears or the list ends.
func (f *form) scrollToCollection(ctx context.Context, step messages.Text, item site.Control) (isFound bool, _ error) {
	for {
		loaded, err := f.loadedCollections(ctx, step)
		if err != nil {
			return false, err
		}
		isWanted := func(c wire.NoteCollection) bool { return equalCollapsed(c.Name, f.note.Collection) }
		if i := slices.IndexFunc(loaded.Items, isWanted); i >= 0 {
			f.collection.id = loaded.Items[i].ID
			err := f.Expect(ctx, step, f.Visible(ctx, item), "the list has no row for the collection that the site sent")
			return err == nil, err
		}
		if isShown, err := f.IsVisible(ctx, item); isShown || err != nil || loaded.IsLast {
			return isShown, err
		}
		isRequested := f.RequestedSince(f.Mark(), f.table.Collections.List.Matches)
		// The last rows may still be rendering, which moves the end of the list, so scroll repeatedly.
		requestedMore, err := f.AwaitOptionalUpdate(ctx, func() (bool, error) {
			if err := f.ScrollToEnd(ctx, f.table.Options.CollectionItem); err != nil {
				return false, err
			}
			return f.AwaitWithin(ctx, f.PollTimeout(), isRequested)
		})
		switch {
		case err != nil:
			return false, err
		case !requestedMore && loaded.HasMore:
			return false, f.Unexpected(ctx, step, "the page could not be made to load more")
		case !requestedMore:
			return f.IsVisible(ctx, item)
		}
	}
}

// loadedCollections waits for the page's last request for collections, and returns the items of all responses so far.
func (f *form) loadedCollections(ctx context.Context, step messages.Text) (all wire.CollectionsPage, _ error) {
	isList := f.table.Collections.List.Matches
	if !f.HasRequested(f.DocumentStart(), isList) {
		return all, nil
	}
	newest, err := f.AwaitLastResponse(ctx, step, f.DocumentStart(), isList)
	if err == nil {
		_, err = site.ResponseData(newest)
	}
	for _, x := range f.ExchangesSince(f.DocumentStart()) {
		if isList(x) && x.Done {
			data, _ := site.ResponseData(x) // Only a failure of the newest request matters.
			page := wire.ReadCollections(data)
			page.Items = append(all.Items, page.Items...)
			all = page
		}
	}
	return all, err
}

func (f *form) closePicker(ctx context.Context, step messages.Text) error {
	_, err := f.RetryUntil(ctx, func(try int) error {
		if try == 0 {
			return f.Press(ctx, browser.Escape)
		}
		return f.ClickOpener(ctx, step, f.table.Form.Title)(try)
	}, f.Hidden(ctx, f.table.Collections.New))
	return err
}

// leaveCollection removes the edited note from its collection. The form then shows the picker's button again.
func (f *form) leaveCollection(ctx context.Context, step messages.Text) error {
	t := &f.table.Options
	removeButton := f.table.Collections.Leave
	removeButton.Hidden = true // It may show only on hover.
	if canRemove, err := f.IsVisible(ctx, removeButton); !canRemove || err != nil {
		return err
	}
	open := f.HoverOpener(ctx, step, t.CollectionChosen)
	_, err := f.ChooseFromMenu(ctx, step, open, f.table.Collections.Leave, f.Visible(ctx, t.Collection))
	return err
}

// fillAndEnsureCollection calls fill, and then creates the collection if fill marked it as missing.
// The collection is created last, so that no empty collection is left behind if the form cannot be filled.
func (f *form) fillAndEnsureCollection(ctx context.Context, fill func() error) error {
	if err := fill(); err != nil || !f.collection.isMissing {
		return err
	}
	if f.isDryRun {
		f.attempt.Warn(messages.New("The collection “%s” does not exist yet. A dry run does not create it.", f.note.Collection))
		return nil
	}
	isOutcomeKnown, err := f.createCollection(ctx)
	if isOutcomeKnown || site.IsFatal(err) {
		return err
	}
	// The response was lost. Fill the form again: that reloads the list of collections, which shows whether the new one exists.
	if err := fill(); err != nil {
		return err
	}
	if f.collection.isMissing {
		return xhs.Errorf(xhs.Unavailable, "the site did not answer the request to create the collection, and does not list it; "+
			"the note was not sent").Because(xhs.ReasonNetwork).
			Then("Make the same call again. If the collection exists by then, it will be used.")
	}
	f.collection.isCreated = true
	return nil
}

// createCollection submits the picker's dialog once.
// isOutcomeKnown is false if the request may have reached the site, but no response arrived.
func (f *form) createCollection(ctx context.Context) (isOutcomeKnown bool, _ error) {
	step := messages.New("creating the collection")
	t, name := &f.table.Collections, f.note.Collection
	f.beginStep(step, progressCollection)
	_, err := f.ChooseFromMenu(ctx, step, f.collectionOpener(ctx, step), t.New, f.Visible(ctx, t.Name))
	if err == nil {
		err = f.Fill(ctx, step, t.Name, name)
	}
	if err != nil {
		return true, err
	}
	watch := f.Watch // Submit clears f.Watch, so it is restored below.
	write := &preliminaryWrite{Attempt: f.attempt, page: f.Page}
	data, err := f.Submit(ctx, write, site.Submission{
		Step: step, Button: t.Confirm, Request: t.Create,
		Check: func(body []byte) error {
			if sent := wire.NewCollectionName(body); !equalCollapsed(sent, name) {
				return xhs.Errorf(xhs.SiteChanged, "the page was about to create a collection named %.60q, so the request was stopped; "+
					"nothing was sent", sent).Then("Create the collection in the app, and report this.")
			}
			return nil
		},
	})
	f.Watch = watch
	if err != nil {
		mayBeSent := write.isCommitted && xhs.AsError(err).Delivery == xhs.MaybeSent
		return !mayBeSent, err
	}
	f.collection = chosenCollection{id: wire.CreatedCollectionID(data), isCreated: true}
	err = f.Expect(ctx, step, f.whenCollectionShown(ctx), "the collection was created, but the form does not show it as chosen")
	if err != nil {
		return true, err
	}
	return true, f.d.expectNoDialog(ctx, f.Page, step)
}

// preliminaryWrite is the [xhs.Attempt] for creating a collection before the note is sent. It does not save the [xhs.Intent],
// since a retry after a crash reads the list of collections first, and so creates no duplicate.
type preliminaryWrite struct {
	xhs.Attempt
	page        *site.Page
	isCommitted bool
}

// Commit charges the write to the account's budget of edits. It fails if the account is paused.
func (w *preliminaryWrite) Commit(ctx context.Context, _ xhs.Intent) error {
	err := w.page.Charge(ctx, xhs.Edits)
	w.isCommitted = err == nil
	return err
}

func (f *form) describeCollectionDifference(sentID string) messages.Text {
	if f.collection.id != "" && sentID != "" {
		return describeDifference(messages.New("collection"), sentID, f.collection.id)
	}
	return describeDifference(messages.New("in a collection"), sentID != "", f.note.Collection != "")
}
