package phone

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

//go:embed page
var pageFiles embed.FS

// ServeHTTP serves the links that go through the console. The request's path starts with [Prefix].
func (l *Links) ServeHTTP(w http.ResponseWriter, r *http.Request) { l.serve(w, r, netip.Addr{}) }

func (l *Links) serve(w http.ResponseWriter, r *http.Request, listenAddr netip.Addr) {
	for name, value := range map[string]string{
		"Cache-Control": "no-store", "Cross-Origin-Resource-Policy": "same-origin", "Referrer-Policy": "no-referrer",
		"X-Content-Type-Options": "nosniff", "X-Robots-Tag": "noindex",
	} {
		w.Header().Set(name, value)
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, http.StatusText(http.StatusMethodNotAllowed), http.StatusMethodNotAllowed)
		return
	}
	rest, _ := strings.CutPrefix(r.URL.Path, Prefix)
	secret, name, hasSlash := strings.Cut(rest, "/")
	entry := l.find(secret, listenAddr)
	switch {
	case entry == nil || l.Drafts.HasPostJob(r.Context(), entry.draftID):
		// If a job has posted the draft or may still post it, posting by hand would make a duplicate.
		render(w, r, http.StatusNotFound, nil)
	case !hasSlash:
		// The page's file URLs are relative, so its own URL must end with a slash.
		// The redirect is relative too, since a reverse proxy may add a prefix to the path.
		w.Header().Set("Location", secret+"/")
		w.WriteHeader(http.StatusSeeOther)
	case name == "":
		l.Drafts.MarkOpened(r.Context(), entry.draftID)
		render(w, r, http.StatusOK, entry.page())
	default:
		entry.serveFile(w, r, name)
	}
}

// file is one of a link's pictures, or its video.
type file struct {
	media.File
	// Name is the file's URL, relative to the page.
	Name   string
	Number int
}

func (l *liveLink) files() (files []file, cover *file) {
	for i, f := range l.checked.Files {
		files = append(files, file{File: f, Name: fmt.Sprintf("%02d%s", i+1, filepath.Ext(f.Path)), Number: i + 1})
	}
	if f := l.checked.Cover; f != nil {
		cover = &file{File: *f, Name: "cover" + filepath.Ext(f.Path)}
	}
	return files, cover
}

func (l *liveLink) serveFile(w http.ResponseWriter, r *http.Request, name string) {
	files, cover := l.files()
	if cover != nil {
		files = append(files, *cover)
	}
	for _, f := range files {
		if f.Name != name {
			continue
		}
		content, err := os.Open(f.Path)
		if err != nil {
			break // The link has just ended, which deleted its files.
		}
		defer content.Close()
		// Allow caching, so that the phone's share menu does not download the page's pictures again.
		w.Header().Set("Cache-Control", fmt.Sprint("private, max-age=", int(time.Until(l.expiresAt).Seconds())))
		w.Header().Set("Content-Type", f.MIME)
		http.ServeContent(w, r, "", time.Time{}, content)
		return
	}
	render(w, r, http.StatusNotFound, nil)
}

// page is what the phone shows of a post.
type page struct {
	Title, Text, FirstComment string
	HasTopics, IsVideo        bool
	Article                   *post.LongArticle
	Files                     []file
	Cover                     *file
	Settings                  []messages.Text
	IsDeclaredAI              bool
	Advice                    []post.Advice
	MinutesLeft               int
}

func (l *liveLink) page() *page {
	p := l.checked.Post
	shown := &page{
		Title: p.Title, Text: p.TextWithTopics(), FirstComment: l.request.FirstComment, HasTopics: len(p.Topics) > 0,
		IsVideo: p.Type == post.Video, Settings: p.Settings(), IsDeclaredAI: p.Declaration == post.AI, Advice: l.checked.Advice(l.request),
		Article: p.Article, MinutesLeft: max(1, int(time.Until(l.expiresAt).Round(time.Minute).Minutes())),
	}
	shown.Files, shown.Cover = l.files()
	return shown
}

// languageOf returns the language that the URL or the browser asks for. If that language is not supported, it returns Chinese.
func languageOf(r *http.Request) messages.Language {
	requested := cmp.Or(r.URL.Query().Get("lang"), r.Header.Get("Accept-Language"))
	language, known := messages.ParseLanguage(requested)
	if requested == "" || !known {
		language, _ = messages.ParseLanguage("zh")
	}
	return language
}

// render writes a link's page, with its script and style inline. If shown is nil, it writes the page for an expired link.
func render(w http.ResponseWriter, r *http.Request, status int, shown *page) {
	audience := messages.Audience{Lang: languageOf(r)}
	nonce := rand.Text()
	script, _ := pageFiles.ReadFile("page/phone.js")
	style, _ := pageFiles.ReadFile("page/phone.css")
	var html bytes.Buffer
	pageTemplate := template.Must(template.New("phone.html").Funcs(audience.TemplateFuncs()).ParseFS(pageFiles, "page/phone.html"))
	err := pageTemplate.Execute(&html, struct {
		Post      *page
		Language  messages.Language
		Languages []messages.Language
		Nonce     string
		Script    template.JS
		Style     template.CSS
	}{shown, audience.Lang, messages.Languages(), nonce, template.JS(script), template.CSS(style)})
	if err != nil {
		http.Error(w, xhs.AsError(err).Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Security-Policy", fmt.Sprintf("default-src 'none'; script-src 'nonce-%s'; style-src 'nonce-%[1]s'; "+
		"img-src 'self' data:; media-src 'self'; connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'", nonce))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w)
}
