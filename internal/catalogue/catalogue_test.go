package catalogue

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue/schema"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/daemon/writes"
)

var update = flag.Bool("update", false, "rewrite docs/reference/tools.md")

// The reference is also a snapshot: any change to what models see appears in its diff.
func TestReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/reference/tools.md"
	var want bytes.Buffer
	if err := template.Must(template.ParseFiles("testdata/reference.tmpl")).Execute(&want, All()); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(path, want.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, _ := os.ReadFile(path)
	if diff := cmp.Diff(want.String(), strings.ReplaceAll(string(got), "\r\n", "\n")); diff != "" {
		t.Errorf("run `make docs` (-want +got):\n%s", diff)
	}
}

func TestSchemasSuitStrictClients(t *testing.T) {
	var inspect func(name string, s *schema.Schema)
	inspect = func(name string, s *schema.Schema) {
		encoded, _ := json.Marshal(s)
		if s.Type == "object" && !bytes.Contains(encoded, []byte(`"properties":{`)) || s.Type == "array" && s.Items == nil {
			t.Errorf("%s is incomplete: %s", name, encoded)
		}
		for key, property := range s.Properties {
			inspect(name+"."+key, property)
		}
	}
	for _, tool := range All() {
		listing := tool.Listing()
		inspect(tool.Name, listing.InputSchema.(*schema.Schema))
		inspect(tool.Name, listing.OutputSchema.(*schema.Schema))
		if required := listing.OutputSchema.(*schema.Schema).Required; !cmp.Equal(required, []string{"success"}) {
			t.Errorf("the output schema of %s requires %v, but a failure has only success", tool.Name, required)
		}
		for _, p := range tool.Params() {
			if p.About == "" || p.Hint == "" && !p.Has("notForModel") {
				t.Errorf("%s does not describe %s", tool.Name, p.Name)
			}
		}
	}
}

func TestParserAcceptsLooselyTypedArguments(t *testing.T) {
	for _, test := range []struct {
		tool        string
		given, want string
	}{
		{"xhs_search_note", `{"keyword":2026,"limit":"5","raw":"False","cursor":""}`, `{"keyword":"2026","limit":5,"raw":false}`},
		{"xhs_search_note", `{"keyword":"5","limit":5.0,"raw":null}`, `{"keyword":"5","limit":5}`},
		{"xhs_get_note_detail", `{"note_id":"a","feed_id":null}`, `{"feed_id":"a"}`},
		{
			CheckPostTool, `{"media_paths":"a.jpg, http://x/b,c.jpg","tags":["甲",2],"products":[]}`,
			`{"media_paths":["a.jpg","http://x/b,c.jpg"],"tags":"甲,2"}`,
		},
		{CheckPostTool, `{"media_paths":"[\"a,b.jpg\"]","tags":"[\"甲\"]","chatInput":"发"}`, `{"media_paths":["a,b.jpg"],"tags":"甲"}`},
		{CheckPostTool, `{"media_paths":[{"url":"a"}]}`, `media_paths: must be a list of text, not [{"url":"a"}]`},
		{"xhs_search_note", `{"keyword":"a","filters":"{\"sort_by\":\"最新\"}"}`, `{"filters":{"sort_by":"最新"},"keyword":"a"}`},
		{PublishTool, `{"file":"a.md","tags":["Visual Studio"]}`, `{"file":"a.md","tags":"#Visual Studio"}`},
		{
			SaveDraftTool, `{"replace":[{"old":"甲","new":""}],"keep_sections":[2,"结尾"]}`,
			`{"keep_sections":["2","结尾"],"replace":[{"new":"","old":"甲"}]}`,
		},
		{SaveDraftTool, `{"replace":"{\"old\":1,\"new\":2}"}`, `{"replace":[{"new":"2","old":"1"}]}`},
		{SaveDraftTool, `{"replace":"a => b\r\n\r\nc =>d\n"}`, `{"replace":[{"new":"b","old":"a"},{"new":"d","old":"c "}]}`},
		{SaveDraftTool, `{"replace":"a, b=>c\nd=>"}`, `{"replace":[{"new":"c","old":"a, b"},{"new":"","old":"d"}]}`},
		{
			SaveDraftTool, `{"replace":[{"old":"甲"}]}`,
			`replace: must be a list, each item an object whose keys are old, new, each with a text value, not [{"old":"甲"}]`,
		},
		{AuthStatusTool, `null`, `{}`},
		{"xhs_edit_note", `{"note_id":"a","title":"null 是什么","content":"null","tags":["undefined"]}`,
			`{"note_id":"a","title":"null 是什么"}`},
		{CheckPostTool, `{"tags":["甲","null"],"media_paths":"[\"null\"]"}`, `{"tags":"甲"}`},
		{"xhs_search_note", `{"keyword":"a","filters":{"sort_by":"null"}}`, `{"filters":{},"keyword":"a"}`},
		{"xhs_search_note", `{"keyword":"null"}`, `keyword: is required, and the word "null" alone counts as no value`},
		{"xhs_delete_note", `{"note_id":"a","wait_for_previous":true}`, `{"note_id":"a"}`},
		{
			"xhs_get_note_detail", `{"note_id":"a","feed_id":"b"}`,
			`feed_id: and note_id are the same argument, but have different values; give one`,
		},
		{"xhs_search_note", `{"keyword":["a"],"limit":1.5}`, `keyword: must be text, not ["a"]; limit: must be a whole number, not 1.5`},
		{"xhs_search_note", `[]`, `arguments: must be a JSON object`},
	} {
		args, err := Lookup(test.tool).parser().Parse(json.RawMessage(test.given), media.Rules{})
		got, _ := json.Marshal(args.Values)
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != test.want {
			t.Errorf("%s gave %s, want %s", test.given, got, test.want)
		}
	}
}

func TestStringNullCountsAsNoValue(t *testing.T) {
	for _, tool := range All() {
		for _, f := range schema.FieldsOf(tool.input) {
			for _, word := range []string{"null", "undefined", " null\n"} {
				args, _ := tool.parser().Parse(must(json.Marshal(map[string]string{f.Name: word})), media.Rules{})
				if len(args.Values) > 0 {
					t.Errorf("%s accepted %v", tool.Name, args.Values)
				}
			}
		}
	}
}

func TestListSplittingChecksOnlyFilesInMediaFolders(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a,b.png")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for want, rules := range map[int]media.Rules{1: {Restricted: true, Dirs: []string{dir}}, 2: {Restricted: true}} {
		input, err := ReadPost(map[string]any{"media_paths": path, "products": path}, config.Policy{}, rules)
		if set := input.Change.Set; len(set.Media) != want || len(set.Options["products"]) != 2 {
			t.Errorf("with the folders %v: got %q, %q, %v", rules.Dirs, set.Media, set.Options["products"], err)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestRawListPageFitsSizeLimit(t *testing.T) {
	picture := `{"imageScene":"WB_DFT","url":"https://host/a?b=1&c=2"},`
	card := xhs.FeedCard{Raw: json.RawMessage(`{"imageList":[` + strings.Repeat(picture, 150) + `{}]}`)}
	sizeBudget := must(paging{}.boundedPageRequestFor(rawOption{Raw: true})).SizeBudget()
	var page []xhs.FeedCard
	for len(page) < maxLimit && sizeBudget.Take(card) {
		page = append(page, card)
	}
	size := len(must(json.Marshal(protocol.ResultBuilder{}.Success(feedsResult{Feeds: rawOption{Raw: true}.rawOrTrimmedCards(page)}))))
	if size > protocol.MaxResultBytes || len(page) < 20 {
		t.Errorf("%d cards take %d bytes", len(page), size)
	}
}

func TestTextGarbledToQuestionMarksIsRefused(t *testing.T) {
	for arguments, refused := range map[string]bool{
		`{"title":"????","content":"x"}`:            true,
		`{"title":"??","content":"?? 15 ??????"}`:   true,
		`{"title":"????","content":"\u6b63\u6587"}`: false,
		`{"title":"Really????","content":"So???"}`:  false,
		`{"title":"iPhone 17 ????"}`:                true,
		`{"title":"iPhone","tags":"??,????"}`:       true,
		`{"content":"???"}`:                         true,
		`{"title":"？？？？"}`:                          false,
	} {
		if _, err := Lookup(CheckPostTool).parser().Parse(json.RawMessage(arguments), media.Rules{}); (err != nil) != refused {
			t.Errorf("%s: %v", arguments, err)
		}
	}
}

func TestHugeArgumentIsRefusedWithoutBeingQuoted(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"cover":"` + strings.Repeat("a", 2<<20) + `"}`: "only a data: URL", `{` + strings.Repeat(`"a":1,`, 2000) + `"a":1}`: "1000 keys",
	} {
		_, err := Lookup(CheckPostTool).parser().Parse([]byte(arguments), media.Rules{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.300v, want %q", err, want)
		}
	}
	huge := strings.Repeat("a,", 128<<10)
	for name, want := range map[string]string{"tags": "128 KiB", "media_paths": "10000 items", "nothing": "not an argument"} {
		_, err := Lookup(CheckPostTool).parser().Parse(must(json.Marshal(map[string]string{name: huge})), media.Rules{})
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 200 {
			t.Errorf("%s: got %.300v", name, err)
		}
	}
}

// Each line of testdata/released.txt is "tool in|out name type", optionally followed by "required" and by the allowed values.
func TestReleasedSchemasStayCompatible(t *testing.T) {
	var current []string
	for _, tool := range All() {
		listing := tool.Listing()
		for direction, s := range map[string]*schema.Schema{
			"in": listing.InputSchema.(*schema.Schema), "out": listing.OutputSchema.(*schema.Schema),
		} {
			for name, property := range s.Properties {
				line := fmt.Sprint(tool.Name, " ", direction, " ", name, " ", property.Type)
				if slices.Contains(s.Required, name) {
					line += " required"
				}
				current = append(current, strings.TrimSpace(line+" "+strings.Join(property.Enum, ",")))
			}
		}
	}
	for line := range strings.Lines(string(must(os.ReadFile("testdata/released.txt")))) {
		line = strings.TrimSpace(line)
		// The argument browser_path is no longer listed, but it must still be accepted.
		if name, ignored := strings.CutSuffix(line, " in browser_path string"); ignored {
			if args, _ := Lookup(name).parser().Parse(json.RawMessage(`{"browser_path":"x"}`), media.Rules{}); len(args.Unknown) == 0 {
				continue
			}
		}
		// An argument may become optional, and a list of values may grow.
		optional := strings.Replace(line, " required", "", 1)
		if !slices.ContainsFunc(current, func(l string) bool { return l == line || l == optional || strings.HasPrefix(l, optional+",") }) {
			t.Errorf("this released field was changed or removed: %s", line)
		}
	}
}

// The tool list takes up space in the model's context in every conversation.
func TestToolListStaysSmall(t *testing.T) {
	const limit = 21_000
	size := 0
	for _, tool := range All() {
		size += utf8.RuneCountInString(tool.Name + tool.About + string(must(xhs.EncodeJSON(tool.Listing().InputSchema))))
	}
	t.Log(size)
	if size > limit {
		t.Errorf("names, descriptions and input schemas take %d characters, and the limit is %d", size, limit)
	}
}

func TestEveryKindOfWriteHasItsTool(t *testing.T) {
	for _, kind := range writes.Kinds() {
		if tool := toolFor(kind.Action); tool.Toolset == "" || tool.Command == "" {
			t.Errorf("no tool with a toolset and a command makes a %s", kind.Action)
		}
	}
}

func TestOutputSchemasDescribeNestedFields(t *testing.T) {
	feeds := Lookup("xhs_search_note").Listing().OutputSchema.(*schema.Schema).Properties["feeds"]
	if nickname := feeds.Items.AnyOf[0].Properties["noteCard"].Properties["user"].Properties["nickname"]; nickname.Type != "string" {
		t.Errorf("got %s", must(json.Marshal(feeds)))
	}
}

func TestHelpIsWrittenForUsers(t *testing.T) {
	for _, tool := range All() {
		for _, p := range tool.Params() {
			if strings.Contains(p.About, "xhs_") || strings.Contains(p.About, "the user") {
				t.Errorf("%s: the help for %s is written for a model: %s", tool.Name, p.Name, p.About)
			}
		}
	}
}
