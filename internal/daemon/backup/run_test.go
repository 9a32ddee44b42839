package backup_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

func comment(id, text string) xhs.Comment {
	return xhs.Comment{SingleComment: xhs.SingleComment{ID: id, Content: text}}
}

func TestEarlierVersionsAreKept(t *testing.T) {
	r := newRig(t)
	n := r.add("题", "旧文")
	n.comments = []xhs.Comment{comment("a", "会删掉")}
	r.backUp()
	n.comments = append(n.comments, comment("b", "留着"))
	r.backUp()
	r.expect(n, "comments*.json", "留着")
	r.expect(n, "post*.md", "旧文")

	n.text, n.comments = "新文", n.comments[1:]
	r.backUp()
	r.expect(n, "post.md", "新文")
	r.expect(n, "post.2*.md", "旧文")
	r.expect(n, "comments.2*.json", "会删掉")
	r.expect(n, "figures*.json", `"comments": 1`)

	n.text = "第三版"
	must(r.try(true))
	if got := r.files(n, "post*.md"); len(got) != 3 {
		t.Errorf("two edits in a day leave %q", got)
	}
}

func TestPostFileIsCurrentAfterTheRecordIsLost(t *testing.T) {
	r := newRig(t)
	n := r.add("题", "旧文")
	r.backUp()
	if err := os.Remove(r.path(n, ".backup.json")); err != nil {
		t.Fatal(err)
	}
	n.Title, n.text, n.Visibility = "新题", "新文", "private"
	r.backUp()
	if p := must(r.republished(n)); p.Body != "新文" || p.Visibility != post.Private || len(must(os.ReadDir(r.dir))) != 1 {
		t.Errorf("post.md is %+v, or the note has a second folder", p)
	}
	r.expect(n, "post.2*.md", "旧文")
	r.expect(n, "*.webp", picture(n.Images[0]))
}

func TestADamagedFileIsFetchedAgain(t *testing.T) {
	for _, c := range [][2]string{
		{"01.webp", ""}, {"01.webp", "RIFF"}, {"video.mp4", "\x00\x00"}, {"post.md", ""}, {"post.md", "\x00\x00"}, {"comments.json", `{"comp`},
	} {
		r := newRig(t)
		n, name := r.add("题", "文"), c[0]
		n.Type = "video"
		r.backUp()
		whole := r.files(n, name)[0]
		r.write(n, name, c[1])
		if got := r.backUp(); got.Saved != 1 || r.backUp().Unchanged != 1 {
			t.Errorf("with %q the result is %+v", c, got)
		}
		r.expect(n, name, whole)
	}
}

func TestAnEditOfTheTextAloneIsFoundOrAdmitted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		for range 15 {
			r.add("题", "旧文")
		}
		r.backUp()
		for _, n := range r.notes {
			n.text = "新文"
		}
		expect := func(saved, notCompared int) {
			t.Helper()
			r.opened = 0
			got := r.backUp()
			if got.Saved != saved || got.Unchanged != 15-saved || got.NotCompared != notCompared || r.opened != 15-notCompared ||
				!strings.Contains(got.Warnings[0].String(), "--reread") {
				t.Errorf("it opened %d notes, and gives %+v", r.opened, got)
			}
		}
		expect(0, 15)
		time.Sleep(24 * time.Hour)
		expect(10, 5)
		expect(5, 10)
		for _, n := range r.notes {
			r.expect(n, "post.md", "新文")
		}

		time.Sleep(24 * time.Hour)
		r.before = overBudgetAfter(2)
		expect(0, 13)
	})
}

func overBudgetAfter(notes int) func(string) error {
	return func(read string) error {
		if read != "note" {
			return nil
		}
		notes--
		if notes < 0 {
			return xhs.Errorf(xhs.RateLimited, "spent").Because(xhs.ReasonBudget)
		}
		return nil
	}
}

func TestAPlainBackupFinishesARereading(t *testing.T) {
	r := newRig(t)
	first, second := r.add("题", "旧文"), r.add("题", "旧文")
	r.backUp()
	first.text, second.text, r.before = "新文", "新文", overBudgetAfter(1)
	if _, err := r.try(true); !xhs.IsKind(err, xhs.RateLimited) {
		t.Fatal(err)
	}
	r.before = overBudgetAfter(1)
	r.backUp()
	r.expect(first, "post.md", "新文")
	r.expect(second, "post.md", "新文")
}

func TestANoteIsSavedWithoutALabelThatCannotBeRead(t *testing.T) {
	r, tries := newRig(t), 0
	for range 5 {
		r.add("题", "文")
	}
	r.before = func(read string) error {
		if read != "labels" {
			return nil
		}
		tries++
		return xhs.Errorf(xhs.SiteChanged, "another page")
	}
	if got := r.backUp(); got.Saved != 5 || len(got.Inexact) != 5 || tries != 3 {
		t.Errorf("after %d tries it gives %+v", tries, got)
	}
}

func TestAPanicEndsOnlyTheBackup(t *testing.T) {
	for _, at := range []string{"list", "note", "fetch https://video"} {
		r := newRig(t)
		r.add("题", "文").Type = "video"
		r.before = func(read string) error {
			if strings.HasPrefix(read, at) {
				panic("a bug")
			}
			return nil
		}
		if _, err := r.try(false); err == nil || !strings.Contains(err.Error(), "a bug") || r.runner.Busy() {
			t.Errorf("a panic at %s gives %v", at, err)
		}
	}
}

func TestAFullDiskIsNamed(t *testing.T) {
	r, tries := newRig(t), 0
	r.add("题", "文")
	r.add("题", "文")
	r.before = func(read string) error {
		if !strings.HasPrefix(read, "fetch") {
			return nil
		}
		tries++
		return &fs.PathError{Op: "write", Path: r.dir, Err: syscall.ENOSPC}
	}
	_, err := r.try(false)
	if e := xhs.AsError(err); e.Context.Reason != "disk_full" || !strings.HasPrefix(e.Next.String(), "Free some space") || tries != 1 {
		t.Errorf("after %d tries it gives %v", tries, e)
	}
}

// testdata/released is a note's folder as a released build wrote it in the sandbox.
func TestAReleasedFolderIsContinuedWithoutLoss(t *testing.T) {
	r := newRig(t)
	n := r.add("周末咖啡", "今天的手冲\n#咖啡[话题]# #手冲[话题]#")
	n.ID, n.Visibility, n.labels.Declaration = "6b36cbff00000000f668d949", "friends", post.AI
	n.Images = []string{"https://img.test/1040g9cc887fe7f9dbaba2e2cb6f4b5f3639195a",
		"https://img.test/1040ga8950d2719efff24f6214273a40b507f6a0"}
	released := os.DirFS("testdata/released")
	if err := os.CopyFS(filepath.Join(r.dir, "renamed "+n.ID), released); err != nil {
		t.Fatal(err)
	}
	if got := r.backUp(); got.Saved != 1 || r.backUp().Unchanged != 1 || len(must(os.ReadDir(r.dir))) != 1 {
		t.Errorf("it gives %+v, or makes a second folder", got)
	}
	if p := must(r.republished(n)); p.Declaration != post.AI || p.Body != "今天的手冲" {
		t.Errorf("post.md is %+v", p)
	}
	for name, now := range map[string]string{"post.md": "post.2*.md", "01.webp": "01.2*.webp", "02.webp": "02.2*.webp",
		"comments.json": "comments*"} {
		r.expect(n, now, string(must(fs.ReadFile(released, name))))
	}
}

func TestAPrivateNoteThatDidNotOpenIsTriedAgainTheNextDay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		n := r.add("题", "私密的文字")
		n.Visibility, n.closed = "private", true
		r.backUp()
		n.closed = false
		time.Sleep(24 * time.Hour)
		r.before = overBudgetAfter(0)
		if got := r.backUp(); len(got.Unopened) != 1 {
			t.Errorf("without a budget, it gives %+v", got)
		}
		r.before = overBudgetAfter(1)
		r.backUp()
		r.expect(n, "post.md", "私密的文字")
	})
}
