package postfile

import (
	"strings"
	"testing"
)

func TestARestrictionIsNeverIgnored(t *testing.T) {
	for _, text := range []string{
		"---\n私密: true\n---\n甲\n\n乙。",
		`{"post": {"title": "甲", "content": "乙"}, "settings": {"visibility": "private"}}`,
		`{"title": "甲", "content": "乙", "options": {"private": true}}`,
	} {
		if f, err := read(Source{Text: text}); err != nil || f.settings["visibility"] != "private" {
			t.Errorf("%q gave %+v, %v", text, f, err)
		}
	}
	for _, setting := range []string{
		"🔒 可见范围：仅自己可见", "> 可见范围：仅自己可见", "【可见范围】仅自己可见", "## 可见范围\n仅自己可见", "private: true",
		"⏰ 定时发布时间：2027-01-31 19:00",
	} {
		if _, err := plan("# 甲\n\n乙。\n\n"+setting+"\n\n#丙 #丁", nil); err == nil || !strings.Contains(err.Error(), "sets nothing") {
			t.Errorf("%q gave %v", setting, err)
		}
	}
	for _, prose := range []string{"定时发布：3 个好处", "## 可见范围\n仅自己可见的笔记不计流量。", "私密：是一种奢侈"} {
		if _, err := plan("# 甲\n\n乙。\n\n"+prose, nil); err != nil {
			t.Errorf("%q gave %v", prose, err)
		}
	}
}

func TestTextThatIsNotForThePostIsLeftOutOrQuestioned(t *testing.T) {
	for _, text := range []string{
		"# 甲\n\n人均88%%秘密%%\n\n乙。",
		"# 甲\n内部备注：报价八百\n秘密\n\n乙。",
		"# 甲\n\n乙。\n\n**配图建议**：共3张\n\n1. 秘密\n2. 俯拍",
		"好的，这是为你写的秘密文案👇\n\n# 甲\n\n乙。",
		"好的，这是秘密文案：\n\n---\ntitle: 甲\n---\n乙。",
		"# 甲\n\n乙。\n\n## 备选标题\n1. 秘密\n2. 丙\n\n#丁 #戊",
		"# 甲\n\n备选标题：秘密\n\n## 正文\n乙。",
		"---\n\n# 甲\n\n---\n\n冲！\n\n乙。",
	} {
		f, err := read(Source{Text: text, IsWholePost: true})
		if err != nil || f.title() != "甲" || strings.Contains(f.Body, "秘密") || len(f.Problems) == 0 && !strings.Contains(f.Body, "乙") {
			t.Errorf("%q gave %+v, %v", text, f, err)
		}
	}
}

func TestTopicsBesideThePostAreNotLost(t *testing.T) {
	f, err := read(Source{Text: `{"post": {"title": "甲", "content": "乙"}, "tags": ["丙"]}`})
	if err != nil || len(asList(f.settings["tags"])) != 1 {
		t.Errorf("got %+v, %v", f, err)
	}
	if _, err := plan("---\n标题：甲\n\n正文：乙\n\n#丙 #丁\n---", nil); err == nil || !strings.Contains(err.Error(), "line 6") {
		t.Errorf("topics in the front matter gave %v", err)
	}
}
