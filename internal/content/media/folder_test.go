package media

import (
	"fmt"
	"strings"
	"testing"
)

func TestALivePhotosClipIsNotDroppedSilently(t *testing.T) {
	dir := tempDir(t)
	live, still := write(dir, "IMG_1.JPG", picture("jpeg", 10)), write(dir, "IMG_2.JPG", picture("jpeg", 11))
	write(dir, "IMG_1.MOV", movie("qt  ", 3, 10))
	for source, want := range map[string]bool{dir: true, live: true, still: false} {
		warnings := fmt.Sprint(gather(t, Image, Rules{}, source).Warnings)
		if strings.Contains(warnings, `without its clip: "IMG_1.JPG".`) != want {
			t.Errorf("%s gave the warnings %s", source, warnings)
		}
	}
}
