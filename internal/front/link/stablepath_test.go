package link

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestStableProgramPathSurvivesUpgrade(t *testing.T) {
	const npmBinary = "node_modules/@scope/xhs-mcp-linux-x64/bin/xhs-mcp"
	// V stands for the version. Some package managers keep a symbolic link, which points to the installed version.
	tests := []struct{ name, installed, link, target, want string }{
		{"Homebrew", "brew/Cellar/xhs-mcp/V/bin/xhs-mcp", "brew/opt/xhs-mcp", "brew/Cellar/xhs-mcp/V", "brew/opt/xhs-mcp/bin/xhs-mcp"},
		{"Homebrew cask", "brew/Caskroom/xhs-mcp/V/xhs-mcp", "brew/bin/xhs-mcp", "brew/Caskroom/xhs-mcp/V/xhs-mcp", "brew/bin/xhs-mcp"},
		{
			"Scoop",
			"scoop/apps/xhs-mcp/V/xhs-mcp.exe",
			"scoop/apps/xhs-mcp/current",
			"scoop/apps/xhs-mcp/V",
			"scoop/apps/xhs-mcp/current/xhs-mcp.exe",
		},
		{"winget", "winget/Packages/owner.xhs-mcp/xhs-mcp.exe", "", "", "winget/Packages/owner.xhs-mcp/xhs-mcp.exe"},
		{"global npm", "lib/node_modules/@scope/xhs-mcp/" + npmBinary, "", "", "lib/node_modules/@scope/xhs-mcp/" + npmBinary},
		{"npx", ".npm/_npx/V/" + npmBinary, "", "", "kept/xhs-mcp"},
		{"a folder that only looks like Scoop's", "apps/xhs-mcp/bin/xhs-mcp", "", "", "apps/xhs-mcp/bin/xhs-mcp"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			root := t.TempDir()
			for _, version := range []string{"1.9", "1.10"} {
				pathOf := func(name string) string { return filepath.Join(root, strings.ReplaceAll(name, "V", version)) }
				program := pathOf(tt.installed)
				managerDir, _, _ := strings.Cut(tt.installed, "/")
				err := errors.Join(
					os.RemoveAll(pathOf(managerDir)),
					os.MkdirAll(filepath.Dir(program), 0o700),
					os.WriteFile(program, []byte(version), 0o700),
				)
				if tt.link != "" {
					err = errors.Join(
						err,
						os.MkdirAll(filepath.Dir(pathOf(tt.link)), 0o700),
						os.Symlink(pathOf(tt.target), pathOf(tt.link)),
					)
				}
				if err != nil {
					t.Fatal(err)
				}
				got, err := StableProgramPath(program, pathOf("kept"))
				if content, _ := os.ReadFile(got); err != nil || got != pathOf(tt.want) || string(content) != version {
					t.Errorf("version %s: got %s, which holds %q (%v); want %s", version, got, content, err, pathOf(tt.want))
				}
			}
		})
	}
}
