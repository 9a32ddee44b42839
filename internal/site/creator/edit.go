package creator

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

type Edit struct {
	Note NoteChoice
	// Plan returns the change to make to the loaded note.
	Plan func(loaded xhs.NoteSnapshot) (post.Edit, error)
	// Add holds the images to append.
	Add []media.File
	// DryRun fills the form without submitting it.
	DryRun bool
}

// Edited is the result of an edit. Nothing was sent if Before and After are equal.
type Edited struct {
	xhs.Revision
	CreatedCollection bool
	Picture           xhs.Picture
}

func editPath(note xhs.OwnNote) string {
	return "/publish/update?id=" + url.QueryEscape(note.ID) + "&noteType=" + url.QueryEscape(cmp.Or(note.Type, "normal"))
}

// EditableSnapshot returns the chosen note as it is now, with no edit applied. It fails unless the note is the user's and can be edited.
func (d *Driver) EditableSnapshot(ctx context.Context, choice NoteChoice) (xhs.NoteSnapshot, error) {
	listed, err := d.FindNote(ctx, choice)
	if err == nil {
		err = checkEditable(listed)
	}
	if err != nil {
		return xhs.NoteSnapshot{}, err
	}
	return d.Snapshot(ctx, listed)
}

// Snapshot reads a note from its edit page, and leaves the page without changing anything.
func (d *Driver) Snapshot(ctx context.Context, listed xhs.OwnNote) (current xhs.NoteSnapshot, err error) {
	err = d.visitInNewTab(ctx, editPath(listed), func(p *site.Page) error {
		loaded, err := d.awaitNote(ctx, p)
		current = snapshotOf(loaded, listed)
		return err
	})
	return current, err
}

func checkEditable(note xhs.OwnNote) error {
	nextStep := messages.New("Edit it in the app; nothing was changed.")
	if _, known := visibilityCodes[post.Visibility(note.Visibility)]; !known {
		return xhs.Errorf(xhs.NotAllowed, "an edit might change the note's visibility (“%s”)", note.VisibilityText).Then("%v", nextStep)
	}
	if note.Review == xhs.Scheduled && note.ScheduledAt.IsZero() {
		return xhs.Errorf(xhs.SiteChanged, "the note is scheduled, but the list does not say for when, so its time could not be kept").
			Then("%v", nextStep)
	}
	return nil
}

// awaitNote returns the note that the edit page loads. It waits for the note's settings too, if the page has requested them.
func (d *Driver) awaitNote(ctx context.Context, p *site.Page) (wire.EditableNote, error) {
	step := messages.New("loading the note")
	t := &d.table.Edit
	response, err := p.AwaitResponse(ctx, step, p.DocumentStart(), t.Load.Matches)
	if err != nil {
		return wire.EditableNote{}, err
	}
	var settingsResponse browser.Exchange
	_, err = p.AwaitOptionalUpdate(ctx, func() (bool, error) {
		settingsResponse = p.LastRequest(p.DocumentStart(), t.Settings.Matches)
		return !settingsResponse.IsPending(), nil
	})
	if err != nil {
		return wire.EditableNote{}, err
	}
	// An error is ignored, since the settings are also read from the form.
	settings, _ := site.ResponseData(settingsResponse)
	return site.ParseResponse(ctx, p, step, response, func(detail json.RawMessage) (wire.EditableNote, error) {
		return wire.ReadLoadedNote(detail, settings)
	})
}

// editForm is the publish form, loaded with an existing note.
type editForm struct {
	form
	noteRecord
	// args is what the caller of [Driver.Edit] passed, and change is what args.Plan returned.
	args   Edit
	change post.Edit
}

// Edit changes a note, unless it already has the wanted content.
func (d *Driver) Edit(ctx context.Context, edit Edit, attempt xhs.Attempt) (result Edited, err error) {
	attempt.Step(messages.New("finding the note"), progressStart)
	defer d.dropCachedList()
	f := &editForm{form: *d.newForm(FormContent{}, attempt), args: edit}
	f.submitBarButton, f.isDryRun = d.table.Edit.Submit, edit.DryRun
	err = d.env.InNewTab(ctx, d.watch, func(p *site.Page) (err error) {
		f.Page = p
		f.listed, _, err = d.locate(ctx, p, edit.Note)
		if err != nil {
			return err
		}
		if err := checkEditable(f.listed); err != nil {
			return err
		}
		if err := f.useBeijingTimeIfScheduled(ctx, f.listed.ScheduledAt); err != nil {
			return err
		}
		err = f.fillAndEnsureCollection(ctx, func() error {
			return d.visit(ctx, p, editPath(f.listed), func() error { return f.applyChanges(ctx) })
		})
		if err != nil || !post.EditableFieldsDiffer(f.Before, f.After) {
			return err
		}
		if edit.DryRun {
			result.Picture, err = f.screenshot(ctx)
			return err
		}
		return f.save(ctx)
	})
	result.Revision, result.CreatedCollection = f.Revision, f.collection.isCreated
	return result, err
}

func (f *editForm) applyChanges(ctx context.Context) error {
	if err := f.loadAndPlan(ctx); err != nil || !post.EditableFieldsDiffer(f.Before, f.After) {
		return err
	}
	return runSteps(ctx, f.awaitForm, f.changeImages, f.changeTitle, f.changeText, f.changeCollection, f.readBackEdit, f.awaitSubmitButton)
}

func (f *editForm) loadAndPlan(ctx context.Context) (err error) {
	f.beginStep(messages.New("loading the note"), progressLoadNote)
	f.loaded, err = f.d.awaitNote(ctx, f.Page)
	if err != nil {
		return err
	}
	f.Before = snapshotOf(f.loaded, f.listed)
	f.shownSettings = map[wire.Setting]bool{}
	f.change, err = f.args.Plan(f.Before)
	if err != nil {
		return err
	}
	var problems []xhs.Problem
	f.After, problems = f.change.Apply(f.Before, len(f.args.Add))
	if len(problems) > 0 {
		return xhs.Invalid(problems...)
	}
	f.note.Post = post.Post{Type: post.Image, Title: f.After.Title, Body: f.After.Content, Topics: f.After.Topics}
	f.note.Collection, f.note.CreateCollection = f.change.Collection, f.change.CreateCollection
	return nil
}

// awaitForm waits for the form and the note's existing text. That text loads after the form, and would replace anything typed earlier.
func (f *editForm) awaitForm(ctx context.Context) error {
	step := messages.New("waiting for the note in the form")
	loadedText, topicCount := wire.WithoutTopics(f.loaded.Desc)
	err := f.Wait(ctx, step, func() (bool, error) {
		fields, err := f.FindEach(ctx, f.table.Form.Title, f.table.Form.Editor)
		if err != nil {
			return false, err
		}
		titles, editors := fields[0], fields[1]
		if len(titles) == 0 || len(editors) == 0 || withoutSpaces(titles[0].Value) != withoutSpaces(f.Before.Title) {
			return false, nil
		}
		editor, err := f.readEditor(ctx)
		if err != nil {
			return false, err
		}
		// The editor may show a topic as raw text, such as #咖啡[话题]#. Such topics are not in editor.Topics.
		shown, rawTopicCount := wire.WithoutTopics(strings.Join(editor.Paragraphs, "\n"))
		settingsRequest := f.LastRequest(f.DocumentStart(), f.table.Edit.Settings.Matches)
		hasText := withoutSpaces(shown) == withoutSpaces(loadedText) && len(editor.Topics)+rawTopicCount == topicCount
		if !hasText || settingsRequest.IsPending() {
			return false, nil
		}
		tiles, err := f.readTiles(ctx)
		isVideo := f.Before.Images == 0
		return isVideo || tiles.count == f.Before.Images, err
	})
	if err == nil {
		// The settings response may have arrived in the meantime.
		f.loaded, err = f.d.awaitNote(ctx, f.Page)
	}
	if err != nil {
		return err
	}
	return f.recordShownSettings(ctx)
}

// recordShownSettings records which settings the form shows as set, so that a save request that drops any of them can be blocked.
func (f *editForm) recordShownSettings(ctx context.Context) error {
	t := &f.table.Options
	settings := []wire.Setting{wire.Location, wire.Collection, wire.Originality, wire.Mentions, wire.Declaration}
	mention := f.table.Edit.Mention.In(f.table.Form.Editor)
	// The controls are in the same order as the settings.
	found, err := f.FindEach(ctx, f.table.Place.Chosen, t.CollectionChosen, t.OriginalOn, mention, t.Declaration)
	for i, matches := range found {
		setting, text := settings[i], browser.JoinText(matches)
		hasValue := text != "" || setting == wire.Originality // Originality is a switch, so it has no text.
		isSet := len(matches) > 0 && hasValue && !f.table.Edit.Unset.Match(text)
		f.shownSettings[setting] = f.shownSettings[setting] || isSet
	}
	return err
}

func (f *editForm) changeTitle(ctx context.Context) error {
	if f.After.Title == f.Before.Title {
		return nil
	}
	return f.enterTitle(ctx)
}

// changeText retypes the body. Topics and mentions are chosen from the editor's pop-up again, because typing gives plain text.
func (f *editForm) changeText(ctx context.Context) error {
	if !post.TextDiffers(f.Before, f.After) {
		return nil
	}
	old, err := f.readEditor(ctx)
	if err != nil {
		return err
	}
	idsInEditor := post.MentionedIDs(old.Mentions)
	loadedIDs := strings.Fields(f.loaded.Settings[wire.Mentions])
	isMissingInEditor := func(id string) bool { return !slices.Contains(idsInEditor, id) }
	hasMentionWithoutID := slices.Contains(idsInEditor, "")
	if hasMentionWithoutID || slices.ContainsFunc(loadedIDs, isMissingInEditor) {
		return xhs.Errorf(xhs.NotAllowed, "the note mentions someone whom the edit form does not identify, "+
			"so changing its text or topics would lose the mention; nothing was sent").Then("Edit it in the app.")
	}
	// A mention stays if the new text still has the @nickname.
	f.note.Mentions = post.MentionsIn(f.note.Body, old.Mentions)
	f.mentionedIDs = post.MentionedIDs(f.note.Mentions)
	if err := runSteps(ctx, f.clearBody, f.closePopups); err != nil || len(f.wantedParagraphs()) == 0 {
		return err
	}
	return f.enterText(ctx)
}

func (f *editForm) changeCollection(ctx context.Context) error {
	step := messages.New("setting %s", messages.New("the collection"))
	if f.After.Collection == f.Before.Collection {
		return nil
	}
	f.beginStep(step, progressOptions)
	isCollectionShown := f.whenCollectionShown(ctx)
	if isAlreadyChosen, err := isCollectionShown(); isAlreadyChosen || err != nil {
		f.After.Collection = f.Before.Collection // The note was already in this collection, though the loaded data did not say so.
		return err
	}
	if err := f.leaveCollection(ctx, step); err != nil {
		return err
	}
	if err := f.chooseCollection(ctx, step); err != nil {
		return err
	}
	return f.Expect(ctx, step, f.whenCollectionShownIfItExists(ctx), "the form does not show the option as set")
}

func (f *editForm) readBackEdit(ctx context.Context) error {
	step := messages.New("checking the filled-in form")
	f.beginStep(step, progressReadBack)
	if err := f.checkForm(ctx, step, f.compareForm); err != nil {
		return err
	}
	if err := f.recordShownSettings(ctx); err != nil {
		return err
	}
	return f.d.verifyLoggedInAccount(ctx, f.Page)
}

// compareForm describes how the form's visibility, images, title or rewritten text differ from the wanted note.
// Other settings are checked when the page sends its save request, by [noteRecord.requestDifferences].
func (f *editForm) compareForm(ctx context.Context) (messages.Text, error) {
	dropdown := f.table.Options.Visibility
	dropdownWithOldValue := dropdownShowing(dropdown, f.d.visibilityChoice(post.Visibility(f.listed.Visibility)))
	isVisibilityKept, err := f.AwaitUpdate(ctx, func() (bool, error) {
		found, err := f.FindEach(ctx, dropdown, dropdownWithOldValue)
		if err != nil {
			return false, err
		}
		hasDropdown, isKept := len(found[0]) > 0, len(found[1]) > 0
		return !hasDropdown || isKept, nil
	})
	if !isVisibilityKept {
		return messages.New("the note is %s, but the form shows another visibility", messages.Term(f.listed.Visibility)), err
	}
	tiles, err := f.readTiles(ctx)
	isVideo := f.After.Images == 0
	hasWantedImages := isVideo || tiles.done && tiles.count == f.After.Images
	if err != nil || !hasWantedImages {
		return messages.New("the form does not have the expected images"), err
	}
	if post.TextDiffers(f.Before, f.After) {
		return f.compareText(ctx)
	}
	titles, err := f.Find(ctx, f.table.Form.Title)
	if len(titles) == 0 || !equalCollapsed(titles[0].Value, f.After.Title) {
		return messages.New("the title is not the one that was entered"), err
	}
	return messages.Text{}, nil
}

func (f *editForm) save(ctx context.Context) error {
	if f.After.Collection != f.Before.Collection {
		f.After.CollectionID = f.collection.id
	}
	_, err := f.Submit(ctx, f.attempt, site.Submission{
		Step: messages.New("saving the edit"), Button: f.submitButton(), Request: f.table.Edit.Save, Dialog: f.table.Creator.Dialog,
		Intent: xhs.Intent{NoteID: f.listed.ID, Title: f.Before.Title, Revision: new(f.Revision)},
		Check: func(body []byte) error {
			if differences := f.requestDifferences(body); len(differences) > 0 {
				return xhs.Errorf(xhs.SiteChanged, "the page's request was not the edit that was asked for (%s), so it was stopped; "+
					"nothing was saved", messages.Join("; ", differences...)).
					Then("Do not repeat the same call. Edit this note in the app, and report this error.")
			}
			return nil
		},
	})
	return err
}
