//go:build bench

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/sandbox"
)

// meteredClient is a client that counts what its calls cost an assistant.
type meteredClient struct {
	*client
	calls, sent, received int
}

func (m *meteredClient) call(tool string, arguments args) result {
	encoded, err := xhs.EncodeJSON(arguments)
	check(m.rig.t, err)
	r := m.client.call(tool, arguments)
	m.calls, m.sent, m.received = m.calls+1, m.sent+len(tool)+utf8.RuneCount(encoded), m.received+utf8.RuneCountInString(r.text)
	if r.get("pending") == "true" {
		return m.call("xhs_get_job", args{"job_id": r.get("jobId"), "wait": 45})
	}
	return r.ok()
}

// BenchmarkWeek does a creator's week as an assistant would, and reports what each job costs. The research has the default budgets.
// The other jobs have no budget per minute, since in a real week they are hours apart.
func BenchmarkWeek(b *testing.B) {
	r := newLoggedInRig(b, "XHS_BUDGETS=", "XHS_PHONE_LINK=127.0.0.1")
	m := &meteredClient{client: r.connect()}
	job := func(name string, do func()) {
		b.Run(name, func(b *testing.B) {
			m.calls, m.sent, m.received = 0, 0, 0
			requests, pages := len(r.site.Requests()), r.pageLoads()
			do()
			r.waitForNetworkIdle()
			b.ReportMetric(0, "ns/op")
			for unit, n := range map[string]int{
				"calls": m.calls, "chars-sent": m.sent, "chars-received": m.received,
				"pages": r.pageLoads() - pages, "requests": len(r.site.Requests()) - requests,
			} {
				b.ReportMetric(float64(n), unit)
			}
		})
	}

	research := func() {
		const week = 7 * 24 * 3600
		var authors []string
		found := m.call("xhs_search_note", args{"keyword": "手冲咖啡", "sort": "most_collected", "brief": true, "max_age": week})
		for _, author := range found.column("feeds", "authorId") {
			if len(authors) < 5 && !slices.Contains(authors, author) {
				authors = append(authors, author)
				m.call("xhs_get_user_profile", args{"user_id": author, "brief": true, "limit": 1, "max_age": week}).
					has("summary.medianLikes")
			}
		}
		equal(b, "competitors", len(authors), 5)
	}
	job("research", research)
	r.run("stop").ok()
	job("research-again", research)
	r.run("stop").ok()
	r.env = append(r.env, "XHS_BUDGETS=reads=200/m")
	m.client = r.connect()

	drafts := make([]string, 5)
	job("drafts", func() {
		for i := range drafts {
			drafts[i] = m.call(saveDraft, args{
				"title": fmt.Sprint("手冲第", i+1, "课"), "content": "水温九十度。\n" + strings.Repeat("先闷蒸，再分三段注水。", 30), "tags": "咖啡",
				"media_paths": r.writeFile(fmt.Sprint(i, ".png"), testPNG(i)),
			}).get("draftId")
			m.call(saveDraft, args{"draft_id": drafts[i], "replace": []args{{"old": "九十度", "new": "九十二度"}}})
		}
	})
	job("phone", func() {
		for _, id := range drafts[:3] {
			m.call("xhs_send_to_phone", args{"draft_id": id})
		}
	})
	var posted string
	job("publish", func() {
		for _, id := range drafts[3:] {
			posted = m.call("xhs_publish_content", args{"draft_id": id}).get("noteId")
		}
	})
	for i := range 20 {
		r.site.AddComment(posted, sandbox.Comment{Content: fmt.Sprint("请问第", i+1, "步怎么做？")})
	}
	job("comments", func() {
		var replies []args
		for _, id := range m.call("xhs_get_inbox", args{"brief": true}).column("items", "id") {
			replies = append(replies, args{"comment_id": id, "text": "谢谢，下一篇会细讲。"})
		}
		m.call("xhs_draft_replies", args{"replies": replies}).is("saved", 20)
	})
	job("review", func() { m.call(analyticsTool, args{"report": "week"}).has("change.views") })
}
