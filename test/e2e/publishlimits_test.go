//go:build scenes

package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"xhs-mcp/internal/sandbox"
)

func TestSceneLargestPostAndFailedPosts(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site := r.connect(), r.site

	r.step("eighteen images, ten topics and a thousand characters", func(t *testing.T) {
		var files [][]byte
		for n := 1; n <= 18; n++ {
			files = append(files, testPNG(n))
			r.writeFile(fmt.Sprintf("album/%d.png", n), testPNG(n))
		}
		tags := strings.Split("甲,乙,丙,丁,戊,己,庚,辛,壬,癸", ",")
		probe := c.call("xhs_check_post", r.postArgs("满", args{"content": "字", "tags": tags})).ok("valid", true)
		used, _ := strconv.Atoi(probe.get("counts.body"))
		body := strings.Repeat("字", 1001-used)
		c.publish("满", args{"content": body, "tags": tags, "media_paths": []string{"album"}}).ok("imageCount", 18, "topics", tags)
		post := r.onlyPost("满")
		expectUploads(t, post.Images, files...)
		equal(t, "topics", fmt.Sprint(post.Topics), fmt.Sprint(tags))
		equal(t, "text", strings.Split(post.Desc, "\n")[0], body)
	})

	for _, test := range []struct {
		name        string
		faults      sandbox.Faults
		extra       args
		kind, words string
	}{
		{"a failed upload", sandbox.Faults{FailUpload: 3}, args{"media_paths": "album"}, "unavailable", "3.png"},
		{"an unknown dialog", sandbox.Faults{UnknownDialog: true}, nil, "site_changed", "服务协议更新"},
		{"no exact topic", sandbox.Faults{NoExactTopic: true}, args{"tags": "甲"}, "invalid_input", "#甲"},
		{"another account's creator session", sandbox.Faults{CreatorIsOther: true}, nil, "login_required", "signed in as"},
		{"a validation toast", sandbox.Faults{SubmitToast: "请绑定手机号"}, nil, "refused", "请绑定手机号"},
		{"a dialog that answers the press", sandbox.Faults{SubmitDialog: true}, nil, "refused", "服务协议更新"},
	} {
		r.step(test.name+" sends nothing", func(t *testing.T) {
			before := r.createRequests()
			site.SetFaults(test.faults)
			c.publish(test.name, test.extra).fails(test.kind, test.words)
			equal(t, "create requests", r.createRequests(), before)
			equal(t, "presses in a dialog", site.DialogPresses(), 0)
		})
	}

	r.step("no job keeps its files", func(t *testing.T) {
		left, _ := os.ReadDir(r.accountFile("media"))
		equal(t, "folders left", len(left), 0)
	})
}
