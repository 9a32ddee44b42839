package draft

import (
	"cmp"
	"context"
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/content/postfile"
)

// Request is a post that is ready to be checked: it has its caption and its cards (pictures of its text). All paths are absolute.
type Request struct {
	post.Draft
	// HasDrawnCover is set if a video's Cover is a card.
	HasDrawnCover bool
	// The first CardCount paths in Media are cards.
	Media                       []string
	CardCount                   int
	Cover, Fit, Mode, RepeatKey string
	KeepMetadata                bool
	// ExpectsMedia is set if the post names media or has cards, even if a problem has kept them out of Media.
	ExpectsMedia bool
	// HasAutomaticCaption is set if the caption was taken from the cards.
	HasAutomaticCaption bool
	FirstComment        string
	// TextInPictures is the text that is known to appear in the pictures, such as the words on the cards.
	TextInPictures string
	// Copies holds a stored draft's files, which are already checked. The keys are the values of Media and Cover.
	Copies map[string]media.File

	// Sections lists the parts of the post's source. Problems and Warnings come from parsing and from drawing.
	Sections []postfile.Section
	Problems []xhs.Problem
	Warnings []messages.Text

	// File is the path of the post file, if the post came from a file.
	File string
	// DraftID and Revision name the stored draft, if the post came from a draft.
	DraftID  string
	Revision int
	// Overrides names the options that the call gave in addition to the stored draft.
	Overrides []string
	// IsPosted is set if the stored draft has already been published as a note.
	IsPosted bool
	// BackupOfNote and BackupTitle are as in [Content].
	BackupOfNote, BackupTitle string
}

// drawnFiles returns the paths of the pictures that the program drew for the post.
func (r Request) drawnFiles() []string {
	return slices.Concat(r.Media[:r.CardCount], listIf(r.HasDrawnCover, r.Cover))
}

// Assembled is the daemon's reply to a terminal command that asked it to assemble a post.
type Assembled struct {
	Request Request `json:"request"`
}

// CardMode says whether a post's cards are drawn or only counted.
type CardMode bool

const (
	DrawCards CardMode = true
	// CountCards finds the number and the problems of a stored draft's cards. The result can be checked, but not shown or posted.
	CountCards CardMode = false
)

// NeedsDrawing reports whether the post has cards, or a cover that is drawn from its title. A post file that has only a title
// gets such a cover as its only picture.
func (c Content) NeedsDrawing() bool {
	if c.namesMedia() {
		return c.Markdown != "" || c.asksForCover()
	}
	isFileWithTitle := c.ParseReport != nil && c.Title != "" && c.postType() == post.Image
	return c.CardText() != "" || c.asksForCover() || isFileWithTitle
}

// Request returns the post without cards. For a stored draft, or if the content needs drawing, use [Service.Assemble] instead.
func (c Content) Request() Request {
	caption, warnings := c.caption()
	r := Request{
		Draft: post.Draft{
			Type: cmp.Or(c.Type, string(c.postType())), Title: c.Title, Content: caption, Tags: []string{c.Tags},
			Options: c.Options, Verbatim: c.Verbatim,
		},
		Media: c.Media, Cover: c.Cover, Fit: c.Fit, Mode: c.Mode, RepeatKey: c.RepeatKey, KeepMetadata: c.keepsMetadata(),
		FirstComment: c.FirstComment, Problems: c.Unreadable, Warnings: warnings,
		BackupOfNote: c.BackupOfNote, BackupTitle: c.BackupTitle,
		HasAutomaticCaption: caption != c.Text,
		ExpectsMedia:        c.NeedsDrawing() || c.Markdown != "" || c.hasUnreadable("media_paths"),
	}
	if c.postType() == post.Article {
		r.Article = c.Markdown
	}
	if c.ParseReport != nil {
		r.Sections, r.File = c.ParseReport.Sections, c.ParseReport.Source.Path
		r.Problems = slices.Concat(c.ParseReport.Problems, r.Problems)
	}
	return r
}

// Assemble returns the post with its cards, or with only a drawn cover. Invalid content is reported in the request's Problems.
// draftID is empty unless the content is a stored draft.
func (s *Service) Assemble(ctx context.Context, policy config.Policy, draftID string, c Content, cardMode CardMode) (Request, error) {
	r := c.Request()
	if c.Copies != nil {
		r.Copies, r.File = s.withFullPaths(c.Copies), ""
		if r.KeepMetadata {
			r.KeepMetadata, r.Warnings = false, append(r.Warnings, metadataNotKeptWarning)
		}
	}
	if c.postType() == post.Article {
		return c.assembleArticle(r, MediaRules(s.config, policy)), nil
	}
	isVideo := c.postType() == post.Video
	if isVideo && c.Markdown != "" {
		r.Problems = append(r.Problems, cardsInVideoProblem(c))
		return r, nil
	}
	hasUnreadableCardFile := slices.ContainsFunc([]string{"markdown", "cover_image", "css"}, c.hasUnreadable)
	if !c.NeedsDrawing() || hasUnreadableCardFile {
		return r, nil
	}

	scratch := rand.Text()
	defer s.RemoveJobMedia(scratch)
	toDraw := c.cardsToDraw()
	if toDraw.Markdown == "" && len(toDraw.Style.CoverImages) == 0 {
		toDraw.Style.CoverImages = s.coverPhotos(ctx, policy, r, toDraw.Style.MaxCoverPhotos(), scratch)
		for _, path := range toDraw.Style.CoverImages {
			toDraw.Copies[path] = path // The photo is the program's own copy, so the media rules must not apply to it.
		}
	}
	files, warnings, err := s.cardFiles(ctx, policy, s.cardsFolder(draftID), toDraw, r.Copies, cardMode)
	if xhs.IsKind(err, xhs.InvalidInput) && len(xhs.AsError(err).Context.Problems) > 0 {
		r.Problems = slices.Concat(r.Problems, xhs.AsError(err).Context.Problems)
		return r, nil
	}
	if err != nil {
		return r, err
	}

	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
		if r.Copies != nil {
			r.Copies[file.Path] = file
		}
	}
	if isVideo {
		r.Cover, r.HasDrawnCover = paths[0], true
		if c.Cover != "" && len(c.Style.CoverImages) > 0 {
			warnings = append(warnings,
				messages.New("cover is not used, because cover_image gives the cover's picture. Give only one of them."))
		}
	} else {
		r.Media, r.CardCount = slices.Concat(paths, r.Media), len(paths)
	}
	r.TextInPictures = strings.Join([]string{c.CoverText, c.Subtitle, c.Style.Author, plainText(toDraw.Markdown)}, "\n")
	r.Warnings = slices.Concat(r.Warnings, warnings)
	return r, nil
}

func cardsInVideoProblem(c Content) xhs.Problem {
	if len(c.Media) == 0 {
		return xhs.Problemf("media_paths", "is missing; name the video")
	}
	return xhs.Problemf("markdown", "is the text of cards, which a video note cannot have; give the caption as content, and clear markdown")
}

// cardsToDraw returns the renderer's input: a cover and cards, or only a cover.
func (c Content) cardsToDraw() cards.Draft {
	d := cards.Draft{
		Markdown: c.CardText(), Title: c.coverTitle(), Subtitle: c.Subtitle, Style: c.Style, Dir: c.Dir, Copies: map[string]string{},
	}
	if d.Title == "" && c.asksForCover() {
		// post.Check reports the missing title. With a dummy title, the other cover settings can be checked.
		d.Title = "…"
	}
	return d
}

// coverPhotos returns the paths of the post's first photos. A drawn cover shows them if cover_image is not set.
// A photo that cannot be read is left out; [Checked.withMedia] reports it later.
func (s *Service) coverPhotos(ctx context.Context, policy config.Policy, r Request, limit int, scratch string) (paths []string) {
	sources := r.Media
	if post.ParseType(r.Type) == post.Video {
		sources = listIf(r.Cover != "", r.Cover)
	}
	sources = sources[:min(len(sources), limit)]
	var files []media.File
	if r.Copies != nil {
		files = copiesOf(r.Copies, sources)
	} else if len(sources) > 0 {
		dir := filepath.Join(s.config.JobMediaDir(), scratch)
		files = media.Gather(ctx, "media_paths", media.Image, sources, dir, MediaRules(s.config, policy)).Files
	}
	for _, file := range files[:min(len(files), limit)] {
		paths = append(paths, file.Path)
	}
	return paths
}
