package cards

import (
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/content/media"
)

// ninePages is a cover and eight full pages of text.
var ninePages = "# 在家做手冲，记住这**三个数**\n\n" +
	strings.Repeat("## 水温\n\n"+strings.Repeat("手冲咖啡的风味来自**水温**、研磨和时间。", 15)+"\n\n---\n\n", 8)

// BenchmarkRender times nine cards in an open browser. The baseline is nine screenshots of a page that is already laid out.
// The two alternate, so that the machine's load affects both equally.
func BenchmarkRender(b *testing.B) {
	for _, test := range []struct{ name, theme, extra string }{
		{"text", "paper", ""},
		{"display font", "bright", ""},
		{"display font and formula", "journal", `$$\frac{a+b}{2} \ge \sqrt{ab}$$` + "\n\n"},
	} {
		b.Run(test.name, func(b *testing.B) {
			r := newRenderer(b, findBrowser(b))
			draft := Draft{Markdown: strings.Replace(ninePages, "## ", test.extra+"## ", 1), Style: Style{Theme: test.theme}}
			var floor time.Duration
			timeBaseline(b, r, draft)
			for b.Loop() {
				renderNine(b, r, draft)
				b.StopTimer()
				floor += timeBaseline(b, r, draft)
				b.StartTimer()
			}
			b.ReportMetric(float64(floor)/float64(b.N), "floor-ns/op")
			b.ReportMetric(float64(b.Elapsed())/float64(floor), "ratio")
		})
	}
	b.Run("browser has to start", func(b *testing.B) {
		r := newRenderer(b, findBrowser(b))
		for b.Loop() {
			renderNine(b, r, Draft{Markdown: ninePages})
			b.StopTimer()
			check(b, r.browser.Erase())
			b.StartTimer()
		}
	})
}

func renderNine(b *testing.B, r *Renderer, draft Draft) {
	deck, err := r.Render(b.Context(), draft, media.Rules{})
	check(b, err)
	if len(deck.Cards) != 9 {
		b.Fatalf("got %d cards", len(deck.Cards))
	}
}

func timeBaseline(b *testing.B, r *Renderer, draft Draft) (took time.Duration) {
	check(b, r.inTab(b.Context(), func(tab *browser.Tab) error {
		_, err := layOut(b.Context(), tab, mustCompose(b, draft))
		check(b, err)
		_, err = captureCard(b.Context(), tab, 2)
		start := time.Now()
		for i := 0; i < 9 && err == nil; i++ {
			_, err = tab.ScreenshotPNG(b.Context())
		}
		took = time.Since(start)
		return err
	}))
	return took
}
