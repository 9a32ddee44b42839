//go:build soak

package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/sandbox"
)

var soakDuration = flag.Duration("soak", 10*time.Minute, "how long the soak lasts")

// soakWrite is one write, with every answer that it got.
type soakWrite struct {
	answers []result
	// timesReceived counts how often the site has applied this write.
	timesReceived func() int
}

type caller func(tool string, arguments args) result

// soak makes mixed calls until ctx ends, and returns its writes and the number of calls.
func (r *rig) soak(ctx context.Context, name string, random *rand.Rand, call caller) (writes []soakWrite, calls int) {
	notes, picture := r.site.Notes(), r.writeFile(name+".png", testPNG(1))
	write := func(tool string, arguments args, made func() int) {
		w := soakWrite{timesReceived: made}
		for range 1 + random.IntN(2) {
			w.answers = append(w.answers, call(tool, arguments))
		}
		writes = append(writes, w)
	}
	for ; ctx.Err() == nil; calls++ {
		text, note := fmt.Sprint(name, calls), notes[random.IntN(len(notes))]
		switch random.IntN(16) {
		case 0:
			write(
				"xhs_publish_content",
				args{"type": "image", "title": text, "content": "正文", "tags": "甲", "media_paths": picture},
				func() int { return len(r.postsTitled(text)) },
			)
		case 1, 2:
			write("xhs_comment_on_note", args{"feed_id": note.ID, "xsec_token": note.Token, "note": text}, func() int {
				return len(slices.DeleteFunc(r.site.PostedComments(note.ID), func(c sandbox.Comment) bool { return c.Content != text }))
			})
		case 3:
			own := r.site.AddOwnNote(sandbox.Note{Title: text})
			write("xhs_delete_note", args{"note_id": own.ID}, func() int {
				return len(slices.DeleteFunc(r.site.Deleted(), func(id string) bool { return id != own.ID }))
			})
		case 4:
			call("xhs_get_user_notes", nil)
		case 5, 6, 7:
			call("xhs_discover_feeds", nil)
		case 8, 9, 10, 11:
			if found := call("xhs_search_note", args{"keyword": text, "limit": 30}); found.get("success") == "true" {
				expectPrefix(r.t.(*testing.T), found.column("feeds", "noteCard.displayTitle"), text)
			}
		default:
			if read := call("xhs_get_note_detail", args{"feed_id": note.ID, "xsec_token": note.Token}); read.get("success") == "true" {
				read.is("detail.note.title", note.Title)
			}
		}
	}
	return writes, calls
}

func (r *rig) daemonGoroutines() float64 {
	socket, err := os.ReadFile(r.accountFile("daemon.addr"))
	check(r.t, err)
	client := http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", string(socket))
	}}}
	response, err := client.Get("http://localhost" + protocol.RouteHello)
	check(r.t, err)
	defer response.Body.Close()
	var hello protocol.Hello
	check(r.t, json.NewDecoder(response.Body).Decode(&hello))
	return float64(hello.Goroutines)
}

func TestSoak(t *testing.T) {
	commandLifetime += *soakDuration
	r := newRigWithOptions(t, sandbox.Options{Latency: 20 * time.Millisecond})
	r.saveCookies(r.site.NewSession(r.site.Account()))
	server, stdio := r.startHTTPServer(), r.connect()
	stdio.call("xhs_auth_status", nil).ok()
	daemon := r.daemonPID()
	callers := map[string]caller{
		"stdio": stdio.call,
		"http": r.connectOver(
			&mcp.StreamableClientTransport{Endpoint: "http://" + server.address + "/mcp"},
			nil,
			&mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"},
		).call,
		"sse": r.connectOver(&mcp.SSEClientTransport{Endpoint: "http://" + server.address + "/sse"}, nil, nil).call,
		"shell": func(tool string, arguments args) result {
			encoded, _ := json.Marshal(arguments)
			return r.run("call", tool, string(encoded)).has("success")
		},
	}

	ctx, stop := context.WithTimeout(t.Context(), *soakDuration)
	defer stop()
	var (
		workers sync.WaitGroup
		mu      sync.Mutex
		writes  []soakWrite
		calls   int
	)
	for name, call := range callers {
		workers.Go(func() {
			made, n := r.soak(ctx, name, rand.New(rand.NewPCG(uint64(name[1]), uint64(name[2]))), call)
			mu.Lock()
			defer mu.Unlock()
			writes, calls = append(writes, made...), calls+n
		})
	}

	faults := []sandbox.Faults{
		{}, {}, {}, {}, {Write: sandbox.WriteRefused}, {Write: sandbox.WriteDropResponse}, {Write: sandbox.WriteDropRequest},
		{WriteDelay: 2 * time.Second}, {FailUpload: 1}, {StateRemoved: true, RestlessSearch: true},
	}
	random, levels := rand.New(rand.NewPCG(1, 2)), map[string][]float64{}
	for tick, n := time.Tick(5*time.Second), 1; ctx.Err() == nil; n++ {
		<-tick
		r.site.SetFaults(faults[random.IntN(len(faults))])
		if n%9 == 0 {
			r.killBrowser()
		} else if n%13 == 0 {
			r.site.RevokeCreatorSession()
		}
		for name, level := range map[string]float64{
			"daemon goroutines": r.daemonGoroutines(), "daemon MB": r.memoryMB(daemon, "VmRSS"),
			"HTTP front MB": r.memoryMB(server.id, "VmRSS"),
		} {
			levels[name] = append(levels[name], level)
		}
	}
	r.site.SetFaults(sandbox.Faults{})
	workers.Wait()

	statuses := map[string]int{}
	for _, w := range writes {
		last := stdio.waitForJob(w.answers[len(w.answers)-1])
		status, made := last.get("status"), w.timesReceived()
		statuses[status]++
		claimed := slices.ContainsFunc(append(w.answers, last), func(answer result) bool { return answer.get("success") == "true" })
		if made > 1 || claimed && made != 1 || !claimed && status != "unknown" && made != 0 {
			t.Errorf("the site acted %d times, but the answer is %s", made, last.text)
		}
	}
	t.Logf("%d calls, %d browsers, writes %v", calls, len(r.launchedBrowserPIDs()), statuses)
	for name, samples := range levels {
		quarter := len(samples) / 4
		early, late := median(samples[quarter:2*quarter]), median(samples[3*quarter:])
		t.Logf("%s: %.0f in the second quarter, %.0f in the last", name, early, late)
		if late > 1.25*early {
			t.Errorf("%s did not level off", name)
		}
	}
	equal(t, "the daemon", r.daemonPID(), daemon)
	r.run("stop").ok()
	eventually(t, "no process is left", func() bool { return len(r.browserProcesses()) == 0 })
}
