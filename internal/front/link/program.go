package link

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"xhs-mcp/internal/base/config"
)

// copyProgram returns the path of a copy of the program inside dir. It makes one copy per build, and removes the copies of other builds.
// The copy keeps the original's modification time, because that time identifies a build.
func copyProgram(program, dir string) (string, error) {
	info, err := os.Stat(program)
	if err != nil {
		return "", err
	}
	build := fmt.Sprintf("%x-%x", info.ModTime().UnixNano(), info.Size())
	copied := filepath.Join(dir, build, filepath.Base(program))
	if _, err := os.Stat(copied); err == nil {
		return copied, nil
	}
	others, _ := os.ReadDir(dir)
	for _, other := range others {
		if other.Name() != build {
			_ = os.RemoveAll(filepath.Join(dir, other.Name())) // Windows refuses if that copy is running. The next build tries again.
		}
	}
	if err := os.MkdirAll(filepath.Dir(copied), 0o700); err != nil {
		return "", err
	}
	err = copyAtomically(program, copied, info.ModTime())
	// An error does not matter if the copy exists: another process may have made it first, and may already be running it.
	if _, statErr := os.Stat(copied); statErr != nil {
		return "", errors.Join(err, statErr)
	}
	return copied, nil
}

// copyAtomically copies a file through a temporary file, and sets the copy's modification time.
func copyAtomically(from, to string, modified time.Time) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	partial, err := os.CreateTemp(filepath.Dir(to), "partial-")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = io.Copy(partial, original)
	err = errors.Join(err, partial.Chmod(0o700), partial.Sync(), partial.Close(), os.Chtimes(partial.Name(), modified, modified))
	if err != nil {
		return err
	}
	return os.Rename(partial.Name(), to)
}

// startedAsPath returns the path by which this process was started.
// An upgrade puts the new build at that path. os.Executable may still name the old build, since it follows symbolic links.
func startedAsPath() string {
	program, _ := os.Executable() // If this fails, the path is empty, and starting the daemon reports that.
	if named, err := exec.LookPath(os.Args[0]); err == nil && config.SameFile(named, program) {
		program, _ = filepath.Abs(named)
	}
	return program
}

// ProgramName returns this program's path, for use in suggested commands. It returns "" if typing xhs-mcp runs this program.
func ProgramName() string {
	program := startedAsPath()
	if onPath, err := exec.LookPath("xhs-mcp"); err == nil && config.SameFile(onPath, program) {
		return ""
	}
	return program
}
