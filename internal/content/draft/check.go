package draft

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/files"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

// Mode says whether a post is submitted, only filled in, or left for the user to submit.
type Mode string

const (
	Publish  Mode = "publish"
	DryRun   Mode = "dry_run"
	HandOver Mode = "hand_over"
)

func parseMode(given string) Mode {
	name := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(given)))
	return cmp.Or(Mode(name), Publish)
}

// NoMediaMessage is the error message for a post that has text but no pictures.
var NoMediaMessage = messages.New("is required; a text with no pictures can become cards: give it as markdown instead, "+
	"or store it with %v", messages.SaveDraft)

// Checked is the result of checking a post and its media.
type Checked struct {
	post.Report
	Mode  Mode
	Fit   media.Fit
	Files []media.File
	Cover *media.File
	// Identities has one hash for each of Files. The hashes help to detect a repeated post.
	Identities []string
	// failedSources holds the paths and URLs of the media that failed their checks.
	failedSources []string
}

// Check applies every publishing rule without contacting the site. It also returns up to maxPreviews previews of the
// pictures as they would be published, each at most maxSide pixels wide and high.
func (s *Service) Check(
	ctx context.Context, policy config.Policy, request Request, maxPreviews, maxSide int,
) (Checked, []xhs.Picture, error) {
	scratch := rand.Text()
	defer s.RemoveJobMedia(scratch)
	rules := MediaRules(s.config, policy)
	rules.CheckOnly, rules.PreviewCount = true, maxPreviews
	c, err := s.CheckText(request).withMedia(ctx, request, rules, filepath.Join(s.config.JobMediaDir(), scratch))
	return c, c.previews(maxPreviews, maxSide), err
}

// Pictures returns the post's images, or a video's cover.
func (c Checked) Pictures() []media.File {
	switch {
	case c.Cover != nil:
		return []media.File{*c.Cover}
	case c.Post.Type == post.Video:
		return nil
	}
	return c.Files
}

// previews returns small copies of the first pictures. It stops at a failure, so that each preview keeps its picture's position.
func (c Checked) previews(limit, maxSide int) (pictures []xhs.Picture) {
	shown := c.Pictures()
	for _, file := range shown[:min(limit, len(shown))] {
		data, _ := os.ReadFile(file.Path) // If the read fails, Shrink fails too.
		picture, err := media.Shrink(data, maxSide)
		if err != nil {
			break
		}
		pictures = append(pictures, picture)
	}
	return pictures
}

// CheckText applies the rules that need no media file, including the rules about the mode.
func (s *Service) CheckText(request Request) Checked {
	c := checkPost(request)
	c.Mode = parseMode(request.Mode)
	switch c.Mode {
	case Publish, DryRun:
	case HandOver:
		if !s.hasWindow() {
			c.Problems = append(c.Problems, xhs.Problemf("mode",
				"hand_over needs a browser window that the user can see, and this one is headless; "+
					"use dry_run or publish, or set XHS_HEADLESS=false where there is a display"))
		}
	default:
		c.Problems = append(c.Problems, xhs.Problemf("mode", "must be publish, dry_run or hand_over, not %.40q", request.Mode))
	}
	return c
}

// checkPost is like [Service.CheckText], but ignores the mode.
func checkPost(request Request) Checked {
	request.HasCover = request.Cover != ""
	c := Checked{Report: post.Check(request.Draft, time.Now())}
	// Prefer the parser's problem. For example, a file with two titles gets no title, and "is required" would mislead.
	if hasProblemOf("title", request.Problems) {
		c.Problems = withoutProblemsOf("title", c.Problems)
	}
	c.Problems, c.Warnings = slices.Concat(request.Problems, c.Problems), slices.Concat(request.Warnings, c.Warnings)
	var isKnownFit bool
	c.Fit, isKnownFit = media.ParseFit(request.Fit)
	if !isKnownFit {
		c.Problems = append(c.Problems, xhs.Problemf("fit", "must be none, pad or crop, not %.40q", request.Fit))
	} else if c.Fit != media.NoFit && c.Post.Type == post.Video && !request.HasCover {
		c.Problems = append(c.Problems, xhs.Problemf("fit", "is for images and a video's cover, and cannot change a video; leave it out"))
	}
	return c
}

// CheckAndCopyMedia checks the request's media and adds them to c. The copies go to dir, inside the job media folder.
func (s *Service) CheckAndCopyMedia(ctx context.Context, c Checked, request Request, policy config.Policy, dir string) (Checked, error) {
	c, err := c.withMedia(ctx, request, MediaRules(s.config, policy), filepath.Join(s.config.JobMediaDir(), dir))
	return s.withFileHashes(c), err
}

// CheckStored is like [Service.CheckAndCopyMedia] for a stored draft. It takes the files as they are, and copies nothing.
func (s *Service) CheckStored(request Request) Checked {
	c := s.CheckText(request)
	c.Files = copiesOf(request.Copies, request.Media)
	if cover, hasCover := request.Copies[request.Cover]; hasCover {
		c.Cover = &cover
	}
	return s.withFileHashes(c)
}

func (s *Service) withFileHashes(c Checked) Checked {
	for _, file := range c.Files {
		c.Identities = append(c.Identities, file.Identity())
	}
	c.Identities = s.cardIndex().originalHashes(c.Identities)
	return c
}

// withMedia checks the request's media and video cover, and returns c with their files and problems added. Any copies go to dir.
func (c Checked) withMedia(ctx context.Context, request Request, rules media.Rules, dir string) (Checked, error) {
	rules.KeepMetadata, rules.Fit, rules.OwnFiles = request.KeepMetadata, c.Fit, request.drawnFiles()
	gather := func(field string, kind media.Kind, sources []string) []media.File {
		var batch media.Batch
		if request.Copies != nil {
			batch = gatherCopies(ctx, field, kind, copiesOf(request.Copies, sources), filepath.Join(dir, field), rules)
		} else {
			batch = media.Gather(ctx, field, kind, sources, filepath.Join(dir, field), rules)
		}
		c.Problems, c.Warnings = slices.Concat(c.Problems, batch.Problems), slices.Concat(c.Warnings, batch.Warnings)
		c.failedSources = slices.Concat(c.failedSources, batch.Failed)
		return batch.Files
	}
	switch {
	case c.Post.Type == "":
		// The type is invalid, so the kind of media is unknown.
	case c.Post.Type == post.Article && len(request.Media) == 0:
		// An article needs no pictures.
	case c.Post.Type == post.Article:
		rules.PathsOnly = true
		c.Files = gather("markdown", media.Image, request.Media)
		if len(c.Files) > len(request.Media) { // A folder gave several files.
			c.Problems = append(c.Problems, folderAsImageProblem)
		}
	case len(request.Media) == 0 && len(request.Problems) > 0 && request.ExpectsMedia:
		// request.Problems already explains why there is no media.
	case len(request.Media) == 0 && c.Post.Type == post.Image:
		problem := xhs.Problem{Field: "media_paths", Message: NoMediaMessage}
		if request.DraftID != "" {
			problem.Message = messages.New("is missing; add a photo or a video, or write a text, which becomes cards")
		}
		c.Problems = append(c.Problems, problem)
	default:
		c.Files = gather("media_paths", mediaKind(c.Post.Type), request.Media)
	}
	hasWrongImageCount := len(media.CheckCount("media_paths", media.Image, len(c.Files))) > 0
	if request.CardCount > 0 && hasWrongImageCount {
		c.Warnings = append(c.Warnings, messages.New("The first %d of the images are the cover and the cards.", request.CardCount))
	}
	// The warning about mixed shapes names images by position, so it is skipped if any image failed.
	if c.Post.Type == post.Image && c.failedSources == nil && c.Fit == media.NoFit {
		c.Warnings = slices.Concat(c.Warnings, media.MixedShapeWarnings(c.Files))
	}
	if request.Cover != "" && c.Post.Type == post.Video {
		if covers := gather("cover", media.Image, []string{request.Cover}); len(covers) > 1 {
			c.Problems = append(c.Problems, xhs.Problemf("cover", "names %d images; give one", len(covers)))
		} else if len(covers) == 1 {
			c.Cover = &covers[0]
		}
	}
	return c, ctx.Err()
}

// MediaRules returns the rules that limit the sources of a call's media.
func MediaRules(c *config.Config, policy config.Policy) media.Rules {
	rules := media.Rules{
		Restricted: policy.MediaRestricted, Dirs: policy.MediaDirs, Uploads: files.Store(c.UploadStoreDir(policy.ClientID)),
		Network: c.NetworkPolicy(policy), Private: c.AccountsDirs(), Cache: media.Cache(c.ConvertedPhotosDir()),
	}
	if policy.ClientID != "" {
		// An API client may not read the output folders. It gets its own cards and downloads from its upload store.
		rules.OutsideAdvice = messages.New("ask the user to allow its folder, with this API client's --media-dirs " +
			"and in XHS_MEDIA_DIRS if that is set")
		return rules
	}
	rules.Dirs = slices.Concat(rules.Dirs, c.OutputFolders())
	if policy.IsConsole {
		rules.OutsideAdvice = messages.New("the console cannot read the computer's files, so add this picture with %v", messages.SaveDraft)
	}
	return rules
}

// OnlyScheduleInvalid reports whether the only problem is a scheduled time that the site would not accept now.
func (c Checked) OnlyScheduleInvalid() bool {
	scheduleProblems := post.CheckSchedule(c.Post.ScheduledAt, time.Now())
	return len(c.Problems) == 1 && len(scheduleProblems) == 1 && c.Problems[0].Field == scheduleProblems[0].Field
}

// Err combines the problems into one error, or returns nil if there are none.
// The details keep the JSON keys of the Node.js version of xhs-mcp.
func (c Checked) Err() error {
	if len(c.Problems) == 0 {
		return nil
	}
	e := xhs.Invalid(c.Problems...)
	details := &e.Context
	if c.Post.Type == "" || c.Counts.Body > c.Counts.BodyLimit {
		details.Reason = xhs.ReasonMalformedCall // With this reason, the error gets none of the Node.js version's error codes.
	}
	if c.Counts.Title > c.Counts.TitleLimit {
		details.Title, details.Suggestion = messages.Shorten(c.Post.Title), "Shorten the title."
		const columnsPerCharacter = 2 // The width of a Chinese character.
		details.Width, details.MaxWidth = columnsPerCharacter*c.Counts.Title, columnsPerCharacter*c.Counts.TitleLimit
		details.TitleDetails = &xhs.TitleDetails{
			TitleLength:  utf8.RuneCountInString(c.Post.Title),
			DisplayWidth: details.Width, MaxDisplayWidth: details.MaxWidth, Exceeded: details.Width - details.MaxWidth,
		}
	}
	for _, source := range c.failedSources {
		source = messages.Shorten(source)
		if strings.Contains(source, "://") {
			details.FailedURLs = append(details.FailedURLs, source)
			details.TotalCount = len(c.Files) + len(c.failedSources)
			details.FailedCount, details.SuccessCount = len(c.failedSources), new(len(c.Files))
		} else if details.Path == "" {
			details.Path, details.Suggestion = source, "Give a supported file, by its path on the machine that runs xhs-mcp."
		}
	}
	return e
}
