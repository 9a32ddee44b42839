package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestTheExtensionStartsWithoutItsExecBit(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	program, err := os.ReadFile(binary)
	check(t, err)
	r.writeFile("Claude Extensions/server/xhs-mcp", program)

	data, err := os.ReadFile("../../packaging/manifest.json")
	check(t, err)
	var manifest struct {
		Server struct {
			Config struct {
				Command string
				Args    []string
			} `json:"mcp_config"`
		}
	}
	check(t, json.Unmarshal(data, &manifest))
	launch := manifest.Server.Config
	for i, arg := range launch.Args {
		launch.Args[i] = strings.ReplaceAll(arg, "${__dirname}", r.path("Claude Extensions"))
	}
	command := exec.Command(launch.Command, launch.Args...)
	command.Env = r.env
	r.connectOver(&mcp.CommandTransport{Command: command}, nil, nil).resource("xhs://config").is("server.name", "xhs-mcp")
}
