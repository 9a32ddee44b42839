package postfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/post"
)

type Plan struct {
	Post Arguments
	// Cards is set if the note's images must be rendered as cards, in which case Post has no images. Pictured is the text on the cards.
	Cards    bool
	Pictured string
}

var (
	videoName = xhs.Pattern(`(?i)\.(?:mp4|mov|m4v|mkv|flv|f4v|mpe?g|ts|rm|rmvb|avi|webm|wmv)(?:$|[?#])`)
	// stray matches a setting in the body that was meant to delay or hide the note, but would be published as text.
	stray = xhs.Pattern(`(?i)^[ \t*-]*(?:(?:visibility|可见范围|可见性)\**[ \t]*[:：][ \t"'*]*(?:private|friends|私密|仅|互关)|` +
		`(?:schedule[_ -]?at|定时发布)\**[ \t]*[:：][ \t"'*]*\d|mode[ \t]*[:：][ \t"']*(?:dry.run|hand.over))`)
)

// Plan decides how the body is used. If the file names no media, the body is rendered as cards. Otherwise it becomes the caption.
func (f *File) Plan() (Plan, error) {
	if f.stray != "" {
		return Plan{}, refuseFrontMatter("%.60q is in the body, where it sets nothing; "+
			"put it at the very top of the file, between two lines of ---", f.stray)
	}
	p := Plan{Post: maps.Clone(f.settings)}
	maps.DeleteFunc(p.Post, func(name string, _ any) bool { key, _ := f.keys.named(name); return key.Card })
	if p.Post["title"] == nil {
		return Plan{}, refuse("title", "is missing; start the file with a heading such as `# 标题`, or give the title")
	}
	if !f.titleGiven && !IsVerbatim(f.settings) {
		p.Post["title"] = markdown.Plain(f.title())
	}
	if p.Post["media_paths"] == nil && len(f.pictures) > 0 {
		p.Post["media_paths"] = f.pictures
	}
	sources := listOf(p.Post["media_paths"])
	if p.Post["type"] == nil {
		p.Post["type"] = string(post.Image)
		if slices.ContainsFunc(sources, videoName().MatchString) {
			p.Post["type"] = string(post.Video)
		}
	}
	body, err := markdown.Parse(f.Body)
	if err != nil {
		return Plan{}, refuse("file", "%v", err)
	}
	text := body.Text()
	switch {
	case len(sources) == 0:
		p.Cards, p.Pictured = true, text
		return p, f.captionCards(p, text)
	case len(body.Images()) > 0:
		return Plan{}, refuse("media_paths", "is given, so the body is a caption, which cannot show %.120q; "+
			"move that image to media_paths, or leave media_paths out to get cards", body.Images()[0])
	case f.hasContent && text != "":
		return Plan{}, refuse("content", "is given as well as media_paths, so the body would appear nowhere; "+
			"keep either content or the body")
	case p.Post["content"] == nil:
		p.Post["content"] = text
	}
	return p, nil
}

// captionCards sets the caption of a card note that has none. It uses the body's text, or only its opening if the text is too long.
func (f *File) captionCards(p Plan, text string) error {
	report := post.Check(post.Draft{Type: textIn(p.Post["type"]), Content: text, Tags: listOf(p.Post["tags"])}, time.Time{})
	switch {
	case report.Post.Type == post.Video:
		return refuse("media_paths", "is missing; name the video")
	case p.Post["content"] != nil:
	case report.Counts.Body <= report.Counts.BodyLimit:
		p.Post["content"] = cmp.Or(text, textIn(p.Post["title"]))
	default:
		p.Post["content"] = openingOf(text)
		f.warn("The body is too long for a caption, so the caption is its opening; the cards hold all of it. " +
			"To write your own, give content in the front matter.")
	}
	return nil
}

// The length limits of an opening, in characters.
const shortestOpening, longestOpening = 15, 300

var lastSentence = xhs.Pattern(`^.{15,}[。！？!?]`)

// openingOf returns a text's first paragraphs. It drops a label that is on a line of its own at their start or end.
func openingOf(text string) string {
	var lines []string
	length := 0
	isLabel := func(line string) bool {
		return line == "" || strings.HasSuffix(line, "：") || strings.HasSuffix(line, ":")
	}
	for line := range strings.SplitSeq(text, "\n") {
		size := utf8.RuneCountInString(line)
		if len(lines) == 0 && isLabel(line) && size < shortestOpening {
			continue
		}
		enough := length >= shortestOpening
		if enough && (length+size > longestOpening || line == "" && !isLabel(lines[len(lines)-1])) {
			break
		}
		if start := fmt.Sprintf("%.*s", longestOpening, line); start != line {
			line = cmp.Or(lastSentence().FindString(start), start+"…")
		}
		lines, length = append(lines, line), length+size
	}
	for len(lines) > 1 && isLabel(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return strings.Join(lines, "\n")
}
