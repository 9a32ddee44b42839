package setup

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
	"unicode/utf8"

	"github.com/natefinch/atomic"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// maxFileBytes leaves room for Claude Code, which keeps its history in its configuration file.
const maxFileBytes = 64 << 20

// readConfigFile returns a file's raw bytes and its decoded text. Both are empty if the file does not exist.
func readConfigFile(file string) (raw, text []byte, err error) {
	switch info, err := os.Stat(file); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, nil
	case err != nil:
		return nil, nil, err
	case !info.Mode().IsRegular():
		return nil, nil, messages.Errorf("it is not a file")
	case info.Size() > maxFileBytes:
		return nil, nil, messages.Errorf("it is larger than %d MiB", maxFileBytes>>20)
	}
	raw, err = os.ReadFile(file)
	if err != nil {
		return nil, nil, err
	}
	text = xhs.DecodeText(raw)
	// Decoding turns invalid bytes into RuneError. Testing raw alone would reject UTF-16, which decodes cleanly.
	if !utf8.Valid(raw) && bytes.ContainsRune(text, utf8.RuneError) {
		return nil, nil, messages.Errorf("it is not UTF-8 text")
	}
	return raw, text, nil
}

// writeConfigFile backs up the file's old content and replaces the file. If the file is a symbolic link, its target is replaced.
func writeConfigFile(file string, old, edited []byte) (backup string, err error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return "", err
	}
	if len(old) > 0 {
		backup, err = backUp(file, old)
		if err != nil {
			return "", err
		}
	}
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	return backup, atomic.WriteFile(file, bytes.NewReader(edited))
}

// backUp writes each backup to a new file. Only the user can read it, since it may hold other servers' secrets.
func backUp(file string, raw []byte) (string, error) {
	backup, err := os.CreateTemp(filepath.Dir(file), filepath.Base(file)+time.Now().Format(".20060102-150405")+"-*.bak")
	if err != nil {
		return "", err
	}
	_, err = backup.Write(raw)
	return backup.Name(), errors.Join(err, backup.Close())
}
