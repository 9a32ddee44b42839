package catalogue

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/content/media"
)

func TestExtractingDataURLsDoesNotChangeArguments(t *testing.T) {
	url := "data:image/png;base64," + strings.Repeat("a/+b", 64<<10)
	read := func(raw json.RawMessage, urls protocol.DataURLs) (postInput, string) {
		raw, _, err := Lookup(CheckPostTool).Normalize(raw, media.Rules{}, "/")
		if err != nil {
			return postInput{}, err.Error()
		}
		in := must(decode[postInput](raw))
		resolveDataURLs(&in, urls)
		return in, ""
	}
	for arguments, wantExtracted := range map[string]int{
		`{"media_paths":["a.png","URL","URL"],"cover":"URL"}`:                 3,
		`{"media_paths":["URL",null]}`:                                        0,
		`{"media":"URL","title":"data:;base64,#0"}`:                           1,
		`{"media_paths":["` + strings.ReplaceAll(url, "/", `\/`) + `"]}`:      1,
		`{"media_paths":["URL"],"media":["URL"]}`:                             0,
		`{"media_paths":"URL，a.png"}`:                                         0,
		`{"media_paths":"[\"URL\"]"}`:                                         0,
		`{"media_paths":["URL",{}]}`:                                          0,
		`{"title":"URL"}`:                                                     0,
		`{"media_paths":["URL"]} more`:                                        0,
		`{"media_paths":["URL"],"a":` + strings.Repeat("[", 10_000_000) + `}`: 0,
	} {
		raw := json.RawMessage(strings.ReplaceAll(arguments, "URL", url))
		shortened, urls := Lookup(CheckPostTool).ExtractDataURLs(raw)
		got, gotErr := read(shortened, urls)
		want, wantErr := read(raw, nil)
		if len(urls) != wantExtracted || gotErr != wantErr || !reflect.DeepEqual(got, want) {
			t.Errorf("%.60s: extracted %d URLs; got the error %q, want %q", arguments, len(urls), gotErr, wantErr)
		}
	}
}
