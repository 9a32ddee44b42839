package media

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"xhs-mcp/internal/base/files"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

var errOutside = messages.Errorf("the path is outside the folders that media may be read from")

// Open opens a regular file or a folder for reading, if the rules allow it. It does not block on a pipe or device.
// With r.Restricted, a path outside r.Dirs gets the same error whether or not it exists. The error is an [*xhs.Error].
func (r Rules) Open(path string) (*os.File, error) {
	f, _, err := r.open(path)
	switch {
	case isForbidden(err):
		return nil, forbiddenError(path, err)
	case err != nil:
		return nil, xhs.Errorf(xhs.InvalidInput, "%s: %v", quote(path), err).Then("Correct the path and try again.")
	}
	return f, nil
}

func isForbidden(err error) bool { return errors.Is(err, errOutside) || errors.Is(err, errAccountFile) }

func forbiddenError(path string, why error) error {
	return xhs.Errorf(xhs.NotAllowed, "%s: %v", quote(path), why).Then("Use a file from an allowed folder.")
}

// open is like Open, but its errors do not start with the path. The returned file's name has no symbolic links.
func (r Rules) open(path string) (*os.File, fs.FileInfo, error) {
	if id, isUpload := files.IDIn(path); isUpload {
		f, info, err := r.Uploads.Open(id)
		if errors.Is(err, fs.ErrNotExist) {
			err = messages.Errorf("this client has no such upload, or it is more than a day old; send the file to POST /files again")
		}
		return f, info, err
	}
	if !onWindows && windowsPath().MatchString(path) {
		return nil, nil, messages.Errorf("this is a Windows path, but xhs-mcp is not running on Windows. "+
			"Give the file's path inside the container or WSL (such as /mnt/c/…)%v", r.otherSourcesAdvice())
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, nil, err
	}
	open := openAnywhere
	if r.Restricted && !slices.Contains(r.OwnFiles, path) {
		open = r.openInAllowedDirs
	}
	f, info, err := open(path)
	switch {
	case errors.Is(err, errOutside):
		// Keep this error, even if the path is private too.
	case err == nil && (r.isPrivate(path) || r.isPrivate(f.Name())):
		f.Close()
		return nil, nil, errAccountFile
	case err != nil && r.isPrivate(path):
		return nil, nil, errAccountFile
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, messages.Errorf("there is no file at %s. If xhs-mcp runs in a container or on another machine, "+
			"mount the folder there and give the file's path there%s", quote(path), r.otherSourcesAdvice())
	}
	// macOS grants access to some folders per app. The daemon has the access of whichever client app started it.
	if runtime.GOOS == "darwin" && errors.Is(err, syscall.EPERM) {
		return nil, nil, messages.Errorf("macOS does not let the app that started xhs-mcp's daemon read this folder. "+
			"Move the file out of Desktop, Documents and Downloads, or run %v and then %v in a terminal that can read it",
			messages.Stop, messages.Daemon.With("detach", ""))
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, nil, messages.Errorf("the file cannot be read (%v); check the path and its permissions", cause.Err)
	}
	return f, info, err
}

func openAnywhere(path string) (*os.File, fs.FileInfo, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, nil, err
	}
	return openFileOrFolder(target, os.Stat, os.OpenFile)
}

func (r Rules) openInAllowedDirs(path string) (*os.File, fs.FileInfo, error) {
	for _, dir := range r.Dirs {
		if f, info, err := openUnder(dir, path); !errors.Is(err, errOutside) {
			return f, info, err
		}
	}
	if !r.OutsideAdvice.IsZero() {
		return nil, nil, messages.Errorf("%v; %v%s", errOutside, r.OutsideAdvice, r.otherSourcesAdvice())
	}
	if len(r.Dirs) == 0 {
		return nil, nil, messages.Errorf("%v (there are none); ask the user to add one to XHS_MEDIA_DIRS%s",
			errOutside, r.otherSourcesAdvice())
	}
	return nil, nil, messages.Errorf("%v (%s); move the file there, or ask the user to add its folder to XHS_MEDIA_DIRS%s",
		errOutside, strings.Join(r.Dirs, ", "), r.otherSourcesAdvice())
}

// CanOpen reports whether a file or folder exists, and the rules allow reading it.
func (r Rules) CanOpen(path string) bool {
	f, _, err := r.open(path)
	if err == nil {
		f.Close()
	}
	return err == nil
}

// otherSourcesAdvice returns the end of an error message, which lists the ways to give media without a path.
func (r Rules) otherSourcesAdvice() messages.Text {
	if r.PathsOnly {
		return messages.Text{}
	}
	return messages.New(". You can also give a URL or a data: URL, or upload the file to POST /files over HTTP")
}

// openUnder opens path if it resolves to a location inside dir, and fails with errOutside otherwise.
func openUnder(dir, path string) (*os.File, fs.FileInfo, error) {
	if dir == "" {
		return nil, nil, errOutside
	}
	dir, err := filepath.Abs(dir)
	// On Windows, merely resolving \\host\share would contact that host.
	if err != nil || !strings.EqualFold(filepath.VolumeName(dir), filepath.VolumeName(path)) {
		return nil, nil, errOutside
	}
	realDir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, nil, errOutside
	}
	// Someone may put a symbolic link in the path after it is resolved below. os.Root refuses a link that leads out of the folder.
	root, err := os.OpenRoot(realDir)
	if err != nil {
		return nil, nil, errOutside
	}
	defer root.Close()

	if target, err := filepath.EvalSymlinks(path); err == nil {
		if name, ok := relativeInside(realDir, target); ok {
			return openFileOrFolder(name, root.Stat, root.OpenFile)
		}
		return nil, nil, errOutside
	}
	// The path cannot be resolved. Give the reason only if it lies inside the folder, so that errors reveal nothing about other files.
	for _, base := range []string{dir, realDir} {
		if name, ok := relativeInside(base, path); ok {
			if _, err := root.Stat(name); errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
				return nil, nil, err
			}
		}
	}
	return nil, nil, errOutside
}

// relativeInside returns path relative to dir, if path is inside dir.
func relativeInside(dir, path string) (name string, ok bool) {
	name, err := filepath.Rel(dir, path)
	return name, err == nil && filepath.IsLocal(name)
}

// openFileOrFolder checks the file's type before opening, since opening a device can have side effects.
// It checks again afterwards, since the file may have been swapped.
func openFileOrFolder(
	name string,
	stat func(string) (fs.FileInfo, error),
	open func(string, int, fs.FileMode) (*os.File, error),
) (*os.File, fs.FileInfo, error) {
	checkType := func(info fs.FileInfo, err error) (fs.FileInfo, error) {
		if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			err = messages.Errorf("this is a pipe, socket or device; save the media to a regular file first")
		}
		return info, err
	}
	if _, err := checkType(stat(name)); err != nil {
		return nil, nil, err
	}
	f, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := checkType(f.Stat())
	if err != nil {
		f.Close()
		return nil, nil, err
	}
	return f, info, nil
}
