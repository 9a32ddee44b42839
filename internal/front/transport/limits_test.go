package transport

import (
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

func TestBatchLimit(t *testing.T) {
	s := serve(t, Options{})
	batch := func(n int) string {
		calls := make([]string, n)
		for i := range calls {
			calls[i] = fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"ping"}`, i)
		}
		return "[" + strings.Join(calls, ",") + "]"
	}
	got := decode[[]message](t, s.do("POST /mcp", batch(maxBatchMessages)).wantStatus(http.StatusOK).readAll())
	if len(got) != maxBatchMessages {
		t.Errorf("%d of %d calls were answered", len(got), maxBatchMessages)
	}
	for _, n := range []int{maxBatchMessages + 1, 20_000} {
		overHTTP := s.do("POST /mcp", batch(n)).want(http.StatusBadRequest, "null error -32600")
		overStdio := runStdio(t, newFixture(), strings.NewReader(batch(n)))[0]
		if !strings.Contains(overHTTP, "limit of 100") || !strings.Contains(overStdio, "limit of 100") {
			t.Errorf("a batch of %d got %.200s and %.200s", n, overHTTP, overStdio)
		}
	}
}

func TestCallsBeyondUnansweredLimitAreAllAnswered(t *testing.T) {
	var lines strings.Builder
	for i := range 3 * maxUnansweredCalls {
		lines.WriteString(call(i, "echo", "hi") + "\n")
	}
	if got := runStdio(t, newFixture(), strings.NewReader(lines.String())); len(got) != 3*maxUnansweredCalls {
		t.Errorf("%d answers", len(got))
	}
}

func TestDisconnectCancelsCallWithoutSession(t *testing.T) {
	for _, o := range []Options{{}, {Stateless: true}} {
		s := serve(t, o)
		r := s.do("POST /mcp", call(1, "slow", ""), acceptJSONAndSSE)
		r.wantEvent("notifications/progress")
		_ = r.close()
		receive(t, "the call to be cancelled after the client disconnected", s.cancelled)
	}
}

// slowReader returns spaces until none remain. Each Read takes one second.
type slowReader struct{ remaining, bytesPerRead int }

func (d *slowReader) Read(p []byte) (int, error) {
	time.Sleep(time.Second)
	if d.remaining <= 0 {
		return 0, io.EOF
	}
	n := copy(p, spaceBlock[:d.bytesPerRead])
	d.remaining -= n
	return n, nil
}

func TestStalledRequestBodyTimesOut(t *testing.T) {
	withFakeClock(t, func(t *testing.T, s *testServer) {
		stall, resume := io.Pipe()
		defer time.AfterFunc(time.Minute, func() { resume.Close() }).Stop()
		for name, rest := range map[string]io.Reader{"stalls": stall, "trickles": &slowReader{remaining: 100, bytesPerRead: 1}} {
			t.Log(name)
			s.send("POST /mcp", io.MultiReader(io.LimitReader(spaceReader{}, 2*smallBodyBytes), rest)).
				want(http.StatusRequestTimeout, "null error -32000")
		}
		resume.Close()
		time.Sleep(time.Minute)

		// The deadline applies only to reading the body. The call itself may take longer.
		time.AfterFunc(3*maxBodySilence, s.releaseSlowCalls)
		s.send("POST /mcp", iotest.OneByteReader(strings.NewReader(call(1, "slow", "done")))).want(http.StatusOK, "1 text done")
	})
}

func TestLargeBodiesAreHandledOneAtATime(t *testing.T) {
	withFakeClock(t, func(t *testing.T, s *testServer) {
		// A body without Content-Length may have any size, so the server reserves the whole memory budget for it.
		large := func(message string) io.Reader {
			return io.MultiReader(io.LimitReader(spaceReader{}, 2*smallBodyBytes), strings.NewReader(message))
		}
		stream, messagesRoute := s.openLegacySession()
		seen := readInBackground(stream)
		s.send(messagesRoute, large(call(1, "slow", "first"))).wantStatus(http.StatusAccepted)

		s.do("POST /mcp", ping).want(http.StatusOK, "1 ok")
		refusal := s.send("POST /mcp", large(ping)).want(http.StatusServiceUnavailable, "null error -32000")
		if !strings.Contains(refusal, "64 MiB") {
			t.Errorf("the refusal names no limit: %s", refusal)
		}
		time.AfterFunc(time.Minute, s.releaseSlowCalls)
		s.send("POST /mcp", large(ping)).want(http.StatusOK, "1 ok")
		synctest.Wait()
		if !strings.Contains(seen.String(), "first") {
			t.Errorf("the second body did not wait for the first one's answer: %s", seen)
		}
	})
}

func TestCostlyOrOversizedParamsAreRefused(t *testing.T) {
	for params, want := range map[string]string{
		`"tools/call","params":{"_meta":{"a":[` + strings.Repeat("{},", maxValues) + `{}]}}`:    "50000 values",
		`"resources/read","params":{"uri":"` + strings.Repeat("a", maxNonToolParamBytes) + `"}`: "64 KiB",
	} {
		_, err := parsePacket([]byte(`{"jsonrpc":"2.0","id":1,"method":` + params + `}`))
		if err == nil || !strings.Contains(err.Message, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSlowIdleSessionDoesNotRetainLastBody(t *testing.T) {
	const size, sessionsPerTransport = 1 << 20, 12
	s := serve(t, Options{})
	large := `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"echo","arguments":{"text":"a"},"_meta":{"pad":"` +
		strings.Repeat("a", size) + `"}}}`
	heapInUse := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // The second collection empties every sync.Pool.
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heapInUse()
	for range sessionsPerTransport {
		s.do("POST /mcp", large, s.openSession("2025-11-25")).wantStatus(http.StatusOK).readAll()
		stream, messagesRoute := s.openLegacySession()
		s.do(messagesRoute, large).wantStatus(http.StatusAccepted)
		stream.nextEvent()
	}
	// The last body of each transport may not have been released yet.
	if kept := heapInUse() - before; kept > (sessionsPerTransport-2)*size {
		t.Errorf("%d sessions keep %d bytes", 2*sessionsPerTransport, kept)
	}
	runtime.KeepAlive(large)
}
