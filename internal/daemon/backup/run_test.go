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
	f := newFixture(t)
	n := f.add("题", "旧文")
	n.comments = []xhs.Comment{comment("a", "会删掉")}
	f.backUp()
	n.comments = append(n.comments, comment("b", "留着"))
	f.backUp()
	f.expectFile(n, "comments*.json", "留着")
	f.expectFile(n, "post*.md", "旧文")

	n.text, n.comments = "新文", n.comments[1:]
	f.backUp()
	f.expectFile(n, "post.md", "新文")
	f.expectFile(n, "post.2*.md", "旧文")
	f.expectFile(n, "comments.2*.json", "会删掉")
	f.expectFile(n, "figures*.json", `"comments": 1`)

	n.text = "第三版"
	must(f.tryBackUp(withReread))
	if got := f.files(n, "post*.md"); len(got) != 3 {
		t.Errorf("two edits in a day leave %q", got)
	}
}

func TestPostFileIsCurrentAfterTheRecordIsLost(t *testing.T) {
	f := newFixture(t)
	n := f.add("题", "旧文")
	f.backUp()
	if err := os.Remove(f.path(n, ".backup.json")); err != nil {
		t.Fatal(err)
	}
	n.Title, n.text, n.Visibility = "新题", "新文", "private"
	f.backUp()
	if p := must(f.parsePostFile(n)); p.Body != "新文" || p.Visibility != post.Private || len(must(os.ReadDir(f.dir))) != 1 {
		t.Errorf("post.md is %+v, or the note has a second folder", p)
	}
	f.expectFile(n, "post.2*.md", "旧文")
	f.expectFile(n, "*.webp", fakeImage(n.Images[0]))
}

func TestDamagedFileIsFetchedAgain(t *testing.T) {
	for _, c := range []struct{ name, content string }{
		{"01.webp", ""}, {"01.webp", "RIFF"}, {"video.mp4", "\x00\x00"}, {"post.md", ""},
		{"post.md", "\x00\x00"}, {"comments.json", `{"comp`},
	} {
		f := newFixture(t)
		n, name := f.add("题", "文"), c.name
		n.Type = "video"
		f.backUp()
		original := f.files(n, name)[0]
		f.write(n, name, c.content)
		if got := f.backUp(); got.Saved != 1 || f.backUp().Unchanged != 1 {
			t.Errorf("with %q the result is %+v", c, got)
		}
		f.expectFile(n, name, original)
	}
}

func TestTextOnlyEditIsSavedOrReportedAsNotCompared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		for range 15 {
			f.add("题", "旧文")
		}
		f.backUp()
		for _, n := range f.notes {
			n.text = "新文"
		}
		expectCounts := func(saved, notCompared int) {
			t.Helper()
			f.openCount = 0
			got := f.backUp()
			if got.Saved != saved || got.Unchanged != 15-saved || got.NotCompared != notCompared || f.openCount != 15-notCompared ||
				!strings.Contains(got.Warnings[0].String(), "--reread") {
				t.Errorf("the backup opened %d notes and returned %+v", f.openCount, got)
			}
		}
		expectCounts(0, 15)
		time.Sleep(24 * time.Hour)
		expectCounts(10, 5)
		expectCounts(5, 10)
		for _, n := range f.notes {
			f.expectFile(n, "post.md", "新文")
		}

		time.Sleep(24 * time.Hour)
		f.beforeRead = overBudgetAfter(2)
		expectCounts(0, 13)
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

func TestNormalBackupFinishesInterruptedReread(t *testing.T) {
	f := newFixture(t)
	first, second := f.add("题", "旧文"), f.add("题", "旧文")
	f.backUp()
	first.text, second.text, f.beforeRead = "新文", "新文", overBudgetAfter(1)
	if _, err := f.tryBackUp(withReread); !xhs.IsKind(err, xhs.RateLimited) {
		t.Fatal(err)
	}
	f.beforeRead = overBudgetAfter(1)
	f.backUp()
	f.expectFile(first, "post.md", "新文")
	f.expectFile(second, "post.md", "新文")
}

func TestNoteIsSavedWhenItsLabelsCannotBeRead(t *testing.T) {
	f, tries := newFixture(t), 0
	for range 5 {
		f.add("题", "文")
	}
	f.beforeRead = func(read string) error {
		if read != "labels" {
			return nil
		}
		tries++
		return xhs.Errorf(xhs.SiteChanged, "another page")
	}
	if got := f.backUp(); got.Saved != 5 || len(got.Inexact) != 5 || tries != 3 {
		t.Errorf("after %d tries the backup returned %+v", tries, got)
	}
}

func TestPanicEndsOnlyTheBackup(t *testing.T) {
	for _, panicAt := range []string{"list", "note", "fetch https://video"} {
		f := newFixture(t)
		f.add("题", "文").Type = "video"
		f.beforeRead = func(read string) error {
			if strings.HasPrefix(read, panicAt) {
				panic("a bug")
			}
			return nil
		}
		if _, err := f.tryBackUp(withoutReread); err == nil || !strings.Contains(err.Error(), "a bug") || f.runner.Busy() {
			t.Errorf("a panic at %s gives %v", panicAt, err)
		}
	}
}

func TestFullDiskIsReported(t *testing.T) {
	f, tries := newFixture(t), 0
	f.add("题", "文")
	f.add("题", "文")
	f.beforeRead = func(read string) error {
		if !strings.HasPrefix(read, "fetch") {
			return nil
		}
		tries++
		return &fs.PathError{Op: "write", Path: f.dir, Err: syscall.ENOSPC}
	}
	_, err := f.tryBackUp(withoutReread)
	if e := xhs.AsError(err); e.Context.Reason != "disk_full" || !strings.HasPrefix(e.Next.String(), "Free some space") || tries != 1 {
		t.Errorf("after %d tries the backup returned %v", tries, e)
	}
}

// testdata/released is a note's folder as a released build wrote it in the sandbox.
func TestFolderFromReleasedBuildIsUpdatedWithoutLoss(t *testing.T) {
	f := newFixture(t)
	n := f.add("周末咖啡", "今天的手冲\n#咖啡[话题]# #手冲[话题]#")
	n.ID, n.Visibility, n.labels.Declaration = "6b36cbff00000000f668d949", "friends", post.AI
	n.Images = []string{"https://img.test/1040g9cc887fe7f9dbaba2e2cb6f4b5f3639195a",
		"https://img.test/1040ga8950d2719efff24f6214273a40b507f6a0"}
	released := os.DirFS("testdata/released")
	if err := os.CopyFS(filepath.Join(f.dir, "renamed "+n.ID), released); err != nil {
		t.Fatal(err)
	}
	if got := f.backUp(); got.Saved != 1 || f.backUp().Unchanged != 1 || len(must(os.ReadDir(f.dir))) != 1 {
		t.Errorf("the backup returned %+v, or made a second folder", got)
	}
	if p := must(f.parsePostFile(n)); p.Declaration != post.AI || p.Body != "今天的手冲" {
		t.Errorf("post.md is %+v", p)
	}
	for name, pattern := range map[string]string{"post.md": "post.2*.md", "01.webp": "01.2*.webp", "02.webp": "02.2*.webp",
		"comments.json": "comments*"} {
		f.expectFile(n, pattern, string(must(fs.ReadFile(released, name))))
	}
}

func TestUnopenedPrivateNoteIsRetriedNextDay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		n := f.add("题", "私密的文字")
		n.Visibility, n.unopenable = "private", true
		f.backUp()
		n.unopenable = false
		time.Sleep(24 * time.Hour)
		f.beforeRead = overBudgetAfter(0)
		if got := f.backUp(); len(got.Unopened) != 1 {
			t.Errorf("without a budget, the backup returned %+v", got)
		}
		f.beforeRead = overBudgetAfter(1)
		f.backUp()
		f.expectFile(n, "post.md", "私密的文字")
	})
}
