package browser

import (
	"archive/zip"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// startFakeMirror serves a browser archive. entryPrefix is put before the executable's name in the archive.
func startFakeMirror(t *testing.T, entryPrefix string) Source {
	b, ok := builds[runtime.GOOS+"/"+runtime.GOARCH]
	if !ok {
		t.Skip("there is no build for this system")
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/last-known-good-versions.json", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"channels":{"Beta":{"version":"2.0.0"},"Stable":{"channel":"Stable","version":"1.2.3"}}}`))
	})
	mux.HandleFunc("/1.2.3/"+b.platform+"/"+b.folder()+".zip", func(w http.ResponseWriter, _ *http.Request) {
		archive := zip.NewWriter(w)
		defer archive.Close()
		header := &zip.FileHeader{Name: b.folder() + "/" + entryPrefix + b.executable}
		header.SetMode(0o755)
		file, _ := archive.CreateHeader(header)
		_, _ = file.Write([]byte("program"))
		setup := &zip.FileHeader{Name: b.folder() + "/setup.exe"}
		setup.SetMode(0o755)
		file, _ = archive.CreateHeader(setup)
		_, _ = file.Write([]byte("#!/bin/sh\nprintf %s \"$1\" >\"$0.ran\"\nexit 78\n"))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return Mirror(server.URL)
}

func TestInstalledBrowserIsFound(t *testing.T) {
	path, err := Install(t.Context(), startFakeMirror(t, ""), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if found, err := FindExecutable(path, ""); found != path {
		t.Errorf("Find gave %q, %v", found, err)
	}
}

func TestInstallRejectsEntriesOutsideItsFolder(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "browser")
	_, err := Install(t.Context(), startFakeMirror(t, "../../../"), dir)
	outside, _ := os.ReadDir(parent)
	inside, _ := os.ReadDir(dir)
	if err == nil || len(outside) != 1 || len(inside) != 0 {
		t.Errorf("got %v, and left %v and %v", err, outside, inside)
	}
}

func TestInstallGoesThroughTheProxy(t *testing.T) {
	// The fake mirror ignores the host name, so it also works as a proxy.
	proxy := startFakeMirror(t, "").Archives
	source := Mirror("http://mirror.invalid/")
	source.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy) }
	if _, err := Install(t.Context(), source, t.TempDir()); err != nil {
		t.Error(err)
	}
}

func TestInstallRunsTheArchivesSetupProgram(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the fake setup.exe is a shell script in the browser's folder")
	}
	path, err := Install(t.Context(), startFakeMirror(t, ""), t.TempDir())
	setupArgument, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "setup.exe.ran"))
	if err != nil || string(setupArgument) != "--configure-browser-in-directory="+filepath.Dir(path) {
		t.Errorf("setup.exe got the argument %q, and Install returned %v", setupArgument, err)
	}
}
