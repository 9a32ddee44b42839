package postfile

import (
	"cmp"
	"slices"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/post"
)

// document is a file divided into sections, before the caller's choices are applied.
type document struct {
	// posts holds the settings of each post in the file.
	posts       [][]entry
	sections    []section
	hasComments bool
	// misplacedLine is a line of the body that was meant as a setting.
	misplacedLine string
}

func (d *document) addPost(settings []entry, sections []section) {
	d.posts = append(d.posts, settings)
	for _, s := range sections {
		s.postNumber = len(d.posts)
		d.sections = append(d.sections, s)
	}
}

// nextFrontMatter matches the front matter that starts another post in the same file. The front matter must have a title.
var nextFrontMatter = xhs.LazyRegexp(`(?i)^---\n(?:.+\n){0,10}?(?:title|标题)[ \t]*[:：].+\n(?:.+\n){0,10}?---(?:\n|$)`)

func startsWithFrontMatter(lines []line) bool {
	const longestMatch = 24 // nextFrontMatter never needs more lines than this.
	return lines[0].text == "---" && !lines[0].isCode && nextFrontMatter().MatchString(joinLines(lines[:min(len(lines), longestMatch)]))
}

func readMarkdown(source string, s Source) (d document, err error) {
	known := keys(s.Keys)
	source = stripOuterFence(source, "markdown", "md")
	text, commentCount, err := markdown.CutComments(source)
	if err != nil {
		return d, refuse("file", "%v", err)
	}
	d.hasComments = commentCount > 0
	numbers := lineNumbers(source, text)
	for hasMore := true; hasMore; {
		settings, body, err := cutFrontMatter(text, known)
		if err != nil {
			return d, err
		}
		lines := readLines(body, numbers)
		hasTitle := known.valueIn(settings, "title") != ""
		end := len(lines)
		for i, l := range lines {
			if hasTitle && startsWithFrontMatter(lines[i:]) {
				end = i
				break
			}
			if isMisplacedSetting(l, lines[i+1:]) {
				d.misplacedLine = l.summary()
			}
		}
		if isVerbatim, _ := xhs.ParseBool(known.valueIn(settings, "verbatim")); isVerbatim {
			d.addPost(settings, asOneSection(lines))
			return d, nil
		}
		text, numbers, hasMore = joinLines(lines[end:]), numbers[end:], end < len(lines)
		if len(d.posts) > maxSections {
			return d, errTooManySections()
		}
		isArticle := post.ParseType(cmp.Or(asText(s.Overrides["type"]), known.valueIn(settings, "type"))) == post.Article
		lines = lines[:end]
		dropDoubtfulLabels(lines)
		if isArticle {
			dropChapterLabels(lines, cmp.Or(asText(s.Overrides["title"]), known.valueIn(settings, "title")))
		}
		starts := postStarts(lines, isArticle)
		if s.IsWholePost {
			markAsides(lines)
		}
		at := headingAfterPreamble(lines)
		if at > 0 && !hasTitle && len(starts) < 2 && (isArticle || s.IsWholePost && isChatAnswer(lines, at)) {
			d.addPost(settings, append(preambleSections(lines[:at]), splitSections(lines[at:], firstLineIsText)...))
		} else {
			d.addPosts(settings, lines, starts, s.IsWholePost && !hasTitle)
		}
	}
	return d, nil
}

// introduction matches a line that speaks to the user about the text below it, as in "写好了👇" (it is written) or "Sure, here you go!".
var introduction = xhs.LazyRegexp(`(?i)[：:👇][\s*]*$|^` + saysYes + `|[给为帮][你您]写|写好了|^(?:sure|certainly|of course)\b`)

// isChatAnswer reports whether an unlabelled draft has an introduction above its only level-one heading, lines[heading].
func isChatAnswer(lines []line, heading int) bool {
	introduces := func(l line) bool { return introduction().MatchString(post.Simplified(l.text)) }
	return !findMainLabels(lines).isLabelled() && slices.ContainsFunc(lines[:heading], introduces)
}

// firstLineIsText tells splitSections that an unmarked first line is never the title.
const firstLineIsText = false

func asOneSection(lines []line) []section {
	first := firstText(lines)
	if first.isBlank() {
		return nil
	}
	return []section{{Section: Section{Heading: first.summary(), Line: first.number, Role: RoleBody}, lines: lines}}
}

// assistantGreeting matches the line with which an AI assistant introduces a draft: "好的，这是为你写的文案：".
// 文案 (copy) is clear, but real posts also say 笔记 (note) and 帖子 (post). So a line with one of those two words
// must also have 小红书 (Xiaohongshu), or both a "yes" and a "here is".
var assistantGreeting = xhs.LazyRegexp(`^(?:` + saysYes + `|` + saysForYou + `).*(?:文案|小红书.*(?:笔记|帖子))|` +
	`^` + saysYes + `.*(?:以下是|下面是|这是|为你|为您|帮你).*(?:笔记|帖子|贴文)|^(?:以下|下面)是文案.*[：:]$|` +
	`^(?i:(?:sure|of course|certainly)\b.*)?\b[Hh]ere(?:['’]s| is) (?:a|the|your) .*\b(?:post|caption|version|draft)\b.*:$`)

const (
	saysYes    = `(?:好的|当然(?:可以)?|没问题)[，,！!]`
	saysForYou = `(?:以下|下面|这)是(?:一篇)?(?:为你|为您|帮你)`
)

// splitAfterGreeting is like splitSections, but an assistant's greeting that would be posted becomes an undecided section.
func splitAfterGreeting(lines []line, firstLineMayBeTitle bool) []section {
	sections, first := splitSections(lines, firstLineMayBeTitle), firstText(lines)
	postsFirstLine := func(s section) bool { return s.Line == first.number && (s.Role == RoleBody || s.Role == roleFirstLine) }
	if !assistantGreeting().MatchString(post.Simplified(first.text)) || !slices.ContainsFunc(sections, postsFirstLine) {
		return sections
	}
	end := slices.Index(lines, first) + 1
	return append(preambleSections(lines[:end]), splitSections(lines[end:], firstLineMayBeTitle)...)
}

// addPosts adds a post for each line index in starts. Body text above the first of several posts is omitted.
func (d *document) addPosts(settings []entry, lines []line, starts []int, firstLineMayBeTitle bool) {
	if len(starts) < 2 {
		d.addPost(settings, splitAfterGreeting(lines, firstLineMayBeTitle))
		return
	}
	for _, s := range splitSections(lines[:starts[0]], firstLineIsText) {
		if s.Role == RoleBody || s.Role == RoleUndecided || s.Role == roleHeading {
			s.Role = RoleOmitted
		}
		d.sections = append(d.sections, s)
	}
	for i, end := range append(starts[1:], len(lines)) {
		d.addPost(settings, splitSections(lines[starts[i]:end], firstLineMayBeTitle))
	}
	// If only the last post has topics, the posts are versions of one text, and all of them share those topics.
	isTopics := func(s section) bool { return s.Role == RoleTopics }
	at := slices.IndexFunc(d.sections, isTopics)
	if at < 0 || d.sections[at].postNumber != len(d.posts) {
		return
	}
	// A heading that is deeper than the posts' own headings belongs to the last post alone.
	topicsLevel, postLevel := d.sections[at].head.level, lines[starts[0]].level
	if topicsLevel > 0 && (postLevel == 0 || topicsLevel <= postLevel) {
		d.sections[at].postNumber = 0
	}
}

// postStarts returns the index of the line at which each post starts. It looks for something that each post has once:
// a numbered heading, a body label, a title label, or topics.
func postStarts(lines []line, isArticle bool) []int {
	labels := findMainLabels(lines)
	indexesOf := func(test func(line) bool) (found []int) {
		for i, l := range lines {
			if test(l) {
				found = append(found, i)
			}
		}
		return found
	}
	bodies := indexesOf(func(l line) bool {
		return l.role == RoleBody && l.style == labels.body.style && isClearBodyLabel(l) == isClearBodyLabel(labels.body)
	})
	titles := indexesOf(func(l line) bool { return l.isAnyTitleLabel() && l.style == labels.title.style })
	topics := indexesOf(func(l line) bool { return l.isOnlyTopics() && l.hasSeveralTopics() })
	numbered := indexesOf(func(l line) bool { return l.level > 0 && numberedPost().MatchString(l.text) })
	// Numbered headings may be the chapters of one post. Then a title is above them, and the file has one line of topics,
	// or none if it is a long article.
	areChapters := !mayNameFile(firstText(lines)) && (len(topics) == 1 || isArticle && len(topics) == 0)
	switch {
	case len(numbered) > 1 && (len(bodies) > 1 || labels.body.role == "" && !areChapters):
		return numbered
	case len(bodies) > 1:
		return startsFromLandmarks(lines, bodies, titles)
	case len(bodies) == 1:
		return nil
	case len(titles) > 1 && len(topics) > 1:
		titles = slices.DeleteFunc(titles, func(i int) bool { return lines[i].name != labels.title.name })
		return startsFromLandmarks(lines, titles, titles)
	}
	return startsFromLandmarks(lines, topics, nil)
}

// startsFromLandmarks returns where each post starts. A landmark is the index of one line in each post, such as the body label.
// If headings of one level are above the landmarks, the posts start at those headings. Otherwise they start at a title or body label.
func startsFromLandmarks(lines []line, landmarks, titles []int) (starts []int) {
	if len(landmarks) < 2 {
		return nil
	}
	first := lines[landmarks[0]]
	areLabels := first.role != "" // Otherwise the landmarks are lines of topics.
	const deepestHeading = 6
	for level := 1; level <= deepestHeading && (first.level == 0 || level < first.level); level++ {
		starts = nil
		from := 0
		for _, landmark := range landmarks {
			for i := landmark - 1; i >= from; i-- {
				if lines[i].level == level && (lines[i].role == "" || lines[i].isAnyTitleLabel()) {
					starts = append(starts, i)
					break
				}
			}
			from = landmark + 1
		}
		if len(starts) == len(landmarks) || !areLabels && len(starts) > 1 {
			return starts
		}
	}
	if !areLabels {
		return nil
	}
	starts = slices.Clone(landmarks)
	// If each post has its title label above its landmark, start the post at that label.
	if len(titles) > 0 && titles[0] < landmarks[0] && titles[len(titles)-1] > landmarks[0] {
		from := 0
		for i, landmark := range landmarks {
			if at, _ := slices.BinarySearch(titles, from); at < len(titles) && titles[at] < landmark {
				starts[i] = titles[at]
			}
			from = landmark + 1
		}
	}
	return starts
}
