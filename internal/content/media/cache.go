package media

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/natefinch/atomic"

	"xhs-mcp/internal/base/config"
)

const (
	maxCacheBytes = 512 << 20
	cacheLifetime = 24 * time.Hour
)

// Cache is a private folder of converted pictures, so that checking a post and then publishing it converts each picture once.
// The cache only saves time, so its failures are ignored. The empty Cache stores nothing.
type Cache string

func (c Cache) get(name string) []byte {
	if c == "" {
		return nil
	}
	path := filepath.Join(string(c), name)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // Prune keeps the recently used files.
	return data
}

func (c Cache) put(name string, data []byte) {
	if c == "" || os.MkdirAll(string(c), 0o700) != nil || config.MakePrivate(string(c)) != nil {
		return
	}
	_ = atomic.WriteFile(filepath.Join(string(c), name), bytes.NewReader(data))
	c.Prune()
}

// Prune removes the pictures that have not been used for a day, and the least recently used pictures beyond a total of 512 MiB.
func (c Cache) Prune() {
	entries, _ := os.ReadDir(string(c))
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	total := int64(0)
	for _, file := range files {
		total += file.Size()
		if total > maxCacheBytes || time.Since(file.ModTime()) > cacheLifetime {
			_ = os.Remove(filepath.Join(string(c), file.Name()))
		}
	}
}
