package cards

import (
	"bytes"
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/image/font/gofont/goregular"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
)

func findBrowser(t testing.TB) string {
	home, _ := os.UserHomeDir()
	home = cmp.Or(os.Getenv("XHS_HOME"), filepath.Join(home, ".xhs-mcp"))
	program, err := browser.FindExecutable(os.Getenv("XHS_BROWSER_PATH"), filepath.Join(home, "browser"))
	check(t, err)
	return program
}

func newRenderer(t testing.TB, program string) *Renderer {
	profile := filepath.Join(t.TempDir(), "profile")
	r := New(Options{Path: program, Profile: profile, IdleTimeout: time.Minute, Log: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() { check(t, r.Close()) })
	return r
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sample(t testing.TB, name, theme string) Draft {
	dir, err := filepath.Abs("testdata")
	check(t, err)
	text, err := os.ReadFile(filepath.Join(dir, name))
	check(t, err)
	return Draft{Markdown: string(text), Style: Style{Theme: theme}, Dir: dir}
}

func expectError(t *testing.T, err error, kind xhs.ErrorKind, words ...string) {
	t.Helper()
	if !xhs.IsKind(err, kind) {
		t.Fatalf("got %v, want a failure of kind %s that says %q", err, kind, words)
	}
	e := xhs.AsError(err)
	for _, word := range words {
		if said := fmt.Sprint(e.Message, " ", e.Next); !strings.Contains(said, word) {
			t.Errorf("%q is not in: %s", word, said)
		}
	}
}

func TestRendering(t *testing.T) {
	r := newRenderer(t, findBrowser(t))
	render := func(d Draft) (Deck, error) { return r.Render(t.Context(), d, media.Rules{}) }

	t.Run("no text is lost, repeated or cut off", func(t *testing.T) { testEveryCharacterShowsOnce(t, r) })

	t.Run("covers", func(t *testing.T) { testCovers(t, r) })
	t.Run("typesetting", func(t *testing.T) { testTypesetting(t, r) })
	t.Run("style", func(t *testing.T) { testStyle(t, r) })

	t.Run("a draft gives the same bytes whatever came before", func(t *testing.T) {
		first, err := render(sample(t, "code.md", "night"))
		check(t, err)
		other := sample(t, "short.md", "bright")
		other.Style.Accent, other.Style.CSS = "red", writeTempFile(t, "own.css", "main { rotate: 1deg }")
		_, err = render(other)
		check(t, err)
		again, err := render(sample(t, "code.md", "night"))
		check(t, err)
		if len(first.Cards) < 3 || !slices.EqualFunc(first.Cards, again.Cards, bytes.Equal) {
			t.Errorf("%d cards, and then %d that differ", len(first.Cards), len(again.Cards))
		}
	})

	t.Run("counting agrees with rendering, each time", func(t *testing.T) {
		d := sample(t, "code.md", "paper")
		count, _, err := r.Count(t.Context(), d, media.Rules{})
		check(t, err)
		deck, err := render(d)
		check(t, err)
		expectEqual(t, "cards", count, len(deck.Cards))
		for range 2 {
			_, _, err := r.Count(t.Context(), Draft{Markdown: "私用 \U0010FFFD"}, media.Rules{})
			expectError(t, err, xhs.InvalidInput, "U+10FFFD")
		}
	})

	t.Run("breaks make no blank card", func(t *testing.T) {
		deck, err := render(Draft{Markdown: "---\n\n一\n\n---\n\n---\n\n二\n\n---\n"})
		check(t, err)
		if len(deck.Cards) != 2 || deck.Title != "" {
			t.Errorf("got %d cards titled %q, want 2 and no cover", len(deck.Cards), deck.Title)
		}
	})

	t.Run("what cannot be shown is refused", func(t *testing.T) {
		for words, text := range map[string]string{
			"needs 19 cards":   "# 封面\n" + strings.Repeat("一页\n\n---\n\n", 18),
			"table columns":    strings.Repeat("|列", 12) + "|\n" + strings.Repeat("|-", 12) + "|\n",
			"levels of":        strings.Repeat("> ", 14) + "深",
			"nothing to show":  "<!-- 待写 -->",
			"U+10FFFD":         "私用 \U0010FFFD",
			"larger than 128 ": strings.Repeat("字", 50_000),
		} {
			t.Run(words, func(t *testing.T) {
				_, err := render(Draft{Markdown: text})
				expectError(t, err, xhs.InvalidInput, words)
			})
		}
	})
}

func TestProblemsAreFoundTogetherWithoutABrowser(t *testing.T) {
	r := newRenderer(t, "no-such-browser")
	draft := sample(t, "long.md", "neon")
	draft.Markdown += "![](https://example.com/a.png) ![](gone.png) ![](short.md)"
	_, err := r.Render(t.Context(), draft, media.Rules{})
	expectError(
		t,
		err,
		xhs.InvalidInput,
		"paper, bright, night",
		`"https://example.com/a.png" is not a file`,
		"gone.png",
		"is not an image",
	)

	_, err = r.Render(t.Context(), sample(t, "long.md", ""), media.Rules{Restricted: true, Dirs: []string{t.TempDir()}})
	expectError(t, err, xhs.NotAllowed, "outside the folders")
}

// newRendererWithWrapper returns a renderer whose browser is started by the given shell command.
func newRendererWithWrapper(t *testing.T, command string) *Renderer {
	if runtime.GOOS != "linux" {
		t.Skip("needs a shell and fontconfig")
	}
	script := filepath.Join(t.TempDir(), "browser.sh")
	check(t, os.WriteFile(script, fmt.Appendf(nil, "#!/bin/sh\nbrowser='%s'\n%s\n", findBrowser(t), command), 0o700))
	return newRenderer(t, script)
}

// This test's browser has only a Latin font. Its wrapper script also removes the flag that blocks host names.
func TestRenderingWithoutFontsOrNetworkIsolation(t *testing.T) {
	dir := t.TempDir()
	fonts := filepath.Join(dir, "fonts.conf")
	check(t, os.WriteFile(filepath.Join(dir, "go.ttf"), goregular.TTF, 0o600))
	check(
		t,
		os.WriteFile(fonts, fmt.Appendf(nil, "<fontconfig><dir>%s</dir><cachedir>%s</cachedir></fontconfig>", dir, t.TempDir()), 0o600),
	)
	r := newRendererWithWrapper(
		t,
		fmt.Sprintf(`FONTCONFIG_FILE='%s' exec "$browser" "$@" '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'`, fonts),
	)

	t.Run("a missing font names the fix", func(t *testing.T) {
		_, err := r.Render(t.Context(), Draft{Markdown: "# 咖啡"}, media.Rules{})
		expectError(t, err, xhs.Unavailable, "no Chinese font", "fonts-noto-cjk")
		_, err = r.Render(t.Context(), Draft{Markdown: "Tea 🍵"}, media.Rules{})
		expectError(t, err, xhs.Unavailable, "no emoji font", "fonts-noto-color-emoji")
	})

	t.Run("formulas and display titles need no installed font", func(t *testing.T) {
		d := Draft{Title: "咖啡", Markdown: `$\oint_C \mathbb{R} \otimes \aleph$`, Style: Style{Font: "kuaile"}}
		_, err := r.draw(t.Context(), mustCompose(t, d), 0)
		check(t, err)
	})

	t.Run("a stylesheet that got past its check could neither run nor load", func(t *testing.T) {
		var requests atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
		defer server.Close()
		p := mustCompose(t, Draft{Markdown: "Text"})
		p.CSS = strings.ReplaceAll(
			`@import "URL"; @font-face { font-family: own; src: url(URL) } p { background: url(URL); font-family: own }
			</style><h6>escaped</h6><script>document.body.append(document.createElement("h6"))</script>`,
			"URL",
			server.URL,
		)
		inspect(t, r, p, func(v view) {
			_, err := captureCard(t.Context(), v.tab, 0)
			check(t, err)
			expectEqual(t, "elements made by the stylesheet", v.texts("h6, script"), nil)
		})
		expectEqual(t, "requests", requests.Load(), 0)
	})

	t.Run("markup that got past the parser could neither run nor load", func(t *testing.T) {
		var requests atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
		defer server.Close()
		check(t, r.browser.Use(t.Context(), "cards", func(tab *browser.Tab) error {
			_, err := layOut(
				t.Context(),
				tab,
				htmlPage{resolvedStyle: resolvedStyle{Theme: "paper"}, Body: `<p>Text</p><script>document.title = "ran"</script>`},
			)
			check(t, err)
			got, err := browser.Run[string](
				t.Context(),
				tab,
				`(url) => fetch(url, {mode: "no-cors"}).then(() => "loaded", () => document.title)`,
				server.URL,
			)
			if got != "" {
				t.Errorf("the page %s something", got)
			}
			check(t, err)
			expectError(t, tab.Navigate(t.Context(), server.URL), xhs.InvalidInput)
			return nil
		}))
		if n := requests.Load(); n > 0 {
			t.Errorf("the server got %d requests", n)
		}
	})
}
