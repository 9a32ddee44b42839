package daemon

import (
	"os"

	"github.com/natefinch/atomic"
)

const maxLogSize = 4 << 20

// rotateLog moves the content of an oversized log to its .old file, and reports whether it did.
// It copies and truncates instead of renaming, because the file is open as this process's standard error.
func rotateLog(path string) bool {
	if info, err := os.Stat(path); err != nil || info.Size() <= maxLogSize {
		return false
	}
	if log, err := os.Open(path); err == nil {
		_ = atomic.WriteFile(path+".old", log) // On a full disk the old lines are lost.
		log.Close()
	}
	return os.Truncate(path, 0) == nil
}
