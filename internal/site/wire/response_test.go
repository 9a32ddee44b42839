package wire

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"xhs-mcp/internal/base/xhs"
)

func TestEachErrorCodeHasItsMeaning(t *testing.T) {
	tests := []struct {
		code   int
		kind   xhs.ErrorKind
		reason xhs.Reason
		pauses bool
	}{
		{-100, xhs.LoginRequired, xhs.ReasonExpired, false},
		{-101, xhs.LoginRequired, xhs.ReasonLoggedOut, false},
		{-104, xhs.Refused, xhs.ReasonRestricted, true},
		{-9136, xhs.Refused, xhs.ReasonBanned, true},
		{300011, xhs.Refused, xhs.ReasonAccountRisk, true},
		{300012, xhs.Refused, xhs.ReasonAddressBlocked, true},
		{300013, xhs.RateLimited, xhs.ReasonTooFrequent, true},
		{300015, xhs.Refused, xhs.ReasonBrowserRejected, true},
		{300017, xhs.NotFound, xhs.ReasonMalformedLink, false},
		{300031, xhs.NotFound, xhs.ReasonUnopenable, false},
		{-510000, xhs.NotFound, xhs.ReasonGone, false},
		{-510001, xhs.NotFound, xhs.ReasonWithheld, false},
	}
	if len(tests) != len(codes()) {
		t.Errorf("codes.toml has %d codes, and this test %d", len(codes()), len(tests))
	}
	for _, test := range tests {
		err := Refusal(http.StatusOK, fmt.Appendf(nil, `{"success":false,"code":%d,"msg":"网站的话"}`, test.code))
		e := xhs.AsError(err)
		if e.Kind != test.kind || e.Context.Reason != test.reason || e.Context.SiteCode != test.code ||
			xhs.IsSiteWarning(err) != test.pauses {
			t.Errorf("code %d gave %+v", test.code, *e)
		}
		if !strings.Contains(e.Error(), "网站的话") || e.Next.IsZero() {
			t.Errorf("code %d lacks the site's message or a next step: %q, %q", test.code, e.Error(), e.Next)
		}
	}
}

func TestMessageAboutAutomationIsWarningWithAnyCode(t *testing.T) {
	for message, want := range map[string]bool{
		"笔记存在利用AI托管进行发文/互动的内容": true, "账号违规预警": true, "疑似使用第三方工具": true, "因违反社区规范禁止发笔记": true,
		"推广第三方平台": false, "标题过长": false,
	} {
		reply := Refusal(200, []byte(`{"success": false, "code": -7777, "msg": "`+message+`"}`))
		if xhs.IsSiteWarning(reply) != want || xhs.IsSiteWarning(ErrRefusedByPage(message)) != want {
			t.Errorf("%s: got %v", message, reply)
		}
	}
}

func TestNoteTitleDoesNotAffectRejectionWarning(t *testing.T) {
	const aboutAccount, aboutNote = "笔记存在利用AI托管进行发文/互动的内容", "笔记存在推广第三方平台的内容"
	for _, title := range []string{"", "周末", "AI", "托管", "AI托管", "别用AI托管"} {
		if RejectionWarning("《"+title+"》"+aboutAccount, title) == nil {
			t.Errorf("the title %q hides the warning", title)
		}
		if err := RejectionWarning("《"+title+"》"+aboutNote, title); err != nil {
			t.Errorf("the title %q gives %v", title, err)
		}
	}
}
