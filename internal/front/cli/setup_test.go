package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"xhs-mcp/internal/base/config"
)

func TestServerArgsSelectTheSameAccountAsSetup(t *testing.T) {
	for _, test := range []struct{ settings, flags, want string }{
		{"", "", "mcp"},
		{"", "--sandbox --account work", "mcp --account work --sandbox"},
		{"account = 'work'", "", "mcp --account work"},
		{"account = 'work'", "--account default", "mcp --account default"},
		{"sandbox = true", "--sandbox=false", "mcp --sandbox=false"},
	} {
		useEmptyHome(t)
		t.Setenv("XHS_SANDBOX", "")
		t.Setenv("XHS_ACCOUNT", "")
		a := &app{config: new(config.Config)}
		root := a.rootCommand()
		if err := errors.Join(
			os.WriteFile(filepath.Join(os.Getenv("XHS_HOME"), "config.toml"), []byte(test.settings), 0o600),
			root.ParseFlags(strings.Fields(test.flags)),
			a.loadSettings(root.Flags()),
		); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(a.serverArgs(root.Flags()), " "); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
