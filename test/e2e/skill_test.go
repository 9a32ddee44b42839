//go:build scenes

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The skill's commands run in a shell exactly as written and in order. Later commands get the ids that earlier ones printed.
func TestSceneTheSkillsCommands(t *testing.T) {
	t.Parallel()
	skill, err := os.ReadFile("../../plugin/skills/xiaohongshu/SKILL.md")
	check(t, err)
	r := newRig(t, "XHS_SANDBOX=true", "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
	chromium, err := installedBrowser()
	check(t, err)
	r.env = append(r.env, "XHS_BROWSER_PATH="+chromium)

	gives := map[string]map[string]string{
		"xhs-mcp search":  {"NOTE": "feeds.0.id"},
		"xhs-mcp publish": {"OWN_NOTE": "noteId", "JOB": "jobId"},
		"xhs-mcp draft":   {"DRAFT": "draftId"},
		"xhs-mcp inbox":   {"COMMENT": "items.0.id", "COMMENTED_NOTE": "items.0.noteId"},
	}
	ids := map[string]string{}
	placeholder := regexp.MustCompile(`\b[A-Z_]{3,}\b`)
	run := func(line string) result {
		command := exec.CommandContext(
			t.Context(),
			"sh",
			"-c",
			placeholder.ReplaceAllStringFunc(line, func(name string) string { return ids[name] }),
		)
		command.Env, command.Dir = r.env, r.dir
		out := r.runCommand(command)
		if out.exit != 0 {
			t.Fatalf("%s exited %d:\n%s%s", line, out.exit, out.stdout, out.stderr)
		}
		return out.ok()
	}
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(skill), -1) {
		if block[1] == "markdown" {
			r.writeFile("post.md", []byte(block[2]))
			continue
		}
		for line := range strings.Lines(block[2]) {
			answer := run(line)
			if strings.Contains(line, `"wait"`) {
				eventually(t, "the login is done", func() bool { return run(line).get("step") == "done" })
			}
			for name, path := range gives[strings.Join(strings.Fields(line)[:2], " ")] {
				ids[name] = answer.get(path)
			}
		}
	}
	contains(t, "the user's notes", r.run("usernote", "list").ok().text, ids["OWN_NOTE"], "在家做手冲的三个数")
	contains(t, "the comments", r.run("comments", ids["COMMENTED_NOTE"], "--replies").ok().text, "用的是浅烘豆")
}
