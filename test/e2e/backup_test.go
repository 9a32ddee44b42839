//go:build scenes

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"xhs-mcp/internal/sandbox"
)

var backupNoteCount = flag.Int("notes", 30, "how many notes the backup's account has")

func TestSceneBackup(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	site, dir := r.site, r.path("backup")
	const text = "**不是粗体** %%也不是注释%%\n\t\n2. 第二行"
	odd := site.AddOwnNote(
		sandbox.Note{
			Title:   "../CON/*题*",
			Desc:    text + " #甲[话题]# #乙[话题]#",
			Topics:  []string{"甲", "乙"},
			Images:  []string{"one", "two"},
			Privacy: sandbox.Private,
		},
	)
	comments := site.AddComments(odd.ID, 25)
	for i := len(site.OwnNotes()); i < *backupNoteCount; i++ {
		site.AddOwnNote(sandbox.Note{Title: []string{"..", "NUL", "a/b"}[i%3], Desc: fmt.Sprint("第", i)})
	}
	saved := func(pattern string) []string {
		paths, _ := filepath.Glob(filepath.Join(dir, pattern))
		return paths
	}
	opened := func() (n int) {
		for _, request := range site.Requests() {
			if strings.HasPrefix(request.Path, "/explore/") {
				n++
			}
		}
		return n
	}

	r.step("a backup completes after two kills and a budget stop", func(t *testing.T) {
		for round := 1; round <= 2; round++ {
			command := r.command("backup", dir)
			check(t, command.Start())
			for n := len(saved("*/post.md")) + 1; n <= round*(*backupNoteCount)/5; n++ {
				eventually(t, "another note is saved", func() bool { return len(saved("*/post.md")) >= n })
			}
			check(t, command.Process.Kill())
			if _ = command.Wait(); round == 2 {
				r.killDaemon()
			}
		}
		stopped := r.withEnv("XHS_BUDGETS=notes=3/d,reads=1000/m,reads=5000/d").run("backup", dir).fails("rate_limited", "notes are saved")
		contains(t, "the advice", stopped.get("next"), "backup "+dir)
		r.run("stop").ok()
		r.run("backup", dir).ok("notes", *backupNoteCount, "unopened", absent)
		equal(t, "folders", len(saved("*")), *backupNoteCount)
		for _, name := range []string{"post.md", "01.*", "comments.json", "figures.json"} {
			equal(t, name, len(saved("*/"+name)) >= *backupNoteCount, true)
		}
		equal(t, "stray files", len(saved("*/*(2)*"))+len(saved("*/.*.part")), 0)
		equal(t, "at most one note is opened again for each stop", opened() <= *backupNoteCount+3, true)
		var file struct{ Comments []struct{ ID string } }
		check(t, json.Unmarshal(readFiles(t, saved("*"+odd.ID+"/comments.json"))[0], &file))
		equal(t, "comments", len(file.Comments), len(comments))
	})

	r.step("a second run opens only the list", func(*testing.T) {
		r.expectPageLoads(1, func() {
			r.run("backup", dir).ok("saved", 0, "unchanged", *backupNoteCount, "notCompared", *backupNoteCount).warns("--reread")
		})
	})

	r.step("a saved file can be published as the same note", func(t *testing.T) {
		r.run("publish", "--file", saved("*" + odd.ID + "/post.md")[0], "--repeat-key", "again").ok()
		post := r.onlyPost(odd.Title)
		equal(t, "its text", strings.HasPrefix(post.Desc, text), true)
		equal(t, "the rest", fmt.Sprint(post.Topics, post.Privacy), fmt.Sprint(odd.Topics, odd.Privacy))
		expectUploads(t, post.Images, readFiles(t, saved("*"+odd.ID+"/0*"))...)
	})

	r.step("only a changed note is read again, and the user's edit is kept", func(t *testing.T) {
		r.run("usernote", "delete", "--last-published").ok()
		edited, before := saved("*" + odd.ID + "/post.md")[0], opened()
		check(t, os.WriteFile(edited, []byte("我改的"), 0o600))
		site.AddComments(odd.ID, 1)
		r.run("backup", dir).ok("saved", 1)
		equal(t, "notes opened", opened()-before, 1)
		equal(t, "the edited file", string(readFiles(t, []string{edited})[0]), "我改的")
	})
}

func TestSceneBackupOfAVideoWhoseCommentsFail(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	site, dir := r.site, r.path("backup")
	video := site.AddOwnNote(sandbox.Note{Title: "视频", Desc: "正文", Kind: sandbox.VideoNote})
	comments := site.AddComments(video.ID, 25)
	file := func(name string) []byte {
		paths, _ := filepath.Glob(filepath.Join(dir, "*"+video.ID, name))
		equal(t, "files named "+name, len(paths), 1)
		return readFiles(t, paths)[0]
	}
	var pages atomic.Int32
	site.SetBeforeHook(func(request sandbox.Request) {
		if request.Method == http.MethodGet && strings.HasSuffix(request.Path, "/comment/page") &&
			request.Query.Get("note_id") == video.ID &&
			pages.Add(1) == 2 {
			site.SetFaults(sandbox.Faults{Response: sandbox.ResponseNoteAbnormal, ResponsePath: "/comment/page"})
		} else if request.IsDocument {
			site.SetFaults(sandbox.Faults{})
		}
	})
	contains(t, "the failure", r.run("backup", dir).is("success", false).get("message"), video.ID)
	parseResult(t, string(file("comments.json"))).is("complete", false).has("comments.0")
	contains(t, "the post file", string(file("post.md")), "video.mp4", "01.")
	equal(t, "the video is there", len(file("video.mp4")) > 0, true)

	r.run("backup", dir).ok("saved", 1)
	equal(t, "comments", len(parseResult(t, string(file("comments.json"))).is("complete", true).column("comments", "id")), len(comments))
	file("video*.mp4")
}

func TestSceneBackupPublishesAsTheSameNote(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	site, dir := r.site, r.path("backup")
	due := time.Now().Add(7 * 24 * time.Hour).Truncate(time.Minute)
	notes := []sandbox.Note{
		{Title: "转义", Desc: `a\nb #不是话题`, Declaration: sandbox.DeclaredAI, Original: true, PostTime: due, Status: sandbox.Scheduled},
		{Title: "行内", Desc: "#早[话题]# 去#咖啡[话题]#店，#茶[话题]##水[话题]#\n\t\n好\n#手冲[话题]#", Topics: []string{"早", "咖啡", "茶", "水", "手冲"}},
		{Title: "只有行内", Desc: "去#公园[话题]#走走", Topics: []string{"公园"}, Declaration: sandbox.DeclaredFiction, Privacy: sandbox.Mutual},
		{Title: "只有话题", Desc: "#甲[话题]# #乙[话题]#", Topics: []string{"甲", "乙"}},
	}
	for i := range notes {
		notes[i].ID = site.AddOwnNote(notes[i]).ID
	}
	reposted := site.AddOwnNote(sandbox.Note{Title: "转载", Desc: "文", Declaration: sandbox.DeclaredRepost})
	r.run("backup", dir).ok("inexact.0.id", reposted.ID, "inexact.1.title", "", "inexact.2", absent)
	for _, note := range notes {
		files, _ := filepath.Glob(filepath.Join(dir, "*"+note.ID, "post.md"))
		if note.Status == sandbox.Scheduled {
			r.run("publish", "--file", files[0]).fails("invalid_input", "still on the site")
		}
		r.run("publish", "--file", files[0], "--repeat-key", "again").ok()
		got := r.onlyPost(note.Title)
		equal(t, "the text", strings.TrimRight(got.Desc, " "), note.Desc)
		equal(t, "the rest of "+note.Title, fmt.Sprint(got.Topics, got.Privacy, got.Declaration, got.Original, got.PostTime.Unix()),
			fmt.Sprint(note.Topics, note.Privacy, note.Declaration, note.Original, note.PostTime.Unix()))
	}
}
