package console

import (
	"bytes"
	"embed"
	"html/template"
	"math"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/session"
	"xhs-mcp/internal/daemon/writes"
)

//go:embed pages
var pages embed.FS

// refreshHeader marks the requests that an open page sends to refresh itself.
const refreshHeader = "X-Refresh"

// view is the data of layout.html.
type view struct {
	Name, CSRF string // the page's name, and the token for its forms
	Path       string // includes the query
	Device     string // the device id of the visitor's browser
	Tabs       []tab
	Account    xhs.Account
	Sandbox    bool
	Profile    *session.Profile
	Limits     session.Limits
	Awaiting   []writes.DescribedJob // the jobs that await approval
	// WritesBlocked says why writes to the site are blocked. See [writes.Writer.HistoryGapError].
	WritesBlocked *xhs.Error
	// NeedsUser is set while the user must act in the live view.
	NeedsUser bool
	Flash     *flash
	// FailedForm holds what the user typed, if a form has just failed.
	FailedForm url.Values
	// LoginEnded says why the user is no longer logged in, unless they logged out.
	LoginEnded xhs.Reason
	// Page is the page's own data. Failure is set if loading it failed.
	Page    any
	Failure *xhs.Error
}

func parsePage(name string, audience messages.Audience) *template.Template {
	return template.Must(template.New("layout.html").Funcs(audience.TemplateFuncs()).Funcs(template.FuncMap{
		"language":  func() messages.Language { return audience.Lang },
		"languages": messages.Languages,
		"label":     func(group string, value any) string { return audience.Format(label(group, value)) },
		"heading":   func(t messages.Text) string { return capitalize(audience.Format(t)) },
		"risk":      func() messages.Text { return session.RiskNotice },
		"per":       func(period string) string { return audience.Format(periodLabel(period)) },
		"explain":   func(e *xhs.Error) string { return explain(audience, e) },
		"command":   func(words string) string { return audience.Command(messages.Step{Command: words}) },
		"percent":   func(x float64) string { return humanize.FtoaWithDigits(math.Round(x*10)/10, 1) + "%" },
		"whole":     func(x float64) string { return humanize.Comma(int64(math.Round(x))) },
		"list":      func(items ...any) []any { return items },
		"day":       func(date string) string { return date[strings.Index(date, "-")+1:] }, // drops the year, if there is one
		"maxReason": func() int { return writes.MaxReasonLength },
		"ordinal":   func(i int) int { return i + 1 },
		"grouped":   func(n int) string { return humanize.Comma(int64(n)) },
		"date":      dateOf,
	}).ParseFS(pages, "pages/layout.html", "pages/figures.html", "pages/"+name+".html"))
}

// page renders the named template with the data from load.
func (c *Console) page(name string, load func(visit) (any, error)) http.HandlerFunc {
	// Parse lazily, so that pages that nobody opens do not slow the daemon's start.
	templates := map[messages.Language]func() *template.Template{}
	for _, language := range messages.Languages() {
		templates[language] = sync.OnceValue(func() *template.Template {
			audience := c.account.Config.Audience
			audience.Lang = language
			return parsePage(name, audience)
		})
	}
	return func(w http.ResponseWriter, r *http.Request) {
		v := visitOf(r)
		if v.Header.Get(refreshHeader) == "" {
			v.flash = takeFlash(v)
		}
		data, err := c.view(name, v)
		if err == nil {
			data.Page, err = load(v)
		}
		status := http.StatusOK
		if err != nil {
			data.Failure, status = xhs.AsError(err), statusOf(err)
		}
		var html bytes.Buffer
		if err := templates[v.visitor.Language]().Execute(&html, data); err != nil {
			writeError(w, err)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = html.WriteTo(w)
	}
}

func (c *Console) view(name string, v visit) (data view, err error) {
	data = view{
		Name: name, Path: v.URL.RequestURI(), CSRF: v.visitor.csrf, Device: v.visitor.ID, Flash: v.flash, Tabs: tabs,
		Account: c.account.Name(), Sandbox: c.account.Config.Sandbox,
		FailedForm: v.failedForm(), LoginEnded: c.account.Session.LoginEndReason(),
		Profile: c.account.Session.LastProfile(), WritesBlocked: c.account.Writes.HistoryGapError(),
		NeedsUser: c.account.Session.LiveTab() != nil,
	}
	data.Limits, err = c.account.Session.Limits(v.Context())
	if err == nil {
		data.Awaiting, err = c.account.Writes.AwaitingApproval(v.Context())
	}
	return data, err
}
