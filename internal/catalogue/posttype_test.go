package catalogue

import (
	"strings"
	"testing"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/files"
	"xhs-mcp/internal/content/media"
)

func TestTypeIsInferredFromUploadedVideo(t *testing.T) {
	rules := media.Rules{Restricted: true, Uploads: files.Store(t.TempDir())}
	for content, want := range map[string]string{"\x00\x00\x00\x14ftypisom\x00\x00\x00\x00isom": "video", "\x89PNG\r\n\x1a\n": ""} {
		id, _, err := rules.Uploads.Put(strings.NewReader(content), "")
		if err != nil {
			t.Fatal(err)
		}
		in, err := ReadPost(map[string]any{"media_paths": "upload://" + id}, config.Policy{}, rules)
		if got := in.Change.Set.Type; err != nil || got != want {
			t.Errorf("got the type %q and %v, want %q", got, err, want)
		}
	}
}
