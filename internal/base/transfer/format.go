// Package transfer moves an account to another computer in one zip file.
// The file holds the account's drafts, history, statistics, inbox and libraries. It holds no cookie, token or signed-in device.
package transfer

import (
	"context"
	"io"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// formatVersion is the version of the file's layout. The databases inside have their own versions, and are migrated on import.
const formatVersion = 1

const (
	manifestName = "xhs-mcp-export.json"
	databaseName = "account.db"
)

// entryNamePattern matches the files that an export may hold, by their paths in the account's folder: the database,
// its [store.HistoryGapFile] (.doubt), the libraries, the drafts' media, and [config.Paths.CardIndexDir] (drawings).
var entryNamePattern = xhs.LazyRegexp(`^(?:account\.db(?:\.doubt)?|library/[\w%+~-]+\.db|(?:drafts|drawings)/[\w-]+(?:\.\w+)?)$`)

type manifest struct {
	Format     int       `json:"format"`
	Version    string    `json:"version"`
	ExportedAt time.Time `json:"exportedAt"`
	Sandbox    bool      `json:"sandbox"`
	// Files names every entry but the manifest. Zip checksums do not cover names, so Import uses this list to detect a damaged name.
	Files []string `json:"files"`
}

// Summary describes a file that was exported or imported.
type Summary struct {
	Account xhs.Account `json:"account"`
	// LoggedIn is set if the account was logged in before an import. The import keeps that login.
	LoggedIn bool   `json:"loggedIn,omitempty"`
	Path     string `json:"path"`
	Files    int    `json:"files"`
	// Bytes is the size of the files before compression.
	Bytes int64 `json:"bytes"`
}

// progressCopier copies files. It reports their combined progress, and stops when its context ends.
type progressCopier struct {
	ctx         context.Context
	step        messages.Text
	done, total int64
	buffer      []byte
}

func newProgressCopier(ctx context.Context, step messages.Text, total int64) *progressCopier {
	return &progressCopier{ctx: ctx, step: step, total: max(total, 1), buffer: make([]byte, 1<<20)}
}

func (c *progressCopier) copy(to io.Writer, from io.Reader) error {
	// The struct hides the reader's WriteTo method, with which CopyBuffer would ignore the buffer.
	_, err := io.CopyBuffer(io.MultiWriter(to, c), struct{ io.Reader }{from}, c.buffer)
	return err
}

// Write only counts the bytes and reports progress.
func (c *progressCopier) Write(data []byte) (int, error) {
	c.done += int64(len(data))
	xhs.ProgressOf(c.ctx)(c.step, float64(c.done)/float64(c.total))
	return len(data), c.ctx.Err()
}
