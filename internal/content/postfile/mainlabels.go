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

func (m mainLabels) isLabelled() bool { return m.title.role != "" || m.body.role != "" }

// findMainLabels finds a draft's title and body labels. An article can use the same words as ordinary headings. So the labels count only
// at the top of the draft, or if they are unambiguous.
func findMainLabels(lines []line) (labels mainLabels) {
	bestMatch := func(tests ...func(line) bool) line {
		for _, test := range tests {
			if at := slices.IndexFunc(lines, test); at >= 0 {
				return lines[at]
			}
		}
		return line{}
	}
	labels.body = bestMatch(isClearBodyLabel, func(l line) bool { return l.role == RoleBody })
	labels.title = bestMatch(func(l line) bool { return l.isAnyTitleLabel() && l.style == labels.body.style }, line.isAnyTitleLabel)
	first := slices.IndexFunc(lines, func(l line) bool { return l.role != "" && (l == labels.title || l == labels.body) })
	if first < 0 {
		return mainLabels{}
	}
	above := lines[:first]
	isAtTop := !slices.ContainsFunc(above, func(l line) bool { return l.isText() && l.style == "" && l.text[0] != '>' })
	hasOwnTitle := slices.ContainsFunc(above, func(l line) bool { return l.level > 0 && !mayNameFile(l) })
	isPair := labels.title.role != "" && labels.body.role != "" && labels.body.value == "" && labels.title.number < labels.body.number
	underFileName := slices.ContainsFunc(above, mayNameFile)
	hasTopics := slices.ContainsFunc(lines, line.hasSeveralTopics)
	isRepeated := labels.body.level > 0 &&
		slices.ContainsFunc(lines, func(l line) bool { return l.label == labels.body.label && l != labels.body })
	isUnambiguous := isClearBodyLabel(labels.body) || isPair || isRepeated || underFileName
	// A text with its own title and no topics is more likely an article.
	opensDraft := isAtTop && (!hasOwnTitle || hasTopics)
	if !isUnambiguous && !opensDraft {
		return mainLabels{}
	}
	labels.level = cmp.Or(labels.body.level, labels.title.level)
	if labels.level == 0 {
		for _, l := range above {
			labels.level = max(labels.level, l.level)
		}
	}
	return labels
}

// isClearBodyLabel reports whether a line is an unambiguous body label, such as "正文" (body).
// "内容" (content) and "文案" (copy) may be ordinary headings.
func isClearBodyLabel(l line) bool {
	isClearInChinese := strings.Contains(l.name, "正文") || strings.Contains(l.name, "内文")
	return l.role == RoleBody && (isClearInChinese || l.value == "" && (l.name == "body" || l.name == "caption"))
}

// looksLikeLabel reports whether a line is formatted like the draft's labels.
func (m mainLabels) looksLikeLabel(l line) bool {
	resembles := func(known line) bool {
		if known.role == "" || l.inCopyFence != known.inCopyFence {
			return false
		}
		if l.level > 0 {
			return l.level <= m.level
		}
		return l.style == known.style && (l.startsParagraph || !known.startsParagraph || l.role != "")
	}
	return resembles(m.body) || resembles(m.title)
}

// dropDoubtfulLabels clears the role of each line that has a label's words, but is in the wrong place for a label.
func dropDoubtfulLabels(lines []line) {
	styleCounts := map[string]int{}
	for _, l := range lines {
		if l.role != "" {
			styleCounts[l.style]++
		}
	}
	hasTitleLabel := slices.ContainsFunc(lines, line.isAnyTitleLabel)
	var privateNote line // The heading of the current private note, if any.
	for i, l := range lines {
		endsPrivateNote := l.level > 0 && l.level <= privateNote.level || l.isRule() || isClearBodyLabel(l) || l.role == RoleTopics
		if endsPrivateNote {
			privateNote = line{}
		}
		if l.role == "" {
			continue
		}
		next := firstText(lines[i+1:])
		needsText := l.value == "" && l.role != RoleOmitted
		lacksText := needsText && (next.isBlank() || l.role == RoleBody && (next.isAnyTitleLabel() || isClearBodyLabel(next)))
		headsTopics := l.role == RoleTopics && next.isOnlyTopics()
		hasWeakStyle := l.level == 1 || l.style == bareStyle && !headsTopics // It could as well be a title, or an ordinary word.
		isLoneWeakLabel := needsText && hasWeakStyle && styleCounts[l.style] == 1
		inPrivateNote := privateNote.level > 0
		isFileHeading := l.level == 1 && l.value == "" && !isClearBodyLabel(l) && mayNameFile(l)
		mayMeanPages := strings.Contains(l.name, "内文") && !hasTitleLabel // In a book review, 内文 (body) means the inside pages.
		if lacksText || isLoneWeakLabel || inPrivateNote || isFileHeading || mayMeanPages {
			lines[i].role = ""
		} else if l.level > 0 && (l.role == RoleOmitted || l.role == roleNoteOrText || l.role == RoleCoverText) {
			privateNote = l
		}
	}
}
