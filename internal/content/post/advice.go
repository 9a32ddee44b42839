package post

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"xhs-mcp/internal/base/messages"

	"github.com/pelletier/go-toml/v2"
)

// Advice points to wording that may break the site's rules, as others report them. Advice never makes a post invalid.
type Advice struct {
	Rule  string        `json:"rule"`
	Quote string        `json:"quote"`
	Why   messages.Text `json:"why"`
}

//go:embed advice.toml
var adviceFile []byte

type adviceRule struct {
	Rule, Why string
	// CaptionOnly is set for a rule about how the site displays a title and body. It does not apply to topics, pictures or comments.
	CaptionOnly bool `toml:"caption_only"`
	// SettledBy is the declaration that the rule asks for, if any. The rule does not apply to a post that has it, or to a comment.
	SettledBy Declaration `toml:"settled_by"`
	// SettledByMentions is set for a rule that does not apply to a post with Mentions.
	SettledByMentions bool `toml:"settled_by_mentions"`
	// Patterns find the text to quote in the advice: the first capture group if there is one, and otherwise the whole match.
	Patterns []*regexp.Regexp
	// Hints are patterns that are weak evidence. They are not used if Denial matches anywhere in the text.
	Hints  []*regexp.Regexp
	Denial *regexp.Regexp
	// Unless exempts a quote if it matches the text just before the quote, such as a negation.
	Unless *regexp.Regexp
	// Allow matches quoted text that is exempt from the rule.
	Allow *regexp.Regexp
}

var adviceRules = sync.OnceValue(func() []adviceRule {
	var file struct{ Advice []adviceRule }
	if err := toml.Unmarshal(adviceFile, &file); err != nil {
		panic(err)
	}
	return file.Advice
})

const (
	maxQuotes = 5
	// maxMatches exceeds maxQuotes, since repeated and exempt matches are dropped.
	maxMatches = 10 * maxQuotes
	// lookBehindBytes is how much text an Unless pattern sees.
	lookBehindBytes = 30
)

// Advise checks the wording of a post, and of the text that its pictures are known to show.
func Advise(p Post, pictureText string) (advice []Advice) {
	caption := p.Title + "\n" + p.Body
	if len(caption) > maxParsedBytes {
		return nil // The post is refused for its length anyway.
	}
	for _, rule := range adviceRules() {
		text := caption
		if !rule.CaptionOnly {
			text += "\n" + strings.Join(append([]string{""}, p.Topics...), " #") + "\n" + pictureText
		}
		isSettled := (rule.SettledBy != "" && rule.SettledBy == p.Declaration) || (rule.SettledByMentions && len(p.Mentions) > 0)
		if !isSettled {
			advice = append(advice, rule.advise(text)...)
		}
	}
	return advice
}

// AdviseComment checks the wording of a comment or a reply.
func AdviseComment(text string) (advice []Advice) {
	for _, rule := range adviceRules() {
		if !rule.CaptionOnly && rule.SettledBy == "" {
			advice = append(advice, rule.advise(text)...)
		}
	}
	return advice
}

func (r adviceRule) advise(text string) (advice []Advice) {
	quotes := r.quotes(text)
	for _, quote := range quotes[:min(len(quotes), maxQuotes)] {
		advice = append(advice, Advice{r.Rule, fmt.Sprintf("%.80s", quote), messages.Translatable(r.Why)})
	}
	return advice
}

func (r adviceRule) quotes(text string) (quotes []string) {
	patterns := r.Patterns
	if !matches(r.Denial, text) {
		patterns = slices.Concat(patterns, r.Hints)
	}
	for _, pattern := range patterns {
		for _, at := range pattern.FindAllStringSubmatchIndex(text, maxMatches) {
			if pattern.NumSubexp() > 0 {
				at = at[2:] // The first capture group.
			}
			start, end := at[0], at[1]
			quote, before := strings.TrimSpace(text[start:end]), text[max(0, start-lookBehindBytes):start]
			isRepeat := slices.ContainsFunc(quotes, func(earlier string) bool {
				return strings.Contains(earlier, quote) || strings.Contains(quote, earlier)
			})
			isExempt := matches(r.Unless, before) || matches(r.Allow, quote)
			if !isRepeat && !isExempt {
				quotes = append(quotes, quote)
			}
		}
	}
	return quotes
}

func matches(pattern *regexp.Regexp, text string) bool {
	return pattern != nil && pattern.MatchString(text)
}
