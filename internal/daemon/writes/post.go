package writes

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/creator"
)

const (
	// handOverTimeout is how long the user has to submit a filled-in form by hand.
	handOverTimeout = 30 * time.Minute
	// maxSearchedNotes is how many of the user's notes are searched for a post whose response was lost.
	maxSearchedNotes = 20
)

type Published struct {
	Message           messages.Text   `json:"message"`
	NoteID            string          `json:"noteId,omitempty"`
	DraftID           string          `json:"draftId,omitempty"`
	NoteURL           string          `json:"noteUrl,omitempty" about:"only if its token is known; xhs_get_user_notes gives it"`
	Title             string          `json:"title"`
	Content           string          `json:"content"`
	ImageCount        int             `json:"imageCount"`
	Tags              string          `json:"tags" about:"as given"`
	Topics            []string        `json:"topics" about:"as attached"`
	Visibility        post.Visibility `json:"visibility"`
	ScheduledAt       time.Time       `json:"scheduledAt,omitzero"`
	Location          xhs.Place       `json:"location,omitzero"`
	Template          string          `json:"template,omitempty" about:"of an article"`
	Mentions          []string        `json:"mentions,omitempty" about:"the users' ids"`
	Collection        string          `json:"collection,omitempty"`
	CreatedCollection bool            `json:"createdCollection,omitempty"`
	Mode              draft.Mode      `json:"mode"`
	ScreenshotPath    string          `json:"screenshotPath,omitempty" about:"of a dry run"`
	Advice            []post.Advice   `json:"advice,omitempty"`
	URL               string          `json:"url" about:"the editor's"`
}

func (p Published) completion() Completion {
	if p.ScheduledAt.IsZero() {
		return ""
	}
	return Scheduled
}

// publication is the stored request of a post.
type publication struct {
	Note creator.FormContent `json:"note"`
	Mode draft.Mode          `json:"mode"`
	Fit  media.Fit           `json:"fit,omitempty"`
	// Dir is the job's folder under the account's media folder.
	Dir string `json:"dir"`
	// Content and Tags are as the caller wrote them.
	Content string        `json:"content"`
	Tags    string        `json:"tags"`
	Advice  []post.Advice `json:"advice,omitempty"`
	// File is the path that the post was read from. Two posts with the same File and RepeatKey are versions of one post.
	File                string `json:"file,omitempty"`
	RepeatKey           string `json:"repeatKey,omitempty"`
	HasAutomaticCaption bool   `json:"automaticCaption,omitempty"`
	// DraftID and Revision name the stored draft that the post was made from.
	DraftID  string `json:"draftId,omitempty"`
	Revision int    `json:"revision,omitempty"`
	// BackupOfNote is a note's id, if File is a backup of that note.
	BackupOfNote string `json:"backupOfNote,omitempty"`
	// BackupTitle is the title that the note had when it was backed up.
	BackupTitle string `json:"backupTitle,omitempty"`
	// Overrides names the options, such as visibility, that the call set on top of the stored draft.
	Overrides []string `json:"overrides,omitempty"`
	// MediaIDs identify the files in the fingerprint: by name before [checkPostMedia], and by content hash afterwards.
	// The names let a retry find a job that is still downloading. Jobs of earlier releases have no MediaIDs.
	MediaIDs []string `json:"media,omitempty"`
	// HasCards is set if the cover or other pictures were drawn from text.
	HasCards bool `json:"hasCards,omitempty"`
	// OtherText is the text outside the title and body that the advice also checks: the text on cards, and the first comment.
	OtherText string `json:"pictured,omitempty"`
	// Uncorrected is the post as the caller sent it. It is set only if the user has corrected the post.
	Uncorrected   *post.Post    `json:"uncorrected,omitempty"`
	MentionLookup mentionLookup `json:"mentionLookup,omitzero"`

	// input and checkedText are for [checkPostMedia]. They are not stored.
	input       draft.Request
	checkedText draft.Checked
	// coverID identifies the cover in the fingerprint, as MediaIDs do for the other files.
	coverID string
}

var PostKind = declare(Kind[publication, Published]{
	Traits:          Traits{Action: "post", Label: messages.New("Post"), Budget: xhs.Posts, Effect: Creates, OnOwnNote: true},
	Identity:        publication.identity,
	Index:           publication.index,
	ScheduledAt:     func(p Published) time.Time { return p.ScheduledAt },
	CheckAllowed:    checkDraftPostable,
	CheckMedia:      checkPostMedia,
	MediaFolder:     func(p publication) string { return p.Dir },
	FindReplaced:    findReplacedPosts,
	ApplyCorrection: correctPost,
	VersionAfter: func(p publication, _ noteVersion, _ xhs.Job) noteVersion {
		return noteVersion{Post: p.Note.Post, media: p.mediaIdentities(), isTextKnown: p.Mode == draft.Publish}
	},
	Describe:    describePost,
	Perform:     performPost,
	FindOnSite:  findPost,
	BuildResult: postResult,
})

// identity leaves out the mode, the metadata setting and create_collection, which do not affect whether two posts are the same.
func (p publication) identity() []any {
	p.Note.CreateCollection = false
	identity := []any{p.Note.Post, p.MediaIDs, p.coverID}
	if p.Fit != media.NoFit {
		identity = append(identity, p.Fit)
	}
	if p.DraftID != "" {
		identity = append(identity, p.DraftID)
	}
	return identity
}

func (p publication) index() xhs.JobIndex {
	return xhs.JobIndex{ScheduledAt: p.Note.ScheduledAt, DraftID: p.draftToPost()}
}

func (p publication) draftToPost() (draftID string) {
	if p.Mode == draft.DryRun {
		return ""
	}
	return p.DraftID
}

func (p publication) coverIdentity() string {
	if p.Note.Cover == nil {
		return ""
	}
	return p.Note.Cover.Identity()
}

// mediaIdentities identifies the post's media. Pictures that were drawn again from the same text count as the same.
func (p publication) mediaIdentities() []string {
	if p.MediaIDs == nil {
		return fileIdentities(p.Note.Files)
	}
	return p.MediaIDs
}

func fileIdentities(files []media.File) (all []string) {
	for _, file := range files {
		all = append(all, file.Identity())
	}
	return all
}

// withCurrentPaths updates the paths of the files in a job's folder, since the data folder may have moved while the job waited.
func (w *Writer) withCurrentPaths(dir string, files ...media.File) (updated []media.File) {
	for _, file := range files {
		if _, pathInDir, isInDir := strings.Cut(file.Path, dir); isInDir && dir != "" {
			file.Path = filepath.Join(w.config.JobMediaDir(), dir, pathInDir)
		}
		updated = append(updated, file)
	}
	return updated
}

// formContent returns the note with the current paths of its files.
func (p publication) formContent(w *Writer) creator.FormContent {
	note := p.Note
	note.Files = w.withCurrentPaths(p.Dir, note.Files...)
	if note.Cover != nil {
		note.Cover = &w.withCurrentPaths(p.Dir, *note.Cover)[0]
	}
	return note
}

var fitLabels = map[media.Fit]messages.Text{
	media.Pad:  messages.New("padded to 3:4 with white"),
	media.Crop: messages.New("cropped to 3:4"),
}

func describePost(w *Writer, p publication) Proposal {
	note := p.formContent(w)
	typeLabel := map[post.Type]messages.Text{
		post.Image: messages.New("image"), post.Video: messages.New("video"), post.Article: messages.New("long article"),
	}[note.Type]
	firstFile := note.Files[:min(1, len(note.Files))]
	proposal := Proposal{
		Verb: map[draft.Mode]messages.Text{
			draft.Publish:  messages.New("publish this %s note", typeLabel),
			draft.DryRun:   messages.New("upload and fill in, without publishing, this %s note", typeLabel),
			draft.HandOver: messages.New("fill in, for you to publish, this %s note", typeLabel),
		}[p.Mode],
		Summary:       messages.Untranslated(note.Title),
		Title:         note.Title,
		Text:          note.Body,
		Topics:        note.Topics,
		Media:         note.Files,
		Cover:         note.Cover,
		Article:       note.Article,
		Mentions:      note.Mentions,
		IsDryRun:      p.Mode == draft.DryRun,
		IsNewNote:     true,
		IsHandedOver:  p.Mode == draft.HandOver,
		DraftID:       p.DraftID,
		DraftRevision: p.Revision,
		HasCards:      p.HasCards || w.areCards(firstFile),
		advice:        post.Advise(note.Post, p.OtherText),
	}
	for _, option := range post.Options {
		hidesDefault := option.Name == "schedule_at" && proposal.IsDryRun
		if option.Name == "mentions" {
			proposal.Facts = append(proposal.Facts, w.mentionFacts(note.Mentions)...)
		} else if values := option.Values(note.Post); values != nil {
			proposal.Facts = append(proposal.Facts, newFact(option.Label, values...))
		} else if !option.Default.IsZero() && !hidesDefault {
			proposal.Facts = append(proposal.Facts, newFact(option.Label, option.Default))
		}
	}
	if shape, fitted := fitLabels[p.Fit]; fitted {
		proposal.Facts = append(proposal.Facts, newFact(messages.New("Shape"), shape))
	}
	if note.KeepMetadata {
		proposal.Facts = append(proposal.Facts, newFact(messages.New("Metadata"),
			messages.New("kept, so the files may reveal the location and the camera or phone")))
	}
	return proposal
}

func performPost(ctx context.Context, w *Writer, p publication, run Run) (id string, result Published, err error) {
	if err := w.session.ReadyCreator(ctx); err != nil {
		return "", result, err
	}
	if err := w.checkNotPostedByHand(ctx, p, run.Job); err != nil {
		return "", result, err
	}
	if err := w.checkOriginalIsGone(ctx, p); err != nil {
		return "", result, err
	}
	p.Note = p.formContent(w)
	var posted creator.PublishResult
	switch p.Mode {
	case draft.DryRun:
		result, err = performDryRun(ctx, w, p, run)
		return "", result, err
	case draft.HandOver:
		posted, err = w.creatorSite.HandOver(ctx, p.Note, run, handOverTimeout)
	default:
		posted, err = w.creatorSite.Publish(ctx, p.Note, run)
	}
	if err != nil {
		return "", result, err
	}
	p.Note.ScheduledAt = posted.ScheduledAt
	return posted.ID, postResult(ctx, w, p, xhs.Job{}, posted.ID).withFormDetails(posted), nil
}

// withFormDetails adds what only the site's form shows.
func (p Published) withFormDetails(posted creator.PublishResult) Published {
	p.Location, p.Template, p.CreatedCollection = posted.Place, cmp.Or(posted.Template, p.Template), posted.CreatedCollection
	p.ImageCount = cmp.Or(posted.ArticleImageCount, p.ImageCount)
	if posted.Topics != nil {
		p.Topics = posted.Topics
	}
	return p
}

func performDryRun(ctx context.Context, w *Writer, p publication, run Run) (Published, error) {
	posted, err := w.creatorSite.DryRun(ctx, p.Note, run)
	if err != nil {
		return Published{}, err
	}
	result := p.result(w, messages.New("Dry run: the form was filled in and checked, but not submitted, so nothing was posted. "+
		"The media was uploaded to the site, and a local draft may remain in the browser."))
	result = result.withFormDetails(posted)
	result.ScreenshotPath, err = w.saveDryRunScreenshot(posted.Picture)
	return result, err
}

func (w *Writer) saveDryRunScreenshot(picture xhs.Picture) (path string, err error) {
	path = filepath.Join(w.config.DryRunsDir(), time.Now().UTC().Format("20060102-150405.000")+".jpg")
	if err := os.MkdirAll(w.config.DryRunsDir(), 0o700); err != nil {
		return "", err
	}
	defer site.PruneCaptures(w.config.DryRunsDir())
	return path, os.WriteFile(path, picture.Data, 0o600)
}

func (p publication) result(w *Writer, message messages.Text) Published {
	note := p.Note
	result := Published{
		Message: message, DraftID: p.DraftID, Title: note.Title, Content: p.Content, Tags: p.Tags,
		Topics:     append([]string{}, note.Topics...),
		Visibility: note.Visibility, ScheduledAt: note.ScheduledAt, Mode: p.Mode, Advice: p.Advice, URL: w.creatorSite.EditorURL(note.Type),
		Template: note.Template, Mentions: post.MentionedIDs(note.Mentions), Collection: note.Collection,
	}
	if note.Type == post.Image {
		result.ImageCount = len(note.Files)
	}
	return result
}

// postResult builds the result, and also saves the new note for analytics.
func postResult(ctx context.Context, w *Writer, p publication, job xhs.Job, id string) Published {
	result := p.result(w, messages.New("The site accepted the note for review. Others see it only once the review has passed; "+
		"the list of the account's own notes shows its review status."))
	result.NoteID = id
	if job.Intent != nil {
		result.Location = job.Intent.Place
	}
	if id != "" {
		siteType := map[post.Type]string{post.Image: "normal", post.Article: "normal", post.Video: "video"}[p.Note.Type]
		note := xhs.OwnNote{Ref: xhs.Ref{ID: id}, Title: p.Note.Title, Type: siteType, Time: time.Now(), ScheduledAt: p.Note.ScheduledAt}
		if job.Intent != nil && !job.Intent.SiteTime.IsZero() {
			note.Time = job.Intent.SiteTime
		}
		w.reads.Analytics.SavePosted(ctx, note, result.Topics)
	}
	ref, _ := w.store.SavedToken(ctx, id) // On an error, the result only lacks the URL.
	if ref.Token != "" {
		result.NoteURL = w.reads.NoteURL(ref)
	}
	return result
}

func findPost(ctx context.Context, w *Writer, p publication, job xhs.Job) (string, bool, error) {
	isAmbiguous, err := w.hasUnconfirmedPostWithTitle(ctx, job)
	if err != nil {
		return "", false, err
	}
	handedOffDrafts, err := w.store.HandedOffDrafts(ctx)
	if err != nil {
		return "", false, err
	}
	mayBePostedByHand := func(note xhs.OwnNote) bool {
		dated := store.DatedNote{ID: note.ID, Title: note.Title}
		return note.Title == p.Note.Title &&
			slices.ContainsFunc(handedOffDrafts, func(d store.DraftState) bool { return d.MayMatch(dated) })
	}
	isClaimed := w.claimedIDChecker(ctx)
	// A note that an edit has retitled may have the post's title without being the post's note.
	isOtherNote := func(id string) bool { return isClaimed(id) || w.wasRetitled(ctx, id) }
	match := func(notes []xhs.OwnNote) (xhs.OwnNote, bool) {
		// Do not match by posting time if another job, or the user by hand, may have posted a note with the same title.
		canMatchByTime := !isAmbiguous && !slices.ContainsFunc(notes, mayBePostedByHand)
		return creator.MatchPost(notes, p.Note.Title, *job.Intent, isOtherNote, canMatchByTime)
	}
	notes, _, err := w.reads.RecentNotes(ctx, func(notes []xhs.OwnNote) bool {
		_, found := match(notes)
		return found || len(notes) >= maxSearchedNotes
	})
	note, found := match(notes)
	return note.ID, found, err
}

// hasUnconfirmedPostWithTitle reports whether another post with the same title may have made a note whose id is not known.
func (w *Writer) hasUnconfirmedPostWithTitle(ctx context.Context, job xhs.Job) (bool, error) {
	sent, err := w.store.JobsSentSince(ctx, job.Action, job.UserID, job.CreatedAt.Add(-xhs.MaxListingDelay))
	return slices.ContainsFunc(sent, func(other xhs.Job) bool {
		sameTitle := other.Summary == job.Summary // A post's summary is its title.
		isUnconfirmed := other.Intent != nil && other.Subject == ""
		return other.ID != job.ID && sameTitle && isUnconfirmed
	}), err
}
