package postfile

import (
	"fmt"
	"strings"
	"testing"
)

func TestVisibilityAndScheduleAreNeverIgnored(t *testing.T) {
	for _, text := range []string{
		"---\n私密: true\n---\n甲\n\n乙。",
		"---\n可見範圍: private\n---\n甲\n\n乙。",
		`{"post": {"title": "甲", "content": "乙"}, "settings": {"visibility": "private"}}`,
		`{"title": "甲", "content": "乙", "options": {"private": true}}`,
		`{"笔记": {"标题": "甲", "正文": "乙"}, "其他": {"可见范围": "private"}}`,
		`{"post": {"title": "甲", "content": "乙"}, "permissions": {"public": false}}`,
		`{"settings": {"visibility": "private"}, "posts": [{"title": "甲", "content": "乙", "visibility": null}]}`,
		`{"defaults": {"visibility": "public"}, "posts": [{"title": "甲", "content": "乙", "visibility": "private"}]}`,
		`{"title": "甲", "content": "乙", "visibility": "private", "meta": {"visibility": "private"}}`,
	} {
		if f, err := readSource(Source{Text: text}); err != nil || f.settings["visibility"] != "private" {
			t.Errorf("%q gave %+v, %v", text, f, err)
		}
	}
	for _, setting := range []string{
		"🔒 可见范围：仅自己可见", "> 可见范围：仅自己可见", "【可见范围】仅自己可见", "## 可见范围\n仅自己可见", "private: true",
		"⏰ 定时发布时间：2027-01-31 19:00", "可見範圍：僅自己可見", "定時發佈：2027-01-31 19:00",
	} {
		if _, err := readAndPlan("# 甲\n\n乙。\n\n"+setting+"\n\n#丙 #丁", nil); err == nil || !strings.Contains(err.Error(), "sets nothing") {
			t.Errorf("%q gave %v", setting, err)
		}
	}
}

func TestJSONPostInheritsWrapperSettingsUnlessTheyConflict(t *testing.T) {
	const wrapper = `{"settings": {%q: %q}, "posts": [{"title": "甲", "content": "乙", %[1]q: %[3]s}]}`
	for key, value := range map[string]string{"visibility": "私密", "schedule_at": "2099-01-09 19:00", "mode": "dry_run"} {
		for _, empty := range []string{`""`, `" "`, "null"} {
			if f, err := readSource(Source{Text: fmt.Sprintf(wrapper, key, value, empty)}); err != nil || f.settings[key] != value {
				t.Errorf("%s with %s gave %+v, %v", key, empty, f, err)
			}
		}
	}
	if f, err := readSource(Source{Text: fmt.Sprintf(wrapper, "visibility", "私密", `"公开"`)}); err == nil {
		t.Errorf("a conflict gave %+v", f)
	}
}

func TestOrdinaryTextIsNotMistakenForSettingOrAuthorNote(t *testing.T) {
	for text, want := range map[string]string{
		"# 甲\n\n乙。\n\n#丙 #丁\n\n要不要我出第二期？":                                                                       "第二期",
		"# 甲\n\n封面：布面\n内文：道林纸\n\n乙。":                                                                            "内文：道林纸",
		"# 甲\n\n乙。\n\n<think> 里是推理。\n\n到 </think> 结束。":                                                          "推理",
		"# 甲\n\n乙。\n\n#炒蛋\n\n食材：蛋\n\n#肉丝\n\n食材：肉\n\n好吃。 #丙 #丁":                                                  "#肉丝",
		"周末去哪\n\n# 路线\n\n乙。":                                                                                    "路线",
		"## 标题\n甲\n\n## 正文\n乙。\n\n## 首评\n如需修改路线请告诉我":                                                            "乙",
		"# 甲\n\n乙。\n\n如需调整甜度，糖可以减半。":                                                                            "甜度",
		"# 甲\n\n乙。\n\nLet me know if you want a part 2!":                                                        "part 2",
		"# 甲\n\n| 位置 | 字体 |\n|---|---|\n| 正文 | 宋体 |":                                                            "宋体",
		"# 甲\n\n型号: Air5\n状态: 九成新\n\n## 待办\n- 打包":                                                               "九成新",
		"# 甲\n\n地址: 南京路\n人均: 50\n\n乙。":                                                                          "南京路",
		"# 甲\n\n模型先写<think>再写</think>。":                                                                         "再写",
		"# 甲\n\n乙。\n\n定时发布：3 个好处":                                                                               "好处",
		"# 甲\n\n乙。\n\n## 定时发布：3分钟学会":                                                                            "学会",
		"# 甲\n\n乙。\n\n## 定时发布\n\n1. 打开创作中心":                                                                     "打开",
		"# 甲\n\n乙。\n\n## 可见范围\n仅自己可见的笔记不计流量。":                                                                   "流量",
		"# 甲\n\n---\n发布时间：9月10日\n售价：5999元\n---\n\n乙。":                                                           "5999",
		"# 甲\n\n1. 磨豆\n配图建议：特写\n\n2. 注水":                                                                        "注水",
		"# 甲\n\n① 磨豆\n\n配图建议：俯拍\n\n② 注水":                                                                        "注水",
		"好的，我承认我的笔记本又买多了\n\n先背单词\n\n再做真题。":                                                                      "先背单词",
		`{"title": "甲", "content": "乙", "shop": {"schedule": "9:00-18:00"}, "weather": {"visibility": "10km"}}`: "乙",
		"这是为你整理的考研笔记\n\n先背单词\n\n再做真题。":                                                                          "先背单词",
		`{"title": "甲", "content": "乙", "collection_info": {"public": false}}`:                                  "乙",
	} {
		f, err := readSource(Source{Text: text})
		if err != nil || f.CheckNoSettingsInBody() != nil || len(f.Problems) > 0 || f.settings["visibility"] != nil ||
			!strings.Contains(f.Body, want) {
			t.Errorf("%q gave %+v, %v", text, f, err)
		}
	}
}

func TestPrivateTextIsOmittedOrReported(t *testing.T) {
	for _, text := range []string{
		"# 甲\n\n人均88%%秘密%%\n\n乙。",
		"# 甲\n\n纯棉100%% %%秘密%%\n\n乙。",
		"---\n# 秘密：咖啡\n---\n# 甲\n\n乙。",
		"---\nstatus: 秘密\n#咖啡 #探店\n---\n# 甲\n\n乙。",
		"# 甲\n内部备注：报价八百\n秘密\n\n乙。",
		"# 甲\n\n乙。\n\n**配图建议**：共3张\n\n1. 秘密\n2. 俯拍",
		"# 甲\n\n1. 磨豆\n2. 注水\n\n内部备注：别发\n\n- 秘密\n- 返点两成",
		"# 甲\n\n1. 磨豆\n2. 注水\n\n**配图建议**：共3张\n\n1. 秘密\n2. 俯拍",
		"# 甲\n\n1 杯咖啡的故事\n\n内部备注：别发\n\n2. 秘密",
		"好的，这是为你写的秘密文案👇\n\n# 甲\n\n乙。",
		"好的！以下是一篇关于秘密的种草笔记：\n\n# 甲\n\n乙。",
		"好的，这是秘密文案：\n\n---\ntitle: 甲\n---\n乙。",
		"# 甲\n\n乙。\n\n## 备选标题\n1. 秘密\n2. 丙\n\n#丁 #戊",
		"# 甲\n\n备选标题：秘密\n\n## 正文\n乙。",
		"---\n\n# 甲\n\n---\n\n冲！\n\n乙。",
		"# 甲\n\n乙<think>。\n\n<!-- 秘密 -->\n\n丙</think>。",
		"# 甲\n\n乙。\n\n内部备注：别发\nprice:: 800\n秘密",
		"<think>\n她的秘密不要提。\n</think>\n\n# 甲\n\n乙。",
		"秘密写好了👇\n\n# 甲\n\n乙。",
		"当然可以！这是一篇秘密文案：\n\n### 甲\n\n乙。",
		"Sure! Here's a 秘密 version:\n\n甲\n\n乙。",
		"# 甲\n\n乙。\n\n#丙 #丁\n\n需要我再帮你写一个秘密版本吗？",
		"# 甲\n\n乙。\n\nWould you like a 秘密 version?",
		"# 甲\n\n乙。\n\n#丙\n\n---\n秘密",
		"# 甲\n\n乙。\n\n#丙\n\n旧版：\n秘密",
		"標題：甲\n備選標題：秘密\n\n內文：\n乙。\n\n內部備註：秘密",
		"# Brief\n\n## Fee\n秘密\n\n## Post title\n甲\n\n## Post copy\n乙。",
		"# 甲\n\n| 项目 | 内容 |\n|---|---|\n| 报价 | 秘密 |\n| 正文 | 乙。 |",
	} {
		f, err := readSource(Source{Text: text, IsWholePost: true})
		if err != nil || f.title() != "甲" || strings.Contains(f.Body, "秘密") || len(f.Problems) == 0 && !strings.Contains(f.Body, "乙") {
			t.Errorf("%q gave %+v, %v", text, f, err)
		}
	}
}

func TestAsideIsUndecidedAndTheBodyGoesOn(t *testing.T) {
	for _, aside := range []string{
		"Assignee: Jo\n报价: 3000", "体重:: 68kg", "<aside>\n先别发\n\n等确认\n</aside>", "<details><summary>内部</summary>八百</details>",
	} {
		source := Source{Text: "# 甲\n\n乙。\n\n" + aside + "\n\n丙。\n\n#丁"}
		expectParsed(t, source, parsedPost{Title: "甲", Body: "乙。\n\n丙。", Topics: "丁", Problems: "keep_sections: 3 "})
		source.Keep = []string{"3"}
		expectParsed(t, source, parsedPost{Title: "甲", Body: "乙。\n\n" + aside + "\n\n丙。", Topics: "丁"})
	}
	expectParsed(t, Source{Text: "# 甲\n\n乙。\n\n## TODO\n- [ ] 续租\n\n## 收获\n丙。"},
		parsedPost{Title: "甲", Body: "乙。\n\n## 收获\n丙。", Problems: "“TODO”"})
}

func TestTopicsOutsidePostAreNotLost(t *testing.T) {
	for _, text := range []string{
		`{"post": {"title": "甲", "content": "乙"}, "tags": ["丙"]}`,
		`{"topics": ["丁"], "posts": [{"title": "甲", "content": "乙", "tags": ["丙"]}]}`,
	} {
		if f, err := readSource(Source{Text: text}); err != nil || strings.Join(asList(f.settings["tags"]), " ") != "丙" {
			t.Errorf("%s gave %+v, %v", text, f, err)
		}
	}
	f, err := readSource(Source{Text: `{"tags": ["丙"], "posts": [{"title": "甲", "content": "乙", "tags": ""}]}`})
	if err != nil || len(asList(f.settings["tags"])) > 0 {
		t.Errorf("a post with empty tags gave %+v, %v", f, err)
	}
	if _, err := readAndPlan("---\n标题：甲\n\n正文：乙\n\n#丙 #丁\n---", nil); err == nil || !strings.Contains(err.Error(), "line 6") {
		t.Errorf("topics in the front matter gave %v", err)
	}
}
