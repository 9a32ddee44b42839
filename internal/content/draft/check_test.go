package draft

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

func newService(t *testing.T) *Service {
	home := t.TempDir()
	paths := config.Paths{Home: home, Root: home, Dir: filepath.Join(home, "accounts", "default")}
	service := New(&config.Config{Paths: paths}, func() bool { return false }, slog.New(slog.DiscardHandler))
	t.Cleanup(func() { service.Close() })
	return service
}

// requestWithPhotos returns a request with one wide photo and one tall photo.
func requestWithPhotos(fit string) Request {
	request := Request{Draft: post.Draft{Type: "image", Title: "周末", Content: "海边"}, Fit: fit}
	for _, name := range []string{"plain.avif", "turn1.avif"} {
		path, _ := filepath.Abs(filepath.Join("..", "media", "heif", "testdata", name))
		request.Media = append(request.Media, path)
	}
	return request
}

func TestFitResolvesMixedAspectRatioWarning(t *testing.T) {
	service := newService(t)
	for fit, want := range map[string]string{"none": "Set fit to pad or crop", "Crop": "[] []", "stretch": "must be none, pad or crop"} {
		checked, _, err := service.Check(t.Context(), config.Policy{}, requestWithPhotos(fit), 0, 0)
		if got := fmt.Sprint(checked.Problems, checked.Warnings); err != nil || !strings.Contains(got, want) {
			t.Errorf("fit %q: %s, %v", fit, got, err)
		}
	}
	video := Request{Draft: post.Draft{Type: "video", Title: "周末", Content: "海边"}, Fit: "pad"}
	if got := service.CheckText(video).Problems; len(got) != 1 || got[0].Field != "fit" {
		t.Errorf("a video with no cover: %v", got)
	}
}

func TestCheckPredictsPhotoSizeAndCachesConversion(t *testing.T) {
	service := newService(t)
	checked, _, err := service.Check(t.Context(), config.Policy{}, requestWithPhotos("pad"), 0, 0)
	if kept, _ := os.ReadDir(service.config.ConvertedPhotosDir()); err != nil || len(checked.Files) != 2 || len(kept) != 2 {
		t.Fatalf("got %+v, %v, and %d photos were converted", checked, err, len(kept))
	}
	request := requestWithPhotos("pad")
	converted, err := service.CheckAndCopyMedia(t.Context(), service.CheckText(request), request, config.Policy{}, "job")
	if err != nil || len(converted.Files) != 2 {
		t.Fatalf("got %+v, %v", converted, err)
	}
	for i, want := range converted.Files {
		if got := checked.Files[i]; got.Width != want.Width || got.Height != want.Height {
			t.Errorf("the check predicted %+v, and publishing made %+v", got, want)
		}
	}
}

func TestCheckRefusesTruncatedPhoto(t *testing.T) {
	request := requestWithPhotos("")
	whole, err := os.ReadFile(request.Media[0])
	request.Media[0] = filepath.Join(t.TempDir(), "cut.avif")
	if err != nil || os.WriteFile(request.Media[0], whole[:len(whole)-10], 0o600) != nil {
		t.Fatal("the photo was not copied", err)
	}
	checked, _, err := newService(t).Check(t.Context(), config.Policy{}, request, 0, 0)
	if got := fmt.Sprint(checked.Problems); err != nil || !strings.Contains(got, "cut short") {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestOnlyScheduleInvalidIsFalseForOtherProblems(t *testing.T) {
	for field, want := range map[string]bool{"schedule_at": true, "media_paths": false} {
		var checked Checked
		checked.Post.ScheduledAt = time.Now().Add(time.Minute)
		checked.Problems = []xhs.Problem{xhs.Problemf(field, "is blank")}
		if got := checked.OnlyScheduleInvalid(); got != want {
			t.Errorf("with a problem in %s: got %v, want %v", field, got, want)
		}
	}
}
