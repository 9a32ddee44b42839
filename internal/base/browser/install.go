package browser

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// Source is where Chrome for Testing, Google's build for automation, is published.
type Source struct {
	// Versions is the URL of a list that gives the newest version in each release channel, such as Stable.
	Versions string
	// Archives is the base URL of <version>/<platform>/chrome-<platform>.zip.
	Archives string
	Proxy    func(*http.Request) (*url.URL, error)
}

var Google = Source{
	Versions: "https://googlechromelabs.github.io/chrome-for-testing/" + versionListFile,
	Archives: "https://storage.googleapis.com/chrome-for-testing-public",
}

// Mirror returns a Source whose version list and archives are under one base URL.
func Mirror(base string) Source {
	base = strings.TrimRight(base, "/")
	return Source{Versions: base + "/" + versionListFile, Archives: base}
}

const (
	// chinaMirror is only suggested in an error message, and never used by default. The user decides whether to trust it.
	chinaMirror     = "https://cdn.npmmirror.com/binaries/chrome-for-testing"
	versionListFile = "last-known-good-versions.json"
	// responseTimeout limits the wait for a host that a firewall silently blocks.
	responseTimeout = 30 * time.Second
	installTimeout  = 20 * time.Minute
	maxArchiveSize  = 1 << 30
	maxListSize     = 1 << 20
	macExecutable   = "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing"
)

type build struct{ platform, executable string }

// builds is keyed by GOOS/GOARCH.
var builds = map[string]build{
	"linux/amd64":   {"linux64", "chrome"},
	"linux/arm64":   {"linux-arm64", "chrome"},
	"darwin/amd64":  {"mac-x64", macExecutable},
	"darwin/arm64":  {"mac-arm64", macExecutable},
	"windows/amd64": {"win64", "chrome.exe"},
	"windows/arm64": {"win64", "chrome.exe"},
}

func (b build) folder() string { return "chrome-" + b.platform }

func (b build) executablePath(dir string) string {
	return filepath.Join(dir, b.folder(), filepath.FromSlash(b.executable))
}

// Install downloads Chrome for Testing into dir and returns its program file. An interrupted
// installation leaves nothing that Find would mistake for a browser.
func Install(ctx context.Context, source Source, dir string) (string, error) {
	var err error
	b, ok := builds[runtime.GOOS+"/"+runtime.GOARCH]
	if ok {
		err = b.install(ctx, source, dir)
	} else {
		err = messages.Errorf("Chrome for Testing is not available for %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	if err != nil {
		return "", xhs.Errorf(xhs.Unavailable, "cannot install a browser: %v", err).Because(xhs.ReasonNoBrowser).
			Then("If Google cannot be reached from here, set XHS_PROXY, or XHS_BROWSER_MIRROR=%s. "+
				"Or install Chrome, Edge, Chromium or Brave yourself (on Debian: sudo apt-get install chromium).", chinaMirror)
	}
	return b.executablePath(dir), nil
}

func (b build) install(ctx context.Context, source Source, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	version, err := source.stableVersion(ctx)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(dir, "download-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	archive, err := os.Create(filepath.Join(staging, "chrome.zip"))
	if err != nil {
		return err
	}
	defer archive.Close()
	address := fmt.Sprintf("%s/%s/%s/%s.zip", source.Archives, version, b.platform, b.folder())
	if err := source.download(ctx, address, archive, maxArchiveSize); err != nil {
		return err
	}
	if err := unpack(archive.Name(), staging); err != nil {
		return err
	}
	installed := filepath.Join(dir, b.folder())
	if err := os.RemoveAll(installed); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(staging, b.folder()), installed); err != nil {
		return err
	}
	allowSandbox(ctx, installed)
	return nil
}

// allowSandbox lets sandboxed processes read Chrome's files on Windows. Elsewhere there is no setup.exe, so nothing runs.
func allowSandbox(ctx context.Context, folder string) {
	// setup.exe has a non-zero exit code even when it succeeds, so ignore the code. If it failed, the browser says so when it starts.
	_ = exec.CommandContext(ctx, filepath.Join(folder, "setup.exe"), "--configure-browser-in-directory="+folder).Run()
}

func (s Source) stableVersion(ctx context.Context) (string, error) {
	var list bytes.Buffer
	if err := s.download(ctx, s.Versions, &list, maxListSize); err != nil {
		return "", err
	}
	var newest struct {
		Channels struct{ Stable struct{ Version string } }
	}
	if json.Unmarshal(list.Bytes(), &newest) != nil || newest.Channels.Stable.Version == "" {
		return "", messages.Errorf("%s names no stable version", s.Versions)
	}
	return newest.Channels.Stable.Version, nil
}

func (s Source) download(ctx context.Context, address string, to io.Writer, limit int64) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	client := http.Client{Transport: &http.Transport{
		Proxy: s.Proxy, DialContext: (&net.Dialer{Timeout: responseTimeout}).DialContext,
		TLSHandshakeTimeout: responseTimeout, ResponseHeaderTimeout: responseTimeout, DisableKeepAlives: true,
	}}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return messages.Errorf("%s answered %s", address, response.Status)
	}
	_, err = io.Copy(to, http.MaxBytesReader(nil, response.Body, limit))
	return err
}

// unpack extracts an archive into dir. It keeps file modes and symbolic links, which a macOS application needs.
// An [os.Root] keeps every entry inside dir.
func unpack(archive, dir string) error {
	reader, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer reader.Close()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, entry := range reader.File {
		if !entry.Mode().IsDir() {
			if err := unpackEntry(root, entry); err != nil {
				return err
			}
		}
	}
	return nil
}

func unpackEntry(root *os.Root, entry *zip.File) error {
	name := filepath.FromSlash(entry.Name)
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	if entry.Mode()&fs.ModeSymlink != 0 {
		return root.Symlink(string(data), name)
	}
	return root.WriteFile(name, data, entry.Mode().Perm())
}
