package cards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/image/colornames"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
)

// Themes lists the card themes. The first is the default.
var Themes = []string{"paper", "bright", "night", "journal", "magazine", "memo", "ink"}

// maxAuthorLength is the site's limit on the characters of a nickname.
const maxAuthorLength = 24

// Style sets the appearance of a draft. An empty field falls back to the user's defaults, and then to the theme.
// Its JSON is stored with drafts.
type Style struct {
	Theme       string `json:"theme,omitempty"`
	CoverLayout string `json:"coverLayout,omitempty"`
	// CoverImages are paths.
	CoverImages   []string `json:"coverImages,omitempty"`
	TitlePosition string   `json:"titlePosition,omitempty"`
	Accent        string   `json:"accent,omitempty"`
	Font          string   `json:"font,omitempty"`
	Author        string   `json:"author,omitempty"`
	// CSS is the path of a stylesheet.
	CSS string `json:"css,omitempty"`
}

// resolvedStyle is a validated [Style] that holds the content of its files in place of their paths. Its JSON goes into [Deck.SourceHash].
type resolvedStyle struct {
	Theme string `json:"-"`
	cover
	Accent string `json:"accent,omitempty"`
	Font   string `json:"font,omitempty"`
	Author string `json:"author,omitempty"`
	CSS    string `json:"css,omitempty"`
}

// setting is one value of a style, from the call or else from the user's defaults.
type setting struct {
	// field names the argument or setting that the value came from, for error messages.
	field     messages.Text
	value     string
	isDefault bool
}

func settingOf(name, given, fallback string) setting {
	given = strings.TrimSpace(given)
	if given != "" {
		return setting{field: messages.Identifier(name), value: given}
	}
	return setting{field: messages.New("%s under [cards] in config.toml", name), value: strings.TrimSpace(fallback), isDefault: true}
}

// noneAsEmpty lets a call turn a default off with "none".
func (s setting) noneAsEmpty() setting {
	if strings.EqualFold(s.value, "none") {
		s.value = ""
	}
	return s
}

// mediaRules returns the rules for the setting's files. Unlike a call, the user's defaults may name a file outside callerRules.Dirs.
func (s setting) mediaRules(callerRules media.Rules) media.Rules {
	callerRules.Restricted = callerRules.Restricted && !s.isDefault
	return callerRules
}

// resolveStyle resolves every setting but the cover.
func (c *composer) resolveStyle() resolvedStyle {
	given, defaults := c.draft.Style, c.draft.Defaults
	return resolvedStyle{
		Theme:  cmp.Or(c.choice(settingOf("theme", given.Theme, defaults.Theme), Themes), Themes[0]),
		Accent: c.accent(settingOf("accent", given.Accent, defaults.Accent).noneAsEmpty()),
		Font:   c.font(settingOf("font", given.Font, defaults.Font).noneAsEmpty()),
		Author: c.author(settingOf("author", given.Author, defaults.Author).noneAsEmpty()),
		CSS:    c.stylesheet(settingOf("css", given.CSS, defaults.CSS)),
	}
}

// choice returns the setting's value in lower case. If that is not one of the choices, it reports a problem and returns "".
func (c *composer) choice(s setting, choices []string) string {
	value := strings.ToLower(s.value)
	if value != "" && !slices.Contains(choices, value) {
		c.report(xhs.ProblemIn(s.field, "%.40q is not a choice; use %s", s.value, strings.Join(choices, ", ")))
		return ""
	}
	return value
}

var hexColour = xhs.LazyRegexp(`^#?([0-9a-f]{3}|[0-9a-f]{6})$`)

// accent normalizes a colour to #rrggbb, so that every notation of one colour gives the same [Deck.SourceHash].
func (c *composer) accent(s setting) string {
	value := strings.ToLower(s.value)
	if named, ok := colornames.Map[value]; ok {
		return fmt.Sprintf("#%02x%02x%02x", named.R, named.G, named.B)
	}
	if !hexColour().MatchString(value) {
		if value != "" {
			c.report(xhs.ProblemIn(s.field, "%.40q is not a colour; write it as #ff2442, or by a CSS name such as teal", s.value))
		}
		return ""
	}
	digits := strings.TrimPrefix(value, "#")
	if len(digits) == 3 { // #abc is short for #aabbcc.
		return fmt.Sprintf("#%[1]c%[1]c%[2]c%[2]c%[3]c%[3]c", digits[0], digits[1], digits[2])
	}
	return "#" + digits
}

func (c *composer) author(s setting) string {
	name := strings.Join(strings.Fields(s.value), " ")
	if n := utf8.RuneCountInString(name); n > maxAuthorLength {
		c.report(xhs.ProblemIn(s.field, "has %d characters, but the limit on a card is %d; shorten it", n, maxAuthorLength))
	}
	return name
}

var (
	cssComment = xhs.LazyRegexp(`(?s)/\*.*?\*/`)
	// cssURL matches an @import or a url(…). Group 1 is the URL inside url(…).
	cssURL = xhs.LazyRegexp(`(?i)@import[^;]*|url\(\s*["']?\s*([^"')\s]*)`)
	// internalURL matches URLs that refer to nothing outside the stylesheet.
	internalURL = xhs.LazyRegexp(`(?i)^(data:|#|%23)`)
)

// stylesheet reads the user's CSS, and rejects external URLs, since the browser would silently fail to load them.
func (c *composer) stylesheet(s setting) string {
	if s.value == "" {
		return ""
	}
	source, rules := c.preferCopy(s.value, s.mediaRules(c.rules))
	css, err := rules.ReadText(media.Absolute(source, c.draft.Dir), ".css")
	if err != nil {
		c.reportUnreadable(s.field, err)
		return ""
	}
	for _, match := range cssURL().FindAllStringSubmatch(cssComment().ReplaceAllString(css, ""), -1) {
		if !internalURL().MatchString(match[1]) {
			c.report(xhs.ProblemIn(s.field, "contains %.60q, but a stylesheet may not load other files; remove it, or use a data: URL",
				match[0]))
			break
		}
	}
	return css
}
