package console

import (
	"crypto/rand"
	"html/template"
	"net/http"
	"sync"

	"xhs-mcp/internal/base/messages"
)

// standalonePage is a self-contained page in every language. It loads no resources, since even the style sheet requires sign-in.
type standalonePage struct {
	Message messages.Text
	// Pairing adds the buttons that sign a device in.
	Pairing bool
	// Home, if set, is the target of a link back to the console.
	Home string
	// Bare, if set, is the path from which a script redirects a signed-in browser to its secret path.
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
		page.Bare = d.fixed.Prefix + "/"
	}
	showStandalone(w, status, page)
}

func notFound(w http.ResponseWriter, r *http.Request) {
	page := standalonePage{Message: messages.New("There is no such page or file any more."), Home: visitOf(r).visitor.home + "/"}
	showStandalone(w, http.StatusNotFound, page)
}
