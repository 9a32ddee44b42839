//go:build scenes

package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"xhs-mcp/internal/sandbox"
)

func TestSceneLibrary(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site := r.connect(), r.site
	var ids []string

	r.step("a brief page is short, and its ids open the notes", func(t *testing.T) {
		page := c.call("xhs_search_note", args{"keyword": "露营", "brief": true, "covers": 2}).ok("count", 20)
		ids = page.column("feeds", "id")
		if utf8.RuneCountInString(page.text) > 4200 || strings.Contains(page.text, "http") || strings.Contains(page.text, "oken") {
			t.Errorf("the page is %s", page.text)
		}
		t.Log(utf8.RuneCountInString(page.text), "characters")
		equal(t, "covers", len(page.images), 2)
		site.AddComment(ids[3], sandbox.Comment{Content: "帐篷漏水吗 quokka"})
		for _, id := range ids {
			c.call("xhs_get_note_detail", args{"feed_id": id}).ok("fromLibrary", absent)
		}
		c.call("xhs_get_comments", args{"feed_id": ids[3], "limit": 100, "replies": true, "brief": true}).ok().has("comments.0.text")
	})

	r.step("after a stop, questions cost no browser and no request", func(t *testing.T) {
		r.run("stop").ok()
		browsers, requests := len(r.launchedBrowserPIDs()), len(site.Requests())
		note, _ := site.Note(ids[3])
		for _, word := range []string{"漏", "漏水", "QUOKKA"} {
			c.call("xhs_search_library", args{"query": word}).
				ok("count", 1, "results.0.kind", "comment", "results.0.noteId", note.ID, "results.0.title", note.Title)
		}
		hits := r.run("library", "search", note.Title, "--kind", "note").ok()
		equal(t, "the note is found by its title", slices.Contains(hits.column("results", "id"), note.ID), true)
		equal(
			t,
			"notes",
			countDistinct(columnOfPages(c.allPages("xhs_search_library", args{"kind": "note", "limit": 7}), "results", "id")),
			20,
		)
		c.call("xhs_get_note_detail", args{"feed_id": note.ID, "max_age": 3600}).
			ok("fromLibrary", true, "detail.note.desc", note.Desc).
			has("seenAt")
		r.run("library", "stats").ok("notes", 20, "ownNotes", 0, "listedNotes", 0, "lists", 1)
		r.run("library", "forget", note.ID).ok()
		c.call("xhs_search_library", args{"query": "漏水"}).ok("results", "[]")
		equal(t, "browsers and requests", [2]int{len(r.launchedBrowserPIDs()), len(site.Requests())}, [2]int{browsers, requests})
	})

	r.step("a write makes the saved copy of its note stale", func(*testing.T) {
		c.callAndWait("xhs_like", args{"feed_id": ids[0]}).ok()
		c.call("xhs_get_note_detail", args{"feed_id": ids[0], "max_age": 3600}).
			ok("fromLibrary", absent, "detail.note.interactInfo.liked", true)
	})

	r.step("a client keeps no more than its setting allows", func(*testing.T) {
		r.run("library", "forget", "--all").ok()
		own := site.AddOwnNote(sandbox.Note{Title: "自己的"})
		own, _ = site.Note(own.ID)
		for _, setting := range []string{"off", "own"} {
			r.run("library", "stats").ok("notes", 0)
			for _, note := range []string{ids[1], own.URL()} {
				r.withEnv("XHS_LIBRARY="+setting).run("note-detail", note).ok()
			}
		}
		c.call("xhs_search_library", nil).ok("count", 1, "results.0.id", own.ID, "results.0.mine", true)
	})

	r.step("another user sees none of it", func(*testing.T) {
		r.run("import-cookies", r.writeFile("other.json", cookieFile(site.NewSession(site.OtherAccount())))).ok()
		c.call("xhs_search_library", nil).ok("count", 0)
	})
}

func TestSceneAForgottenCommentIsInNoFile(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	own := r.site.AddOwnNote(sandbox.Note{Title: "自己的", Desc: "正文"})
	comment := r.site.AddComment(own.ID, sandbox.Comment{Content: "quokka"})
	holding := func() (files []string) {
		check(t, filepath.WalkDir(r.home, func(path string, _ fs.DirEntry, _ error) error {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("quokka")) {
				files = append(files, strings.TrimPrefix(path, r.home))
			}
			return nil
		}))
		return files
	}
	contains(t, "the inbox", r.run("inbox").stdout, "quokka")
	r.run("note-detail", own.ID).ok()
	r.run("stop").ok()
	contains(t, "the files that hold it", strings.Join(holding(), " "), "account.db.copy", "library")
	r.run("library", "forget", comment.ID).ok()
	equal(t, "the files that still hold it", strings.Join(holding(), " "), "")
}

func TestSceneWhyANoteDidWell(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site := r.connect(), r.site
	read := site.AddOwnNote(sandbox.Note{Title: "看的人多", Views: 1000, Likes: 900, Topics: []string{"茶"}})
	unread := site.AddOwnNote(sandbox.Note{Title: "看的人少", Views: 3})

	r.step("one note", func(*testing.T) {
		c.call("xhs_get_analytics", args{"report": "note", "note_id": read.ID}).
			ok("note.views", 1000, "note.sources.0.name", "首页推荐", "note.sources.0.percent", 61.4, "note.finish5sRate", absent, "note.city.0.percent", 0.6).
			has("note.clickRate")
		c.call("xhs_get_analytics", args{"note_id": unread.ID}).
			ok("note.views", 3, "note.clickRate", absent, "note.sources", absent).
			warns("观看数不足")
		c.call("xhs_get_analytics", args{"note_id": site.Samples().Image.ID}).fails("not_found")
	})

	r.step("the audience", func(*testing.T) {
		c.call("xhs_get_analytics", args{"report": "audience"}).
			ok("audience.peakHour", sandbox.PeakHour, "audience.gender.0.percent", 71.5, "warnings", absent)
		site.AddActivity(read.ID, sandbox.Activity{Followers: -1250})
		c.call("xhs_get_analytics", args{"report": "audience", "days": 30}).
			ok("audience.peakHour", sandbox.PeakHour-1, "audience.gender", absent).
			warns("at least 50")
	})

	r.step("insights come from saved data, without deleted notes", func(t *testing.T) {
		c.call("xhs_get_analytics", args{"report": "insights"}).ok("insights.notes", 2, "insights.best", absent).warns("Only 1 notes")
		c.call("xhs_get_analytics", args{"report": "notes", "limit": 100, "brief": true}).ok().has("notes.0.views")
		c.call("xhs_get_user_notes", args{"limit": 100, "brief": true}).ok().has("data.0.day")
		pages := r.pageLoads() // The last page may still be loading its pictures.
		c.call("xhs_get_analytics", args{"report": "insights"}).ok("insights.best.items.0.id", read.ID).has("insights.byType.0.notes")
		equal(t, "pages", r.pageLoads(), pages)
		c.callAndWait("xhs_delete_note", args{"note_id": read.ID}).ok()
		equal(
			t,
			"the deleted note counts",
			strings.Contains(c.call("xhs_get_analytics", args{"report": "insights", "limit": 100}).ok().text, read.ID),
			false,
		)
	})

	r.step("ideas make no search", func(t *testing.T) {
		c.call("xhs_get_ideas", args{"keyword": "露营"}).ok("suggestions.0", "露营推荐", "topics", absent)
		c.call("xhs_get_ideas", nil).ok("suggestions.1", "一人食", "topics.0.category", "美食", "topics.0.views", 10_000_000)
		equal(t, "searches", site.CountRequests("POST", "/search/notes"), 0)
	})
}
