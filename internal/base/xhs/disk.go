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

// fullDiskPath returns the path that err names, if err is due to a lack of disk space or quota. Otherwise it returns "".
func fullDiskPath(err error) string {
	const errorHandleDiskFull, errorDiskFull = 39, 112 // Windows error codes
	code, _ := errors.AsType[syscall.Errno](err)
	isFullOnWindows := runtime.GOOS == "windows" && (code == errorHandleDiskFull || code == errorDiskFull)
	isFull := code == syscall.ENOSPC || code == syscall.EDQUOT || isFullOnWindows
	if !isFull {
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
