package link

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestCopyProgramKeepsOnlyCurrentBuild(t *testing.T) {
	program, dir := filepath.Join(t.TempDir(), "xhs-mcp.exe"), t.TempDir()
	for i, content := range []string{"old", "new"} {
		built := time.Date(2026, 1, 1+i, 0, 0, 0, 0, time.UTC)
		if err := os.WriteFile(program, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(program, built, built); err != nil {
			t.Fatal(err)
		}
		copied, err := copyProgram(program, dir)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := os.ReadFile(copied)
		info, _ := os.Stat(copied)
		all, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
		if string(got) != content || !info.ModTime().Equal(built) || len(all) != 1 {
			t.Errorf("the copy of %q contains %q and has the time %v; all copies: %v", content, got, info.ModTime(), all)
		}
	}
}
