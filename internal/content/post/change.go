package post

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

const imageLimit = 18

// RawEdit is an edit of a note as the caller gave it. An empty field leaves that part of the note unchanged.
type RawEdit struct {
	Title, Content, Tags string
	ClearTags            bool
	RemoveImages         []string
	Collection           string
	CreateCollection     bool
}

// Edit is a change to a note, in normalized form. As with [Post], its JSON is stored and hashed.
type Edit struct {
	Title string `json:"title,omitempty"`
	// Body is nil if the body is unchanged.
	Body *string `json:"body,omitempty"`
	// Topics replace the note's topics if ReplaceTopics is set, and otherwise are added after them.
	Topics        []string `json:"topics,omitempty"`
	ReplaceTopics bool     `json:"replaceTopics,omitempty"`
	// Remove holds the positions of the images to remove, counting from 1, in ascending order.
	Remove []int `json:"remove,omitempty"`
	// Collection is the name of the collection to put the note in.
	Collection       string `json:"collection,omitempty"`
	CreateCollection bool   `json:"createCollection,omitempty"`
}

// CheckEdit applies the rules that do not depend on the note being edited. [Edit.Apply] applies the others.
func CheckEdit(raw RawEdit) (Edit, []xhs.Problem, []messages.Text) {
	var r Report
	if raw.Title != "" {
		r.readTitle(tidy(raw.Title))
	}
	c := Edit{Title: r.Post.Title, ReplaceTopics: raw.ClearTags || raw.Tags != ""}
	if raw.Content != "" {
		if c.ReplaceTopics {
			// Text that was read from the site ends in the note's old topics, as #咖啡[话题]#. Those are the ones to replace.
			raw.Content, _ = CutTrailingTopics(raw.Content)
		}
		r.readBody(raw.Content, []string{raw.Tags})
		// In text copied from the site, an inline topic looks like #咖啡[话题]#.
		// An edit cannot insert an inline topic, so reduce it to the plain text #咖啡.
		c.Body = new(strings.ReplaceAll(r.Post.Body, topicSuffix+"#", ""))
	} else {
		r.readTopics(nil, []string{raw.Tags})
	}
	c.Topics = r.Post.Topics
	if raw.Tags != "" && raw.ClearTags {
		r.refuse("clear_tags", "cannot be used with tags; to replace the topics, give only tags")
	} else if raw.Tags != "" && len(c.Topics) == 0 {
		r.refuse("tags", "names no topic; to remove them all, give clear_tags")
	}
	for _, given := range raw.RemoveImages {
		if n, err := strconv.Atoi(strings.TrimSpace(given)); err != nil || n < 1 || n > imageLimit {
			r.refuse("remove_images", "%.20q is not the position of an image; count from 1 to %d", given, imageLimit)
		} else {
			c.Remove = append(c.Remove, n)
		}
	}
	slices.Sort(c.Remove)
	c.Remove = slices.Compact(c.Remove)
	r.readCollection(raw.Collection)
	r.readCreateCollection(raw.CreateCollection)
	c.Collection, c.CreateCollection = r.Post.Collection, r.Post.CreateCollection
	return c, r.Problems, r.Warnings
}

func (c Edit) IsZero() bool {
	return c.Title == "" && c.Body == nil && !c.ReplaceTopics && len(c.Remove) == 0 && c.Collection == ""
}

// Apply returns the note as it would be after the change. New images have no ids yet, so they count in Images but are not in Files.
func (c Edit) Apply(before xhs.NoteSnapshot, addedCount int) (xhs.NoteSnapshot, []xhs.Problem) {
	var r Report
	after := before
	after.Title = cmp.Or(c.Title, before.Title)
	if c.Body != nil {
		after.Content = *c.Body
	}
	if c.ReplaceTopics {
		after.Topics = append([]string{}, c.Topics...)
	} else if c.Topics != nil {
		after.Topics = r.removeRepeats("topics", slices.Concat(before.Topics, c.Topics))
	}
	if TextDiffers(before, after) {
		if n := len(after.Topics); n > topicLimit {
			r.refuse("content",
				"would give the note %d topics, counting its existing ones, but the limit is %d; give tags to replace them", n, topicLimit)
		}
		r.Post.Body, r.Post.Topics = after.Content, after.Topics
		r.countBody()
	}

	after.Collection = cmp.Or(c.Collection, before.Collection)
	if c.Collection != "" && before.Visibility == string(Private) {
		r.refuse("collection", "the site silently drops the collection of a private note; first change its visibility with %v",
			messages.SetVisibility)
	}

	after.Files = nil
	for i, file := range before.Files {
		if !slices.Contains(c.Remove, i+1) {
			after.Files = append(after.Files, file)
		}
	}
	after.Images = len(after.Files) + addedCount
	switch {
	case addedCount == 0 && len(c.Remove) == 0:
		// The images do not change.
	case before.Type == string(Video):
		r.refuse("note_id", "is a video, which has no images to add to or remove")
	case len(c.Remove) > 0 && slices.Max(c.Remove) > before.Images:
		r.refuse("remove_images", "names image %d, but the note's last image is number %d", slices.Max(c.Remove), before.Images)
	case after.Images == 0:
		r.refuse("remove_images", "would leave no image; keep one, or give add_media")
	case after.Images > imageLimit:
		r.refuse("add_media", "would give the note %d images, but the limit is %d; add fewer, or give remove_images",
			after.Images, imageLimit)
	}
	return after, r.Problems
}

// TextDiffers reports whether the body or the topics differ. If so, the edit must retype the whole text.
func TextDiffers(before, after xhs.NoteSnapshot) bool {
	return before.Content != after.Content || !slices.Equal(before.Topics, after.Topics)
}

// EditableFieldsDiffer reports whether two snapshots differ in anything that an edit can change.
func EditableFieldsDiffer(before, after xhs.NoteSnapshot) bool {
	return before.Title != after.Title || TextDiffers(before, after) || before.Images != after.Images || !SameImages(before, after) ||
		before.Collection != after.Collection
}

// SameImages reports whether a and b have the same images. It compares ids, since an image's URL can change.
func SameImages(a, b xhs.NoteSnapshot) bool {
	return slices.EqualFunc(a.Files, b.Files, func(a, b xhs.StoredImage) bool { return a.ID == b.ID })
}

// Rebased converts Remove from positions in atRequest, the note's images when the edit was requested, to positions in current.
// An image that is already gone is skipped.
func (c Edit) Rebased(atRequest, current []xhs.StoredImage) (Edit, []xhs.Problem) {
	var r Report
	positions := c.Remove
	c.Remove = nil
	for _, n := range positions {
		if n > len(atRequest) {
			r.refuse("remove_images", "names image %d, but the note's last image is number %d", n, len(atRequest))
		} else if i := slices.IndexFunc(current, func(image xhs.StoredImage) bool { return image.ID == atRequest[n-1].ID }); i >= 0 {
			c.Remove = append(c.Remove, i+1)
		}
	}
	slices.Sort(c.Remove)
	return c, r.Problems
}
