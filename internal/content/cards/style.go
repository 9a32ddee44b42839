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

// Themes are the looks that cards can have. The first is the default.
var Themes = []string{"paper", "bright", "night", "journal", "magazine", "memo", "ink"}

// maxAuthor is the length in characters of the longest nickname.
const maxAuthor = 24

// Style is how a draft is to look. Whatever is empty is left to the user's defaults, and then to the theme.
type Style struct {
	Theme       string
	CoverLayout string
	// CoverImages are paths.
	CoverImages []string
	Accent      string
	Font        string
	Author      string
	// CSS is the path of a stylesheet.
	CSS string
}

// look is a checked [Style], with its files read. Its JSON goes into [Deck.Source].
type look struct {
	Theme string `json:"-"`
	cover
	Accent string `json:"accent,omitempty"`
	Font   string `json:"font,omitempty"`
	Author string `json:"author,omitempty"`
	CSS    string `json:"css,omitempty"`
}

// setting is one value of a style, from the call or else from the user's defaults.
type setting struct {
	// field says where the value is to be corrected.
	field     messages.Text
	value     string
	isDefault bool
}

func settingOf(name, given, fallback string) setting {
	given = strings.TrimSpace(given)
	if given != "" {
		return setting{field: messages.Literal(name), value: given}
	}
	return setting{field: messages.New("%s under [cards] in config.toml", name), value: strings.TrimSpace(fallback), isDefault: true}
}

// unlessNone lets a call turn a default off with "none".
func (s setting) unlessNone() setting {
	if strings.EqualFold(s.value, "none") {
		s.value = ""
	}
	return s
}

// rules returns the rules for the setting's files. The media folders limit callers, but not the user's own defaults.
func (s setting) rules(callers media.Rules) media.Rules {
	callers.Restricted = callers.Restricted && !s.isDefault
	return callers
}

// look resolves every setting but the cover.
func (c *composer) look() look {
	given, defaults := c.draft.Style, c.draft.Defaults
	return look{
		Theme:  cmp.Or(c.choice(settingOf("theme", given.Theme, defaults.Theme), Themes), Themes[0]),
		Accent: c.accent(settingOf("accent", given.Accent, defaults.Accent).unlessNone()),
		Font:   c.font(settingOf("font", given.Font, defaults.Font).unlessNone()),
		Author: c.author(settingOf("author", given.Author, defaults.Author).unlessNone()),
		CSS:    c.stylesheet(settingOf("css", given.CSS, defaults.CSS)),
	}
}

// choice returns "" for a setting that is empty or invalid.
func (c *composer) choice(s setting, choices []string) string {
	value := strings.ToLower(s.value)
	if value != "" && !slices.Contains(choices, value) {
		c.report(xhs.ProblemIn(s.field, "%.40q is not a choice; use %s", s.value, strings.Join(choices, ", ")))
		return ""
	}
	return value
}

var hexColour = xhs.Pattern(`^#?([0-9a-f]{3}|[0-9a-f]{6})$`)

// accent returns a colour as #rrggbb, so that another spelling does not count as another post.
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
	if len(digits) == 3 {
		return fmt.Sprintf("#%[1]c%[1]c%[2]c%[2]c%[3]c%[3]c", digits[0], digits[1], digits[2])
	}
	return "#" + digits
}

func (c *composer) author(s setting) string {
	name := strings.Join(strings.Fields(s.value), " ")
	if n := utf8.RuneCountInString(name); n > maxAuthor {
		c.report(xhs.ProblemIn(s.field, "has %d characters, and a card holds %d; shorten it", n, maxAuthor))
	}
	return name
}

var (
	cssComment = xhs.Pattern(`(?s)/\*.*?\*/`)
	cssAddress = xhs.Pattern(`(?i)@import[^;]*|url\(\s*["']?\s*([^"')\s]*)`)
	// cssInline matches the addresses that lead nowhere outside the stylesheet.
	cssInline = xhs.Pattern(`(?i)^(data:|#|%23)`)
)

// stylesheet reads the user's CSS. The page cannot load anything anyway; the check only tells them so.
func (c *composer) stylesheet(s setting) string {
	if s.value == "" {
		return ""
	}
	css, err := s.rules(c.rules).ReadText(media.Absolute(s.value, c.draft.Dir), ".css")
	if err != nil {
		c.fail(s.field, err)
		return ""
	}
	for _, address := range cssAddress().FindAllStringSubmatch(cssComment().ReplaceAllString(css, ""), -1) {
		if !cssInline().MatchString(address[1]) {
			c.report(xhs.ProblemIn(s.field, "has %.60q, and a stylesheet can load nothing; remove it, or use a data: URL", address[0]))
			break
		}
	}
	return css
}
