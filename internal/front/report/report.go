// Package report writes the zip that the user attaches to a bug report.
//
// It works from an allowlist instead of searching for secrets. A report holds only the product's own messages, numbers,
// and the names of the site's elements, classes and JSON keys.
package report

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/failures"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/front/doctor"
)

// maxFailures is how many failures a report covers. A single failure is not enough, since it is often caused by an earlier one.
const maxFailures = 5

//go:embed README.txt
var readme []byte

var jobIDPattern = xhs.LazyRegexp(`^job-[a-z2-7]{12}$`)

type Report struct {
	// Failures lists the failures that the report covers, newest first.
	Failures []failures.Failure
	Files    []File
}

type File struct {
	Name  string        `json:"name"`
	Holds messages.Text `json:"holds"`
	data  []byte
}

// Gather reads the account folder's records of a job, or of the latest failures if job is empty.
// It needs no daemon. If the data folder was not found, the caller passes zero paths.
func Gather(paths config.Paths, job string) (*Report, error) {
	r := &Report{Failures: []failures.Failure{}}
	r.add("README.txt", messages.New("what is in this report, in English and Chinese"), readme)
	r.addJSON("versions.json", messages.New("the program's version and the system's name"), thisBuild())
	if job != "" && !jobIDPattern().MatchString(job) {
		return nil, xhs.Invalid(xhs.Problemf("job", "%.40q is not a job's id", job)).
			Then("Give an id that %v lists, or leave out the id to report the latest failures.", messages.Jobs)
	}
	if paths.Dir == "" {
		return r, nil
	}

	for _, f := range failures.List(paths) {
		if len(r.Failures) < maxFailures && (job == "" || f.Job == job) {
			r.Failures = append(r.Failures, f)
		}
	}
	log, logMentionsJob := logTail(paths, job)
	if job != "" && len(r.Failures) == 0 && !logMentionsJob {
		return nil, xhs.Errorf(xhs.NotFound, "this account has no record of %s", job).
			Then("Check the id, and give the --account, --sandbox and --home that the job was run with. " +
				"Without an id, the report covers the latest failures.")
	}
	r.addJSON("failures.json", messages.New("each failure's kind, step and cause, with any quoted text left out"), r.Failures)
	for _, f := range r.Failures {
		// An outline describes the web page on which the failure happened. An old failure's outline may have been deleted.
		outline, err := os.ReadFile(filepath.Join(paths.EvidenceDir(), f.Capture, config.OutlineFile))
		if err == nil {
			r.add("outline-"+f.Capture+".txt", messages.New("a page's elements and classes, and the key names and status codes of the "+
				"site's responses"), outline)
		}
	}
	r.add("daemon.log", messages.New("the end of the log, with free text left out"), log)
	return r, nil
}

func (r *Report) AddDiagnosis(d *doctor.Diagnosis) {
	data, _ := d.BugReport() // Strings and messages always encode.
	r.add("doctor.json", messages.New("the results of the doctor command, with the browser's version"), data)
}

func (r *Report) add(name string, holds messages.Text, data []byte) {
	if !slices.ContainsFunc(r.Files, func(f File) bool { return f.Name == name }) {
		r.Files = append(r.Files, File{name, holds, data})
	}
}

func (r *Report) addJSON(name string, holds messages.Text, value any) {
	// These are plain structs, which always encode.
	data, _ := json.MarshalIndent(value, "", "  ")
	r.add(name, holds, append(data, '\n'))
}

type build struct {
	Version string `json:"version"`
	Commit  string `json:"commit,omitempty"`
	Go      string `json:"go"`
	System  string `json:"system"`
}

func thisBuild() build {
	b := build{Version: xhs.Version, Go: runtime.Version(), System: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				b.Commit = setting.Value
			}
		}
	}
	return b
}

// Save writes the zip under a new name in the folder, and returns its full path.
// The time in the name is in UTC, so that it does not reveal the user's time zone.
func (r *Report) Save(dir string, now time.Time) (string, error) {
	data, err := r.zip(now)
	if err != nil {
		return "", err
	}
	stem, err := filepath.Abs(filepath.Join(dir, now.UTC().Format("xhs-mcp-report-20060102-150405")))
	if err != nil {
		return "", err
	}
	path := stem + ".zip"
	err = writeNew(path, data)
	for n := 2; errors.Is(err, fs.ErrExist); n++ {
		path = fmt.Sprintf("%s-%d.zip", stem, n)
		err = writeNew(path, data)
	}
	if err != nil {
		return "", xhs.Errorf(xhs.Unavailable, "cannot write the report: %v", err).
			Then("Name a folder that exists and that you can write to, with --out.")
	}
	return path, nil
}

func (r *Report) zip(now time.Time) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, file := range r.Files {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: file.Name, Method: zip.Deflate, Modified: now.UTC()})
		if err == nil {
			_, err = w.Write(file.data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

// writeNew writes a file completely or not at all. It never overwrites an existing file.
func writeNew(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Close())
	if err != nil {
		_ = os.Remove(path)
	}
	return err
}
