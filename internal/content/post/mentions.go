package post

import (
	"cmp"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// MentionLimit is the number of users that one text may mention.
const MentionLimit = 20

// Mention is a user whom a text mentions as @nickname.
type Mention struct {
	// User is the user's id. Before the user is looked up, User holds whatever the caller gave.
	User string `json:"user"`
	// Nickname is empty before the lookup.
	Nickname string `json:"nickname,omitempty"`
}

func (m Mention) Text() string { return "@" + m.Nickname }

// Label describes the mentioned user as "@nickname (id)". Before the lookup, it shows what the caller gave.
func (m Mention) Label() messages.Text {
	if m.Nickname == "" {
		return messages.Untranslated(messages.Shorten(m.User))
	}
	return messages.New("%s (%s)", m.Text(), m.User)
}

func ReadMentions(given []string) (mentions []Mention, problems []xhs.Problem) {
	for _, user := range given {
		mention := Mention{User: tidy(user)}
		if mention.User != "" && !slices.Contains(mentions, mention) {
			mentions = append(mentions, mention)
		}
	}
	if n := len(mentions); n > MentionLimit {
		return nil, []xhs.Problem{xhs.Problemf("mentions", "names %d users, and the limit is %d", n, MentionLimit)}
	}
	return mentions, nil
}

// FoundMention is a mention with the byte offset of its @ in a text.
type FoundMention struct {
	Mention
	At int
}

// End is the offset just after the mention.
func (m FoundMention) End() int { return m.At + len(m.Text()) }

// FindMentions returns the mentions found in a text, in the text's order. Each mention takes the first @nickname that no other
// mention has taken, so users who share a nickname are placed in the order in which they are listed.
func FindMentions(text string, mentions []Mention) (placed []FoundMention, missing []Mention) {
	// One nickname can be the start of another, so longer nicknames are placed first.
	longestFirst := slices.Clone(mentions)
	slices.SortStableFunc(longestFirst, func(a, b Mention) int { return cmp.Compare(len(b.Nickname), len(a.Nickname)) })
	for _, mention := range longestFirst {
		if at := findFreeMention(text, mention.Text(), placed); at >= 0 {
			placed = append(placed, FoundMention{mention, at})
		} else {
			missing = append(missing, mention)
		}
	}
	slices.SortFunc(placed, func(a, b FoundMention) int { return cmp.Compare(a.At, b.At) })
	return placed, missing
}

var endsInWordChar, startsWithWordChar = xhs.LazyRegexp(`\w$`), xhs.LazyRegexp(`^\w`)

func continuesWord(before, after string) bool {
	return endsInWordChar().MatchString(before) && startsWithWordChar().MatchString(after)
}

// findFreeMention returns the offset of the first usable occurrence of atNickname, or -1. An occurrence is unusable if another mention
// has taken it, or if it is the start of a longer word, as @Tom is in @Tommy.
func findFreeMention(text, atNickname string, taken []FoundMention) int {
	for at := range len(text) {
		rest, found := strings.CutPrefix(text[at:], atNickname)
		if !found || continuesWord(atNickname, rest) {
			continue
		}
		overlaps := func(m FoundMention) bool { return m.At < at+len(atNickname) && at < m.End() }
		if !slices.ContainsFunc(taken, overlaps) {
			return at
		}
	}
	return -1
}

// MentionsIn returns the mentions whose @nickname appears in the text, in the text's order.
func MentionsIn(text string, mentions []Mention) (kept []Mention) {
	placed, _ := FindMentions(text, mentions)
	for _, m := range placed {
		kept = append(kept, m.Mention)
	}
	return kept
}

// MentionedIDs returns the users' ids, sorted, for comparison with a request to the site.
func MentionedIDs(mentions []Mention) (ids []string) {
	for _, m := range mentions {
		ids = append(ids, m.User)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
