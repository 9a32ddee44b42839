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

// sectionsOf returns a copy of one post's sections, including the sections that all posts share.
func (d document) sectionsOf(number int) []section {
	return slices.DeleteFunc(slices.Clone(d.sections), func(s section) bool { return !s.isShared() && s.postNumber != number })
}

func (s section) isShared() bool { return s.postNumber == 0 }

// pickPost returns the number of the post that the caller chose, from 1. The caller can choose by number, or by giving a post's title.
// The pick argument wins over the title argument, which wins over a pick in the front matter.
func (d document) pickPost(s Source) (int, error) {
	pick := keys(s.Keys).valueIn(d.posts[0], pickKey)
	if s.Pick != 0 {
		pick = strconv.Itoa(s.Pick)
	}
	number, _ := strconv.Atoi(pick) // An invalid number gives 0, which is refused below.
	if pick == "" && len(d.posts) == 1 {
		return 1, nil
	}
	var names []string
	var matchingPosts []int
	for i, settings := range d.posts {
		sections := d.sectionsOf(i + 1)
		titles, _ := titleCandidates(sections)
		if ownTitle := keys(s.Keys).valueIn(settings, "title"); ownTitle != "" {
			titles = []string{ownTitle}
		}
		if slices.ContainsFunc(titles, func(title string) bool { return sameTitle(title, asText(s.Overrides["title"])) }) {
			matchingPosts = append(matchingPosts, i+1)
		}
		name := ""
		if at := slices.IndexFunc(sections, func(part section) bool { return part.Role == RoleBody }); at >= 0 {
			name = firstText(sections[at].content()).summary()
		}
		// A title that all posts share cannot tell them apart, so each post then keeps the start of its text as its name.
		sharesTitle := slices.ContainsFunc(sections, func(part section) bool { return part.isShared() && part.head.isAnyTitleLabel() })
		if len(titles) > 0 && !sharesTitle {
			name = markdown.StripMarkup(titles[0])
		}
		names = append(names, fmt.Sprintf("%d “%.40s”", i+1, name))
	}
	switch {
	case s.Pick == 0 && len(matchingPosts) == 1:
		return matchingPosts[0], nil
	case number >= 1 && number <= len(d.posts):
		return number, nil
	case pick != "":
		return 0, refuse(pickKey, "is %.20s, which is not one of the file's posts: %s", pick, strings.Join(names, ", "))
	}
	problem := xhs.Problemf("file", "has %d posts: %s; choose one by giving its number as pick", len(names), strings.Join(names, ", "))
	return 0, xhs.Invalid(append([]xhs.Problem{problem}, d.problemsAfterPick(s)...)...)
}

const maxPostsPerError = 10

// problemsAfterPick returns the problems that each post would have if it were picked. The caller can then pick and fix a post in one call.
func (d document) problemsAfterPick(s Source) (problems []xhs.Problem) {
	for number := 1; number <= min(len(d.posts), maxPostsPerError); number++ {
		f, err := d.readPost(number, s)
		if err != nil {
			continue // The error is reported if the caller picks this post.
		}
		title := cmp.Or(markdown.StripMarkup(f.title()), "?") // "?" replaces a missing title, which f.Problems already reports.
		draft := post.Draft{Type: string(post.Image), Title: title, Tags: asList(f.settings["tags"])}
		limitProblems := slices.DeleteFunc(
			post.Check(draft, time.Time{}).Problems,
			func(p xhs.Problem) bool { return p.Field != "title" && p.Field != "tags" },
		)
		for _, p := range slices.Concat(f.Problems, limitProblems) {
			problems = append(problems, xhs.Problemf(p.Field, "%v (for pick %d)", p.Message, number))
		}
	}
	return problems
}

// parseChoices reads keep_sections and omit_sections. It maps each listed section's index to true (keep) or false (omit).
func (d document) parseChoices(keep, omit []string) (map[int]bool, error) {
	choices := map[int]bool{}
	lists := []struct {
		field  string
		values []string
	}{{field: keepKey, values: keep}, {field: omitKey, values: omit}}
	for _, list := range lists {
		field, isKept := list.field, list.field == keepKey
		for _, value := range list.values {
			indexes := d.findSections(value)
			if indexes == nil && strings.TrimSpace(value) != "" {
				return nil, refuse(field, "has %.60q, which is not a section of the file; give a heading or an index from: %s",
					value, listHeadings(d.sections))
			}
			for _, index := range indexes {
				if choices[index] && !isKept {
					return nil, refuse(field, "has %.60q, which is also in keep_sections; put each section in only one list: %s",
						value, listHeadings(d.sections))
				}
				choices[index] = isKept
			}
		}
	}
	return choices, nil
}

// findSections returns section indexes. The value is an index, a heading, or a comma-separated list of those.
func (d document) findSections(value string) (indexes []int) {
	index, err := strconv.Atoi(strings.TrimSpace(value))
	if err == nil && index >= 1 && index <= len(d.sections) {
		return []int{index}
	}
	name := foldName(value)
	for _, s := range d.sections {
		spellings := []string{foldName(s.Heading), s.head.name, foldName(s.head.text)}
		if value == s.Heading || (name != "" && slices.Contains(spellings, name)) {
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

func undecidedProblem(undecided []section) xhs.Problem {
	indexes := make([]string, len(undecided))
	for i, s := range undecided {
		indexes[i] = strconv.Itoa(s.Index)
	}
	value := strings.Join(indexes, ",")
	return xhs.Problemf("file", "has sections that may not be part of the post: %s; give keep_sections: %s to post them, "+
		"or omit_sections: %s to leave them out, or some in each", listHeadings(undecided), value, value)
}
