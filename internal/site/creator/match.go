package creator

import (
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/xhs"
)

// MatchPost finds the note created by a post whose outcome is unknown, if exactly one note matches. isClaimed excludes notes
// that belong to other jobs. If allowByTime is false, a note matches only if its first image is one that the post uploaded.
func MatchPost(notes []xhs.OwnNote, title string, intent xhs.Intent, isClaimed func(id string) bool, allowByTime bool) (xhs.OwnNote, bool) {
	candidates := slices.DeleteFunc(slices.Clone(notes), func(note xhs.OwnNote) bool {
		return xhs.CollapseSpaces(note.Title) != xhs.CollapseSpaces(title) || isClaimed(note.ID)
	})
	hasUploadedImage := func(note xhs.OwnNote) bool {
		return len(note.Images) > 0 && slices.ContainsFunc(intent.FileIDs, func(id string) bool {
			return len(id) > 8 && strings.Contains(note.Images[0], id)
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
