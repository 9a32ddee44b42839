//go:build faults && unix

package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/sandbox"
)

// runFaultCase makes a write with a fault injected, and then repeats the same write without the fault.
// allowed lists the statuses that the first attempt may end in, separated by spaces.
func (k writeKind) runFaultCase(c *client, name string, allowed string, injectFault func()) {
	r := c.rig
	r.step(name, func(t *testing.T) {
		arguments, before := k.arguments(r, name), k.effects(r)
		injectFault()
		first := c.callAndWait(k.tool, arguments)
		r.site.SetFaults(sandbox.Faults{})
		r.site.SetBeforeHook(nil)
		r.site.SetAfterHook(nil)
		agree := func(answer result) {
			t.Helper()
			switch status, made := answer.get("status"), k.effects(r)-before; {
			case made > 1, status == "done" && made != 1, status != "done" && status != "unknown" && made != 0:
				t.Errorf("the site acted %d times, but the answer is %s", made, answer.text)
			}
		}
		status := first.get("status")
		if !strings.Contains(allowed, status) {
			t.Errorf("the status is not one of %q: %s", allowed, first.text)
		}
		agree(first)

		acted := k.effects(r) > before
		retry := c.callAndWait(k.tool, arguments)
		agree(retry)
		switch {
		case catalogue.Lookup(k.tool).Effect.Idempotent:
			retry.ok("changed", !acted)
			retry = c.call("xhs_get_job", args{"job_id": first.get("jobId")})
		case status == "done" || status == "unknown":
			retry.is("repeated", true, "jobId", first.get("jobId"))
		default:
			retry.ok("repeated", absent)
		}
		if retry.get("status") == "unknown" && k.effects(r) > before {
			eventually(t, "the write is found on the site", func() bool {
				return c.call("xhs_get_job", args{"job_id": retry.get("jobId")}).get("status") == "done"
			})
		} else if retry.get("status") == "unknown" {
			// Resolve the job, or the daemon's later checks for it would load pages during the next case.
			r.runInTerminal("", "resolve", retry.get("jobId"), "--not-sent").ok()
		}
		equal(t, "presses in a dialog", r.site.DialogPresses(), 0)
	})
}

// writeVariants are writes of the kinds in writeKinds that take a different path through the site.
var writeVariants = map[xhs.Action]writeKind{
	"article": {
		catalogue.PublishTool,
		func(_ *rig, caseName string) args {
			return args{"type": "article", "markdown": "# 故障" + hashOf([]byte(caseName))[:8] + "\n\n正文"}
		},
		writeKinds["post"].effects, []string{"POST /web_api/sns/v2/note"},
	},
	"post with a mention": {
		catalogue.PublishTool,
		func(r *rig, caseName string) args {
			_, user := sandbox.Namesakes()
			return r.postArgs("故障"+hashOf([]byte(caseName))[:8], args{"content": "谢谢@" + user.Nickname, "mentions": []string{user.UserID}})
		},
		writeKinds["post"].effects, []string{"POST /web_api/sns/v2/note"},
	},
	"comment with a mention": {
		"xhs_comment_on_note",
		func(r *rig, caseName string) args {
			_, user := sandbox.Namesakes()
			return args{"feed_id": r.nextNote().URL(), "note": "看@" + user.Nickname + "，" + caseName, "mentions": []string{user.UserID}}
		},
		(*rig).commentsPosted, []string{"POST /comment/post"},
	},
	"edit of the collection": {
		"xhs_edit_note",
		func(r *rig, _ string) args {
			return args{"note_id": r.site.AddOwnNote(sandbox.Note{Title: "待收", Desc: "正文"}).ID, "collection": sandbox.Collections()[1]}
		},
		writeKinds["edit"].effects, []string{"PUT /note/update"},
	},
	"unfollow": {
		"xhs_follow",
		func(r *rig, _ string) args {
			user := r.site.Authors()[0]
			r.site.Follow(user.UserID)
			return args{"user_id": user.URL(), "undo": true}
		},
		func(r *rig) int { return -len(r.site.Following()) }, []string{"POST /user/unfollow"},
	},
}

// A job creates the collection before it sends the note. If creating the collection fails, no note is sent.
func TestFaultCreatingACollection(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site := r.connect(), r.site
	const create = "/collection/pc/create"
	failing := func(write sandbox.WriteFault) func() {
		return func() {
			site.SetFaults(sandbox.Faults{Write: write})
			site.SetAfterHook(onFirstRequest("POST", create, func() { site.SetFaults(sandbox.Faults{}) }))
		}
	}
	for _, test := range []struct {
		name, status string
		isCreated    bool
		injectFault  func()
	}{
		{"拒绝", "failed", false, failing(sandbox.WriteRefused)},
		{"回复丢失", "done", true, failing(sandbox.WriteDropResponse)},
		{"请求丢失", "failed", false, failing(sandbox.WriteDropRequest)},
		{"进程被杀", "failed", true, func() { site.SetAfterHook(onFirstRequest("POST", create, r.killDaemon)) }},
		{"名字不对", "failed", false, func() { site.SetFaults(sandbox.Faults{WrongCollection: true}) }},
	} {
		r.step(test.name, func(t *testing.T) {
			extra, before := args{"collection": test.name, "create_collection": true}, len(site.AddedCollections())
			test.injectFault()
			first := c.publish(test.name, extra)
			contains(t, "status", strings.Replace(first.get("status"), "refused", "failed", 1), test.status)
			equal(t, "created", len(site.AddedCollections()) > before, test.isCreated)
			equal(t, "posted", len(r.postsTitled(test.name)) > 0, test.status == "done")

			site.SetFaults(sandbox.Faults{})
			site.SetAfterHook(nil)
			c.publish(test.name, extra).ok()
			equal(t, "collections", fmt.Sprint(site.AddedCollections()[before:]), "["+test.name+"]")
			equal(t, "the note's collection", r.onlyPost(test.name).Collection, test.name)
		})
	}
}

// The site sends a note's collection in a separate response, which may arrive after the note.
func TestFaultALostEditIsFoundWhenTheSettingsLoadSlowly(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	r.site.SetFaults(sandbox.Faults{Write: sandbox.WriteDropResponse})
	r.site.SetBeforeHook(func(request sandbox.Request) {
		if strings.HasSuffix(request.Path, "/note/business_bind") {
			time.Sleep(time.Second)
		}
	})
	edit := writeVariants["edit of the collection"]
	r.connect().callAndWait(edit.tool, edit.arguments(r, "")).ok("status", "done")
}

func TestFaultMatrix(t *testing.T) {
	t.Parallel()
	kinds := maps.Clone(writeKinds)
	maps.Copy(kinds, writeVariants)
	for kind, k := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			r := newLoggedInRig(t)
			c, site := r.connect(), r.site
			with := func(faults sandbox.Faults) func() { return func() { site.SetFaults(faults) } }
			at := func(step string, do func()) func(sandbox.Request) {
				method, path, _ := strings.Cut(step, " ")
				return onFirstRequest(method, path, do)
			}
			press := k.steps[len(k.steps)-1]

			k.runFaultCase(c, "refused with HTTP 200", "refused", with(sandbox.Faults{Write: sandbox.WriteRefused}))
			// A new note is listed late, so the daemon's first check may miss it.
			found := "done"
			if k.tool == catalogue.PublishTool {
				found = "done unknown"
			}
			k.runFaultCase(c, "accepted with the reply dropped", found, with(sandbox.Faults{Write: sandbox.WriteDropResponse}))
			k.runFaultCase(c, "lost on the way", "unknown", with(sandbox.Faults{Write: sandbox.WriteDropRequest}))
			k.runFaultCase(c, "daemon killed after the site acted", "done unknown", func() { site.SetAfterHook(at(press, r.killDaemon)) })
			if kind == "post" || kind == "comment" || kind == "delete" {
				k.runFaultCase(c, "a slow reply", "done", with(sandbox.Faults{WriteDelay: 3 * time.Second}))
				k.runFaultCase(c, "an unknown dialog", "failed", with(sandbox.Faults{UnknownDialog: true}))
			}
			if kind == "post" || kind == "delete" {
				k.runFaultCase(c, "the creator session revoked beforehand", "done", site.RevokeCreatorSession)
				k.runFaultCase(
					c,
					"the creator session revoked at the press",
					"done refused",
					func() { site.SetBeforeHook(at(press, site.RevokeCreatorSession)) },
				)
			}
			if kind != "post" {
				return // All kinds share the code that records and submits a write, so only one kind is killed at every step.
			}
			k.runFaultCase(c, "a failed upload", "failed", with(sandbox.Faults{FailUpload: 1}))
			kills := map[string]func(){"tab": r.crashTabs, "browser": r.killBrowser, "daemon": r.killDaemon}
			for _, victim := range slices.Sorted(maps.Keys(kills)) {
				for _, step := range k.steps {
					allowed := "failed"
					if step == press {
						allowed = "done unknown"
					}
					k.runFaultCase(
						c,
						fmt.Sprintf("%s killed at %s", victim, step),
						allowed,
						func() { site.SetBeforeHook(at(step, kills[victim])) },
					)
				}
				if victim != "daemon" {
					k.runFaultCase(
						c,
						victim+" killed after the site acted",
						"done unknown",
						func() { site.SetAfterHook(at(press, kills[victim])) },
					)
				}
			}
		})
	}
}

func TestFaultSlowerThanTheClient(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c := r.connect()
	_, release := r.blockRequest("PUT", "")
	first := c.call("xhs_publish_content", r.postArgs("很慢", nil)).is("success", false, "pending", true, "status", "running")
	time.AfterFunc(2*time.Second, release)
	c.publish("很慢", nil).ok("repeated", true, "jobId", first.get("jobId"))
	r.onlyPost("很慢")
}

func TestFaultMissingControls(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c := r.connect()
	for control, extra := range map[sandbox.Control]args{
		sandbox.ControlVisibility:  {"visibility": "private"},
		sandbox.ControlSchedule:    {"schedule_at": tomorrowEvening().Format(time.RFC3339)},
		sandbox.ControlDeclaration: {"declaration": "ad"},
		sandbox.ControlOriginal:    {"original": true},
		sandbox.ControlCollection:  {"collection": sandbox.Collections()[0]},
		sandbox.ControlGoods:       {"products": sandbox.Goods()[:1]},
		sandbox.ControlPlace:       {"location": sandbox.UniquePlace},
		sandbox.ControlCover:       {"type": "video", "media_paths": r.writeFile("clip.mp4", []byte(sandbox.Clip)), "cover": "one.png"},
	} {
		r.step(string(control), func(t *testing.T) {
			r.site.SetFaults(sandbox.Faults{Missing: []sandbox.Control{control}})
			c.publish("缺控件", extra).fails("site_changed", "setting the").is("status", "failed")
			equal(t, "create requests", r.createRequests(), 0)
		})
	}
}

func TestFaultMachineInAnotherZone(t *testing.T) {
	t.Parallel()
	due := tomorrowEvening()
	for _, zone := range []string{"UTC", "America/Los_Angeles", "Asia/Shanghai"} {
		t.Run(zone, func(t *testing.T) {
			r := newLoggedInRig(t, "TZ="+zone)
			c := r.connect()
			for _, spelling := range []string{due.UTC().Format(time.RFC3339), due.Format(time.RFC3339), due.Format("2006-01-02 15:04")} {
				c.publish("定时", args{"schedule_at": spelling}).ok("scheduledAt", due.Format(time.RFC3339))
			}
			equal(t, "the time", r.onlyPost("定时").PostTime.Unix(), due.Unix())
		})
	}
}

func TestFaultFrozenDaemon(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c := r.connect()
	signal := func(s syscall.Signal) { _ = syscall.Kill(r.daemonPID(), s) }
	r.site.SetAfterHook(onFirstRequest("POST", "/web_api/sns/v2/note", func() { signal(syscall.SIGSTOP) }))
	silence := c.call("xhs_publish_content", r.postArgs("休眠", nil))
	signal(syscall.SIGCONT)
	silence.fails("outcome_unknown", "does not answer")
	eventually(t, "the job is done", func() bool {
		return c.call("xhs_get_job", args{"job_id": silence.get("jobId")}).get("status") == "done"
	})
	r.onlyPost("休眠")
}
