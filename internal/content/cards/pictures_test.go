package cards

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
)

var withPhonePhoto = Draft{Markdown: "# 相册\n\n![](../../media/heif/testdata/plain.avif)", Style: Style{CoverLayout: "photo"}}

func TestAConvertedPhotoCountsAsItsFile(t *testing.T) {
	cache := t.TempDir()
	draw := func() htmlPage {
		p, err := compose(t.Context(), withTestdataDir(t, withPhonePhoto), media.Rules{Cache: media.Cache(cache)})
		check(t, err)
		return p
	}
	first := draw()
	// Replace the cached conversion with other bytes, as if another encoder had made it.
	kept, _ := filepath.Glob(filepath.Join(cache, "*"))
	other, err := os.ReadFile(filepath.Join("testdata", "lake view.png"))
	check(t, err)
	check(t, os.WriteFile(kept[0], other, 0o600))
	if second := draw(); second.Body == first.Body || second.sourceHash != first.sourceHash {
		t.Errorf("the picture changed: %v; the source went from %s to %s", second.Body != first.Body, first.sourceHash, second.sourceHash)
	}
}

func TestRunningOutOfTimeOnAPhotoSaysToCallAgain(t *testing.T) {
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	_, err := compose(late, withTestdataDir(t, withPhonePhoto), media.Rules{})
	expectError(t, err, xhs.Unavailable, "plain.avif")
}
