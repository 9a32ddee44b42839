package sandbox

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

const (
	seededFollowers = 1280
	// analysedFrom is the minimum number of views for a note to have a full analysis.
	analysedFrom = 100
	tableRows    = 10
	accessTip    = "已为您申请数据权限，次日可查看"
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

func (s *Site) personalInfo(c *call) reply {
	added := s.state.Activity[c.user.UserID]
	return succeed(map[string]any{
		"name": c.user.Nickname, "avatar": avatarURL(c.user), "red_num": c.user.RedID,
		"follow_count": 10 + pick(90, c.user.UserID), "fans_count": seededFollowers + added.Followers, "faved_count": 39000 + added.Likes,
		// The fans_count in grow_info lags behind the fans_count above.
		"grow_info": map[string]int{"level": 2, "fans_count": seededFollowers - 17, "min_fans_count": 500, "max_fans_count": 5000},
	})
}

func (s *Site) dataPermission(*call) reply {
	if s.faults.SilentNoAccess {
		return succeed(map[string]any{"status": 0, "tip_msg": ""})
	}
	if s.faults.NoDataAccess {
		return succeed(map[string]any{"status": 1, "tip_msg": accessTip})
	}
	return succeed(map[string]any{"status": 2, "tip_msg": ""})
}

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

type analysedNote struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	PostTime int64  `json:"post_time"`
	Views    int    `json:"read_count"`
	Likes    int    `json:"like_count"`
	Comments int    `json:"comment_count"`
	Collects int    `json:"fav_count"`
	Shares   int    `json:"share_count"`
	*fullAnalysis
}

type fullAnalysis struct {
	Impressions int     `json:"imp_count"`
	ClickRate   float64 `json:"coverClickRate"` // a fraction
	Followers   int     `json:"increase_fans_count"`
	ViewSeconds int     `json:"view_time_avg"`
	Danmaku     int     `json:"danmaku_count"`
}

func (s *Site) analysedNote(n *Note) analysedNote {
	counts, added := s.postedNote(n), s.state.Activity[n.ID]
	row := analysedNote{
		ID: n.ID, Title: n.Title, PostTime: n.Time.UnixMilli(),
		Views: counts.Views, Likes: counts.Likes, Comments: counts.Comments, Collects: counts.Collects, Shares: counts.Shares,
	}
	if n.Views >= analysedFrom {
		row.fullAnalysis = &fullAnalysis{
			// Impressions are counted up to yesterday, while views are live.
			Impressions: 9 * (n.Views - added.Views), ClickRate: float64(60+pick(90, n.ID)) / 1000,
			Followers: pick(6, n.ID) + added.Followers, ViewSeconds: 10 + pick(40, n.ID),
		}
	}
	return row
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
	return succeed(map[string]any{"total": len(all), "note_infos": convert(notes, s.analysedNote)})
}
