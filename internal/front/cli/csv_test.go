package cli

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

func TestCSV(t *testing.T) {
	for name, test := range map[string]struct{ result, out, stderr string }{
		"columns have dotted names and follow the key order, even if the first item lacks a key": {
			result: `{"keyword":"k","feeds":[{"z":"咖啡","user":{"id":"u"},"a":true,"n":null},` +
				`{"z":"a,\"b\"\nc","pin":1,"user":{"id":"v","name":"x;y"},"a":false}]}`,
			out: "\ufeffz,pin,user.id,user.name,a\r\n咖啡,,u,,true\r\n\"a,\"\"b\"\"\nc\",1,v,\"x;y\",false\r\n",
		},
		"lists stay in one cell": {
			result: `{"feeds":[{"tags":["=a","b"],"none":[],"replies":[{"id":1}]}]}`,
			out:    "\ufefftags,none,replies\r\n\"'=a\nb\",,\"[{\"\"id\"\":1}]\"\r\n",
		},
		"numbers stay numbers unless they would lose digits": {
			result: `{"feeds":[{"a":-3,"b":0.105,"c":"377","d":1769158983000,"e":7412345678901234567,` +
				`"f":"7412345678901234567","g":"6912e0000000000012345678","h":"007","=i":"0"}]}`,
			out: "\ufeffa,b,c,d,e,f,g,h,'=i\r\n" +
				"-3,0.105,377,1769158983000,'7412345678901234567,'7412345678901234567,'6912e0000000000012345678,'007,0\r\n",
		},
		"times are dates in Beijing": {
			result: `{"feeds":[{"time":1769158983000,"publishTime":1769158983000}]}`,
			out:    "\ufefftime,publishTime\r\n2026-01-23 17:03:03,2026-01-23 17:03:03\r\n",
		},
		"a time of 0 is missing": {
			result: `{"feeds":[{"id":"a","time":0}]}`,
			out:    "\ufeffid,time\r\na,\r\n",
		},
		"times in text are dates too, and a rate has one column": {
			result: `{"feeds":[{"title":"2026-01-23T09:03:03Z","postedAt":"2026-01-23T09:03:03.5Z","clickRate":9,"coverClickRate":0.09}]}`,
			out:    "\ufefftitle,postedAt,clickRate\r\n2026-01-23T09:03:03Z,2026-01-23 17:03:03,9\r\n",
		},
		"warnings and hints go to standard error": {
			result: `{"feeds":[{"id":"a"}],"hasMore":true,"nextCursor":"c.1","warnings":["cut short"]}`,
			out:    "\ufeffid\r\na\r\n",
			stderr: "Warning: cut short\nThere is more: repeat the command with --cursor c.1\n",
		},
		"a saved list says how old it is": {
			result: `{"feeds":[{"id":"a"}],"fromLibrary":true,"seenAt":"2026-01-23T09:03:03Z"}`,
			out:    "\ufeffid\r\na\r\n",
			stderr: "This list comes from your library, and was saved at 2026-01-23 17:03 Beijing time.\n",
		},
		"an empty list":         {result: `{"feeds":[]}`, stderr: "The list is empty.\n"},
		"a result with no list": {result: `{"unread":{"likes":2}}`, out: "\ufeffsuccess,unread.likes\r\ntrue,2\r\n"},
	} {
		var out, stderr strings.Builder
		a := &app{Streams: Streams{Out: &out, Err: &stderr}, asCSV: true, config: new(config.Config)}
		err := a.showResult("xhs_search_note", protocol.ResultBuilder{}.Success(json.RawMessage(test.result)))
		if err != nil || out.String() != test.out || stderr.String() != test.stderr {
			t.Errorf("%s: got %q and %q, %v\nwant %q and %q", name, &out, &stderr, err, test.out, test.stderr)
		}
	}
}

func TestAnalyticsReportsAsCSV(t *testing.T) {
	const week = `"week":{"from":"2027-01-08","to":"2027-01-14","views":9,` +
		`"notes":[{"id":"n","title":"茶","reviewStatus":"rejected","views":2}]},
		"previous":{"from":"2027-01-01","to":"2027-01-07","views":7}`
	for _, test := range []struct {
		lang         messages.Language
		result, want string
	}{
		{"", `"account":{"views":3}`, "views|3"},
		{"", `"insights":{"notes":1,"rates":[{"id":"n","likeRate":2.5}]}`, "id,likeRate|n,2.5"},
		{
			"", `"audience":{"hours":[{"hour":8,"views":4}],"age":[{"name":"18","percent":9}]}`,
			"group,name,value,unit|age,18,9,%|hours,08:00,4,views",
		},
		{
			"", `"note":{"id":"n","views":8,"clickRate":9,"city":[{"name":"上海","percent":5}]},"usual":{"views":6.5}`,
			"group,name,value,unit,usual|figures,views,8,,6.5|figures,clickRate,9,%,|city,上海,5,%,",
		},
		{
			"", week, "period,from,to,subject,id,title,reviewStatus,views|week,2027-01-08,2027-01-14,account,,,,9|" +
				"week,2027-01-08,2027-01-14,note,n,茶,rejected,2|previous,2027-01-01,2027-01-07,account,,,,7",
		},
		{"zh", `"notes":[{"title":"茶","views":1,"unheardOf":2}]`, "标题,观看,unheardOf|茶,1,2"},
	} {
		var out strings.Builder
		a := &app{Streams: Streams{Out: &out, Err: &out}, asCSV: true, config: new(config.Config)}
		a.config.Audience.Lang = test.lang
		err := a.showResult("xhs_get_analytics", protocol.ResultBuilder{}.Success(json.RawMessage("{"+test.result+"}")))
		if got := strings.ReplaceAll(strings.Trim(out.String(), "\ufeff\r\n"), "\r\n", "|"); got != test.want || err != nil {
			t.Errorf("got %s, %v\nwant %s", got, err, test.want)
		}
	}
}

func TestCSVEscapesFormulasAndKeepsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("=+-@＝'\",;\t\r\n\x00\x1b\u202e\u3000 1e好"))).Draw(t, "text")
		item, _ := json.Marshal(map[string]string{"a": text, "b": "end"})
		rows, err := csv.NewReader(strings.NewReader(formatCSV([]json.RawMessage{item}, ""))).ReadAll()
		if err != nil || len(rows) != 2 || rows[1][1] != "end" {
			t.Fatalf("got %q, %v", rows, err)
		}
		if got := rows[1][0]; strings.IndexAny(strings.TrimSpace(got), "=+-@＝") == 0 ||
			strings.TrimPrefix(got, "'") != xhs.StripControlChars(text) {
			t.Errorf("the cell is %q", got)
		}
	})
}
