package gateway

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

func TestAPIClientSeesNoPathsInResultsOrResources(t *testing.T) {
	home := filepath.Join(t.TempDir(), "secret place")
	c := must(config.Load(config.Flags{"home": {Value: home}}, func(string) string { return "" }))
	c.Audience.Program = filepath.Join(t.TempDir(), "secret bin", "xhs-mcp")
	d := &fixedDaemon{answer: protocol.NewResult(false, []xhs.Picture{noisePicture(8, 8)}, protocol.Header{Success: true}, map[string]any{
		"folder":        filepath.Join(c.DownloadsDir(), "a title"),
		"paths":         []string{c.QRFile(), "xhs://files/A"},
		"ofAFutureTool": []any{map[string]string{"anyKey": c.LogFile()}},
		"context": xhs.Details{
			Evidence:    c.EvidenceDir(),
			NodeDetails: xhs.NodeDetails{OriginalError: "open " + c.DatabaseFile() + ": denied"},
		},
		"warnings": []string{c.NodeJSCookiesFile() + " was not imported", "run " + c.Audience.Program + " stop --home " + home},
	})}
	for _, client := range []*access.APIClient{{ID: "id"}, nil} {
		server := mcp.NewServer(&mcp.Implementation{Name: "front"}, nil)
		(&Gateway{Config: c, Backend: d, APIClient: client}).Register(server)
		session := connect(t, server, "any", "")
		result := must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: catalogue.AuthStatusTool}))
		if len(protocol.Pictures(result)) != 1 || !strings.Contains(string(protocol.ResultJSON(result)), "xhs://files/A") {
			t.Errorf("the filter removed more than paths: %s", protocol.ResultJSON(result))
		}
		seen := []string{string(protocol.ResultJSON(result)), string(must(json.Marshal(result.StructuredContent)))}
		for _, r := range resources() {
			seen = append(seen, must(session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: r.uri})).Contents[0].Text)
		}
		for _, text := range seen {
			if hasPath := strings.Contains(text, "secret") || strings.Contains(text, "place"); hasPath != (client == nil) {
				t.Errorf("the client %v got %s", client, text)
			}
		}
	}
}

func TestOnlyPathsAreFiltered(t *testing.T) {
	if filepath.Separator != '/' {
		t.Skip("the known roots are Unix paths")
	}
	f := newPathFilter([]string{"/data", "/home/jo.doe", "/", ""})
	for given, want := range map[string]string{
		`{"z":9007199254740993,"qrPath":"/data/qr.png","a":["/data/x","b/c"]}`: `{"z":9007199254740993,"a":["b/c"]}`,
		`{"message":"open /opt/x/a.png: no room in /data."}`:                   `{"message":"open …/a.png: no room in …."}`,
		`{"message":"\"/home/jo.doe/a.png\" is outside (/home/jo.doe, /a/b)"}`: `{"message":"\"…/a.png\" is outside (…, …)"}`,
		`{"next":"See C:\\Users\\jo\\log.txt or \\\\host\\share"}`:             `{"next":"See …/log.txt or …"}`,
		`{"next":"POST /files, or open https://a.test/data/b?c=<d> 上/下/左"}`:    "",
		`{"content":"/data/目录满了怎么办"}`:                                          "",
		`{"desc":"/data/photos is where I mount it","title":"see /data/a/b"}`:  "",
	} {
		if want == "" {
			want = given
		}
		if got, _ := f.filter([]byte(given), "", false); string(got) != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestFolderNamesWithSpacesAndPunctuationAreMasked(t *testing.T) {
	if filepath.Separator != '/' {
		t.Skip("the known roots are Unix paths")
	}
	f := newPathFilter([]string{"/data"})
	for given, want := range map[string]string{
		`"/data/Client Work/Acme launch/bad.jpg" is not "b/c"`:   `"…/bad.jpg" is not "b/c"`,
		`"/data/Acme (new), \"B\"/a (1).jpg" is empty`:           `"…/a (1).jpg" is empty`,
		`"/data/Acme launch" has no images`:                      `"…" has no images`,
		`"/srv/My Files/a.jpg" and "D:\\Client Work\\b.jpg"`:     `"…/a.jpg" and "…/b.jpg"`,
		`open /data/Client Work/Acme, v1.2 (new)/a.jpg: no room`: `open …/a.jpg: no room`,
		`/data/clip has type text/html, not image/png`:           `… has type text/html, not image/png`,
		`title "/ 早餐 / 午餐" is too long`:                          `title "/ 早餐 / 午餐" is too long`,
		`/data/a.png is not image/png`:                           `…/a.png is not image/png`,
		`move /data/a to /data/b, or POST /files`:                `move … to …, or POST /files`,
	} {
		if got := f.mask(given); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
