package e2e

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"image/png"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/sandbox"
)

// testPNG returns a PNG that differs for each n.
func testPNG(n int) []byte {
	canvas := image.NewGray(image.Rect(0, 0, 30+n, 40))
	var file bytes.Buffer
	_ = png.Encode(&file, canvas)
	return file.Bytes()
}

func hashOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// postArgs returns the arguments for publishing a small image note. The extra arguments override the defaults.
func (r *rig) postArgs(title string, extra args) args {
	all := args{"type": "image", "title": title, "content": "正文", "media_paths": []string{r.writeFile("one.png", testPNG(1))}}
	maps.Copy(all, extra)
	return all
}

// callAndWait calls a write tool and waits for its job to end.
func (c *client) callAndWait(tool string, arguments args) result {
	c.rig.t.Helper()
	return c.waitForJob(c.call(tool, arguments))
}

func (c *client) waitForJob(job result) result {
	c.rig.t.Helper()
	for tries := 0; job.get("pending") == "true" && tries < 4; tries++ {
		job = c.call("xhs_get_job", args{"job_id": job.get("jobId"), "wait": 45})
	}
	return job
}

func (c *client) publish(title string, extra args) result {
	c.rig.t.Helper()
	return c.callAndWait("xhs_publish_content", c.rig.postArgs(title, extra))
}

// postsTitled returns the notes with this title that the site accepted.
func (r *rig) postsTitled(title string) (postsTitled []sandbox.Post) {
	for _, post := range r.site.Posts() {
		if post.Title == title {
			postsTitled = append(postsTitled, post)
		}
	}
	return postsTitled
}

func (r *rig) onlyPost(title string) sandbox.Post {
	r.t.Helper()
	posts := r.postsTitled(title)
	if len(posts) != 1 {
		r.t.Fatalf("the site has %d notes titled %q, want 1", len(posts), title)
	}
	return posts[0]
}

func (r *rig) createRequests() int { return r.site.CountRequests("POST", "/web_api/sns/v2/note") }

func expectUploads(t testing.TB, got []sandbox.Upload, want ...[]byte) {
	t.Helper()
	equal(t, "files", len(got), len(want))
	for i := range min(len(got), len(want)) {
		equal(t, fmt.Sprint("file ", i+1), got[i].SHA256, hashOf(want[i]))
	}
}

// blockRequest makes the site delay the first matching request until release is called.
func (r *rig) blockRequest(method, suffix string) (arrived <-chan struct{}, release func()) {
	reached, released := make(chan struct{}), make(chan struct{})
	r.site.SetBeforeHook(onFirstRequest(method, suffix, func() {
		close(reached)
		<-released
	}))
	release = sync.OnceFunc(func() { close(released) })
	r.t.Cleanup(release)
	return reached, release
}

func waitForSignal(t testing.TB, what string, signal <-chan struct{}) {
	t.Helper()
	select {
	case <-signal:
	case <-time.After(time.Minute):
		t.Fatalf("gave up waiting for %s", what)
	}
}

// runInTerminal runs a command with a pseudo-terminal as stdin. The typed text is the user's input.
func (r *rig) runInTerminal(typed string, args ...string) output {
	r.t.Helper()
	keyboard, terminal, err := pty.Open()
	check(r.t, err)
	defer keyboard.Close()
	defer terminal.Close()
	_, err = keyboard.WriteString(typed)
	check(r.t, err)
	command := r.command(args...)
	command.Stdin = terminal
	return r.runCommand(command)
}

func readFiles(t testing.TB, paths []string) (files [][]byte) {
	t.Helper()
	for _, path := range paths {
		data, err := os.ReadFile(path)
		check(t, err)
		files = append(files, data)
	}
	return files
}

func (r result) paths() []string {
	value, _ := lookUp(r.value, "paths")
	items, _ := value.([]any)
	paths := make([]string, len(items))
	for i, item := range items {
		paths[i] = item.(string)
	}
	return paths
}

func (r *rig) note(id string) sandbox.Note {
	r.t.Helper()
	note, found := r.site.Note(id)
	if !found {
		r.t.Fatalf("the site has no note %s", id)
	}
	return note
}

// toolRequests counts the requests that only a tool call can cause. It leaves out the background requests of open pages.
// 再试 is the keyword that expectPause searches for.
func (r *rig) toolRequests() int {
	retries := slices.DeleteFunc(r.site.Requests(), func(request sandbox.Request) bool { return !strings.Contains(request.Body, "再试") })
	// A page that gets a challenge navigates to the captcha by itself at some point, so those loads do not count.
	return r.pageLoads() - r.site.CountRequests("GET", "/captcha") + r.site.CountRequests("POST", "/comment/post") + len(retries)
}

// expectPause checks that the account is paused and that no tool sends a request. It then resumes the account.
func (r *rig) expectPause(c *client) {
	t, note := r.t, r.site.Samples().Image
	t.Helper()
	before := r.toolRequests()
	for tool, arguments := range map[string]args{
		"xhs_search_note": {"keyword": "再试"}, "xhs_discover_feeds": nil, "xhs_get_user_notes": nil,
		"xhs_get_note_detail": {"feed_id": note.ID, "xsec_token": note.Token},
		"xhs_get_comments":    {"feed_id": r.site.NewShortLinks(note).Note}, "xhs_download_note": {"feed_id": note.URL()},
		"xhs_get_user_profile": nil, "xhs_get_notifications": {"tab": "mentions"}, "xhs_get_analytics": nil,
	} {
		c.call(tool, arguments).fails("not_allowed", "paused")
	}
	for _, k := range writeKinds {
		c.call(k.tool, k.arguments(r, "暂停时")).fails("not_allowed", "paused")
	}
	c.call("xhs_auth_status", nil).ok("paused", true).has("pause.reason")
	equal(t, "requests during the pause", r.toolRequests(), before)
	r.runInTerminal("", "resume").ok()
}

func tomorrowEvening() time.Time {
	day := time.Now().In(xhs.Beijing).AddDate(0, 0, 1)
	return time.Date(day.Year(), day.Month(), day.Day(), 19, 0, 0, 0, xhs.Beijing)
}

const analyticsTool, noteTablePath = "xhs_get_analytics", "/note/analyze/list"
