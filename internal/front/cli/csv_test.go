package cli

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

func TestCSV(t *testing.T) {
	for name, test := range map[string]struct{ result, out, talk string }{
		"columns are dotted, and in the items' order even when the first lacks one": {
			result: `{"keyword":"k","feeds":[{"z":"咖啡","user":{"id":"u"},"a":true,"n":null},{"z":"a,\"b\"\nc","pin":1,"user":{"id":"v","name":"x;y"},"a":false}]}`,
			out:    "\ufeffz,pin,user.id,user.name,a\r\n咖啡,,u,,true\r\n\"a,\"\"b\"\"\nc\",1,v,\"x;y\",false\r\n",
		},
		"lists stay in one cell": {
			result: `{"feeds":[{"tags":["=a","b"],"none":[],"replies":[{"id":1}]}]}`,
			out:    "\ufefftags,none,replies\r\n\"'=a\nb\",,\"[{\"\"id\"\":1}]\"\r\n",
		},
		"numbers stay numbers unless they would lose digits": {
			result: `{"feeds":[{"a":-3,"b":0.105,"c":"377","d":1769158983000,"e":7412345678901234567,"f":"7412345678901234567","g":"6912e0000000000012345678","h":"007","=i":"0"}]}`,
			out:    "\ufeffa,b,c,d,e,f,g,h,'=i\r\n-3,0.105,377,1769158983000,'7412345678901234567,'7412345678901234567,'6912e0000000000012345678,'007,0\r\n",
		},
		"times are dates in Beijing": {
			result: `{"feeds":[{"time":1769158983000,"publishTime":1769158983000}]}`,
			out:    "\ufefftime,publishTime\r\n2026-01-23 17:03:03,2026-01-23 17:03:03\r\n",
		},
		"talk goes to standard error": {
			result: `{"feeds":[{"id":"a"}],"hasMore":true,"nextCursor":"c.1","warnings":["cut short"]}`,
			out:    "\ufeffid\r\na\r\n",
			talk:   "Warning: cut short\nThere is more: repeat the command with --cursor c.1\n",
		},
		"an empty list":         {result: `{"feeds":[]}`, talk: "The list is empty.\n"},
		"a result with no list": {result: `{"unread":{"likes":2}}`, out: "\ufeffsuccess,unread.likes\r\ntrue,2\r\n"},
	} {
		var out, talk strings.Builder
		a := &app{Streams: Streams{Out: &out, Err: &talk}, asCSV: true, config: new(config.Config)}
		if err := a.show(
			"xhs_search_note",
			protocol.Reply{}.Success(json.RawMessage(test.result)),
		); err != nil || out.String() != test.out ||
			talk.String() != test.talk {
			t.Errorf("%s: got %q and %q, %v\nwant %q and %q", name, &out, &talk, err, test.out, test.talk)
		}
	}
}

func TestNoTextBecomesAFormulaOrIsLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("=+-@＝'\",;\t\r\n\x00\x1b\u202e\u3000 1e好"))).Draw(t, "text")
		item, _ := json.Marshal(map[string]string{"a": text, "b": "end"})
		rows, err := csv.NewReader(strings.NewReader(spreadsheet([]json.RawMessage{item}))).ReadAll()
		if err != nil || len(rows) != 2 || rows[1][1] != "end" {
			t.Fatalf("got %q, %v", rows, err)
		}
		if got := rows[1][0]; strings.IndexAny(strings.TrimSpace(got), "=+-@＝") == 0 ||
			strings.TrimPrefix(got, "'") != xhs.Printable(text) {
			t.Errorf("the cell is %q", got)
		}
	})
}
