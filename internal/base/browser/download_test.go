package browser

import (
	"bytes"
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

func TestDownload(t *testing.T) {
	video, subtitles := make([]byte, 3<<20), []byte(strings.Repeat("字幕\r\n", 100_000))
	_, _ = rand.Read(video)
	var otherHostReached atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { otherHostReached.Store(true) }))
	defer other.Close()
	serve := func(contentType string, contentLength int, body []byte) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			w.Header().Set("Content-Length", strconv.Itoa(contentLength))
			_, _ = w.Write(body)
		}
	}
	mux := http.NewServeMux()
	mux.Handle("/video", serve("video/mp4", len(video), video))
	mux.Handle("/words", serve("text/plain; charset=utf-8", len(subtitles), subtitles))
	mux.Handle("/cut", serve("video/mp4", len(video), video[:1<<20]))
	mux.Handle("/moved", http.RedirectHandler("/video", http.StatusFound))
	mux.Handle("/away", http.RedirectHandler(other.URL, http.StatusFound))
	host := httptest.NewServer(mux)
	defer host.Close()

	b := startBrowser(t)
	for _, test := range []struct {
		path      string
		limit     int64
		want      []byte
		wantError string
	}{
		{"/video", 4 << 20, video, ""},
		{"/words", 4 << 20, subtitles, ""},
		{"/moved", 4 << 20, video, ""},
		{"/video", 1 << 20, nil, "larger than 1 MiB"},
		{"/cut", 4 << 20, nil, "cut off"},
		{"/missing", 4 << 20, nil, "HTTP 404"},
		{"/away", 4 << 20, nil, "not an allowed address"},
	} {
		var got bytes.Buffer
		allowed := func(u *url.URL) bool { return "http://"+u.Host == host.URL }
		err := b.Use(t.Context(), "media", func(tab *Tab) error {
			return tab.Download(t.Context(), Download{URL: host.URL + test.path, IsAllowedURL: allowed, MaxBytes: test.limit}, &got)
		})
		if test.wantError == "" && (err != nil || !bytes.Equal(got.Bytes(), test.want)) ||
			test.wantError != "" && (err == nil || !strings.Contains(err.Error(), test.wantError)) {
			t.Errorf("%s gave %d bytes and %v, want %d and %q", test.path, got.Len(), err, len(test.want), test.wantError)
		}
	}
	if otherHostReached.Load() {
		t.Error("a redirect to another host was followed")
	}
}
