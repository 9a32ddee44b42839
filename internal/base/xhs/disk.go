package xhs

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

func DiskFull(path string) *Error {
	return Errorf(Unavailable, "the disk that holds %s is full", path).Because(ReasonDiskFull).
		Then("Free some space, and make the same call again.")
}

// fullDiskPath returns the path in err if the cause is a lack of space or quota, and otherwise "".
func fullDiskPath(err error) string {
	const errorHandleDiskFull, errorDiskFull = 39, 112 // Windows error codes
	code, _ := errors.AsType[syscall.Errno](err)
	isFullOnWindows := runtime.GOOS == "windows" && (code == errorHandleDiskFull || code == errorDiskFull)
	if code != syscall.ENOSPC && code != syscall.EDQUOT && !isFullOnWindows {
		return ""
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Path
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.New
	}
	return ""
}
