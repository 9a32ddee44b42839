package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSetup(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	r := newRig(t, "HOME="+home, "USERPROFILE="+home)
	file := filepath.Join(home, ".cursor", "mcp.json")
	setup := []string{"setup", "cursor", "--account", "Work", "--sandbox"}

	printed := r.run(append(setup, "--print")...)
	const entry = "mcpServers.xhs-work-sandbox."
	printed.is(entry+"command", binary, entry+"args.2", "work", entry+"args.3", "--sandbox", entry+"env.XHS_HOME", r.home)
	_, err := os.Stat(file)
	equal(t, "--print wrote nothing", os.IsNotExist(err), true)

	r.run(setup...).ok("changed", true, "file", file, "backup", absent)
	written, err := os.ReadFile(file)
	check(t, err)
	equal(t, "the file", string(written), printed.stdout)
	r.run(setup...).ok("changed", false)
	contains(t, "the warning", r.withEnv("XHS_READ_ONLY=1").run(setup...).ok().get("warnings.0"), "XHS_READ_ONLY", "config.toml")
	r.run("setup", "emacs").fails("invalid_input", "claude-desktop")
}
