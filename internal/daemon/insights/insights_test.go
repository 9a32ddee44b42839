package insights

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"xhs-mcp/internal/base/xhs"
)

func note(views, likes, hour int, kind string, topics ...string) Note {
	return Note{
		xhs.NoteReading{
			ID: fmt.Sprint(likes), PostedAt: time.Date(2027, 1, 1, hour, 0, 0, 0, xhs.Beijing).UTC(),
			Figures: xhs.Figures{Views: &views, Likes: &likes, Collects: new(0), Comments: new(0)},
		},
		xhs.Traits{Type: kind, Topics: topics},
	}
}

func TestFindingsSayHowManyNotesAreBehindThem(t *testing.T) {
	got := Of([]Note{
		note(100, 1, 19, "normal", "茶"), note(100, 2, 20, "normal", "茶", "茶"), note(100, 90, 18, "normal", "茶", "酒"),
		note(100, 4, 8, "video", "酒"), note(100, 5, 8, "video"), note(10, 10, 8, "video", "酒"), {},
	})
	three := func(name string) []Group { return []Group{{name, 3, 100, 2}} }
	ids := func(r *Ranking) string {
		return fmt.Sprint(r.Notes, len(r.Items), " ", r.Items[0].ID, " ", r.Items[1].ID)
	}
	diff := cmp.Diff(
		[]any{7, 5, 1, &Group{"all", 5, 100, 4}, three("茶"), three("image"), three("18:00-21:00"), "5 2 90 5", "5 2 1 2", 100.0},
		[]any{
			got.Notes,
			got.Compared,
			got.Undescribed,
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
	got := Of([]Note{note(500, 1, 9, "normal", "茶"), note(500, 50, 9, "normal", "茶"), note(0, 0, 9, "normal", "茶")})
	if diff := cmp.Diff(Insights{Notes: 3, Compared: 2, Rates: got.Rates}, got); diff != "" || got.Rates[2].LikeRate != nil {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
