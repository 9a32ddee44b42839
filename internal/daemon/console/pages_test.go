package console

import "testing"

func TestTheOverviewExplainsALostLoginAndASpentBudget(t *testing.T) {
	_, browse := browsing(t, login(`"displaced": true`), spentBudgets)
	shows(t, browse("", ""), true, "挤下线", "这是你自己的额度")
	shows(t, browse("login", ""), true, "挤下线")
}

func TestASearchHitOpensItsCommentAndLeadsBack(t *testing.T) {
	_, browse := browsing(t, loggedIn, savedComments)
	const link = "kept?note=" + noteID + "&search=q%3d%25E6%25BC%258F%25E6%25B0%25B4"
	shows(t, browse("library?q=漏水", ""), true, link+"#c1")
	shows(t, browse(link, ""), true, "山里的一晚", `id="c1"`, "帐篷漏水吗", `href="library?q=%E6%BC%8F%E6%B0%B4"`)
}

func TestInsightsShowsTheWeekBesideTheLast(t *testing.T) {
	_, browse := browsing(t, loggedIn, savedFigures)
	shows(t, browse("insights", ""), true, `id="week"`, "<b>28</b>", " 77</small>", "本周露营", "未通过")
}
