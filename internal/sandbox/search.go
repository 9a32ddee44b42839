package sandbox

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Keywords with special results. Any other keyword finds 240 notes, with the keyword at the start of each title.
// A third of the notes are videos, and a fifth are from the last day.
const (
	EmptyKeyword = "没有结果的词" // finds nothing
	FewKeyword   = "冷门的词"   // finds 5 notes
	DecoyKeyword = "别的词"    // see [Faults].RestlessSearch
)

const searchPageSize = 20

type searchFilter struct {
	Type string   `json:"type"`
	Tags []string `json:"tags"`
}

type searchRequest struct {
	Keyword string         `json:"keyword"`
	Page    int            `json:"page"`
	Filters []searchFilter `json:"filters"`
	// It is not known how the v2 endpoint takes filters, so this JSON key is made up.
	FiltersV2 []searchFilter `json:"sandbox_filters"`
}

func (s *Site) searchPage(c *call) page {
	if s.faults.SearchRedirect && c.URL.Path == "/search_result" {
		return page{status: http.StatusMovedPermanently, location: "/search_result/?" + c.URL.RawQuery}
	}
	p := s.mainPage(c, "search", "小红书搜索")
	if c.isGuest() && c.loginEndReason != loggedInElsewhere {
		p.State.LoginReason = "登录后查看搜索结果"
	}
	return p.page()
}

func refuseAtSearchCap() response { return refuse(-1, "网页版搜索次数已达今日上限") }

func (s *Site) search(c *call, req searchRequest) response {
	if s.faults.Page == PageSearchCap {
		return refuseAtSearchCap()
	}
	notes := s.resultsFor(req.Keyword)
	for _, f := range slices.Concat(req.Filters, req.FiltersV2) {
		for _, tag := range f.Tags {
			notes = s.applyFilter(notes, tag)
		}
	}
	notes, more := pageAt(notes, (req.Page-1)*searchPageSize, searchPageSize)
	return succeed(render("search results", listPage[noteView]{
		Items: s.viewNotes(notes, c.user), HasMore: more, IsFull: len(notes) == searchPageSize, Number: req.Page,
	}))
}

func (s *Site) resultsFor(keyword string) []*Note {
	if keyword == EmptyKeyword || strings.TrimSpace(keyword) == "" {
		return nil
	}
	if s.catalogue.results[keyword] == nil {
		s.catalogue.addResults(keyword)
		s.state.Keywords = append(s.state.Keywords, keyword)
		s.save()
	}
	if keyword == FewKeyword {
		return s.catalogue.results[keyword][:5]
	}
	return s.catalogue.results[keyword]
}

// applyFilter applies one option of the filter panel, named as in the page's request.
func (s *Site) applyFilter(notes []*Note, option string) []*Note {
	highestFirst := func(key func(*Note) int) []*Note {
		return slices.SortedStableFunc(slices.Values(notes), func(a, b *Note) int { return cmp.Compare(key(b), key(a)) })
	}
	within := func(age time.Duration) []*Note {
		return filter(notes, func(n *Note) bool { return s.state.Epoch.Sub(n.Time) < age })
	}
	seen := func(n *Note) bool { return hashMod(4, n.ID, "seen") == 0 }
	distance := func(n *Note) int { return hashMod(6, n.ID, "distance") }
	switch option {
	case "time_descending":
		return highestFirst(func(n *Note) int { return int(n.Time.Unix()) })
	case "popularity_descending":
		return highestFirst(func(n *Note) int { return n.Likes })
	case "comment_descending":
		return highestFirst(s.commentCount)
	case "collect_descending":
		return highestFirst(func(n *Note) int { return n.Collects })
	case "视频笔记", "普通笔记": // video notes, picture notes
		return filter(notes, func(n *Note) bool { return (n.Kind == VideoNote) == (option == "视频笔记") })
	case "一天内":
		return within(day)
	case "一周内":
		return within(7 * day)
	case "半年内":
		return within(180 * day)
	case "已看过", "未看过": // seen, not seen
		return filter(notes, func(n *Note) bool { return seen(n) == (option == "已看过") })
	case "已关注": // followed authors; always the first author, whomever the account follows
		return filter(notes, func(n *Note) bool { return n.Author == authorAt(0) })
	case "同城": // same city
		return filter(notes, func(n *Note) bool { return distance(n) < 3 })
	case "附近": // nearby
		return filter(notes, func(n *Note) bool { return distance(n) == 0 })
	}
	return notes
}

func ageText(t time.Time) string {
	age := time.Since(t)
	t = t.In(beijing)
	switch {
	case age < time.Hour:
		return fmt.Sprintf("%d分钟前", age/time.Minute)
	case age < day:
		return fmt.Sprintf("%d小时前", age/time.Hour)
	case age < 7*day:
		return fmt.Sprintf("%d天前", age/day)
	case t.Year() == time.Now().In(beijing).Year():
		return t.Format("01-02")
	}
	return t.Format(time.DateOnly)
}

func suggestKeywords(c *call) response {
	keyword := c.param("keyword")
	return succeed(render("suggestions", struct {
		Keyword string
		Found   bool
	}{keyword, keyword != EmptyKeyword}))
}
