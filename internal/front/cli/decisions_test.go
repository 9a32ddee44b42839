package cli

import (
	"strings"
	"testing"
)

func TestResolveRefusesTwoIDs(t *testing.T) {
	command := new(app).resolveCommand()
	command.SilenceErrors, command.SilenceUsage = true, true
	command.SetArgs([]string{"job-1", "a", "--done=b"})
	if err := command.Execute(); err == nil || !strings.Contains(err.Error(), "give either --done") {
		t.Errorf("got %v", err)
	}
}
