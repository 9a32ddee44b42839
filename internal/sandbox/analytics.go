package sandbox

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

const (
	// initialFollowers and initialLikes are an account's all-time totals on a new site.
	initialFollowers, initialLikes = 1280, 39000
	minViewsForAnalysis            = 100
	statisticsPageSize             = 10
)

// Pager selects a variant of the paging buttons under the table of notes.
type Pager string

const (
	PagerNextOnly Pager = "next" // only a "next page" button
	PagerMissing  Pager = "none"
)

type Activity struct{ Views, Likes, Followers int }

// AddActivity adds to the statistics of a note by [Site.Account] or [Site.OtherAccount].
// It also adds to the author's statistics for yesterday, the last day that the overview covers.
func (s *Site) AddActivity(noteID string, a Activity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.save()
	n := s.note(noteID)
	n.Views, n.Likes = n.Views+a.Views, n.Likes+a.Likes
	for _, id := range []string{n.ID, n.Author.UserID} {
		sum := s.state.Activity[id]
		s.state.Activity[id] = Activity{Views: sum.Views + a.Views, Likes: sum.Likes + a.Likes, Followers: sum.Followers + a.Followers}
	}
}

func (s *Site) accountTotals(templateName string) apiHandler {
	return func(c *call) response {
		added := s.state.Activity[c.user.UserID]
		return succeed(render(templateName, struct {
			Account
			Followers, Likes int
		}{c.user, initialFollowers + added.Followers, initialLikes + added.Likes}))
	}
}

func (s *Site) dataPermission(*call) response { return succeed(render("data permission", s.faults)) }

func (s *Site) accountOverview(c *call) response {
	period := func(days int) overview {
		return overview{userID: c.user.UserID, days: days, Added: s.state.Activity[c.user.UserID], allZero: s.faults.NoDataAccess}
	}
	return succeed(render("overview", []overview{period(7), period(30)}))
}

type dailyPoint struct {
	Date  int64   `json:"date"`
	Count float64 `json:"count"`
}

// overview computes an account's daily statistics for a period that ends yesterday, for the response template.
type overview struct {
	userID string
	days   int
	Added  Activity
	// allZero is set for an account that may not see its statistics yet.
	allZero bool
}

// series holds a statistic for each day, newest first.
type series []dailyPoint

// Series returns a count from base to 2*base for each day. Yesterday's count also includes extra.
func (o overview) Series(base, extra int) series {
	year, month, today := time.Now().In(beijing).Date()
	points := make(series, o.days)
	for i := range points {
		daysAgo := i + 1
		points[i].Date = time.Date(year, month, today-daysAgo, 0, 0, 0, 0, beijing).UnixMilli()
		if !o.allZero {
			points[i].Count = float64(base + hashMod(base+1, o.userID, base, daysAgo) + extra)
			extra = 0 // Only the first point, which is yesterday, gets the extra.
		}
	}
	return points
}

func (s series) Minus(other series) series {
	s = slices.Clone(s)
	for i := range s {
		s[i].Count -= other[i].Count
	}
	return s
}

func (s series) Tenths() series {
	return mapSlice(s, func(p dailyPoint) dailyPoint { return dailyPoint{p.Date, p.Count / 10} })
}

func (s series) Total() (total float64) {
	for _, p := range s {
		total += p.Count
	}
	return total
}

// Average is rounded down to one decimal.
func (s series) Average() float64 { return float64(int(s.Total()*10)/len(s)) / 10 }

// noteStatistics is a note with its analysis. If the note has too few views to be analysed, only noteView is set.
type noteStatistics struct {
	noteView
	Analysed                                                                bool
	Impressions, Followers, ViewSeconds, ClickPermille, InteractionPermille int
}

func (s *Site) statisticsOf(n *Note) noteStatistics {
	view, added := s.viewNote(n, n.Author), s.state.Activity[n.ID]
	if n.Views < minViewsForAnalysis {
		return noteStatistics{noteView: view}
	}
	return noteStatistics{
		noteView: view, Analysed: true, Followers: hashMod(6, n.ID) + added.Followers, ViewSeconds: 10 + hashMod(40, n.ID),
		// Views are live, but impressions are counted only up to yesterday, so they leave out the added views.
		Impressions: 9 * (n.Views - added.Views), ClickPermille: 60 + hashMod(90, n.ID),
		InteractionPermille: 1000 * (view.LikeCount + view.CollectCount + view.CommentCount) / n.Views,
	}
}

// noteTable lists the notes published since the requested time, newest first, ignoring pins.
func (s *Site) noteTable(c *call) response {
	from, _ := strconv.ParseInt(c.param("post_begin_time"), 10, 64)
	all := filter(s.notesBy(c.user), func(n *Note) bool {
		return n.isListed() && n.Status == Published && n.Time.UnixMilli() >= from && !s.faults.NoDataAccess
	})
	slices.SortStableFunc(all, func(a, b *Note) int { return b.Time.Compare(a.Time) })
	pageNumber, _ := strconv.Atoi(c.param("page_num"))
	notes, _ := pageAt(all, (cmp.Or(pageNumber, 1)-1)*statisticsPageSize, statisticsPageSize)
	return succeed(render("note table", listPage[noteStatistics]{Items: mapSlice(notes, s.statisticsOf), Total: len(all)}))
}

func (s *Site) noteAnalysis(c *call) response {
	if n := s.requestedOwnNote(c); n != nil {
		return succeed(render("note statistics", s.statisticsOf(n)))
	}
	return succeed(render("statistics of no note", nil))
}

// ifAnalysed serves a response template if the requested note has enough views to be analysed, and "too few views" otherwise.
func (s *Site) ifAnalysed(templateName string) apiHandler {
	return func(c *call) response {
		if n := s.requestedOwnNote(c); n == nil || n.Views < minViewsForAnalysis {
			return succeed(render("too few views", nil))
		}
		return succeed(render(templateName, nil))
	}
}

// PeakHour is the hour with the most views in the 7-day period. The peak of the 30-day period is one hour earlier.
const PeakHour = 21

func viewingHours(*call) response { return succeed(render("viewing hours", PeakHour)) }
