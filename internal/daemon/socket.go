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
	tempDirPrefix = "xhs-mcp-"
)

// socket is the daemon's listener, with the files by which front ends find it.
type socket struct {
	*net.UnixListener
	paths config.Paths
	path  string
	info  fs.FileInfo
}

// listen opens a socket in a private folder, and writes the socket's path to the address file that front ends read.
// The caller holds the account's lock.
func listen(paths config.Paths) (*socket, error) {
	removeSocketFiles(paths)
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
	// The folder's permissions keep others out, so a failure here is harmless.
	_ = os.Chmod(s.path, 0o600)
	s.info, err = os.Lstat(s.path)
	if err == nil {
		err = atomic.WriteFile(paths.AddressFile(), strings.NewReader(s.path))
	}
	if err != nil {
		s.closeAndRemove()
		return nil, err
	}
	return s, nil
}

// isReachable reports whether a front end can still find this socket. Programs that clean temporary folders may have removed it.
func (s *socket) isReachable() bool {
	savedPath, _ := os.ReadFile(s.paths.AddressFile())
	current, err := os.Lstat(s.path)
	return err == nil && os.SameFile(current, s.info) && string(savedPath) == s.path
}

// closeAndRemove closes the socket and removes its files. The caller holds the account's lock.
func (s *socket) closeAndRemove() {
	s.Close()
	removeSocketFiles(s.paths)
	removeTempSocket(s.path)
}

func removeSocketFiles(paths config.Paths) {
	savedPath, _ := os.ReadFile(paths.AddressFile())
	_ = os.Remove(paths.AddressFile())
	_ = os.Remove(filepath.Join(paths.Dir, socketName))
	removeTempSocket(string(savedPath))
}

// removeTempSocket removes a socket and its folder, if that is a temporary folder from [socketDir].
// It keeps a socket that is still in use: in a copy of an account's folder, the address file points to the original daemon's socket.
func removeTempSocket(path string) {
	if !strings.HasPrefix(filepath.Base(filepath.Dir(path)), tempDirPrefix) || filepath.Base(path) != socketName {
		return
	}
	if conn, err := net.DialTimeout("unix", path, time.Second); err == nil {
		conn.Close()
		return
	}
	_ = os.Remove(path)
	_ = os.Remove(filepath.Dir(path))
}

// socketDir returns the account's folder. If that path is too long for a socket, it creates a temporary folder instead.
func socketDir(accountDir string) (string, error) {
	if len(filepath.Join(accountDir, socketName)) <= maxSocketPath {
		return accountDir, nil
	}
	const longestRandomSuffix = "0123456789" // MkdirTemp adds up to ten digits.
	for _, parent := range []string{os.TempDir(), "/tmp"} {
		if len(filepath.Join(parent, tempDirPrefix+longestRandomSuffix, socketName)) > maxSocketPath {
			continue
		}
		if dir, err := os.MkdirTemp(parent, tempDirPrefix); err == nil {
			return dir, config.MakePrivate(dir)
		}
	}
	return "", messages.Errorf("%s is too long a path for a socket, and no temporary folder can be used instead; choose a shorter XHS_HOME",
		accountDir)
}
