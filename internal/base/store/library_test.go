package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"xhs-mcp/internal/base/xhs"
)

func openLibraries(t *testing.T) *Libraries {
	l := NewLibraries(t.TempDir())
	t.Cleanup(func() { l.Close() })
	return l
}

func noteItem(id, title, text string, likes xhs.DisplayedCount) xhs.LibraryItem {
	return xhs.LibraryItem{
		ID:       id,
		Kind:     xhs.NoteItem,
		NoteID:   id,
		AuthorID: "by " + id,
		Title:    title,
		Text:     text,
		Likes:    likes,
		SeenAt:   time.Now(),
	}
}

func commentItem(id, noteID, text string) xhs.LibraryItem {
	return xhs.LibraryItem{ID: id, Kind: xhs.CommentItem, NoteID: noteID, AuthorID: "by " + id, Title: "露营", Text: text, SeenAt: time.Now()}
}

func saveItems(t *testing.T, library Library, entries ...xhs.LibraryItem) {
	t.Helper()
	if err := library.Save(t.Context(), entries...); err != nil {
		t.Fatal(err)
	}
}

func searchIDs(t *testing.T, library Library, q xhs.LibraryQuery) string {
	var ids []string
	for _, e := range must(library.Search(t.Context(), q, 0, 1000)) {
		ids = append(ids, e.ID)
	}
	return strings.Join(ids, " ")
}

func TestLibrarySearch(t *testing.T) {
	libraries := openLibraries(t)
	library, own := libraries.Of("me"), noteItem("own", "我的茶", "C++ 和 iPhone15 ☕️", "")
	own.Mine = true
	saveItems(t, library, noteItem("a", "旧题", "旧文", "1"))
	saveItems(
		t,
		library,
		noteItem("a", "露营装备", "带了 Coffee，露。营地很好", "9"),
		noteItem("b", "周末", "去露营喝茶 OR not", "1.2万"),
		own,
		commentItem("c", "a", "求茶具链接"),
	)
	for text, want := range map[string]string{
		"露营": "a b", "茶": "own b c", "露营装备": "a", "露营 茶": "b", "露营，茶": "b", `"露营"`: "a b", "ＣＯＦＦ": "a",
		"co": "", "c++": "own", "15": "own", "☕": "own",
		"旧": "", "露营地": "", "OR": "b", "露营 OR 链接": "", "title:周末": "", `"`: "", "*": "", "NEAR(": "", "%": "", "": "b a c own",
	} {
		if got := searchIDs(t, library, xhs.LibraryQuery{Text: text, Sort: xhs.ByRelevance}); got != want {
			t.Errorf("%s found %q, want %q", text, got, want)
		}
	}
	for want, q := range map[string]xhs.LibraryQuery{
		"b a": {Text: "露营", Sort: "likes"}, "c": {Text: "茶", Kind: xhs.CommentItem}, "own": {Text: "茶", Mine: true},
	} {
		if got := searchIDs(t, library, q); got != want {
			t.Errorf("%+v found %q, want %q", q, got, want)
		}
	}
	if got := searchIDs(t, libraries.Of("other"), xhs.LibraryQuery{Text: "露营"}); got != "" || exists(libraries.Of("other").path) {
		t.Errorf("another user found %q, or the search created a library file", got)
	}
}

func TestSearchMatchesAnySubstring(t *testing.T) {
	library := openLibraries(t).Of("me")
	piece := rapid.SampledFrom(
		[]string{"露", "营", "茶", "の", "😀", "*", "(", ")", ":", "'", "-", "^", "\\", "{", "+", "%", "_", "。", "AND)", "é!", "42#"},
	)
	rapid.Check(t, func(rt *rapid.T) {
		pieces := rapid.SliceOfN(piece, 1, 8).Draw(rt, "text")
		from := rapid.IntRange(0, len(pieces)-1).Draw(rt, "from")
		part := strings.Join(pieces[from:rapid.IntRange(from+1, len(pieces)).Draw(rt, "to")], "")
		saveItems(t, library, noteItem("a", "", strings.Repeat("长", 200)+strings.Join(pieces, ""), ""))
		hits := must(library.Search(t.Context(), xhs.LibraryQuery{Text: part}, 0, 1))
		if len(hits) != 1 || !strings.Contains(hits[0].Snippet, part) {
			rt.Fatalf("%q found %+v", part, hits)
		}
	})
}

func TestForgetErasesTextFromLibraryFile(t *testing.T) {
	libraries := openLibraries(t)
	library := libraries.Of("me")
	inbox := openTempStore(t).InboxOf("me")
	for i := range 50 {
		saveItems(t, library, noteItem(fmt.Sprint(i), "其他", strings.Repeat("别的", 100), ""))
		if i%20 == 0 {
			saveItems(t, library, noteItem("a", "zebra", "鑫鑫", ""), commentItem("c", "a", "quokka"), commentItem("d", "0", "narwhal"))
		}
	}
	onDisk := func(text string) bool {
		for _, path := range must(filepath.Glob(filepath.Join(libraries.dir, "*"))) {
			if bytes.Contains(must(os.ReadFile(path)), []byte(text)) {
				return true
			}
		}
		return false
	}
	if !onDisk("quokka") || must(Forget(t.Context(), library, inbox, "a")) != 2 || must(Forget(t.Context(), library, inbox, "by d")) != 1 {
		t.Error("the text was not on disk, or Forget returned a wrong count")
	}
	for _, text := range []string{"zebra", "鑫", "uokka", "arwhal"} {
		if onDisk(text) {
			t.Errorf("%s is still on the disk", text)
		}
	}
	if stats := must(library.Stats(t.Context())); stats.Notes != 50 || stats.Comments != 0 || library.remove() != nil || onDisk("别的") {
		t.Errorf("the stats are %+v, or removing the library left text on disk", stats)
	}
}

func TestFullLibraryEvictsOldestNotesOfOtherUsers(t *testing.T) {
	libraries := openLibraries(t)
	library, entries := libraries.Of("me"), []xhs.LibraryItem{commentItem("c", "1", "")}
	for i := range evictionBatch + 2 {
		e := noteItem(fmt.Sprint(i), "", "", "")
		e.Mine, e.SeenAt = i == 0, time.Unix(int64(i), 0)
		entries = append(entries, e)
	}
	saveItems(t, library, entries...)
	libraries.maxBytes = 1
	saveItems(t, library, noteItem("new", "", "", ""))
	if got, want := searchIDs(t, library, xhs.LibraryQuery{Sort: "recent"}), fmt.Sprint("new ", evictionBatch+1, " 0"); got != want {
		t.Errorf("%q is left, want %q", got, want)
	}
}

func TestDamagedLibraryCanBeRecreated(t *testing.T) {
	library := openLibraries(t).Of("me")
	if err := os.WriteFile(library.path, bytes.Repeat([]byte("x"), 9000), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := library.Search(t.Context(), xhs.LibraryQuery{}, 0, 1); xhs.ReasonOf(err) != "library_damaged" || library.remove() != nil {
		t.Fatal(err)
	}
	saveItems(t, library, noteItem("a", "", "", ""))
}
