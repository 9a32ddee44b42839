package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// runStdio runs the stdio server until its input ends, and returns the lines that the server wrote.
func runStdio(t *testing.T, f *fixture, in io.Reader) []string {
	t.Helper()
	var out syncBuffer
	if err := ServeStdio(t.Context(), f.mcp, in, &out, f.log); err != nil {
		t.Fatal(err)
	}
	return slices.Collect(strings.Lines(out.String()))
}

// summarize returns a summary of each line, except progress notifications. The result is sorted, because calls finish in any order.
func summarize(t *testing.T, lines []string) []string {
	t.Helper()
	var all []string
	for _, line := range lines {
		if !strings.HasPrefix(line, "[") {
			all = append(all, decode[message](t, line).String())
			continue
		}
		batch := decode[[]message](t, line)
		slices.SortFunc(batch, func(a, b message) int { return strings.Compare(a.String(), b.String()) })
		all = append(all, fmt.Sprint(batch))
	}
	slices.Sort(all)
	return slices.DeleteFunc(all, func(s string) bool { return s == "notifications/progress" })
}

func TestStdio(t *testing.T) {
	const (
		initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
		cancelTwo   = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`
	)
	lines := func(lines ...string) string { return strings.Join(lines, "\n") + "\n" }
	batch := func(items ...string) string { return "[" + strings.Join(items, ",") + "]" }
	mixed := batch(listTools, initialized, call(2, "echo", "hi"))

	tests := []struct {
		name, in string
		want     []string
	}{
		{"no input", "", nil},
		{"no handshake", lines(listTools), []string{"1 tools 3"}},
		{"handshake", lines(initialize("2025-11-25"), initialized, listTools), []string{"0 ok", "1 tools 3"}},
		{"ping before the handshake", lines(ping, initialize("2025-11-25")), []string{"0 ok", "1 ok"}},
		{
			"handshake after a failed probe",
			lines(`{"jsonrpc":"2.0","id":1,"method":"server/discover"}`, initialize("2025-11-25")),
			[]string{"0 ok", "1 error -32601"},
		},
		{
			"sessionless",
			lines(`{"jsonrpc":"2.0","id":"a","method":"tools/list","params":{` + sessionlessMeta + `}}`),
			[]string{`"a" tools 3`},
		},
		{"no final newline", listTools, []string{"1 tools 3"}},
		{"saved on Windows", "\uFEFF" + listTools + "\r\n\r\n \t\r\n" + call(2, "echo", "hi") + "\r\n", []string{"1 tools 3", "2 text hi"}},
		{"not JSON", lines("hello", `{"jsonrpc":`, listTools), []string{"1 tools 3", "null error -32700", "null error -32700"}},
		{
			"not JSON-RPC",
			lines(`{"id":1}`, "[]", "null", listTools),
			[]string{"1 tools 3", "null error -32600", "null error -32600", "null error -32600"},
		},
		{
			"unknown method",
			lines(`{"jsonrpc":"2.0","id":1,"method":"nope"}`, `{"jsonrpc":"2.0","method":"nope"}`),
			[]string{"1 error -32601"},
		},
		{
			"request over a limit",
			lines(`{"jsonrpc":"2.0","id":"a","method":"ping","params":[` + strings.Repeat("1,", maxValues) + `1]}`),
			[]string{`"a" error -32600`},
		},
		{"panic", lines(call(2, "panic", ""), listTools), []string{"1 tools 3", "2 error -32603"}},
		{"cancelled call", lines(call(2, "slow", ""), cancelTwo, listTools), []string{"1 tools 3"}},
		{
			"cancelled sessionless call",
			lines(
				`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"slow","arguments":{"text":""},`+sessionlessMeta+`}}`,
				cancelTwo,
			),
			nil,
		},
		{"id in use", lines(call(2, "slow", ""), call(2, "echo", ""), cancelTwo), []string{"null error -32600"}},
		{"batch", lines(initialize("2025-03-26"), mixed), []string{"0 ok", "[1 tools 3 2 text hi]"}},
		{"batch with no handshake", lines(batch(listTools)), []string{"[1 tools 3]"}},
		{"batch of notifications", lines(batch(initialized)), nil},
		{"batch with a cancelled call", lines(batch(listTools, call(2, "slow", "")), cancelTwo), []string{"[1 tools 3]"}},
		{"batch in a version without batches", lines(initialize("2025-06-18"), mixed, ping), []string{"0 ok", "1 ok", "null error -32600"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got := summarize(t, runStdio(t, newFixture(), strings.NewReader(tt.in)))
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Errorf("replies (-want +got):\n%s", diff)
			}
		})
	}
}

func TestStdioContinuesAfterOverlongLine(t *testing.T) {
	in := io.MultiReader(io.LimitReader(spaceReader{}, maxMessageBytes), strings.NewReader(ping+"\n"+listTools))
	lines := runStdio(t, newFixture(), in)
	if len(lines) != 2 || !strings.Contains(lines[0], "64 MiB") {
		t.Fatalf("got %q, want a refusal naming the limit, then an answer", lines)
	}
	wantMessage(t, lines[1], "1 tools 3")
}

func TestStdioContinuesAfterAnyLine(t *testing.T) {
	f := newFixture()
	fragments := rapid.SampledFrom([]string{"{", "}", "[", "]", ",", `"jsonrpc":"2.0"`, `"id":7`, `"id":null`,
		`"method":"tools/call"`, `"params":null`, `"params":[]`, ping, initialize("2025-03-26"), "\r", "\uFEFF", "\xff", "\x00"})
	rapid.Check(t, func(rt *rapid.T) {
		line := strings.Join(rapid.SliceOf(fragments).Draw(rt, "line"), "")
		got := summarize(t, runStdio(t, f, strings.NewReader(line+"\n"+call(99, "echo", "alive"))))
		if !slices.Contains(got, "99 text alive") {
			rt.Fatalf("the next line got no answer: %q", got)
		}
	})
}

func TestStdioShutdown(t *testing.T) {
	tests := []struct {
		name    string
		act     func(f *fixture, cancel func())
		want    []string
		wantErr error
	}{
		{"waits for a running call", func(f *fixture, _ func()) { f.releaseSlowCalls() }, []string{"1 text done"}, nil},
		{"gives up at the deadline", func(*fixture, func()) {}, nil, errUnfinished},
		{"stops when cancelled", func(_ *fixture, cancel func()) { cancel() }, nil, nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFixture()
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				var out syncBuffer
				served := make(chan error)
				go func() { served <- ServeStdio(ctx, f.mcp, strings.NewReader(call(1, "slow", "done")), &out, nil) }()
				synctest.Wait() // the input has ended and the call is running
				tt.act(f, cancel)

				if err := <-served; !errors.Is(err, tt.wantErr) {
					t.Errorf("ServeStdio returned %v, want %v", err, tt.wantErr)
				}
				if got := summarize(t, slices.Collect(strings.Lines(out.String()))); !slices.Equal(got, tt.want) {
					t.Errorf("replies %q, want %q", got, tt.want)
				}
			})
		})
	}
}

func TestStdioEndsWhenTheClientStopsReading(t *testing.T) {
	in, feed := io.Pipe()
	defer feed.Close()
	reader, out := io.Pipe()
	reader.Close()
	go fmt.Fprintln(feed, ping)
	if err := ServeStdio(t.Context(), newFixture().mcp, in, out, nil); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("ServeStdio returned %v, want the write error", err)
	}
}
