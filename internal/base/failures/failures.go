// Package failures stores an account's latest failures for bug reports, without personal data.
// They are plain files, so that a report can be made even if the daemon has exited or hangs.
package failures

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/xhs"
)

const maxRecords = 200

// Failure is one failure. Every field is fixed text or a number, never user data.
type Failure struct {
	Time    time.Time `json:"time"`
	Version string    `json:"version"`
	// Operation is a tool's name, a job's action, or a command.
	Operation string        `json:"operation"`
	Job       string        `json:"job,omitempty"`
	Status    xhs.Status    `json:"status,omitempty"`
	Kind      xhs.ErrorKind `json:"kind"`
	Reason    xhs.Reason    `json:"reason,omitempty"`
	SiteCode  int           `json:"siteCode,omitempty"`
	Step      string        `json:"step,omitempty"`
	Cause     string        `json:"cause,omitempty"`
	// Capture names the subfolder of [config.Paths.EvidenceDir] that holds what was saved of the web page.
	Capture string `json:"capture,omitempty"`
}

// summarize returns the shareable part of an operation's failure.
func summarize(operation string, e *xhs.Error) Failure {
	f := Failure{
		Time: time.Now().UTC(), Version: xhs.Version, Operation: operation,
		Kind: e.Kind, Reason: e.Context.Reason, SiteCode: e.Context.SiteCode, Step: e.Context.Step, Cause: e.Message.Shareable(),
	}
	if e.Context.Evidence != "" {
		f.Capture = filepath.Base(e.Context.Evidence)
	}
	return f
}

// save records a failure, and deletes all but the newest maxRecords records.
func save(paths config.Paths, f Failure) error {
	dir := paths.FailuresDir()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	data, err := json.Marshal(f)
	if err != nil {
		return err
	}
	// The name starts with the time, so that ReadDir lists the oldest records first.
	name := f.Time.Format("20060102-150405.000000-") + rand.Text()[:6] + ".json"
	if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries[:max(0, len(entries)-maxRecords)] {
		_ = os.Remove(filepath.Join(dir, entry.Name()))
	}
	return err
}

// List returns the recorded failures, newest first. It skips any that it cannot read.
func List(paths config.Paths) []Failure {
	entries, _ := os.ReadDir(paths.FailuresDir())
	var list []Failure
	for _, entry := range slices.Backward(entries) {
		var f Failure
		data, err := os.ReadFile(filepath.Join(paths.FailuresDir(), entry.Name()))
		if err == nil && json.Unmarshal(data, &f) == nil {
			list = append(list, f)
		}
	}
	return list
}
