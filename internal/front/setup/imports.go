package setup

import (
	"encoding/base64"
	"maps"
	"net/url"
	"slices"

	"xhs-mcp/internal/base/messages"
)

// Some clients' settings cannot be edited from outside. For each of them, importers builds a link or command that adds the server.
var importers = map[string]func(Server) string{
	"cherry-studio": cherryLink, "trae": traeLink("trae"), "trae-cn": traeLink("trae-cn"), "openclaw": openClawCommand,
}

// ImportLinkOrCommand returns the link or command that adds the server, or "" if the client's file can be edited instead.
func (c Client) ImportLinkOrCommand(s Server) (string, error) {
	if err := s.checkName(); err != nil {
		return "", err
	}
	if importer := importers[c.Name]; importer != nil {
		return importer(s), nil
	}
	return "", nil
}

type entry struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

func (s Server) entry() entry { return entry{s.Command, s.Args, s.Env} }

func base64JSON(value any) string { return base64.StdEncoding.EncodeToString([]byte(toJSON(value))) }

// cherryLink returns the import link for Cherry Studio, which keeps its servers in a database.
func cherryLink(s Server) string {
	servers := map[string]map[string]entry{"mcpServers": {s.Name: s.entry()}}
	return "cherrystudio://mcp/install?" + url.Values{"servers": {base64JSON(servers)}}.Encode()
}

// traeLink returns the function that builds the import link for one edition of Trae. Each edition has its own URL scheme.
func traeLink(scheme string) func(Server) string {
	return func(s Server) string {
		query := url.Values{"type": {"stdio"}, "name": {s.Name}, "config": {base64JSON(s.entry())}}
		return scheme + "://trae.ai-ide/mcp-import?" + query.Encode()
	}
}

// openClawCommand returns a command that makes OpenClaw edit its own settings. Those are JSON5, which this package cannot parse.
func openClawCommand(s Server) string {
	add := messages.Step{Command: "mcp add"}.WithPositional(s.Name).With("command", s.Command)
	for _, arg := range s.Args {
		add = add.With("arg", arg)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		add = add.With("env", name+"="+s.Env[name])
	}
	return messages.Audience{Program: "openclaw"}.Command(add)
}
