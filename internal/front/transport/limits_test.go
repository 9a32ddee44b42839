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
	if got := decode[[]message](
		t,
		s.do("POST /mcp", batch(maxBatchMessages)).wantStatus(http.StatusOK).text(),
	); len(
		got,
	) != maxBatchMessages {
		t.Errorf("%d of %d calls were answered", len(got), maxBatchMessages)
	}
	for _, n := range []int{maxBatchMessages + 1, 20_000} {
		overHTTP := s.do("POST /mcp", batch(n)).want(http.StatusBadRequest, "null error -32600")
		overStdio := pipeThrough(t, newFixture(), strings.NewReader(batch(n)))[0]
		if !strings.Contains(overHTTP, "limit of 100") || !strings.Contains(overStdio, "limit of 100") {
			t.Errorf("a batch of %d got %.200s and %.200s", n, overHTTP, overStdio)
		}
	}
}

func TestMoreCallsThanMayBeUnansweredAreAllAnswered(t *testing.T) {
	var lines strings.Builder
	for i := range 3 * maxUnansweredCalls {
		lines.WriteString(call(i, "echo", "hi") + "\n")
	}
	if got := pipeThrough(t, newFixture(), strings.NewReader(lines.String())); len(got) != 3*maxUnansweredCalls {
		t.Errorf("%d answers", len(got))
	}
}

func TestHangingUpCancelsACallWithNoSession(t *testing.T) {
	for _, o := range []Options{{}, {Stateless: true}} {
		s := serve(t, o)
		r := s.do("POST /mcp", call(1, "slow", ""), bothTypes)
		r.wantEvent("notifications/progress")
		_ = r.close()
		receive(t, "hanging up to cancel the call", s.cancelled)
	}
}

// dripping gives so many spaces, one piece each second.
type dripping struct{ left, piece int }

func (d *dripping) Read(p []byte) (int, error) {
	time.Sleep(time.Second)
	if d.left <= 0 {
		return 0, io.EOF
	}
	n := copy(p, blank[:d.piece])
	d.left -= n
	return n, nil
}

func TestABodyMustKeepComing(t *testing.T) {
	inBubble(t, func(t *testing.T, s *site) {
		stall, resume := io.Pipe()
		defer time.AfterFunc(time.Minute, func() { resume.Close() }).Stop()
		for name, rest := range map[string]io.Reader{"stalls": stall, "trickles": &dripping{100, 1}} {
			t.Log(name)
			s.send("POST /mcp", io.MultiReader(io.LimitReader(spaces{}, 2*smallBodyBytes), rest)).
				want(http.StatusRequestTimeout, "null error -32000")
		}
		resume.Close()
		time.Sleep(time.Minute)

		// The deadline is the body's, not the call's.
		time.AfterFunc(3*maxBodySilence, s.letGo)
		s.send("POST /mcp", iotest.OneByteReader(strings.NewReader(call(1, "slow", "done")))).want(http.StatusOK, "1 text done")
	})
}

func TestLargeBodiesTakeTurns(t *testing.T) {
	inBubble(t, func(t *testing.T, s *site) {
		// A body of no stated length may be of any, so it needs the whole budget.
		large := func(message string) io.Reader {
			return io.MultiReader(io.LimitReader(spaces{}, 2*smallBodyBytes), strings.NewReader(message))
		}
		stream, messages := s.legacySession()
		seen := follow(stream)
		s.send(messages, large(call(1, "slow", "first"))).wantStatus(http.StatusAccepted)

		s.do("POST /mcp", ping).want(http.StatusOK, "1 ok")
		if refusal := s.send("POST /mcp", large(ping)).
			want(http.StatusServiceUnavailable, "null error -32000"); !strings.Contains(
			refusal,
			"64 MiB",
		) {
			t.Errorf("the refusal names no limit: %s", refusal)
		}
		time.AfterFunc(time.Minute, s.letGo)
		s.send("POST /mcp", large(ping)).want(http.StatusOK, "1 ok")
		synctest.Wait()
		if !strings.Contains(seen.String(), "first") {
			t.Errorf("the second body did not wait for the first one's answer: %s", seen)
		}
	})
}

func TestAMessageThatIsCostlyOrWouldBeEchoedIsRefused(t *testing.T) {
	for params, want := range map[string]string{
		`"tools/call","params":{"_meta":{"a":[` + strings.Repeat("{},", maxValues) + `{}]}}`:    "50000 values",
		`"resources/read","params":{"uri":"` + strings.Repeat("a", maxNonToolParamBytes) + `"}`: "64 KiB",
	} {
		if _, err := parsePacket(
			[]byte(`{"jsonrpc":"2.0","id":1,"method":` + params + `}`),
		); err == nil ||
			!strings.Contains(err.Message, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnIdleSessionDoesNotKeepItsLastBody(t *testing.T) {
	const size, each = 1 << 20, 12
	s := serve(t, Options{})
	large := `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"echo","arguments":{"text":"a"},"_meta":{"pad":"` + strings.Repeat(
		"a",
		size,
	) + `"}}}`
	inUse := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // The second empties the pools.
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := inUse()
	for range each {
		s.do("POST /mcp", large, s.session("2025-11-25")).wantStatus(http.StatusOK).text()
		stream, messages := s.legacySession()
		s.do(messages, large).wantStatus(http.StatusAccepted)
		stream.event()
	}
	// The last of each kind may still be on its way out.
	if kept := inUse() - before; kept > (each-2)*size {
		t.Errorf("%d sessions keep %d bytes", 2*each, kept)
	}
	runtime.KeepAlive(large)
}
