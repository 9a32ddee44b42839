//go:build unix

package media

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"xhs-mcp/internal/base/xhs"
)

func TestAbsolute(t *testing.T) {
	t.Setenv("HOME", "/home/sample")
	for given, want := range map[string]string{
		"":                              "",
		" a.png\n":                      "/cwd/a.png",
		"../a.png":                      "/a.png",
		"~/pics/a.png":                  "/home/sample/pics/a.png",
		"~a.png":                        "/cwd/~a.png",
		`"/pics/周末 1.png"`:              "/pics/周末 1.png",
		"“~/a.png”":                     "/home/sample/a.png",
		"\u202a/pics/a\\ b.png":         "/pics/a b.png",
		"file:///pics/%E5%9B%BE%20.png": "/pics/图 .png",
		"FILE://localhost/a #1%.png":    "/a #1%.png",
		"file:/pics/a.png":              "/pics/a.png",
		"file://pics/a.png":             "/pics/a.png",
		"file:///C:/pics/a.png":         "C:/pics/a.png",
		`C:\pics\a.png`:                 `C:\pics\a.png`,
		"HTTPS://a.example/../a?b=c":    "HTTPS://a.example/../a?b=c",
		"data:image/png;base64,//8=":    "data:image/png;base64,//8=",
	} {
		if got := Absolute(given, "/cwd"); got != want {
			t.Errorf("Absolute(%q) = %q, want %q", given, got, want)
		}
	}
}

func TestAWindowsPathIsRecognised(t *testing.T) {
	wantProblem(t, gather(t, Image, Rules{}, `C:\pics\a.png`), `C:\pics\a.png`, "Windows path", "container")
}

func TestPipesAndDevicesAreRefusedWithoutBlocking(t *testing.T) {
	dir := t.TempDir()
	pipe := filepath.Join(dir, "a.png")
	must(syscall.Mkfifo(pipe, 0o600))
	wantProblem(t, gather(t, Image, Rules{}, pipe), "pipe")
	wantProblem(t, gather(t, Image, Rules{}, dir), "pipe")
	wantProblem(t, gather(t, Video, Rules{Restricted: true, Dirs: []string{dir}}, pipe), "pipe")
	wantProblem(t, gather(t, Image, Rules{}, os.DevNull), "device")
}

func TestNothingEscapesTheAllowedFolders(t *testing.T) {
	top := tempDir(t)
	inside := write(top, "media/a.png", picture("png", 5))
	outside := write(top, "media-private/b.png", picture("png", 6))
	for link, target := range map[string]string{
		"alias":              top + "/media",
		"media/absolute.png": inside,
		"media/relative.png": "a.png",
		"media/set/out.png":  outside,
		"media/dangling.png": "../media-private/none.png",
		"media/door":         "../media-private",
	} {
		must(os.MkdirAll(filepath.Dir(top+"/"+link), 0o700))
		must(os.Symlink(target, top+"/"+link))
	}
	rules := Rules{Restricted: true, Dirs: []string{"", top + "/absent", top + "/alias"}}
	t.Chdir(top)

	wantWidths(t, gather(t, Image, rules, inside, "alias/a.png", "media/absolute.png", "media/relative.png"), 5, 5, 5, 5)
	wantProblem(t, gather(t, Image, rules, "media/none.png"), "no file at")
	wantProblem(t, gather(t, Image, rules, "media/set"), "out.png", "XHS_MEDIA_DIRS")
	wantProblem(t, gather(t, Image, Rules{Restricted: true}, inside), "XHS_MEDIA_DIRS")
	wantWidths(t, gather(t, Image, Rules{Restricted: true}, dataURL(picture("png", 7))), 7)

	refusals := map[string]bool{}
	for _, path := range []string{
		outside, top, "media-private/none.png", "media/../media-private/b.png", "media/set/out.png",
		"media/dangling.png", "media/door", "media/door/b.png", "media/door/none.png", "media/door/b.png/x",
	} {
		_, err := rules.Open(path)
		if !xhs.IsKind(err, xhs.NotAllowed) {
			t.Fatalf("Open(%q): %v", path, err)
		}
		refusals[strings.TrimPrefix(err.Error(), quote(path))] = true
	}
	if len(refusals) != 1 {
		t.Errorf("the refusals tell paths apart: %v", refusals)
	}

	clip := write(top, "media/clip.mp4", movie("isom", 3, 320))
	if b := gather(t, Video, rules, "alias/clip.mp4"); len(b.Files) != 1 || b.Files[0].Path != clip {
		t.Errorf("a video's path should be its real one: %+v", b)
	}
}

func TestAccountFilesCannotBeUsedAsMedia(t *testing.T) {
	top := tempDir(t)
	code := write(top, "home/accounts/default/login-qr.png", picture("png", 5))
	moved := write(top, "disk/work/rehearsals/a.png", picture("png", 5))
	must(os.Symlink(top+"/disk/work", top+"/home/accounts/work"))
	must(os.Symlink(code, top+"/link.png"))
	must(os.Symlink(top+"/home", top+"/alias"))
	for _, restricted := range []bool{false, true} {
		rules := Rules{Restricted: restricted, Dirs: []string{top}, Private: []string{top + "/alias/accounts", top + "/absent"}}
		for _, path := range []string{code, moved, top + "/link.png", top + "/home/accounts/work/rehearsals", top + "/home/accounts/none.png"} {
			wantProblem(t, gather(t, Image, rules, path), "cannot be used as media")
			if _, err := rules.ReadImage(t.Context(), path); !xhs.IsKind(err, xhs.NotAllowed) {
				t.Errorf("%s as a picture in a draft: %v", path, err)
			}
		}
		wantWidths(t, gather(t, Image, rules, write(top, "home/cards/01.png", picture("png", 6))), 6)
	}
}
