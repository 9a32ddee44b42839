package creator

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// FormContent is a validated post with its files.
type FormContent struct {
	post.Post
	Files []media.File `json:"files"`
	Cover *media.File  `json:"cover,omitempty"`
	// KeepMetadata is set if the files still hold their location, camera and owner metadata.
	KeepMetadata bool `json:"keepMetadata,omitempty"`
}

// form is the publish page, with the state of the one note that is being entered in it.
type form struct {
	*site.Page
	d *Driver
	// table holds the site's selectors, endpoints and phrases.
	table   *site.SelectorTable
	note    FormContent
	attempt xhs.Attempt
	// oldCover is what the video's thumbnail showed before the cover was set.
	oldCover []string
	// isCoverUnreadable is set if the thumbnail cannot be read, so that only the cover's upload request can be checked.
	isCoverUnreadable bool
	// place is the chosen place. placeQuery is the search text that was typed last.
	place      xhs.Place
	placeQuery string
	collection chosenCollection
	// topics are the topics in the editor, as the site spells them.
	topics []string
	// pictureTool is the article toolbar's picture button. It is nil until the button has been found.
	pictureTool  *site.Control
	templateName string
	// cardCount is the number of images that the site has rendered from the article.
	cardCount int

	isDryRun        bool
	submitBarButton site.Control
}

// PublishResult is the result of filling the publish form, whether the form was then submitted or not.
type PublishResult struct {
	// ID is the new note's id. It is empty in a dry run, or if the site did not give it.
	ID    string
	Place xhs.Place
	// Topics are as the site spells them.
	Topics []string
	// ScheduledAt is the time for which the site has scheduled the note.
	ScheduledAt time.Time
	// Template is the template that the site used to render an article.
	Template string
	// ArticleImageCount is the number of images that the site has rendered from an article.
	ArticleImageCount int
	CreatedCollection bool
	// Picture is a screenshot of the form in a dry run.
	Picture xhs.Picture
}

// beginStep is like [site.Page.BeginStep], but also reports how much of the whole job is done, from 0 to 1.
func (f *form) beginStep(step messages.Text, progress float64) {
	f.attempt.Step(step, progress)
	f.BeginStep(step)
}

func publishPath(kind post.Type) string {
	if kind == post.Article {
		return "/publish/publish?from=menu&target=article"
	}
	return "/publish/publish?source=official&target=" + string(kind)
}

func (d *Driver) EditorURL(kind post.Type) string { return d.address(publishPath(kind)) }

// Publish fills the form and submits it once.
func (d *Driver) Publish(ctx context.Context, note FormContent, attempt xhs.Attempt) (PublishResult, error) {
	return d.create(ctx, note, attempt, func(f *form) (json.RawMessage, error) {
		return f.Submit(ctx, attempt, f.submission(func(body []byte) error { return f.checkRequest(ctx, body) }))
	})
}

// HandOver fills the form and lets the user change and submit it.
func (d *Driver) HandOver(ctx context.Context, note FormContent, attempt xhs.Attempt, limit time.Duration) (PublishResult, error) {
	return d.create(ctx, note, attempt, func(f *form) (json.RawMessage, error) {
		return f.HandOver(ctx, attempt, limit, f.submission(func(body []byte) error {
			if differences := f.describeDifferences(ctx, body); !differences.IsZero() {
				attempt.Warn(messages.New("The user changed the post before publishing: %s.", differences))
			}
			return nil
		}))
	})
}

// DryRun fills and verifies the form, and returns a screenshot of it without submitting.
func (d *Driver) DryRun(ctx context.Context, note FormContent, attempt xhs.Attempt) (result PublishResult, err error) {
	f := d.newForm(note, attempt)
	f.isDryRun = true
	err = f.fillInNewTab(ctx, func() (err error) {
		result = f.result()
		result.Picture, err = f.screenshot(ctx)
		return err
	})
	return result, err
}

func (f *form) screenshot(ctx context.Context) (xhs.Picture, error) {
	// The form scrolls inside the page, so only a tall viewport shows all of it.
	const width, height = 1440, 1900
	if err := f.Resize(ctx, width, height); err != nil {
		return xhs.Picture{}, err
	}
	return f.Screenshot(ctx)
}

func (d *Driver) create(
	ctx context.Context, note FormContent, attempt xhs.Attempt, submit func(*form) (json.RawMessage, error),
) (result PublishResult, err error) {
	f := d.newForm(note, attempt)
	err = f.fillInNewTab(ctx, func() error {
		defer d.dropCachedList()
		data, err := submit(f)
		result = f.result()
		if err != nil {
			return err
		}
		result.ID = wire.CreatedID(data)
		switch {
		case result.ID == "":
			attempt.Warn(messages.New("The site accepted the note without giving its id; %v will list it.", messages.OwnNotes))
		case !note.ScheduledAt.IsZero():
			result.ScheduledAt, err = f.confirmSchedule(ctx, result.ID)
		}
		return err
	})
	// If there is an id, the note is posted. An error can then only be a warning from the site, and the account is already paused for it.
	if err != nil && result.ID != "" {
		attempt.Warn(messages.New("The note was accepted, and then the site gave a warning: %v.", xhs.AsError(err)))
		return result, nil
	}
	return result, err
}

func (d *Driver) newForm(note FormContent, attempt xhs.Attempt) *form {
	return &form{d: d, table: d.table, note: note, attempt: attempt, submitBarButton: d.table.Form.Submit}
}

func (f *form) result() PublishResult {
	return PublishResult{
		Place: f.place, Topics: f.topics, ScheduledAt: f.note.ScheduledAt,
		Template: f.templateName, ArticleImageCount: f.cardCount, CreatedCollection: f.collection.isCreated,
	}
}

// fillInNewTab fills the form and then calls afterFill. It uses a new tab, so that reads can continue meanwhile.
func (f *form) fillInNewTab(ctx context.Context, afterFill func() error) error {
	f.attempt.Step(messages.New("opening the publish page"), progressStart)
	return f.d.env.InNewTab(ctx, f.d.watch, func(p *site.Page) error {
		f.Page = p
		if err := f.useBeijingTimeIfScheduled(ctx, f.note.ScheduledAt); err != nil {
			return err
		}
		err := f.fillAndEnsureCollection(ctx, func() error {
			return f.d.visit(ctx, p, publishPath(f.note.Type), func() error { return f.fill(ctx) })
		})
		if err != nil {
			return err
		}
		return afterFill()
	})
}

// useBeijingTimeIfScheduled sets the browser's time zone. The form shows Beijing time, but parses times in the browser's zone.
func (f *form) useBeijingTimeIfScheduled(ctx context.Context, scheduledAt time.Time) error {
	if scheduledAt.IsZero() {
		return nil
	}
	return f.SetTimeZone(ctx, "Asia/Shanghai")
}

func (f *form) fill(ctx context.Context) error {
	f.place, f.placeQuery = xhs.Place{}, ""
	return runSteps(ctx,
		f.addMedia, f.setCover, f.enterTitle, f.enterText, f.setOptions, f.awaitVideoProcessing, f.readBack, f.awaitSubmitButton)
}

// enterText fills the empty editor.
func (f *form) enterText(ctx context.Context) error {
	return runSteps(ctx, f.enterBody, f.addTopicsAndMentionsInBody, f.addTopicsAfterBody, f.awaitUnwantedSuggestions, f.closePopups)
}

func runSteps(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// readBack checks that the whole form matches the post exactly.
func (f *form) readBack(ctx context.Context) error {
	step := messages.New("checking the filled-in form")
	f.beginStep(step, progressReadBack)
	if err := f.d.watch(ctx, f.Page); err != nil {
		return err
	}
	if err := f.checkForm(ctx, step, f.compareMedia, f.compareText, f.describeUnsetOption); err != nil {
		return err
	}
	if problems := post.CheckSchedule(f.note.ScheduledAt, time.Now()); len(problems) > 0 {
		return xhs.Invalid(problems...)
	}
	if f.note.Type == post.Video {
		// A video is uploaded from its original path, and could have been edited meanwhile.
		if err := f.note.Files[0].Verify(ctx); err != nil {
			return err
		}
	}
	return f.d.verifyLoggedInAccount(ctx, f.Page)
}

// checkForm fails if a dialog is open, or a comparison finds a difference.
func (f *form) checkForm(ctx context.Context, step messages.Text, comparisons ...func(context.Context) (messages.Text, error)) error {
	if err := f.d.expectNoDialog(ctx, f.Page, step); err != nil {
		return err
	}
	for _, compare := range comparisons {
		difference, err := compare(ctx)
		if err != nil {
			return err
		}
		if !difference.IsZero() {
			return f.Unexpected(ctx, step, "%s; nothing was sent", difference)
		}
	}
	return nil
}

func (f *form) submitButton() site.Control {
	return f.submitBarButton.InShadowRootOf(f.table.Form.SubmitBar)
}

func (f *form) awaitSubmitButton(ctx context.Context) error {
	step := messages.New("finding the publish button")
	enabled := func() (bool, error) { return f.submitEnabled(ctx) }
	if err := f.Expect(ctx, step, enabled, "the button stays disabled, or the page has no %v", f.table.Form.SubmitBar); err != nil {
		return err
	}
	_, err := f.AwaitClickable(ctx, step, f.submitButton())
	return err
}

func (f *form) submitEnabled(ctx context.Context) (bool, error) {
	bars, err := f.FindWithAttribute(ctx, f.table.Form.SubmitBar, "submit-disabled")
	return len(bars) > 0 && bars[0].Attribute != "true", err
}

func (f *form) submission(check func([]byte) error) site.Submission {
	s := site.Submission{
		Step: messages.New("publishing"), Button: f.submitButton(), Request: f.table.Form.Create,
		Check: check, Dialog: f.table.Creator.Dialog,
	}
	s.Intent.Place = f.place
	for _, x := range f.allUploads() {
		s.Intent.FileIDs = append(s.Intent.FileIDs, x.URL.Path[strings.LastIndex(x.URL.Path, "/")+1:])
	}
	return s
}

// checkRequest compares the page's request with the post before the request is sent, since it can differ from what the form shows.
// An unreadable request is allowed only for a public, unscheduled post.
func (f *form) checkRequest(ctx context.Context, body []byte) error {
	isRestrictedOrScheduled := f.note.Visibility != post.Public || !f.note.ScheduledAt.IsZero()
	if _, readable := wire.ReadCreation(body); !readable && isRestrictedOrScheduled {
		return xhs.Errorf(xhs.SiteChanged, "the page's request could not be read, so the post's visibility and scheduled time could not "+
			"be checked. The request was stopped; nothing was sent").Then("Publish this post by hand, or with mode hand_over.")
	}
	if differences := f.describeDifferences(ctx, body); !differences.IsZero() {
		return xhs.Errorf(xhs.SiteChanged, "the page was about to send a post that differs from what its form showed (%s), so the "+
			"request was stopped; nothing was sent", differences).
			Then("Do not repeat the same call. Publish this post by hand or with mode hand_over, and report this error.")
	}
	return nil
}

// describeDifferences compares the page's request with the post. The text is zero if they agree or the request is unreadable.
func (f *form) describeDifferences(ctx context.Context, body []byte) messages.Text {
	sent, readable := wire.ReadCreation(body)
	if !readable {
		f.attempt.Warn(messages.New("The page's request could not be read, so it was sent without a final check of its content."))
		return messages.Text{}
	}
	note := f.note
	sentTitle, wantedTitle := xhs.CollapseSpaces(sent.Title), xhs.CollapseSpaces(note.Title)
	differences := []messages.Text{describeDifference(messages.New("title"), sentTitle, wantedTitle)}
	for _, o := range f.options(ctx) {
		if o.describeDifference != nil {
			differences = append(differences, o.describeDifference(sent))
		}
	}
	if note.Type != post.Video {
		differences = append(differences, describeDifference(messages.New("image count"), sent.ImageCount, f.imageCount()))
	}
	// The page may add a campaign's topic by itself, so extra topics are allowed.
	for _, topic := range note.Topics {
		if !hasTopic(sent.Topics, topic) {
			differences = append(differences, messages.New("no topic #%s", topic))
		}
	}
	return messages.Join(", ", differences...)
}

// formatTime formats a scheduled time as the form shows it. The zero time is "now".
func formatTime(at time.Time) string {
	if at.IsZero() {
		return "now"
	}
	return at.In(xhs.Beijing).Format("2006-01-02 15:04")
}
