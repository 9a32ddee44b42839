package console

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/daemon/ledger"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
	"xhs-mcp/test/english"
)

// otherPages are checked in every account state, in addition to the tabs. To check a new page, add its path here.
var otherPages = []string{
	"login", "devices", "clients", "nothing", "library?q=漏水", "kept?note=" + noteID, "analysis?note=" + noteID, "draft?id=草稿",
	"draft?id=draft-1", "draft?id=draft-2", "draft?id=draft-3", "draft?id=draft-4",
	"approvals?job=" + postJob, "approvals?approved=" + postJob,
	"correct?job=" + postJob, "correct?job=" + cardsJob, "correct?job=" + commentJob, "correct?job=" + editJob,
}

// refusedForms are invalid forms, which are sent to an account with waiting writes.
var refusedForms = []struct{ path, body string }{
	{"jobs/" + postJob + "/correct", "title=&text=&topics=一 二 三 四 五 六 七 八 九 十 百"},
	{"jobs/" + postJob + "/correct", "title=" + strings.Repeat("长", 21) + "&text=" + strings.Repeat("长", 1001)},
	{"jobs/" + postJob + "/correct", "title=标题&text=正文 %23咖啡 和茶&topics=咖啡 咖啡"},
	{"jobs/" + editJob + "/correct", "title=&text=&topics=%23"},
	{"jobs/" + commentJob + "/correct", "text="},
	{"jobs/" + likeJob + "/resolve", "verdict=done"},
	{"jobs/" + likeJob + "/resolve", "subject=不是链接"},
	{"jobs/job-99/approve", "seen=0"},
	{"drafts/draft-1/posted", "note=不是链接"},
	{"drafts/draft-1/publish", "revision=1"},
	{"drafts/draft-2/publish", "revision=9"},
	{"clients/add", "name=有 空格"},
	{"clients/add", "name=助手"},
	{"clients/find", "code=错"},
	{"clients/revoke", "name=没有"},
}

func siteWarnings() []error {
	warnings := []error{wire.ErrChallenge(), wire.ErrSearchCap("上限"), wire.ErrBanned("封禁")}
	for _, code := range []int{-104, -9136, 300011, 300012, 300013, 300015} {
		warnings = append(warnings, wire.Refusal(200, fmt.Appendf(nil, `{"success": false, "code": %d, "msg": "异常"}`, code)))
	}
	return warnings
}

func withPause(pause func(*guard.Guard)) func(accountData) {
	return func(s accountData) {
		g := must(guard.Open(s.Context(), s.Store, nil, discardLog))
		pause(g)
		if g.CurrentPause() == nil {
			s.Fatal("the account is not paused")
		}
	}
}

// withFailedJobs stores failed jobs. Each job gets the next of the given errors.
func withFailedJobs(all ...error) func(accountData) {
	count := 0
	return withJobs(func(job *xhs.Job) {
		job.Status, job.Failure, job.Terms.Approved = xhs.StatusFailed, xhs.AsError(all[count%len(all)]), true
		count++
	})
}

func checkChinese(t *testing.T, name, page string) {
	t.Helper()
	if words := english.Words(page); len(words) > 0 || !strings.Contains(page, `lang="zh-CN"`) {
		t.Errorf("%s has English: %q", name, slices.Compact(words))
	}
}

func TestChinesePagesContainNoEnglish(t *testing.T) {
	states := map[string][]func(accountData){
		"new":     nil,
		"in use":  {withLogin, withWaitingJobs, withSavedComments, withSavedFigures, withSavedDrafts, withWaitingComment},
		"blocked": {withSession(`"displaced": true`), withWaitingJobs, withSpentBudgets},
		"done":    {withLogin, withEndedJobs(xhs.StatusDone, nil)},
		"unknown": {withSession(`"loggedIn": false`), withEndedJobs(xhs.StatusUnknown, nil)},
		"warned":  {withLogin, withFailedJobs(siteWarnings()...)},
		"failed": {
			withLogin,
			withFailedJobs(
				wire.ErrLoggedOut(""),
				wire.ErrLoggedInElsewhere("下线"),
				wire.ErrGone("不见了"),
				wire.ErrOutage(502),
				site.ErrOtherUser(),
				ledger.ErrReplaced(postJob),
				xhs.Invalid(
					xhs.Problemf("location", "is blank"),
					xhs.Problemf("schedule_at", "is blank"),
					xhs.Problemf("reply_to", "is blank"),
				),
			),
		},
		"throttled": {withLogin, withPause(func(g *guard.Guard) {
			for _, id := range []string{"1", "2", "3"} {
				_ = g.RecordNoteFailed(id, wire.ErrGone(""))
			}
		})},
	}
	for i, warning := range siteWarnings() {
		pause := withPause(func(g *guard.Guard) { _ = g.PauseIfWarning(t.Context(), warning) })
		states[fmt.Sprint("paused ", i, xhs.ReasonOf(warning))] = []func(accountData){withLogin, pause}
	}
	paths := slices.Clone(otherPages)
	for _, tab := range tabs {
		paths = append(paths, tab.Path[1:])
	}
	for name, state := range states {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, browse := signInToConsole(t, state...)
			for _, path := range paths {
				// Only these pages show a pause.
				if !strings.HasPrefix(name, "paused") || path == "" || path == "live" {
					checkChinese(t, path, browse(path, ""))
				}
			}
		})
	}
}

func TestChineseFormResponsesContainNoEnglish(t *testing.T) {
	c, browse := signInToConsole(t, withLogin, withWaitingJobs, withSavedDrafts)
	checkChinese(t, "a new token", browse("clients/add", "name=助手"))
	for _, form := range refusedForms {
		checkChinese(t, form.path, browse(form.path, form.body))
	}
	checkChinese(t, "revoking", browse("clients?revoke="+must(c.account.Clients.List(t.Context()))[0].ID, ""))
	request := access.Request{Client: access.OAuthClient{Name: "助手"}, RedirectURI: "https://assistant.example"}
	request, _, _ = c.account.Clients.AddRequest(t.Context(), request)
	checkChinese(t, "the consent", browse("clients/find", "code="+request.Code))

	auth := newFixedURLAuth(c.devices.file)
	for _, address := range []string{newLink(auth, fixedURL), fixedURL + signInPath, fixedURL + "/"} {
		checkChinese(t, address, sendToAuth(auth, "GET", address, "Accept-Language", "zh-CN").Body.String())
	}
}
