package backup

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"xhs-mcp/internal/base/xhs"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// put writes post.md without keeping its earlier versions.
func put(t *testing.T, f *folder, text string) {
	t.Helper()
	_, err := f.putText(textFile{"post.md", figuresFile.losesContent}, []byte(text))
	check(t, err)
}

func openFolder(t *testing.T, title string) *folder {
	root, err := createAndOpenDir(t.TempDir())
	check(t, err)
	t.Cleanup(func() { root.Close() })
	return newFolder(root, xhs.OwnNote{Ref: xhs.Ref{ID: "ab12"}, Title: title, Time: time.Date(2027, 1, 31, 9, 0, 0, 0, xhs.Beijing)})
}

func expectFiles(t *testing.T, f *folder, want map[string]string) {
	t.Helper()
	entries, err := fs.ReadDir(f.root.FS(), f.dir)
	check(t, err)
	got := map[string]string{}
	for _, entry := range entries {
		if data, _ := f.root.ReadFile(f.path(entry.Name())); entry.Name() != recordName {
			got[entry.Name()] = string(data)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTitleIsSanitizedInFolderName(t *testing.T) {
	for title, want := range map[string]string{
		"../../a/b": " a b", "..": "", "CON": " CON", `C:\nul.txt. `: " C nul txt", "": "", "周末 ☕\n咖啡?": " 周末 咖啡",
	} {
		if got := openFolder(t, title).dir; got != "2027-01-31"+want+" ab12" {
			t.Errorf("%q is saved in %q", title, got)
		}
	}
}

func TestUserChangesAreNeverOverwritten(t *testing.T) {
	f := openFolder(t, "题")
	put(t, f, "one")
	put(t, f, "two")
	expectFiles(t, f, map[string]string{"post.md": "two"})

	check(t, f.root.WriteFile(f.path("post.md"), []byte("edited"), 0o600))
	check(t, f.root.WriteFile(f.path("01.webp"), []byte("theirs"), 0o600))
	check(t, os.Rename(filepath.Join(f.root.Name(), f.dir), filepath.Join(f.root.Name(), "renamed")))
	folders, err := findFolders(f.root)
	check(t, err)
	f = folders["ab12"]
	put(t, f, "two")
	expectFiles(t, f, map[string]string{"post.md": "edited", "01.webp": "theirs"})

	for _, version := range []string{"three", "four"} {
		put(t, f, version)
		check(t, f.putMedia("source", "01.webp", strings.NewReader("picture")))
	}
	expectFiles(t, f, map[string]string{"post.md": "edited", "post (2).md": "four", "01.webp": "theirs", "01 (2).webp": "picture"})

	check(t, f.root.Remove(f.path("post.md")))
	put(t, f, "five")
	if text, _ := f.uneditedPostText(); text != "five" || f.has("post (2).md") {
		t.Errorf("post.md is %q, or the outdated post (2).md still exists", text)
	}
}

func TestUnfinishedNoteIsSavedLast(t *testing.T) {
	unfinished, finished := openFolder(t, "多"), openFolder(t, "少")
	put(t, unfinished, "one")
	put(t, finished, "one")
	finished.Version = "earlier"
	first, second, last := openFolder(t, "新").saveOrder(), finished.saveOrder(), unfinished.saveOrder()
	if first >= second || second >= last {
		t.Errorf("new, changed and unfinished notes have the save order %d, %d and %d", first, second, last)
	}
}

func TestUnreadableFolderReturnsError(t *testing.T) {
	f := openFolder(t, "题")
	put(t, f, "一")
	check(t, f.root.Close()) // From now on every operation fails, as if the drive were disconnected.
	if _, err := f.putText(figuresFile, []byte("{}")); err == nil {
		t.Error("a new file was saved")
	}
	if _, err := f.putText(postFile, []byte("二")); err == nil {
		t.Error("an existing file was saved")
	}
}
