package sandbox

import "time"

// Quirks are behaviours that were reported on the real site. They are not failures, but they break a careless browser driver.
type Quirks struct {
	// SignInOnlyAtRoot makes the creator site sign in only at /?source=official. At /login it shows the login form and does nothing.
	SignInOnlyAtRoot bool
	// SignInDelay is how long the login form shows before the sign-in completes.
	SignInDelay time.Duration
	// NoCreatorCookie makes the creator site set no cookies, and identify its session by the main site's cookie.
	NoCreatorCookie bool
	// FormerShop imitates an account that once had a shop: the publish page calls the shop API (ark.xiaohongshu.com) and gets a 401.
	FormerShop bool

	// VideoPreparation keeps the submit button disabled before a video's upload begins, with no progress shown.
	VideoPreparation time.Duration
	// VideoProcessing keeps the submit button disabled after a video's upload, with no request in progress.
	VideoProcessing time.Duration
	// SlowCover makes the cover dialog take longer to load a picture. Until then, a click on 完成 (done) keeps the old cover.
	SlowCover time.Duration
	// TopicHiccup answers the first search for each topic with HTTP 500.
	TopicHiccup bool
	// StaleTopics keeps the old topic suggestions visible until the new ones arrive. Choosing an old suggestion does nothing.
	StaleTopics bool
	// MentionHiccup answers the first search for each user to mention with no rows.
	MentionHiccup bool
	// ArticleDrawing is how long an article takes to become pictures. The page waits twice: before and after the publish form opens.
	ArticleDrawing time.Duration
	// AskLocation covers an article's publish form with a prompt for the user's location.
	AskLocation bool
	// AdviceOnlyInTab offers a rejection's reason only in the note manager's tab of rejected notes.
	AdviceOnlyInTab bool
	// EmptyPostTime sends postTime "" for a note that is not scheduled.
	EmptyPostTime bool
	// DeleteByQuery puts the note's id in the query of a delete request, which then has no body.
	DeleteByQuery bool
	// FiveButtons puts an extra button before the usual four on each note in the note manager. It opens an unrelated dialog.
	FiveButtons bool
	// QuietSave leaves the edit page unchanged after a successful save.
	QuietSave bool

	// AISummary inserts a summary above the search results once the filter panel is open, and replaces the filter button.
	AISummary bool
	// FeedByRequest loads the home feed's first screen with a request to /homefeed/initial_load.
	FeedByRequest bool
	// Metrics posts a report under /sns/ at every click.
	Metrics bool
	// Ambush disrupts a click on a filter, or on a button that changes something on the site.
	// On the first try, the control moves away from the pointer. On the second, an onboarding tip covers the page.
	Ambush bool
}

// AllQuirks returns every quirk, with delays longer than a driver usually waits.
func AllQuirks() Quirks {
	return Quirks{
		SignInOnlyAtRoot: true, SignInDelay: 20 * time.Second, NoCreatorCookie: true, FormerShop: true,
		VideoProcessing: 20 * time.Second, SlowCover: 2 * time.Second, TopicHiccup: true, StaleTopics: true,
		EmptyPostTime: true, DeleteByQuery: true, AISummary: true, FeedByRequest: true, Metrics: true, Ambush: true,
		FiveButtons: true, QuietSave: true, MentionHiccup: true, ArticleDrawing: 2 * time.Second, AskLocation: true, AdviceOnlyInTab: true,
	}
}
