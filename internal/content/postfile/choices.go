package postfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/post"
)

// The front-matter keys that correct how the file is read. They are not settings of the post.
const pickKey, keepKey, omitKey = "pick", "keep_sections", "omit_sections"

// sectionsOf returns a copy of the sections that a post is made from.
func (d document) sectionsOf(number int) []section {
	return slices.DeleteFunc(slices.Clone(d.sections), func(s section) bool { return s.post != 0 && s.post != number })
}

// pick returns the number of the post that the caller chose, from 1.
func (d document) pick(s Source) (int, error) {
	given := keys(s.Keys).valueIn(d.posts[0], pickKey)
	if s.Pick != 0 {
		given = strconv.Itoa(s.Pick)
	}
	number, _ := strconv.Atoi(given)
	if given == "" && len(d.posts) == 1 {
		return 1, nil
	}
	var names []string
	var titled []int
	for i, settings := range d.posts {
		sections := d.sectionsOf(i + 1)
		titles, _ := titleCandidates(sections)
		if own := keys(s.Keys).valueIn(settings, "title"); own != "" {
			titles = []string{own}
		}
		if slices.ContainsFunc(titles, func(title string) bool { return sameTitle(title, textIn(s.Overrides["title"])) }) {
			titled = append(titled, i+1)
		}
		name := ""
		if at := slices.IndexFunc(sections, func(s section) bool { return s.Role == RoleBody }); at >= 0 {
			name = firstText(sections[at].content()).summary()
		}
		if len(titles) > 0 && !slices.ContainsFunc(sections, func(s section) bool { return s.post == 0 && s.head.isTitleLabel() }) {
			name = markdown.Plain(titles[0])
		}
		names = append(names, fmt.Sprintf("%d “%.40s”", i+1, name))
	}
	switch {
	case s.Pick == 0 && len(titled) == 1:
		return titled[0], nil
	case number >= 1 && number <= len(d.posts):
		return number, nil
	case given != "":
		return 0, refuse(pickKey, "is %.20s, which is not one of the file's posts: %s", given, strings.Join(names, ", "))
	}
	several := xhs.Problemf("file", "holds %d posts: %s; give pick with the number of one", len(names), strings.Join(names, ", "))
	return 0, xhs.Invalid(append([]xhs.Problem{several}, d.problemsAfterPick(s)...)...)
}

// previewedPosts limits the posts whose problems are listed in one error.
const previewedPosts = 10

// problemsAfterPick returns each post's other problems, so that the call that picks a post can fix them too.
func (d document) problemsAfterPick(s Source) (problems []xhs.Problem) {
	for number := 1; number <= min(len(d.posts), previewedPosts); number++ {
		f, err := d.read(number, s)
		if err != nil {
			continue // Picking the post reports it.
		}
		draft := post.Draft{Type: string(post.Image), Title: cmp.Or(markdown.Plain(f.title()), "?"), Tags: listOf(f.settings["tags"])}
		limits := slices.DeleteFunc(
			post.Check(draft, time.Time{}).Problems,
			func(p xhs.Problem) bool { return p.Field != "title" && p.Field != "tags" },
		)
		for _, p := range slices.Concat(f.Problems, limits) {
			problems = append(problems, xhs.Problemf(p.Field, "%v (for pick %d)", p.Message, number))
		}
	}
	return problems
}

// parseChoices maps the index of each section that the lists name to true if it is kept, and to false if it is omitted.
func (d document) parseChoices(keep, omit []string) (map[int]bool, error) {
	choices := map[int]bool{}
	for i, values := range [][]string{keep, omit} {
		field, kept := []string{keepKey, omitKey}[i], i == 0
		for _, value := range values {
			indexes := d.findSections(value)
			if indexes == nil && strings.TrimSpace(value) != "" {
				return nil, refuse(field, "has %.60q, which is not a section of the file; give a heading or an index from: %s",
					value, listHeadings(d.sections))
			}
			for _, index := range indexes {
				if choices[index] && !kept {
					return nil, refuse(field, "has %.60q, which keep_sections names too; put each section in one list: %s",
						value, listHeadings(d.sections))
				}
				choices[index] = kept
			}
		}
	}
	return choices, nil
}

// findSections returns the indexes of the sections that a value names: an index, a heading, or a comma-separated list of those.
func (d document) findSections(value string) (indexes []int) {
	index, err := strconv.Atoi(strings.TrimSpace(value))
	if err == nil && index >= 1 && index <= len(d.sections) {
		return []int{index}
	}
	name := letters(value)
	for _, s := range d.sections {
		if value == s.Heading || name != "" && (name == letters(s.Heading) || name == s.head.name || name == letters(s.head.text)) {
			indexes = append(indexes, s.Index)
		}
	}
	parts := strings.FieldsFunc(value, func(c rune) bool { return c == ',' || c == '，' })
	if indexes != nil || len(parts) < 2 {
		return indexes
	}
	for _, part := range parts {
		found := d.findSections(part)
		if found == nil {
			return nil
		}
		indexes = append(indexes, found...)
	}
	return indexes
}

func listHeadings(sections []section) string {
	names := make([]string, len(sections))
	for i, s := range sections {
		names[i] = fmt.Sprintf("%d “%s”", s.Index, s.Heading)
	}
	return cmp.Or(strings.Join(names, ", "), "-")
}

// unsureProblem asks the caller to keep or omit the sections.
func unsureProblem(unsure []section) xhs.Problem {
	indexes := make([]string, len(unsure))
	for i, s := range unsure {
		indexes[i] = strconv.Itoa(s.Index)
	}
	value := strings.Join(indexes, ",")
	return xhs.Problemf("file", "has sections that may not be part of the post: %s; give keep_sections: %s to post them, "+
		"or omit_sections: %s to leave them out, or some in each", listHeadings(unsure), value, value)
}
