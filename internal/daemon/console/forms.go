package console

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

const flashLifetime = 30 * time.Second

// redirect is the page to show after a form's action, and the message to show there if the action succeeded.
type redirect struct {
	// path may have a query and a fragment.
	path    string
	message messages.Text
	// payload is data for one load of the target page, such as a new token.
	payload any
}

// flash is the outcome of a form's action. It is shown once, on the page that the form redirects to.
type flash struct {
	Message messages.Text
	Failure *xhs.Error
	payload any
	// failedForm holds what the user typed.
	failedForm url.Values
	pagePath   string
	createdAt  time.Time
}

// formHandler runs a form's action and answers with a redirect, so that reloading the page does not repeat the action.
func (c *Console) formHandler(do func(visit) (redirect, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := visitOf(r)
		next, err := do(v)
		if errors.Is(r.Context().Err(), context.Canceled) {
			return // A second tap cancelled this request. The second request gets its own response.
		}
		target, _ := url.Parse(next.path) // The console builds the path, so it is valid.
		result := &flash{Message: next.message, payload: next.payload, pagePath: target.Path, createdAt: time.Now()}
		if err != nil {
			result.Message, result.payload = messages.Text{}, nil
			result.Failure, result.failedForm = xhs.AsError(err), r.PostForm
		}
		v.visitor.update(func(s *signIn) { s.flash = result })
		http.Redirect(w, r, v.visitor.home+next.path, http.StatusSeeOther)
	}
}

// takeFlash removes and returns this page's flash. Another page's flash stays: that page may be loading in another tab.
func takeFlash(v visit) (taken *flash) {
	v.visitor.update(func(s *signIn) {
		switch {
		case s.flash == nil || time.Since(s.flash.createdAt) > flashLifetime:
			s.flash = nil
		case s.flash.pagePath == v.URL.Path:
			taken, s.flash = s.flash, nil
		}
	})
	return taken
}

// failedForm returns what the user typed if a form's failure led to this page, and otherwise nil.
func (v visit) failedForm() url.Values {
	if v.flash == nil {
		return nil
	}
	return v.flash.failedForm
}

var pagePathPattern = xhs.LazyRegexp(`^/[a-z]*$`)

// returnPath returns the path and query of the page that a form was sent from. They are in the form's "back" field.
// The path is always inside the console.
func (v visit) returnPath() string {
	path, query, _ := strings.Cut(v.PostFormValue("back"), "?")
	values, _ := url.ParseQuery(query)
	if !pagePathPattern().MatchString(path) {
		return "/"
	}
	return strings.TrimSuffix(path+"?"+values.Encode(), "?")
}

func switchLanguage(v visit) (redirect, error) {
	v.visitor.update(func(s *signIn) { s.Language, _ = messages.ParseLanguage(v.PostFormValue("to")) })
	return redirect{path: v.returnPath()}, nil
}
