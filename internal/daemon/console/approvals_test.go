package console

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/xhs"
)

func TestAnApprovalShowsWhatWillHappen(t *testing.T) {
	_, browse := browsing(t, loggedIn, waitingJobs)
	for id, texts := range map[string][]string{
		postJob: {"小红", "默认账号", "notice warn advice", "人民公园", "修改文字"},
		editJob: {`class="removed"`, "第 2 张图片", "封面", "新增", "旧标题 → 新标题"},
		"job-6": {"一家\u200d人的&#34;周末&#34;", "2026-01-05"},
		"job-7": {"没有标题的笔记"},
		likeJob: {"甲"},
	} {
		shows(t, browse("approvals?job="+id, ""), true, texts...)
	}
	shows(t, browse("approvals?job="+cardsJob, ""), false, "立即")
	shows(t, browse("approvals?job="+likeJob, ""), false, "修改文字", "obstacles")
}

func TestAWriteThatIsSureToFailSaysSo(t *testing.T) {
	soon := time.Now().Add(30 * time.Minute).Truncate(time.Minute)
	for want, state := range map[string][]func(stored){
		"账号未登录":  {login(`"loggedIn": false`), waitingJobs},
		"额度已用完":  {loggedIn, waitingJobs, spentBudgets},
		"另一个小红书": {loggedIn, jobs(func(job *xhs.Job) { job.UserID = "other" })},
		"定时时间太近": {loggedIn, jobs(func(job *xhs.Job) { job.ScheduledAt = soon })},
	} {
		_, browse := browsing(t, state...)
		page := browse("approvals?job="+postJob, "")
		shows(t, page, true, "现在通过也会失败", want)
		shows(t, page, want == "定时时间太近", soon.Add(-time.Hour).Format("2006-01-02 15:04"))
	}
}

func TestAFailureAfterApprovalIsShown(t *testing.T) {
	c, browse := browsing(t, loggedIn, jobs(func(job *xhs.Job) { job.UserID = "other" }))
	browse("jobs/"+likeJob+"/approve", "back=/approvals")
	must(c.account.Writes.FollowJob(t.Context(), likeJob, func(xhs.Job) bool { return false }))
	page := browse("approvals?approved="+likeJob, "")
	shows(t, page, true, "有 1 项已通过但没有成功", "tag failed")
	shows(t, page, false, "已通过。")
}

func TestACorrectionIsShownBeforeItIsApproved(t *testing.T) {
	c, browse := browsing(t, loggedIn, waitingJobs)
	form := func(title, seen string) string {
		return url.Values{"title": {title}, "text": {"第一行\r\n<b>第二行"}, "topics": {"手冲 咖啡"}, "seen": {seen}}.Encode()
	}
	long := strings.Repeat("长", 21)
	for _, id := range []string{postJob, editJob} {
		shows(t, browse("jobs/"+id+"/correct", form(long, "0")), true, "标题：", `value="`+long, "&lt;b&gt;第二行", "手冲 咖啡")
		shows(t, browse("jobs/"+id+"/correct", form("", "0")), true, "标题：")
		for range 2 { // A double tap is no conflict.
			shows(t, browse("jobs/"+id+"/correct", form("改好了", "0")), true, "你已修改", "改好了", "第一行\n&lt;b&gt;第二行", "#手冲")
		}
		shows(t, browse("jobs/"+id+"/correct", form("另一页改的", "0")), true, "又被修改", `value="另一页改的"`)
		shows(t, browse("jobs/"+id+"/approve", "seen=0"), true, "又被修改", "改好了")
		if job := must(c.account.Writes.DescribeJob(t.Context(), id)); job.Status != xhs.StatusAwaitingApproval {
			t.Errorf("%s is %s", id, job.Status)
		}
	}
	shows(t, browse("correct?job="+cardsJob, ""), true, "不能在这里修改", `href="draft?id=draft-1"`, "readonly")
	shows(t, browse("jobs/"+cardsJob+"/correct", form("新标题", "0")), true, "已画在封面上")
	shows(t, browse("jobs/"+likeJob+"/correct", form("", "0")), true, "没有可修改的文字")
}

func TestHistoryKeepsAWriteThatWasSentBack(t *testing.T) {
	_, browse := browsing(t, loggedIn, waitingJobs)
	long := strings.Repeat("长", 501)
	shows(t, browse("jobs/"+postJob+"/reject", "reason="+long), true, "原因：", long)
	shows(t, browse("jobs/"+postJob+"/reject", "reason=不要留电话"), true, "已退回")
	shows(t, browse("history", ""), true, "你已退回：不要留电话", "加我微信", "人民公园", "2040-01-05 19:00", "旧正文")
}

func TestHistoryKnowsThatANoteWasDeleted(t *testing.T) {
	_, browse := browsing(t, loggedIn, jobs(func(job *xhs.Job) {
		job.Status, job.Subject, job.Removes = xhs.StatusDone, noteID, job.Action == "delete"
		job.ScheduledAt, job.Result = time.Now().Add(time.Hour), []byte(`{"scheduledAt": "2040-01-05T19:00:00+08:00"}`)
	}))
	shows(t, browse("history", ""), true, "后已删除")
	shows(t, browse("history", ""), false, "已定时")
}

func TestAnUnknownWriteIsSettledWithoutTypingAnID(t *testing.T) {
	c, browse := browsing(t, loggedIn, endedJobs(xhs.StatusUnknown, nil))
	for id, link := range map[string]string{commentJob: "", "job-2": "", postJob: "https://www.xiaohongshu.com/explore/" + noteID} {
		browse("jobs/"+id+"/resolve", "verdict=done&subject="+link)
		job := must(c.account.Writes.DescribeJob(t.Context(), id))
		if job.Status != xhs.StatusDone || (job.Subject == noteID) != (link != "") {
			t.Errorf("%s is %s, as %q", id, job.Status, job.Subject)
		}
	}
}
