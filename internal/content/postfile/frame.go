package postfile

import (
	"cmp"
	"slices"
	"strings"
)

// frame holds the labels that give a draft its structure. Both are empty in an unlabelled draft.
type frame struct {
	title, body line
	// level is the deepest heading level that divides the draft. Deeper headings are sub-headings.
	level int
}

func (f frame) labelled() bool { return f.title.role != "" || f.body.role != "" }

// findFrame finds a draft's title and body labels. An article can use the same words, so the labels count only if they are at the top
// of the draft, or if one of them can mean nothing else.
func findFrame(lines []line) (f frame) {
	pick := func(tests ...func(line) bool) line {
		for _, test := range tests {
			if at := slices.IndexFunc(lines, test); at >= 0 {
				return lines[at]
			}
		}
		return line{}
	}
	f.body = pick(namesBody, func(l line) bool { return l.role == RoleBody })
	f.title = pick(func(l line) bool { return l.isTitleLabel() && l.style == f.body.style }, line.isTitleLabel)
	first := slices.IndexFunc(lines, func(l line) bool { return l.role != "" && (l == f.title || l == f.body) })
	if first < 0 {
		return frame{}
	}
	above := lines[:first]
	atTop := !slices.ContainsFunc(above, func(l line) bool { return l.isText() && l.style == "" && l.text[0] != '>' })
	titled := slices.ContainsFunc(above, func(l line) bool { return l.level > 0 && !namesFile(l) })
	paired := f.title.role != "" && f.body.role != "" && f.body.value == "" && f.title.number < f.body.number
	underFileName := slices.ContainsFunc(above, namesFile)
	tagged := slices.ContainsFunc(lines, line.hasTopics)
	repeated := f.body.level > 0 && slices.ContainsFunc(lines, func(l line) bool { return l.label == f.body.label && l != f.body })
	unambiguous := namesBody(f.body) || paired || repeated || underFileName
	// Under a title of its own, and with no topics, the text is more likely an article.
	opensDraft := atTop && (!titled || tagged)
	if !unambiguous && !opensDraft {
		return frame{}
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

// namesBody reports whether a line is a body label that can mean nothing else.
func namesBody(l line) bool {
	return l.role == RoleBody && (strings.Contains(l.name, "正文") || l.value == "" && (l.name == "body" || l.name == "caption"))
}

// looksLikeLabel reports whether a line is formatted like the draft's labels.
func (f frame) looksLikeLabel(l line) bool {
	like := func(known line) bool {
		if known.role == "" || l.copied != known.copied {
			return false
		}
		if l.level > 0 {
			return l.level <= f.level
		}
		return l.style == known.style && (l.spaced || !known.spaced || l.role != "")
	}
	return like(f.body) || like(f.title)
}

// dropDoubtfulLabels turns a known label back into an unknown one if its place shows that it is not a label of the post.
func dropDoubtfulLabels(lines []line) {
	styleCounts := map[string]int{}
	for _, l := range lines {
		if l.role != "" {
			styleCounts[l.style]++
		}
	}
	var note line // The heading of the private note that the line is in.
	for i, l := range lines {
		endsNote := l.level > 0 && l.level <= note.level || l.isRule() || namesBody(l) || l.role == RoleTopics
		if endsNote {
			note = line{}
		}
		if l.role == "" {
			continue
		}
		next := firstText(lines[i+1:])
		needsText := l.value == "" && l.role != RoleOmitted
		labelsNothing := needsText && (next.blank() || l.role == RoleBody && (next.isTitleLabel() || namesBody(next)))
		onlyOneInStyle := needsText && styleCounts[l.style] == 1 &&
			(l.level == 1 || l.style == bareStyle && (l.role != RoleTopics || !next.isTopics()))
		inNote := note.level > 0
		isFileHeading := l.level == 1 && l.value == "" && !namesBody(l) && namesFile(l)
		if labelsNothing || onlyOneInStyle || inNote || isFileHeading {
			lines[i].role = ""
		} else if l.level > 0 && (l.role == RoleOmitted || l.role == rolePlan || l.role == RoleCoverText) {
			note = l
		}
	}
}
