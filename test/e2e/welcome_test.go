//go:build scenes

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSceneANewcomersSetup(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	r := newRig(t, "HOME="+home, "XDG_CONFIG_HOME="+filepath.Join(home, ".config"), "CODEX_HOME=", "CLAUDE_CONFIG_DIR=", "GEMINI_CLI_HOME=")
	for _, dir := range []string{".cursor", ".codeium/windsurf", ".openclaw"} {
		check(t, os.MkdirAll(filepath.Join(home, dir), 0o700))
	}
	cursor, settings := filepath.Join(home, ".cursor", "mcp.json"), filepath.Join(r.home, "config.toml")
	check(t, os.WriteFile(cursor, []byte("// mine\n{\"mcpServers\": {\"other\": {\"command\": \"other\"}}}"), 0o600))
	text := func(file string) string {
		data, _ := os.ReadFile(file)
		return string(data)
	}

	r.step("without a terminal, a client must be named", func(t *testing.T) {
		contains(t, "the error", r.run("setup").stderr, "name a client")
	})

	r.step("neither Enter nor the end of input accepts the risk", func(t *testing.T) {
		declined := r.runInTerminal("2\n\n", "setup")
		equal(t, "exit code", declined.exit, 6)
		contains(t, "the talk", declined.stderr, "no rate of use is known to be safe")
		equal(t, "exit code at the end of input", r.runInTerminal("\x04", "setup").exit, 130)
		equal(t, "config.toml", text(settings), "")
		equal(t, "Cursor has an entry", strings.Contains(text(cursor), "xhs"), false)
		equal(t, "pages loaded", r.pageLoads(), 0)
	})

	r.step("the sandbox, with approval", func(t *testing.T) {
		chromium, err := installedBrowser()
		check(t, err)
		user := r.withEnv("XHS_LANG=zh", "XHS_BROWSER_PATH="+chromium)
		defer user.run("stop", "--sandbox")
		// The answers choose the sandbox, give an invalid answer and then yes for Cursor, no for Windsurf, and the default for OpenClaw.
		out := user.runInTerminal("３\n嗯？\n好\nn\n\n", "setup")
		equal(t, "exit code", out.exit, 0)
		contains(t, "the talk", out.stderr, "Cursor", "Windsurf", "对助手说")
		equal(t, "times that the risk is stated", strings.Count(out.stderr, "第三方"), 1)
		contains(t, "the output", out.stdout, "openclaw mcp add xhs-sandbox", `"fonts"`)
		contains(t, "Cursor's file", text(cursor), "// mine", `"other"`, `"xhs-sandbox"`, `"--sandbox"`)
		equal(t, "Windsurf's file", text(filepath.Join(home, ".codeium/windsurf/mcp_config.json")), "")
		user.connect("--sandbox").call("xhs_publish_content", r.postArgs("第一篇", nil)).is("status", "awaiting_approval", "sandbox", true)
	})

	r.step("the usual answers lead to posting by hand, with no login", func(t *testing.T) {
		out := r.runInTerminal("\n\nn\nn\nn\n", "setup")
		equal(t, "exit code", out.exit, 0)
		contains(t, "the talk", out.stderr, "By hand", "must still declare", "send it to my phone")
		contains(t, "config.toml", text(settings), "phone_link = 'lan'", "approval = 'writes'")
		equal(t, "pages loaded", r.pageLoads(), 0)
	})

	r.step("a real account needs an explicit yes", func(t *testing.T) {
		out := r.runInTerminal("2\ny\ny\nn\nn\nn\n", "setup")
		equal(t, "exit code", out.exit, 0)
		contains(t, "the talk", out.stderr, "Approval is on", "say to your assistant")
		contains(t, "Cursor's file", text(cursor), `"xhs"`, `"xhs-sandbox"`)
	})
}
