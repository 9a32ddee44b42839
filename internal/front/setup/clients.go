package setup

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

type Client struct {
	Name, Title string
	// Next tells the user how to make the client load a new server.
	Next messages.Text

	aliases []string
	file    func(System) string
	format  format
	// section is the key under which the file lists servers by name.
	section string
	// typed is set if the client requires a "type" key that names the transport.
	typed bool
	// forwardKey is the key that lists the environment variables to pass on, for a client that withholds all others.
	forwardKey string

	// importer replaces file and format for a client that imports servers itself.
	importer func(Server) string
	// trace is a path that exists once the client has run. The default is its file's folder.
	trace func(System) string
}

// Clients lists the supported clients. For each, setup edits the file that applies to all of the user's projects.
var Clients = []Client{
	{
		Name: "claude-desktop", Title: "Claude Desktop", Next: messages.New("Quit Claude Desktop fully and open it again."),
		format: jsonc{}, section: "mcpServers",
		file: func(s System) string { return filepath.Join(s.claudeDesktopDir(), "claude_desktop_config.json") },
	},
	{
		Name: "claude-code", Title: "Claude Code", Next: messages.New("Start Claude Code again; `claude mcp list` shows the server."),
		format: jsonc{}, section: "mcpServers", typed: true,
		file: func(s System) string {
			return filepath.Join(cmp.Or(s.Getenv("CLAUDE_CONFIG_DIR"), s.Home), ".claude.json")
		},
		trace: func(s System) string { return cmp.Or(s.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(s.Home, ".claude")) },
	},
	{
		Name: "cursor", Title: "Cursor", Next: messages.New("Restart Cursor."),
		format: jsonc{}, section: "mcpServers", typed: true,
		file: func(s System) string { return filepath.Join(s.Home, ".cursor", "mcp.json") },
	},
	{
		Name: "vscode", aliases: []string{"vs-code", "code"}, Title: "VS Code",
		Next:   messages.New(`Start the server from "MCP: List Servers" in VS Code.`),
		format: jsonc{}, section: "servers", typed: true,
		file: func(s System) string { return filepath.Join(s.ConfigDir, "Code", "User", "mcp.json") },
	},
	{
		Name: "codex", aliases: []string{"codex-cli"}, Title: "Codex",
		Next:   messages.New("Start Codex again; `codex mcp list` shows the server."),
		format: tomlFormat{}, section: "mcp_servers", forwardKey: "env_vars",
		file: func(s System) string {
			return filepath.Join(cmp.Or(s.Getenv("CODEX_HOME"), filepath.Join(s.Home, ".codex")), "config.toml")
		},
	},
	{
		Name: "gemini", aliases: []string{"gemini-cli"}, Title: "Gemini CLI",
		Next:   messages.New("Start Gemini CLI again in a folder that it trusts; `gemini mcp list` shows the server."),
		format: jsonc{}, section: "mcpServers",
		file: func(s System) string {
			return filepath.Join(cmp.Or(s.Getenv("GEMINI_CLI_HOME"), s.Home), ".gemini", "settings.json")
		},
	},
	{
		Name: "windsurf", Title: "Windsurf", Next: messages.New("Restart Windsurf."),
		format: jsonc{}, section: "mcpServers",
		file: func(s System) string { return filepath.Join(s.Home, ".codeium", "windsurf", "mcp_config.json") },
	},
	{
		Name: "cline", Title: "Cline", Next: messages.New("Start Cline again."),
		format: jsonc{}, section: "mcpServers", file: System.clineFile,
	},
	{
		Name: "cherry-studio", aliases: []string{"cherry", "cherrystudio"}, Title: "Cherry Studio", Next: openLink,
		importer: cherryLink, trace: func(s System) string { return filepath.Join(s.ConfigDir, "CherryStudio") },
	},
	{
		Name: "trae", Title: "Trae", Next: openLink,
		importer: traeLink("trae"), trace: func(s System) string { return filepath.Join(s.ConfigDir, "Trae") },
	},
	{
		Name: "trae-cn", Title: "Trae CN", Next: openLink,
		importer: traeLink("trae-cn"), trace: func(s System) string { return filepath.Join(s.ConfigDir, "Trae CN") },
	},
	{
		Name: "openclaw", Title: "OpenClaw", Next: messages.New("Run this command, and then restart OpenClaw:"),
		importer: openClawCommand, trace: func(s System) string { return filepath.Join(s.Home, ".openclaw") },
	},
}

var openLink = messages.New("Paste this link into your browser's address bar, then confirm the server in the client and switch it on:")

// Installed returns the clients that have been run on the system.
func Installed(s System) []Client {
	return slices.DeleteFunc(slices.Clone(Clients), func(c Client) bool {
		if c.trace != nil {
			return !exists(c.trace(s))
		}
		return !exists(filepath.Dir(c.file(s)))
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func Names() []string {
	names := make([]string, len(Clients))
	for i, c := range Clients {
		names[i] = c.Name
	}
	return names
}

// Find returns the named client. It ignores case, and accepts spaces or underscores in place of hyphens.
func Find(name string) (Client, error) {
	key := strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(name), "_", " ")), "-")
	for _, c := range Clients {
		if c.Name == key || slices.Contains(c.aliases, key) {
			return c, nil
		}
	}
	return Client{}, xhs.Invalid(xhs.Problemf("client", "%q is not one of %s", name, strings.Join(Names(), ", "))).
		Then("For another client, copy into its settings the entry that %v shows.", messages.Setup.On("cursor").With("print", ""))
}

// File returns the client's configuration file, which may not exist yet. A client that uses [Client.Import] has no file.
func (c Client) File(s System) string { return c.file(s) }

type System struct {
	OS, Home, ConfigDir string
	Getenv              func(string) string
}

func ThisSystem() (System, error) {
	s := System{OS: runtime.GOOS, Getenv: os.Getenv}
	var err error
	s.Home, err = os.UserHomeDir()
	if err == nil {
		s.ConfigDir, err = os.UserConfigDir()
	}
	if err != nil {
		return s, xhs.Errorf(xhs.Unavailable, "cannot find your settings folder: %v", err).Then("Name the client's file with --file.")
	}
	return s, nil
}

// claudeDesktopDir prefers the private folder of the packaged Windows app, which cannot see the documented folder.
func (s System) claudeDesktopDir() string {
	if s.OS == "windows" {
		packaged := filepath.Join(s.Getenv("LOCALAPPDATA"), "Packages", "Claude_pzs8sxrjxfjjc", "LocalCache", "Roaming", "Claude")
		if exists(packaged) {
			return packaged
		}
	}
	return filepath.Join(s.ConfigDir, "Claude")
}

// clineFile returns the file that all editions of Cline share.
// If only the older extension's file in VS Code's storage exists, it returns that file.
func (s System) clineFile() string {
	data := cmp.Or(s.Getenv("CLINE_DATA_DIR"), filepath.Join(cmp.Or(s.Getenv("CLINE_DIR"), filepath.Join(s.Home, ".cline")), "data"))
	settings := filepath.Join(data, "settings")
	older := filepath.Join(s.ConfigDir, "Code", "User", "globalStorage", "saoudrizwan.claude-dev", "settings")
	if !exists(settings) && exists(older) {
		settings = older
	}
	return cmp.Or(s.Getenv("CLINE_MCP_SETTINGS_PATH"), filepath.Join(settings, "cline_mcp_settings.json"))
}
