package creator

import (
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/xhs"
)

// MatchPost returns the note that a post with an unknown outcome created, if exactly one matches. claimed excludes the
// notes of other jobs. Without byTime, only a note with the post's own image matches.
func MatchPost(notes []xhs.OwnNote, title string, intent xhs.Intent, claimed func(id string) bool, byTime bool) (xhs.OwnNote, bool) {
	candidates := slices.DeleteFunc(slices.Clone(notes), func(note xhs.OwnNote) bool {
		return squeeze(note.Title) != squeeze(title) || claimed(note.ID)
	})
	ours := func(note xhs.OwnNote) bool {
		return len(note.Images) > 0 && slices.ContainsFunc(intent.FileIDs, func(id string) bool {
			return len(id) > 8 && strings.Contains(note.Images[0], id)
		})
	}
	fresh := func(note xhs.OwnNote) bool {
		made, _ := xhs.IDTime(note.ID)
		// The listed time, which is rounded down to the minute, confirms the id's.
		return byTime && !made.Before(intent.SiteTime) && made.Sub(intent.SiteTime) < time.Hour &&
			!note.Time.Before(intent.SiteTime.Truncate(time.Minute))
	}
	for _, matches := range []func(xhs.OwnNote) bool{ours, fresh} {
		if found := slices.DeleteFunc(slices.Clone(candidates), func(note xhs.OwnNote) bool { return !matches(note) }); len(found) == 1 {
			return found[0], true
		}
	}
	return xhs.OwnNote{}, false
}
