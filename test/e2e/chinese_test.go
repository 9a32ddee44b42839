//go:build scenes

package e2e

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/rivo/uniseg"
)

// terminalOutput runs a command in a terminal, and returns all that it showed.
func (r *rig) terminalOutput(args ...string) string {
	command := r.command(args...)
	screen, err := pty.Start(command)
	check(r.t, err)
	defer screen.Close()
	text, _ := io.ReadAll(screen) // Reading a terminal ends in an error.
	_ = command.Wait()
	return strings.ReplaceAll(string(text), "\r", "")
}

// TestSceneInChinese runs a typical day's commands, including failing ones, and checks that no English sentence is shown.
func TestSceneInChinese(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t, "XHS_LANG=zh", "XHS_BUDGETS=reactions=2/d,reads=900/m,notes=900/h")
	command, english := regexp.MustCompile("`[^`]*`"), regexp.MustCompile(`(^|[\s：；（])[A-Za-z]{2,}(,? [a-z]{2,}){2}`)
	shows := func(words ...string) string {
		text := r.terminalOutput(words...)
		if found := english.FindString(
			command.ReplaceAllString(text, ""),
		); found != "" ||
			!regexp.MustCompile(`\p{Han}`).MatchString(text) {
			t.Errorf("%v shows %q in:\n%s", words, found, text)
		}
		return text
	}
	// linesUp checks that the rest of each row starts in one column.
	linesUp := func(table, start string) {
		columns := map[int]bool{}
		for _, row := range regexp.MustCompile("(?m)^"+start).FindAllString(table, -1) {
			columns[uniseg.StringWidth(row)] = true
		}
		if len(columns) != 1 {
			t.Errorf("the rows of this table do not line up:\n%s", table)
		}
	}

	note, own := r.site.Notes()[0], r.site.OwnNotes()[0].ID
	link := "https://www.xiaohongshu.com/explore/" + note.ID + "?xsec_token=" + note.Token
	r.writeFile("post.md", []byte("---\nvisibility: private\n---\n# 周末咖啡\n\n最好的手冲，加微信 abc12345\n"))
	for _, line := range []string{
		"search 露营 --limit 2", "note-detail " + link, "comments " + link + " --limit 2", "profile --limit 2", "notifications", "inbox", "ideas",
		"library search 的", "library stats", "usernote list", "analytics --report notes", "analytics --report insights", "analytics --report audience",
		"like " + link, "collect " + link, "like --undo " + link, "publish --file post.md", "publish --file post.md", "prepare post.md",
		"usernote visibility " + own + " --visibility private", "publish -t image --title 题 --content 文 -m none.jpg --schedule-at 2001-01-01",
		"note-detail 不是链接", "cancel job_none", "import-cookies post.md", "access add 助手", "access list", "console", "resume",
	} {
		shows(strings.Fields(line)...)
	}
	linesUp(shows("status"), `  \S+ +`)
	linesUp(shows("jobs"), `job-.*:\d\d  \S+ +\S+ +`)
	linesUp(shows("analytics"), `  \S+ +\S+`)
	linesUp(shows("doctor"), `\S+ +\S+ +`)
	r.site.ExpireSession()
	shows("feeds")
}
