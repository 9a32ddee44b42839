//go:build scenes

package e2e

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"xhs-mcp/internal/base/protocol"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var userRoutes = []string{
	protocol.RouteDecideApproval,
	protocol.RouteApprovalQuestion,
	protocol.RouteResumeAccount,
	protocol.RouteResolveJob,
	protocol.RouteImportCookies,
	protocol.RouteConsole,
	protocol.RouteSiteCheck,
	protocol.RouteStop,
}

func TestScenePolicy(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	site, note := r.site, r.site.Samples().Image
	comment := func(text string) args { return args{"feed_id": note.ID, "xsec_token": note.Token, "note": text} }
	sent := func() int { return site.CountRequests("POST", "/comment/post") }
	careful := r.withEnv("XHS_APPROVAL=writes")
	yes := &mcp.ElicitResult{Action: "accept", Content: args{"approve": true}}

	r.step("a read-only front end that started the daemon restricts only itself", func(t *testing.T) {
		reader := r.connect("--read-only")
		reader.call("xhs_auth_status", nil).ok()
		equal(t, "publish is listed", reader.outputSchemas["xhs_publish_content"] != nil, false)
		reader.send(&mcp.CallToolParams{Name: "xhs_comment_on_note", Arguments: comment("只读"), Meta: mcp.Meta{"xhs-mcp/caller": args{"policy": args{}}}}).
			fails("not_allowed", "read-only")
		r.connect().callAndWait("xhs_comment_on_note", comment("另一个")).ok()

		few := r.withEnv("XHS_TOOLS=Insights, read").connect()
		equal(
			t,
			"tools listed",
			[2]bool{few.outputSchemas["xhs_search_note"] != nil, few.outputSchemas["xhs_delete_note"] != nil},
			[2]bool{true, false},
		)
		few.call("xhs_delete_note", args{"last_published": true}).fails("not_allowed", "XHS_TOOLS")
	})

	r.step("nothing is sent before approval, and an approval covers one send of that exact content", func(t *testing.T) {
		c, requests := careful.connect(), r.pageLoads()
		id := c.send(&mcp.CallToolParams{
			Name: "xhs_publish_content", Arguments: r.postArgs("待批", args{"visibility": "private"}),
			Meta: mcp.Meta{"xhs-mcp/caller": args{"policy": args{}}},
		}).
			is("status", "awaiting_approval", "pending", true).
			get("jobId")
		careful.connect().
			call("xhs_publish_content", r.postArgs("待批", args{"visibility": "private"})).
			is("status", "awaiting_approval", "jobId", id)
		r.writeFile("one.png", testPNG(9))
		r.run("approve", id).fails("not_allowed", "terminal")
		contains(t, "the question", r.runInTerminal("\n", "approve", id).stderr, "待批", "正文", "one.png", "private")
		equal(t, "pages loaded", r.pageLoads(), requests)

		r.runInTerminal("y\n", "approve", id).ok()
		c.waitForJob(c.call("xhs_get_job", args{"job_id": id})).ok()
		r.runInTerminal("y\n", "approve", id).fails("not_allowed", "done")
		expectUploads(t, r.onlyPost("待批").Images, testPNG(1))

		before := sent()
		id = c.call("xhs_comment_on_note", comment("不要")).get("jobId")
		r.runInTerminal("", "reject", id).ok("status", "cancelled")
		r.runInTerminal("y\n", "approve", id).fails("not_allowed")
		c.call("xhs_get_job", args{"job_id": id}).fails("not_allowed", "rejected")
		equal(t, "comments sent", sent(), before)
	})

	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		r.step("elicitation with a client of "+version, func(t *testing.T) {
			answers := make(chan *mcp.ElicitResult, 1)
			c := careful.connectWith(
				&mcp.ClientOptions{ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
					contains(t, "the question", request.Params.Message, version, note.ID)
					return <-answers, nil
				}},
				&mcp.ClientSessionOptions{ProtocolVersion: version},
			)
			answer := func(action string, content args) result {
				answers <- &mcp.ElicitResult{Action: action, Content: content}
				return c.call("xhs_comment_on_note", comment(version))
			}
			equal(t, "protocol", c.session.InitializeResult().ProtocolVersion, version)
			before := sent()
			answer("decline", nil).is("status", "awaiting_approval").has("jobId").warns("neither a yes nor a no")
			answer("accept", args{"approve": false}).fails("not_allowed", "rejected")
			answer("cancel", nil).is("status", "awaiting_approval")
			c.send(&mcp.CallToolParams{Name: "xhs_comment_on_note", Arguments: comment(version), RequestState: "guessed",
				InputResponses: mcp.InputResponseMap{"approve": yes}}).fails("not_allowed")
			equal(t, "comments sent", sent(), before)
			answer("accept", args{"approve": true}).ok().has("commentId")
			equal(t, "comments sent", sent(), before+1)
		})
	}

	r.step("no transport offers the user-only actions, and HTTP never asks for approval", func(t *testing.T) {
		eager := &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			t.Error("an HTTP client was asked for approval")
			return yes, nil
		}}
		front, before := "http://"+careful.startHTTPServer().address, sent()
		var id string
		for _, c := range []*client{
			r.connectOver(&mcp.StreamableClientTransport{Endpoint: front + "/mcp"}, eager, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"}),
			r.connectOver(&mcp.StreamableClientTransport{Endpoint: front + "/mcp"}, eager, &mcp.ClientSessionOptions{ProtocolVersion: "2026-07-28"}),
			r.connectOver(&mcp.SSEClientTransport{Endpoint: front + "/sse"}, eager, nil),
			careful.connect(),
		} {
			id = c.call("xhs_comment_on_note", comment("自己批")).is("status", "awaiting_approval").get("jobId")
			for _, tool := range []string{"xhs_comment_on_note", "xhs_get_job"} {
				c.send(&mcp.CallToolParams{Name: tool, RequestState: id, InputResponses: mcp.InputResponseMap{"approve": yes}}).
					fails("not_allowed", "no open approval request matches")
			}
			for _, route := range userRoutes {
				c.expectUnknownTool(route[1:])
			}
		}
		for _, route := range userRoutes {
			for _, path := range []string{route, "/mcp" + route, "/sse" + route} {
				response, err := http.Post(front+path, "application/json", strings.NewReader(`{"jobId":"`+id+`","approve":true}`))
				check(t, err)
				response.Body.Close()
				equal(t, "POST "+path, response.StatusCode, http.StatusNotFound)
			}
		}
		r.runInTerminal("", "reject", id).ok("status", "cancelled")
		equal(t, "comments sent", sent(), before)
	})

	r.step("config.toml applies to every front end, and an unanswered request expires", func(t *testing.T) {
		r.run("stop").ok()
		check(t, os.WriteFile(filepath.Join(r.home, "config.toml"), []byte("approval = 'writes'\napproval_timeout = 1\n"), 0o600))
		before := sent()
		expired := r.withEnv("XHS_APPROVAL=off").run("comment", note.ID, "--xsec-token", note.Token, "-n", "过期")
		expired.fails("not_allowed", "did not approve").is("status", "cancelled")
		r.runInTerminal("y\n", "approve", expired.get("jobId")).fails("not_allowed")
		equal(t, "comments sent", sent(), before)
	})
}
