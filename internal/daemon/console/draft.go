package console

import (
	"cmp"
	"context"
	"html/template"
	"net/http"
	"slices"
	"strconv"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/drafts"
	"xhs-mcp/internal/daemon/phone"
)

const maxPictureSide = 900 // in pixels

// draftPolicy lets the console use a draft's own copies of its media, and no other file on the computer.
var draftPolicy = config.Policy{MediaRestricted: true, IsConsole: true}

func (c *Console) draftRoutes() map[string]http.HandlerFunc {
	return map[string]http.HandlerFunc{
		"GET /drafts":                         c.page("drafts", c.week),
		"GET /draft":                          c.page("draft", c.draft),
		"GET /drafts/{draft}/picture/{index}": c.servePicture,
		"GET /drafts/{draft}/video":           c.serveVideo,

		"POST /drafts/{draft}/edit":     c.changeDraft(c.editFields),
		"POST /drafts/{draft}/pictures": c.changeDraft(c.arrangePictures),
		"POST /drafts/{draft}/section":  c.changeDraft(c.keepOrOmitSection),
		"POST /drafts/{draft}/feedback": c.changeDraft(c.leaveFeedback),
		"POST /drafts/{draft}/posted":   c.changeDraft(c.markPosted),
		"POST /drafts/{draft}/bin":      c.changeDraft(c.moveToBin),
		"POST /drafts/{draft}/photos":   c.addPhoto,
		"POST /drafts/{draft}/publish":  c.formHandler(c.publishDraft),
		"POST /drafts/{draft}/code":     c.formHandler(c.showQRCode),
		"POST /drafts/{draft}/hand":     c.openByHand,
	}
}

type draftPage struct {
	drafts.Draft
	Post      post.Post
	Counts    post.Counts
	Problems  []xhs.Problem
	Advice    []post.Advice
	Undecided []draft.UndecidedSection
	// Pictures holds the cards (pictures drawn from the text) and the photos, or a video's cover.
	Pictures []picture
	HasVideo bool

	Form     map[string]string // the editable fields
	HasCards bool
	Themes   []string

	// Candidates are the notes that the user may have posted by hand from this draft.
	Candidates []store.DatedNote
	Figures    *store.NoteFigures
	FailedJob  *xhs.Job
	// QRCode encodes Link, which opens the draft on a phone. Both are set only just after the user asks for the code.
	QRCode template.URL
	Link   phone.Link
}

type picture struct {
	// Version changes whenever the picture may have changed, so that caching is safe.
	Version string
	// Photo is the position among the draft's photos, from 1. It is 0 for a card or a video's cover.
	Photo int
}

func (p draftPage) isReady() bool { return len(p.Problems) == 0 && len(p.Undecided) == 0 }

func (p draftPage) CanPost() bool {
	return p.isReady() && !p.IsOnSite() && !p.IsDiscarded && p.JobID == ""
}

// CanReplaceJob reports whether publishing now would replace a job that awaits approval.
func (p draftPage) CanReplaceJob() bool {
	return p.isReady() && p.JobStatus == xhs.StatusAwaitingApproval
}

func (c *Console) latestRevision(ctx context.Context, id string) (drafts.Draft, error) {
	return c.account.Drafts.Get(ctx, drafts.AnyClient, id, drafts.LatestRevision)
}

func (c *Console) reviewWithoutPreviews(ctx context.Context, d drafts.Draft) (drafts.Review, error) {
	const maxPreviews, maxSide = 0, 0
	return c.account.Drafts.Review(ctx, draftPolicy, d, maxPreviews, maxSide)
}

func (c *Console) draft(v visit) (any, error) {
	ctx, service := v.Context(), c.account.Drafts
	d, err := c.latestRevision(ctx, v.FormValue("id"))
	if err != nil {
		return nil, err
	}
	review, err := c.reviewWithoutPreviews(ctx, d)
	content, checked := d.Document.Content, review.Checked
	page := draftPage{
		Draft:     d,
		Post:      checked.Post,
		Counts:    checked.Counts,
		Advice:    checked.Advice(review.Request),
		Undecided: content.UndecidedSections(),
		Form:      editableFields(d.Document),
		HasCards:  content.NeedsDrawing() && checked.Post.Article == nil,
		Themes:    cards.Themes,
	}
	if !d.IsOnSite() {
		// The page has buttons to keep or omit each undecided section of the source file, so it need not list them as a problem too.
		isAboutUndecided := func(p xhs.Problem) bool { return p.Field == "file" && page.Undecided != nil }
		page.Problems = slices.DeleteFunc(checked.Problems, isAboutUndecided)
	}
	page.HasVideo = checked.Post.Type == post.Video && len(checked.Files) > 0
	for i, file := range checked.Pictures() {
		shown := picture{Version: strconv.Itoa(d.LoadedRevision)}
		isPhoto := i >= review.Request.CardCount && checked.Cover == nil // The cards come before the photos.
		if isPhoto {
			shown = picture{Version: file.SHA256[:12] + content.Fit, Photo: i - review.Request.CardCount + 1}
		}
		page.Pictures = append(page.Pictures, shown)
	}
	if v.flash != nil {
		page.Link, _ = v.flash.payload.(phone.Link)
	}
	if page.Link.QR != nil {
		page.QRCode = pngURL(page.Link.QR)
	}
	var candidatesErr, figuresErr, jobErr error
	page.Candidates, candidatesErr = service.Candidates(ctx, d.Summary)
	page.Figures, figuresErr = service.Figures(ctx, d.Summary)
	page.FailedJob, jobErr = service.FailedJob(ctx, d.Summary)
	return page, cmp.Or(err, candidatesErr, figuresErr, jobErr)
}

// servePicture serves a small copy of a draft's picture, as it would be posted.
func (c *Console) servePicture(w http.ResponseWriter, r *http.Request) {
	index, _ := strconv.Atoi(r.PathValue("index"))
	d, err := c.latestRevision(r.Context(), r.PathValue("draft"))
	var shown xhs.Picture
	if err == nil {
		shown, err = c.account.Drafts.Picture(r.Context(), draftPolicy, d, index, maxPictureSide)
	}
	if err != nil {
		notFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "private, max-age=600")
	w.Header().Set("Content-Type", shown.MIME)
	_, _ = w.Write(shown.Data)
}

func (c *Console) serveVideo(w http.ResponseWriter, r *http.Request) {
	d, err := c.latestRevision(r.Context(), r.PathValue("draft"))
	var review drafts.Review
	if err == nil {
		review, err = c.reviewWithoutPreviews(r.Context(), d)
	}
	files := review.Checked.Files
	if err != nil || len(files) == 0 || files[0].Kind != media.Video {
		notFound(w, r)
		return
	}
	w.Header().Set("Content-Type", files[0].MIME)
	http.ServeFile(w, r, files[0].Path)
}
