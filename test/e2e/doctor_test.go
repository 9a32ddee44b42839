//go:build scenes

package e2e

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"xhs-mcp/internal/sandbox"
)

// pathOfItem returns the path of the item with that name in one of doctor's lists.
func pathOfItem(r result, list, name string) string {
	return list + "." + strconv.Itoa(slices.Index(r.column(list, "name"), name)) + "."
}

func TestSceneDoctor(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)

	r.step("names each fault of the machine with its fix", func(t *testing.T) {
		r.withEnv("XHS_HEADLESS=maybe").run("doctor").fails("invalid_input", "XHS_HEADLESS").is("checks.0.name", "settings")
		for file, flag := range map[string][]string{"a.json": {"--report", "a.json"}, "b.json": {"--report=b.json"}} {
			r.withEnv("XHS_HEADLESS=maybe").run(append([]string{"doctor"}, flag...)...).is("report", r.path(file))
		}

		noSandbox := r.writeFile("no-sandbox.sh", []byte("#!/bin/sh\necho 'No usable sandbox!' >&2\nexit 1\n"))
		check(t, os.Chmod(noSandbox, 0o700))
		check(t, os.Chmod(r.home, 0o755))
		out := r.withEnv("XHS_BROWSER_PATH="+noSandbox, "XHS_PROXY="+closedPort(t)).run("doctor", "--live").fails("unavailable")
		for name, fix := range map[string]string{"data folder": "chmod 700", "browser": "chromium-sandbox", "proxy": "XHS_PROXY"} {
			contains(t, "the fix for the "+name, out.get(pathOfItem(out, "checks", name)+"next"), fix)
		}
		out.is(pathOfItem(out, "checks", "site")+"status", "skip")
		equal(t, "a daemon was started", r.isDaemonRunning(), false)
	})

	r.step("a renamed control is named, and site.toml fixes it", func(t *testing.T) {
		r.site.SetFaults(sandbox.Faults{Rename: map[string]string{"content-textarea": "comment-field"}})
		out := r.run("doctor", "--live", "--report").fails("site_changed", "note.commentEditor")
		for entry, sighting := range map[string]string{
			"note.commentEditor": "missing", "note.send": "found", "search.request": "found", "upload.images": "found", "form.title": "not_met",
		} {
			out.is(pathOfItem(out, "entries", entry)+"sighting", sighting)
		}
		outline, err := os.ReadFile(filepath.Join(out.get("context.evidence"), "page.txt"))
		check(t, err)
		contains(t, "the evidence", string(outline), "comment-field")

		report, err := os.ReadFile(r.path("xhs-mcp-report.json"))
		check(t, err)
		contains(t, "the report", string(report), "note.commentEditor", "site_changed")
		// Chinese text would be a leaked name or note, and a slash would be a leaked path or URL.
		if text := strings.Replace(string(report), out.get("system"), "", 1); strings.ContainsAny(text, `/\=`) ||
			strings.ContainsFunc(text, func(r rune) bool { return r > 127 }) || strings.Contains(text, r.site.Account().UserID) {
			t.Errorf("the report holds something personal:\n%s", report)
		}

		check(t, os.WriteFile(filepath.Join(r.home, "site.toml"), []byte("note.commentEditor.css = '#comment-field'\n"), 0o600))
		out = r.run("doctor", "--live").ok()
		entry := pathOfItem(out, "entries", "note.commentEditor")
		out.is(entry+"sighting", "found", entry+"overridden", true)
	})

	r.step("the live checks sent no writes", func(t *testing.T) {
		for _, request := range r.site.Requests() {
			reads := request.Method == http.MethodGet || request.Method == http.MethodOptions
			if !reads && !strings.HasSuffix(request.Path, "/search/notes") && !strings.HasSuffix(request.Path, "/homefeed") {
				t.Errorf("the site received %s %s", request.Method, request.Path)
			}
		}
	})
}

// closedPort returns a loopback address that was free a moment ago.
func closedPort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}
