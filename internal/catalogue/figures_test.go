package catalogue

import (
	"testing"

	"xhs-mcp/internal/base/messages"
)

func TestAnalyticsTerminalView(t *testing.T) {
	for result, want := range map[string]string{
		`{"account":{"followers":214,"days":7,"views":1200000,"clickRate":11.7,"likes":0},
		  "change":{"since":"2026-01-21T20:53:20.5+08:00","followers":3,"views":-20,"likes":0}}`: `The account now
  followers                   214  +3

The last 7 days
  views                   1200000  -20
  click rate                11.7%
  likes                         0

Changes are since 2026-01-21 20:53 Beijing time.
`,
		`{"notes":[{"id":"n1","title":"咖\n啡","postedAt":"2026-01-20T08:00:00+08:00","views":8,"likes":1}],` +
			`"hasMore":true,"nextCursor":"c.1"}`: `咖 啡
    2026-01-20 08:00 Beijing · n1
    8 views · 1 likes

There is no earlier snapshot to compare with.
There is more: repeat the command with --cursor c.1
`,
	} {
		if got, err := Render("xhs_get_analytics", []byte(result), messages.Audience{}); got != want || err != nil {
			t.Errorf("got %v:\n%s\nwant:\n%s", err, got, want)
		}
	}
}
