package media

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"xhs-mcp/internal/base/netguard"
)

var loopback = Rules{Network: netguard.Policy{AllowPrivate: true, NoNetwork: true}}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestDownloadsOverlapAndKeepTheirOrder(t *testing.T) {
	secondAsked := make(chan struct{})
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/second" {
			_, _ = w.Write(picture("png", 3))
			close(secondAsked)
			return
		}
		select {
		case <-secondAsked:
			_, _ = w.Write(picture("jpeg", 1))
		case <-r.Context().Done():
		}
	})
	signed := strings.Replace(base, "//", "//user:secret@", 1) + "/first?sign=secret"
	b := gather(t, Image, loopback, signed, write(t.TempDir(), "a.png", picture("png", 2)), base+"/second")
	wantWidths(t, b, 1, 2, 3)
	if got := b.Files[0].Source; got != base+"/first" {
		t.Errorf("source: %q", got)
	}
}

func TestAVideoIsDownloadedThroughARedirect(t *testing.T) {
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/clip" {
			http.Redirect(w, r, "/clip", http.StatusFound)
		} else if r.Referer() == "" {
			_, _ = w.Write(movie("isom", 3, 320))
		}
	})
	b := gather(t, Video, loopback, base+"/?sign=secret")
	wantWidths(t, b, 320)
	if f := b.Files[0]; !strings.HasSuffix(f.Path, "video.mp4") || f.Verify(t.Context()) != nil {
		t.Errorf("got %+v", f)
	}
}

func TestBadDownloadsAreNamedAndBounded(t *testing.T) {
	for kind, start := range map[Kind][]byte{Image: picture("png", 5), Video: movie("isom", 3, 320)} {
		base := serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/endless":
				for _, err := w.Write(start); err == nil; {
					_, err = w.Write(make([]byte, 32<<10))
				}
			case "/stalls":
				_, _ = w.Write(start)
				http.NewResponseController(w).Flush()
				<-r.Context().Done()
			case "/silent":
				<-r.Context().Done()
			case "/announced":
				w.Header().Set("Content-Length", "2000000")
			case "/dropped":
				w.Header().Set("Content-Length", "20000")
				_, _ = w.Write(start)
			case "/loop":
				http.Redirect(w, r, r.URL.String(), http.StatusFound)
			default:
				http.NotFound(w, r)
			}
		})
		for path, says := range map[string]string{
			"/endless": "larger than the limit", "/announced": "2,000,000 bytes", "/stalls": "stalled", "/silent": "stalled",
			"/dropped": "unexpected EOF", "/loop": "redirects", "/gone": "404",
		} {
			t.Run(string(kind)+path, func(t *testing.T) {
				l := limit{bytes: 1 << 20, stall: time.Minute, total: time.Minute}
				if says == "stalled" {
					l.stall = 50 * time.Millisecond
				}
				setLimit(t, kind, l)
				job := t.TempDir()
				b := Gather(t.Context(), "media_paths", kind, []string{base + path + "?sign=secret"}, job, loopback)
				wantProblem(t, b, base+path, says)
				if left, _ := os.ReadDir(job); len(left) > 0 || strings.Contains(b.Problems[0].Message.String(), "secret") {
					t.Errorf("left %v, said %v", left, b.Problems)
				}
			})
		}
	}
}

func TestOnlyProgressKeepsATransferAlive(t *testing.T) {
	for perSecond, want := range map[int]string{1: "stalled for 15s", minProgressBytes: "still unfinished after 5m0s"} {
		synctest.Test(t, func(t *testing.T) {
			tr := startTransfer(t.Context(), limits[Image])
			defer tr.Close()
			tr.body = io.NopCloser(readerFunc(func([]byte) (int, error) {
				time.Sleep(time.Second) // The clock is synctest's fake one.
				return perSecond, tr.ctx.Err()
			}))
			var err error
			for err == nil {
				_, err = tr.Read(make([]byte, perSecond))
			}
			if !strings.Contains(err.Error(), want) {
				t.Errorf("at %d bytes a second: %v", perSecond, err)
			}
		})
	}
}

func TestARefusedAddressIsNamedAsSuch(t *testing.T) {
	private := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the request arrived") })
	wantProblem(t, gather(t, Image, Rules{}, private), "private or loopback", "XHS_ALLOW_PRIVATE_URLS")
	wantProblem(t, gather(t, Image, Rules{Network: netguard.Policy{NoNetwork: true}}, private), "sandbox")
}
