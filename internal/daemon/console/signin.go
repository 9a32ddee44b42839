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
	signInPath       = "/signin"
	linkLifetime     = 5 * time.Minute
	unpairedLifetime = 12 * time.Hour
	pairedLifetime   = 30 * 24 * time.Hour
	// doubleTapWindow is how long the browser that used a link can use it again.
	doubleTapWindow = 30 * time.Second
	// browserCookie grants no access. It identifies a browser, so that signing out ends all of that browser's sign-ins.
	browserCookie = "xhs_browser"
	// untilBrowserCloses is the lifetime of a session cookie.
	untilBrowserCloses time.Duration = 0
)

// cookieName returns a different name for each console. Otherwise consoles on two ports of one host would overwrite each other's cookie.
func (m *authMiddleware) cookieName() string { return "xhs_console_" + deriveSecret(m.fixed.URL())[:8] }

func (m *authMiddleware) setCookie(w http.ResponseWriter, name, value, path string, lifetime time.Duration) {
	// SameSite=Strict would withhold the cookie when a link is opened from elsewhere, such as a notification.
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: path, MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: m.usesHTTPS(), SameSite: http.SameSiteLaxMode,
	})
}

func (m *authMiddleware) newLinkKey() (key string, expiry time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.links == nil {
		m.links = map[string]time.Time{}
	}
	maps.DeleteFunc(m.links, func(_ string, expiry time.Time) bool { return time.Now().After(expiry) })
	key, expiry = rand.Text(), time.Now().Add(linkLifetime)
	m.links[deriveSecret(key)] = expiry
	return key, expiry
}

// linkUse records a browser's use of a sign-in link.
// If the user taps twice, the browser drops the first response, so the second request must get the same cookie.
type linkUse struct {
	// hash is the hash of the link's key and the browser's id.
	hash   string
	secret string
	at     time.Time
}

func (m *authMiddleware) isLinkUnused(key string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return time.Now().Before(m.links[deriveSecret(key)])
}

// redeemLink consumes a sign-in link, and returns the given secret, for the browser's cookie.
// If the same browser uses the link again within doubleTapWindow, redeemLink returns the secret of the first use.
func (m *authMiddleware) redeemLink(key, browserID, secret string) (_ string, isValid bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Now().Before(m.links[deriveSecret(key)]) {
		delete(m.links, deriveSecret(key))
		m.lastLinkUse = linkUse{hash: deriveSecret(key, browserID), secret: secret, at: time.Now()}
	}
	isSameLinkAndBrowser := m.lastLinkUse.hash == deriveSecret(key, browserID)
	return m.lastLinkUse.secret, isSameLinkAndBrowser && time.Since(m.lastLinkUse.at) < doubleTapWindow
}

func (m *authMiddleware) revokeLinks() {
	m.mu.Lock()
	defer m.mu.Unlock()
	clear(m.links)
	m.lastLinkUse = linkUse{}
}

// serveSignIn handles a sign-in link. Opening the link (a GET) consumes it, unless the console has a fixed address.
// Then the user must also click a button (a POST), since QR scanners and chat apps fetch links to preview them.
func (m *authMiddleware) serveSignIn(w http.ResponseWriter, r *http.Request) {
	key, isFixed := r.URL.Query().Get("key"), m.fixed.Origin != ""
	// A browser that is signed in keeps its cookie, so that its open pages go on working.
	secret, _, isSignedIn := m.cookieOf(r)
	browserID := rand.Text()
	cookie, err := r.Cookie(browserCookie)
	if err == nil {
		browserID = cookie.Value
	}
	consumesLink := (isFixed && r.Method == http.MethodPost) || (!isFixed && r.Method == http.MethodGet)
	if consumesLink {
		granted, isValid := m.redeemLink(key, browserID, cmp.Or(secret, rand.Text()))
		if isValid {
			m.completeSignIn(w, r, browserID, granted, isFixed && r.PostFormValue("keep") != "")
			return
		}
	}
	switch {
	case isFixed && m.isLinkUnused(key):
		if cookie == nil {
			m.setCookie(w, browserCookie, browserID, m.fixed.Prefix+signInPath, untilBrowserCloses)
		}
		question := messages.New("Sign this browser in to the console? It can then approve writes to your account. " +
			"Stay signed in only on your own device.")
		showStandalone(w, http.StatusOK, standalonePage{Languages: languagesOf(r), Message: question, HasSignInButtons: true})
	case isSignedIn:
		// The user has gone back to the link that they signed in with.
		http.Redirect(w, r, m.homeOf(secret)+"/", http.StatusSeeOther)
	default:
		m.showMessage(w, r, http.StatusForbidden, messages.New("This link was already used or has expired. "+
			"Repeat the console command in your terminal for a new one."))
	}
}

func (m *authMiddleware) completeSignIn(w http.ResponseWriter, r *http.Request, browserID, secret string, wantsPairing bool) {
	now := time.Now().Truncate(time.Second)
	device := protocol.Device{ID: deriveSecret(browserID)[:8], Name: deviceName(r.UserAgent()), SignedInAt: now, UsedAt: now}
	device.ExpiresAt = now.Add(unpairedLifetime)
	hash := deriveSecret(m.realm, secret)
	if wantsPairing {
		device.Paired, device.ExpiresAt = true, now.Add(pairedLifetime)
	} else if until, isPaired := m.devices.pairedUntil(device.ID, hash); isPaired {
		// A device that is already paired stays paired until it signs out or the pairing expires.
		device.Paired, device.ExpiresAt = true, until
	}
	language, _ := messages.ParseLanguage(r.Header.Get("Accept-Language"))
	if err := m.devices.add(signIn{Hash: hash, Language: language, Device: device}); err != nil {
		m.showMessage(w, r, http.StatusServiceUnavailable, messages.New("The pairing could not be saved; "+
			"the computer's disk may be full. Make room, and repeat the console command."))
		return
	}
	cookieLifetime := untilBrowserCloses
	if device.Paired {
		cookieLifetime = device.ExpiresAt.Sub(now)
	}
	m.setCookie(w, m.cookieName(), secret, m.homeOf(secret)+"/", cookieLifetime)
	m.setCookie(w, browserCookie, browserID, m.fixed.Prefix+signInPath, cookieLifetime)
	http.Redirect(w, r, m.homeOf(secret)+"/", http.StatusSeeOther)
}

func (c *Console) signOut(w http.ResponseWriter, r *http.Request) {
	v := visitOf(r).visitor
	_ = c.SignOut(v.ID) // Even if this fails, the browser loses its cookie.
	v.auth.setCookie(w, v.auth.cookieName(), "", v.home+"/", -time.Second)
	v.auth.showMessage(w, r, http.StatusOK, messages.New("You have left the console; "+
		"the account is still logged in. Repeat the console command to come back."))
}
