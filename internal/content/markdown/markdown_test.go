package markdown

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func mustParse(t interface{ Fatal(...any) }, source string) Document {
	d, err := Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func htmlOf(t interface{ Fatal(...any) }, source string) string {
	html, err := mustParse(t, source).HTML(map[string]string{"a.png": "data:,"})
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(html))
}

func TestACaptionLosesOnlyItsSize(t *testing.T) {
	for source, want := range map[string]string{
		"![上海|外滩夜景](a.png)":           "上海|外滩夜景",
		"![上海|外滩|300x200](a.png)":     "上海|外滩",
		"![上海 | 300](a.png)":          "上海",
		"![上海|3天2夜](a.png)":           "上海|3天2夜",
		"![[a.png|上海|外滩|300]]":        "上海|外滩",
		`![[a.png\|上海\|外滩\|300]]`:     "上海|外滩",
		"![image.png|300](a.png)":     "",
		`<img src=a.png alt="上海|外滩">`: "上海|外滩",
	} {
		if got := htmlOf(t, source); !strings.Contains(got, `alt="`+want+`"`) {
			t.Errorf("%s gave %s, want the caption %q", source, got, want)
		}
	}
}

func TestHTML(t *testing.T) {
	for source, want := range map[string]string{
		"**注意：**水温，和**“粉量”**一样":                                            "<p><strong>注意：</strong>水温，和<strong>“粉量”</strong>一样</p>",
		"3~5天，好喝~ ~~不要了。~~好":                                               "<p>3~5天，好喝~ <del>不要了。</del>好</p>",
		"一\r\n二<br/>三<!-- 别发 -->":                                          "<p>一<br>\n二<br>三</p>",
		"<script>\nalert(1)\n</script>":                                    "<p>&lt;script&gt;<br>\nalert(1)<br>\n&lt;/script&gt;</p>",
		"<!--\n\n别发\n\n-->":                                                "",
		"[这里](javascript:x) ![图](a.png)":                                   `<p>这里 <img src="data:," alt=""></p>`,
		`![湖边](a.png) ![[a.png|300]] <img src=a.png alt="山">`:              `<p><img src="data:," alt="湖边"> <img src="data:," alt=""> <img src="data:," alt="山"></p>`,
		"<center>一</center>\n\n<font color=red>二</font><u>**三**</u>，<b>标签": "<p>一</p>\n<p>二<u><strong>三</strong></u>，&lt;b&gt;标签</p>",
		"<div align=center>\n一\n</div>\n\n<style>\np{}\n</style>":          "<p>一</p>",
		"> [!tip]- 先扔\n> 再==收==[[家务/抽屉|这里]]":                               "<blockquote class=\"callout\"><p class=\"callout-title\">先扔</p>\n<p>再<mark>收</mark>这里</p>\n</blockquote>",
		"好[笑哭R][没见过R][OR] #烘焙[话题]#":                                        "<p>好😂[OR] #烘焙</p>",
		"3. 三\n2. 二":                "<ol start=\"3\">\n<li value=\"3\">三</li>\n<li value=\"2\">二</li>\n</ol>",
		"一\n-\n二":                   "<p>一<br>\n-<br>\n二</p>",
		`是 $a_1<b_1$，\(x^2\) $5和$6`: `<p>是 <span class="math">a_1&lt;b_1</span>，<span class="math">x^2</span> $5和$6</p>`,
		"$$\na\n=\n- b\n$$":         "<p><span class=\"math display\">a\n=\n- b</span></p>",
		"*注意：*水温 **“hello”**world 好喝~~再来~~": "<p><em>注意：</em>水温 <strong>“hello”</strong>world 好喝~~再来~~</p>",
		"```sh\nls \"a\" # <b>\n```":        `<pre><div>ls <span class="string">&#34;a&#34;</span><span class="comment"> # &lt;b&gt;</span></div></pre>`,
		"```\nit's 1 if you like\n\n好\n```": "<pre><div>it&#39;s 1 if you like\n</div><div>\n</div><div>好</div></pre>",
	} {
		if got := htmlOf(t, source); got != want {
			t.Errorf("%q gave\n%s\nwant\n%s", source, got, want)
		}
	}
}

func TestText(t *testing.T) {
	for source, want := range map[string]string{
		"## 小标题\n**重点：**一\n二\n\n---\n\n> 引用":                                         "小标题\n\n重点：一\n二\n\n引用",
		"- 甲\n  - 乙\n- [x] 丙\n\n3. 三\n4. 四":                                          "• 甲\n  • 乙\n• ☑ 丙\n\n3. 三\n4. 四",
		"|名|价|\n|-|-|\n|豆||\n|壶|9|":                                                  "名 | 价\n豆 | \n壶 | 9",
		"[店](https://a.cn) ![图](a.png) `a\\*`":                                       "店 (https://a.cn)  a\\*",
		"|名|\n|-|\n|豆|9|":                                                            "名\n豆|9",
		"1. 一\n1. 二":                                                                 "1. 一\n2. 二",
		"一%%别发%%。\n\n%%\n也\n\n别发\n%%\n\n二 `%%a%%`":                                   "一。\n\n二 %%a%%",
		"See [[Mum's recipe]], not [['a']]":                                          "See Mum's recipe, not [['a']]",
		"> [!tip] 先扔\n> 再==收==[[家务/抽屉#格]] ^a1b2c3":                                   "先扔\n再收抽屉",
		"<p>一</p><p>m<sup>2</sup></p>\n<table><tr><td>甲</td><td>乙</td></tr></table>": "一\nm^2\n甲 | 乙",
		"一\n\n![](a.png)\n\n二\n---\n三":                                               "一\n\n二\n\n三",
		"\\*一 &amp; 二 \\&amp; C:\\notes":                                             "*一 & 二 &amp; C:\\notes",
	} {
		if got := mustParse(t, source).Text(); got != want {
			t.Errorf("%q gave %q, want %q", source, got, want)
		}
	}
}

func TestStarsBesideNumbersAreKept(t *testing.T) {
	for _, source := range []string{"30*20*10", "30cm*20cm*10cm", "面膜*2，口红*1", "138****0000 或 139****0000"} {
		if got := mustParse(t, source).Text(); got != source {
			t.Errorf("%q gave %q", source, got)
		}
	}
	const want = "<p>只要<em>3天</em>，<strong>第</strong>2步，<strong>TOP</strong>10，<strong>5*3</strong></p>"
	if got := htmlOf(t, "只要*3天*，**第**2步，**TOP**10，**5*3**"); got != want {
		t.Errorf("got %s", got)
	}
}

func TestOnlyAnAddressDefinesALink(t *testing.T) {
	for _, source := range []string{"水温[^1]\n\n[^1]: https://a.cn", "[注意]: 少放糖", "[价格]: 9.9元/杯"} {
		if got := mustParse(t, source).Text(); got != source {
			t.Errorf("%q gave %q", source, got)
		}
	}
	if got := htmlOf(t, "[店][1] ![][图]\n\n[1]: https://a.cn\n[图]: a.png"); got != `<p>店 <img src="data:," alt=""></p>` {
		t.Errorf("got %s", got)
	}
}

func TestImagesAsPeopleWriteThem(t *testing.T) {
	for source, want := range map[string]string{
		"![图](截屏 下午3.00.png)和![](b c.JPG)":    "截屏 下午3.00.png|b c.JPG",
		"![](photo (1).png)":                  "photo (1).png",
		"![[a b.png]] ![[c.jpg|300]]":         "a b.png|c.jpg",
		`![](<a b.png>) ![](c.png "d e.png")`: "a b.png|c.png",
		"`![](a b.png)` \\![[a.png]] ![[笔记]]": "",
	} {
		if got := strings.Join(mustParse(t, source).Images(), "|"); got != want {
			t.Errorf("%q gave %q, want %q", source, got, want)
		}
	}
}

func TestCutTitle(t *testing.T) {
	for _, test := range []struct{ source, given, title, rest string }{
		{"\ufeff\r\n# **咖啡** #\r\n正文", "", "**咖啡**", "正文"},
		{"咖啡\n===\n正文", "", "咖啡", "正文"},
		{"# 咖啡", " 咖啡 ", "咖啡", ""},
		{"# 咖啡\n正文", "茶", "茶", "# 咖啡\n正文"},
		{"## 咖啡\n正文", "", "", "## 咖啡\n正文"},
		{"```\n# 注释\n```", "", "", "```\n# 注释\n```"},
	} {
		if title, rest := mustParse(t, test.source).CutTitle(test.given); title != test.title || rest != test.rest {
			t.Errorf("%q with title %q gave %q and %q", test.source, test.given, title, rest)
		}
	}
}

func TestUserTextCannotInjectHTML(t *testing.T) {
	ours := regexp.MustCompile(
		`</?(?:p|h[1-6]|ul|ol|li|blockquote|pre|div|span|code|mark|u|em|strong|del|br|hr|img|input|table|thead|tbody|tr|th|td)` +
			`(?: (?:class="[a-z -]+"|(?:start|value)="\d+"|alt="[^"<>]*"|src="(?:data:,)?"|checked=""|disabled=""|type="checkbox"|style="text-align:\w+"))*>`,
	)
	pieces := strings.Split(
		"<script>¦</p>¦<img src=x onerror=y>¦<!--¦-->¦<br>¦\n¦\n\n¦# ¦> ¦- [x] ¦2. ¦```go¦`¦**¦~~¦\"¦//¦![¦[¦](a.png)¦](http://x)¦<http://x>¦|a|\n|:-|\n|¦字：¦ ¦<u>¦</u>¦$¦$$¦==¦[!a]¦[[¦]]¦<td>¦&lt;¦\\",
		"¦",
	)
	rapid.Check(t, func(t *rapid.T) {
		draft := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 30).Draw(t, "draft"), "")
		_, body := mustParse(t, draft+"-->").CutTitle("")
		if html := htmlOf(t, body); strings.Contains(ours.ReplaceAllString(html, ""), "<") {
			t.Fatalf("%q gave %s", body, html)
		}
	})
}

// plainLines are meant as plain text, although CommonMark would find markup in each.
var plainLines = []string{
	"今天吃饭了(*^▽^*)", "踩奶 (*≧ω≦*) (*ω*)", "^_^ 好 ^_^", ">_< T_T -_-", "_(:з」∠)_", `¯\_(ツ)_/¯ \(^o^)/`, "(´・ω・`) 和 (`∀´)", `/(ㄒoㄒ)\`,
	"长30cm*宽20cm*高10cm", "长*宽*高", "f*g=g*f", "a**b+c**d", "*价格仅供参考", "__init__ 和 snake_case_name", "填空____和____",
	"3. 第三名", "2. 第二名", "5) 第五", "2019. 毕业", "01. 起床", "-", "+", ">100元", ">>> 往下看", "#", "~~~", "a==b && c==d", "= =",
	"$5 到 $10", "5$和10$", "$HOME/$USER", `圆 $S=\pi r^2$ 和 $$a*b*c$$`, "[重点](必考)", "[笑哭R](不是)", "[[1,2],[3,4]]", "List<String> a<b>c <3",
	"100%% 和 80%%", "A&B", "3~5天~", "好喝~~再来一杯~~", "　　全角缩进", "    半角缩进", "━━━━━━", "甲 | 乙", `C:\notes\a.txt \\server`, "",
}

func TestPlainTextComesThroughUnchanged(t *testing.T) {
	unchanged := func(t interface{ Fatal(...any) }, text string) {
		if got := mustParse(t, text).Text(); got != text {
			t.Fatal("\n" + text + "\nbecame\n" + got)
		}
	}
	for _, line := range plainLines {
		t.Run(line, func(t *testing.T) { unchanged(t, line) })
	}
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SampledFrom(plainLines), 1, 12).Draw(t, "lines")
		unchanged(t, strings.Trim(strings.Join(lines, "\n"), "\n"))
	})
}

func TestACommentThatNeverEndsIsRefused(t *testing.T) {
	if _, err := Parse("一\n%% 别发\n二"); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got %v", err)
	}
}
