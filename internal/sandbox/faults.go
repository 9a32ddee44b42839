package sandbox

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// Faults switches on failures and variations. The zero value is a healthy site.
type Faults struct {
	Quirks

	// RefuseHeadless answers every main-site page with [PageAddressRefused] if the browser is headless.
	RefuseHeadless bool
	// CreatorRefusesHeadless is like RefuseHeadless, for the creator site.
	CreatorRefusesHeadless bool
	// ManagerOnlyByLink makes the page navigate away if the note manager's URL is loaded directly. The sidebar's link still opens it.
	ManagerOnlyByLink bool
	// Page replaces main-site pages whose path starts with PagePath.
	Page     PageFault
	PagePath string
	// Response replaces API responses whose path contains ResponsePath. If ResponsePath is empty,
	// every API response is replaced, except those of the QR login.
	Response     ResponseFault
	ResponsePath string
	// Delay holds back each request whose path contains one of the keys, before the request takes effect.
	Delay map[string]time.Duration

	// LoginCheck adds a step after the login QR is confirmed.
	LoginCheck LoginCheck
	// Overseas redirects a login begun on xiaohongshu.com to rednote.com, where it completes. The browser stays a guest on xiaohongshu.com.
	Overseas bool

	// StateRemoved deletes window.__INITIAL_STATE__ after hydration. The document text and the Pinia (Vue) stores still hold the state.
	StateRemoved bool
	// Rename replaces each key by its value in the pages' scripts and style sheets, as when the site renames a class.
	Rename map[string]string `json:"-"`
	// SearchV1 makes the search page use the older endpoint on the API host.
	SearchV1 bool
	// FilterOnClick makes the filter panel open on a click instead of a hover, and close after each choice.
	FilterOnClick bool
	// SearchRedirect answers /search_result with a 301 to /search_result/.
	SearchRedirect bool
	// RestlessSearch makes the search page change its DOM without end, and search for [DecoyKeyword] just before each real search.
	RestlessSearch bool

	// NoLocation answers the distance filter with a toast instead of a search.
	NoLocation bool

	// ProfileNeedsToken refuses to show another person's profile if the URL has no xsec_token. A wrong token is always refused.
	ProfileNeedsToken bool
	// RedirectNotifications redirects a direct load of /notification to rednote.com. The sidebar's link still works.
	RedirectNotifications bool

	// Write makes every write fail in this way. A write is a request that changes the site, such as a post, comment or like.
	Write WriteFault
	// WriteDelay delays the response to a write, after the write has taken effect.
	WriteDelay time.Duration
	// UnknownDialog covers the note page, the publish form and the note manager with a dialog.
	// It looks like a terms dialog, but has an input field. See [Site.DialogPresses].
	UnknownDialog bool

	// RefuseSSO turns off single sign-on: the creator site does not accept a main-site login.
	RefuseSSO bool
	// SignInAsks stops the creator site's sign-in at a step that needs the user.
	SignInAsks SignInStep
	// ShopBounces is how many times the publish form mistakes a 401 from the shop API (see [Quirks].FormerShop) for a lost login,
	// and goes to /login. The session is valid, so /login redirects straight back, but the form's content is lost.
	ShopBounces int
	// TermsOnForm covers the publish form with a terms dialog, even though the user is signed in, until [Site.PassSignIn] is called.
	TermsOnForm bool
	// CreatorIsOther makes every creator session belong to [Site.OtherAccount].
	CreatorIsOther bool
	// FailUpload fails the Nth file upload after SetFaults, counting from 1.
	FailUpload  int
	UploadDelay time.Duration
	// FailVideo shows div.fail once a video has been uploaded and processed.
	FailVideo bool
	// StuckCover makes the video cover's dialog upload the new picture, but keep the old cover.
	StuckCover bool
	// CoverOnCanvas gives the video's thumbnail no image URL, as if it were drawn on a canvas. So a new cover does not change it.
	CoverOnCanvas bool
	// CoverByPost uploads a cover with POST instead of PUT.
	CoverByPost bool
	// StaleThumbnail shows a new cover only once the cover dialog is opened again.
	StaleThumbnail bool
	// TopicOutage answers every search for a topic with HTTP 500.
	TopicOutage bool
	// Missing leaves controls out of the publish form.
	Missing []Control
	// WrongVisibility makes the publish form and the note manager's dialog send the wrong visibility:
	// private instead of public, and public instead of anything else.
	WrongVisibility bool
	// LoseVisibility makes the edit page open every note as public.
	LoseVisibility bool
	// ForgetVisibility reports success for a change of visibility, but does not apply the change.
	ForgetVisibility bool
	// ForgetFollow reports success for a follow, but does not apply it.
	ForgetFollow bool
	// ConfirmUnfollow answers a click on 已关注 (following) with a dialog and no request.
	ConfirmUnfollow bool
	// WrongMention makes a click in the list of suggested users insert a mention of the wrong user.
	WrongMention bool
	// DropMentions leaves the mentions out of the publish form's request.
	DropMentions bool
	// WrongCollection makes a new collection get a different name from the typed one.
	WrongCollection bool
	// LoseParagraph makes the article editor drop the second pasted paragraph.
	LoseParagraph bool
	// ScheduleDays, if set, is the number of days after today that can be scheduled, in place of 13.
	ScheduleDays int
	// PinFirst moves each note's pin button from second to first place in the note manager. Pinning asks for no confirmation.
	PinFirst bool
	// WrongTime shifts the scheduled time that the form sends.
	WrongTime time.Duration
	// NoExactTopic leaves only similar topics in the editor's suggestions.
	NoExactTopic bool
	// SubmitToast answers the submit button with this toast and no request.
	SubmitToast string
	// SubmitDialog answers the submit button with the dialog of UnknownDialog and no request.
	SubmitDialog bool
	// EditorScript is JavaScript (not a module) that mounts a TipTap editor in the form's empty .tiptap-container.
	// The page inserts each topic as <a class="tiptap-topic" data-topic="…">, through the element's editor property.
	// So the editor's schema needs an inline node that parses and renders that HTML.
	EditorScript string
	// ArticleScript is like EditorScript, for the .rich-editor-content of a long article. The schema needs a node named image.
	ArticleScript string

	// ListingDelay is an extra delay before a newly published note appears in lists.
	ListingDelay time.Duration
	// NoImpression leaves the data-impression attribute off the note manager's cards.
	NoImpression bool
	// WrongDeleteDialog makes the delete dialog show another note's title, and delete that note.
	WrongDeleteDialog bool

	// NoDataAccess simulates an account that may not see its statistics until tomorrow.
	// The statistics pages show a notice, zeros and an empty table of notes.
	NoDataAccess bool
	// SilentNoAccess omits the notice of NoDataAccess, so that only the API reports the lack of access.
	SilentNoAccess bool
	// BareHome omits the account overview from the creator site's home page. The overview's own page still has it.
	BareHome bool
	// Pager replaces the numbered page buttons under the table of notes.
	Pager Pager
}

// SetFaults replaces all faults, for later requests and page loads.
// It panics if a key of Rename occurs in no file, since the test would then prove nothing.
func (s *Site) SetFaults(f Faults) {
	for old := range f.Rename {
		if !inStaticFiles(old) {
			panic("sandbox: no script or style sheet has " + old)
		}
	}
	f.Delay, f.Rename, f.Missing = maps.Clone(f.Delay), maps.Clone(f.Rename), slices.Clone(f.Missing)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = f
	s.uploadCount = 0
	s.shopRefusalCount = 0
	s.failedSearches = map[string]bool{}
}

type PageFault string

// Page faults. To make the browser a guest, call [Site.ExpireSession] instead.
// To simulate a login in another browser, call [Site.NewSession] again.
const (
	PageLoginWall      PageFault = "login-wall"      // 302 to /login?redirectPath=
	PageUnavailable    PageFault = "unavailable"     // notes only: /404 with 300031, as for a bad token
	PageMalformedLink  PageFault = "malformed-link"  // /website-login/error with 300017
	PageRateLimited    PageFault = "rate-limited"    // /website-login/error with 300013
	PageHTTP429        PageFault = "http-429"        // HTTP 429 for the page itself
	PageAddressRefused PageFault = "address-refused" // /website-login/error with 300012
	PageChallenge      PageFault = "challenge"       // /website-login/captcha; see [ChallengeWord]
	PageAppOnly        PageFault = "app-only"        // notes only: a prompt to scan with the app
	PageDeleted        PageFault = "deleted"         // notes only: 该笔记已被删除
	PagePrivate        PageFault = "private"         // notes only: 私密笔记
	PageNotFound       PageFault = "not-found"       // 你访问的页面不见了
	PageSearchCap      PageFault = "search-cap"      // search only: the API refuses and a toast shows, as at the daily limit
	PageBanned         PageFault = "banned"          // user.bannedInfo and a visible .reds-alert
	PageBlank          PageFault = "blank"           // no window.__INITIAL_STATE__ and no controls
)

type ResponseFault string

// Response faults. A main-site page that receives HTTP 461 or 471 redirects to the challenge page.
// A page that receives code -100 or -101 opens the login modal.
const (
	ResponseVerify461       ResponseFault = "461"
	ResponseVerify471       ResponseFault = "471"
	ResponseVerifyBare      ResponseFault = "461-bare" // without the Verify headers
	ResponseUnsigned        ResponseFault = "406"
	ResponseLoginExpired    ResponseFault = "-100"
	ResponseNotLoggedIn     ResponseFault = "-101"
	ResponseRestricted      ResponseFault = "-104"
	ResponseAccountAbnormal ResponseFault = "300011"
	ResponseRateLimited     ResponseFault = "300013"
	ResponseBrowserRejected ResponseFault = "300015"
	ResponseNoteMissing     ResponseFault = "-510000"
	ResponseNoteAbnormal    ResponseFault = "-510001"
	ResponseEmptyData       ResponseFault = "empty" // success with data {}
)

func (f ResponseFault) response() response {
	switch f {
	case ResponseVerify461, ResponseVerify471, ResponseVerifyBare:
		r := response{status: 461, body: envelope{Data: struct{}{}}, verifyHeaders: f != ResponseVerifyBare}
		if f == ResponseVerify471 {
			r.status = 471
		}
		return r
	case ResponseEmptyData:
		return succeed(struct{}{})
	case ResponseUnsigned:
		return response{status: http.StatusNotAcceptable, body: envelope{Code: -1}}
	}
	code, _ := strconv.Atoi(string(f)) // Each of the other faults is named by its error code.
	return refuse(code, string(render("refusal "+string(f), nil)))
}

type WriteFault string

// Write faults. The two "drop" faults reset the HTTP/2 stream, and Chrome does not retry the request after that.
const (
	WriteRefused      WriteFault = "refused"      // HTTP 200, success:false, -9999
	WriteBanned       WriteFault = "banned"       // like WriteRefused, with -9136 (banned from posting)
	WriteDropResponse WriteFault = "drop-reply"   // takes effect, but no response arrives
	WriteDropRequest  WriteFault = "drop-request" // no effect and no response
)

// LoginCheck is an extra verification step after the login's QR code is confirmed.
type LoginCheck string

const (
	CheckSecondQR LoginCheck = "qr"  // passed with [Site.ConfirmSecondQR]
	CheckSMS      LoginCheck = "sms" // passed by typing [SMSCode] into the page
)

// Control is a setting on the publish form. See [Faults].Missing.
type Control string

const (
	ControlVisibility  Control = "visibility"
	ControlSchedule    Control = "schedule"
	ControlDeclaration Control = "declaration"
	ControlOriginal    Control = "original"
	ControlCollection  Control = "collection"
	ControlGoods       Control = "goods"
	ControlPlace       Control = "place"
	ControlCover       Control = "cover"
)
