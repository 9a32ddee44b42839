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

var crashFor = flag.Duration("crash", 30*time.Minute, "how long the crash test lasts")

// tally counts what happened, by name.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[name]++
}

// survivor is a client that starts its front again whenever that has died.
type survivor struct {
	rig     *rig
	name    string
	session *mcp.ClientSession
	front   atomic.Pointer[os.Process]
}

// call reports false if the front died under the call.
func (s *survivor) call(tool string, arguments args) (result, bool) {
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
		_ = s.front.Load().Kill()
		s.session.Close()
		s.session = nil
		return result{}, false
	}
	return parseResult(s.rig.t, answer.Content[0].(*mcp.TextContent).Text), true
}

func (s *survivor) connect() (*mcp.ClientSession, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: s.name, Version: "1"}, nil)
	command := s.rig.command("mcp")
	var transport mcp.Transport = &mcp.CommandTransport{Command: command}
	if s.name == "http" {
		command = s.rig.command("--mode", "http", "--port", "0")
		transport = &mcp.StreamableClientTransport{Endpoint: "http://" + s.rig.serveHTTP(command).address + "/mcp", MaxRetries: -1}
	}
	session, err := client.Connect(context.Background(), transport, nil)
	s.front.Store(command.Process)
	return session, err
}

// ask repeats a call until it is answered, and reports whether the first try was.
func (s *survivor) ask(tool string, arguments args) (answer result, atOnce bool) {
	for try := 0; ; try++ {
		if answer, answered := s.call(tool, arguments); answered {
			return answer, try == 0
		}
	}
}

// crashWrite is one write, and what its client was told of it.
type crashWrite struct {
	made func() int
	// done, denied and isUnknown say whether it was called a success, finally a failure, or finally unknown.
	done, denied, isUnknown bool
	last                    result
}

// write makes a write as a client would: it follows the job, approves it as the user, and sometimes calls again.
func (s *survivor) write(random *rand.Rand, seen *tally, tool string, arguments args, made func() int) crashWrite {
	w, t := crashWrite{made: made}, s.rig.t
	for again, first := true, true; again; again, first = random.IntN(3) == 0, false {
		answer, atOnce := s.ask(tool, arguments)
		id := answer.get("jobId")
		for awaited := false; id != absent && (answer.get("pending") == "true" || answer.get("jobId") == absent); {
			if answer.get("status") == "awaiting_approval" {
				if awaited {
					s.rig.asUser("y\n", "approve", id)
				} else {
					// The user takes a while, in which anything may be killed.
					<-time.After(time.Duration(random.IntN(15)) * time.Second)
					seen.add("waits for approval")
					answer, _ = s.ask("xhs_get_job", args{"job_id": id})
					// A frozen daemon says nothing of the job, so it is asked again.
					for answer.get("context.reason") == "no_answer" {
						answer, _ = s.ask("xhs_get_job", args{"job_id": id})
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
			answer, _ = s.ask("xhs_get_job", args{"job_id": id, "wait": 10})
		}
		if answer.get("kind") == "login_required" {
			t.Errorf("the login was lost: %s", answer.text)
		}
		if answer.get("context.reason") == "ledger_in_doubt" {
			t.Errorf("the database was lost: %s", answer.text)
		}
		// A failure with no job speaks only for its own call, and an earlier call may have made the write.
		w.last, w.done = answer, w.done || answer.get("success") == "true"
		w.isUnknown = answer.get("kind") == "outcome_unknown" || id == absent && (!atOnce || !first && !w.denied)
		w.denied = answer.get("success") != "true" && !w.isUnknown
		if w.denied && made() > 0 {
			t.Errorf("the site received a write that was reported as failed: %s", answer.text)
		}
	}
	return w
}

func (s *survivor) work(ctx context.Context, random *rand.Rand, seen *tally) (writes []crashWrite) {
	r := s.rig
	notes, picture := r.site.Notes(), r.write(s.name+".png", picture(1))
	for n := 0; ctx.Err() == nil; n++ {
		text, note := fmt.Sprint(s.name, n), notes[random.IntN(len(notes))]
		var w crashWrite
		switch random.IntN(4) {
		case 0:
			post := args{"type": "image", "title": text, "content": "正文", "tags": "甲", "media_paths": picture}
			w = s.write(random, seen, "xhs_publish_content", post, func() int { return len(r.posts(text)) })
		case 1:
			own := r.site.AddOwnNote(sandbox.Note{Title: text})
			w = s.write(random, seen, "xhs_delete_note", args{"note_id": own.ID}, func() int {
				return len(slices.DeleteFunc(r.site.Deleted(), func(id string) bool { return id != own.ID }))
			})
		default:
			w = s.write(random, seen, "xhs_comment_on_note", args{"feed_id": note.URL(), "note": text}, func() int {
				return len(slices.DeleteFunc(r.site.PostedComments(note.ID), func(c sandbox.Comment) bool { return c.Content != text }))
			})
		}
		writes = append(writes, w)
		<-time.After(time.Duration(random.IntN(3000)) * time.Millisecond)
	}
	return writes
}

// daemons finds this rig's daemon by its working folder, since its log cannot be written while the disk is full.
func (r *rig) daemons() (ids []int) {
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

func (r *rig) browsers() (ids []int) {
	for _, line := range r.processes() {
		if id, _ := strconv.Atoi(strings.Fields(line)[0]); strings.Contains(line, "--user-data-dir") && !strings.Contains(line, "--type=") {
			ids = append(ids, id)
		}
	}
	return ids
}

// fillDisk takes every free byte of the data folder for a while, and whatever is freed meanwhile.
func (r *rig) fillDisk(span time.Duration) {
	ballast, err := os.Create(filepath.Join(r.home, "ballast"))
	check(r.t, err)
	defer os.Remove(ballast.Name())
	defer ballast.Close()
	block := make([]byte, 1<<20)
	for end := time.Now().Add(span); time.Now().Before(end); {
		if _, err := ballast.Write(block); err != nil {
			<-time.After(20 * time.Millisecond)
		}
	}
}

// strike does one thing at random to a process or the disk, and names it.
func (r *rig) strike(random *rand.Rand, clients []*survivor) string {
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
		if front := clients[random.IntN(len(clients))].front.Load(); front != nil {
			processes = append(processes, front)
		}
	default:
		for _, id := range map[string]func() []int{"daemon": r.daemons, "browser": r.browsers}[victim]() {
			process, _ := os.FindProcess(id)
			processes = append(processes, process)
		}
	}
	signal := func(s syscall.Signal) {
		for _, process := range processes {
			_ = process.Signal(s) // It may have gone by itself.
		}
	}
	if len(processes) == 0 {
		return "nothing to strike"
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
	commandLifetime += *crashFor
	r := newRig(t)
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=300m,mode=700", "tmpfs", r.home).CombinedOutput(); err != nil {
		t.Skipf("cannot mount a small disk: %s", out)
	}
	defer exec.Command("umount", "-l", r.home).Run() //nolint:errcheck // Removing the folder then says so.
	defer r.run("stop")
	r.run("import-cookies", r.write("cookies.json", cookieFile(r.site.NewSession(r.site.Account())))).ok()

	ctx, stop := context.WithTimeout(t.Context(), *crashFor)
	defer stop()
	clients := []*survivor{
		{rig: r, name: "stdio"},
		{rig: r, name: "http"},
		{rig: r.with("XHS_APPROVAL=writes"), name: "careful"},
		{rig: r, name: "shell"},
	}
	seen, writes := &tally{counts: map[string]int{}}, make([][]crashWrite, len(clients))
	var workers sync.WaitGroup
	for i, s := range clients {
		workers.Go(func() { writes[i] = s.work(ctx, rand.New(rand.NewPCG(uint64(*seed), uint64(i))), seen) })
	}
	for random := rand.New(rand.NewPCG(uint64(*seed), 99)); ctx.Err() == nil; {
		<-time.After(time.Duration(3000+random.IntN(12000)) * time.Millisecond)
		seen.add(r.strike(random, clients[:3]))
	}
	workers.Wait()

	for _, w := range slices.Concat(writes...) {
		made := w.made()
		seen.add("writes")
		seen.add(fmt.Sprintf("writes %s, received %d times", w.last.get("status"), made))
		if made > 1 || w.done && made != 1 || w.denied && made != 0 {
			t.Errorf("the site acted %d times, but the answer is %s", made, w.last.text)
		}
	}
	r.run("status").ok("loggedIn", true)
	t.Logf("%v", seen.counts)
}
