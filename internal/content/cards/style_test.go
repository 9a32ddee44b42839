package cards

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
)

func writeTempFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func testStyle(t *testing.T, r *Renderer) {
	t.Run("the call outranks the defaults, and they the theme", func(t *testing.T) {
		css := writeTempFile(t, "own.css", "p { color: rgb(1, 2, 3) } h2 { color: var(--accent) } :root { --accent: red }")
		d := Draft{
			Markdown: "# 标题\n\n## 小节\n\n正文", Style: Style{Accent: "#08f"},
			Defaults: Style{Theme: "night", Accent: "teal", Font: "得意黑", Author: "<b>小鹿", CSS: css},
		}
		inspect(t, r, mustCompose(t, d), func(v view) {
			expectEqual(t, "the text's colour", v.find("main p")[0].Color, "rgb(1, 2, 3)")
			expectEqual(t, "the accent", v.find("h2")[0].Color, "rgb(0, 136, 255)")
			expectEqual(t, "signatures", v.texts("address"), []string{"<b>小鹿", "<b>小鹿"})
			// Smiley Sans has narrow characters, while those of any fallback font are square.
			if line := v.find("h1 span")[0]; !strings.HasPrefix(line.FontFamily, `"Smiley Sans"`) || line.Width > 1.9*176 {
				t.Errorf("the title is %+v", line)
			}
		})
	})

	t.Run("a font must be installed", func(t *testing.T) {
		_, err := r.Render(t.Context(), Draft{Markdown: "正文", Defaults: Style{Font: "No Such Hei"}}, media.Rules{})
		expectError(t, err, xhs.InvalidInput, "font under [cards]", `"No Such Hei" is not a font`)
	})
}

func TestABadStyleIsExplained(t *testing.T) {
	for words, style := range map[string]Style{
		"not a colour":          {Accent: "red; top: 0"},
		"not a font":            {Font: `a", serif`},
		"on a card is 24":       {Author: strings.Repeat("名", 25)},
		"needs a title":         {CoverLayout: "poster"},
		"not a .css file":       {CSS: writeTempFile(t, "notes.txt", "")},
		`contains "@import 'a'`: {CSS: writeTempFile(t, "a.css", "@import 'a';")},
		`contains "URL( b.png`:  {CSS: writeTempFile(t, "b.css", "/* url(a.png) */ p { mask: url('data:,'); background: URL( b.png) }")},
	} {
		_, err := compose(t.Context(), Draft{Markdown: "正文", Style: style}, media.Rules{})
		expectError(t, err, xhs.InvalidInput, words)
	}
}

func TestOnlyFilesFromTheSettingsMayBeOutsideTheMediaFolders(t *testing.T) {
	css := writeTempFile(t, "own.css", "p {}")
	compose := func(d Draft, private ...string) error {
		d.Title = "标题"
		_, err := compose(t.Context(), withTestdataDir(t, d), media.Rules{Restricted: true, Private: private})
		return err
	}
	check(t, compose(Draft{Defaults: Style{CSS: css, CoverImages: []string{lake}}}))
	expectError(t, compose(Draft{Style: Style{CoverImages: []string{lake}}}), xhs.NotAllowed, "outside the folders")
	expectError(t, compose(Draft{Style: Style{CSS: css}}), xhs.NotAllowed, "outside the folders")
	if compose(Draft{Defaults: Style{CSS: css}}, filepath.Dir(css)) == nil {
		t.Error("a stylesheet was read from an account's folder")
	}
}

func TestWhichChangesAffectTheSourceHash(t *testing.T) {
	source := func(style Style) string {
		return mustCompose(t, Draft{Markdown: "# **咖啡**时间\n\n正文", Style: style}).sourceHash
	}
	stored := fmt.Sprintf("%x", sha256.Sum256([]byte(`["咖啡时间","","paper","正文",{}]`+"\n")))
	expectEqual(t, "a draft with no style", source(Style{}), stored)
	expectEqual(t, "a style that says the same", source(Style{Theme: "Paper", CoverLayout: plain, Author: "none"}), stored)
	expectEqual(t, "a colour's other spelling", source(Style{Accent: "F00"}), source(Style{Accent: "red"}))
	expectEqual(
		t,
		"a stylesheet's copy",
		source(Style{CSS: writeTempFile(t, "a.css", "p {}")}),
		source(Style{CSS: writeTempFile(t, "b.css", "p {}")}),
	)

	seen := map[string]bool{stored: true}
	for _, style := range []Style{
		{Theme: "ink"}, {CoverLayout: "poster"}, {CoverImages: []string{lake}}, {Accent: "red"}, {Font: "serif"}, {Author: "小鹿"},
		{CSS: writeTempFile(t, "a.css", "p {}")}, {CSS: writeTempFile(t, "a.css", "h1 {}")},
	} {
		if seen[source(style)] {
			t.Errorf("%+v is not another post", style)
		}
		seen[source(style)] = true
	}
}
