package backup

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/content/postfile"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/site/creator"
)

// postFile is the note as Markdown that can be published again. All of its earlier versions are kept.
var postFile = textFile{name: "post.md", losesContent: func(_, _ []byte) bool { return true }}

// savePost saves a note's media and its post file, and reports whether that file changed.
func (r *run) savePost(ctx context.Context, f *folder, note xhs.Note, listed xhs.OwnNote) (changed bool, err error) {
	if err := r.saveMedia(ctx, f, note); err != nil {
		return false, err
	}
	if err := r.readLabels(ctx, f, note, listed); err != nil {
		return false, err
	}
	wasArticle, err := r.reads.WasArticle(ctx, listed.ID)
	if err != nil {
		return false, err
	}
	labels := cmp.Or(f.Labels, new(creator.Labels))
	postNote := postfile.Note{
		ID: listed.ID, Type: post.Image, Title: note.Title, Text: textOf(note), Declaration: labels.Declaration, Original: labels.Original,
	}
	postNote.Visibility, postNote.ScheduledAt = visibilityOf(listed)
	var hasAllMentions bool
	postNote.Mentions, hasAllMentions = mentionsOf(note)
	for _, image := range note.ImageList {
		postNote.MediaPaths = append(postNote.MediaPaths, f.Media[mediaKey(image.URLDefault)])
	}
	if note.Video != nil {
		postNote.Type = post.Video
		postNote.Cover = cmp.Or(postNote.MediaPaths...) // A video's first image is its cover.
		postNote.MediaPaths = []string{f.Media[mediaKey(note.Video.URL)]}
	}
	text, problems := postfile.Format(postNote)
	earlier, _ := f.uneditedPostText()
	name, err := f.putText(postFile, []byte(text))

	f.Problems = nil
	for _, problem := range problems {
		f.Problems = append(f.Problems, messages.New("It cannot be published as it is: %s %s.", problem.Field, problem.Message))
	}
	if wasArticle {
		f.Problems = append(f.Problems, messages.New("It is a long article, but the site gives only its pages as pictures. "+
			"post.md publishes them as an image note."))
	} else if creator.MayBeArticle(note) {
		f.Problems = append(f.Problems, messages.New("It may be a long article, judging by the size of its pictures. "+
			"post.md publishes them as an image note."))
	}
	if slices.ContainsFunc(note.ImageList, func(image xhs.Image) bool { return image.VideoURL != "" }) {
		f.Problems = append(f.Problems, messages.New("It has live photos, which post.md publishes as still pictures."))
	}
	if !hasAllMentions {
		f.Problems = append(f.Problems, messages.New("One of its mentions could not be matched to a user, and is saved as plain text."))
	}
	hasCurrentLabels := f.Labels != nil && f.EditedAt == note.LastUpdateTime
	if !hasCurrentLabels {
		f.Problems = append(f.Problems, messages.New("Its content declaration could not be read. "+
			"Add declaration to the file if the note has one."))
	} else if labels.HasOtherDeclaration {
		f.Problems = append(f.Problems, messages.New("Its content declaration is one that only the app can set."))
	}
	if name != postFile.name {
		f.Problems = append(f.Problems, messages.New("You have edited post.md, so the note as it is now is in %s.", name))
	}
	return text != earlier && earlier != "", err
}

// uneditedPostText returns the text of the first post file that the user has not edited.
func (f *folder) uneditedPostText() (text string, found bool) {
	// Try post.md, and then each numbered version that the record lists.
	for n := 1; n == 1 || f.Files[numberedName(postFile.name, n)] != nil; n++ {
		name := numberedName(postFile.name, n)
		if data, err := f.root.ReadFile(f.path(name)); err == nil && f.isIntact(name) {
			return string(data), true
		}
	}
	return "", false
}

// updateVisibility updates the visibility in the post file of a note that the site no longer opens.
// Otherwise, publishing the file could show the note to people who cannot see it now.
func (f *folder) updateVisibility(listed xhs.OwnNote) error {
	text, found := f.uneditedPostText()
	if !found {
		return nil
	}
	visibility, scheduledAt := visibilityOf(listed)
	_, err := f.putText(postFile, []byte(postfile.WithVisibility(text, visibility, scheduledAt)))
	return err
}

// visibilityOf returns a note's visibility and scheduled time. If post.md cannot express either exactly, the result is private.
func visibilityOf(listed xhs.OwnNote) (visibility post.Visibility, scheduledAt time.Time) {
	visibility = post.Visibility(listed.Visibility)
	isTimeUnknown := listed.Review == xhs.Scheduled && listed.ScheduledAt.IsZero()
	if isTimeUnknown || (visibility != post.Public && visibility != post.Friends) {
		visibility = post.Private
	}
	// Ignore a time in the past: the site's list still shows the scheduled time after the note is published.
	if listed.ScheduledAt.After(time.Now()) {
		scheduledAt = listed.ScheduledAt
	}
	return visibility, scheduledAt
}

// textOf returns a note's text, followed by any of the note's topics that are not already in the text.
func textOf(note xhs.Note) string {
	text, topicsInText := note.Desc, post.ReadSiteText(note.Desc).Topics
	for _, name := range note.Topics() {
		if name != "" && !slices.Contains(topicsInText, name) && !strings.ContainsAny(name, "#\n") {
			text += " " + post.MarkTopic(name)
		}
	}
	return text
}

// mentionsOf returns the ids of the users whom a note mentions, in the order of its text.
// It leaves out a user who has no id, or whose current nickname is not in the text. isComplete is then false.
func mentionsOf(note xhs.Note) (ids []string, isComplete bool) {
	var users []post.Mention
	isComplete = true
	for _, user := range note.AtUserList {
		mention := post.Mention{User: user.UserID, Nickname: user.Nickname}
		if mention.User == "" || mention.Nickname == "" {
			isComplete = false
		} else if !slices.Contains(users, mention) {
			users = append(users, mention)
		}
	}
	placed, missing := post.FindMentions(note.Desc, users)
	for _, mention := range placed {
		ids = append(ids, mention.User)
	}
	return ids, isComplete && len(missing) == 0
}

func (r *run) saveMedia(ctx context.Context, f *folder, note xhs.Note) error {
	failedPart, err := r.reads.SaveMedia(ctx, note, func(address string) reads.Saver {
		if name := f.Media[mediaKey(address)]; name != "" && f.isIntact(name) {
			f.markCurrent(name)
			return nil // The file is already saved, so skip it.
		}
		return func(name string, content io.Reader) error { return f.putMedia(mediaKey(address), name, content) }
	})
	if err == nil {
		return nil
	}
	e := xhs.AsError(err)
	e.Message = messages.New("%s was not saved: %v", failedPart, e.Message)
	return e
}

// readLabels reads a note's declarations into f.Labels. This costs a page load, so it is skipped if the note's edit time is unchanged.
// Most failures are ignored, because the rest of the note is still worth saving.
func (r *run) readLabels(ctx context.Context, f *folder, note xhs.Note, listed xhs.OwnNote) error {
	isUpToDate := f.Labels != nil && !f.NeedsReread && note.LastUpdateTime != 0 && note.LastUpdateTime == f.EditedAt
	hasGivenUp := r.labelFailures == maxFailuresInARow
	if isUpToDate || hasGivenUp {
		return nil
	}
	labels, err := retryOnBudget(ctx, r, func() (creator.Labels, error) { return r.reads.Labels(ctx, listed) })
	switch {
	case err == nil:
		f.Labels, f.EditedAt, r.labelFailures = &labels, note.LastUpdateTime, 0
	case endsBackup(ctx, err):
		return err
	default:
		r.labelFailures++
	}
	return nil
}
