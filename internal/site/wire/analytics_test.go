package wire

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"xhs-mcp/internal/base/xhs"
)

func mustCanonicalize(t *testing.T, data string) json.RawMessage {
	t.Helper()
	plain, err := canonicalJSON([]byte(data))
	if err != nil {
		t.Fatal(err)
	}
	return plain
}

func expectJSON(t *testing.T, value any, want string) {
	t.Helper()
	if got, err := json.Marshal(value); string(got) != want {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
}

// The sample has a second, stale fans_count under grow_info.
func TestTotalsSample(t *testing.T) {
	data := mustCanonicalize(t, string(readSample(t, "creator/personal-info.data-excerpt.json")))
	expectJSON(t, ReadTotals(data), `{"followers":214,"following":132,"likesAndCollects":1608}`)
}

func TestPeriods(t *testing.T) {
	periods, err := ReadPeriods(mustCanonicalize(t, `{"seven": {
		"impl_count": 900, "view_count": "120", "like_count": 0, "collect_count": null, "comment_count": "-", "share_count": -1,
		"net_rise_fans_count": -3, "cover_click_rate": 11.7, "avg_view_time": 25.2, "view_time_avg": 679161,
		"view_list": [{"date": 1769097600000, "count": 70, "count_with_double": 0}, {"date": 1769011200000, "count": 50}, {"count": 9}],
		"cover_click_rate_list": [{"date": 1769097600000, "count": 10, "count_with_double": 10.8}, {"date": 1769011200000, "count": 0.9}],
		"like_list": null}, "thirty": null}`))
	if err != nil {
		t.Fatal(err)
	}
	expectJSON(
		t,
		periods,
		`{"7":{"impressions":900,"views":120,"clickRate":11.7,"coverClickRate":0.117,"avgViewSeconds":25.2,"likes":0,"followersNet":-3,`+
			`"daily":[{"date":"2026-01-22","views":50,"clickRate":0.9,"coverClickRate":0.009},{"date":"2026-01-23","views":70,"clickRate":10.8,"coverClickRate":0.108}]}}`,
	)
}

func TestNoteFigures(t *testing.T) {
	table, err := ReadNoteTable(mustCanonicalize(t, `{"total": 211, "note_infos": [
		{"id": "a", "title": "咖啡", "post_time": 1769158983000, "imp_count": 1000, "read_count": 500, "coverClickRate": 0.105, "like_count": 4,
		 "comment_count": 3, "fav_count": 2, "share_count": 1, "increase_fans_count": 7, "view_time_avg": 25, "danmaku_count": 0},
		{"id": "b", "read_count": 8, "imp_count": -1}]}`), time.Unix(0, 0).UTC())
	if err != nil {
		t.Fatal(err)
	}
	expectJSON(t, table, `{"Notes":[{"id":"a","title":"咖啡","postedAt":"2026-01-23T17:03:03+08:00","impressions":1000,"views":500,`+
		`"clickRate":10.5,"coverClickRate":0.105,"avgViewSeconds":25,"likes":4,"collects":2,"comments":3,"shares":1,"danmaku":0,"followersGained":7,`+
		`"readAt":"1970-01-01T00:00:00Z"},{"id":"b","title":"","views":8,"readAt":"1970-01-01T00:00:00Z"}],"Total":211}`)
}

func TestEmptyBlankAndChangedAnalyticsDiffer(t *testing.T) {
	periods := func(data json.RawMessage) error { _, err := ReadPeriods(data); return err }
	notes := func(data json.RawMessage) error { _, err := ReadNoteTable(data, time.Time{}); return err }
	for _, test := range []struct {
		read func(json.RawMessage) error
		data string
		want xhs.ErrorKind
	}{
		{periods, `null`, xhs.Unavailable},
		{periods, `{"seven":{},"thirty":null}`, xhs.Unavailable},
		{periods, `{"seven":{"views":3}}`, xhs.SiteChanged},
		{notes, `{"total":0}`, ""},
		{notes, `{"note_infos":[]}`, ""},
		{notes, `{}`, xhs.Unavailable},
		{notes, `{"total":3,"rows":[]}`, xhs.SiteChanged},
		{notes, `{"total":1,"note_infos":[{"note":"a"}]}`, xhs.SiteChanged},
	} {
		if err := test.read(mustCanonicalize(t, test.data)); (err != nil || test.want != "") && !xhs.IsKind(err, test.want) {
			t.Errorf("%s gave %v, want kind %q", test.data, err, test.want)
		}
	}
}

func TestOnlyExactNumbersAreParsedAsFigures(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 1<<40).Draw(t, "n")
		form := rapid.SampledFrom([]string{`%d`, `"%d"`, `%d.0`, `"%d万"`, `"%d+"`, `[%d]`, `{"n":%d}`, `-1%d`}).Draw(t, "form")
		got := ReadTotals(fmt.Appendf(nil, `{"fansCount":`+form+`}`, n)).Followers
		if exact := form == `%d` || form == `"%d"` || form == `%d.0`; exact != (got != nil) || exact && *got != n {
			t.Errorf("got %v", got)
		}
	})
}
