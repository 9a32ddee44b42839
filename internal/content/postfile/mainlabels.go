package postfile

import (
	"cmp"
	"slices"
	"strings"
)

// mainLabels holds a draft's title label and body label. Both are empty in an unlabelled draft.
type mainLabels struct {
	title, body line
	// level is the deepest heading level that divides the draft. Deeper headings are sub-headings.
	level int
}

func (m mainLabels) labelled() bool { return m.title.role != "" || m.body.role != "" }

// findMainLabels finds a draft's title and body labels. An article can use the same words, so they count only if they are
// at the top of the draft, or if one of them is unambiguous.
func findMainLabels(lines []line) (f mainLabels) {
	pick := func(tests ...func(line) bool) line {
		for _, test := range tests {
			if at := slices.IndexFunc(lines, test); at >= 0 {
				return lines[at]
			}
		}
		return line{}
	}
	f.body = pick(isBodyLabel, func(l line) bool { return l.role == RoleBody })
	f.title = pick(func(l line) bool { return l.isTitleLabel() && l.style == f.body.style }, line.isTitleLabel)
	first := slices.IndexFunc(lines, func(l line) bool { return l.role != "" && (l == f.title || l == f.body) })
	if first < 0 {
		return mainLabels{}
	}
	above := lines[:first]
	atTop := !slices.ContainsFunc(above, func(l line) bool { return l.isText() && l.style == "" && l.text[0] != '>' })
	titled := slices.ContainsFunc(above, func(l line) bool { return l.level > 0 && !mayNameFile(l) })
	paired := f.title.role != "" && f.body.role != "" && f.body.value == "" && f.title.number < f.body.number
	underFileName := slices.ContainsFunc(above, mayNameFile)
	tagged := slices.ContainsFunc(lines, line.hasManyTopics)
	repeated := f.body.level > 0 && slices.ContainsFunc(lines, func(l line) bool { return l.label == f.body.label && l != f.body })
	unambiguous := isBodyLabel(f.body) || paired || repeated || underFileName
	// Under a title of its own, and with no topics, the text is more likely an article.
	opensDraft := atTop && (!titled || tagged)
	if !unambiguous && !opensDraft {
		return mainLabels{}
	}
	f.level = max(f.title.level, f.body.level)
	if f.body.level == 0 && f.title.level == 0 {
		for _, l := range above {
			f.level = max(f.level, l.level)
		}
	}
	f.level = cmp.Or(f.body.level, f.level)
	return f
}

// isBodyLabel reports whether a line is an unambiguous body label.
func isBodyLabel(l line) bool {
	return l.role == RoleBody && (strings.Contains(l.name, "正文") || l.value == "" && (l.name == "body" || l.name == "caption"))
}

// looksLikeLabel reports whether a line is formatted like the draft's labels.
func (m mainLabels) looksLikeLabel(l line) bool {
	like := func(known line) bool {
		if known.role == "" || l.inCopyFence != known.inCopyFence {
			return false
		}
		if l.level > 0 {
			return l.level <= m.level
		}
		return l.style == known.style && (l.startsParagraph || !known.startsParagraph || l.role != "")
	}
	return like(m.body) || like(m.title)
}

// dropDoubtfulLabels clears the role of each label whose position shows that it does not label a part of the post.
func dropDoubtfulLabels(lines []line) {
	styleCounts := map[string]int{}
	for _, l := range lines {
		if l.role != "" {
			styleCounts[l.style]++
		}
	}
	var note line // The heading of the private note that the line is in.
	for i, l := range lines {
		endsNote := l.level > 0 && l.level <= note.level || l.isRule() || isBodyLabel(l) || l.role == RoleTopics
		if endsNote {
			note = line{}
		}
		if l.role == "" {
			continue
		}
		next := firstText(lines[i+1:])
		needsText := l.value == "" && l.role != RoleOmitted
		labelsNothing := needsText && (next.isBlank() || l.role == RoleBody && (next.isTitleLabel() || isBodyLabel(next)))
		onlyOneInStyle := needsText && styleCounts[l.style] == 1 &&
			(l.level == 1 || l.style == bareStyle && (l.role != RoleTopics || !next.isTopics()))
		inNote := note.level > 0
		isFileHeading := l.level == 1 && l.value == "" && !isBodyLabel(l) && mayNameFile(l)
		if labelsNothing || onlyOneInStyle || inNote || isFileHeading {
			lines[i].role = ""
		} else if l.level > 0 && (l.role == RoleOmitted || l.role == rolePlan || l.role == RoleCoverText) {
			note = l
		}
	}
}
