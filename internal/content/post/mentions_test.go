package post

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPlaceMentions(t *testing.T) {
	short, longer, sameNickname, latin := Mention{"1", "小红"}, Mention{"2", "小红薯"}, Mention{"3", "小红"}, Mention{"4", "Ann Lee"}
	for _, test := range []struct {
		text     string
		mentions []Mention
		want     string
	}{
		{"谢谢@小红啦", []Mention{short}, "1@6"},
		{"@小红薯 和 @小红", []Mention{short, longer}, "2@0 1@15"},
		{"@小红 @小红", []Mention{sameNickname, short}, "3@0 1@8"},
		{"@小红", []Mention{sameNickname, short}, "3@0 missing 1"},
		{"@Ann Leeds @Ann Lee.", []Mention{latin}, "4@11"},
		{"小红", []Mention{short}, "missing 1"},
	} {
		var got []string
		placed, missing := FindMentions(test.text, test.mentions)
		for _, m := range placed {
			got = append(got, fmt.Sprint(m.User, "@", m.At))
		}
		for _, m := range missing {
			got = append(got, "missing "+m.User)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("in %q: %q, want %q", test.text, got, test.want)
		}
	}
}

func TestPlacedMentionsNeverOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[@ab红 ]{0,20}`).Draw(t, "text")
		var mentions []Mention
		for i, nickname := range rapid.SliceOfN(rapid.StringMatching(`[@ab红]{1,3}`), 0, 4).Draw(t, "nicknames") {
			mentions = append(mentions, Mention{fmt.Sprint(i), nickname})
		}
		placed, missing := FindMentions(text, mentions)
		end := 0
		for _, m := range placed {
			if m.At < end || text[m.At:m.End()] != m.Text() {
				t.Fatalf("%v in %q", placed, text)
			}
			end = m.End()
		}
		if len(placed)+len(missing) != len(mentions) {
			t.Fatalf("%v and %v of %v", placed, missing, mentions)
		}
	})
}
