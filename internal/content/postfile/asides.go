package postfile

import (
	"regexp"
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

// An aside is a run of lines that a note app or an AI assistant put among a post's text. It becomes an undecided section.

var (
	// foldedBlock matches the start of a toggle or a callout, as Notion exports them.
	foldedBlock = xhs.LazyRegexp(`^\s*<(details|aside)[ >]`)
	// inlineField matches a field of Obsidian's Dataview, such as "weight:: 68kg".
	inlineField = xhs.LazyRegexp(`^[\pL\d_ -]{1,20}:: `)
	// property matches a line such as "Owner: Jo". pageProperty matches those that only a note app's page would have.
	property     = xhs.LazyRegexp(`^[\pL\d_ ]{1,24}: \S`)
	pageProperty = xhs.LazyRegexp(`(?i)^(?:assignee|(?:created|last edited)(?: time| by)?|负责人|创建时间|上次编辑时间): `)
	// workHeading matches a heading under which an author tracks their own work.
	workHeading = xhs.LazyRegexp(`^#+ +(?:TODO|Backlinks|反向链接)\s*$`)
	// bodyRow matches a table's row that holds a post's body, as in an advertiser's brief: "| 正文 | … |".
	bodyRow = xhs.LazyRegexp(`(?i)^\s*\|[ *]*(?:正文|内文|body|caption)[ *]*\|[^|]*(?:[。！]|[^|]{30})`)
	// assistantOffer matches the line with which an AI assistant offers more work: "需要我再写一个版本吗？".
	assistantOffer = xhs.LazyRegexp(`(?i)(?:需要我|要不要我|我(?:也|还)?可以)再?(?:[帮为给][你您].{0,12})?(?:写|改|生成|调整|换|来).*(?:版|标题|文案|配图|提示词)|` +
		`如需(?:修改|调整).*告诉我|` +
		`^(?:would you like|want me to|let me know if).*\b(?:rewrite|shorter|longer|punchier|tone|version|caption|hashtags|titles?)\b`)
)

// markAsides sets isAside on the lines of each aside.
func markAsides(lines []line) {
	for start := 0; start < len(lines); {
		length := asideLength(lines[start:])
		for i := range length {
			lines[start+i].isAside = true
		}
		start += max(1, length)
	}
}

// asideLength returns how many lines the aside at the start of lines has, or 0 if there is none.
func asideLength(lines []line) int {
	first := lines[0]
	until := func(isEnd func(line) bool) int {
		if at := slices.IndexFunc(lines[1:], isEnd); at >= 0 {
			return at + 1
		}
		return len(lines)
	}
	if first.isCode || !first.isText() || first.role != "" {
		return 0
	}
	if tag := foldedBlock().FindStringSubmatch(first.text); tag != nil {
		closes := func(l line) bool { return strings.Contains(l.text, "</"+tag[1]+">") }
		if at := slices.IndexFunc(lines, closes); at >= 0 {
			return at + 1
		}
		return len(lines)
	}
	switch {
	case inlineField().MatchString(first.text):
		return 1
	case first.level > 1 && workHeading().MatchString(first.text):
		return until(func(l line) bool { return l.level > 0 && l.level <= first.level || l.isOnlyTopics() })
	case !first.startsParagraph:
		return 0
	}
	paragraph := lines[:until(func(l line) bool { return !l.isText() || l.level > 0 })]
	matches := func(pattern *regexp.Regexp) func(line) bool {
		return func(l line) bool { return pattern.MatchString(post.Simplified(l.text)) }
	}
	isOtherText := func(l line) bool { return !property().MatchString(l.text) }
	isProperties := len(paragraph) > 1 && !slices.ContainsFunc(paragraph, isOtherText) &&
		slices.ContainsFunc(paragraph, matches(pageProperty()))
	isLastLine := len(paragraph) == 1 && firstText(lines[1:]).isBlank()
	if isProperties || slices.ContainsFunc(paragraph, matches(bodyRow())) || (isLastLine && matches(assistantOffer())(first)) {
		return len(paragraph)
	}
	return 0
}
