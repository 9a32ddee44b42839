package post

import (
	"slices"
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

func TestPictureTextIsCheckedExceptForMarkupAndMentions(t *testing.T) {
	if got := Advise(Post{}, "**国家级** @某人"); len(got) != 1 || got[0].Quote != "国家级" || got[0].Why.IsZero() {
		t.Errorf("got %v", got)
	}
}

func TestLongURLIsQuotedOnceAndTruncated(t *testing.T) {
	if got := Advise(Post{Body: "https://example.com/" + strings.Repeat("a", 100)}, ""); len(got) != 1 || len(got[0].Quote) != 80 {
		t.Errorf("got %v", got)
	}
}

func rulesOf(advice []Advice) string {
	var rules []string
	for _, a := range advice {
		rules = append(rules, a.Rule)
	}
	return strings.Join(slices.Compact(rules), " ")
}

func TestBaitAndSponsorshipRulesIgnoreOrdinaryText(t *testing.T) {
	for want, texts := range map[string][]string{
		"engagement_bait": {
			"互赞互关", "新人求互关！", "有赞必回", "评论区扣1", "想要的扣 666", "评论区回复“模板”", "留言「清单」我发你", "关注后领取",
			"点赞收藏抽奖", "关注+点赞+收藏，抽3位送同款", "点赞过1000更新下一期", "follow for follow",
		},
		"sponsorship": {
			"感谢山野牌赞助", "本期有赞助", "品牌合作", "本文为合作内容", "产品由品牌方提供", "下单用优惠码 LU20", "Nice tent #ad", "【广告】新品",
			"机票自费，酒店由品牌方提供",
		},
		"": {
			"你们最喜欢哪一家？评论区告诉我", "有问题欢迎留言", "觉得有用可以点赞收藏", "先收藏，周末再做", "朋友之间要相互关心，可以互关心一下",
			"仅互关好友可见", "不互赞互关", "拒绝互粉", "迟到一次扣1分", "年会抽奖中了耳机", "关注后续更新", "到前台领取房卡", "评论区回复慢",
			"无广，自费", "非广告，无赞助", "没有任何品牌赞助", "不接商业合作", "自费购入，用了店里的优惠码", "和同事合作很愉快", "团队合作",
			"商家提供免费停车", "#广告设计 #adidas", "帮社团拉赞助", "马拉松的赞助商很多",
		},
	} {
		for _, text := range texts {
			if got := rulesOf(Advise(Post{Body: text}, "")); got != want {
				t.Errorf("%q got %q, want %q", text, got, want)
			}
		}
	}
}

func TestOnlyAdDeclarationRemovesSponsorshipAdvice(t *testing.T) {
	for declaration, want := range map[Declaration]string{"": "sponsorship", AI: "sponsorship", Ad: ""} {
		if got := rulesOf(Advise(Post{Topics: []string{"露营", "ad"}, Declaration: declaration}, "")); got != want {
			t.Errorf("%q got %q, want %q", declaration, got, want)
		}
	}
}

func TestCommentAdviceUsesOnlyCommentRules(t *testing.T) {
	if got := rulesOf(AdviseComment("@小鹿 **互赞互关**，微信：coffee_2027，有优惠码吗")); got != "contact_details engagement_bait" {
		t.Errorf("got %q", got)
	}
}
