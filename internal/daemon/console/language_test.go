package console

import (
	"strings"
	"testing"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

func TestPeriodsAndFailuresAreTranslated(t *testing.T) {
	for period, want := range map[string]string{"day": "每天", "10m0s": "每 10 分钟", "1h30m0s": "每 90 分钟", "168h0m0s": "每 7 天"} {
		if got := messages.Language("zh").Format(periodLabel(period)); got != want {
			t.Errorf("%s is %q", period, got)
		}
	}
	failure := xhs.Errorf(xhs.Unavailable, "the job waited %v for its turn and expired; nothing was sent", "1h")
	if got := explain(messages.Audience{Lang: "zh"}, failure); got != "任务排队 1h 后已过期；未发送任何内容" {
		t.Errorf("got %s", got)
	}
	if got := explain(messages.Audience{}, failure); !strings.HasPrefix(got, "The job waited") {
		t.Errorf("got %s", got)
	}
}

func TestFailedUploadShowsFileNameWithoutPath(t *testing.T) {
	for path, want := range map[string]string{
		"/home/小林/照片 (2)/a.png": "a.png", `C:\Users\lin\a.png`: "a.png", `\\nas\share\a.png`: "a.png",
		"https://a.example/a.png": "https://a.example/a.png",
	} {
		failure := xhs.Errorf(xhs.Unavailable, "%s (%s) %s; nothing was posted", "1/2", path, "x").Because(xhs.ReasonUploadFailed)
		for _, reader := range []messages.Audience{{}, {Lang: "zh"}} {
			if got := explain(reader, failure); got != strings.Replace(reader.Format(failure.Message), path, want, 1) {
				t.Errorf("%s: got %s", path, got)
			}
		}
	}
}
