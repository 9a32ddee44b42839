package catalogue

import (
	"testing"

	"xhs-mcp/internal/base/messages"
)

func TestViewsOfReadTools(t *testing.T) {
	for _, test := range []struct{ view, result, want string }{
		{"xhs_get_comments", `{"comments":[],"returned":0}`, "There are no comments.\n"},
		{
			"xhs_get_comments", `{"returned":1,"total":"1.2万","hasMore":true,"nextCursor":"c",` +
				`"comments":[{"id":"i","content":"hi","userInfo":{"nickname":"n"}}]}`,
			"1 of 1.2万 comments:\n  n: hi  (i)\n\nThere is more: repeat the command with --cursor c\n",
		},
		{
			"xhs_get_user_profile", `{"profile":{"userId":"u","redId":"r","nickname":"n","desc":"","fans":"10+"},"feeds":[]}`,
			"n · r · u\n10+ followers · ? following · ? likes and collects\n\nNothing was found.\n",
		},
		{"xhs_get_notifications", `{"unread":{"mentions":1,"likes":0,"connections":2}}`, "Unread: 1 mentions, 0 likes, 2 connections\n"},
		{
			"xhs_search_library",
			`{"results":[{"kind":"note","noteId":"i","title":"t","author":"a","opened":true,` +
				`"seenAt":"2027-02-01T09:00:00+08:00","openedAt":"2027-01-01T09:00:00+08:00"}]}`,
			"t · a\n    read 2027-01-01 09:00 Beijing · i\n",
		},
		{"brief", `{"feeds":[{"id":"i","title":"t","likes":"1","collects":"2"}]}`, "i  t · 1 likes · 2 collects\n"},
		{
			"xhs_get_user_profile",
			`{"feeds":[{"noteId":"i","displayTitle":"t","type":"video","user":{"nickName":"n"},"interactInfo":{"likedCount":"1"}}]}`,
			"t [video]\n    n · 1 likes · i\n",
		},
		{"xhs_download_note", `{"paths":["a","b"]}`, "a\nb\n"},
	} {
		if got, err := Render(test.view, []byte(test.result), messages.Audience{}); got != test.want || err != nil {
			t.Errorf("%s shows %q, %v; want %q", test.view, got, err, test.want)
		}
	}
}
