//go:build bench

package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var program = flag.String("program", "", "another build for BenchmarkInterfaces and BenchmarkUploads to measure")

// cpuOf returns the processor time that running processes have used. It needs Linux.
func cpuOf(ids ...int) (total time.Duration) {
	for _, id := range ids {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", id))
		for _, path := range threads {
			var used time.Duration
			text, _ := os.ReadFile(path)
			_, _ = fmt.Sscan(string(text), &used) // A thread that has just ended counts as 0.
			total += used
		}
	}
	return total
}

// interfaceBench calls one daemon through every interface that a client can use.
type interfaceBench struct {
	*rig
	server      *httpServer
	token       string
	stdio, http *client
	// running has the ids of the daemon and of both servers.
	running []int
	// commandsCPU is the processor time of the commands that have ended.
	commandsCPU time.Duration
}

func newInterfaceBench(b *testing.B) *interfaceBench {
	if built := binary; *program != "" {
		binary = *program
		b.Cleanup(func() { binary = built })
	}
	r := newLoggedInRig(b)
	i := &interfaceBench{
		rig:    r,
		token:  r.runInTerminal("", "access", "add", "bench", "--full").ok().get("token"),
		server: r.startHTTPServer(),
	}
	front := r.command("mcp")
	i.stdio = r.connectOver(&mcp.CommandTransport{Command: front}, nil, nil)
	i.http = r.connectOver(&mcp.StreamableClientTransport{Endpoint: "http://" + i.server.address + "/mcp"}, nil, nil)
	i.stdio.call("xhs_auth_status", nil).ok()
	i.running = []int{r.daemonPID(), front.Process.Pid, i.server.id}
	return i
}

// cpu returns the median processor time that xhs-mcp's own processes spend on something, after a round to warm up.
func (i *interfaceBench) cpu(rounds int, do func()) time.Duration {
	var used []time.Duration
	for range rounds + 1 {
		before := cpuOf(i.running...) + i.commandsCPU
		do()
		used = append(used, cpuOf(i.running...)+i.commandsCPU-before)
	}
	return median(used[1:])
}

func (i *interfaceBench) post(path, contentType string, body []byte) {
	request, err := http.NewRequestWithContext(i.t.Context(), http.MethodPost, "http://"+i.server.address+path, bytes.NewReader(body))
	check(i.t, err)
	request.Header = http.Header{"Content-Type": {contentType}, "Authorization": {"Bearer " + i.token}}
	response, err := http.DefaultClient.Do(request)
	check(i.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(i.t, err)
	parseResult(i.t, string(text)).ok()
}

// callers returns a function for each interface that makes the same call.
func (i *interfaceBench) callers(tool string, arguments args) map[string]func() {
	body, err := json.Marshal(arguments)
	check(i.t, err)
	return map[string]func(){
		"stdio": func() { i.stdio.call(tool, arguments).ok() },
		"http":  func() { i.http.call(tool, arguments).ok() },
		"route": func() { i.post("/tools/"+tool, "application/json", body) },
		"call": func() {
			command := i.command("call", tool, "-")
			command.Stdin = bytes.NewReader(body)
			i.runCommand(command).ok()
			i.commandsCPU += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
		},
	}
}

// noisePNG returns a PNG of about the given size.
func noisePNG(size int) []byte {
	canvas := image.NewGray(image.Rect(0, 0, 2000, size/2000))
	_, _ = rand.NewChaCha8([32]byte{}).Read(canvas.Pix)
	var file bytes.Buffer
	_ = png.Encode(&file, canvas)
	return file.Bytes()
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// BenchmarkInterfaces reports the CPU time of each feature through each interface, not counting the browser.
// The ratio compares the most expensive server interface with the cheapest.
func BenchmarkInterfaces(b *testing.B) {
	i := newInterfaceBench(b)
	const sentence = "风从河面上吹过来，带着一点咖啡的香气。"
	inline := func(file []byte) args {
		return args{
			"title":       "周末",
			"content":     "晴",
			"media_paths": []string{"data:image/png;base64," + base64.StdEncoding.EncodeToString(file)},
		}
	}
	cards := func(n int) string { return strings.Repeat(strings.Repeat(sentence, 8)+"\n\n---\n\n", n-1) + sentence }
	search, profile := args{"keyword": "咖啡", "limit": 60, "max_age": 3600}, args{"user_id": i.site.Authors()[0].URL(), "max_age": 3600}
	for n := range 200 {
		i.stdio.call(saveDraft, args{"title": fmt.Sprint("第", n), "content": sentence, "planned_at": time.Now().Format(time.DateOnly)}).ok()
	}
	i.stdio.call(analyticsTool, nil).ok()
	i.stdio.call(analyticsTool, args{"report": "notes", "limit": 100}).ok()

	for _, feature := range []struct {
		name, tool string
		arguments  args
	}{
		{"jobs", "xhs_get_job", args{}},
		{"saved-search", "xhs_search_note", search},
		{"saved-profile", "xhs_get_user_profile", profile},
		{"library", "xhs_search_library", args{"query": "咖啡", "limit": 100}},
		{"insights", analyticsTool, args{"report": "insights"}},
		{"week", analyticsTool, args{"report": "week"}},
		{"draft-short", saveDraft, args{"title": "短", "content": sentence}},
		{"draft-long", saveDraft, args{"title": "长", "markdown": cards(17)}},
		{"check-100KB", "xhs_check_post", inline(noisePNG(100_000))},
		{"check-10MB", "xhs_check_post", inline(noisePNG(7_500_000))},
		{"cards-1", "xhs_render_cards", args{"markdown": cards(1)}},
		{"cards-18", "xhs_render_cards", args{"markdown": cards(18)}},
	} {
		b.Run(feature.name, func(b *testing.B) {
			i.t = b
			var servers []time.Duration
			for name, call := range i.callers(feature.tool, feature.arguments) {
				used := i.cpu(3, call)
				b.ReportMetric(milliseconds(used), name+"-ms")
				if name != "call" {
					servers = append(servers, used)
				}
			}
			b.ReportMetric(float64(slices.Max(servers))/float64(slices.Min(servers)), "ratio")
			b.ReportMetric(0, "ns/op")
		})
	}
	b.Run("console", func(b *testing.B) {
		i.t = b
		v := i.openConsole()
		for _, page := range []string{"drafts", "inbox", "history", "insights", "library"} {
			b.ReportMetric(milliseconds(i.cpu(5, func() { v.do(chromedp.Navigate(v.home + "/" + page)) })), page+"-ms")
		}
		b.ReportMetric(0, "ns/op")
	})
	i.t = b
}

// BenchmarkUploads compares the CPU time of a client's small uploads 901 to 1,000 with that of its first 100.
func BenchmarkUploads(b *testing.B) {
	i, photo := newInterfaceBench(b), testPNG(1)
	var hundreds []time.Duration
	for range 10 {
		before := cpuOf(i.server.id)
		for range 100 {
			i.post("/files", "image/png", photo)
		}
		hundreds = append(hundreds, cpuOf(i.server.id)-before)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(hundreds[0]), "first-ms")
	b.ReportMetric(milliseconds(hundreds[9]), "tenth-ms")
	b.ReportMetric(float64(hundreds[9])/float64(hundreds[0]), "ratio")
}
