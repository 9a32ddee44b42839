package sandbox

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"html/template"
	"net/http"
	"strings"
	text "text/template"
	"time"
)

//go:embed web/static web/templates
var web embed.FS

type views struct {
	pages *template.Template
	state *text.Template
}

func parseViews() (v views, err error) {
	funcs := text.FuncMap{"state": stateValue, "raw": scriptValue, "now": time.Now}
	v.state, err = text.New("state.tmpl").Funcs(funcs).ParseFS(web, "web/templates/state.tmpl")
	if err != nil {
		return v, err
	}
	v.pages, err = template.New("").Funcs(template.FuncMap{"stateScript": v.stateScript}).ParseFS(web, "web/templates/*.html")
	return v, err
}

type page struct {
	template string
	data     any
	status   int // 0 means 200
	location string
}

func redirect(to string) page { return page{status: http.StatusFound, location: to} }

type pageHandler func(*call) page

func (s *Site) document(h pageHandler) http.Handler {
	answer := func(w http.ResponseWriter, r *http.Request) page {
		s.mu.Lock()
		defer s.mu.Unlock()
		return h(s.newCall(w, r))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p := answer(w, r)
		w.Header().Set("Cache-Control", "no-store")
		if p.location != "" {
			http.Redirect(w, r, p.location, p.status)
			return
		}
		var body bytes.Buffer
		if err := s.views.pages.ExecuteTemplate(&body, p.template, p.data); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(cmp.Or(p.status, http.StatusOK))
		_, _ = body.WriteTo(w) // fails only if the client has gone
	})
}

type mainPage struct {
	Script, Title string
	State         initialState
	Config        mainConfig
	Notice        *notice
}

// mainConfig is what a page's script needs beyond the site's own state.
type mainConfig struct {
	pageConfig
	Channels      []channel `json:"channels,omitempty"`
	CookieBanner  bool      `json:"cookieBanner,omitempty"`
	StateRemoved  bool      `json:"stateRemoved,omitempty"`
	SearchV1      bool      `json:"searchV1,omitempty"`
	FilterOnClick bool      `json:"filterOnClick,omitempty"`
	DecoyKeyword  string    `json:"decoyKeyword,omitempty"`
	NoLocation    bool      `json:"noLocation,omitempty"`
}

// initialState fills the slots of window.__INITIAL_STATE__.
type initialState struct {
	Me          *identity
	LoginReason string
	Banned      bool
	Channel     string
	Feeds       []feedItem
	Note        *noteDetail
	Profile     *profileState
}

func (s *Site) mainPage(c *call, script, title string) *mainPage {
	if c.cookie(sessionCookie) == "" {
		device := c.hosts.cookie("a1", randomHex(52))
		device.HttpOnly, device.MaxAge = false, int((365 * day).Seconds())
		c.setCookies(c.hosts.guestCookie(), device)
	}
	p := &mainPage{
		Script: script, Title: title,
		State: initialState{
			LoginReason: "登录后推荐更懂你的笔记", Channel: recommended, Feeds: []feedItem{},
			Banned: s.pageFault(c) == PageBanned,
		},
		Config: mainConfig{
			pageConfig: s.pageConfig(c), CookieBanner: c.hosts == international, StateRemoved: s.faults.StateRemoved,
			SearchV1: s.faults.SearchV1, FilterOnClick: s.faults.FilterOnClick, NoLocation: s.faults.NoLocation,
		},
	}
	if s.faults.RestlessSearch {
		p.Config.DecoyKeyword = DecoyKeyword
	}
	if c.ended == displaced {
		p.State.LoginReason = "电脑设备登录超限，请重新登录"
	}
	if !c.guest() {
		p.State.Me = new(identityOf(c.user))
	}
	return p
}

func (p *mainPage) page() page { return page{template: "main.html", data: p} }

// stateScript writes the state as the site does: one line of JavaScript.
func (v views) stateScript(state initialState) (template.JS, error) {
	var out strings.Builder
	err := v.state.Execute(&out, state)
	return template.JS(strings.ReplaceAll(out.String(), "\n", "")), err
}

// scriptValue encodes JSON as the real site does: it escapes slashes, and leaves a control character unescaped.
func scriptValue(v any) (string, error) {
	data, err := json.Marshal(v)
	return strings.NewReplacer(`\\`, `\\`, "/", `\u002F`, `\u000b`, "\v").Replace(string(data)), err
}

// stateValue is scriptValue with an API payload's keys turned to camel case.
func stateValue(payload any) (string, error) {
	data, err := json.Marshal(payload)
	if err != nil {
		return "", err
	}
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		return "", err
	}
	return scriptValue(camelKeys(tree))
}

func camelKeys(tree any) any {
	switch node := tree.(type) {
	case []any:
		return convert(node, camelKeys)
	case map[string]any:
		out := make(map[string]any, len(node))
		for key, value := range node {
			words := strings.Split(key, "_")
			for i, word := range words[1:] {
				words[i+1] = strings.ToUpper(word[:1]) + word[1:]
			}
			out[strings.Join(words, "")] = camelKeys(value)
		}
		return out
	}
	return tree
}
