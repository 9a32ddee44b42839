package creator

import (
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/xhs"
)

// minFileIDLength keeps a short id from matching an image's URL by chance.
const minFileIDLength = 9

// MatchPost looks for the note that a post created, when the site's response was lost. Exactly one note must match.
// The note must have the title, and must not belong to another post (isClaimed). It is then recognised by its first image,
// which the post must have uploaded, or else, if allowByTime is set, by having been created within an hour after the submission.
func MatchPost(notes []xhs.OwnNote, title string, intent xhs.Intent, isClaimed func(id string) bool, allowByTime bool) (xhs.OwnNote, bool) {
	candidates := slices.DeleteFunc(slices.Clone(notes), func(note xhs.OwnNote) bool {
		return !equalCollapsed(note.Title, title) || isClaimed(note.ID)
	})
	hasUploadedImage := func(note xhs.OwnNote) bool {
		return len(note.Images) > 0 && slices.ContainsFunc(intent.FileIDs, func(id string) bool {
			return len(id) >= minFileIDLength && strings.Contains(note.Images[0], id)
		})
	}
	isFromSubmitTime := func(note xhs.OwnNote) bool {
		createdAt, _ := xhs.IDTime(note.ID)
		// Neither the time in the id nor the listed time may be before the submission. The listed time is rounded down to the minute.
		return allowByTime && !createdAt.Before(intent.SiteTime) && createdAt.Sub(intent.SiteTime) < time.Hour &&
			!note.Time.Before(intent.SiteTime.Truncate(time.Minute))
	}
	for _, matches := range []func(xhs.OwnNote) bool{hasUploadedImage, isFromSubmitTime} {
		if found := slices.DeleteFunc(slices.Clone(candidates), func(note xhs.OwnNote) bool { return !matches(note) }); len(found) == 1 {
			return found[0], true
		}
	}
	return xhs.OwnNote{}, false
}
