package setup

import (
	"cmp"
	_ "embed"
	"text/template"

	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// Client is an MCP client that setup can configure, as described in clients.toml.
type Client struct {
	Name, Title string
	Aliases     []string
	// Advice tells the user how to make the client load a new server. Next is the same text as a translatable message.
	Advice string
	Next   messages.Text `toml:"-"`
	// Path is the template for the configuration file's path. It is empty if the client imports servers through a link or command.
	Path string
	// InstalledAt is the template for a path that exists once the client has run. The default is the folder of Path.
	InstalledAt string
	// Section is the key under which the file lists servers by name.
	Section string
	// NeedsType is set if the client requires a "type" key that names the transport.
	NeedsType bool
	// Some clients give a server only the environment variables that its entry lists. ForwardKey is the key of that list.
	ForwardKey string
}

//go:embed clients.toml
var clientList []byte

var Clients = loadClients()

func loadClients() []Client {
	clients := xhs.LazyTOML[struct{ Client []Client }](clientList)().Client
	for i, c := range clients {
		clients[i].Next = messages.Translatable(c.Advice)
	}
	return clients
}

func (c Client) format() format {
	if filepath.Ext(c.Path) == ".toml" {
		return tomlFormat{}
	}
	return jsonc{}
}

// InstalledClients returns the clients that have been run on the system.
func InstalledClients(s System) []Client {
	return slices.DeleteFunc(slices.Clone(Clients), func(c Client) bool {
		return !exists(s.expandPath(cmp.Or(c.InstalledAt, c.Path+"/..")))
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func ClientNames() []string {
	names := make([]string, len(Clients))
	for i, c := range Clients {
		names[i] = c.Name
	}
	return names
}

// FindClient returns the named client. It ignores case, and accepts spaces or underscores in place of hyphens.
func FindClient(name string) (Client, error) {
	key := strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(name), "_", " ")), "-")
	for _, c := range Clients {
		if c.Name == key || slices.Contains(c.Aliases, key) {
			return c, nil
		}
	}
	return Client{}, xhs.Invalid(xhs.Problemf("client", "%q is not one of %s", name, strings.Join(ClientNames(), ", "))).
		Then("For another client, run %v and copy the entry that it shows into that client's "+
			"settings.", messages.Setup.WithPositional("cursor").With("print", ""))
}

// File returns the client's configuration file, which may not exist yet. A client that uses [Client.ImportLinkOrCommand] has no file.
func (c Client) File(s System) string { return s.expandPath(c.Path) }

// System describes the user's computer. The path templates in clients.toml use its fields and methods.
type System struct {
	OS, Home, ConfigDir string
	Getenv              func(string) string
}

// expandPath fills in a path template from clients.toml.
func (s System) expandPath(path string) string {
	var out strings.Builder
	if err := template.Must(template.New("").Parse(path)).Execute(&out, s); err != nil {
		panic(err) // The templates are embedded and tested.
	}
	return filepath.Clean(out.String())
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

// ClaudeDesktopDir returns Claude Desktop's settings folder. On Windows, a Store or MSIX installation has a separate folder.
func (s System) ClaudeDesktopDir() string {
	if s.OS == "windows" {
		packaged := filepath.Join(s.Getenv("LOCALAPPDATA"), "Packages", "Claude_pzs8sxrjxfjjc", "LocalCache", "Roaming", "Claude")
		if exists(packaged) {
			return packaged
		}
	}
	return filepath.Join(s.ConfigDir, "Claude")
}

// ClineFile returns the configuration file that all editions of Cline share.
// The older extension keeps its settings folder in VS Code's storage instead. That folder is used if the shared folder is missing.
func (s System) ClineFile() string {
	dataDir := cmp.Or(s.Getenv("CLINE_DATA_DIR"), filepath.Join(cmp.Or(s.Getenv("CLINE_DIR"), filepath.Join(s.Home, ".cline")), "data"))
	settings := filepath.Join(dataDir, "settings")
	legacySettings := filepath.Join(s.ConfigDir, "Code", "User", "globalStorage", "saoudrizwan.claude-dev", "settings")
	if !exists(settings) && exists(legacySettings) {
		settings = legacySettings
	}
	return cmp.Or(s.Getenv("CLINE_MCP_SETTINGS_PATH"), filepath.Join(settings, "cline_mcp_settings.json"))
}
