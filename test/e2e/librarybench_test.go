//go:build bench

package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// randomNote returns a note with a title, 200 characters of text and some comments. Some characters are far more common than others,
// as in real text. One note in five is about 咖啡, and one in a hundred about 露营.
func randomNote(random *rand.Rand, n, comments int) []xhs.LibraryItem {
	common := rand.NewZipf(random, 1.1, 8, 3000)
	text := func(length int) string {
		var text strings.Builder
		for range length {
			text.WriteRune('一' + rune(common.Uint64()))
		}
		return text.String()
	}
	id := fmt.Sprintf("%024x", n)
	note := xhs.Note{NoteID: id, Title: text(14), Desc: text(200)}
	if n%5 == 0 {
		note.Desc += "咖啡"
	}
	if n%100 == 0 {
		note.Title += "露营"
	}
	entries := []xhs.LibraryItem{{
		ID: id, Kind: xhs.NoteItem, NoteID: id, Title: note.Title, Text: note.Desc, Author: text(5),
		Likes: xhs.DisplayedCount(fmt.Sprint(random.IntN(9999))), SeenAt: time.Now(), Copy: &xhs.SavedNote{Note: note},
	}}
	for i := range comments {
		entries = append(
			entries,
			xhs.LibraryItem{
				ID:     fmt.Sprint(id, i),
				Kind:   xhs.CommentItem,
				NoteID: id,
				Title:  note.Title,
				Text:   text(20),
				SeenAt: time.Now(),
			},
		)
	}
	return entries
}

// BenchmarkLibrary reports two ratios: a library search to a site search, and saving a note to reading it.
func BenchmarkLibrary(b *testing.B) {
	r, _ := newSlowRig(b)
	c, random, made := r.connect(), rand.New(rand.NewPCG(1, 2)), 0
	libraries := store.NewLibraries(r.accountFile("library"))
	library, note := libraries.Of(r.site.Account().UserID), r.site.Samples().Image
	c.timeCall("xhs_auth_status", nil)
	for _, size := range []int{10_000, 100_000} {
		r.run("stop")
		for made < size {
			var entries []xhs.LibraryItem
			for range 1000 {
				entries, made = append(entries, randomNote(random, made, 1)...), made+1
			}
			check(b, library.Save(b.Context(), entries...))
		}
		b.Run(fmt.Sprint(size, "/keep"), func(b *testing.B) {
			compareWithBaseline(b, 15, 0.05, func(int) time.Duration {
				made++
				entries := randomNote(random, made, 15)
				return timed(func() { check(b, library.Save(b.Context(), entries...)) })
			}, func(int) time.Duration { return c.timeCall("xhs_get_note_detail", args{"feed_id": note.URL()}) })
		})
		check(b, libraries.Close())
		for _, query := range []string{"露营", "咖啡", "茶 咖啡", "咖"} {
			b.Run(fmt.Sprint(size, "/", query), func(b *testing.B) {
				compareWithBaseline(b, 15, 0.2, func(int) time.Duration { return c.timeCall("xhs_search_library", args{"query": query}) },
					func(int) time.Duration { return c.timeCall("xhs_search_note", args{"keyword": "tea", "limit": 15}) })
				b.ReportMetric(r.memoryMB(r.daemonPID(), "VmHWM"), "daemon-peak-MB")
			})
		}
	}
}
