package sandbox

import "time"

// Quirks are reported behaviours of the site's pages that are not failures, but break a careless driver.
type Quirks struct {
	// SignInAtRoot makes the creator site sign in only at /?source=official. /login only shows the login card.
	SignInAtRoot bool `json:"signInAtRoot,omitempty"`
	// SignInDelay is how long the login card shows before the sign-in completes.
	SignInDelay time.Duration `json:"signInDelay"`
	// NoCreatorCookie ties the creator session to the main site's cookie.
	NoCreatorCookie bool `json:"-"`
	// FormerShop makes the editor ask ark.xiaohongshu.com about shop rights, which answers 401.
	FormerShop bool `json:"formerShop,omitempty"`

	// VideoPreparation keeps the submit button disabled before a video's upload begins, with no progress shown.
	VideoPreparation time.Duration `json:"videoPreparation"`
	// VideoProcessing keeps the submit button disabled after a video's upload, with no request open.
	VideoProcessing time.Duration `json:"videoProcessing"`
	// SlowCover extends the time during which a click on 完成 keeps the old cover.
	SlowCover time.Duration `json:"slowCover"`
	// TopicHiccup answers the first search for each topic with HTTP 500.
	TopicHiccup bool `json:"-"`
	// StaleTopics keeps the previous search's rows visible until the next response arrives. Choosing such a row does nothing.
	StaleTopics bool `json:"staleTopics,omitempty"`
	// EmptyPostTime sends postTime "" for a note that is not scheduled.
	EmptyPostTime bool `json:"emptyPostTime,omitempty"`
	// DeleteByQuery puts the note's id in the query of a delete, which then has no body.
	DeleteByQuery bool `json:"deleteByQuery,omitempty"`
	// FiveButtons adds a fifth button, which opens another dialog, before the four buttons of a note's card.
	FiveButtons bool `json:"fiveButtons,omitempty"`
	// QuietSave leaves the edit page as it is after a save that succeeded.
	QuietSave bool `json:"quietSave,omitempty"`

	// AISummary pushes the search page down once its filter panel is open, and replaces the button.
	AISummary bool `json:"aiSummary,omitempty"`
	// FeedByRequest loads the home feed's first screen with a request to /homefeed/initial_load.
	FeedByRequest bool `json:"feedByRequest,omitempty"`
	// Metrics posts a report under /sns/ at every click.
	Metrics bool `json:"metrics,omitempty"`
	// Ambush disrupts a click on a filter or a write button: the first time
	// the control moves away from the pointer, and the second time a guide covers the page.
	Ambush bool `json:"ambush,omitempty"`
}

// AllQuirks returns every quirk, with times that exceed the drivers' usual wait.
func AllQuirks() Quirks {
	return Quirks{
		SignInAtRoot: true, SignInDelay: 20 * time.Second, NoCreatorCookie: true, FormerShop: true,
		VideoProcessing: 20 * time.Second, SlowCover: 2 * time.Second, TopicHiccup: true, StaleTopics: true,
		EmptyPostTime: true, DeleteByQuery: true, AISummary: true, FeedByRequest: true, Metrics: true, Ambush: true,
		FiveButtons: true, QuietSave: true,
	}
}

// pageConfig is what the scripts of both sites need. Its times are in nanoseconds.
type pageConfig struct {
	Hosts         deployment `json:"hosts"`
	Fades         bool       `json:"fades,omitempty"`
	UnknownDialog bool       `json:"unknownDialog,omitempty"`
	Quirks
}

func (s *Site) pageConfig(c *call) pageConfig {
	config := pageConfig{Hosts: c.hosts, Fades: !s.opts.Even, UnknownDialog: s.faults.UnknownDialog, Quirks: s.faults.Quirks}
	config.SlowCover += s.uneven(coverDelay)
	return config
}
