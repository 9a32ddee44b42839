package gateway

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
)

func TestOnlyResultsShownInViewsAreTranslated(t *testing.T) {
	g := &Gateway{Config: &config.Config{Lang: "zh"}}
	for _, c := range []struct {
		tool     string
		hasViews bool
		want     string
	}{
		{messages.Login.Tool, true, "应为整数"},
		{messages.Login.Tool, false, "must be a whole number"},
		{messages.Jobs.Tool, true, "must be a whole number"},
	} {
		request := protocol.Request{Name: c.tool, Arguments: []byte(`{"wait":"long"}`), Caller: protocol.Caller{HasViews: c.hasViews}}
		failure := protocol.DecodeResult[protocol.Failure](g.Call(t.Context(), request))
		problems := failure.Context.Problems
		if !strings.Contains(failure.Message, c.want) || len(problems) != 1 || !strings.Contains(problems[0].Message.String(), c.want) {
			t.Errorf("%+v: got %+v", c, failure)
		}
	}
}

func TestSearchViewReadsEveryCardFormat(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("this test needs Node, which the other unit tests do not")
	}
	const card = `displayTitle: "t", type: "video", user: { nickname: "n" }, interactInfo: { likedCount: "1" }`
	const want = `{"title":"t","author":"n","type":"video","likes":"1"}`
	script := "const show = () => {};\n" + string(must(os.ReadFile("views/search.js")))
	for _, feed := range []string{"{ noteCard: { " + card + " } }", `{ noteId: "i", ` + card + " }", want} {
		node := exec.CommandContext(t.Context(), "node")
		node.Stdin = strings.NewReader(script + "console.log(JSON.stringify(rowOf(" + feed + ")));")
		if out, err := node.CombinedOutput(); strings.TrimSpace(string(out)) != want || err != nil {
			t.Errorf("%s gives %s (%v)", feed, out, err)
		}
	}
}
