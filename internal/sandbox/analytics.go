package sandbox

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

const (
	seededFollowers, seededLikes = 1280, 39000
	// analysedFrom is the minimum number of views for a note to have a full analysis.
	analysedFrom = 100
	tableRows    = 10
)

// Pager selects a variant of the paging buttons under the table of notes.
type Pager string

const (
	PagerNextOnly Pager = "next" // one button, 下一页
	PagerMissing  Pager = "none"
)

type Activity struct{ Views, Likes, Followers int }

// AddActivity adds to the statistics of a note that either account owns.
// It also adds to the author's statistics for yesterday, the last day that the overview covers.
func (s *Site) AddActivity(noteID string, a Activity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.save()
	n := s.note(noteID)
	n.Views, n.Likes = n.Views+a.Views, n.Likes+a.Likes
	for _, id := range []string{n.ID, n.Author.UserID} {
		sum := s.state.Activity[id]
		s.state.Activity[id] = Activity{sum.Views + a.Views, sum.Likes + a.Likes, sum.Followers + a.Followers}
	}
}

// accountTotals serves a reply template that shows the account's all-time totals.
func (s *Site) accountTotals(name string) apiHandler {
	return s.creatorsOnly(func(c *call) reply {
		added := s.state.Activity[c.user.UserID]
		return succeed(render(name, struct {
			Account
			Followers, Likes int
		}{c.user, seededFollowers + added.Followers, seededLikes + added.Likes}))
	})
}

func (s *Site) dataPermission(*call) reply { return succeed(render("data permission", s.faults)) }

func (s *Site) accountOverview(c *call) reply {
	return succeed(map[string]any{"seven": s.period(c.user, 7), "thirty": s.period(c.user, 30)})
}

type dailyPoint struct {
	Date  int64   `json:"date"`
	Count float64 `json:"count"`
}

// period returns each statistic as a total and as a series, newest first. An account without access to its data gets zeros.
func (s *Site) period(owner Account, days int) map[string]any {
	year, month, today := time.Now().In(beijing).Date()
	added := s.state.Activity[owner.UserID]
	// seeded varies from base to twice base. Activity that a test added counts for yesterday.
	seeded := func(base, extra int) func(ago int) float64 {
		return func(ago int) float64 {
			count := base + pick(base+1, owner.UserID, base, ago)
			if ago == 1 {
				count += extra
			}
			return float64(count)
		}
	}
	gained, lost, permille := seeded(4, added.Followers), seeded(1, 0), seeded(70, 0)

	period := map[string]any{}
	for _, figure := range []struct {
		total, series string
		on            func(ago int) float64
		averaged      bool
	}{
		{"impl_count", "impl_count_list", seeded(2400, 0), false},
		{"view_count", "view_list", seeded(260, added.Views), false},
		{"like_count", "like_list", seeded(22, added.Likes), false},
		{"collect_count", "collect_list", seeded(9, 0), false},
		{"comment_count", "comment_list", seeded(5, 0), false},
		{"share_count", "share_list", seeded(2, 0), false},
		{"home_view_count", "home_view_list", seeded(14, 0), false},
		{"rise_fans_count", "rise_fans_list", gained, false},
		{"loss_fans_count", "loss_fans_count_list", lost, false},
		{"net_rise_fans_count", "net_rise_fans_count_list", func(ago int) float64 { return gained(ago) - lost(ago) }, false},
		{"avg_view_time", "avg_view_time_list", seeded(18, 0), true},
		{"cover_click_rate", "cover_click_rate_list", func(ago int) float64 { return permille(ago) / 10 }, true}, // in percent
	} {
		total, series := 0.0, make([]dailyPoint, days)
		for i := range series {
			series[i].Date = time.Date(year, month, today-i-1, 0, 0, 0, 0, beijing).UnixMilli()
			if !s.faults.NoDataAccess {
				series[i].Count = figure.on(i + 1)
			}
			total += series[i].Count
		}
		if figure.averaged {
			total = float64(int(total*10)/days) / 10
		}
		period[figure.total], period[figure.series] = total, series
	}
	return period
}

// noteStatistics holds a note's statistics. The last five are set only if the note has enough views to be analysed.
type noteStatistics struct {
	noteView
	Analysed                                                                bool
	Impressions, Followers, ViewSeconds, ClickPermille, InteractionPermille int
}

func (s *Site) statisticsOf(n *Note) noteStatistics {
	view, added := s.viewNote(n, n.Author), s.state.Activity[n.ID]
	if n.Views < analysedFrom {
		return noteStatistics{noteView: view}
	}
	return noteStatistics{
		noteView: view, Analysed: true, Followers: pick(6, n.ID) + added.Followers, ViewSeconds: 10 + pick(40, n.ID),
		// Impressions are counted up to yesterday, while views are live.
		Impressions: 9 * (n.Views - added.Views), ClickPermille: 60 + pick(90, n.ID),
		InteractionPermille: 1000 * (view.LikeCount + view.CollectCount + view.CommentCount) / n.Views,
	}
}

// analysedNotes lists the notes published in the requested period, newest first, ignoring pins.
func (s *Site) analysedNotes(c *call) reply {
	from, _ := strconv.ParseInt(c.param("post_begin_time"), 10, 64)
	all := filter(s.notesBy(c.user), func(n *Note) bool {
		return n.listed() && n.Status == Published && n.Time.UnixMilli() >= from && !s.faults.NoDataAccess
	})
	slices.SortStableFunc(all, func(a, b *Note) int { return b.Time.Compare(a.Time) })
	number, _ := strconv.Atoi(c.param("page_num"))
	notes, _ := window(all, (cmp.Or(number, 1)-1)*tableRows, tableRows)
	return succeed(render("note table", listPage[noteStatistics]{Items: convert(notes, s.statisticsOf), Total: len(all)}))
}

func (s *Site) noteFigures(c *call) reply {
	if n := s.ownNote(c); n != nil {
		return succeed(render("note statistics", s.statisticsOf(n)))
	}
	return succeed(render("statistics of no note", nil))
}

// ifAnalysed serves a reply template only for a note with enough views.
func (s *Site) ifAnalysed(name string) apiHandler {
	return s.creatorsOnly(func(c *call) reply {
		if n := s.ownNote(c); n == nil || n.Views < analysedFrom {
			return succeed(render("too few views", nil))
		}
		return succeed(render(name, nil))
	})
}

// PeakHour is the hour with the most views over 7 days. Over 30 days it is one hour earlier.
const PeakHour = 21

func viewingHours(*call) reply { return succeed(render("viewing hours", PeakHour)) }
