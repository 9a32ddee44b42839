package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// callDaemon makes a call that needs the daemon and no browser.
func (r *rig) callDaemon() { r.run("jobs").ok() }

// withHome returns a copy of the rig with another data folder. That folder's daemon is stopped when the test ends.
func (r *rig) withHome(home string) *rig {
	other := r.withEnv("XHS_HOME=" + home)
	other.home = home
	r.t.Cleanup(func() { other.run("stop") })
	return other
}

func isRunning(id int) bool {
	state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(id)).Output()
	return len(state) > 0 && state[0] != 'Z'
}

func TestDaemonServesOnlyItsOwnFolder(t *testing.T) {
	t.Parallel()
	for name, folder := range map[string]string{"a short path": "home", "a path too long for a socket": strings.Repeat("很长的名字 ", 12) + "x"} {
		outer := newRig(t)
		start := func() (*rig, int) {
			short, err := os.MkdirTemp("", "xhs-")
			check(outer.t, err)
			outer.t.Cleanup(func() { os.RemoveAll(short) })
			r := outer.withHome(filepath.Join(short, folder))
			r.callDaemon()
			return r, r.daemonPID()
		}
		outer.step(name+", copied", func(t *testing.T) {
			r, original := start()
			copied := r.withHome(r.home + "-copy")
			check(t, exec.Command("cp", "-a", r.home, copied.home).Run())
			copied.run("stop").ok("stopped", false)
			copied.callDaemon()
			equal(t, "the copy has the original's daemon", copied.daemonPID() == original, false)
			r.callDaemon()
			equal(t, "the original's daemon", r.daemonPID(), original)
		})
		outer.step(name+", deleted and used again", func(t *testing.T) {
			r, old := start()
			check(t, os.RemoveAll(r.home))
			r.callDaemon()
			eventually(t, "the old daemon has gone", func() bool { return !isRunning(old) })
			r.run("stop").ok("stopped", true)
		})
		outer.step(name+", with its socket cleaned away", func(t *testing.T) {
			r, id := start()
			removeSocket := func() {
				socket, err := os.ReadFile(r.accountFile("daemon.addr"))
				check(t, err)
				check(t, os.Remove(string(socket)))
			}
			removeSocket()
			r.callDaemon()
			equal(t, "the daemon", r.daemonPID(), id)
			removeSocket()
			r.run("stop").ok("stopped", true)
		})
	}
}

func TestADaemonThatRunsForWeeks(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.step("keeps its log short", func(t *testing.T) {
		r.callDaemon()
		id := r.daemonPID()
		check(t, os.Truncate(r.accountFile("daemon.log"), 5<<20))
		eventually(t, "the log is short again", func() bool {
			log, _ := os.ReadFile(r.accountFile("daemon.log"))
			return len(log) < 1000 && bytes.Contains(log, []byte("pid="))
		})
		equal(t, "the daemon that it names", r.daemonPID(), id)
		r.run("stop").ok("stopped", true)
	})
	r.step("is started from the program that is now at a front end's path", func(t *testing.T) {
		installed := r.path("xhs-mcp")
		check(t, exec.Command("cp", binary, installed).Run())
		front := r.command("mcp")
		front.Path, front.Args[0] = installed, installed
		c := r.connectOver(&mcp.CommandTransport{Command: front}, nil, nil)
		check(t, os.Rename(installed, installed+".old"))
		check(t, os.Remove(installed+".old"))
		check(t, os.Symlink(binary, installed))
		c.call("xhs_get_job", nil).ok()
	})
}

func TestHTTPServerLeavesABusyDaemonRunning(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t, "XHS_APPROVAL=writes")
	s := r.startHTTPServer()
	c := r.connectOver(&mcp.StreamableClientTransport{Endpoint: "http://" + s.address + "/mcp"}, nil, nil)
	job := c.call("xhs_publish_content", r.postArgs("等待", nil)).is("status", "awaiting_approval")
	id := r.daemonPID()
	check(t, s.terminate())
	r.run("jobs", job.get("jobId")).is("status", "awaiting_approval")
	equal(t, "the daemon", r.daemonPID(), id)
}
