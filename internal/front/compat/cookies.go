package compat

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/cookies"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/front/gateway"
)

const cookieFileName = "cookies.json"

// cookiePath returns the file in which the original keeps its login. It may not exist.
func cookiePath(c *config.Config) string {
	if c.Compat.CookiesPath != "" {
		return c.Compat.CookiesPath
	}
	if c.Sandbox {
		return c.CookiesFile() // A file in the usual places holds a real login.
	}
	// Anyone can write to the temporary folder, and another user's file would have the caller post to that user's account.
	temporary := filepath.Join(os.TempDir(), cookieFileName)
	if _, err := os.Stat(cookieFileName); err != nil && config.IsOwnFile(temporary) {
		return temporary
	}
	return cookieFileName
}

// Daemon is a gateway's backend that also takes the user's own actions.
type Daemon interface {
	gateway.Backend
	Post(ctx context.Context, route string, body []byte) (*mcp.CallToolResult, error)
}

// WithCookieFile returns a backend that imports the original's cookie file before a call, if the file is new or has changed.
// The original reads that file at every call, so its users log in, and switch accounts, by replacing it.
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
	if request.Name == catalogue.Logout {
		return ci.logOut(ctx, request)
	}
	if !effect.Offline {
		warning, err := ci.importIfChanged(ctx, effect.Writes != "")
		if err != nil {
			return nil, err
		}
		if !warning.IsZero() {
			request.Caller.Warnings = append(slices.Clip(request.Caller.Warnings), request.Caller.Reader.Format(warning))
		}
	}
	return ci.daemon.Call(ctx, request)
}

// importIfChanged tries each version of the file once. If the site does not accept it, the earlier login stays. A write is then refused,
// since it may be meant for another account.
func (ci *cookieImporter) importIfChanged(ctx context.Context, isWrite bool) (warning messages.Text, _ error) {
	path := cookiePath(ci.config)
	data := readLogin(path)
	if data == nil {
		return warning, nil
	}
	if err := ci.importing.Acquire(ctx, 1); err != nil {
		return warning, err
	}
	defer ci.importing.Release(1)
	hash := xhs.Hash(data)
	if tried, _ := os.ReadFile(ci.config.TriedCookies()); string(tried) == hash {
		return warning, nil
	}
	result, err := ci.daemon.Post(ctx, protocol.RouteImport, data)
	if err == nil {
		err = protocol.Err(result)
	}
	isUnusable := xhs.IsKind(err, xhs.InvalidInput) || xhs.IsKind(err, xhs.LoginRequired)
	switch {
	case isUnusable && isWrite:
		return warning, xhs.Errorf(xhs.LoginRequired, "%s has changed but could not be imported, so nothing was sent: %v", path, err).
			Then("Replace or remove that file.")
	case isUnusable:
		warning = messages.New("%s was not imported: %v. Replace or remove it.", path, err)
	case err != nil:
		return warning, err
	}
	return warning, os.WriteFile(ci.config.TriedCookies(), []byte(hash), 0o600)
}

// logOut also deletes the cookie file, as the original does.
func (ci *cookieImporter) logOut(ctx context.Context, request protocol.Request) (*mcp.CallToolResult, error) {
	result, err := ci.daemon.Call(ctx, request)
	if err != nil || result.IsError {
		return result, err
	}
	files := []string{ci.config.TriedCookies()}
	// The sandbox must not delete a real login.
	if path := cookiePath(ci.config); readLogin(path) != nil && !ci.config.Sandbox {
		files = append(files, path)
	}
	for _, file := range files {
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return result, nil
}

// readLogin returns a cookie file's content, or nil unless it has a session cookie of the site. Other programs use the same file name.
func readLogin(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, cookies.MaxFile))
	if err != nil || !bytes.Contains(data, []byte(cookies.Session)) {
		return nil
	}
	return data
}
