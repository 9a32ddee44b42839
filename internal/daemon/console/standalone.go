package console

import (
	"crypto/rand"
	"html/template"
	"net/http"
	"sync"

	"xhs-mcp/internal/base/messages"
)

// standalonePage is a page in every language that loads nothing, since not even the style sheet is served without sign-in.
type standalonePage struct {
	Message messages.Text
	// Pairing adds the buttons that sign a device in.
	Pairing bool
	// Home, if set, is offered as the way back.
	Home string
	// Bare, if set, is the path from which a script leads a signed-in browser to its secret one.
	Bare  string
	Nonce string
}

var standaloneTemplate = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"languages": messages.Languages}
	return template.Must(template.New("standalone.html").Funcs(functions).ParseFS(pages, "pages/standalone.html"))
})

func showStandalone(w http.ResponseWriter, status int, page standalonePage) {
	page.Nonce = rand.Text()
	own := "'nonce-" + page.Nonce + "'"
	policy := "default-src 'none'; script-src " + own + "; style-src " + own + "; form-action 'self'; frame-ancestors 'none'"
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = standaloneTemplate().Execute(w, page)
}

func (d *authMiddleware) refuse(w http.ResponseWriter, status int, message messages.Text) {
	page := standalonePage{Message: message}
	if !d.secure() {
		page.Bare = d.standing.Prefix + "/"
	}
	showStandalone(w, status, page)
}

func notFound(w http.ResponseWriter, r *http.Request) {
	page := standalonePage{Message: messages.New("There is no such page or file any more."), Home: visitOf(r).visitor.home + "/"}
	showStandalone(w, http.StatusNotFound, page)
}
