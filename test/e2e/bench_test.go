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

func newSlowRig(b *testing.B, settings ...string) (*rig, []*http.Cookie) {
	r := newRigWithOptions(b, sandbox.Options{RegularTiming: true, Latency: latency, TopicDelay: topicDelay}, settings...)
	cookies := r.site.NewSession(r.site.Account())
	r.saveCookies(cookies)
	return r, cookies
}

// waitForNetworkIdle waits until the open pages have stopped sending requests.
func (r *rig) waitForNetworkIdle() {
	eventually(r.t, "the pages have settled", func() bool {
		requests := r.site.Requests()
		return len(requests) == 0 || time.Since(requests[len(requests)-1].Time) > 300*time.Millisecond
	})
}

// timeCall waits for the network to be idle, and then measures a call from the client's side.
func (c *client) timeCall(tool string, arguments args) time.Duration {
	c.rig.waitForNetworkIdle()
	return timed(func() {
		answer, err := c.session.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		check(c.rig.t, err)
		if answer.IsError {
			c.rig.t.Fatal(answer.Content[0].(*mcp.TextContent).Text)
		}
	})
}

// compareWithBaseline times the product and the baseline in turn, and reports both medians. The first round is a warm-up.
// The output calls the baseline "floor".
func compareWithBaseline(b *testing.B, rounds int, target float64, ours, baseline func(round int) time.Duration) {
	var taken, baselines []time.Duration
	for round := range rounds + 1 {
		taken, baselines = append(taken, ours(round)), append(baselines, baseline(round))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(taken[1:]).Seconds()*1000, "ms")
	b.ReportMetric(median(baselines[1:]).Seconds()*1000, "floor-ms")
	b.ReportMetric(float64(median(taken[1:]))/float64(median(baselines[1:])), "ratio")
	b.ReportMetric(target, "target")
}

func BenchmarkWarm(b *testing.B) {
	const home = "https://www.xiaohongshu.com"
	r, cookies := newSlowRig(b)
	c, bare, note := r.connect(), r.startBareTab(cookies), r.site.Samples().Image
	baseline := func(address, data string) func(int) time.Duration {
		return func(int) time.Duration {
			r.waitForNetworkIdle()
			return bare.load(address, data)
		}
	}
	call := func(tool string, arguments args) func(int) time.Duration {
		return func(int) time.Duration { return c.timeCall(tool, arguments) }
	}

	b.Run("feeds", func(b *testing.B) {
		compareWithBaseline(b, 15, 1.25, call("xhs_discover_feeds", nil), baseline(home+"/explore", "/explore"))
	})
	b.Run("search", func(b *testing.B) {
		compareWithBaseline(
			b,
			15,
			1.25,
			call("xhs_search_note", args{"keyword": "tea", "limit": 15}),
			baseline(home+"/search_result?keyword=tea&source=web_explore_feed", "/search/notes"),
		)
	})
	// Each round uses a different note, so that the note is not open already. A video would add a request for its subtitles.
	notes := slices.DeleteFunc(r.site.Notes(), func(n sandbox.Note) bool { return n.Kind != sandbox.ImageNote })
	for _, other := range notes[50:55] {
		c.timeCall("xhs_get_note_detail", args{"feed_id": other.ID, "xsec_token": other.Token})
	}
	b.Run("note", func(b *testing.B) {
		compareWithBaseline(b, 15, 1.25, func(round int) time.Duration {
			return c.timeCall("xhs_get_note_detail", args{"feed_id": notes[round].ID, "xsec_token": notes[round].Token})
		}, func(round int) time.Duration { return baseline(notes[round].URL(), "/comment/page")(round) })
	})
	b.Run("comment", func(b *testing.B) {
		compareWithBaseline(b, 9, 2, func(round int) time.Duration {
			return c.timeCall("xhs_comment_on_note", args{"feed_id": notes[round].ID, "xsec_token": notes[round].Token, "note": "好看"})
		}, baseline(note.URL(), "/comment/page"))
	})
	const creator = "https://creator.xiaohongshu.com"
	b.Run("edit", func(b *testing.B) {
		// The delays are a popup and a search per topic, and the save request. The list is loaded to read the note's visibility.
		const delays = 3*(topicDelay+latency) + latency
		bare.load(creator+"/login", "/user/info")
		own := r.site.AddOwnNote(sandbox.Note{Title: "待改", Desc: "正文\n#甲[话题]# #乙[话题]# #丙[话题]#", Topics: []string{"甲", "乙", "丙"}})
		compareWithBaseline(b, 3, 1.5, func(round int) time.Duration {
			return c.timeCall(
				"xhs_edit_note",
				args{"note_id": own.ID, "title": fmt.Sprint("第", round), "content": strings.Repeat("字", 200+round)},
			)
		}, func(round int) time.Duration {
			return delays + baseline(creator+"/new/note-manager", "/user/posted")(round) +
				baseline(creator+"/publish/update?id="+own.ID+"&noteType=normal", "/note/detail")(round)
		})
	})
	b.Run("post", func(b *testing.B) {
		// The delays are a permit and an upload per image, a popup and a search per topic, and the create request.
		const delays = 3*2*latency + 3*(topicDelay+latency) + latency
		bare.load(creator+"/login", "/user/info")
		files := []string{r.writeFile("1.png", testPNG(1)), r.writeFile("2.png", testPNG(2)), r.writeFile("3.png", testPNG(3))}
		compareWithBaseline(b, 3, 1.4, func(round int) time.Duration {
			return c.timeCall(
				"xhs_publish_content",
				r.postArgs(fmt.Sprint("第", round), args{"content": strings.Repeat("字", 200), "media_paths": files, "tags": "甲,乙,丙"}),
			)
		}, func(round int) time.Duration {
			return delays + baseline(creator+"/publish/publish?source=official&target=image", "/user/info")(round)
		})
	})
}

// BenchmarkFirstNotes times the five notes that follow a search in a new browser, each of which needs a tab.
func BenchmarkFirstNotes(b *testing.B) {
	r, cookies := newSlowRig(b)
	c, bare := r.connect(), r.startBareTab(cookies)
	notes := slices.DeleteFunc(r.site.Notes(), func(n sandbox.Note) bool { return n.Kind != sandbox.ImageNote })
	compareWithBaseline(b, 15, 1.25, func(round int) time.Duration {
		if round%5 == 1 {
			r.run("stop")
			c.timeCall("xhs_search_note", args{"keyword": "tea", "limit": 15})
		}
		return c.timeCall("xhs_get_note_detail", args{"feed_id": notes[round].ID, "xsec_token": notes[round].Token})
	}, func(round int) time.Duration {
		r.waitForNetworkIdle()
		return bare.load(notes[round].URL(), "/comment/page")
	})
}

func BenchmarkFirstCall(b *testing.B) {
	r, cookies := newSlowRig(b)
	c := r.connect()
	warm := r.startBareTab(cookies)
	compareWithBaseline(b, 7, 1.5, func(int) time.Duration {
		defer r.run("stop")
		return c.timeCall("xhs_discover_feeds", nil)
	}, func(int) time.Duration {
		var cold *bareTab
		start := timed(func() { cold = r.startBareTab(nil) })
		cold.close()
		return start + warm.load("https://www.xiaohongshu.com/explore", "/explore")
	})
}

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"b","version":"1"}}}` + "\n"

func BenchmarkInitialize(b *testing.B) {
	r := newRig(b)
	empty := r.path("empty")
	check(b, exec.Command("go", "build", "-o", empty, r.writeFile("empty.go", []byte("package main\nfunc main() {}"))).Run())
	compareWithBaseline(b, 99, 5, func(int) time.Duration {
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

// BenchmarkIdleMemory measures both the file that the linker wrote and a copy of it, like one unpacked from an archive.
// Linux counts more shared pages as resident for the linker's file.
func BenchmarkIdleMemory(b *testing.B) {
	b.Run("linked", func(b *testing.B) { idleMemory(b, binary) })
	b.Run("copied", func(b *testing.B) {
		copied := binary + "-copy"
		check(b, exec.Command("cp", binary, copied).Run())
		idleMemory(b, copied)
	})
}

func idleMemory(b *testing.B, program string) {
	r, _ := newSlowRig(b, "XHS_IDLE_TIMEOUT=4")
	front := r.command("mcp")
	front.Path, front.Args[0] = program, program
	c := r.connectOver(&mcp.CommandTransport{Command: front}, nil, nil)
	for range 10 {
		c.timeCall("xhs_search_note", args{"keyword": "咖啡"})
	}
	eventually(b, "the browser has closed", func() bool { return len(r.browserProcesses()) == 0 })
	<-time.After(time.Second)
	b.ReportMetric(0, "ns/op")
	for name, id := range map[string]int{"front": front.Process.Pid, "daemon": r.daemonPID()} {
		b.ReportMetric(r.memoryMB(id, "VmRSS"), name+"-MB")
		b.ReportMetric(r.memoryMB(id, "RssAnon"), name+"-private-MB")
	}
}

func BenchmarkGigabyteVideo(b *testing.B) {
	r := newLoggedInRig(b)
	front := r.command("mcp")
	c := r.connectOver(&mcp.CommandTransport{Command: front}, nil, nil)
	peak := func() float64 { return r.memoryMB(front.Process.Pid, "VmHWM") + r.memoryMB(r.daemonPID(), "VmHWM") }
	c.call("xhs_auth_status", nil).ok()
	before := peak()

	// An MP4 padding box after the clip brings the file to the wanted size.
	const padding = 1 << 30
	video := r.writeFile("big.mp4", append(encoding.BigEndian.AppendUint32([]byte(sandbox.Clip), padding), "free"...))
	check(b, os.Truncate(video, int64(len(sandbox.Clip))+padding))
	c.publish("大视频", args{"type": "video", "media_paths": video}).ok()
	equal(b, "bytes received", r.onlyPost("大视频").Video.Size, int64(len(sandbox.Clip))+padding)
	b.ReportMetric(peak()-before, "added-MB")
}
