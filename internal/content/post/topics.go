package post

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"xhs-mcp/internal/base/xhs"
)

const (
	// topicSuffix follows a topic's name in text copied from the site: #咖啡[话题]#.
	topicSuffix = "[话题]"

	hash = `[#＃]`
	word = `[^\s\pZ\pP]+`
	// A bare name has punctuation only between words, so that a sentence is not mistaken for a name.
	bareName   = word + `(?:[-_.·&'’]` + word + `)*`
	markedName = `[^\s\pZ#＃\[\]]+\[话题\]`
	topic      = hash + `(` + markedName + `|` + bareName + `)`
)

var (
	// trailingTopicRun matches the topics at the end of a line: "#咖啡 #探店" in "今天很开心 #咖啡 #探店".
	trailingTopicRun = xhs.LazyRegexp(`(?:` + topic + hash + `?[\s\pZ,，、;；]*)+$`)
	anyTopic         = xhs.LazyRegexp(topic)
	// rankOrColour matches a rank or a colour, which is not a topic: #1, #FF2442.
	rankOrColour = xhs.LazyRegexp(`^(?:[0-9.]+|[0-9A-Fa-f]{6})$`)
)

const separators = ",，、;；#＃"

// spaceBesideASCII matches spaces next to an ASCII character, as in "Visual Studio" or "iPhone 摄影". They may be part of one name.
var spaceBesideASCII = xhs.LazyRegexp(`([[:graph:]]) +| +([[:graph:]])`)

// splitTopics splits a list of topic names at [separators] and at spaces, since a topic cannot contain a space.
// If the list has separators, each [spaceBesideASCII] is removed first: "Visual Studio,咖啡" gives VisualStudio and 咖啡.
func splitTopics(text string) []string {
	text = strings.ReplaceAll(text, topicSuffix, ",")
	hasSeparators := strings.ContainsAny(text, separators)
	var names []string
	for name := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(separators, c) }) {
		name = strings.TrimSpace(name)
		if hasSeparators {
			name = spaceBesideASCII().ReplaceAllString(name, "$1$2")
		}
		names = append(names, strings.Fields(name)...)
	}
	return names
}

// JoinTopics joins topics so that [splitTopics] keeps each topic whole.
func JoinTopics(names []string) string {
	if len(names) == 1 && strings.Contains(names[0], " ") && !strings.ContainsAny(names[0], separators) {
		return "#" + names[0]
	}
	return strings.Join(names, ",")
}

// cutTrailingHashtags cuts the topics, written as #name, off the end of a normalized body. They may fill several lines.
func cutTrailingHashtags(body string) (rest string, topics []string) {
	rest = body
	for rest != "" {
		lineStart := strings.LastIndexByte(rest, '\n') + 1
		line := rest[lineStart:]
		start := topicsStart(line)
		rest = strings.TrimRightFunc(rest[:lineStart+start], unicode.IsSpace)
		if strings.TrimSpace(line[:start]) != "" {
			break
		}
	}
	return rest, splitTopics(body[len(rest):])
}

// topicsStart returns the offset of a line's trailing topics, or the line's length if it has none.
func topicsStart(line string) int {
	run := trailingTopicRun().FindStringIndex(line)
	if run == nil {
		return len(line)
	}
	runStart := run[0]
	tail := line[runStart:]
	found := anyTopic().FindAllStringSubmatchIndex(tail, -1)
	for i, at := range found {
		start, name := runStart+at[0], tail[at[2]:at[3]]
		if isTopic(line[:start], name, i == len(found)-1) {
			return start
		}
	}
	return len(line)
}

// isTopic reports whether #name is a topic rather than part of the sentence, given the text before it on its line.
// isLast says that no other #name follows on the line. An ambiguous #name stays text.
func isTopic(before, name string, isLast bool) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(name)
	switch {
	case strings.TrimSpace(before) == "", strings.HasSuffix(name, topicSuffix):
		return true
	case isWithinWord(before), rankOrColour().MatchString(name):
		return false
	}
	// Chinese has no spaces, so the last #name may really be the rest of a sentence, as in 去了#咖啡店喝了一杯 or 排名 #1的店.
	maybeSentence := unicode.IsLetter(previous) || unicode.IsDigit(first)
	return !isLast || !maybeSentence
}

// isWithinWord reports whether a # after this text belongs to a Latin word, as in C#, or to a URL.
func isWithinWord(before string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	if last <= unicode.MaxASCII && (unicode.IsLetter(last) || unicode.IsDigit(last) || strings.ContainsRune("/#&=", last)) {
		return true
	}
	token := before[strings.LastIndexAny(before, " \n\u3000")+1:]
	return strings.Contains(token, "://") || strings.Contains(token, "www.")
}

// plainHashtag returns the first #word in a body that the writer may have meant as a topic.
func plainHashtag(body string) string {
	for _, at := range anyTopic().FindAllStringSubmatchIndex(body, -1) {
		before, hashtag, name := body[:at[0]], body[at[0]:at[1]], body[at[2]:at[3]]
		if !isWithinWord(before) && !rankOrColour().MatchString(name) {
			return hashtag
		}
	}
	return ""
}

func (r *Report) readTopics(fromBody, tags []string) {
	var fromTags []string
	for _, text := range tags {
		fromTags = append(fromTags, splitTopics(tidy(text))...)
	}
	r.requireTypable("tags", strings.Join(fromTags, " "))
	r.Post.Topics = r.removeRepeats("topics", slices.DeleteFunc(slices.Concat(fromBody, fromTags), isBlank))

	n := len(r.Post.Topics)
	r.Counts.Topics = n
	switch {
	case n <= topicLimit:
	case len(fromTags) == 0:
		r.refuse("content", "ends in %d topics, and the limit is %d; remove %d", n, topicLimit, n-topicLimit)
	case len(fromBody) == 0:
		r.refuse("tags", "has %d topics, and the limit is %d; remove %d", n, topicLimit, n-topicLimit)
	default:
		r.refuse("tags", "would give the note %d topics, counting those at the end of the body, but the limit is %d; remove %d",
			n, topicLimit, n-topicLimit)
	}
}
