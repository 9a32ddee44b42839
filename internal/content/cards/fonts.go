package cards

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// typeface holds the CSS font families for body text, and for the title and headings. An empty field keeps the theme's font.
type typeface struct{ text, title string }

// typefaces maps our own font names to their families. Any other name must be an installed font family.
var typefaces = map[string]typeface{
	"sans":   {text: "var(--sans)", title: "var(--sans)"},
	"serif":  {text: "var(--serif)", title: "var(--serif)"},
	"smiley": {title: `"Smiley Sans", var(--sans)`},
	"kuaile": {title: `"ZCOOL KuaiLe", var(--sans)`},
}

var (
	typefaceAliases = map[string]string{
		"黑体": "sans", "宋体": "serif", "得意黑": "smiley", "smiley sans": "smiley", "站酷快乐体": "kuaile", "zcool kuaile": "kuaile",
	}
	familyName = xhs.LazyRegexp(`^[\p{L}\p{N} ._+-]{1,64}$`)
)

// embeddedFonts are the font families built into the program. Each is a file in third_party, such as SmileySans.woff2.
var embeddedFonts = []string{"Smiley Sans", "ZCOOL KuaiLe", "STIX Two Math"}

func (c *composer) font(s setting) string {
	name := strings.ToLower(s.value)
	if name != "" && !familyName().MatchString(name) {
		c.report(unknownFontProblem(s))
	}
	return cmp.Or(typefaceAliases[name], name)
}

func unknownFontProblem(s setting) xhs.Problem {
	return xhs.ProblemIn(s.field, "%.70q is not a font on this machine; "+
		"use sans, serif, smiley, kuaile or an installed font's family name. After installing a font, run %v", s.value, messages.Stop)
}

// typeface returns the style's fonts, and the name of the family that has to be installed for them, if any.
func (s resolvedStyle) typeface() (_ typeface, family string) {
	if t, isBuiltIn := typefaces[s.Font]; isBuiltIn || s.Font == "" {
		return t, ""
	}
	families := `"` + s.Font + `", var(--sans)`
	return typeface{text: families, title: families}, s.Font
}

// addFonts loads the embedded fonts that the CSS uses. Loading is slow, so it skips those that the tab already has.
func addFonts(ctx context.Context, tab *browser.Tab, css string) error {
	add := func(files map[string][]byte) ([]string, error) {
		return browser.Run[[]string](ctx, tab, script("page/scripts/fonts"), files)
	}
	used := slices.DeleteFunc(slices.Clone(embeddedFonts), func(family string) bool { return !strings.Contains(css, family) })
	if len(used) == 0 {
		return nil
	}
	loaded, err := add(nil) // With no files, the script only lists the tab's fonts.
	for _, family := range used {
		if err == nil && !slices.Contains(loaded, family) {
			_, err = add(map[string][]byte{family: embedded("third_party/" + strings.ReplaceAll(family, " ", "") + ".woff2")})
		}
	}
	return err
}

// errNoFont returns the error for the characters in missing, which no font has.
// page/scripts/glyphs.js adds 们 to missing if the machine has no Chinese font at all, and 🍰 if it has no emoji font.
func errNoFont(missing string) error {
	errInstall := func(what, debian, fedora, alpine string) error {
		return xhs.Errorf(xhs.Unavailable, "this machine has no %s font, so the cards would show boxes", what).Because(xhs.ReasonNoFont).
			Then("Install one: `apt install %s`, `dnf install %s` or `apk add %s`. Then run %v and try again.",
				debian, fedora, alpine, messages.Stop)
	}
	switch {
	case strings.Contains(missing, "们"):
		return errInstall("Chinese", "fonts-noto-cjk", "google-noto-sans-cjk-fonts", "font-noto-cjk")
	case strings.Contains(missing, "🍰"):
		return errInstall("emoji", "fonts-noto-color-emoji", "google-noto-color-emoji-fonts", "font-noto-emoji")
	}
	return errInMarkdown("no font on this machine has %.10q (%U), which would show as a box; remove it, or install a font that has it",
		missing, []rune(missing)[0])
}
