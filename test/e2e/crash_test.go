//go:build crash && linux

package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/sandbox"
)

var crashDuration = flag.Duration("crash", 30*time.Minute, "how long the crash test lasts")

// eventCounter counts what happened, by name.
type eventCounter struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *eventCounter) add(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[name]++
}

// reconnectingClient is a client that restarts its front end (the MCP server process) whenever that process dies.
type reconnectingClient struct {
	rig      *rig
	name     string
	session  *mcp.ClientSession
	frontEnd atomic.Pointer[os.Process]
}

// call reports false if the front end died during the call.
func (s *reconnectingClient) call(tool string, arguments args) (result, bool) {
	if s.name == "shell" {
		encoded, _ := json.Marshal(arguments)
		out := s.rig.run("call", tool, string(encoded))
		return out.result, out.get("success") != absent
	}
	var err error
	if s.session == nil {
		s.session, err = s.connect()
	}
	if err != nil {
		return result{}, false
	}
	answer, err := s.session.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		_ = s.frontEnd.Load().Kill()
		s.session.Close()
		s.session = nil
		return result{}, false
	}
	return parseResult(s.rig.t, answer.Content[0].(*mcp.TextContent).Text), true
}

func (s *reconnectingClient) connect() (*mcp.ClientSession, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: s.name, Version: "1"}, nil)
	command := s.rig.command("mcp")
	var transport mcp.Transport = &mcp.CommandTransport{Command: command}
	if s.name == "http" {
		command = s.rig.command("--mode", "http", "--port", "0")
		transport = &mcp.StreamableClientTransport{Endpoint: "http://" + s.rig.serveHTTP(command).address + "/mcp", MaxRetries: -1}
	}
	session, err := client.Connect(context.Background(), transport, nil)
	s.frontEnd.Store(command.Process)
	return session, err
}

// callUntilAnswered repeats a call until it gets an answer. atOnce reports whether the first try got one.
func (s *reconnectingClient) callUntilAnswered(tool string, arguments args) (answer result, atOnce bool) {
	for try := 0; ; try++ {
		if answer, answered := s.call(tool, arguments); answered {
			return answer, try == 0
		}
	}
}

// crashWrite is one write, and what its client was told of it.
type crashWrite struct {
	timesReceived func() int
	// reportedDone is set if any answer was a success. reportedFailed and reportedUnknown describe the last answer.
	reportedDone, reportedFailed, reportedUnknown bool
	last                                          result
}

// write makes a write as a client would: it follows the job, approves it as the user, and sometimes calls again.
func (s *reconnectingClient) write(random *rand.Rand, events *eventCounter, tool string, arguments args, made func() int) crashWrite {
	w, t := crashWrite{timesReceived: made}, s.rig.t
	for again, first := true, true; again; again, first = random.IntN(3) == 0, false {
		answer, atOnce := s.callUntilAnswered(tool, arguments)
		id := answer.get("jobId")
		for awaited := false; id != absent && (answer.get("pending") == "true" || answer.get("jobId") == absent); {
			if answer.get("status") == "awaiting_approval" {
				if awaited {
					s.rig.runInTerminal("y\n", "approve", id)
				} else {
					// The user takes a while to approve. Any process may be killed in that time.
					<-time.After(time.Duration(random.IntN(15)) * time.Second)
					events.add("waits for approval")
					answer, _ = s.callUntilAnswered("xhs_get_job", args{"job_id": id})
					// A frozen daemon does not answer, so the call is repeated.
					for answer.get("context.reason") == "no_answer" {
						answer, _ = s.callUntilAnswered("xhs_get_job", args{"job_id": id})
					}
					awaited = true
					if answer.get("jobId") != absent && answer.get("status") != "awaiting_approval" {
						t.Errorf("an approval was lost: %s", answer.text)
					}
					continue
				}
			} else if answer.get("jobId") == absent {
				<-time.After(time.Second) // No daemon can start while the disk is full.
			}
			answer, _ = s.callUntilAnswered("xhs_get_job", args{"job_id": id, "wait": 10})
		}
		if answer.get("kind") == "login_required" {
			t.Errorf("the login was lost: %s", answer.text)
		}
		if answer.get("context.reason") == "ledger_in_doubt" {
			t.Errorf("the database was lost: %s", answer.text)
		}
		// A failure without a job describes only that call. An earlier call may have made the write.
		w.last, w.reportedDone = answer, w.reportedDone || answer.get("success") == "true"
		w.reportedUnknown = answer.get("kind") == "outcome_unknown" || id == absent && (!atOnce || !first && !w.reportedFailed)
		w.reportedFailed = answer.get("success") != "true" && !w.reportedUnknown
		if w.reportedFailed && made() > 0 {
			t.Errorf("the site received a write that was reported as failed: %s", answer.text)
		}
	}
	return w
}

func (s *reconnectingClient) work(ctx context.Context, random *rand.Rand, events *eventCounter) (writes []crashWrite) {
	r := s.rig
	notes, picture := r.site.Notes(), r.writeFile(s.name+".png", testPNG(1))
	for n := 0; ctx.Err() == nil; n++ {
		text, note := fmt.Sprint(s.name, n), notes[random.IntN(len(notes))]
		var w crashWrite
		switch random.IntN(4) {
		case 0:
			post := args{"type": "image", "title": text, "content": "正文", "tags": "甲", "media_paths": picture}
			w = s.write(random, events, "xhs_publish_content", post, func() int { return len(r.postsTitled(text)) })
		case 1:
			own := r.site.AddOwnNote(sandbox.Note{Title: text})
			w = s.write(random, events, "xhs_delete_note", args{"note_id": own.ID}, func() int {
				return len(slices.DeleteFunc(r.site.Deleted(), func(id string) bool { return id != own.ID }))
			})
		default:
			w = s.write(random, events, "xhs_comment_on_note", args{"feed_id": note.URL(), "note": text}, func() int {
				return len(slices.DeleteFunc(r.site.PostedComments(note.ID), func(c sandbox.Comment) bool { return c.Content != text }))
			})
		}
		writes = append(writes, w)
		<-time.After(time.Duration(random.IntN(3000)) * time.Millisecond)
	}
	return writes
}

// daemonPIDs finds this rig's daemon by its working folder, since its log cannot be written while the disk is full.
func (r *rig) daemonPIDs() (ids []int) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		dir, _ := os.Readlink(folder + "/cwd")
		words, _ := os.ReadFile(folder + "/cmdline")
		if id, _ := strconv.Atoi(filepath.Base(folder)); dir == r.accountFile("") && strings.Contains(string(words), "\x00daemon\x00") {
			ids = append(ids, id)
		}
	}
	return ids
}

func (r *rig) browserPIDs() (ids []int) {
	for _, line := range r.browserProcesses() {
		if id, _ := strconv.Atoi(strings.Fields(line)[0]); strings.Contains(line, "--user-data-dir") && !strings.Contains(line, "--type=") {
			ids = append(ids, id)
		}
	}
	return ids
}

// fillDisk keeps the data folder's disk full for the given time. It also fills any space that is freed meanwhile.
func (r *rig) fillDisk(span time.Duration) {
	filler, err := os.Create(filepath.Join(r.home, "ballast"))
	check(r.t, err)
	defer os.Remove(filler.Name())
	defer filler.Close()
	block := make([]byte, 1<<20)
	for end := time.Now().Add(span); time.Now().Before(end); {
		if _, err := filler.Write(block); err != nil {
			<-time.After(20 * time.Millisecond)
		}
	}
}

// injectRandomFault kills or freezes a process, or fills the disk. It returns a description of what it did.
func (r *rig) injectRandomFault(random *rand.Rand, clients []*reconnectingClient) string {
	victim := []string{"daemon", "daemon", "browser", "front", "tabs", "disk"}[random.IntN(6)]
	span := time.Duration(2+random.IntN(10)) * time.Second
	if random.IntN(12) == 0 {
		span = time.Minute
	}
	var processes []*os.Process
	switch victim {
	case "disk":
		r.fillDisk(min(span, 12*time.Second))
		return "disk full"
	case "tabs":
		r.crashTabs()
		return "tabs killed"
	case "front":
		if front := clients[random.IntN(len(clients))].frontEnd.Load(); front != nil {
			processes = append(processes, front)
		}
	default:
		for _, id := range map[string]func() []int{"daemon": r.daemonPIDs, "browser": r.browserPIDs}[victim]() {
			process, _ := os.FindProcess(id)
			processes = append(processes, process)
		}
	}
	signal := func(s syscall.Signal) {
		for _, process := range processes {
			_ = process.Signal(s) // The process may have exited already.
		}
	}
	if len(processes) == 0 {
		return "no process to signal"
	} else if random.IntN(2) == 0 {
		signal(syscall.SIGKILL)
		return victim + " killed"
	}
	signal(syscall.SIGSTOP)
	<-time.After(span)
	signal(syscall.SIGCONT)
	return victim + " frozen"
}

// TestCrashes needs root, to give the data folder a small disk of its own.
func TestCrashes(t *testing.T) {
	commandLifetime += *crashDuration
	r := newRig(t)
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=300m,mode=700", "tmpfs", r.home).CombinedOutput(); err != nil {
		t.Skipf("cannot mount a small disk: %s", out)
	}
	defer exec.Command("umount", "-l", r.home).Run() //nolint:errcheck // If this fails, removing the folder reports an error.
	defer r.run("stop")
	r.run("import-cookies", r.writeFile("cookies.json", cookieFile(r.site.NewSession(r.site.Account())))).ok()

	ctx, stop := context.WithTimeout(t.Context(), *crashDuration)
	defer stop()
	clients := []*reconnectingClient{
		{rig: r, name: "stdio"},
		{rig: r, name: "http"},
		{rig: r.withEnv("XHS_APPROVAL=writes"), name: "careful"},
		{rig: r, name: "shell"},
	}
	events, writes := &eventCounter{counts: map[string]int{}}, make([][]crashWrite, len(clients))
	var workers sync.WaitGroup
	for i, s := range clients {
		workers.Go(func() { writes[i] = s.work(ctx, rand.New(rand.NewPCG(uint64(*seed), uint64(i))), events) })
	}
	for random := rand.New(rand.NewPCG(uint64(*seed), 99)); ctx.Err() == nil; {
		<-time.After(time.Duration(3000+random.IntN(12000)) * time.Millisecond)
		events.add(r.injectRandomFault(random, clients[:3]))
	}
	workers.Wait()

	for _, w := range slices.Concat(writes...) {
		made := w.timesReceived()
		events.add("writes")
		events.add(fmt.Sprintf("writes %s, received %d times", w.last.get("status"), made))
		if made > 1 || w.reportedDone && made != 1 || w.reportedFailed && made != 0 {
			t.Errorf("the site acted %d times, but the answer is %s", made, w.last.text)
		}
	}
	r.run("status").ok("loggedIn", true)
	t.Logf("%v", events.counts)
}
