//go:build bench

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// send posts one message as a client with no session, and returns the answer.
func send(b *testing.B, address, message string) []byte {
	request, err := http.NewRequest(http.MethodPost, address, strings.NewReader(message))
	check(b, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := http.DefaultClient.Do(request)
	check(b, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	check(b, err)
	equal(b, "status", response.StatusCode, http.StatusOK)
	return answer
}

const listTools = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`

// BenchmarkToolsList compares times for 100 requests, so 0.8 of the baseline's request rate is a ratio of 1.25.
func BenchmarkToolsList(b *testing.B) {
	ours := "http://" + newRig(b).startHTTPServer().address + "/mcp"
	_, data, _ := strings.Cut(string(send(b, ours, listTools)), "data: ")
	var listed struct{ Result mcp.ListToolsResult }
	check(b, json.NewDecoder(strings.NewReader(data)).Decode(&listed))

	sdk := mcp.NewServer(&mcp.Implementation{Name: "bare"}, nil)
	for _, tool := range listed.Result.Tools {
		// Encoded schemas are the SDK's fastest case.
		input, _ := json.Marshal(tool.InputSchema)
		output, _ := json.Marshal(tool.OutputSchema)
		tool.InputSchema, tool.OutputSchema = json.RawMessage(input), json.RawMessage(output)
		sdk.AddTool(tool, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return nil, nil })
	}
	bare := httptest.NewServer(
		mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return sdk }, &mcp.StreamableHTTPOptions{Stateless: true}),
	)
	defer bare.Close()

	hundred := func(address string) func(int) time.Duration {
		return func(int) time.Duration {
			return timed(func() {
				for range 100 {
					send(b, address, listTools)
				}
			})
		}
	}
	compareWithBaseline(b, 15, 1.25, hundred(ours), hundred(bare.URL))
}

func BenchmarkAbandonedSessions(b *testing.B) {
	r := newRig(b)
	server := r.startHTTPServer()
	b.ReportMetric(0, "ns/op")
	for opened := 1; opened <= 20_000; opened++ {
		send(b, "http://"+server.address+"/mcp", initialize)
		if opened%5000 == 0 {
			b.ReportMetric(r.memoryMB(server.id, "VmRSS"), fmt.Sprintf("MB@%05d", opened))
		}
	}
}

// runAtTwoSizes runs a job at its usual size and at ten times that size, each time on a new rig.
func runAtTwoSizes(b *testing.B, usual int, job func(b *testing.B, r *rig, size int) time.Duration) {
	for _, size := range []int{usual, 10 * usual} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			r, _ := newSlowRig(b)
			taken := job(b, r, size)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(taken.Seconds()*1000, "ms")
			b.ReportMetric(r.memoryMB(r.daemonPID(), "VmHWM"), "daemon-peak-MB")
		})
	}
}

func BenchmarkComments(b *testing.B) {
	runAtTwoSizes(b, 100, func(b *testing.B, r *rig, size int) time.Duration {
		c, note := r.connect(), r.site.Samples().NoComments
		r.site.AddComments(note.ID, size)
		c.call("xhs_auth_status", nil).ok()
		seen := map[string]bool{}
		defer func() { equal(b, "comments read", len(seen), size) }()
		return timed(func() {
			for arguments, more := (args{"feed_id": note.URL(), "limit": 50}), true; more; {
				page := c.call("xhs_get_comments", arguments).ok()
				for _, id := range page.column("comments", "id") {
					seen[id] = true
				}
				arguments["cursor"], more = page.get("nextCursor"), page.get("hasMore") == "true"
			}
		})
	})
}

// BenchmarkLedger times a new daemon through each call that consults the whole ledger.
func BenchmarkLedger(b *testing.B) {
	runAtTwoSizes(b, 10_000, func(_ *testing.B, r *rig, size int) time.Duration {
		r.fillLedger(size)
		c, note := r.connect(), r.site.Samples().Image
		return timed(func() {
			c.call("xhs_get_job", nil).ok("hasMore", true)
			c.call("xhs_get_job", args{"job_id": "job-0"}).ok()
			c.call("xhs_comment_on_note", args{"feed_id": note.URL(), "note": "好看"}).ok()
			c.call("xhs_get_notifications", args{"tab": "mentions", "skip_replied": true}).ok()
		})
	})
}

// fillLedger stores finished replies to comments.
func (r *rig) fillLedger(jobs int) {
	path, ctx := r.accountFile("account.db"), r.t.Context()
	check(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	db, err := store.Open(ctx, path, slog.New(slog.DiscardHandler))
	check(r.t, err)
	defer db.Close()
	for i := range jobs {
		id := fmt.Sprintf("%024x", i)
		check(r.t, db.SaveJob(ctx, xhs.Job{
			ID: fmt.Sprint(
				"job-",
				i,
			),
			Action:      "comment",
			UserID:      r.site.Account().UserID,
			Fingerprint: id,
			CallID:      id,
			Subject:     id,
			Status:      xhs.StatusDone,
			Request: fmt.Appendf(
				nil,
				`{"text":"谢谢","replyTo":%q}`,
				id,
			),
			Result:    fmt.Appendf(nil, `{"commentId":%q}`, id),
			CreatedAt: time.Now(),
		}))
	}
}

// BenchmarkLargeBodies sends ten posts at once, each with a picture that fills a body.
func BenchmarkLargeBodies(b *testing.B) {
	r := newRig(b)
	server := r.startHTTPServer()
	message := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"xhs_check_post","arguments":{"type":"image",` +
		`"media_paths":["data:image/png;base64,` + strings.Repeat("A", 64<<20-200) + `"]}}}`
	var clients sync.WaitGroup
	taken := timed(func() {
		for range 10 {
			clients.Go(func() {
				contains(b, "the answer", string(send(b, "http://"+server.address+"/mcp", message)), `"valid":false`)
			})
		}
		clients.Wait()
	})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(taken.Seconds(), "s")
	b.ReportMetric(r.memoryMB(server.id, "VmHWM"), "front-peak-MB")
	b.ReportMetric(r.memoryMB(r.daemonPID(), "VmHWM"), "daemon-peak-MB")
}
