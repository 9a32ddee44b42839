package sandbox

import (
	"fmt"
	"strings"
)

const PeakHour = 21

// share is a percentage. The site rounds Value, and its pages display Exact.
type share struct {
	Title string  `json:"title"`
	Value int     `json:"value"`
	Exact float64 `json:"value_with_double"`
}

func sharesOf(titles string, percents ...float64) (shares []share) {
	for i, title := range strings.Fields(titles) {
		shares = append(shares, share{title, int(percents[i] + 0.5), percents[i]})
	}
	return shares
}

func sources() []share {
	return sharesOf("首页推荐 搜索 个人主页 其他来源", 61.4, 27.3, 8.1, 3.2)
}

func portrait(*call) reply {
	return succeed(map[string]any{
		"gender": sharesOf("女性 男性", 71.5, 28.5), "age": sharesOf("<18 18-24 25-34 35-44 >44", 4, 33, 45, 14, 4),
		"city": sharesOf("上海 杭州 成都", 0.6, 0.2, 0.1), "interest": sharesOf("美食 生活记录", 31, 18),
	})
}

func (s *Site) ownNote(c *call) *Note {
	if n := s.note(c.param("note_id")); n != nil && n.Author == c.user {
		return n
	}
	return nil
}

// noteFigures serves a note's statistics.
// It sends -1 for those that need more views than the note has, and zero for those that apply only to the other kind of note.
func (s *Site) noteFigures(c *call) reply {
	n := s.ownNote(c)
	if n == nil {
		return succeed(map[string]any{"view_count": 0})
	}
	row := s.analysedNote(n)
	figures := map[string]any{
		"note_info": map[string]any{
			"id": n.ID, "type": strings.ToUpper(s.postedNote(n).Type), "desc": n.Title, "post_time": row.PostTime, "tags": n.Topics,
		},
		"view_count": row.Views, "like_count": row.Likes, "collect_count": row.Collects,
		"comment_count": row.Comments, "share_count": row.Shares,
		"impl_count": -1, "cover_click_rate": -1, "view_time_avg": -1, "interaction_rate": -1, "rise_fans_count": -1,
		"finish5s_rate": 0, "exit_view2s_rate": 0, "full_view_rate": 0, "avg_view_image": 0,
	}
	if full := row.fullAnalysis; full != nil {
		figures["impl_count"], figures["view_time_avg"], figures["rise_fans_count"] = full.Impressions, full.ViewSeconds, full.Followers
		figures["cover_click_rate"] = float64(int(full.ClickRate*1000+0.5)) / 10
		figures["interaction_rate"] = float64(1000*(row.Likes+row.Collects+row.Comments)/row.Views) / 10
		if n.Kind == VideoNote {
			figures["finish5s_rate"], figures["exit_view2s_rate"], figures["full_view_rate"] = 54.2, 23.9, 11.6
		} else {
			figures["avg_view_image"] = 1.8
		}
	}
	return succeed(figures)
}

// ifRead serves answer only for a note with enough views.
func (s *Site) ifRead(answer apiHandler) apiHandler {
	return s.creatorsOnly(func(c *call) reply {
		if n := s.ownNote(c); n == nil || n.Views < analysedFrom {
			return succeed(map[string]any{"no_data": true, "no_data_tip_msg": "观看数不足100，暂无法分析"})
		}
		return answer(c)
	})
}

func noteSources(*call) reply { return succeed(map[string]any{"source": sources()}) }

func accountSources(*call) reply {
	return succeed(map[string]any{"seven": sources(), "thirty": sharesOf("首页推荐 搜索", 55, 45)})
}

func viewingHours(*call) reply {
	day := func(peak int) (hours []map[string]any) {
		for hour := range 24 {
			hours = append(hours, map[string]any{
				"start_point": fmt.Sprintf("%02d:00", hour), "end_point": fmt.Sprintf("%02d:00", hour+1),
				"count": 200 - 8*max(hour-peak, peak-hour),
			})
		}
		return hours
	}
	return succeed(map[string]any{"seven": day(PeakHour), "thirty": day(PeakHour - 1)})
}

func (s *Site) followerCounts(c *call) reply {
	counts := map[string]int{"fans_count": seededFollowers + s.state.Activity[c.user.UserID].Followers}
	return succeed(map[string]any{"seven": counts, "thirty": counts})
}
