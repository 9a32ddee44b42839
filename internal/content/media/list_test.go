package media

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSplitList(t *testing.T) {
	const cdn = "https://a.example/a.jpg?x=resize,w_100/format,webp"
	wrapped := "data:image/png;base64," + strings.Repeat("A", 76) + "\r\n/AA="
	existing := write(t.TempDir(), "周末, 咖啡.png", nil)
	for text, want := range map[string][]string{
		" ,\n":                              nil,
		"a.jpg,b.jpg， c d.jpg\r\ne.jpg,":    {"a.jpg", "b.jpg", "c d.jpg", "e.jpg"},
		`"a,b.jpg",c.jpg`:                   {`"a,b.jpg"`, "c.jpg"},
		cdn + ",":                           {cdn},
		"http://a.example/a.JPG,pics/b.png": {"http://a.example/a.JPG", "pics/b.png"},
		"http://a.example/a.jpg,w_1":        {"http://a.example/a.jpg,w_1"},
		cdn + ", b.jpg":                     {cdn, "b.jpg"},
		cdn + "\nb.jpg":                     {cdn, "b.jpg"},
		"data:image/jpeg;base64,/9j/,b.jpg": {"data:image/jpeg;base64,/9j/", "b.jpg"},
		wrapped + "\n/pics":                 {wrapped, "/pics"},
		existing:                            {existing},
		existing + "\r\nb.jpg":              {existing, "b.jpg"},
	} {
		if got := SplitList(text, func(name string) bool { return Rules{}.CanOpen(Absolute(name, "")) }); !slices.Equal(got, want) {
			t.Errorf("SplitList(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestSplitListUndoesJoining(t *testing.T) {
	source := rapid.SampledFrom([]string{
		"https://a.example/w_1,h_2/a.jpg", "HTTP://a.example/?a=1,2", "data:image/jpeg;base64,/9j/4A==", "data:,a,b",
		"/pics/周末 1.png", "./a.png", "../a.png", "~/a.png", `C:\pics\a.png`, "file:///a.png", `"a,b.png"`,
	})
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(source).Draw(t, "sources")
		text := strings.Join(want, rapid.SampledFrom([]string{",", "，", ", ", "\n", ",\r\n"}).Draw(t, "separator"))
		if got := SplitList(text, nil); !slices.Equal(got, want) {
			t.Fatalf("SplitList(%q) = %q", text, got)
		}
	})
}

func FuzzSplitList(f *testing.F) {
	f.Add("a.jpg,“b，c.png”\nhttps://a.example/w_1,h_2/a.jpg, data:image/png;base64,/9j/,file:///~/%zz")
	f.Fuzz(func(t *testing.T, text string) {
		for _, item := range SplitList(text, nil) {
			if item == "" || !strings.Contains(text, item) {
				t.Errorf("%q is not an item of the text", item)
			}
			label(Absolute(item, "/"))
		}
	})
}
