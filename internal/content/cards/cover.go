package cards

import (
	"cmp"
	"html/template"
	"slices"
	"strings"
	"unicode/utf8"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// maxHeadlineLength is the maximum length in characters of a cover's title, and of its subtitle.
const maxHeadlineLength = 80

// The cover layouts that the Go code refers to by name. Each layout is a class in page/covers.css.
const (
	plain   = "plain"
	outline = "outline"
	photo   = "photo"
	frame   = "frame"
	collage = "collage"
)

var CoverLayouts = []string{plain, "marker", "poster", outline, photo, frame, collage}

// photoCounts gives the range of how many photos each layout shows. A layout that is not listed shows none.
var photoCounts = map[string]struct{ fewest, most int }{photo: {1, 1}, frame: {1, 1}, collage: {2, 4}}

const top, middle, bottom = "top", "middle", "bottom"

var TitlePositions = []string{top, middle, bottom}

// defaultPositions gives the title's default position in each layout that has photos.
var defaultPositions = map[string]string{photo: bottom, frame: bottom, collage: middle}

var positionAliases = map[string]string{
	"上": top, "上方": top, "上面": top, "上部": top, "顶部": top, "靠上": top, "居上": top,
	"中": middle, "中间": middle, "中部": middle, "中央": middle, "居中": middle, "center": middle, "centre": middle,
	"下": bottom, "下方": bottom, "下面": bottom, "下部": bottom, "底部": bottom, "靠下": bottom, "居下": bottom,
}

func (s Style) HasCoverSettings() bool {
	return s.CoverLayout != "" || len(s.CoverImages) > 0 || s.TitlePosition != ""
}

// MaxCoverPhotos returns the largest number of a post's photos that the style's cover layout can show.
func (s Style) MaxCoverPhotos() int {
	return photoCounts[cmp.Or(strings.ToLower(strings.TrimSpace(s.CoverLayout)), photo)].most
}

type cover struct {
	Layout string         `json:"layout"`
	Photos []template.URL `json:"photos,omitempty"`
	// Position is empty for the layout's default position, even if the call names it. That keeps [Deck.SourceHash] stable.
	Position string `json:"position,omitempty"`
}

// bodyFeatures is what a cover can take from the draft's body.
type bodyFeatures struct {
	pictures    []template.URL
	hasHeadings bool
}

// checkHeadlines reports a title or subtitle that is too long, and cover settings without a title.
func (c *composer) checkHeadlines(title, subtitle headline) {
	check := func(field, text string) {
		if n := utf8.RuneCountInString(text); n > maxHeadlineLength {
			c.report(xhs.Problemf(field, "has %d characters, but the limit on a cover is %d; shorten it", n, maxHeadlineLength))
		}
	}
	check("title", title.Text)
	check("subtitle", subtitle.Text)

	needsTitle := func(field string, given bool) {
		if given && title.Text == "" {
			c.report(xhs.Problemf(field, "is for the cover, which needs a title; give one"))
		}
	}
	needsTitle("subtitle", subtitle.Text != "")
	needsTitle("cover_layout", strings.TrimSpace(c.draft.Style.CoverLayout) != "")
	needsTitle("title_position", strings.TrimSpace(c.draft.Style.TitlePosition) != "")
	needsTitle("cover_image", len(c.draft.Style.CoverImages) > 0)
}

// chooseCover chooses the layout and its photos. The draft may lack the photos or headings that the layout needs.
// If the call asked for that layout, chooseCover then reports a problem. If it is only the user's default, the plain layout replaces it.
func (c *composer) chooseCover(body bodyFeatures) cover {
	given, defaults := c.draft.Style, c.draft.Defaults
	layoutSetting := settingOf("cover_layout", given.CoverLayout, defaults.CoverLayout)
	layout := c.choice(layoutSetting, CoverLayouts)
	imageSetting := settingOf("cover_image", strings.Join(given.CoverImages, ""), "") // It only records where the images came from.
	sources := given.CoverImages
	if imageSetting.isDefault {
		sources = defaults.CoverImages
	}
	allowed := photoCounts[layout]
	imagesFit := len(sources) >= allowed.fewest && len(sources) <= allowed.most
	imagesOverrideLayout := layoutSetting.isDefault && !imageSetting.isDefault && !imagesFit
	if layout == "" || imagesOverrideLayout {
		// Choose the layout by the number of images: none, one or more.
		layout = []string{plain, photo, collage}[min(len(sources), 2)]
		allowed = photoCounts[layout]
	}
	if len(sources) > allowed.most && !imageSetting.isDefault {
		c.report(xhs.ProblemIn(imageSetting.field,
			"has %d pictures, but the layout %s shows at most %d; photo and frame take one, and collage takes two to four",
			len(sources), layout, allowed.most))
	}

	var photos []template.URL
	for _, source := range sources[:min(len(sources), allowed.most)] {
		photos = append(photos, c.readPicture(imageSetting.field, source, imageSetting.mediaRules(c.rules)))
	}
	if len(photos) < allowed.fewest {
		for _, picture := range body.pictures {
			if len(photos) < allowed.most && !slices.Contains(photos, picture) && c.reserveRoomFor(imageSetting.field, picture) {
				photos = append(photos, picture)
			}
		}
	}

	lacksPhotos := len(photos) < allowed.fewest
	lacksHeadings := layout == outline && !body.hasHeadings
	switch {
	case (lacksPhotos || lacksHeadings) && layoutSetting.isDefault:
		return cover{Layout: plain}
	case lacksPhotos:
		c.report(xhs.ProblemIn(layoutSetting.field,
			"%s needs %d or more pictures, but there are only %d; give cover_image, or put pictures in the draft",
			layout, allowed.fewest, len(photos)))
	case lacksHeadings:
		c.report(xhs.ProblemIn(layoutSetting.field,
			"outline lists the cards' headings, but the cards have none; add headings to their text, or choose another layout"))
	}
	return cover{Layout: layout, Photos: photos}
}

// titlePosition returns the title's position in a layout, or "" for the default one. Only a layout with photos lets the title move.
func (c *composer) titlePosition(layout string) string {
	positionSetting := settingOf("title_position", c.draft.Style.TitlePosition, c.draft.Defaults.TitlePosition)
	positionSetting.value = cmp.Or(positionAliases[strings.ToLower(positionSetting.value)], positionSetting.value)
	position := c.choice(positionSetting, TitlePositions)
	defaultPosition, hasPhotos := defaultPositions[layout]
	if !hasPhotos && position != "" && !positionSetting.isDefault {
		c.warnings = append(c.warnings, messages.New("title_position was not used, since the cover layout %s has no photo.", layout))
	}
	if !hasPhotos || position == defaultPosition {
		return ""
	}
	return position
}
