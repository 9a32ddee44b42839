package cards

import (
	"bytes"
	_ "embed"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/content/media"
)

//go:embed testdata/characters.js
var charactersScript browser.Script

type character struct {
	Text string
	Box  [4]int
}

// draftWithUniqueWords returns a draft in which every word is different, and each kind of block is longer than a card.
func draftWithUniqueWords() (draft, words string) {
	var all strings.Builder
	n := 0
	fill := func(times int, pattern string) string {
		parts := strings.Split(strings.Repeat(pattern, times), "@")
		for i := range len(parts) - 1 {
			n++
			word := fmt.Sprintf("第%d项", n)
			parts[i] += word
			all.WriteString(word)
		}
		return strings.Join(parts, "")
	}
	draft = strings.Join([]string{
		fill(1, "# @"), fill(45, "@，**@**。"), fill(1, "## @"), fill(7, "- @\n  - @\n"), fill(18, "> @\n"),
		fill(1, "|@|@|\n|-|-|\n") + fill(14, "|@|@|\n"), "```\n" + fill(14, "@ @ @ @ @ @ @ @ @\n") + "```",
		"![](<lake view.png>)", fill(1, "<@>"),
	}, "\n\n")
	return draft, all.String()
}

// testEveryCharacterShowsOnce reads each card's text from the page.
// It also checks the pixels, but only for the first theme, because decoding them is slow.
func testEveryCharacterShowsOnce(t *testing.T, r *Renderer) {
	for i, theme := range Themes {
		draft := sample(t, "short.md", theme)
		var want, got string
		draft.Markdown, want = draftWithUniqueWords()
		p, err := compose(t.Context(), draft, media.Rules{})
		check(t, err)
		check(t, r.inTab(t.Context(), func(tab *browser.Tab) error {
			l, err := layOut(t.Context(), tab, p)
			for card := range l.Cards {
				got += readCard(t, tab, card, i == 0)
			}
			return err
		}))
		if numbers := func(text string) []string { return strings.FieldsFunc(text, unicode.IsLetter) }; got != want {
			t.Errorf("%s shows other text (-want +got):\n%s", theme, cmp.Diff(numbers(want), numbers(got)))
		}
	}
}

// readCard returns a card's letters and digits, and checks that each is completely inside the margins.
func readCard(t *testing.T, tab *browser.Tab, index int, checkPixels bool) string {
	_, err := browser.Run[any](t.Context(), tab, script("page/scripts/show"), index)
	check(t, err)
	characters, err := browser.Run[[]character](t.Context(), tab, charactersScript, nil)
	check(t, err)
	if len(characters) == 0 {
		t.Errorf("card %d has no text", index+1)
	}
	var card image.Image
	if checkPixels {
		data, err := tab.ScreenshotPNG(t.Context())
		check(t, err)
		card, err = png.Decode(bytes.NewReader(data))
		check(t, err)
	}
	margins := image.Rect(76, 100, Width-76, Height-90)
	var text strings.Builder
	for _, c := range characters {
		text.WriteString(c.Text)
		if box := image.Rect(c.Box[0], c.Box[1], c.Box[2], c.Box[3]); !box.In(margins) || checkPixels && !hasInk(card, box) {
			t.Fatalf("card %d: %s at %v is cut off or not drawn", index+1, c.Text, box)
		}
	}
	return text.String()
}

// hasInk reports whether the box has both light and dark pixels.
func hasInk(card image.Image, box image.Rectangle) bool {
	darkest, lightest := uint32(0xffff), uint32(0)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			_, green, _, _ := card.At(x, y).RGBA()
			darkest, lightest = min(darkest, green), max(lightest, green)
			if lightest-darkest > 0x6000 {
				return true
			}
		}
	}
	return false
}
