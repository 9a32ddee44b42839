package daemon

import (
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
)

const (
	socketName = "daemon.sock"
	// maxSocketPath is a socket path length that Linux, macOS and Windows all accept.
	maxSocketPath = 100
	shortPrefix   = "xhs-mcp-"
)

// socket is the daemon's listener, with the files by which front ends find it.
type socket struct {
	*net.UnixListener
	paths config.Paths
	path  string
	file  fs.FileInfo
}

// listen opens a socket in a private folder and publishes its path. The caller holds the account's lock.
func listen(paths config.Paths) (*socket, error) {
	removeStale(paths)
	dir, err := socketDir(paths.Dir)
	if err != nil {
		return nil, err
	}
	s := &socket{paths: paths, path: filepath.Join(dir, socketName)}
	s.UnixListener, err = net.ListenUnix("unix", &net.UnixAddr{Name: s.path})
	if err != nil {
		return nil, err
	}
	// By the time the listener closes, the path may belong to another daemon.
	s.SetUnlinkOnClose(false)
	// The folder's permissions keep others out, so this is only best effort.
	_ = os.Chmod(s.path, 0o600)
	s.file, err = os.Lstat(s.path)
	if err == nil {
		err = atomic.WriteFile(paths.Address(), strings.NewReader(s.path))
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// reachable reports whether a front end can still find this socket. Programs that clean temporary folders may have removed it.
func (s *socket) reachable() bool {
	published, _ := os.ReadFile(s.paths.Address())
	current, err := os.Lstat(s.path)
	return err == nil && os.SameFile(current, s.file) && string(published) == s.path
}

// close closes the socket and removes its files. The caller holds the account's lock.
func (s *socket) close() {
	s.Close()
	removeStale(s.paths)
	removeShortPath(s.path)
}

func removeStale(paths config.Paths) {
	published, _ := os.ReadFile(paths.Address())
	_ = os.Remove(paths.Address())
	_ = os.Remove(filepath.Join(paths.Dir, socketName))
	removeShortPath(string(published))
}

// removeShortPath removes a socket and its temporary folder, unless a daemon is listening on it.
// One may be: a copy of an account's folder still names the original daemon's socket.
func removeShortPath(path string) {
	if !strings.HasPrefix(filepath.Base(filepath.Dir(path)), shortPrefix) || filepath.Base(path) != socketName {
		return
	}
	if alive, err := net.DialTimeout("unix", path, time.Second); err == nil {
		alive.Close()
		return
	}
	_ = os.Remove(path)
	_ = os.Remove(filepath.Dir(path))
}

// socketDir returns the account's folder. If that path is too long for a socket, it creates a folder with a short path instead.
func socketDir(accountDir string) (string, error) {
	if len(filepath.Join(accountDir, socketName)) <= maxSocketPath {
		return accountDir, nil
	}
	for _, parent := range []string{os.TempDir(), "/tmp"} {
		if len(filepath.Join(parent, shortPrefix+"0123456789", socketName)) > maxSocketPath {
			continue
		}
		if dir, err := os.MkdirTemp(parent, shortPrefix); err == nil {
			return dir, config.MakePrivate(dir)
		}
	}
	return "", messages.Errorf("%s is too long a path for a socket, and no temporary folder can be used instead; choose a shorter XHS_HOME",
		accountDir)
}
