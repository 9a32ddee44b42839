package postfile

import (
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/content/post"
)

// Package backup tests the round trip: that the tools can read a file that Format wrote.

func TestPlainTextIsWrittenAsTheBody(t *testing.T) {
	got, problems := Format(Note{
		Type: post.Video, Title: "*题*", Text: "第一行\n\t\n第二行 (*^▽^*) #茶[话题]# ", Visibility: post.Friends, Declaration: post.AI,
		ScheduledAt: time.Date(2027, 1, 31, 11, 0, 0, 0, time.UTC), MediaPaths: []string{"video.mp4"}, Cover: "01.webp",
	})
	const want = `---
title: "*题*"
type: video
tags: ["茶"]
visibility: friends
schedule_at: 2027-01-31 19:00
declaration: ai
media_paths: ["video.mp4"]
cover: "01.webp"
verbatim: true
---

第一行

第二行 (*^▽^*)
`
	if got != want || problems != nil {
		t.Errorf("got %v and\n%s", problems, got)
	}
	wantPrivate := strings.Replace(want, "friends\nschedule_at: 2027-01-31 19:00", "private", 1)
	if got := WithVisibility(want, post.Private, time.Time{}); got != wantPrivate {
		t.Errorf("after making the post private, got\n%s", got)
	}
}
