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
	posts    [][]entry
	sections []section
	// hasComments is set if comments were left out. misplaced is as in [File].
	hasComments bool
	misplaced   string
}

func (d *document) addPost(settings []entry, sections []section) {
	d.posts = append(d.posts, settings)
	for _, s := range sections {
		s.post = len(d.posts)
		d.sections = append(d.sections, s)
	}
}

// nextFrontMatter matches the front matter of a further post.
var nextFrontMatter = xhs.Pattern(`(?i)^---\n(?:.+\n){0,10}?(?:title|标题)[ \t]*[:：].+\n(?:.+\n){0,10}?---(?:\n|$)`)

func readMarkdown(source string, s Source) (d document, err error) {
	known := keys(s.Keys)
	source = stripOuterFence(source, "markdown", "md")
	text, comments, err := markdown.CutComments(source)
	if err != nil {
		return d, refuse("file", "%v", err)
	}
	d.hasComments = comments > 0
	numbers := lineNumbers(source, text)
	for more := true; more; {
		settings, body, err := cutFrontMatter(text, known)
		if err != nil {
			return d, err
		}
		lines := readLines(body, numbers)
		titled := known.valueIn(settings, "title") != ""
		end := len(lines)
		for i, l := range lines {
			if titled && l.text == "---" && !l.isCode && nextFrontMatter().MatchString(textOfLines(lines[i:min(len(lines), i+24)])) {
				end = i
				break
			}
			if !l.isCode && misplacedSetting().MatchString(l.text) {
				d.misplaced = l.summary()
			}
		}
		if verbatim, _ := xhs.ParseBool(known.valueIn(settings, "verbatim")); verbatim {
			d.addPost(settings, wholeBody(lines))
			return d, nil
		}
		text, numbers, more = textOfLines(lines[end:]), numbers[end:], end < len(lines)
		if len(d.posts) > maxSections {
			return d, errTooManySections()
		}
		isArticle := post.ParseType(cmp.Or(textIn(s.Overrides["type"]), known.valueIn(settings, "type"))) == post.Article
		dropDoubtfulLabels(lines[:end])
		if isArticle {
			dropChapterLabels(lines[:end], cmp.Or(textIn(s.Overrides["title"]), known.valueIn(settings, "title")))
		}
		starts := postStarts(lines[:end], isArticle)
		if at := headingAfterPreamble(lines[:end]); isArticle && !titled && len(starts) < 2 && at > 0 {
			d.addPost(settings, append(preambleSections(lines[:at]), splitSections(lines[at:end], false)...))
		} else {
			d.addPosts(settings, lines[:end], starts, s.Whole && !titled)
		}
	}
	return d, nil
}

func wholeBody(lines []line) []section {
	first := firstText(lines)
	if first.isBlank() {
		return nil
	}
	return []section{{Section: Section{Heading: first.summary(), Line: first.number, Role: RoleBody}, lines: lines}}
}

// addPosts adds the posts that start at the given lines. Text above the first of several posts belongs to none of them.
func (d *document) addPosts(settings []entry, lines []line, starts []int, firstLine bool) {
	if len(starts) < 2 {
		d.addPost(settings, splitSections(lines, firstLine))
		return
	}
	for _, s := range splitSections(lines[:starts[0]], false) {
		if s.Role == RoleBody || s.Role == RoleUnsure || s.Role == roleHeading {
			s.Role = RoleOmitted
		}
		d.sections = append(d.sections, s)
	}
	for i, end := range append(starts[1:], len(lines)) {
		d.addPost(settings, splitSections(lines[starts[i]:end], firstLine))
	}
	// Topics that only the last post has are meant for every version above them.
	isTopics := func(s section) bool { return s.Role == RoleTopics }
	if at := slices.IndexFunc(d.sections, isTopics); at >= 0 && d.sections[at].post == len(d.posts) && d.sections[at].head.level > 0 &&
		(lines[starts[0]].level == 0 || d.sections[at].head.level <= lines[starts[0]].level) {
		d.sections[at].post = 0
	}
}

// postStarts returns the index of the line at which each post starts. It looks for something that each post has once:
// a numbered heading, a body label, a title label, or topics.
func postStarts(lines []line, isArticle bool) []int {
	f := findMainLabels(lines)
	where := func(test func(line) bool) (found []int) {
		for i, l := range lines {
			if test(l) {
				found = append(found, i)
			}
		}
		return found
	}
	bodies := where(func(l line) bool {
		return l.role == RoleBody && l.style == f.body.style && isBodyLabel(l) == isBodyLabel(f.body)
	})
	titles := where(func(l line) bool { return l.isTitleLabel() && l.style == f.title.style })
	topics := where(func(l line) bool { return l.isTopics() && l.hasManyTopics() })
	numbered := where(func(l line) bool { return l.level > 0 && numberedPost().MatchString(l.text) })
	// Under a title of their own, numbered headings are the chapters of one post if it is a long article, or has one line of topics.
	areChapters := !mayNameFile(firstText(lines)) && (len(topics) == 1 || isArticle && len(topics) == 0)
	switch {
	case len(numbered) > 1 && (len(bodies) > 1 || f.body.role == "" && !areChapters):
		return numbered
	case len(bodies) > 1:
		return startsAround(lines, bodies, titles)
	case len(bodies) == 1:
		return nil
	case len(titles) > 1 && len(topics) > 1:
		titles = slices.DeleteFunc(titles, func(i int) bool { return lines[i].name != f.title.name })
		return startsAround(lines, titles, titles)
	}
	return startsAround(lines, topics, nil)
}

// startsAround takes one line index from each post (marks), and returns where each post starts: at its heading if
// the posts have headings of one level, or else at its title or body label.
func startsAround(lines []line, marks, titles []int) (starts []int) {
	if len(marks) < 2 {
		return nil
	}
	first := lines[marks[0]]
	for level := 1; level <= 6 && (first.level == 0 || level < first.level); level++ {
		starts = nil
		from := 0
		for _, mark := range marks {
			for i := mark - 1; i >= from; i-- {
				if lines[i].level == level && (lines[i].role == "" || lines[i].isTitleLabel()) {
					starts = append(starts, i)
					break
				}
			}
			from = mark + 1
		}
		if len(starts) == len(marks) || first.role == "" && len(starts) > 1 {
			return starts
		}
	}
	if first.role == "" {
		return nil
	}
	starts = slices.Clone(marks)
	if len(titles) > 0 && titles[0] < marks[0] && titles[len(titles)-1] > marks[0] {
		from := 0
		for i, mark := range marks {
			if at, _ := slices.BinarySearch(titles, from); at < len(titles) && titles[at] < mark {
				starts[i] = titles[at]
			}
			from = mark + 1
		}
	}
	return starts
}
