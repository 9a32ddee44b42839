//go:build scenes

package e2e

import (
	"archive/zip"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"xhs-mcp/internal/sandbox"
)

// unzipToText returns the names and contents of a report's files as one text.
func unzipToText(t *testing.T, report output) string {
	t.Helper()
	archive, err := zip.OpenReader(report.ok().get("path"))
	check(t, err)
	defer archive.Close()
	var text strings.Builder
	for _, file := range archive.File {
		data, err := fs.ReadFile(archive, file.Name)
		check(t, err)
		text.WriteString("== " + file.Name + "\n" + string(data))
	}
	return text.String()
}

func TestSceneReport(t *testing.T) {
	t.Parallel()
	r := newRig(t, "XHS_ACCOUNT=zelda", "XHS_LOG_LEVEL=debug")
	r.home = filepath.Join(r.home, "marguerite")
	r.env = append(r.env, "XHS_HOME="+r.home)
	accountFile := func(name string) string { return filepath.Join(r.home, "accounts", "zelda", name) }
	c, site, note := r.connect(), r.site, r.site.Samples().Video

	me := site.Account()
	secrets := []string{
		"zelda",
		"marguerite",
		r.dir,
		me.Nickname,
		me.UserID,
		me.RedID,
		note.ID,
		note.Token[:16],
		note.Title,
		sandbox.SMSCode,
	}
	plant := func(secret string) string {
		secrets = append(secrets, secret, url.QueryEscape(secret))
		return secret
	}
	expectReport := func(t *testing.T, report output, parts ...string) {
		t.Helper()
		text := unzipToText(t, report)
		for _, part := range parts {
			if !strings.Contains(text, part) {
				t.Errorf("the report lacks %q", part)
			}
		}
		for _, secret := range secrets {
			if i := strings.Index(strings.ToLower(text), strings.ToLower(secret)); i >= 0 {
				t.Errorf("the report holds %q: %s", secret, text[max(0, i-100):min(len(text), i+100)])
			}
		}
	}

	r.step("a login that fails with its codes on the page", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{LoginCheck: sandbox.CheckSMS, Rename: map[string]string{"btn-block": "btn-wide"}})
		c.call("xhs_auth_login", nil).ok("step", "scan")
		qr, err := url.Parse(plant(site.QRText()))
		check(t, err)
		for _, values := range qr.Query() {
			if len(values[0]) >= 6 {
				plant(values[0])
			}
		}
		site.ConfirmQR()
		c.waitForLoginStep("sms")
		c.call("xhs_auth_login", args{"code": sandbox.SMSCode}).fails("site_changed")
	})

	r.run("logout").ok()
	cookies := site.NewSession(me)
	for _, cookie := range cookies {
		plant(cookie.Value)
	}
	r.run("import-cookies", r.writeFile("cookies.json", cookieFile(cookies))).ok()

	r.step("a read", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{Rename: map[string]string{"filter-panel": "sieve-panel"}})
		failure := c.call("xhs_search_note", args{"keyword": plant("espresso") + plant("手冲秘方"), "sort": "latest"}).fails("site_changed")
		contains(t, "the advice", failure.get("next"), "xhs-mcp report --account zelda --home ")
	})

	r.step("a comment whose request is lost", func(*testing.T) {
		site.SetFaults(sandbox.Faults{Write: sandbox.WriteDropRequest})
		c.callAndWait("xhs_comment_on_note", args{"feed_id": note.ID, "xsec_token": note.Token, "note": plant("悄悄话") + plant("tangerine")}).
			fails("outcome_unknown").has("context.evidence")
	})

	var job string
	r.step("a post whose request is stopped", func(t *testing.T) {
		// The page also puts one of the draft's words into a class.
		site.SetFaults(sandbox.Faults{WrongVisibility: true, Rename: map[string]string{"hoverShow": "about-quokka"}})
		failure := c.publish(plant("私密标题"), args{
			"content": plant(
				"私密正文",
			) + " " + plant(
				"quokka",
			),
			"tags":        plant("wombat"),
			"media_paths": r.writeFile(plant("passport")+".png", testPNG(1)),
		}).fails("site_changed", "stopped")
		job = failure.get("jobId")
		contains(t, "the advice", failure.get("next"), "xhs-mcp report "+job+" --account zelda --home ")
		local, err := os.ReadFile(filepath.Join(failure.get("context.evidence"), "page.txt"))
		check(t, err)
		contains(t, "the user's own evidence", string(local), "私密正文", "about-quokka", me.Nickname)

		expectReport(
			t,
			r.run("report", job).okOutput("failures.0.job", job, "failures.0.step", "publishing", "failures.1", absent),
			"a post that differs from what its form showed",
			"tiptap ProseMirror",
			"stopped in the browser",
			"> common.title: string",
			"running version",
			`accept=".jpg,.jpeg,.png,.webp" multiple=""`,
			`lass="declaration-wrapper"`,
			`submit-disabled="false"`,
			"<shadow-root>",
			`class="ce-btn bg-red"`,
		)
		log, err := os.ReadFile(accountFile("daemon.log"))
		check(t, err)
		contains(
			t,
			"the log",
			string(log),
			"tool=xhs_search_note kind=site_changed step=",
			"status=failed kind=site_changed step=publishing",
		)
	})

	r.step("the latest failures, with no daemon and none started", func(t *testing.T) {
		r.run("stop").ok()
		log, err := os.OpenFile(accountFile("daemon.log"), os.O_APPEND|os.O_WRONLY, 0)
		check(t, err)
		_, err = log.WriteString(
			"panic: 私密标题\n" + `time=2026-01-02T03:04:05Z level=ERROR msg="saving cookies" error="open ` + r.home + `"` + "\n",
		)
		check(t, err)
		check(t, log.Close())

		expectReport(
			t,
			r.run("report").okOutput("failures.0.job", job, "failures.1.status", "unknown", "failures.2.operation", "xhs_search_note"),
			"问题报告",
			"Chromium",
			"the page has no .btn.btn-block (login.smsSubmit in site.toml)",
			`data-hp-kind="`,
			"btn-wide",
			"the page has no div.filter-panel",
			"HTTP 200 success=true code=0",
			"< data.items[].note_card.user.nickname: string",
			"/comment/post: failed (",
			"job ended job="+job,
			"saving cookies error=…",
		)
		r.run("stop").ok("stopped", false)
	})

	r.step("bad settings, and another account's folder", func(t *testing.T) {
		expectReport(t, r.withEnv("XHS_PROXY=http://zelda:"+plant("hunter2")+"@127.0.0.1:1").run("report", job), "invalid_input", "tiptap")
		check(t, os.WriteFile(filepath.Join(r.home, "config.toml"), []byte("token = hunter2"), 0o600))
		expectReport(t, r.run("report", job), "invalid_input", "tiptap")
		r.run("report", job, "--sandbox").fails("not_found", job)
		expectReport(t, r.withAccount("other").run("report").okOutput("failures", "[]"), "versions.json")
		check(t, os.Remove(filepath.Join(r.home, "config.toml")))
	})
}

// okOutput is like ok, but returns the whole output.
func (o output) okOutput(pairs ...any) output {
	o.t.Helper()
	o.ok(pairs...)
	return o
}
