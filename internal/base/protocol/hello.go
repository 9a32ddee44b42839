package protocol

import (
	"os"
	"sync"
	"time"

	"golang.org/x/mod/semver"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// JobObjectVariable is the environment variable that sets [Hello.IsInClientJobObject].
const JobObjectVariable = "XHS_DAEMON_TIED"

var ErrAlreadyRunning = messages.Errorf("this account's daemon is already running")

// Hello is how a daemon describes itself to a front end that connects.
type Hello struct {
	PID   int   `json:"pid"`
	Build Build `json:"build"`
	// Folder is the folder of the account that the daemon serves.
	Folder   string            `json:"folder"`
	Settings map[string]string `json:"settings"`
	// Goroutines is the daemon's goroutine count, for detecting leaks.
	Goroutines int `json:"goroutines"`
	// IsInClientJobObject is set if the daemon could not leave its client's Windows job object, and so may be killed with the client.
	IsInClientJobObject bool `json:"tied,omitempty"`
}

func NewHello(c *config.Config) Hello {
	return Hello{
		PID: os.Getpid(), Build: ThisBuild(), Folder: c.Dir, Settings: c.Daemon.RawSettings(),
		IsInClientJobObject: os.Getenv(JobObjectVariable) == "true",
	}
}

// Build identifies an executable. Time is the file's modification time, which distinguishes builds of the same version.
type Build struct {
	Version string    `json:"version"`
	Time    time.Time `json:"time"`
}

// ThisBuild returns the running executable's build. Call ThisBuild at startup, since an upgrade may replace the file.
var ThisBuild = sync.OnceValue(func() Build {
	build := Build{Version: xhs.Version}
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			build.Time = info.ModTime()
		}
	}
	return build
})

// OlderThan reports whether b is an earlier release than other, or an earlier build of the same release.
func (b Build) OlderThan(other Build) bool {
	if b.Version != other.Version {
		return b.IsEarlierReleaseThan(other)
	}
	return b.Time.Before(other.Time)
}

func (b Build) IsEarlierReleaseThan(other Build) bool {
	return semver.Compare("v"+b.Version, "v"+other.Version) < 0
}
