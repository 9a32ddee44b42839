package cli

import (
	"cmp"
	"strings"
	"testing"

	"xhs-mcp/internal/base/config"
)

func TestCompatFlagsAreRewrittenOnlyForServer(t *testing.T) {
	a := &app{config: new(config.Config)}
	root := a.rootCommand()
	a.addToolCommands(root)
	for given, want := range map[string]string{
		"-port :9 -headless":                "--port :9 --headless",
		"--sandbox mcp -token=a":            "--sandbox mcp --token=a",
		"comment -n -port=80":               "",
		"--account work comment -n -port=1": "",
	} {
		if got := strings.Join(withCompatFlags(root, strings.Fields(given)), " "); got != cmp.Or(want, given) {
			t.Errorf("%s became %s", given, got)
		}
	}
}
