package console

import (
	"crypto/rand"
	"html/template"
	"net/http"
	"sync"

	"xhs-mcp/internal/base/messages"
)

// standalonePage is a page with one message. It can be shown before sign-in, so it loads no files: even the style sheet requires sign-in.
type standalonePage struct {
	Languages        []messages.Language
	Message          messages.Text
	HasSignInButtons bool
	Home             string // if set, a link back to the console
	// BasePath, if set, is the console's path without the secret part (see [authMiddleware.homeOf]).
	// A script redirects a signed-in browser from there to the secret path.
	BasePath string
	Nonce    string
}

var standaloneTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(pages, "pages/standalone.html"))
})

// languagesOf returns the visitor's language or, before sign-in, the browser's.
func languagesOf(r *http.Request) []messages.Language {
	if v, isSignedIn := r.Context().Value(visitorKey{}).(visitor); isSignedIn {
		return []messages.Language{v.Language}
	}
	return messages.LanguagesFor(r.Header.Get("Accept-Language"))
}

func showStandalone(w http.ResponseWriter, status int, page standalonePage) {
	page.Nonce = rand.Text()
	nonce := "'nonce-" + page.Nonce + "'"
	policy := "default-src 'none'; script-src " + nonce + "; style-src " + nonce + "; form-action 'self'; frame-ancestors 'none'"
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = standaloneTemplate().Execute(w, page)
}

func (m *authMiddleware) showMessage(w http.ResponseWriter, r *http.Request, status int, message messages.Text) {
	page := standalonePage{Languages: languagesOf(r), Message: message}
	if !m.usesHTTPS() {
		page.BasePath = m.fixed.Prefix + "/"
	}
	showStandalone(w, status, page)
}

func notFound(w http.ResponseWriter, r *http.Request) {
	showStandalone(w, http.StatusNotFound, standalonePage{
		Languages: languagesOf(r), Message: messages.New("There is no such page or file any more."), Home: visitOf(r).visitor.home + "/",
	})
}
