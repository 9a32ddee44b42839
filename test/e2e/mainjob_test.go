//go:build faults && linux

package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/sandbox"
)

var seeds = flag.Int("seeds", 1, "how many seeds, from -seed on, the main job is run with")

// testJPEG returns a grainy JPEG of a phone camera's size.
func testJPEG(t *testing.T, n int) []byte {
	canvas := image.NewYCbCr(image.Rect(0, 0, 3024, 4032), image.YCbCrSubsampleRatio420)
	grain := rand.New(rand.NewPCG(uint64(n), 0))
	for i := range canvas.Y {
		canvas.Y[i] = uint8(i/canvas.YStride/20 + grain.IntN(16))
	}
	for i := range canvas.Cb {
		canvas.Cb[i], canvas.Cr[i] = uint8(90+20*n), uint8(100+i%canvas.CStride/30)
	}
	var file bytes.Buffer
	check(t, jpeg.Encode(&file, canvas, &jpeg.Options{Quality: 88}))
	return file.Bytes()
}

// throttleBrowser lets all of the browser's processes run for only a quarter of the time.
func (r *rig) throttleBrowser() {
	script, err := os.ReadFile(r.path("browser.sh"))
	check(r.t, err)
	r.writeFile("browser.sh", bytes.Replace(script, []byte("exec "), []byte("exec setsid "), 1))

	const slice = 5 * time.Millisecond
	ended := make(chan struct{})
	var throttle sync.WaitGroup
	throttle.Go(func() {
		for {
			groups := r.launchedBrowserPIDs()
			signal := func(s syscall.Signal) {
				for _, id := range groups {
					_ = syscall.Kill(-id, s) // The browser may have closed.
				}
			}
			signal(syscall.SIGSTOP)
			<-time.After(3 * slice)
			signal(syscall.SIGCONT)
			select {
			case <-time.After(slice):
			case <-ended:
				return
			}
		}
	})
	r.t.Cleanup(func() {
		close(ended)
		throttle.Wait()
	})
}

// startWithMakeRun starts the server with the README's one command.
func (r *rig) startWithMakeRun() *client {
	// A first build could take longer than the wait for the server's address.
	check(r.t, exec.Command("make", "-C", "../..", "build").Run())
	command := exec.Command("make", "-C", "../..", "run", "ARGS=--port 0")
	command.Env = r.env
	return r.connectOver(&mcp.StreamableClientTransport{Endpoint: "http://" + r.serveHTTP(command).address + "/mcp"}, nil, nil)
}

// TestFaultMainJob runs a new user's first session with default budgets, a slow browser, and a slow site that has every quirk.
func TestFaultMainJob(t *testing.T) {
	photos := [][]byte{testJPEG(t, 1), testJPEG(t, 2), testJPEG(t, 3)}
	for i := range *seeds {
		seed := *seed + i
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := newRigWithOptions(
				t,
				sandbox.Options{Seed: seed, Latency: 300 * time.Millisecond, TopicDelay: 1500 * time.Millisecond},
				"XHS_BUDGETS=",
			)
			r.setQuirks(sandbox.AllQuirks())
			r.throttleBrowser()
			c, site := r.startWithMakeRun(), r.site
			var files []string
			for i, data := range photos {
				files = append(files, r.writeFile(fmt.Sprintf("IMG_%d.jpg", i), data))
			}

			equal(t, "pictures of the login code", len(c.call("xhs_auth_login", nil).ok("step", "scan").images), 1)
			site.ConfirmQRAs(site.Account())
			c.waitForLoginStep("done")

			found := c.call("xhs_search_note", args{"keyword": "露营", "sort": "most_liked", "note_type": "image", "published": "week"}).
				ok("filters.sort", "most_liked", "filters.published", "week")
			equal(t, "kinds of note", fmt.Sprint(slices.Compact(found.column("feeds", "noteCard.type"))), "[normal]")
			note, _ := site.Note(found.get("feeds.0.id"))
			c.call("xhs_get_note_detail", args{"feed_id": note.ID}).ok("detail.note.desc", note.Desc)

			topics := []string{"露营", "露营日常", "周末"}
			c.publish("山里的周末", args{"content": "第一天\n\n第二天", "media_paths": files, "tags": topics}).ok()
			post := r.onlyPost("山里的周末")
			expectUploads(t, post.Images, photos...)
			equal(t, "topics", fmt.Sprint(post.Topics), fmt.Sprint(topics))

			c.publish("溪水", r.videoArgs(args{"cover": files[1]})).ok()
			post = r.onlyPost("溪水")
			expectUploads(t, []sandbox.Upload{post.Video, post.Cover}, []byte(sandbox.Clip), photos[1])

			c.callAndWait("xhs_comment_on_note", args{"feed_id": note.ID, "note": "好地方"}).ok()
			equal(t, "comments", len(site.PostedComments(note.ID)), 1)

			c.callAndWait("xhs_delete_note", args{"last_published": true}).ok()
			equal(t, "deleted", strings.Join(site.Deleted(), " "), post.NoteID)
		})
	}
}
