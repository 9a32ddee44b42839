//go:build bench

package e2e

import (
	"fmt"
	"testing"
	"time"
)

func BenchmarkArticle(b *testing.B) {
	const creator = "https://creator.xiaohongshu.com"
	// The requests are: a permit and an upload per picture, the templates, the cards, a popup and a search per topic, and the create.
	// The page itself adds delays: it starts on a template after 60 ms, and shows the ten cards 20 ms apart.
	const delays = 2*2*latency + 2*latency + 3*(topicDelay+latency) + latency + 260*time.Millisecond
	r, cookies := newSlowRig(b)
	c, bare := r.connect(), r.startBareTab(cookies)
	bare.load(creator+"/login", "/user/info")
	markdown, _ := r.longArticle()
	compareWithBaseline(b, 5, 1.4, func(round int) time.Duration {
		return c.timeCall("xhs_publish_content", args{
			"type":     "article",
			"markdown": markdown,
			"template": "清晰明朗",
			"title":    fmt.Sprint("第", round),
			"content":  "全文在图里",
			"tags":     "甲,乙,丙",
		})
	}, func(int) time.Duration {
		r.waitForNetworkIdle()
		return delays + bare.load(creator+"/publish/publish?from=menu&target=article", "/user/info")
	})
}
