package post

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

var now = time.Date(2026, 12, 25, 12, 0, 0, 0, xhs.Beijing)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// checkWithDefaults gives the required fields valid values if they are empty, so that Check reports only the problem under test.
func checkWithDefaults(d Draft) Report {
	for field, value := range map[*string]string{&d.Type: "image", &d.Title: "标题", &d.Content: "正文"} {
		if *field == "" {
			*field = value
		}
	}
	return Check(d, now)
}

func distinctTopics(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("话%c", 'a'+i)
	}
	return names
}

func TestTitleLength(t *testing.T) {
	for title, want := range map[string]int{
		"": 0, "你好世界": 4, "hello": 3, "^_^": 3, "❤️": 2, "👨\u200d👩\u200d👧": 8,
		"Claude 4.6发布，AI助手又进化了":       15,
		"Pixel 9.5发布，AI修图功能又进化了":      17,
		"周末在家也能轻松做出的五道低脂高蛋白家常菜":       21,
		strings.Repeat("字", 20):       20,
		strings.Repeat("字", 20) + "!": 21,
		strings.Repeat("a", 40):       20,
		strings.Repeat("字", 19) + "😀": 21,
	} {
		if got := TitleLength(title); got != want {
			t.Errorf("TitleLength(%q) = %d, want %d", title, got, want)
		}
		if r := checkWithDefaults(Draft{Title: title}); (len(r.Problems) > 0) != (want > 20) {
			t.Errorf("title %q, counting %d: problems %v", title, want, r.Problems)
		}
	}
}

func TestProblemsNameTheFieldAndTheCause(t *testing.T) {
	for _, tc := range []struct {
		draft              Draft
		field, wantMessage string
	}{
		{Draft{Type: " "}, "type", "missing"},
		{Draft{Type: "podcast"}, "type", "image, video or article"},
		{Draft{Title: strings.Repeat("字", 21)}, "title", "21, but the limit is 20"},
		{Draft{Title: "\ufeff\u3000\u200b"}, "title", "blank"},
		{Draft{Title: "上\r\n下"}, "title", "line break"},
		{Draft{Title: "上\u2028下"}, "title", "line break"},
		{Draft{Title: "上\t下"}, "title", "U+0009"},
		{Draft{Title: "\xc4\xe3\xba\xc3"}, "title", "UTF-8"},
		{Draft{Content: " \r\n\t"}, "content", "blank"},
		{Draft{Content: `\n\n`}, "content", "blank"},
		{Draft{Content: "a\x1b[31m"}, "content", "U+001B"},
		{Draft{Content: strings.Repeat("😀", 500) + "a"}, "content", "1001, but the limit is 1000"},
		{Draft{Content: strings.Repeat("字", 997), Tags: []string{"咖啡"}}, "content", "text is 997 and the topics are 4"},
		{Draft{Content: strings.Repeat("a#", 1<<19)}, "content", "1048576, but the limit is 1000"},
		{Draft{Content: "#" + strings.Join(distinctTopics(11), " #")}, "content", "11 topics"},
		{Draft{Content: "#咖啡", Tags: distinctTopics(10)}, "tags", "11 topics"},
		{Draft{Tags: []string{"a\x00"}}, "tags", "U+0000"},
		{Draft{Options: RawOptions{"visibility": {"secret"}}}, "visibility", "public, private or friends"},
		{Draft{Options: RawOptions{"declaration": {"yes"}}}, "declaration", "ai, fiction or ad"},
		{Draft{Options: RawOptions{"visibility": {"仅自己可见"}, "collection": {"旅行"}}}, "collection", "private"},
		{Draft{Options: RawOptions{"products": {"杯\n子"}}}, "products", "line break"},
		{Draft{HasCover: true}, "cover", "only for a video"},
		{Draft{Options: RawOptions{"schedule_at": {"2026-12-26"}}}, "schedule_at", "no time of day"},
		{Draft{Options: RawOptions{"schedule_at": {"2026年12月26日"}}}, "schedule_at", "no time of day"},
		{Draft{Options: RawOptions{"schedule_at": {"01/02/2027 19:00"}}}, "schedule_at", "day and month"},
		{Draft{Options: RawOptions{"schedule_at": {"明天晚上"}}}, "schedule_at", "write it as 2026-12-26 19:00"},
		{Draft{Options: RawOptions{"schedule_at": {"2026-12-26 7:00 PM"}}}, "schedule_at", "24-hour"},
		{Draft{Options: RawOptions{"schedule_at": {"2026-12-32 19:00"}}}, "schedule_at", "does not exist"},
		{Draft{Options: RawOptions{"schedule_at": {"0001-01-01T00:00:00Z"}}}, "schedule_at", "past"},
		{Draft{Options: RawOptions{"schedule_at": {"2026-12-25 12:59"}}}, "schedule_at", "from 2026-12-25 13:00 to 2027-01-07 23:59"},
		{Draft{Options: RawOptions{"schedule_at": {"2027-01-08 00:00"}}}, "schedule_at", "more than 13 days"},
	} {
		got := checkWithDefaults(tc.draft).Problems
		if len(got) != 1 || got[0].Field != tc.field || !strings.Contains(got[0].Message.String(), tc.wantMessage) {
			t.Errorf("want one problem in %s saying %q, got %v", tc.field, tc.wantMessage, got)
		}
	}
}

func TestAllProblemsAreReportedAndNothingIsTruncated(t *testing.T) {
	body := strings.Repeat("字", 1050)
	r := checkWithDefaults(Draft{Content: body, Tags: distinctTopics(11)})
	message := xhs.Invalid(r.Problems...).Error()
	if len(r.Problems) != 2 || !strings.Contains(message, "1050") || !strings.Contains(message, "11 topics") {
		t.Errorf("problems: %s", message)
	}
	if r.Post.Body != body || len(r.Post.Topics) != 11 {
		t.Error("the post was truncated")
	}
}

func TestPostAtEveryLimitIsValid(t *testing.T) {
	r := checkWithDefaults(Draft{Title: strings.Repeat("字", 20), Content: "😀\r\n" + strings.Repeat("字", 957), Tags: distinctTopics(10)})
	if want := (Counts{20, 20, 1000, 1000, 10, 10}); r.Counts != want || r.Problems != nil {
		t.Errorf("counts %v, problems %v", r.Counts, r.Problems)
	}
}

func TestBodyAndTopics(t *testing.T) {
	const same = "(unchanged)"
	for _, tc := range []struct{ content, body, topics, wantWarning string }{
		{`第一步\n第二步`, "第一步\n第二步", "", `literal \n`},
		{`一\r\n二\n\n#咖啡` + "\n", "一\n二", "咖啡", `literal \n`},
		{"打印\\n\n换行", same, "", ""},
		{`存到 C:\notes\new 里`, same, "", ""},
		{"\ufeff一\r\n二\r三\u2028四", "一\n二\n三\n四", "", ""},
		{"\n \n\u3000\u3000一  \n\t\n\n二\u3000\n\n", "\u3000\u3000一\n\n\n二", "", ""},
		{"一\t二", "一 二", "", "tab"},
		{"好喝 #咖啡 #探店 #周末", "好喝", "咖啡 探店 周末", ""},
		{"好喝。#咖啡\n\n#探店\n  ＃周末，#2026\n", "好喝。", "咖啡 探店 周末 2026", ""},
		{"好喝#咖啡#探店", "好喝", "咖啡 探店", ""},
		{"#a#b", "", "a b", ""},
		{"ok#咖啡[话题]# #去哪儿？[话题]##c[话题]#", "ok", "咖啡 去哪儿？ c", ""},
		{"好喝 #咖啡# #Web3.0 #☕️", "好喝", "咖啡 Web3.0 ☕️", ""},
		{"好喝 #OOTD #ootd", "好喝", "OOTD", "topics were given more than once"},
		{"我在学C#编程 #学习", "我在学C#编程", "学习", ""},
		{"排名 #1 #咖啡", "排名 #1", "咖啡", ""},
		{"我在学 C#", same, "", ""},
		{"见 https://example.com/#top", same, "", ""},
		{"见 https://example.com/页面#一#二", same, "", ""},
		{"正文\n# 小结", same, "", ""},
		{"正文\n##小结", same, "", ""},
		{"排名 #1 的店", same, "", ""},
		{"主色 #FF2442", same, "", ""},
		{"排名#1的店", same, "", "plain text"},
		{"去了#咖啡店喝了一杯", same, "", "plain text"},
		{"#咖啡 很好喝", same, "", "plain text"},
		{"喜欢 #咖啡，也喜欢茶。", same, "", "plain text"},
	} {
		if tc.body == same {
			tc.body = tc.content
		}
		r := checkWithDefaults(Draft{Content: tc.content})
		if r.Post.Body != tc.body || strings.Join(r.Post.Topics, " ") != tc.topics || r.Problems != nil {
			t.Errorf("%q: body %q, topics %q, problems %v", tc.content, r.Post.Body, r.Post.Topics, r.Problems)
		}
		if message := messages.Join(" ", r.Warnings...).
			String(); (message == "") != (tc.wantWarning == "") ||
			!strings.Contains(message, tc.wantWarning) {
			t.Errorf("%q: warnings %q, want %q", tc.content, message, tc.wantWarning)
		}
	}
}

func TestTagsAreAppendedToTopicsFromBody(t *testing.T) {
	for _, tags := range [][]string{
		{"手冲,咖啡豆，器具、#新手"},
		{"手冲", " #咖啡豆 ", "", "器具[话题]#", "新手", "周末"},
		{"手冲;咖啡豆；\r\n器具\u3000＃新手"},
	} {
		got := checkWithDefaults(Draft{Content: "正文 #周末", Tags: tags}).Post.Topics
		if !slices.Equal(got, []string{"周末", "手冲", "咖啡豆", "器具", "新手"}) {
			t.Errorf("tags %q gave %q", tags, got)
		}
	}
}

func TestEquivalentDraftsEncodeToSameJSON(t *testing.T) {
	const want = `{"type":"video","title":"标题","body":"正文","topics":["咖啡"],"visibility":"friends",` +
		`"scheduledAt":"2026-12-26T19:00:00+08:00","declaration":"ai","original":true,"collection":"旅行","products":["杯子"]}`
	rawOptions := func(visibility, at, declaration, collection string, products ...string) RawOptions {
		return RawOptions{
			"visibility":  {visibility},
			"schedule_at": {at},
			"declaration": {declaration},
			"original":    {"true"},
			"collection":  {collection},
			"products":    products,
		}
	}
	for _, d := range []Draft{
		{
			Type: "video", Title: "标题", Content: "正文", Tags: []string{"咖啡"}, HasCover: true,
			Options: rawOptions("friends", "2026-12-26T11:00:00Z", "ai", "旅行", "杯子"),
		},
		{
			Type: "VIDEO", Title: " 标题\n", Content: "正文 #咖啡", Tags: nil, HasCover: false,
			Options: rawOptions(" Friends", "2026/12/26 19:00", "AI", " 旅行 ", "", "杯子 ", "杯子"),
		},
		{
			Type: "视频", Title: "标题", Content: "正文\r\n", Tags: []string{"#咖啡"}, HasCover: false,
			Options: rawOptions("仅互关好友可见", "2026年12月26日 19:00", "笔记含AI合成内容", "旅行", "杯子"),
		},
	} {
		r := Check(d, now)
		var stored Post
		got, _ := json.Marshal(r.Post)
		err := json.Unmarshal(got, &stored)
		again, _ := json.Marshal(stored)
		if string(got) != want || string(again) != want || err != nil || r.Problems != nil {
			t.Errorf("%v\ngave %s\nthen %s, %v, %v", d, got, again, err, r.Problems)
		}
	}
	if got := checkWithDefaults(Draft{}).Post; !cmp.Equal(got, Post{Type: Image, Title: "标题", Body: "正文", Visibility: Public}) {
		t.Errorf("defaults: %+v", got)
	}
}

func TestScheduleIgnoresLocalTimeZone(t *testing.T) {
	defer func(local *time.Location) { time.Local = local }(time.Local)
	for _, hours := range []int{0, -8, 8} {
		time.Local = time.FixedZone("machine", hours*3600)
		for text, warnings := range map[string]int{
			"2026-12-26T11:00:00Z": 0, "2026-12-26t11:00:00.000z": 0, "2026-12-26T19:00:00+08:00": 0,
			"2026-12-26T03:00-0800": 0, "2026-12-26 16:30 +05:30": 0, "2026-12-26 11:00 UTC": 0,
			"2026-12-26 20:00 GMT+9": 0, "2026-12-26 19:00": 0, "2026-12-26T19:00:00": 0, "2026/12/26  19:00": 0,
			"2026.12.26 19:00": 0, "2026年12月26日 19:00": 0, "２０２６年12月26日19：00": 0,
			"2026-12-26 19:00:59": 1, "2026-12-26T11:00:00.5Z": 1,
		} {
			r := Check(Draft{Type: "image", Title: "题", Content: "文", Options: RawOptions{"schedule_at": {text}}}, now.Local())
			got := r.Post.ScheduledAt.Format(time.RFC3339Nano)
			if got != "2026-12-26T19:00:00+08:00" || r.Problems != nil || len(r.Warnings) != warnings {
				t.Errorf("%q at UTC%+d: %s, %v, %v", text, hours, got, r.Problems, r.Warnings)
			}
		}
	}
}

func TestCheckSchedule(t *testing.T) {
	const latest = (13*24+12)*time.Hour - time.Minute // It is noon now.
	for ahead, problems := range map[time.Duration]int{minLeadTime - 1: 1, minLeadTime: 0, latest: 0, latest + 1: 1} {
		if got := CheckSchedule(now.Add(ahead), now); len(got) != problems {
			t.Errorf("%v ahead: %v", ahead, got)
		}
	}
	if got := CheckSchedule(time.Time{}, now); got != nil {
		t.Errorf("no schedule: %v", got)
	}
}

func TestNoWordOfABodyIsLost(t *testing.T) {
	piece := rapid.SampledFrom(
		[]string{"#", "＃", " ", "\n", "\r\n", "\t", "\u3000", "，", "。", "C", "1", "😀", topicSuffix, "https://a/", "字"},
	)
	rapid.Check(t, func(t *rapid.T) {
		// Replace each 字 with a unique character, so that no topic that contains one is removed as a duplicate.
		var content, want string
		for i, p := range rapid.SliceOf(piece).Draw(t, "pieces") {
			if p == "字" {
				p = string('一' + rune(i))
				want += p
			}
			content += p
		}
		p := Check(Draft{Content: content}, now).Post
		got := strings.Map(func(c rune) rune {
			if !strings.ContainsRune(want, c) {
				return -1
			}
			return c
		}, p.Body+strings.Join(p.Topics, ""))
		if got != want || strings.ContainsAny(p.Body, "\r\t") || strings.Contains(p.Body+"\n", " \n") ||
			strings.ContainsAny(strings.Join(p.Topics, ""), "#＃ \n") {
			t.Fatalf("%q gave body %q, topics %q", content, p.Body, p.Topics)
		}
	})
}

func TestAnyZoneGivesTheSameInstant(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at := now.Add(time.Duration(rapid.IntRange(60, (13*24+12)*60-1).Draw(t, "minutes")) * time.Minute)
		zone := time.FixedZone("", rapid.IntRange(-48, 56).Draw(t, "quarters")*900)
		layout := rapid.SampledFrom([]string{time.RFC3339, "2006/1/2 15:04 -0700", "2006年1月2日15:04 Z07:00"}).Draw(t, "layout")
		r := checkWithDefaults(Draft{Options: RawOptions{"schedule_at": {at.In(zone).Format(layout)}}})
		if !r.Post.ScheduledAt.Equal(at) || r.Problems != nil {
			t.Fatalf("got %v, %v; want %v", r.Post.ScheduledAt, r.Problems, at)
		}
	})
}

func FuzzTimes(f *testing.F) {
	for _, seed := range []string{"2027-01-05 19:00", "２０２７年1月5日 9:00:30.5 GMT+8", "2027/1/5T11:00Z", "5/1/2027"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		at, err := parseDateTime(text)
		if err != nil {
			return
		}
		if again, err := parseDateTime(at.Format(time.RFC3339Nano)); err != nil || !again.Equal(at) {
			t.Errorf("%v is read back as %v, %v", at, again, err)
		}
	})
}

func TestOptionsAreShownAndStoredOnlyWhenSet(t *testing.T) {
	plain := checkWithDefaults(Draft{}).Post
	stored, _ := json.Marshal(plain)
	if !regexp.MustCompile(`^{"type":"image","title":"[^"]*","body":"[^"]*","visibility":"public"}$`).Match(stored) {
		t.Errorf("a post with no options is stored as %s, so its fingerprint has changed", stored)
	}
	for _, o := range Options {
		value := map[string]string{"boolean": "true", "string": "甲", "array": "甲"}[o.Type]
		if o.Name == "schedule_at" {
			value = "2026-12-26 19:00"
		} else if len(o.Choices) > 0 {
			value = o.Choices[len(o.Choices)-1]
		}
		set := checkWithDefaults(Draft{Options: RawOptions{o.Name: {value}}}).Post
		if o.Label.IsZero() || o.About == "" || o.Values(plain) != nil || o.Values(set) == nil {
			t.Errorf("%s has the label %v, and shows %v unset and %v set", o.Name, o.Label, o.Values(plain), o.Values(set))
		}
	}
}

func TestTimeRangeIsNotParsedAsZoneOffset(t *testing.T) {
	for text, want := range map[string]string{
		"2026-12-26 19:00-20:00": "range", "2026年12月26日8:00-9:00": "range", "2026-12-26 8:00-9": "range", "2026-12-26T19:00-20:00": "zone",
	} {
		if at, err := parseDateTime(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v", text, at, err)
		}
	}
	for _, text := range []string{
		"2026-12-26T03:00-08:00", "2026-12-26 03:00:00-08:00", "2026-12-26 03:00 -08:00", "2026-12-26 03:00 UTC-8",
	} {
		if at, err := parseDateTime(text); err != nil || at.UTC().Hour() != 11 {
			t.Errorf("%q: got %v, %v", text, at, err)
		}
	}
}
