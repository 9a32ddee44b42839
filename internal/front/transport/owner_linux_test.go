package transport

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestAnotherUserIsRemote(t *testing.T) {
	open, guarded := serve(t, Options{}), serve(t, Options{Token: "t"})
	if os.Geteuid() != 0 || !open.http.IdentifiesUsers() {
		t.Skip("only root can call as another user")
	}
	guarded.addRemoteTool()
	for s, want := range map[*testServer]string{open: "another user", guarded: `"text":"true"`} {
		curl := exec.Command("curl", "-s", s.http.URL()+"/mcp",
			"-H", "Content-Type: application/json", "-H", "Authorization: Bearer t", "-d", call(1, "remote", ""))
		curl.Dir, curl.Env = "/", []string{}
		curl.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		if answer, err := curl.Output(); !strings.Contains(string(answer), want) {
			t.Errorf("got %s (%v), want %s", answer, err, want)
		}
	}
}
