//go:build bench

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// BenchmarkCrowd has 200 sessions over both transports. Ten send a body at the limit, twenty never read their answers,
// and the rest list the tools until their answers have more than filled the store of events.
//
//nolint:bodyclose // A cleanup closes each body. Some bodies are left unread on purpose.
func BenchmarkCrowd(b *testing.B) {
	r := newRig(b)
	server := r.startHTTPServer()
	base := "http://" + server.address
	request := func(method, path, body, session string) *http.Response {
		request, err := http.NewRequestWithContext(b.Context(), method, base+path, strings.NewReader(body))
		check(b, err)
		request.Header = http.Header{
			"Content-Type":   {"application/json"},
			"Accept":         {"application/json, text/event-stream"},
			"Mcp-Session-Id": {session},
		}
		response, err := http.DefaultClient.Do(request)
		check(b, err)
		b.Cleanup(func() { response.Body.Close() })
		return response
	}
	open := func() string { return request("POST", "/mcp", initialize, "").Header.Get("Mcp-Session-Id") }

	for range 10 {
		stream, session := bufio.NewReader(request("GET", "/sse", "", "").Body), open()
		var endpoint string
		_, err := fmt.Fscanf(stream, "event: endpoint\ndata: %s\n", &endpoint)
		check(b, err)
		for id := range 40 {
			message := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/list"}`, id+2)
			request("POST", endpoint, message, "")
			request("POST", "/mcp", message, session)
		}
	}
	var readers []*mcp.ClientSession
	for i := range 170 {
		var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: base + "/mcp"}
		if i%2 == 0 {
			transport = &mcp.SSEClientTransport{Endpoint: base + "/sse"}
		}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "crowd"}, nil).
			Connect(b.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
		check(b, err)
		defer session.Close()
		readers = append(readers, session)
	}

	const start, end = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"xhs_check_post","arguments":{"media_paths":"data:image/png;base64,`, `"}}}`
	large := start + strings.Repeat("A", 64<<20-len(start)-len(end)) + end
	var senders sync.WaitGroup
	for range 10 {
		session := open()
		senders.Go(func() {
			answer, _ := io.ReadAll(request("POST", "/mcp", large, session).Body)
			contains(b, "the answer to a large body", string(answer), `"result"`)
		})
	}
	var waits []time.Duration
	events := 0
	for round := 0; events < 40<<20; round++ {
		waits = append(waits, timed(func() { check(b, readers[round%len(readers)].Ping(b.Context(), nil)) }))
		answer, _ := io.ReadAll(request("POST", "/mcp", listTools, readers[1+round%85*2].ID()).Body)
		events += len(answer)
	}
	senders.Wait()
	for _, session := range readers {
		check(b, session.Ping(b.Context(), nil))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(r.memoryMB(server.id, "VmHWM"), "front-peak-MB")
	b.ReportMetric(1024, "bound-MB")
	b.ReportMetric(median(waits).Seconds()*1000, "median-ping-ms")
	b.ReportMetric(slices.Max(waits).Seconds()*1000, "longest-ping-ms")
}
