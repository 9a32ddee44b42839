// Package doctor checks the user's setup, and says how to fix each problem.
package doctor

import (
	"bytes"
	"encoding/json"
	"runtime"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

type Status string

// Only Failure means that the product cannot work.
const (
	OK      Status = "ok"
	Warning Status = "warn"
	Failure Status = "fail"
	Skipped Status = "skip"
)

type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Summary goes into bug reports, so it must never contain a path, a setting's value or text from the site.
	Summary messages.Text `json:"summary"`
	Detail  messages.Text `json:"detail,omitzero"`
	Next    messages.Text `json:"next,omitzero"`

	cause *xhs.Error // set if Status is Failure
}

func failedCheck(name string, err error) Check {
	e := xhs.AsError(err)
	summary := string(e.Kind)
	if e.Context.Reason != "" {
		summary += " (" + string(e.Context.Reason) + ")"
	}
	return Check{Name: name, Status: Failure, Summary: messages.Identifier(summary), Detail: e.Message, Next: e.Next, cause: e}
}

type Diagnosis struct {
	Version string  `json:"version"`
	System  string  `json:"system"`
	Checks  []Check `json:"checks"`
	// Entries says, for each URL and selector that the program relies on, whether [Diagnosis.CheckSite] found it on the site.
	Entries []protocol.TableEntry `json:"entries,omitempty"`
}

func newDiagnosis(checks ...Check) *Diagnosis {
	return &Diagnosis{Version: xhs.Version, System: runtime.GOOS + "/" + runtime.GOARCH, Checks: checks}
}

// BadSettings returns the diagnosis for settings that cannot be read. It has only that check, since the others need the settings.
func BadSettings(err error) *Diagnosis { return newDiagnosis(failedCheck("settings", err)) }

// Err returns the cause of the first failed check, or nil.
func (d *Diagnosis) Err() error {
	if i := slices.IndexFunc(d.Checks, func(c Check) bool { return c.Status == Failure }); i >= 0 {
		return d.Checks[i].cause
	}
	return nil
}

// BugReport returns the diagnosis as JSON, in English. It contains no data from the user or the site.
func (d *Diagnosis) BugReport() ([]byte, error) {
	public := newDiagnosis()
	for _, c := range d.Checks {
		public.Checks = append(public.Checks, Check{Name: c.Name, Status: c.Status, Summary: c.Summary})
	}
	for _, e := range d.Entries {
		public.Entries = append(public.Entries, protocol.TableEntry{Name: e.Name, State: e.State, Overridden: e.Overridden})
	}
	data, err := json.Marshal(public)
	if err == nil {
		data, err = messages.Audience{}.FormatJSON(data)
	}
	var indented bytes.Buffer
	if err == nil {
		err = json.Indent(&indented, append(data, '\n'), "", "  ")
	}
	return indented.Bytes(), err
}
