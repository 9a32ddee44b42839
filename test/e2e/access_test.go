//go:build scenes

package e2e

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestSceneJobsAndFilesBelongToTheirAPIClient(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	server := r.startHTTPServer()
	as := func(words ...string) func(string, args) result {
		token := r.run(append([]string{"access", "add"}, words...)...).ok().get("token")
		return func(tool string, arguments args) result {
			body, _ := json.Marshal(arguments)
			request, err := http.NewRequest(http.MethodPost, "http://"+server.address+"/tools/"+tool, strings.NewReader(string(body)))
			check(t, err)
			request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}}
			response, err := http.DefaultClient.Do(request)
			check(t, err)
			defer response.Body.Close()
			body, _ = io.ReadAll(response.Body)
			for _, path := range []string{r.home, r.dir, binary} {
				if strings.Contains(string(body), path) {
					t.Errorf("%s names the path %s: %s", tool, path, body)
				}
			}
			return parseResult(t, string(body))
		}
	}
	first, second, trusted := as("first", "--approval"), as("second"), as("trusted", "--full", "--media-dirs", r.dir)
	note := r.site.Samples().Image
	comment := args{"feed_id": note.URL(), "note": "同一条"}

	job := args{"job_id": first("xhs_comment_on_note", comment).is("status", "awaiting_approval").get("jobId")}
	second("xhs_get_job", job).fails("not_found")
	second("xhs_get_job", nil).ok("count", 0)
	second("xhs_comment_on_note", comment).is("repeated", true, "jobId", job["job_id"])
	second("xhs_get_job", job).is("status", "awaiting_approval")
	second("xhs_cancel_job", job).fails("not_found")
	r.run("jobs").ok("jobs.0.client", "first")
	first("xhs_cancel_job", job).ok()
	equal(t, "comments", len(r.site.PostedComments(note.ID)), 0)

	saved := first("xhs_download_note", args{"feed_id": note.ID}).ok("files.0.name", "note.txt", "folder", absent)
	handed, onDisk := saved.get("paths.1"), r.run("download", note.ID).ok().get("paths.1")
	fit := func(client func(string, args) result, source string) string {
		return client(
			"xhs_check_post",
			args{"type": "image", "title": "题", "content": "文", "media_paths": []string{source}},
		).ok().
			get("valid")
	}
	local := r.writeFile("a.png", testPNG(1))
	equal(
		t,
		"who can read what",
		[...]string{fit(first, handed), fit(second, handed), fit(second, onDisk), fit(second, local), fit(trusted, local)},
		[...]string{"true", "false", "false", "false", "true"},
	)

	// A client with no media folders can still post the pictures that are drawn for it.
	photo := "data:image/png;base64," + base64.StdEncoding.EncodeToString(testPNG(2))
	for _, drawn := range []args{
		{"title": "题", "markdown": "正文"},
		{"title": "题", "markdown": "正文", "cover_image": photo},
		{"title": "题", "content": "文", "media_paths": photo, "cover_layout": "photo"},
	} {
		second("xhs_check_post", drawn).ok("valid", true)
		waiting := second("xhs_publish_content", drawn).is("status", "awaiting_approval")
		second("xhs_cancel_job", args{"job_id": waiting.get("jobId")}).ok()
	}
	second("xhs_check_post", args{"title": "题", "content": "文", "media_paths": local}).ok("valid", false)
	second("xhs_publish_content", args{"type": "image", "title": "题", "content": "文", "media_paths": handed}).fails("invalid_input")
	second("xhs_publish_content", args{"file": "draft.md"}).fails("not_allowed", "draft.md")
	dryRun := trusted("xhs_publish_content",
		args{"type": "image", "title": "题", "content": "文", "media_paths": local, "mode": "dry_run"})
	eventually(t, "the dry run has ended", func() bool {
		dryRun = trusted("xhs_get_job", args{"job_id": dryRun.get("jobId"), "wait": 45})
		return dryRun.get("pending") != "true"
	})
	dryRun.ok("screenshotPath", absent).has("files.0.url")

	revoked, answer := as("revoked", "--full"), make(chan result, 1)
	sending, release := r.blockRequest("POST", "/comment/post")
	go func() { answer <- revoked("xhs_comment_on_note", args{"feed_id": note.URL(), "note": "撤销之前"}) }()
	waitForSignal(t, "the comment's request", sending)
	r.run("access", "revoke", "revoked").ok()
	cutOff := (<-answer).fails("outcome_unknown").is("context.reason", "client_revoked")
	release()
	r.run("jobs", cutOff.get("jobId"), "--wait", "45").ok("status", "done")

	reader := as("reader", "--read-only")
	reader("xhs_dismiss", args{"before": "now"}).fails("not_allowed")
	r.run("logout").ok()
	reader("xhs_auth_login", nil).fails("not_allowed")
	second("xhs_auth_login", nil).ok("step", "scan", "qrPath", absent).has("images.0.data")

	r.run("access", "revoke", "first").ok()
	r.run("access", "list").ok("accesses.0.name", "second", "accesses.0.token", absent).has("accesses.0.usedAt")
	first("xhs_get_job", nil).has("error.code")
}
