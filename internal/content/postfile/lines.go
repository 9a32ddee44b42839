package postfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
)

type line struct {
	text string
	// number is the line's number in the original file. level is its heading level, or 0.
	number, level int
	// isCode is set in a code block. inCopyFence is set in a "copy fence": a code fence that an AI assistant put around
	// ordinary text, for easy copying.
	isCode, inCopyFence bool
	startsParagraph     bool
	// isAside is set by [markAsides].
	isAside bool
	label
}

var (
	fence          = xhs.LazyRegexp("^[ \t]*(```+|~~~+)(.*)")
	heading        = xhs.LazyRegexp(`^ {0,3}(#{1,6})[ \t]+\S`)
	horizontalRule = xhs.LazyRegexp(`^\s*(?:[-*_—━─=]\s*){3,}$`)
	// underlined matches a first line with === below it, which is a heading.
	underlined = xhs.LazyRegexp(`^(\s*)([^\s#=].*\n)=+[ \t]*(\n|$)`)
	// listItem matches the marker of a list item, such as "- ", "1. ", "1、" or "①".
	listItem = xhs.LazyRegexp(`^\s*(?:[-*•][ \t]+|\d{1,2}(?:[.)][ \t]+|、)|[①-⑩]|\d\x{fe0f}?\x{20e3})\s*`)

	// topicsOnly matches a line of topics, with optional decoration before them: "#咖啡 #探店" or "🏷 #咖啡，#探店".
	topicsOnly = xhs.LazyRegexp("^[\\s*`>\\p{So}\\x{fe0f}]*(?:[#＃][^\\s\\pZ#＃，。,]+#?[\\s\\pZ,，、`]*)+$")
	// spaceInTopic matches the space in a topic such as #Visual Studio.
	spaceInTopic = xhs.LazyRegexp(`([A-Za-z]) ([A-Z\d])`)
)

// readLines splits a text into lines, and finds their headings, labels and code. numbers comes from [lineNumbers].
func readLines(text string, numbers []int) []line {
	var lines []line
	for i, text := range strings.Split(underlined().ReplaceAllString(text, "$1# $2$3"), "\n") {
		lines = append(lines, line{text: text, number: numbers[i]})
	}
	var previous line // The last line of text.
	for i := 0; i < len(lines); i++ {
		l := &lines[i]
		l.startsParagraph = i == 0 || !lines[i-1].isText() || lines[i-1].level > 0
		if end := fenceEnd(lines, i); end > i {
			block := lines[i : end+1]
			if !unwrapCopyFence(block, previous) {
				i, previous = end, line{}
			}
			continue
		}
		if marks := heading().FindStringSubmatch(l.text); marks != nil {
			l.level = len(marks[1])
		}
		l.label = parseLabel(*l)
		if l.isText() {
			previous = *l
		}
	}
	return lines
}

// fenceEnd returns the index of the last line of the fenced block that starts at lines[start], or -1 if there is none.
func fenceEnd(lines []line, start int) int {
	open := fence().FindStringSubmatch(lines[start].text)
	if open == nil {
		return -1
	}
	openingMark, language := open[1], open[2]
	// ```text``` on one line is inline code, and ~~~ without a language is a divider.
	if strings.Contains(language, "`") || openingMark[0] == '~' && language == "" {
		return -1
	}
	for i := start + 1; i < len(lines); i++ {
		if mark := strings.TrimSpace(lines[i].text); strings.HasPrefix(mark, openingMark) && strings.Trim(mark, "`~") == "" {
			return i
		}
	}
	return len(lines) - 1
}

// proseFence matches a fence that names no programming language: ```, ```text or ```markdown.
var proseFence = xhs.LazyRegexp("(?i)^\\s*[`~]+\\s*(?:text|txt|plain|plaintext|markdown|md)?\\s*$")

// unwrapCopyFence removes the marks of a copy fence, and reports whether the block is one. A copy fence follows a label, or holds
// a post's topics. Any other block is marked as code.
func unwrapCopyFence(block []line, previous line) bool {
	last := len(block) - 1
	isClosedProse := proseFence().MatchString(block[0].text) && fence().MatchString(block[last].text)
	followsLabel := previous.role != "" && previous.value == ""
	isCopyFence := isClosedProse && !block[0].inCopyFence && (followsLabel || slices.ContainsFunc(block, line.hasSeveralTopics))
	for i := range block {
		block[i].isCode, block[i].inCopyFence = !isCopyFence, isCopyFence || block[i].inCopyFence
	}
	if isCopyFence {
		block[0].text, block[last].text = "", ""
	}
	return isCopyFence
}

// stripOuterFence removes a code fence around the whole text, if the fence names one of the languages. Line numbers do not change.
func stripOuterFence(text string, languages ...string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	mark := fence().FindStringSubmatch(first)
	if mark == nil || !slices.Contains(languages, strings.ToLower(strings.TrimSpace(mark[2]))) {
		return text
	}
	inside, closed := strings.CutSuffix(rest, "\n"+mark[1])
	if !closed {
		return text
	}
	above, _, _ := strings.Cut(text, first)
	return above + "\n" + inside
}

// lineNumbers returns, for each line of withoutComments, its line number in source. A blank line gets 0.
// It appends a number to each source line, removes the comments, and reads the numbers that remain.
func lineNumbers(source, withoutComments string) []int {
	var numbered strings.Builder
	for i, text := range strings.Split(source, "\n") {
		fmt.Fprintf(&numbered, "%s\x00%d\n", text, i+1)
	}
	kept, _, _ := markdown.CutComments(numbered.String()) // The caller has already reported any error.
	var textLineNumbers []int
	for text := range strings.SplitSeq(kept, "\n") {
		text, digits, _ := strings.Cut(text, "\x00")
		if strings.TrimSpace(text) != "" {
			number, _ := strconv.Atoi(digits)
			textLineNumbers = append(textLineNumbers, number)
		}
	}
	numbers := make([]int, 1+strings.Count(withoutComments, "\n"))
	for i, text := range strings.Split(withoutComments, "\n") {
		if strings.TrimSpace(text) != "" && len(textLineNumbers) > 0 {
			numbers[i], textLineNumbers = textLineNumbers[0], textLineNumbers[1:]
		}
	}
	return numbers
}

func (l line) isBlank() bool { return strings.TrimSpace(l.text) == "" }
func (l line) isRule() bool  { return !l.isCode && horizontalRule().MatchString(l.text) }
func (l line) isText() bool  { return !l.isBlank() && !l.isRule() }

func (l line) isOnlyTopics() bool {
	text := l.text
	if strings.Count(text, "#") > 1 {
		text = spaceInTopic().ReplaceAllString(text, "$1$2")
	}
	return !l.isCode && topicsOnly().MatchString(text)
}

// hasSeveralTopics reports whether the line holds several #topics, alone or after some words.
func (l line) hasSeveralTopics() bool {
	at := strings.IndexAny(l.text, "#＃")
	return !l.isCode && at >= 0 && strings.Count(l.text, "#")+strings.Count(l.text, "＃") > 1 && line{text: l.text[at:]}.isOnlyTopics()
}

// summary returns the line's first words, without markup.
func (l line) summary() string {
	text := l.text
	if l.level > 0 {
		text = strings.TrimLeft(text, "# \t")
	}
	text = strings.TrimLeft(text, "> \t")
	return strings.TrimRight(fmt.Sprintf("%.40s", cmp.Or(markdown.StripMarkup(text), text)), ":： ")
}

// firstText returns the first line that is neither blank nor a rule. Without one, it returns line{}.
func firstText(lines []line) line {
	if at := slices.IndexFunc(lines, line.isText); at >= 0 {
		return lines[at]
	}
	return line{}
}

// trimLines removes the blank lines and rules at either end.
func trimLines(lines []line) []line {
	for len(lines) > 0 && !lines[len(lines)-1].isText() {
		lines = lines[:len(lines)-1]
	}
	return lines[max(0, slices.IndexFunc(lines, line.isText)):]
}

func joinLines(lines []line) string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.text
	}
	return strings.Join(texts, "\n")
}
