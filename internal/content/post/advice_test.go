package post

import (
	"strings"
	"testing"
)

func TestAdviceQuotesTheWordsAndNamesTheRule(t *testing.T) {
	for body, want := range map[string]string{
		"电话 138 0013 8000，或 a.b@example.com": "contact_details 138 0013 8000|contact_details a.b@example.com",
		"微信：coffee_2027":                     "contact_details 微信：coffee_2027",
		"详见 https://example.com/a，或去淘宝搜店名":   "off_site https://example.com/a|off_site 去淘宝搜",
		"全网最低，三天见效，还能根治":                     "absolute_claim 全网最低|medical_claim 根治|medical_claim 三天见效",
		"## 小标题\n**重点**":                     "markup **重点**|markup ## 小标题",
		"多亏 @示例作者1 带路":                       "mention @示例作者1",
		"第一次做，最好先预热。很治愈，但不能根治，微信支付 138****0000":                                         "",
		"订单 2027010113800138000，见 https://www.xiaohongshu.com/explore，(*^▽^*) 30*20*10": "",
	} {
		var got []string
		for _, a := range Advise(Post{Title: "题", Body: body}, "") {
			got = append(got, a.Rule+" "+a.Quote)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q got %q, want %q", body, got, want)
		}
	}
}

func TestTextInPicturesIsReadButNotForItsMarks(t *testing.T) {
	if got := Advise(Post{}, "**国家级** @某人"); len(got) != 1 || got[0].Quote != "国家级" || got[0].Why.IsZero() {
		t.Errorf("got %v", got)
	}
}

func TestALongAddressIsQuotedOnce(t *testing.T) {
	if got := Advise(Post{Body: "https://example.com/" + strings.Repeat("a", 100)}, ""); len(got) != 1 || len(got[0].Quote) != 80 {
		t.Errorf("got %v", got)
	}
}
