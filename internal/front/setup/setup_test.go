package setup

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"flag"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"xhs-mcp/internal/base/xhs"
)

var server = Server{Name: "xhs", Command: `C:\小红书\xhs-mcp.exe`, Args: []string{"mcp"}}

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeTempFile(t *testing.T, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "settings")
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return file
}

// Each folder in testdata has a client's settings file before and after Install. Each is tested with both line endings.
func TestInstallKeepsOtherSettings(t *testing.T) {
	entry := server
	entry.Env, entry.ForwardedVariables = map[string]string{"XHS_HOME": "/data"}, []string{"DISPLAY"}
	for _, dir := range must(filepath.Glob("testdata/*")) {
		for name, ending := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			t.Run(filepath.Base(dir)+"/"+name, func(t *testing.T) {
				load := func(name string) string {
					return strings.NewReplacer("\r\n", ending, "\n", ending).Replace(string(must(os.ReadFile(filepath.Join(dir, name)))))
				}
				clientName, _, _ := strings.Cut(filepath.Base(dir), ".")
				client, file := must(FindClient(clientName)), writeTempFile(t, load("before"))

				first := must(client.Install(file, entry))
				if diff := cmp.Diff(load("after"), string(must(os.ReadFile(file)))); diff != "" {
					t.Errorf("the file (-want +got):\n%s", diff)
				}
				if backup := string(must(os.ReadFile(first.Backup))); backup != load("before") {
					t.Errorf("the backup holds %s", backup)
				}
				if again := must(client.Install(file, entry)); again.Changed || again.Backup != "" {
					t.Errorf("a second run did %+v", again)
				}
			})
		}
	}
}

func TestInstallRefusesWhatItCannotEdit(t *testing.T) {
	tests := []struct{ client, text, want string }{
		{"cursor", "{\n\"mcpServers\": {\"a\": {} \"b\": {}}}", "line 2"},
		{"cursor", `[]`, "JSON object"},
		{"cursor", `{"mcpServers": []}`, "mcpServers is not an object"},
		{"cursor", `{"mcpServers": {"xhs": {"url": "http://127.0.0.1:3000/mcp"}}}`, "--name"},
		{"windsurf", `{"mcpServers": {"xhs": {"serverUrl": "http://127.0.0.1:3000/mcp"}}}`, "--name"},
		{"vscode", "// \xd0\xa1\xba\xec\xca\xe9\n{}", "not UTF-8"},
		{"codex", "model = 'a'\n[mcp_servers\n", "line 2"},
		{"codex", "mcp_servers = { a = { command = 'a' } }\n", "cannot be set"},
		{"codex", "[mcp_servers]\nxhs = { command = 'old' }\n", "cannot be set"},
	}
	for _, tt := range tests {
		file := writeTempFile(t, tt.text)
		_, err := must(FindClient(tt.client)).Install(file, server)
		if !xhs.IsKind(err, xhs.InvalidInput) || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%q: got %v, want a refusal with %q", tt.text, err, tt.want)
		}
		if string(must(os.ReadFile(file))) != tt.text || len(must(os.ReadDir(filepath.Dir(file)))) != 1 {
			t.Errorf("%q: the file or its folder was changed", tt.text)
		}
	}
}

func TestInstallAcceptsEmptyFilesAndUnusualJSON(t *testing.T) {
	for _, text := range []string{"", " \n", "\ufeff{}", "\xff\xfe{\x00}\x00", `{"mcpServers":null}`, `{"mcpServers":{},"mcpServers":{}}`} {
		file := writeTempFile(t, text)
		must(must(FindClient("Claude Desktop")).Install(file, server))
		var got struct{ MCPServers map[string]Server }
		if err := json.Unmarshal(must(os.ReadFile(file)), &got); err != nil || got.MCPServers["xhs"].Command != server.Command {
			t.Errorf("%q became %s (%v)", text, must(os.ReadFile(file)), err)
		}
	}
}

func TestInstallKeepsExistingDataFolderAndWarns(t *testing.T) {
	file := writeTempFile(t, `{"mcpServers": {"xhs": {"env": {"XHS_HOME": "/data"}}}}`)
	warnings := must(must(FindClient("cursor")).Install(file, server)).Warnings
	if len(warnings) != 1 || !strings.Contains(warnings[0].String(), "/data") ||
		!strings.Contains(string(must(os.ReadFile(file))), "/data") {
		t.Errorf("got %v and %s", warnings, must(os.ReadFile(file)))
	}
}

func TestInstallFollowsSymlink(t *testing.T) {
	target, link := writeTempFile(t, `{"mcpServers": {"xhs": {"args": ["mcp", "--account", "work"]}}}`), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	mode := must(os.Stat(target)).Mode()
	outcome := must(must(FindClient("cursor")).Install(link, server))
	if must(os.Readlink(link)) != target || must(os.Stat(target)).Mode() != mode ||
		!strings.Contains(string(must(os.ReadFile(target))), "xhs-mcp.exe") {
		t.Error("want the link kept, and its target edited with its mode kept")
	}
	if len(outcome.Warnings) != 1 || !strings.Contains(outcome.Warnings[0].String(), "work") {
		t.Errorf("want the replaced arguments named, got %q", outcome.Warnings)
	}
}

func TestCommandPathRoundTripsInEveryFormat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		client := rapid.SampledFrom(slices.DeleteFunc(slices.Clone(Clients), func(c Client) bool { return c.Path == "" })).
			Draw(t, "client")
		var text []byte
		for range 2 {
			s := Server{Name: "xhs", Command: rapid.StringMatching(`[^\x7f]*`).Draw(t, "command"), Args: []string{"mcp"}}
			text, _, _ = client.edit(text, s)
			if got := lookUp(must(client.format().decode(text)), client.Section, "xhs", "command"); got != s.Command {
				t.Fatalf("read back %q from %s", got, text)
			}
		}
	})
}

func TestClientFiles(t *testing.T) {
	local := t.TempDir()
	packaged := filepath.Join(local, "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude")
	if err := os.MkdirAll(packaged, 0o700); err != nil {
		t.Fatal(err)
	}
	tests := []struct{ client, variable, value, want string }{
		{"claude-desktop", "", "", "/config/Claude/claude_desktop_config.json"},
		{"claude-desktop", "LOCALAPPDATA", local, packaged + "/claude_desktop_config.json"},
		{"claude_code", "", "", "/home/.claude.json"},
		{"claude-code", "CLAUDE_CONFIG_DIR", "/other", "/other/.claude.json"},
		{"Cursor", "", "", "/home/.cursor/mcp.json"},
		{"VS Code", "", "", "/config/Code/User/mcp.json"},
		{"codex", "", "", "/home/.codex/config.toml"},
		{"codex", "CODEX_HOME", "/other", "/other/config.toml"},
		{"windsurf", "", "", "/home/.codeium/windsurf/mcp_config.json"},
		{"Devin Desktop", "", "", "/config/devin/mcp_config.json"},
		{"antigravity", "", "", "/home/.gemini/config/mcp_config.json"},
		{"cline", "", "", "/home/.cline/data/settings/cline_mcp_settings.json"},
		{"cline", "CLINE_DIR", "/other", "/other/data/settings/cline_mcp_settings.json"},
		{"cline", "CLINE_MCP_SETTINGS_PATH", "/other.json", "/other.json"},
		{"gemini-cli", "", "", "/home/.gemini/settings.json"},
		{"gemini", "GEMINI_CLI_HOME", "/other", "/other/.gemini/settings.json"},
	}
	for _, tt := range tests {
		env := map[string]string{tt.variable: tt.value}
		system := System{OS: "windows", Home: "/home", ConfigDir: "/config", Getenv: func(name string) string { return env[name] }}
		if got := must(FindClient(tt.client)).File(system); got != filepath.Clean(tt.want) {
			t.Errorf("%s: got %s, want %s", tt.client, got, tt.want)
		}
	}
}

func TestImportLinksContainServerEntry(t *testing.T) {
	const entry = `{"command":"C:\\小红书\\xhs-mcp.exe","args":["mcp"]}`
	for _, tt := range []struct{ client, start, key, want string }{
		{"Cherry Studio", "cherrystudio://mcp/install?", "servers", `{"mcpServers":{"xhs":` + entry + `}}`},
		{"trae", "trae://trae.ai-ide/mcp-import?", "config", entry},
		{"Trae CN", "trae-cn://trae.ai-ide/mcp-import?", "config", entry},
	} {
		link := must(must(FindClient(tt.client)).ImportLinkOrCommand(server))
		got := must(base64.StdEncoding.DecodeString(must(url.Parse(link)).Query().Get(tt.key)))
		if !strings.HasPrefix(link, tt.start) || string(got) != tt.want {
			t.Errorf("%s: %s carries %s, want %s", tt.client, link, got, tt.want)
		}
	}
}

func TestOpenClawGetsACommand(t *testing.T) {
	s := Server{
		Name:    "xhs",
		Command: "/my programs/xhs-mcp",
		Args:    []string{"mcp", "--sandbox"},
		Env:     map[string]string{"XHS_HOME": "/data"},
	}
	const want = "openclaw mcp add xhs --command '/my programs/xhs-mcp' --arg mcp --arg --sandbox --env XHS_HOME=/data"
	if got := must(must(FindClient("openclaw")).ImportLinkOrCommand(s)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyClientsThatHaveRunAreFound(t *testing.T) {
	system := System{Home: t.TempDir(), ConfigDir: t.TempDir(), Getenv: func(string) string { return "" }}
	olderCline := filepath.Join(system.ConfigDir, "Code/User/globalStorage/saoudrizwan.claude-dev/settings")
	if err := errors.Join(os.MkdirAll(olderCline, 0o700), os.Mkdir(filepath.Join(system.ConfigDir, "Trae CN"), 0o700)); err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, client := range InstalledClients(system) {
		names = append(names, client.Name)
	}
	if diff := cmp.Diff([]string{"vscode", "cline", "trae-cn"}, names); diff != "" {
		t.Errorf("the clients (-want +got):\n%s", diff)
	}
}

func TestSaveSettingKeepsOtherSettings(t *testing.T) {
	for before, want := range map[string]string{
		"":                                    "approval = 'writes'\n",
		"[cards]\r\ntheme = 'ink' # 墨\r\n":    "approval = 'writes'\r\n[cards]\r\ntheme = 'ink' # 墨\r\n",
		"# mine\nXHS_APPROVAL = 'off' # so\n": "# mine\nXHS_APPROVAL = 'writes' # so\n",
	} {
		file := writeTempFile(t, before)
		if err := SaveSetting(file, "approval", "writes"); err != nil || string(must(os.ReadFile(file))) != want {
			t.Errorf("%q became %q (%v), want %q", before, must(os.ReadFile(file)), err, want)
		}
	}
}

func TestAntigravityIsNotMistakenForGeminiCLI(t *testing.T) {
	system := System{OS: "darwin", Home: t.TempDir(), ConfigDir: t.TempDir(), Getenv: func(string) string { return "" }}
	for _, dir := range []string{".gemini/config", ".config/devin"} {
		if err := os.MkdirAll(filepath.Join(system.Home, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if found := InstalledClients(system); len(found) != 2 || found[0].Name != "antigravity" || found[1].Name != "devin" {
		t.Errorf("found %v", found)
	}
}
