package cards

import (
	"html"
	"html/template"
	"slices"
	"strings"
	"testing"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
)

func TestMarksInAHeadline(t *testing.T) {
	for text, want := range map[string]string{
		"记住**三个数**":           "记住[三个数]",
		"==五==分钟学会***Go***":   "[五]分钟学会[Go]",
		"**==双重==**标记":        "[双重]标记",
		"JS 里==和===的区别":       "JS 里==和===的区别",
		"a == b 和 c == d":     "a == b 和 c == d",
		"2**8和2**16":          "2**8和2**16",
		"学 `go` 的**好**方法，好":   "学 go 的[好]方法，好",
		"*args 和 **kwargs":    "*args 和 **kwargs",
		"(*^▽^*) 30*20 <b>好的": "(*^▽^*) 30*20 <b>好的",
	} {
		got := strings.NewReplacer("<mark><mark>", "[", "</mark></mark>", "]", "<mark>", "[", "</mark>", "]").
			Replace(string(parseHeadline(text).HTML))
		expectEqual(t, text, html.UnescapeString(got), want)
	}
}

func TestAHeadlineShowsInlineMarkupButKeepsItsText(t *testing.T) {
	for line, want := range map[string]headline{
		"太好吃了[笑哭R] ~~99~~ 59元":           {"太好吃了[笑哭R] ~~99~~ 59元", "太好吃了😂 <del>99</del> 59元"},
		"[小店](https://a.test)[没见过R]":     {"小店 (https://a.test)[没见过R]", "小店"},
		"*注意：*m<sup>2</sup><br><u>大</u>": {"注意：m^2\n大", "<mark>注意：</mark>m<sup>2</sup>\n<u>大</u>"},
		"求 $a<b$ <script>\n- 一":          {"求 $a<b$ <script>\n• 一", `求 <span class="math">a&lt;b</span> &lt;script&gt;` + "\n• 一"},
		"****好****":                      {"好", "<mark><mark>好</mark></mark>"},
	} {
		expectEqual(t, line, parseHeadline(line), want)
	}
}

func TestChoosingACover(t *testing.T) {
	one, two, illustrated := []string{lake}, []string{lake, lake}, "![](<"+lake+">)"
	for name, test := range map[string]struct {
		draft   Draft
		layout  string
		photos  int
		refusal string
	}{
		"pictures in the draft change nothing": {Draft{Markdown: illustrated}, plain, 0, ""},
		"one picture":                          {Draft{Style: Style{CoverImages: one}}, photo, 1, ""},
		"two pictures":                         {Draft{Style: Style{CoverImages: two}}, collage, 2, ""},
		"the draft's picture":                  {Draft{Markdown: illustrated, Style: Style{CoverLayout: "Frame"}}, "frame", 1, ""},
		"a picture outranks a default layout":  {Draft{Style: Style{CoverImages: one}, Defaults: Style{CoverLayout: "poster"}}, photo, 1, ""},
		"a layout outranks a default picture":  {Draft{Style: Style{CoverLayout: "poster"}, Defaults: Style{CoverImages: one}}, "poster", 0, ""},
		"a default that does not suit":         {Draft{Defaults: Style{CoverLayout: collage}}, plain, 0, ""},
		"too few":                              {draft: Draft{Style: Style{CoverLayout: collage, CoverImages: one}}, refusal: "needs 2"},
		"too many":                             {draft: Draft{Style: Style{CoverLayout: photo, CoverImages: two}}, refusal: "at most 1"},
		"no headings":                          {draft: Draft{Style: Style{CoverLayout: outline}}, refusal: "headings"},
		"a URL":                                {draft: Draft{Style: Style{CoverImages: []string{"https://a.test/b"}}}, refusal: "not a file"},
	} {
		t.Run(name, func(t *testing.T) {
			test.draft.Title = "标题"
			p, err := compose(t.Context(), withTestdataDir(t, test.draft), media.Rules{})
			if test.refusal != "" {
				expectError(t, err, xhs.InvalidInput, test.refusal)
			} else if check(t, err); p.Layout != test.layout || len(p.Photos) != test.photos {
				t.Errorf("got %s with %d photos", p.Layout, len(p.Photos))
			}
		})
	}
}

func TestTitlePosition(t *testing.T) {
	one := []string{lake}
	usual := mustCompose(t, Draft{Title: "标题", Style: Style{CoverImages: one}}).sourceHash
	for name, test := range map[string]struct {
		given, defaults Style
		want            string
	}{
		"in Chinese":                  {Style{TitlePosition: "顶部"}, Style{}, top},
		"the user's default":          {Style{}, Style{TitlePosition: "Center"}, middle},
		"the call outranks a default": {Style{TitlePosition: "下"}, Style{TitlePosition: top}, ""},
	} {
		test.given.CoverImages = one
		p := mustCompose(t, Draft{Title: "标题", Style: test.given, Defaults: test.defaults})
		expectEqual(t, name, p.Position, test.want)
		expectEqual(t, name+" is the same post", p.sourceHash == usual, test.want == "")
	}

	byDefault := mustCompose(t, Draft{Title: "标题", Defaults: Style{TitlePosition: top}})
	asked := mustCompose(t, Draft{Title: "标题", Style: Style{TitlePosition: top}})
	expectEqual(t, "warnings without a photo", []int{len(byDefault.warnings), len(asked.warnings)}, []int{0, 1})
	expectEqual(t, "the hash without a photo", byDefault.sourceHash, mustCompose(t, Draft{Title: "标题"}).sourceHash)

	_, err := compose(t.Context(), Draft{Title: "标题", Style: Style{TitlePosition: "left"}}, media.Rules{})
	expectError(t, err, xhs.InvalidInput, "title_position", "top, middle, bottom")
}

func testCovers(t *testing.T, r *Renderer) {
	t.Run("a title breaks only where a reader would", func(t *testing.T) {
		// Each title is written with a slash wherever a line may end.
		for _, title := range []string{
			"在家/做/手冲，/记住/**这三个数**",
			"读完/《百年孤独》/之后，/我/想/明白了/3 件/事情！",
			"早上/10:30/出发/（亲测）/省下/50%/时间✨",
		} {
			pieces := strings.Split(strings.ReplaceAll(title, "*", ""), "/")
			inspect(t, r, mustCompose(t, Draft{Title: strings.ReplaceAll(title, "/", "")}), func(v view) {
				rest, lines := pieces, v.texts("h1 span")
				for _, line := range lines {
					for ; len(rest) > 0 && strings.HasPrefix(line, rest[0]); rest = rest[1:] {
						line = line[len(rest[0]):]
					}
					if line != "" {
						t.Fatalf("%s is set as %q", title, lines)
					}
				}
				if len(lines) < 2 || len(rest) > 0 {
					t.Errorf("%s is set as %q", title, lines)
				}
			})
		}
	})

	t.Run("marked words are marked, in the title and the subtitle", func(t *testing.T) {
		inspect(t, r, mustCompose(t, Draft{Title: "高数复习｜**导数**与积分", Subtitle: "考前==一晚=="}), func(v view) {
			expectEqual(t, "lines", v.texts("hgroup span"), []string{"高数复习", "导数与积分", "考前一晚"})
			expectEqual(t, "marked words", v.texts("header mark"), []string{"导数", "一晚"})
		})
	})

	t.Run("stickers, styles and formulas are drawn as on a page", func(t *testing.T) {
		d := Draft{Markdown: "# 太好吃了[笑哭R] ~~99~~ 59元", Subtitle: `**只要~~9~~元** $\frac{a}{b}$`}
		inspect(t, r, mustCompose(t, d), func(v view) {
			expectEqual(t, "the title", strings.ReplaceAll(v.texts("h1")[0], " ", ""), "太好吃了😂9959元")
			expectEqual(t, "struck words", v.texts("header del"), []string{"99", "9"})
			expectEqual(t, "marked words", v.texts("header mark"), []string{"只要9元"})
			expectEqual(t, "fractions", len(v.find("header mfrac")), 1)
		})
		inspect(t, r, mustCompose(t, Draft{Title: "[没见过R]"}), func(v view) { expectEqual(t, "the title", v.texts("h1"), []string{""}) })
	})

	t.Run("a series title breaks at its bar, which is not drawn", func(t *testing.T) {
		for title, want := range map[string][]string{
			"新手露营课03｜睡袋怎么选":    {"新手露营课03", "睡袋怎么选"},
			"上海丨小馆":            {"上海", "小馆"},
			"Vlog 12 | **春天**": {"Vlog 12", "春天"},
			"一人食|10分钟|肥牛饭":     {"一人食", "10分钟", "肥牛饭"},
			"a||b":             {"a||b"},
			"求|x|":             {"求|x|"},
		} {
			inspect(t, r, mustCompose(t, Draft{Title: title}), func(v view) { expectEqual(t, title, v.texts("h1 span"), want) })
		}
		inspect(t, r, mustCompose(t, Draft{Title: strings.Repeat("露营｜", 25) + "完", Subtitle: "三天｜五百"}), func(v view) {
			expectEqual(t, "the subtitle", v.texts("header p span"), []string{"三天｜五百"})
			for _, line := range v.texts("h1 span") {
				expectEqual(t, "a line of a list", line, strings.Trim(line, "｜"))
			}
		})
	})

	t.Run("the title is in the third of the card that was asked for", func(t *testing.T) {
		for layout, count := range photoCounts {
			for third, position := range TitlePositions {
				style := Style{CoverLayout: layout, CoverImages: slices.Repeat([]string{lake}, count.most), TitlePosition: position}
				inspect(t, r, mustCompose(t, Draft{Title: "睡袋怎么选", Style: style}), func(v view) {
					title := v.find("h1")[0]
					expectEqual(t, layout+" "+position, int(3*(title.Top+title.Height/2)/Height), third)
					expectEqual(t, "cards", v.Cards, 1)
				})
			}
		}
	})

	t.Run("the title is dark only where the photo behind it is pale", func(t *testing.T) {
		svg := `<svg xmlns="http://www.w3.org/2000/svg" width="900" height="400"><path d="M0 0H900V400H0" fill="#234"/>` +
			`<path d="M300 0H600V200H300" fill="#fafafa"/></svg>`
		for position, want := range map[string]string{top: "rgb(23, 23, 29)", "": "rgb(255, 255, 255)"} {
			p := mustCompose(t, Draft{Title: "初雪"})
			p.cover = cover{Layout: photo, Position: position, Photos: []template.URL{dataURL("image/svg+xml", []byte(svg))}}
			inspect(t, r, p, func(v view) { expectEqual(t, "the colour at "+position, v.find("h1")[0].Color, want) })
		}
	})

	t.Run("a cover needs no body, unless it is an outline", func(t *testing.T) {
		for _, layout := range CoverLayouts {
			style := Style{CoverLayout: layout, CoverImages: slices.Repeat([]string{lake}, photoCounts[layout].most)}
			count, _, err := r.Count(t.Context(), withTestdataDir(t, Draft{Title: "标题", Style: style}), media.Rules{})
			if layout == outline {
				expectError(t, err, xhs.InvalidInput, "headings", "another layout")
				continue
			}
			check(t, err)
			expectEqual(t, layout+"'s cards", count, 1)
		}
	})

	t.Run("the longest words fit every layout, clear of each other", func(t *testing.T) {
		long := strings.Repeat("周末去山里看**日落**，", maxHeadlineLength/9)
		for i, layout := range CoverLayouts {
			style := Style{Theme: Themes[i%len(Themes)], CoverLayout: layout, Author: strings.Repeat("名", maxAuthorLength)}
			d := Draft{Markdown: strings.Repeat("## 小节\n", 7), Title: long, Subtitle: long, Style: style}
			d.Style.CoverImages = slices.Repeat([]string{lake}, photoCounts[layout].most)
			inspect(t, r, mustCompose(t, d), func(v view) {
				parts := v.find("header :is(h1, p, nav, address)")
				slices.SortFunc(parts, func(a, b element) int { return int(a.Top - b.Top) })
				bottom := 0.0
				for _, e := range parts {
					if e.Top < bottom || e.Top+e.Height > Height || e.Page != 0 || e.Left+e.Width > Width {
						t.Errorf("%s: %+v is off the card, or over what is above it", layout, e)
					}
					bottom = e.Top + e.Height
				}
				expectEqual(t, layout+"'s photos", len(v.find("header img")), len(d.Style.CoverImages))
			})
		}
	})
}
