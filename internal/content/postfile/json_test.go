package postfile

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"xhs-mcp/internal/base/xhs"
)

const cleanJSON = "{\n  \"title\": \"煮粥\",\n  \"content\": \"米要泡。\\n小火。\",\n  \"tags\": [\"粥\", \"早餐\"]\n}\n"

func TestJSONVariantsGiveSamePost(t *testing.T) {
	for name, replacements := range map[string][]string{
		"clean":              {},
		"CRLF":               {"\n", "\r\n", `\n`, `\r\n`},
		"byte-order mark":    {"{", "\ufeff{"},
		"empty lines":        {"\n", "\n\n", "{", "\n{"},
		"key case":           {"title", "Title", "content", "CONTENT", "tags", "Tags"},
		"aliases":            {"title", "标题", "content", "desc", "tags", "hashtags"},
		"comment lines":      {"{", "// 周一发\n{\n  /* 定稿 */"},
		"escapes":            {"煮", `\u716e`},
		"in a fence":         {"{", "```json\n{", "}", "}\n```"},
		"in a data object":   {"{", `{"code": 0, "data": {`, "}", "}}"},
		"in a list of one":   {"{", "[{", "}", "}]"},
		"text as a list":     {`"米要泡。\n小火。"`, `["米要泡。", "小火。"]`},
		"topics as text":     {`["粥", "早餐"]`, `"#粥 #早餐"`},
		"topics as objects":  {`"粥", `, `{"id": 1, "name": "粥"}, `},
		"topics in the text": {`["粥", "早餐"]`, "null", "小火。", `小火。\n\n#粥 #早餐`},
		"topics in two keys": {`"粥", `, `"粥"], "topics": [`},
		"other tools' keys":  {"{", `{"id": 7, "topic": "怎么煮粥", "image_prompt": "一碗冒着热气的白粥，俯拍，木桌", "cover_texts": [],`},
		"title candidates":   {`"title"`, `"titles": ["熬粥", "煮粥"], "final_title"`},
	} {
		t.Run(name, func(t *testing.T) {
			expectParsed(
				t,
				Source{Text: strings.NewReplacer(replacements...).Replace(cleanJSON)},
				parsedPost{Title: "煮粥", Body: "米要泡。\n小火。", Topics: "粥 早餐"},
			)
		})
	}
}

func TestAmbiguousJSONNeedsUserChoice(t *testing.T) {
	const ending = `{"title": "煮粥", "body": "米要泡。", "ending": "你平时早饭都吃些什么呢？"}`
	expectParsed(t, Source{Text: ending}, parsedPost{Title: "煮粥", Body: "米要泡。", Problems: "3 “ending”"})
	expectParsed(t, Source{Text: ending, Keep: []string{"ending"}}, parsedPost{Title: "煮粥", Body: "米要泡。\n\n你平时早饭都吃些什么呢？"})
	expectParsed(t, Source{Text: `{"titles": ["煮粥", "熬粥"], "text": "米"}`}, parsedPost{Body: "米", Problems: "2 candidates"})

	const first, second = `{"title": "煮粥", "content": "米"}`, `{"title": "蒸蛋", "content": "水"}`
	for _, text := range []string{"[" + first + "," + second + "]", first + "\n" + second, `{"posts": [` + first + "," + second + "]}"} {
		if _, err := readSource(Source{Text: text}); err == nil || !strings.Contains(err.Error(), "2 posts: 1 “煮粥”, 2 “蒸蛋”") {
			t.Errorf("%s gave %v", text, err)
		}
		expectParsed(t, Source{Text: text, Overrides: titleOverride("蒸蛋")}, parsedPost{Title: "蒸蛋", Body: "水"})
	}
}

func TestBadJSONIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"title\": \"煮粥\",\n\"content\": \"米\",\n}": "not valid JSON near line 4",
		`{"title": "煮粥"`:  "not valid JSON",
		"{'title': '煮粥'}": "not valid JSON",
		`{"name": "煮粥"}`:  "no post in it",
		"[]":              "no post in it",
		`{"title": "煮粥", "visiblity": "private"}`: "misspelling of visibility",
		`{"a":` + strings.Repeat("[", 100_000):    "not valid JSON",
	} {
		if _, err := readSource(Source{Text: text}); !xhs.IsKind(err, xhs.InvalidInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gave %v, want %q", text, err, want)
		}
	}
}

func TestJSONWrapperCanMakePostPrivate(t *testing.T) {
	p, err := readAndPlan(`{"data": {"title": "煮粥", "content": "米"}, "private": true}`, nil)
	if err != nil || p.Settings["visibility"] != "private" {
		t.Errorf("got %v, %v", p.Settings, err)
	}
}

func TestJSONTextIsNotMarkdown(t *testing.T) {
	pieces := []string{
		"米",
		"**",
		"*",
		"_",
		"\n",
		"\n\n",
		"# ",
		"- ",
		"1. ",
		"> ",
		"`",
		"<b>",
		"<!--",
		"%%",
		"[a](b)",
		"$",
		"---",
		"正文：",
		"\\",
		"&amp;",
		"|",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := "首" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "text"), "") + "尾"
		source, _ := json.Marshal(map[string]string{"title": "**煮**粥", "content": text})
		p, err := readAndPlan(string(source), nil)
		if err != nil || p.Settings["title"] != "**煮**粥" ||
			p.Settings["content"] != text && p.cardText(t) != text ||
			strings.Join(strings.Fields(p.cardText(t)), " ") != strings.Join(strings.Fields(text), " ") {
			t.Fatalf("%q gave %q, the cards %q and %v", text, p.Settings, p.cardText(t), err)
		}
	})
}
