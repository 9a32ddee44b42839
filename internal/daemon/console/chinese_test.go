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

// otherPages are opened in every state, as are the tabs. To check a new page, add its path here.
var otherPages = []string{
	"login", "devices", "clients", "nothing", "library?q=漏水", "kept?note=" + noteID, "analysis?note=" + noteID, "draft?id=草稿",
	"draft?id=draft-1", "draft?id=draft-2", "draft?id=draft-3", "draft?id=draft-4",
	"approvals?job=" + postJob, "approvals?approved=" + postJob,
	"correct?job=" + postJob, "correct?job=" + cardsJob, "correct?job=" + commentJob, "correct?job=" + editJob,
}

// refusedForms are sent to an account with waiting writes. Each is a path and its form.
var refusedForms = [][2]string{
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

func paused(pause func(*guard.Guard)) func(stored) {
	return func(s stored) {
		g := must(guard.Open(s.Context(), s.Store, nil, quiet))
		pause(g)
		if g.CurrentPause() == nil {
			s.Fatal("the account is not paused")
		}
	}
}

// failures stores jobs that have ended with the given errors, in turn.
func failures(all ...error) func(stored) {
	count := 0
	return jobs(func(job *xhs.Job) {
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

func TestNoEnglishIsLeftOnAChinesePage(t *testing.T) {
	states := map[string][]func(stored){
		"new":       nil,
		"in use":    {loggedIn, waitingJobs, savedComments, savedFigures, savedDrafts, waitingComment},
		"blocked":   {login(`"displaced": true`), waitingJobs, spentBudgets},
		"done":      {loggedIn, endedJobs(xhs.StatusDone, nil)},
		"unknown":   {login(`"loggedIn": false`), endedJobs(xhs.StatusUnknown, nil)},
		"warned of": {loggedIn, failures(siteWarnings()...)},
		"failed": {
			loggedIn,
			failures(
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
		"throttled": {loggedIn, paused(func(g *guard.Guard) {
			for _, id := range []string{"1", "2", "3"} {
				_ = g.RecordNoteFailed(id, wire.ErrGone(""))
			}
		})},
	}
	for i, warning := range siteWarnings() {
		pause := paused(func(g *guard.Guard) { _ = g.PauseIfWarning(t.Context(), warning) })
		states[fmt.Sprint("paused ", i, xhs.ReasonOf(warning))] = []func(stored){loggedIn, pause}
	}
	paths := slices.Clone(otherPages)
	for _, tab := range tabs {
		paths = append(paths, tab.Path[1:])
	}
	for name, state := range states {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, browse := browsing(t, state...)
			for _, path := range paths {
				// Only these pages show a pause.
				if !strings.HasPrefix(name, "paused") || path == "" || path == "live" {
					checkChinese(t, path, browse(path, ""))
				}
			}
		})
	}
}

func TestNoEnglishFollowsAForm(t *testing.T) {
	c, browse := browsing(t, loggedIn, waitingJobs, savedDrafts)
	checkChinese(t, "a new token", browse("clients/add", "name=助手"))
	for _, form := range refusedForms {
		checkChinese(t, form[0], browse(form[0], form[1]))
	}
	checkChinese(t, "revoking", browse("clients?revoke="+must(c.clients.store.List(t.Context()))[0].ID, ""))
	request := access.Request{Client: access.OAuthClient{Name: "助手"}, RedirectURI: "https://assistant.example"}
	request, _, _ = c.clients.store.AddRequest(t.Context(), request)
	checkChinese(t, "the consent", browse("clients/find", "code="+request.Code))

	d := fixedAuth(c.devices.file)
	for _, address := range []string{newLink(d, fixedURL), fixedURL + signInPath, fixedURL + "/"} {
		checkChinese(t, address, ask(d, "GET", address, "Accept-Language", "zh-CN").Body.String())
	}
}
