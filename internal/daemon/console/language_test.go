package console

import (
	"strings"
	"testing"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

func TestPeriodsAndFailuresAreSaidInChinese(t *testing.T) {
	for period, want := range map[string]string{"day": "每天", "10m0s": "每 10 分钟", "1h30m0s": "每 90 分钟", "168h0m0s": "每 7 天"} {
		if got := messages.Language("zh").Format(per(period)); got != want {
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
