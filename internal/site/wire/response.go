package wire

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// These are some of the site's error codes; codes.toml lists all the known ones.
// A failure without a code, such as HTTP 429, is reported under the code that has the same meaning.
const (
	noCode             = 0
	codeSessionExpired = -100
	codeLoggedOut      = -101
	codeRateLimited    = 300013
	codeUnopenable     = 300031
)

// envelope is the outer object of every API response.
type envelope struct {
	Success *bool
	// Most responses put their status code in "code". The response to creating a note puts it in "result".
	Code, Result int
	Msg          string
	Data         json.RawMessage
}

// UnwrapResponse returns the data in a response's envelope, or an error that says why there is none.
func UnwrapResponse(status int, body []byte) (json.RawMessage, error) {
	e, _ := decode[envelope](body)
	if err := e.refusal(status); err != nil {
		return nil, err
	}
	if len(e.Data) == 0 {
		return json.RawMessage("null"), nil
	}
	return canonicalJSON(e.Data)
}

// Refusal is like [UnwrapResponse], but returns only the error.
func Refusal(status int, body []byte) error {
	e, _ := decode[envelope](body)
	return e.refusal(status)
}

// refusal returns the response's error, or nil. It relies on Success, since a failure usually has HTTP 200 and a success may have any code.
func (e envelope) refusal(status int) error {
	switch {
	case status == 461 || status == 471: // The site's own HTTP statuses for a verification challenge.
		return ErrChallenge()
	case status == http.StatusTooManyRequests:
		return errRefusal(codeRateLimited, e.Msg)
	case status == http.StatusUnauthorized:
		return errRefusal(codeSessionExpired, e.Msg)
	case status >= http.StatusInternalServerError:
		return ErrOutage(status)
	case e.Success == nil:
		return errUnreadable(messages.New("the site's response (HTTP %d)", status))
	case !*e.Success:
		return errRefusal(cmp.Or(e.Code, e.Result), e.Msg)
	}
	return nil
}

// FailureOfURL returns the failure that a page's address indicates, if any. The site's
// messages are localized, so only error codes and paths are matched.
func FailureOfURL(address *url.URL) error {
	query := address.Query()
	code, _ := strconv.Atoi(query.Get("error_code"))
	switch path := strings.TrimSuffix(address.Path, "/"); {
	case strings.HasPrefix(path, "/website-login/captcha"):
		return ErrChallenge()
	case path == "/login" || path == "/website-login":
		return errRefusal(codeLoggedOut, "")
	case strings.HasPrefix(path, "/website-login/error"):
		return errRefusal(code, query.Get("error_msg"))
	case path == "/404" || strings.HasPrefix(path, "/404/"):
		if strings.HasPrefix(path, "/404/sec_") { // The site redirects here for a bad token.
			code = cmp.Or(code, codeUnopenable)
		}
		if _, known := errorSpecOf(code); known {
			return errRefusal(code, query.Get("error_msg"))
		}
		return ErrGone(query.Get("error_msg"))
	}
	return nil
}

// ReturnPath returns the path that a challenge page opens after the user passes the challenge, or "".
func ReturnPath(challenge *url.URL) string {
	to, err := url.Parse(challenge.Query().Get("redirectPath"))
	// The root path only redirects to another page.
	if err != nil || strings.Trim(to.Path, "/") == "" {
		return ""
	}
	return path.Clean(to.Path)
}

var (
	logInAdvice     = messages.New("Use %v, and have the user scan the QR code.", messages.Login)
	stopUsingAdvice = messages.New("Stop using the account through this program for now, and have the user check the account in the " +
		"phone app.")
	goneAdvice = messages.New("Check the link in the phone app; the note may have been removed or made private.")
)

// MayBeThrottle reports whether err may mean that too many notes were opened.
// This is never certain, since the site gives the same errors for a bad token.
func MayBeThrottle(err error) bool {
	reason := xhs.ReasonOf(err)
	return reason == xhs.ReasonUnopenable || reason == xhs.ReasonMalformedLink
}

// errorSpec describes the error for one of the site's refusals.
type errorSpec struct {
	kind    xhs.ErrorKind
	reason  xhs.Reason
	message messages.Text
	advice  messages.Text
}

//go:embed codes.toml
var codesFile []byte

var codes = xhs.LazyTOML[map[string]struct{ Kind, Reason, Why, Advice string }](codesFile)

func errorSpecOf(code int) (_ errorSpec, known bool) {
	c, known := codes()[strconv.Itoa(code)]
	advice := messages.Translatable(c.Advice).Or(logInAdvice)
	return errorSpec{xhs.ErrorKind(c.Kind), xhs.Reason(c.Reason), messages.Translatable(c.Why), advice}, known
}

// accountWarning matches the site's text for a posting ban or for detected automation. It is used when the error code is not known.
var accountWarning = xhs.LazyRegexp(`(?i)AI\s*托管|账号违规预警|使用第三方工具|禁止发笔记`)

// RejectionWarning returns an error if a note's rejection reason is a warning about the whole account.
// The reason may quote the note's title. Words in that title are not a warning.
func RejectionWarning(reason, title string) error {
	// Remove the title only if it looks like a warning itself. Removing the title "AI", for example, would break up the site's "AI 托管".
	if accountWarning().MatchString(title) {
		reason = strings.Replace(reason, xhs.CollapseSpaces(title), "…", 1)
	}
	if !accountWarning().MatchString(reason) {
		return nil
	}
	return errRefusal(noCode, reason)
}

// errRefusal returns the error for one of the site's error codes.
func errRefusal(code int, siteText string) *xhs.Error {
	spec, known := errorSpecOf(code)
	if !known && accountWarning().MatchString(siteText) {
		spec = errorSpec{xhs.Refused, xhs.ReasonBanned, messages.New("the site has warned or restricted this account"), stopUsingAdvice}
	} else if !known {
		spec = errorSpec{
			kind: xhs.Refused, message: messages.New("the site refused"),
			advice: messages.New("Do not repeat the same request. Tell the user what the site said."),
		}
	}
	e := spec.toError(siteText)
	e.Context.SiteCode = code
	return e
}

// toError builds the error, and quotes the site's own text if there is any.
func (s errorSpec) toError(siteText string) *xhs.Error {
	siteText = strings.TrimSpace(siteText)
	if siteText != "" {
		return xhs.Errorf(s.kind, "%s: “%.300s”", s.message, siteText).Because(s.reason).Then("%v", s.advice)
	}
	return xhs.Errorf(s.kind, "%s", s.message).Because(s.reason).Then("%v", s.advice)
}

func ErrChallenge() *xhs.Error {
	message := messages.New("the site asks for a verification that only the user may complete")
	advice := messages.New("Have the user complete it in the browser window, then try again.")
	return errorSpec{xhs.VerificationRequired, xhs.ReasonChallenge, message, advice}.toError("")
}

func ErrOutage(status int) *xhs.Error {
	return xhs.Errorf(xhs.Unavailable, "the site answered HTTP %d", status).Because(xhs.ReasonSiteError).Then("Try again later.")
}

// ErrLoggedOut returns the error for the login dialog. siteText is the reason that the dialog shows.
func ErrLoggedOut(siteText string) *xhs.Error { return errorAsIfCode(codeLoggedOut, siteText) }

// errorAsIfCode is like errRefusal for a known code, but does not record the code, since the site did not send it.
func errorAsIfCode(code int, siteText string) *xhs.Error {
	spec, _ := errorSpecOf(code)
	return spec.toError(siteText)
}

func ErrLoggedInElsewhere(siteText string) *xhs.Error {
	message := messages.New("the account was logged out here because it logged in on another browser")
	advice := messages.New("The site allows one web login per account. %v", logInAdvice)
	return errorSpec{xhs.LoginRequired, xhs.ReasonDisplaced, message, advice}.toError(siteText)
}

// ErrBanned returns the error for a banned or muted account.
func ErrBanned(siteText string) *xhs.Error {
	return errorSpec{xhs.Refused, xhs.ReasonBanned, messages.New("the site shows a ban notice for this account"), stopUsingAdvice}.
		toError(siteText)
}

func ErrSearchCap(siteText string) *xhs.Error {
	message := messages.New("the site's daily limit on searches is used up")
	advice := messages.New("Search again tomorrow.")
	return errorSpec{xhs.RateLimited, xhs.ReasonSearchCap, message, advice}.toError(siteText)
}

// ErrGone returns the error for a note or page that was deleted, is private or never existed.
func ErrGone(siteText string) *xhs.Error {
	return errorSpec{xhs.NotFound, xhs.ReasonGone, messages.New("the site does not show this page"), goneAdvice}.toError(siteText)
}

func ErrAppOnly(siteText string) *xhs.Error {
	message := messages.New("the site shows this note only in its phone app")
	advice := messages.New("Have the user open it on their phone.")
	return errorSpec{xhs.NotFound, xhs.ReasonAppOnly, message, advice}.toError(siteText)
}

// ErrRefusedByPage returns the error for a refusal that the page shows without contacting its server.
func ErrRefusedByPage(siteText string) *xhs.Error { return errRefusal(noCode, siteText) }

// errEmptyResponse returns the error for a successful response with no data.
// According to one report, a stale token or login causes such responses.
func errEmptyResponse() *xhs.Error {
	message := messages.New("the site responded with no data, so the login or the token may have expired")
	advice := messages.New("Check with %v. If logged in, get a fresh token from a search.", messages.Status)
	return errorSpec{xhs.LoginRequired, xhs.ReasonEmptyReply, message, advice}.toError("")
}
