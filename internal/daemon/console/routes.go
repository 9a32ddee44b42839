package console

import (
	"context"
	"embed"
	"net/http"
	"time"
)

//go:embed static
var static embed.FS

// visit is a request from a signed-in browser.
type visit struct {
	*http.Request
	visitor visitor
	// flash is the outcome of the form that led to this page, if any.
	flash *flash
}

type visitorKey struct{}

func visitOf(r *http.Request) visit {
	return visit{Request: r, visitor: r.Context().Value(visitorKey{}).(visitor)}
}

// tab is an entry in the console's navigation bar.
type tab struct{ Name, Path string }

var tabs = []tab{
	{"overview", "/"}, {"drafts", "/drafts"}, {"inbox", "/inbox"}, {"approvals", "/approvals"}, {"history", "/history"},
	{"insights", "/insights"}, {"library", "/library"}, {"live", "/live"},
}

// routes serves the pages that require sign-in. No GET changes anything or sends anything to the site.
func (c *Console) routes() func(http.ResponseWriter, *http.Request, visitor) {
	mux := http.NewServeMux()
	routes := map[string]http.HandlerFunc{
		"GET /{$}":       c.page("overview", c.overview),
		"GET /login":     c.page("login", c.login),
		"GET /approvals": c.page("approvals", c.approvals),
		"GET /correct":   c.page("correct", c.correctionForm),
		"GET /history":   c.page("history", c.history),
		"GET /insights":  c.page("insights", c.insights),
		"GET /analysis":  c.page("analysis", c.analysis),
		"GET /library":   c.page("library", c.library),
		"GET /kept":      c.page("kept", c.savedNote),
		"GET /live":      c.page("live", c.live),
		"GET /devices":   c.page("devices", c.deviceList),
		"GET /clients":   c.page("clients", c.loadClients),

		"GET /static/{file}":           http.FileServerFS(static).ServeHTTP,
		"GET /jobs/{job}/media/{file}": c.serveMedia,
		"GET /live/frame":              c.serveFrame,
		"/":                            notFound,

		"POST /live/input":           c.relayInput,
		"POST /login":                c.formHandler(c.advanceLogin),
		"POST /login/cancel":         c.formHandler(c.cancelLogin),
		"POST /logout":               c.formHandler(c.logOut),
		"POST /challenge":            c.formHandler(c.reopenChallenge),
		"POST /resume":               c.formHandler(c.resume),
		"POST /jobs/{job}/approve":   c.formHandler(c.approve),
		"POST /jobs/{job}/reject":    c.formHandler(c.reject),
		"POST /jobs/{job}/correct":   c.formHandler(c.correct),
		"POST /jobs/{job}/cancel":    c.formHandler(c.cancelJob),
		"POST /jobs/{job}/resolve":   c.formHandler(c.resolveJob),
		"POST /read/figures":         c.formHandler(c.refreshAction(c.fetchFigures)),
		"POST /read/audience":        c.formHandler(c.refreshAction(c.fetchAudience)),
		"POST /read/analysis":        c.formHandler(c.refreshAction(c.fetchAnalysis)),
		"POST /devices/{device}/end": c.formHandler(c.signOutDevice),
		"POST /clients/add":          c.clientsForm(addClient),
		"POST /clients/revoke":       c.clientsForm(revokeClient),
		"POST /clients/find":         c.clientsForm(findAccessRequest),
		"POST /clients/answer":       c.clientsForm(answerAccessRequest),
		"POST /language":             c.formHandler(switchLanguage),
		"POST /signout":              c.signOut,
	}
	for _, group := range []map[string]http.HandlerFunc{routes, c.draftRoutes(), c.inboxRoutes()} {
		for pattern, handler := range group {
			mux.Handle(pattern, handler)
		}
	}
	return func(w http.ResponseWriter, r *http.Request, v visitor) {
		c.lastUsed.Store(time.Now().UnixNano())
		mux.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitorKey{}, v)))
	}
}
