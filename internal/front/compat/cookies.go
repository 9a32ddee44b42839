package compat

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/cookies"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/front/gateway"
)

const cookieFileName = "cookies.json"

// cookiePath returns the file in which xpzouying's server keeps its login. The file may not exist.
// Without COOKIES_PATH, the file is cookies.json in the working folder or the temporary folder, and may hold anyone's login.
// So only the default account uses that file, and not while it is attached to the user's own browser. Otherwise the result is "".
func cookiePath(c *config.Config) string {
	if c.Compat.CookiesPath != "" {
		return c.Compat.CookiesPath
	}
	if c.Account != config.DefaultAccount || c.Daemon.CDPURL == browser.Auto {
		return ""
	}
	if c.Sandbox {
		return c.NodeJSCookiesFile() // The sandbox must not use a file that holds a real login.
	}
	// Anyone can write to the temporary folder, so a file there is used only if this OS user owns it.
	temporary := filepath.Join(os.TempDir(), cookieFileName)
	_, err := os.Stat(cookieFileName)
	isInWorkingDir := err == nil
	if !isInWorkingDir && config.IsOwnFile(temporary) {
		return temporary
	}
	return cookieFileName
}

// Daemon is a connection to the daemon. Post sends a request that is not a tool call, such as an import of cookies.
type Daemon interface {
	gateway.Backend
	PostUserAction(ctx context.Context, route string, body []byte) (*mcp.CallToolResult, error)
}

// WithCookieFile returns a backend that imports xpzouying's cookie file before a call, if the file is new or has changed.
// xpzouying's server reads that file at every call, so its users log in, and switch accounts, by replacing it.
func WithCookieFile(daemon Daemon, c *config.Config) gateway.Backend {
	return &cookieImporter{daemon: daemon, config: c, importing: semaphore.NewWeighted(1)}
}

type cookieImporter struct {
	daemon    Daemon
	config    *config.Config
	importing *semaphore.Weighted
}

func (ci *cookieImporter) Call(ctx context.Context, request protocol.Request) (*mcp.CallToolResult, error) {
	effect := catalogue.Lookup(request.Name).Effect
	if request.Name == catalogue.LogoutTool {
		return ci.logOut(ctx, request)
	}
	if effect.Offline {
		return ci.daemon.Call(ctx, request)
	}
	path := cookiePath(ci.config)
	rejection, err := ci.importIfChanged(ctx, path, request.Caller)
	writesToSite := effect.JobAction != ""
	switch {
	case err != nil:
		return nil, err
	case rejection != "" && writesToSite:
		// The write would use the earlier login, but it may be meant for the account in the rejected file.
		return nil, xhs.Errorf(xhs.NotAllowed, "%s has changed but could not be imported, so nothing was sent: %v", path, rejection).
			Then("Replace or remove that file.")
	case rejection != "":
		warning := request.Caller.Audience.Say("%s was not imported: %v. Replace or remove it.", path, rejection)
		request.Caller.Warnings = append(slices.Clip(request.Caller.Warnings), warning)
	}
	return ci.daemon.Call(ctx, request)
}

// importIfChanged imports the file, unless the same content was tried before. If the content is unusable, rejection says why.
// If an earlier login may still be active, later calls get the same rejection, so that they do not post as the wrong account.
func (ci *cookieImporter) importIfChanged(ctx context.Context, path string, caller protocol.Caller) (rejection string, _ error) {
	data := readCookieFile(path)
	if data == nil {
		return "", nil
	}
	if err := ci.importing.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer ci.importing.Release(1)
	// The record holds the hash of the last file that was tried. An optional second line says why that file was rejected.
	record, _ := os.ReadFile(ci.config.TriedCookiesFile())
	triedHash, savedRejection, _ := strings.Cut(string(record), "\n")
	hash := xhs.SHA256(data)
	if triedHash == hash {
		return savedRejection, nil
	}
	result, err := ci.daemon.PostUserAction(ctx, protocol.RouteImportCookies, data)
	if err == nil {
		err = protocol.ResultError(result)
	}
	newRecord := []byte(hash)
	switch {
	case xhs.IsKind(err, xhs.InvalidInput), xhs.IsKind(err, xhs.LoginRequired):
		rejection = caller.Audience.Format(xhs.AsError(err).Message)
		if !ci.isLoggedOut(ctx, caller) {
			newRecord = []byte(hash + "\n" + rejection)
		}
	case err != nil:
		return "", err
	}
	return rejection, os.WriteFile(ci.config.TriedCookiesFile(), newRecord, 0o600)
}

// isLoggedOut reports whether it is certain that nobody is logged in.
func (ci *cookieImporter) isLoggedOut(ctx context.Context, caller protocol.Caller) bool {
	caller.CallID = rand.Text()
	result, err := ci.daemon.Call(ctx, protocol.Request{Name: catalogue.AuthStatusTool, Arguments: []byte("{}"), Caller: caller})
	return err == nil && !result.IsError && !protocol.DecodeResult[struct{ LoggedIn bool }](result).LoggedIn
}

// logOut logs out and deletes the cookie file, as xpzouying's server does.
func (ci *cookieImporter) logOut(ctx context.Context, request protocol.Request) (*mcp.CallToolResult, error) {
	result, err := ci.daemon.Call(ctx, request)
	if err != nil || result.IsError {
		return result, err
	}
	files := []string{ci.config.TriedCookiesFile()}
	// The sandbox must not delete a real login.
	if path := cookiePath(ci.config); readCookieFile(path) != nil && !ci.config.Sandbox {
		files = append(files, path)
	}
	for _, file := range files {
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return result, nil
}

var siteCookiePattern = xhs.LazyRegexp(cookies.SessionCookieName + `|(?:xiaohongshu|rednote)\.com"`)

// readCookieFile returns a cookie file's content, if it mentions the site or its session cookie.
// Otherwise it returns nil, since other programs use the same file name.
func readCookieFile(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, cookies.MaxFileBytes))
	if err != nil || !siteCookiePattern().Match(xhs.DecodeText(data)) {
		return nil
	}
	return data
}
