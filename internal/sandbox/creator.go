package sandbox

type creatorConfig struct {
	pageConfig
	Next              string    `json:"next,omitempty"` // where /login redirects after sign-in
	Goods             []named   `json:"goods"`
	TopicDelay        int64     `json:"topicDelay"`
	Missing           []Control `json:"missing,omitempty"`
	FailVideo         bool      `json:"failVideo,omitempty"`
	StuckCover        bool      `json:"stuckCover,omitempty"`
	CoverOnCanvas     bool      `json:"coverOnCanvas,omitempty"`
	CoverByPost       bool      `json:"coverByPost,omitempty"`
	StaleThumbnail    bool      `json:"staleThumbnail,omitempty"`
	ShopBounce        bool      `json:"shopBounce,omitempty"`
	TermsOnForm       bool      `json:"termsOnForm,omitempty"`
	WrongVisibility   bool      `json:"wrongVisibility,omitempty"`
	LoseVisibility    bool      `json:"loseVisibility,omitempty"`
	PinFirst          bool      `json:"pinFirst,omitempty"`
	WrongTime         int64     `json:"wrongTime"`
	NoExactTopic      bool      `json:"noExactTopic,omitempty"`
	SubmitToast       string    `json:"submitToast,omitempty"`
	SubmitDialog      bool      `json:"submitDialog,omitempty"`
	EditorScript      string    `json:"editorScript,omitempty"`
	NoImpression      bool      `json:"noImpression,omitempty"`
	WrongDeleteDialog bool      `json:"wrongDeleteDialog,omitempty"`
	BareHome          bool      `json:"bareHome,omitempty"`
	Pager             Pager     `json:"pager,omitempty"`
}

func creatorView(script string, config creatorConfig) page {
	return page{template: "creator.html", data: struct {
		Script string
		Config creatorConfig
	}{script, config}}
}

// creatorPage serves a page without checking the login. The page's script checks it later.
func (s *Site) creatorPage(script string) pageHandler {
	return func(c *call) page {
		f := s.faults
		return creatorView(script, creatorConfig{
			pageConfig: s.pageConfig(c), Goods: convert(Goods(), withID), TopicDelay: s.opts.TopicDelay.Milliseconds(),
			Missing: f.Missing, FailVideo: f.FailVideo, StuckCover: f.StuckCover, WrongVisibility: f.WrongVisibility,
			WrongTime: f.WrongTime.Milliseconds(), NoExactTopic: f.NoExactTopic, SubmitToast: f.SubmitToast,
			EditorScript: f.EditorScript, NoImpression: f.NoImpression, WrongDeleteDialog: f.WrongDeleteDialog,
			SubmitDialog: f.SubmitDialog, BareHome: f.BareHome, Pager: f.Pager,
			CoverOnCanvas: f.CoverOnCanvas, CoverByPost: f.CoverByPost, StaleThumbnail: f.StaleThumbnail,
			ShopBounce: s.shopRefusals < f.ShopBounces, TermsOnForm: f.TermsOnForm, LoseVisibility: f.LoseVisibility, PinFirst: f.PinFirst,
		})
	}
}
