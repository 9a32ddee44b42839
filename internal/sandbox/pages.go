package sandbox

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"html/template"
	"net/http"
	"strings"
	"sync"
	text "text/template"
	"time"
)

//go:embed web/responses web/static web/templates
var web embed.FS

var pageTemplates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"stateScript": stateScript}).ParseFS(web, "web/templates/*.html"))
})

var stateTemplate = sync.OnceValue(func() *text.Template {
	funcs := text.FuncMap{"render": render, "state": stateValue, "raw": scriptValue, "words": strings.Fields, "now": time.Now}
	return text.Must(text.New("state.tmpl").Funcs(funcs).ParseFS(web, "web/templates/state.tmpl"))
})

// A page is the response to a request for a web page: an HTML template with its data, or a redirect.
type page struct {
	template string
	data     any
	status   int    // 0 means 200
	location string // set for a redirect
}

func redirect(to string) page { return page{status: http.StatusFound, location: to} }

type pageHandler func(*call) page

func (s *Site) pageServer(h pageHandler) http.Handler {
	respond := func(w http.ResponseWriter, r *http.Request) page {
		s.mu.Lock()
		defer s.mu.Unlock()
		return h(s.newCall(w, r))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p := respond(w, r)
		w.Header().Set("Cache-Control", "no-store")
		if p.location != "" {
			http.Redirect(w, r, p.location, p.status)
			return
		}
		var body bytes.Buffer
		if err := pageTemplates().ExecuteTemplate(&body, p.template, p.data); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(cmp.Or(p.status, http.StatusOK))
		_, _ = body.WriteTo(w) // fails only if the client has gone
	})
}

// mainPage is the template data for any page of the main site, as opposed to the creator site.
type mainPage struct {
	Script, Title string
	State         initialState
	Config        pageConfig
	Notice        *notice
}

// pageConfig becomes the config object of a page's script, with the same field names. The script gets durations in nanoseconds.
type pageConfig struct {
	Faults
	Hosts deployment
	Fades bool // menus and dialogs fade in

	// These are for the main site.
	Channels     []channel
	CookieBanner bool
	DecoyKeyword string

	// These are for the creator site.
	Next       string // where /login redirects after sign-in
	Goods      []namedItem
	TopicDelay time.Duration
	ShopBounce bool // see [Faults].ShopBounces
}

func (s *Site) pageConfig(c *call) pageConfig {
	config := pageConfig{
		Faults: s.faults, Hosts: c.hosts, Fades: !s.opts.RegularTiming, CookieBanner: c.hosts == international,
		Goods: mapSlice(Goods(), withID), TopicDelay: s.opts.TopicDelay, ShopBounce: s.shopRefusalCount < s.faults.ShopBounces,
	}
	config.SlowCover += s.unlessRegularTiming(coverDelay)
	if s.faults.RestlessSearch {
		config.DecoyKeyword = DecoyKeyword
	}
	return config
}

func newCreatorPage(script string, config pageConfig) page {
	return page{template: "creator.html", data: struct {
		Script string
		Config pageConfig
	}{script, config}}
}

// creatorPageHandler serves a page of the creator site to anyone. The page's script checks the login later.
func (s *Site) creatorPageHandler(script string) pageHandler {
	return func(c *call) page {
		if s.faults.CreatorRefusesHeadless && strings.Contains(c.UserAgent(), "Headless") {
			return errorRedirect(c, PageAddressRefused)
		}
		return newCreatorPage(script, s.pageConfig(c))
	}
}

// initialState is the data for window.__INITIAL_STATE__.
type initialState struct {
	Me          *Account
	LoginReason string
	Banned      bool
	Channel     string
	Feeds       []noteView
	Note        *noteView
	Profile     *profileState
}

func (s *Site) mainPage(c *call, script, title string) *mainPage {
	if c.cookie(sessionCookie) == "" {
		deviceCookie := c.hosts.cookie("a1", randomHex(52))
		deviceCookie.HttpOnly, deviceCookie.MaxAge = false, int((365 * day).Seconds())
		c.setCookies(c.hosts.guestCookie(), deviceCookie)
	}
	p := &mainPage{
		Script: script, Title: title, Config: s.pageConfig(c),
		State: initialState{LoginReason: "登录后推荐更懂你的笔记", Channel: recommendedChannel, Banned: s.pageFault(c) == PageBanned},
	}
	if c.loginEndReason == loggedInElsewhere {
		p.State.LoginReason = "电脑设备登录超限，请重新登录"
	}
	if !c.isGuest() {
		p.State.Me = new(c.user)
	}
	return p
}

func (p *mainPage) page() page { return page{template: "main.html", data: p} }

// stateScript writes the state as the real site does: one line of JavaScript.
func stateScript(state initialState) (template.JS, error) {
	var out strings.Builder
	err := stateTemplate().Execute(&out, state)
	return template.JS(strings.ReplaceAll(out.String(), "\n", "")), err
}

// scriptValue encodes JSON as the real site does: it escapes slashes, and leaves vertical tabs unescaped.
func scriptValue(v any) (string, error) {
	data, err := json.Marshal(v)
	// The first pair skips an escaped backslash, so that its second half is not taken for the start of \u000b.
	return strings.NewReplacer(`\\`, `\\`, "/", `\u002F`, `\u000b`, "\v").Replace(string(data)), err
}

// stateValue is like scriptValue, but first converts an API payload's keys to camel case.
func stateValue(data json.RawMessage) (string, error) {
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
		return mapSlice(node, camelKeys)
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
