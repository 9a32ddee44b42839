package model

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing/synctest"
	"time"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

// failer is a testing.T or a rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// client is the user's own front, or an API client.
type client struct {
	name    string
	policy  config.Policy
	revoked bool
}

// world is a daemon with everything around it: the site, the clients, and the user's settings and folders.
type world struct {
	t           failer
	root        string
	config      *config.Config
	daemon      *daemon
	clientStore *access.ClientStore

	user, userWithApproval, full, withApproval, readOnly *client

	// mu guards the rest, and the calls.
	mu   sync.Mutex
	site *site
	// active counts the exchanges with the site that are under way.
	active       int
	offlineUntil time.Time
	// approvalIsOn and readOnlyIsOn are what config.toml says.
	approvalIsOn, readOnlyIsOn, approvalWasEverOn bool

	calls    []*call
	callByID map[string]*call
	// open are the calls that have no result, or whose jobs have no certain outcome.
	open []*call
	// saves are the calls that have saved a draft.
	saves []*call
	// replacedBy has the state of a note before each call's change of it.
	replacedBy map[*call]content
	// backedUp are the texts that a backup has saved.
	backedUp   map[string]bool
	violations []string
}

func newWorld(t failer, defaultBudgets bool) *world {
	w := &world{
		t: t, root: must(os.MkdirTemp("", "xhs-model-")), site: newSite(),
		callByID: map[string]*call{}, replacedBy: map[*call]content{}, backedUp: map[string]bool{},
	}
	env := map[string]string{"XHS_HOME": filepath.Join(w.root, "home"), "XHS_HEADLESS": "true", "XHS_BUDGETS": "off"}
	if defaultBudgets {
		delete(env, "XHS_BUDGETS")
	}
	w.config = must(config.Load(nil, func(name string) string { return env[name] }))
	mustDo(w.config.CreateAccountDir())
	mustDo(os.Mkdir(filepath.Dir(w.picturePath(0)), 0o700))
	for i, picture := range pictures {
		mustDo(os.WriteFile(w.picturePath(i), picture, 0o600))
	}
	w.clientStore = must(access.Open(context.Background(), w.config))
	w.user = &client{name: "command line"}
	w.userWithApproval = &client{name: "assistant", policy: config.Policy{Approval: true}}
	w.full, w.withApproval, w.readOnly = w.grant("full"), w.grant("approval"), w.grant("read-only")
	w.startDaemon()
	return w
}

func (w *world) close() {
	w.daemon.stop(0)
	mustDo(w.clientStore.Close())
	mustDo(os.RemoveAll(w.root))
}

func (w *world) grant(level string) *client {
	terms := access.PermissionsOf(level)
	terms.MediaDirs = []string{must(filepath.EvalSymlinks(filepath.Dir(w.picturePath(0))))}
	granted, _, err := w.clientStore.Add(context.Background(), level, terms)
	return &client{name: level, policy: must(granted, err).Policy()}
}

// revoke revokes an API client as a command does, behind the daemon's back. The level gets a new client.
func (w *world) revoke(c **client) (revoked *client) {
	synctest.Wait()
	revoked = *c
	mustDo(w.clientStore.Revoke(context.Background(), revoked.name))
	*c = w.grant(revoked.name)
	defer w.lock()()
	revoked.revoked = true
	return revoked
}

func (w *world) setPolicy(approval, readOnly bool) {
	synctest.Wait()
	defer w.lock()()
	w.approvalIsOn, w.readOnlyIsOn, w.approvalWasEverOn = approval, readOnly, w.approvalWasEverOn || approval
	mustDo(os.WriteFile(w.config.SettingsFile(), fmt.Appendf(nil, "approval = %v\nread_only = %v\n", approval, readOnly), 0o600))
}

// decide is the user's answer to a job that waits for approval.
func (w *world) decide(c *call, approve bool) {
	w.mu.Lock()
	c.approved = approve
	w.mu.Unlock()
	if _, err := w.daemon.Writes.Decide(w.daemon.life, protocol.Decision{JobID: c.jobID(), Approve: approve}); err != nil {
		defer w.lock()()
		w.violate("%v could not be decided: %v", c, err)
	}
}

// resolve is the user's truthful verdict on a job whose outcome is unknown.
func (w *world) resolve(c *call) {
	must(w.daemon.Writes.Resolve(w.daemon.life, protocol.Resolution{JobID: c.jobID(), Done: c.received, Subject: c.made}))
}

// pass lets time pass, and then checks what must always hold.
func (w *world) pass(d time.Duration) {
	w.t.Helper()
	time.Sleep(d)
	synctest.Wait()
	w.daemon.Writes.CancelRevoked(w.daemon.life) // The daemon's upkeep does.
	synctest.Wait()
	w.checkJobs()
	defer w.lock()()
	if len(w.violations) > 0 {
		w.t.Fatalf("%s", strings.Join(w.violations, "\n"))
	}
}

// violate records a broken promise. The caller holds the lock.
func (w *world) violate(format string, args ...any) {
	w.violations = append(w.violations, fmt.Sprintf(format, args...))
}

// finish lets everything that is under way come to its end.
func (w *world) finish() {
	w.pass(3 * 24 * time.Hour)
	w.checkRevisions()
	for _, c := range w.open {
		if c.job.Status != xhs.StatusUnknown {
			w.t.Fatalf("%v is still %s", c, c.job.Status)
		}
	}
	if left, _ := os.ReadDir(w.config.JobMediaDir()); len(left) > 0 {
		w.t.Fatalf("the media of %d jobs were left behind", len(left))
	}
}

func (w *world) sentCount() (count int) {
	defer w.lock()()
	for _, c := range w.calls {
		if c.received {
			count++
		}
	}
	return count
}
