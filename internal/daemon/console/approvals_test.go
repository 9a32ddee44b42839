package console

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/xhs"
)

func TestApprovalPageShowsWhatWillHappen(t *testing.T) {
	_, browse := signInToConsole(t, withLogin, withWaitingJobs)
	for id, texts := range map[string][]string{
		postJob: {"小红", "默认账号", "notice warn advice", "人民公园", "修改文字"},
		editJob: {`class="removed"`, "第 2 张图片", "封面", "新增", "旧标题 → 新标题"},
		"job-6": {"一家\u200d人的&#34;周末&#34;", "2026-01-05"},
		"job-7": {"没有标题的笔记"},
		likeJob: {"甲"},
	} {
		expectText(t, browse("approvals?job="+id, ""), texts...)
	}
	expectNoText(t, browse("approvals?job="+cardsJob, ""), "立即")
	expectNoText(t, browse("approvals?job="+likeJob, ""), "修改文字", "obstacles")
}

func TestApprovalPageWarnsIfWriteWillFail(t *testing.T) {
	soon := time.Now().Add(30 * time.Minute).Truncate(time.Minute)
	for want, state := range map[string][]func(accountData){
		"账号未登录":  {withSession(`"loggedIn": false`), withWaitingJobs},
		"额度已用完":  {withLogin, withWaitingJobs, withSpentBudgets},
		"另一个小红书": {withLogin, withJobs(func(job *xhs.Job) { job.UserID = "other" })},
		"定时时间太近": {withLogin, withJobs(func(job *xhs.Job) { job.ScheduledAt = soon })},
	} {
		_, browse := signInToConsole(t, state...)
		page := browse("approvals?job="+postJob, "")
		expectText(t, page, "现在通过也会失败", want)
		expectTextIf(t, page, want == "定时时间太近", soon.Add(-time.Hour).Format("2006-01-02 15:04"))
	}
}

func TestFailureAfterApprovalIsShown(t *testing.T) {
	c, browse := signInToConsole(t, withLogin, withJobs(func(job *xhs.Job) { job.UserID = "other" }))
	browse("jobs/"+likeJob+"/approve", "back=/approvals")
	must(c.account.Writes.WatchJob(t.Context(), likeJob, func(xhs.Job) bool { return false }))
	page := browse("approvals?approved="+likeJob, "")
	expectText(t, page, "有 1 项已通过但没有成功", "tag failed")
	expectNoText(t, page, "已通过。")
}

func TestCorrectionIsShownBeforeApproval(t *testing.T) {
	c, browse := signInToConsole(t, withLogin, withWaitingJobs)
	form := func(title, seen string) string {
		return url.Values{"title": {title}, "text": {"第一行\r\n<b>第二行"}, "topics": {"手冲 咖啡"}, "seen": {seen}}.Encode()
	}
	long := strings.Repeat("长", 21)
	for _, id := range []string{postJob, editJob} {
		expectText(t, browse("jobs/"+id+"/correct", form(long, "0")), "标题：", `value="`+long, "&lt;b&gt;第二行", "手冲 咖啡")
		expectText(t, browse("jobs/"+id+"/correct", form("", "0")), "标题：")
		for range 2 { // Sending the same correction twice is not a conflict.
			expectText(t, browse("jobs/"+id+"/correct", form("改好了", "0")), "你已修改", "改好了", "第一行\n&lt;b&gt;第二行", "#手冲")
		}
		expectText(t, browse("jobs/"+id+"/correct", form("另一页改的", "0")), "又被修改", `value="另一页改的"`)
		expectText(t, browse("jobs/"+id+"/approve", "seen=0"), "又被修改", "改好了")
		if job := must(c.account.Writes.DescribeJob(t.Context(), id)); job.Status != xhs.StatusAwaitingApproval {
			t.Errorf("%s is %s", id, job.Status)
		}
	}
	expectText(t, browse("correct?job="+cardsJob, ""), "不能在这里修改", `href="draft?id=draft-1"`, "readonly")
	expectText(t, browse("jobs/"+cardsJob+"/correct", form("新标题", "0")), "已画在封面上")
	expectText(t, browse("jobs/"+likeJob+"/correct", form("", "0")), "没有可修改的文字")
}

func TestHistoryShowsRejectedWrite(t *testing.T) {
	_, browse := signInToConsole(t, withLogin, withWaitingJobs)
	long := strings.Repeat("长", 501)
	expectText(t, browse("jobs/"+postJob+"/reject", "reason="+long), "原因：", long)
	expectText(t, browse("jobs/"+postJob+"/reject", "reason=不要留电话"), "已退回")
	expectText(t, browse("history", ""), "你已退回：不要留电话", "加我微信", "人民公园", "2040-01-05 19:00", "旧正文")
}

func TestHistoryShowsThatNoteWasDeleted(t *testing.T) {
	_, browse := signInToConsole(t, withLogin, withJobs(func(job *xhs.Job) {
		job.Status, job.Subject, job.Removes = xhs.StatusDone, noteID, job.Action == "delete"
		job.ScheduledAt, job.Result = time.Now().Add(time.Hour), []byte(`{"scheduledAt": "2040-01-05T19:00:00+08:00"}`)
	}))
	expectText(t, browse("history", ""), "后已删除")
	expectNoText(t, browse("history", ""), "已定时")
}

func TestUnknownWriteCanBeResolvedWithoutID(t *testing.T) {
	c, browse := signInToConsole(t, withLogin, withEndedJobs(xhs.StatusUnknown, nil))
	for id, link := range map[string]string{commentJob: "", "job-2": "", postJob: "https://www.xiaohongshu.com/explore/" + noteID} {
		browse("jobs/"+id+"/resolve", "verdict=done&subject="+link)
		job := must(c.account.Writes.DescribeJob(t.Context(), id))
		if job.Status != xhs.StatusDone || (job.Subject == noteID) != (link != "") {
			t.Errorf("%s is %s, with the subject %q", id, job.Status, job.Subject)
		}
	}
}
