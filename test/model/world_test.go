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

// client is one of the user's own front ends (the command line or an MCP server), or an API client.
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
	// loggedIn is the login state with which each daemon starts.
	loggedIn bool

	user, userWithApproval, full, withApproval, readOnly *client

	// mu guards the fields below, and the fields of each call.
	mu   sync.Mutex
	site *site
	// exchangesInFlight counts the exchanges with the site that are in progress.
	exchangesInFlight int
	offlineUntil      time.Time
	// approvalIsOn and readOnlyIsOn are what config.toml says.
	approvalIsOn, readOnlyIsOn, approvalWasEverOn bool

	calls    []*call
	callByID map[string]*call
	// openCalls are the calls that have no result, or whose jobs have no certain outcome.
	openCalls []*call
	// saves are the calls that have saved a draft.
	saves []*call
	// contentBefore maps each call that changed a note to the note's content before that change.
	contentBefore map[*call]content
	// backedUp holds the texts that a backup has saved.
	backedUp   map[string]bool
	violations []string
}

func newWorld(t failer, defaultBudgets bool) *world {
	w := &world{
		t: t, root: must(os.MkdirTemp("", "xhs-model-")), site: newSite(), loggedIn: true,
		callByID: map[string]*call{}, contentBefore: map[*call]content{}, backedUp: map[string]bool{},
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
	w.full, w.withApproval, w.readOnly = w.addAPIClient("full"), w.addAPIClient("approval"), w.addAPIClient("read-only")
	w.startDaemon()
	return w
}

func (w *world) close() {
	w.daemon.stop(0)
	mustDo(w.clientStore.Close())
	mustDo(os.RemoveAll(w.root))
}

func (w *world) addAPIClient(level string) *client {
	terms := access.PermissionsOf(level)
	terms.MediaDirs = []string{must(filepath.EvalSymlinks(filepath.Dir(w.picturePath(0))))}
	granted, _, err := w.clientStore.Add(context.Background(), level, terms)
	return &client{name: level, policy: must(granted, err).Policy()}
}

// revoke revokes an API client in the store without telling the daemon, as the command does. It replaces *c with a new client.
func (w *world) revoke(c **client) (revoked *client) {
	synctest.Wait()
	revoked = *c
	mustDo(w.clientStore.Revoke(context.Background(), revoked.name))
	*c = w.addAPIClient(revoked.name)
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

// decide approves or rejects a waiting job, as the user.
func (w *world) decide(c *call, approve bool) {
	w.mu.Lock()
	c.approved = approve
	w.mu.Unlock()
	if _, err := w.daemon.Writes.Decide(w.daemon.ctx, protocol.Decision{JobID: c.jobID(), Approve: approve}); err != nil {
		defer w.lock()()
		w.addViolation("%v could not be decided: %v", c, err)
	}
}

// resolve tells the daemon, as the user, what really happened to a job whose outcome is unknown.
func (w *world) resolve(c *call) {
	must(w.daemon.Writes.Resolve(w.daemon.ctx, protocol.Resolution{JobID: c.jobID(), Done: c.received, Subject: c.createdID}))
}

// confirmWithoutID is like resolve, but the user does not give the id of what the job created.
func (w *world) confirmWithoutID(c *call) {
	w.mu.Lock()
	c.isConfirmedWithoutID = c.received
	w.mu.Unlock()
	must(w.daemon.Writes.Resolve(w.daemon.ctx, protocol.Resolution{JobID: c.jobID(), Done: c.received, MayLackSubject: true}))
}

// advance moves the fake clock forward, and then checks the invariants.
func (w *world) advance(d time.Duration) {
	w.t.Helper()
	time.Sleep(d)
	synctest.Wait()
	w.daemon.Writes.CancelRevoked(w.daemon.ctx) // A real daemon does this periodically.
	synctest.Wait()
	w.checkJobs()
	w.checkPostBudget()
	defer w.lock()()
	if len(w.violations) > 0 {
		w.t.Fatalf("%s", strings.Join(w.violations, "\n"))
	}
}

// addViolation records a broken invariant. The caller holds the lock.
func (w *world) addViolation(format string, args ...any) {
	w.violations = append(w.violations, fmt.Sprintf(format, args...))
}

// finish lets all work in progress end, and then runs the final checks.
func (w *world) finish() {
	w.advance(3 * 24 * time.Hour)
	w.checkRevisions()
	for _, c := range w.openCalls {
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
