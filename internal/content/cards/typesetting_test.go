package cards

import (
	"fmt"
	"html/template"
	"math"
	"strings"
	"testing"

	"xhs-mcp/internal/base/browser"
)

func testTypesetting(t *testing.T, r *Renderer) {
	lines := func(n int) string { return strings.Repeat("天幕和地钉\n\n", n) }

	t.Run("a short cell does not wrap, and a header starts each card", func(t *testing.T) {
		table := "|烘焙程度|水温|喝起来|\n|-|-|-|\n" + strings.Repeat("|中度偏深|90 ℃|"+strings.Repeat("坚果和焦糖，", 6)+"|\n", 18)
		inspect(t, r, mustCompose(t, Draft{Markdown: table}), func(v view) {
			for _, cell := range v.find("tr > :not(:last-child)") {
				expectEqual(t, "the lines of "+cell.Text, cell.Lines, 1)
			}
			var firsts []string
			for _, cell := range v.find("tr > :first-child") {
				if cell.Page == len(firsts) {
					firsts = append(firsts, cell.Text)
				}
			}
			if v.Cards < 3 || strings.Join(firsts, "") != strings.Repeat("烘焙程度", v.Cards) || len(v.find("th")) != 3*v.Cards {
				t.Errorf("%d cards start with %q", v.Cards, firsts)
			}
		})
	})

	t.Run("a few lines too many are drawn in, section by section", func(t *testing.T) {
		inspect(t, r, mustCompose(t, Draft{Markdown: lines(14) + "---\n\n" + lines(22)}), func(v view) {
			expectEqual(t, "cards", v.Cards, 3)
			if p := v.find("p"); p[13].Page != 0 || p[14].Page != 1 || p[0].Height >= p[14].Height {
				t.Errorf("the first section ends %+v, and the second starts %+v", p[13], p[14])
			}
		})
	})

	t.Run("short pages are enlarged alike and centred, and a full page is left alone", func(t *testing.T) {
		short := lines(2) + "---\n\n" + lines(5)
		var normal float64
		inspect(t, r, mustCompose(t, Draft{Markdown: lines(12) + "---\n\n" + short}), func(v view) {
			p := v.find("p")
			normal = p[0].Height
			if p[0].Top > 130 || p[12].Height <= normal || p[12].Height != p[14].Height || p[12].Top < Height/3 {
				t.Errorf("the pages start %+v, %+v and %+v", p[0], p[12], p[14])
			}
		})
		inspect(t, r, mustCompose(t, Draft{Markdown: short}), func(v view) {
			if p := v.find("p"); v.Cards != 2 || p[0].Height < 1.4*normal || p[0].Height != p[2].Height || p[0].Top < Height/3 {
				t.Errorf("%d pages start %+v and %+v", v.Cards, p[0], p[2])
			}
		})
	})

	t.Run("a rule of characters is never alone", func(t *testing.T) {
		rule := strings.Repeat("━", 30) + "\n\n"
		inspect(t, r, mustCompose(t, Draft{Markdown: lines(12) + rule + "---\n\n" + rule + "---\n\n结尾"}), func(v view) {
			expectEqual(t, "cards", v.Cards, 2)
			if rules := v.find(".rule"); len(rules) != 1 || rules[0].Page != 0 || rules[0].Lines != 1 {
				t.Errorf("got the rules %+v", rules)
			}
		})
	})

	t.Run("neighbouring pictures stand side by side over their captions", func(t *testing.T) {
		p := mustCompose(t, Draft{})
		picture := func(width int, caption string) string {
			svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="400"/>`, width)
			return fmt.Sprintf(`<img src="%s" alt="%s">`, dataURL("image/svg+xml", svg), caption)
		}
		p.Body = template.HTML("<p>" + picture(600, "湖") + "</p>\n<p>" + picture(300, "") + "</p>\n" +
			"<p>然后<br>\n" + picture(400, "") + "<br>\n" + picture(400, "山") + "</p>")
		inspect(t, r, p, func(v view) {
			expectEqual(t, "captions", v.texts("figcaption"), []string{"湖", "山"})
			i := v.find("img")
			if i[0].Top != i[1].Top || i[2].Top != i[3].Top || i[2].Top <= i[0].Top || math.Abs(i[0].Width-2*i[1].Width) > 1 {
				t.Errorf("got %+v", i)
			}
		})
	})

	t.Run("formulas are drawn, and what cannot be is shown as written", func(t *testing.T) {
		unread := []string{`\frac{1}{`, `\href{https://a.test}{x}`, `\includegraphics{https://a.test/b.png}`, `\def\a{x}\a`}
		p := mustCompose(t, Draft{Markdown: `$$\frac{a}{b}` + strings.Repeat("+x^2", 40) + "$$\n\n$" + strings.Join(unread, "$ 和 $") + "$"})
		inspect(t, r, p, func(v view) {
			if parts := v.find("mfrac > *"); len(parts) != 2 || parts[0].Top >= parts[1].Top {
				t.Errorf("the fraction is %+v", parts)
			}
			expectEqual(t, "sources", v.texts("code"), unread)
			expectEqual(t, "formulas to warn of", v.badFormulas, unread)
			expectEqual(t, "links and images", v.texts("[href], [src]"), nil)
		})
	})

	t.Run("a percent sign in a formula is shown", func(t *testing.T) {
		inspect(t, r, mustCompose(t, Draft{Markdown: `$r = 3.5% + 0.2\%$ 和 $\text{5%}\\%$`}), func(v view) {
			expectEqual(t, "formulas", v.texts("math"), []string{"r=3.5%+0.2%", "5%%"})
		})
	})

	t.Run("spaces may hang past the margin", func(t *testing.T) {
		for _, text := range []string{
			"今天终于去了那家种草很久的小店真的是太好吃了吧\u3000下次还要带朋友一起来",
			"```\nx = 1" + strings.Repeat(" ", 200) + "\ny = 2\n```",
			"```\n" + strings.Repeat("a", 50) + strings.Repeat(" ", 30) + "b\n```",
		} {
			inspect(t, r, mustCompose(t, Draft{Markdown: text + "\n\n" + lines(8)}), func(v view) { expectEqual(t, "cards", v.Cards, 1) })
		}
	})

	t.Run("the ink theme counts in Chinese words, clear of the text", func(t *testing.T) {
		inspect(t, r, mustCompose(t, Draft{Markdown: "21. 天幕\n22. 地钉", Style: Style{Theme: "ink"}}), func(v view) {
			got, err := browser.Run[string](t.Context(), v.tab, `() => {
				const item = document.querySelector("li"), number = getComputedStyle(item, "::before");
				return number.content + " " + (parseFloat(number.width) < parseFloat(getComputedStyle(item).paddingLeft));
			}`, nil)
			check(t, err)
			expectEqual(t, "the number's style, and whether it fits", got, "counter(item, simp-chinese-informal) true")
		})
	})
}
