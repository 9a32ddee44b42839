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

// maxHeadline is the maximum length in characters of a cover's title, and of its subtitle.
const maxHeadline = 80

// The layouts that the Go code refers to by name. Each layout is a class in page/covers.css.
const (
	plain   = "plain"
	outline = "outline"
	photo   = "photo"
	frame   = "frame"
	collage = "collage"
)

var CoverLayouts = []string{plain, "marker", "poster", outline, photo, frame, collage}

// photoCounts gives the number of photos in each layout that has any.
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

// AsksForCover reports whether the style has a setting that only a cover uses.
func (s Style) AsksForCover() bool {
	return s.CoverLayout != "" || len(s.CoverImages) > 0 || s.TitlePosition != ""
}

// PhotosWanted returns the number of photos that the cover of a photo post can show.
func (s Style) PhotosWanted() int {
	return photoCounts[cmp.Or(strings.ToLower(strings.TrimSpace(s.CoverLayout)), photo)].most
}

type cover struct {
	Layout string         `json:"layout"`
	Photos []template.URL `json:"photos,omitempty"`
	// Position is empty if the title is in the layout's usual position, so that naming that position does not change [Deck.Source].
	Position string `json:"position,omitempty"`
}

// coverMaterial is what the draft's body offers for a cover.
type coverMaterial struct {
	pictures    []template.URL
	hasHeadings bool
}

// checkHeadlines reports a title or subtitle that is too long, and cover settings without a title.
func (c *composer) checkHeadlines(title, subtitle headline) {
	check := func(field, text string) {
		if n := utf8.RuneCountInString(text); n > maxHeadline {
			c.report(xhs.Problemf(field, "has %d characters, and a cover holds %d; shorten it", n, maxHeadline))
		}
	}
	check("title", title.String())
	check("subtitle", subtitle.String())

	needsTitle := func(field string, given bool) {
		if given && len(title) == 0 {
			c.report(xhs.Problemf(field, "is for the cover, which needs a title; give one"))
		}
	}
	needsTitle("subtitle", len(subtitle) > 0)
	needsTitle("cover_layout", strings.TrimSpace(c.draft.Style.CoverLayout) != "")
	needsTitle("title_position", strings.TrimSpace(c.draft.Style.TitlePosition) != "")
	needsTitle("cover_image", len(c.draft.Style.CoverImages) > 0)
}

// cover chooses the layout and its photos. An impossible layout is an error if the call asked for it.
// If it is only the user's default, another layout replaces it.
func (c *composer) cover(from coverMaterial) cover {
	given, defaults := c.draft.Style, c.draft.Defaults
	wanted := settingOf("cover_layout", given.CoverLayout, defaults.CoverLayout)
	layout := c.choice(wanted, CoverLayouts)
	images, sources := settingOf("cover_image", strings.Join(given.CoverImages, ""), ""), given.CoverImages
	if images.isDefault {
		sources = defaults.CoverImages
	}
	count := photoCounts[layout]
	imagesFit := len(sources) >= count.fewest && len(sources) <= count.most
	if layout == "" || wanted.isDefault && !images.isDefault && !imagesFit {
		// Choose the layout by the number of images: none, one or more.
		layout = []string{plain, photo, collage}[min(len(sources), 2)]
		count = photoCounts[layout]
	}
	if len(sources) > count.most && !images.isDefault {
		c.report(xhs.ProblemIn(images.field,
			"names %d, and the layout %s has room for %d; photo and frame take one, and collage two to four",
			len(sources), layout, count.most))
	}

	var photos []template.URL
	for _, source := range sources[:min(len(sources), count.most)] {
		photos = append(photos, c.picture(images.field, source, images.rules(c.rules)))
	}
	if len(photos) < count.fewest {
		for _, picture := range from.pictures {
			if len(photos) < count.most && !slices.Contains(photos, picture) && c.hasRoomFor(images.field, picture) {
				photos = append(photos, picture)
			}
		}
	}

	switch lacksPhotos, lacksHeadings := len(photos) < count.fewest, layout == outline && !from.hasHeadings; {
	case (lacksPhotos || lacksHeadings) && wanted.isDefault:
		return cover{Layout: plain}
	case lacksPhotos:
		c.report(xhs.ProblemIn(wanted.field,
			"%s needs %d or more pictures, and there are %d; give cover_image, or put pictures in the draft",
			layout, count.fewest, len(photos)))
	case lacksHeadings:
		c.report(xhs.ProblemIn(wanted.field,
			"outline lists the headings on the cards, and there are none; choose another layout, or add headings to the cards' text"))
	}
	return cover{Layout: layout, Photos: photos}
}

// position returns the title's position in a layout, or "" for the usual one. Only a layout with photos lets the title move.
func (c *composer) position(layout string) string {
	wanted := settingOf("title_position", c.draft.Style.TitlePosition, c.draft.Defaults.TitlePosition)
	wanted.value = cmp.Or(positionAliases[strings.ToLower(wanted.value)], wanted.value)
	position := c.choice(wanted, TitlePositions)
	usual, hasPhotos := defaultPositions[layout]
	if !hasPhotos && position != "" && !wanted.isDefault {
		c.warnings = append(c.warnings, messages.New("title_position was not used, since the cover layout %s has no photo.", layout))
	}
	if !hasPhotos || position == usual {
		return ""
	}
	return position
}
