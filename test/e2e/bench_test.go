//go:build bench

package e2e

import (
	"bufio"
	"context"
	encoding "encoding/binary"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/sandbox"
)

const latency, topicDelay = 50 * time.Millisecond, 1500 * time.Millisecond

func slowRig(b *testing.B, settings ...string) (*rig, []*http.Cookie) {
	r := rigOn(b, sandbox.Options{RegularTiming: true, Latency: latency, TopicDelay: topicDelay}, settings...)
	cookies := r.site.NewSession(r.site.Account())
	r.adopt(cookies)
	return r, cookies
}

// settle waits until the open pages have stopped asking the site for things.
func (r *rig) settle() {
	eventually(r.t, "the pages have settled", func() bool {
		requests := r.site.Requests()
		return len(requests) == 0 || time.Since(requests[len(requests)-1].Time) > 300*time.Millisecond
	})
}

// clock times a call as its client sees it, once the pages of the last have stopped loading.
func (c *client) clock(tool string, arguments args) time.Duration {
	c.rig.settle()
	return timed(func() {
		answer, err := c.session.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		check(c.rig.t, err)
		if answer.IsError {
			c.rig.t.Fatal(answer.Content[0].(*mcp.TextContent).Text)
		}
	})
}

// compare alternates an operation with its floor, after a round to warm up, and reports their medians.
func compare(b *testing.B, rounds int, target float64, ours, floor func(round int) time.Duration) {
	var taken, floors []time.Duration
	for round := range rounds + 1 {
		taken, floors = append(taken, ours(round)), append(floors, floor(round))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(taken[1:]).Seconds()*1000, "ms")
	b.ReportMetric(median(floors[1:]).Seconds()*1000, "floor-ms")
	b.ReportMetric(float64(median(taken[1:]))/float64(median(floors[1:])), "ratio")
	b.ReportMetric(target, "target")
}

func BenchmarkWarm(b *testing.B) {
	const home = "https://www.xiaohongshu.com"
	r, cookies := slowRig(b)
	c, bare, note := r.connect(), r.startBare(cookies), r.site.Samples().Image
	floor := func(address, data string) func(int) time.Duration {
		return func(int) time.Duration {
			r.settle()
			return bare.load(address, data)
		}
	}
	call := func(tool string, arguments args) func(int) time.Duration {
		return func(int) time.Duration { return c.clock(tool, arguments) }
	}

	b.Run("feeds", func(b *testing.B) {
		compare(b, 15, 1.25, call("xhs_discover_feeds", nil), floor(home+"/explore", "/explore"))
	})
	b.Run("search", func(b *testing.B) {
		compare(
			b,
			15,
			1.25,
			call("xhs_search_note", args{"keyword": "tea", "limit": 15}),
			floor(home+"/search_result?keyword=tea&source=web_explore_feed", "/search/notes"),
		)
	})
	// Each round has a note of its own, so that none is open already. A video would add a request for its subtitles.
	notes := slices.DeleteFunc(r.site.Notes(), func(n sandbox.Note) bool { return n.Kind != sandbox.ImageNote })
	for _, other := range notes[50:55] {
		c.clock("xhs_get_note_detail", args{"feed_id": other.ID, "xsec_token": other.Token})
	}
	b.Run("note", func(b *testing.B) {
		compare(b, 15, 1.25, func(round int) time.Duration {
			return c.clock("xhs_get_note_detail", args{"feed_id": notes[round].ID, "xsec_token": notes[round].Token})
		}, func(round int) time.Duration { return floor(notes[round].URL(), "/comment/page")(round) })
	})
	b.Run("comment", func(b *testing.B) {
		compare(b, 9, 2, func(round int) time.Duration {
			return c.clock("xhs_comment_on_note", args{"feed_id": notes[round].ID, "xsec_token": notes[round].Token, "note": "好看"})
		}, floor(note.URL(), "/comment/page"))
	})
	const creator = "https://creator.xiaohongshu.com"
	b.Run("edit", func(b *testing.B) {
		// A popup and its search for each topic, and the request that saves. The list is loaded for the note's visibility.
		const delays = 3*(topicDelay+latency) + latency
		bare.load(creator+"/login", "/user/info")
		own := r.site.AddOwnNote(sandbox.Note{Title: "待改", Desc: "正文\n#甲[话题]# #乙[话题]# #丙[话题]#", Topics: []string{"甲", "乙", "丙"}})
		compare(b, 3, 1.5, func(round int) time.Duration {
			return c.clock(
				"xhs_edit_note",
				args{"note_id": own.ID, "title": fmt.Sprint("第", round), "content": strings.Repeat("字", 200+round)},
			)
		}, func(round int) time.Duration {
			return delays + floor(creator+"/new/note-manager", "/user/posted")(round) +
				floor(creator+"/publish/update?id="+own.ID+"&noteType=normal", "/note/detail")(round)
		})
	})
	b.Run("post", func(b *testing.B) {
		// A permit and an upload for each image, a popup and its search for each topic, and the create request.
		const delays = 3*2*latency + 3*(topicDelay+latency) + latency
		bare.load(creator+"/login", "/user/info")
		files := []string{r.write("1.png", picture(1)), r.write("2.png", picture(2)), r.write("3.png", picture(3))}
		compare(b, 3, 1.4, func(round int) time.Duration {
			return c.clock(
				"xhs_publish_content",
				r.post(fmt.Sprint("第", round), args{"content": strings.Repeat("字", 200), "media_paths": files, "tags": "甲,乙,丙"}),
			)
		}, func(round int) time.Duration {
			return delays + floor(creator+"/publish/publish?source=official&target=image", "/user/info")(round)
		})
	})
}

// BenchmarkFirstNotes times the five notes that follow a search in a new browser, each of which needs a tab.
func BenchmarkFirstNotes(b *testing.B) {
	r, cookies := slowRig(b)
	c, bare := r.connect(), r.startBare(cookies)
	notes := slices.DeleteFunc(r.site.Notes(), func(n sandbox.Note) bool { return n.Kind != sandbox.ImageNote })
	compare(b, 15, 1.25, func(round int) time.Duration {
		if round%5 == 1 {
			r.run("stop")
			c.clock("xhs_search_note", args{"keyword": "tea", "limit": 15})
		}
		return c.clock("xhs_get_note_detail", args{"feed_id": notes[round].ID, "xsec_token": notes[round].Token})
	}, func(round int) time.Duration {
		r.settle()
		return bare.load(notes[round].URL(), "/comment/page")
	})
}

func BenchmarkFirstCall(b *testing.B) {
	r, cookies := slowRig(b)
	c := r.connect()
	warm := r.startBare(cookies)
	compare(b, 7, 1.5, func(int) time.Duration {
		defer r.run("stop")
		return c.clock("xhs_discover_feeds", nil)
	}, func(int) time.Duration {
		var cold *bareTab
		start := timed(func() { cold = r.startBare(nil) })
		cold.close()
		return start + warm.load("https://www.xiaohongshu.com/explore", "/explore")
	})
}

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"b","version":"1"}}}` + "\n"

func BenchmarkInitialize(b *testing.B) {
	r := newRig(b)
	empty := r.path("empty")
	check(b, exec.Command("go", "build", "-o", empty, r.write("empty.go", []byte("package main\nfunc main() {}"))).Run())
	compare(b, 99, 5, func(int) time.Duration {
		front := r.command("mcp")
		front.Stdin = strings.NewReader(initialize)
		out, err := front.StdoutPipe()
		check(b, err)
		defer front.Wait() //nolint:errcheck // Only the answer matters.
		return timed(func() {
			check(b, front.Start())
			_, err := bufio.NewReader(out).ReadString('\n')
			check(b, err)
		})
	}, func(int) time.Duration { return timed(func() { check(b, exec.Command(empty).Run()) }) })
}

// BenchmarkIdleMemory measures the binary as the linker leaves it and as a copy, such as an
// archive gives: Linux counts more of a file's shared pages as resident in the first case.
func BenchmarkIdleMemory(b *testing.B) {
	b.Run("linked", func(b *testing.B) { idleMemory(b, binary) })
	b.Run("copied", func(b *testing.B) {
		copied := binary + "-copy"
		check(b, exec.Command("cp", binary, copied).Run())
		idleMemory(b, copied)
	})
}

func idleMemory(b *testing.B, program string) {
	r, _ := slowRig(b, "XHS_IDLE_TIMEOUT=4")
	front := r.command("mcp")
	front.Path, front.Args[0] = program, program
	c := r.connectOver(&mcp.CommandTransport{Command: front}, nil, nil)
	for range 10 {
		c.clock("xhs_search_note", args{"keyword": "咖啡"})
	}
	eventually(b, "the browser has closed", func() bool { return len(r.processes()) == 0 })
	<-time.After(time.Second)
	b.ReportMetric(0, "ns/op")
	for name, id := range map[string]int{"front": front.Process.Pid, "daemon": r.daemonID()} {
		b.ReportMetric(r.megabytes(id, "VmRSS"), name+"-MB")
		b.ReportMetric(r.megabytes(id, "RssAnon"), name+"-private-MB")
	}
}

func BenchmarkGigabyteVideo(b *testing.B) {
	r := loggedIn(b)
	front := r.command("mcp")
	c := r.connectOver(&mcp.CommandTransport{Command: front}, nil, nil)
	peak := func() float64 { return r.megabytes(front.Process.Pid, "VmHWM") + r.megabytes(r.daemonID(), "VmHWM") }
	c.call("xhs_auth_status", nil).ok()
	before := peak()

	// A box of padding follows the clip.
	const padding = 1 << 30
	video := r.write("big.mp4", append(encoding.BigEndian.AppendUint32([]byte(sandbox.Clip), padding), "free"...))
	check(b, os.Truncate(video, int64(len(sandbox.Clip))+padding))
	c.publish("大视频", args{"type": "video", "media_paths": video}).ok()
	equal(b, "bytes received", r.onlyPost("大视频").Video.Size, int64(len(sandbox.Clip))+padding)
	b.ReportMetric(peak()-before, "added-MB")
}
