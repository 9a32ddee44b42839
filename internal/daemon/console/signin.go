package console

import (
	"cmp"
	"crypto/rand"
	"maps"
	"net/http"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
)

const (
	signInPath      = "/signin"
	linkLifetime    = 5 * time.Minute
	sessionLifetime = 12 * time.Hour
	pairingLifetime = 30 * 24 * time.Hour
	// browserCookie identifies a browser, so that signing out ends all of its sign-ins. It grants no access.
	browserCookie = "xhs_browser"
)

// cookieName returns a different name for each console. Otherwise consoles on two ports of one host would overwrite each other's cookie.
func (d *authMiddleware) cookieName() string { return "xhs_console_" + derive(d.fixed.URL())[:8] }

func (d *authMiddleware) setCookie(w http.ResponseWriter, name, value, path string, lifetime time.Duration) {
	// SameSite=Strict would withhold the cookie when a link is opened from elsewhere, such as a notice.
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: path, MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: d.secure(), SameSite: http.SameSiteLaxMode,
	})
}

func (d *authMiddleware) invite() (key string, expiry time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.links == nil {
		d.links = map[string]time.Time{}
	}
	maps.DeleteFunc(d.links, func(_ string, expiry time.Time) bool { return time.Now().After(expiry) })
	key, expiry = rand.Text(), time.Now().Add(linkLifetime)
	d.links[derive(key)] = expiry
	return key, expiry
}

// checkLink reports whether a sign-in link is valid, and consumes the link if spend is set.
func (d *authMiddleware) checkLink(key string, spend bool) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	good := time.Now().Before(d.links[derive(key)])
	if spend {
		delete(d.links, derive(key))
	}
	return good
}

func (d *authMiddleware) revokeLinks() {
	d.mu.Lock()
	defer d.mu.Unlock()
	clear(d.links)
}

// signIn serves a sign-in link.
// At a fixed address, only a button click consumes the link, since scanner and chat apps fetch links to preview them.
func (d *authMiddleware) signIn(w http.ResponseWriter, r *http.Request) {
	key, fixed := r.URL.Query().Get("key"), d.fixed.Origin != ""
	spends := r.Method == http.MethodPost && fixed || r.Method == http.MethodGet && !fixed
	switch good := d.checkLink(key, spends); {
	case good && spends:
		d.admit(w, r, fixed && r.PostFormValue("keep") != "")
	case good && fixed:
		question := messages.New("Sign this browser in to the console? It can then approve writes to your account. " +
			"Keep only a device of your own signed in.")
		showStandalone(w, http.StatusOK, standalonePage{Message: question, Pairing: true})
	default:
		d.refuse(w, http.StatusForbidden, messages.New("This link was already used or has expired. "+
			"Repeat the console command in your terminal for a new one."))
	}
}

func (d *authMiddleware) admit(w http.ResponseWriter, r *http.Request, paired bool) {
	// A browser that is signed in keeps its cookie, so that its open pages go on working.
	secret, _, _ := d.cookieOf(r)
	secret = cmp.Or(secret, rand.Text())
	browser := rand.Text()
	if cookie, err := r.Cookie(browserCookie); err == nil {
		browser = cookie.Value
	}
	now := time.Now().Truncate(time.Second)
	lifetime, cookieLifetime := sessionLifetime, time.Duration(0)
	if paired {
		lifetime, cookieLifetime = pairingLifetime, pairingLifetime
	}
	language, _ := messages.ParseLanguage(r.Header.Get("Accept-Language"))
	err := d.devices.add(signIn{Hash: derive(d.realm, secret), Language: language, Device: protocol.Device{
		ID: derive(browser)[:8], Name: nameOf(r.UserAgent()), Paired: paired, SignedInAt: now, UsedAt: now, ExpiresAt: now.Add(lifetime),
	}})
	if err != nil {
		d.refuse(w, http.StatusServiceUnavailable, messages.New("The pairing could not be saved; "+
			"the computer's disk may be full. Make room, and repeat the console command."))
		return
	}
	d.setCookie(w, d.cookieName(), secret, d.homeOf(secret)+"/", cookieLifetime)
	d.setCookie(w, browserCookie, browser, d.fixed.Prefix+signInPath, cookieLifetime)
	http.Redirect(w, r, d.homeOf(secret)+"/", http.StatusSeeOther)
}

func (c *Console) signOut(w http.ResponseWriter, r *http.Request) {
	v := visitOf(r).visitor
	_ = c.End(v.ID) // Even if this fails, the browser loses its cookie.
	v.auth.setCookie(w, v.auth.cookieName(), "", v.home+"/", -time.Second)
	v.auth.refuse(w, http.StatusOK, messages.New("You have left the console; "+
		"the account is still logged in. Repeat the console command to come back."))
}
