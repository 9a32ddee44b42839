package browser

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"xhs-mcp/internal/testenv"
)

func startBrowser(t *testing.T, recordedURLPatterns ...string) *Browser {
	path, err := FindExecutable(os.Getenv("XHS_BROWSER_PATH"), "")
	testenv.SkipIfMissing(t, err)
	b := New(
		Options{
			Path:                path,
			Headless:            true,
			Profile:             t.TempDir(),
			RecordedURLPatterns: recordedURLPatterns,
			IdleTimeout:         time.Minute,
			Log:                 slog.New(slog.DiscardHandler),
		},
	)
	t.Cleanup(func() { _ = b.Erase() }) // The profile is a temporary folder, which the test also removes.
	return b
}

func TestGateBlocksRequestsWhileTabCloses(t *testing.T) {
	var received atomic.Int32
	mux := http.NewServeMux()
	mux.HandleFunc("POST /write", func(http.ResponseWriter, *http.Request) { received.Add(1) })
	mux.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<script>setInterval(() => location.hash && fetch("/write", {method: "POST"}), 10)</script>`)
	})
	host := httptest.NewServer(mux)
	defer host.Close()

	b := startBrowser(t, "*/write")
	for range 5 {
		tab, done, err := b.Open(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if err := tab.Navigate(t.Context(), host.URL); err != nil {
			t.Fatal(err)
		}
		var stopped atomic.Bool
		tab.SetGate(func(x Exchange) bool {
			stopped.Store(true)
			return x.Method != http.MethodPost
		})
		if err := tab.load(t.Context(), host.URL+"/#start"); err != nil {
			t.Fatal(err)
		}
		if err := tab.Await(t.Context(), func() (bool, error) { return stopped.Load(), nil }); err != nil {
			t.Fatal(err)
		}
		done()
	}
	b.Close()
	if n := received.Load(); n > 0 {
		t.Errorf("%d requests got past the gate", n)
	}
}
