package config

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

const defaultHome = ".xhs-mcp"

// Paths is the layout of the data folder.
type Paths struct {
	// Home is the data folder, which the earlier Node.js version of xhs-mcp may use too.
	Home string
	// Root is Home, or the sandbox's own folder inside it.
	Root string
	// Dir holds one account's browser profile, database and daemon files.
	Dir string
}

func newPaths(home, account string, sandbox bool) Paths {
	root := home
	if sandbox {
		root = filepath.Join(home, "sandbox")
	}
	return Paths{Home: home, Root: root, Dir: filepath.Join(root, "accounts", account)}
}

// NodeJSCookiesFile is where the earlier Node.js version keeps its login.
func (p Paths) NodeJSCookiesFile() string { return filepath.Join(p.Root, "cookies.json") }

// TriedCookiesFile holds the hash of the last xpzouying/xiaohongshu-mcp cookie file that a server tried to import.
func (p Paths) TriedCookiesFile() string { return filepath.Join(p.Dir, "cookies.tried") }

// CookieLocksDir has a lock file for each xpzouying/xiaohongshu-mcp cookie file that a server has used.
func (p Paths) CookieLocksDir() string { return filepath.Join(p.Dir, "cookies.tried.locks") }

// ProfileDir is the browser's profile, which holds the login.
func (p Paths) ProfileDir() string { return filepath.Join(p.Dir, "profile") }

// CookieJarFile is the copy of the browser's cookies that survives a restart.
func (p Paths) CookieJarFile() string { return filepath.Join(p.Dir, "jar.json") }

func (p Paths) DatabaseFile() string { return filepath.Join(p.Dir, "account.db") }

// LibrariesDir holds one library for each Xiaohongshu user who has logged in. A library stores the content that the user has read.
func (p Paths) LibrariesDir() string { return filepath.Join(p.Dir, "library") }

// ClientDatabaseFile is the SQLite file of the clients that may use the account over HTTP.
func (p Paths) ClientDatabaseFile() string { return filepath.Join(p.Dir, "access.db") }

// UploadStoresDir holds the files that clients have uploaded or may download.
func (p Paths) UploadStoresDir() string { return filepath.Join(p.Dir, "files") }

// UploadStoreDir is one API client's folder in [Paths.UploadStoresDir]. An empty clientID gives the user's own folder.
func (p Paths) UploadStoreDir(clientID string) string {
	return filepath.Join(p.UploadStoresDir(), cmp.Or(clientID, "own"))
}

// EvidenceDir is the folder for captures of pages that were not as expected.
func (p Paths) EvidenceDir() string { return filepath.Join(p.Dir, "evidence") }

// FailuresDir holds records of the latest failures, for bug reports.
func (p Paths) FailuresDir() string { return filepath.Join(p.Dir, "failures") }

// JobMediaDir holds each job's own copy of its files.
func (p Paths) JobMediaDir() string { return filepath.Join(p.Dir, "media") }

// DraftMediaDir holds copies of the files that stored drafts use. Each copy is named after its content.
func (p Paths) DraftMediaDir() string { return filepath.Join(p.Dir, "drafts") }

// ConvertedPhotosDir caches recently converted photos.
func (p Paths) ConvertedPhotosDir() string { return filepath.Join(p.Dir, "converted") }

// DryRunsDir holds the screenshots of dry runs.
func (p Paths) DryRunsDir() string { return filepath.Join(p.Dir, "rehearsals") }

// CardsDir holds the rendered cards, in one subfolder for each draft.
func (p Paths) CardsDir() string { return filepath.Join(p.Root, "cards") }

// PreparedDir holds a folder for each draft that a tool has written out for posting by hand.
func (p Paths) PreparedDir() string { return filepath.Join(p.Root, "prepared") }

// CardIndexDir records the draft that each card came from, so that a post with redrawn cards is recognised as a repeat.
func (p Paths) CardIndexDir() string { return filepath.Join(p.Dir, "drawings") }

// AccountsDirs returns the two folders that hold the account folders: one for real accounts, and one for the sandbox.
func (p Paths) AccountsDirs() []string {
	return []string{filepath.Join(p.Home, "accounts"), filepath.Join(p.Home, "sandbox", "accounts")}
}

// CardsProfileDir is the throwaway profile of the browser that renders cards.
func (p Paths) CardsProfileDir() string { return filepath.Join(p.Dir, "renderer") }

// OutputFolders returns the folders of cards and downloads. Media may always be read from them.
func (p Paths) OutputFolders() []string {
	return []string{p.CardsDir(), p.DownloadsDir()}
}

// ExportTempDir holds the copies of the databases while an export is written.
func (p Paths) ExportTempDir() string { return filepath.Join(p.Dir, "exporting") }

// QRFile is the login QR code that is waiting to be scanned.
func (p Paths) QRFile() string { return filepath.Join(p.Dir, "login-qr.png") }

// DevicesFile lists the browsers that stay signed in to the console.
func (p Paths) DevicesFile() string { return filepath.Join(p.Dir, "devices.json") }

// LockFile is the file whose lock makes a process the account's daemon.
func (p Paths) LockFile() string { return filepath.Join(p.Dir, "daemon.lock") }

// AddressFile is the file in which the daemon writes its socket's path.
func (p Paths) AddressFile() string { return filepath.Join(p.Dir, "daemon.addr") }

func (p Paths) LogFile() string { return filepath.Join(p.Dir, "daemon.log") }

// ProgramCopiesDir holds the copy of the program that the daemon runs from on Windows.
func (p Paths) ProgramCopiesDir() string { return filepath.Join(p.Dir, "program") }

func (p Paths) SettingsFile() string { return filepath.Join(p.Home, "config.toml") }

// StableProgramDir holds a permanent copy of the program for MCP clients to start, if the original is in a cache such as npx's.
func (p Paths) StableProgramDir() string { return filepath.Join(p.Home, "bin") }

// SiteTableFile is the user's file that overrides entries of site/table.toml, which lists the site's URLs and controls.
func (p Paths) SiteTableFile() string { return filepath.Join(p.Home, "site.toml") }

// MockSiteDir is where the sandbox's site keeps its state.
func (p Paths) MockSiteDir() string { return filepath.Join(p.Dir, "stand-in") }

func (p Paths) DownloadsDir() string { return filepath.Join(p.Root, "downloads") }

// BrowserDir is the folder in which "xhs-mcp browser" installs a browser.
func (p Paths) BrowserDir() string { return filepath.Join(p.Home, "browser") }

// HasDefaultHome reports whether a process that is given no XHS_HOME finds this data folder.
func (p Paths) HasDefaultHome() bool {
	home, _ := homeDir("")
	return p.Home == home
}

// CreateAccountDir creates the account's folder, private to the user.
// It also makes the default data folder private, since the Node.js version kept a login there and let others read the folder.
func (p Paths) CreateAccountDir() error {
	err := os.MkdirAll(p.Dir, 0o700)
	if err == nil {
		err = MakePrivate(p.Dir)
	}
	if err == nil && filepath.Base(p.Home) == defaultHome {
		err = MakePrivate(p.Home)
	}
	if err != nil {
		return xhs.Errorf(xhs.Unavailable, "cannot use the data folder: %v", err).
			Then("Set XHS_HOME to a folder that you own and can write to.")
	}
	return nil
}

func homeDir(given string) (string, error) {
	if given == "" {
		given = filepath.Join("~", defaultHome)
	}
	home, err := absolutePath(given)
	if err != nil {
		return "", xhs.Invalid(xhs.Problemf("XHS_HOME", "%v", err)).Then("Set XHS_HOME to the full path of a folder.")
	}
	return home, nil
}

// absolutePath makes a path absolute. It also expands ~, since no shell processes the values in a client's configuration.
func absolutePath(path string) (string, error) {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", messages.Errorf("finding your home folder: %v", err)
		}
		path = filepath.Join(home, path[1:])
	}
	return filepath.Abs(path)
}

// programPath makes a program's path absolute. A name with no folder is returned unchanged, so that it is looked up on PATH.
func programPath(given string) string {
	given = strings.Trim(given, `"'`)
	if given == "" || filepath.Base(given) == given {
		return given
	}
	if path, err := absolutePath(given); err == nil {
		return path
	}
	return given
}

func SameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// OutlineFile is the only file of a capture in [Paths.EvidenceDir] that a bug report may include. The other files are private.
const OutlineFile = "outline.txt"
