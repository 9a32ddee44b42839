package insights

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"xhs-mcp/internal/base/xhs"
)

func newNote(views, likes, hour int, kind string, topics ...string) Note {
	return Note{
		xhs.NoteReading{
			ID: fmt.Sprint(likes), PostedAt: time.Date(2027, 1, 1, hour, 0, 0, 0, xhs.Beijing).UTC(),
			Figures: xhs.Figures{Views: &views, Likes: &likes, Collects: new(0), Comments: new(0)},
		},
		xhs.NoteTraits{Type: kind, Topics: topics},
	}
}

func TestFindingsIncludeTheirNoteCounts(t *testing.T) {
	got := Analyze([]Note{
		newNote(100, 1, 19, "normal", "茶"), newNote(100, 2, 20, "normal", "茶", "茶"), newNote(100, 90, 18, "normal", "茶", "酒"),
		newNote(100, 4, 8, "video", "酒"), newNote(100, 5, 8, "video"), newNote(10, 10, 8, "video", "酒"), {},
	})
	groupOfThree := func(name string) []Group { return []Group{{name, 3, 100, 2}} }
	ids := func(r *Ranking) string {
		return fmt.Sprint(r.Notes, len(r.Items), " ", r.Items[0].ID, " ", r.Items[1].ID)
	}
	diff := cmp.Diff(
		[]any{
			7,
			5,
			1,
			&Group{"all", 5, 100, 4},
			groupOfThree("茶"),
			groupOfThree("image"),
			groupOfThree("18:00-21:00"),
			"5 2 90 5",
			"5 2 1 2",
			100.0,
		},
		[]any{
			got.Notes,
			got.Compared,
			got.WithUnknownTopics,
			got.Overall,
			got.ByTopic,
			got.ByType,
			got.ByHour,
			ids(got.Best),
			ids(got.Worst),
			*got.Rates[5].LikeRate,
		},
	)
	if diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTooFewNotesGiveOnlyTheirRates(t *testing.T) {
	got := Analyze([]Note{newNote(500, 1, 9, "normal", "茶"), newNote(500, 50, 9, "normal", "茶"), newNote(0, 0, 9, "normal", "茶")})
	if diff := cmp.Diff(Insights{Notes: 3, Compared: 2, Rates: got.Rates}, got); diff != "" || got.Rates[2].LikeRate != nil {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRankingsUseRatesAndSkipPrivateNotes(t *testing.T) {
	private := newNote(200, 199, 9, "normal")
	private.Visibility = "private"
	notes := []Note{
		private,
		newNote(90_000, 9, 9, ""),
		newNote(100, 8, 9, ""),
		newNote(110, 7, 9, ""),
		newNote(120, 6, 9, ""),
		newNote(130, 5, 9, ""),
		newNote(140, 4, 9, ""),
		newNote(150, 3, 9, ""),
	}
	got := Analyze(notes)
	if got.Compared != 7 || got.Best.Items[0].ID != "8" || len(got.Worst.Items) != 1 || got.Worst.Items[0].ID != "5" {
		t.Errorf("of %d, the best are %+v and the worst %+v", got.Compared, got.Best, got.Worst)
	}
	if usual := UsualExcept("9", notes); usual.Notes != 6 || *usual.Views != 125 || *usual.Likes != 5.5 || usual.ClickRate != nil {
		t.Errorf("UsualExcept returned %+v", usual)
	}
	if usual := UsualExcept("9", notes[:4]); usual != nil {
		t.Errorf("with only two notes to compare, UsualExcept returned %+v", usual)
	}
}

func TestSummarizeProfile(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	card := func(daysAgo int, likes xhs.DisplayedCount, kind string) xhs.FeedCard {
		id := fmt.Sprintf("%08x", now.AddDate(0, 0, -daysAgo).Unix())
		return xhs.FeedCard{
			ID:       id,
			NoteCard: xhs.CardContent{Type: kind, InteractInfo: xhs.Interactions{LikedCount: likes, Sticky: daysAgo > 99}},
		}
	}
	cards := []xhs.FeedCard{card(700, "1.2万", "video"), card(1, "10+", ""), card(7, "", ""), card(14, "300", "")}
	for name, test := range map[string]struct {
		list xhs.Batch[xhs.FeedCard]
		want string
	}{
		"an old pinned note":  {xhs.Batch[xhs.FeedCard]{Items: cards, HasMore: true}, `[4,300,1.5,25,3]`},
		"the whole list":      {xhs.Batch[xhs.FeedCard]{Items: cards}, `[4,300,0.04,25,3]`},
		"one note, yesterday": {xhs.Batch[xhs.FeedCard]{Items: cards[1:2]}, `[1,10,1,0,1]`},
		"no notes":            {xhs.Batch[xhs.FeedCard]{}, `[0,null,null,null,0]`},
	} {
		s := Summarize(test.list, now)
		if got, _ := xhs.EncodeJSON([]any{s.Notes, s.MedianLikes, s.PostsPerWeek, s.VideoShare, len(s.Top)}); string(got) != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
	if top := Summarize(xhs.Batch[xhs.FeedCard]{Items: cards}, now).Top; top[0].Likes != "1.2万" || top[1].Likes != "300" {
		t.Errorf("the top notes are %+v", top)
	}
}

func TestWeekIsComparedOnlyWithCompleteWeek(t *testing.T) {
	var days []xhs.DailyStats
	for day := 1; day <= 14; day++ {
		figures := xhs.Figures{Views: &day, Impressions: new(100 * day), ClickRate: new(float64(day))}
		days = append(days, xhs.DailyStats{Date: fmt.Sprintf("2027-01-%02d", day), Figures: figures})
	}
	// The site's statistics are one day behind.
	latest := xhs.AccountReading{ReadAt: time.Date(2027, 1, 16, 1, 0, 0, 0, xhs.Beijing), Periods: map[int]xhs.Period{7: {Daily: days[7:]}}}
	r := ReviewOf(latest, days)
	got := fmt.Sprintln(r.Previous.From, r.Week.From, r.Week.To, *r.Week.Views, *r.Previous.Views, *r.Change.Views, *r.Previous.ClickRate)
	if want := "2027-01-01 2027-01-08 2027-01-14 77 28 49 5\n"; got != want || r.Week.AvgViewSeconds != nil {
		t.Errorf("got %s, want %s", got, want)
	}
	if r := ReviewOf(latest, days[3:]); r.Previous.Days != 4 || r.Change != nil {
		t.Errorf("with four days in the week before, got %+v", r)
	}
}
