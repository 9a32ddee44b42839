// Package phone lets the user open a draft on their phone, to save its pictures and copy its text for posting by hand.
//
// A link is a secret, read-only URL that shows one revision of one draft for a short time.
// It is served either by the web console or by a small HTTP server on the local network. That server stops when its last link ends.
package phone

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"sync"
	"time"

	"rsc.io/qr"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/daemon/drafts"
)

const (
	// Prefix starts the path of every link. The secret follows it.
	Prefix   = "/phone/"
	maxLinks = 50
)

// Links holds one account's live links. It is safe for concurrent use.
type Links struct {
	Config  *config.Config
	Drafts  *drafts.Service
	Content *draft.Service
	Log     *slog.Logger

	mu sync.Mutex
	// live maps the hash of each link's secret to the link. Hashing prevents timing attacks on the lookup.
	live      map[string]*liveLink
	listeners map[netip.Addr]*listener
	isClosed  bool
}

// liveLink is one revision of a draft, with its own copy of the files.
type liveLink struct {
	draftID string
	// listenAddr is the address that the link listens on. It is the zero address for a link that the console serves.
	listenAddr netip.Addr
	// dir is the name of the link's folder in [config.Paths.JobMediaDir].
	dir     string
	checked draft.Checked
	request draft.Request

	expiresAt time.Time
	expiry    *time.Timer
}

// Route says how a phone reaches a link. Exactly one field is set.
type Route struct {
	// ConsoleURL is the URL of the console that serves the link.
	ConsoleURL *string
	// ListenAddr is an address of this machine to listen on.
	ListenAddr netip.Addr
}

// Link is a link as the user receives it: its URL and QR code.
type Link struct {
	URL       string
	ExpiresAt time.Time
	// QR is a PNG of the URL's QR code, and QRPath is its file.
	QR       []byte
	QRPath   string
	DraftID  string
	Revision int
	Warnings []messages.Text
}

// Send checks a draft as publishing does, and returns a new link to its latest revision.
func (l *Links) Send(ctx context.Context, in draft.Input, route Route) (_ Link, err error) {
	request, err := l.Drafts.BuildManualPost(ctx, in)
	if err != nil {
		return Link{}, err
	}
	entry := &liveLink{draftID: request.DraftID, listenAddr: route.ListenAddr, dir: rand.Text(), request: request}
	entry.checked, err = l.Content.CheckAndCopyForManualPost(ctx, request, in.Policy, entry.dir)
	var url string
	secret := rand.Text() // It has 128 random bits.
	if err == nil {
		url, err = l.add(secret, entry, route)
	}
	if err != nil {
		l.Content.RemoveJobMedia(entry.dir)
		return Link{}, err
	}

	sent := Link{
		URL: url, ExpiresAt: entry.expiresAt, QRPath: filepath.Join(l.Config.JobMediaDir(), entry.dir, "qr.png"),
		DraftID: request.DraftID, Revision: request.Revision, Warnings: entry.checked.Warnings,
	}
	qrCode, err := qr.Encode(url, qr.M)
	if err == nil {
		sent.QR = qrCode.PNG()
		// An article with no pictures has no folder yet.
		err = errors.Join(os.MkdirAll(filepath.Dir(sent.QRPath), 0o700), os.WriteFile(sent.QRPath, sent.QR, 0o600))
	}
	if err == nil {
		err = l.Drafts.MarkSent(ctx, request)
	}
	if err != nil {
		l.remove(xhs.SHA256(secret))
	}
	return sent, err
}

// add makes a link live, and returns its URL.
func (l *Links) add(secret string, entry *liveLink, route Route) (string, error) {
	var baseURL string
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.isClosed:
		return "", context.Canceled
	case len(l.live) >= maxLinks:
		return "", xhs.Errorf(xhs.NotAllowed, "%d phone links are open, which is the limit", maxLinks).
			Then("Use one of them, or wait until they expire, in at most %d minutes.", int(xhs.PhoneLinkLifetime.Minutes()))
	case route.ConsoleURL != nil:
		baseURL = *route.ConsoleURL
	default:
		listener, err := l.listenerAt(route.ListenAddr)
		if err != nil {
			return "", err
		}
		baseURL = "http://" + listener.hostPort
	}
	if l.live == nil {
		l.live = map[string]*liveLink{}
	}
	key := xhs.SHA256(secret)
	entry.expiresAt = time.Now().Add(xhs.PhoneLinkLifetime)
	entry.expiry = time.AfterFunc(xhs.PhoneLinkLifetime, func() { l.remove(key) })
	l.live[key] = entry
	return baseURL + Prefix + secret + "/", nil
}

// find returns the live link that has the secret and is served at listenAddr, or nil.
func (l *Links) find(secret string, listenAddr netip.Addr) *liveLink {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := l.live[xhs.SHA256(secret)]
	// The expiry timer does not run while the computer sleeps, so check the time too. Round(0) makes Before use the wall clock.
	if entry != nil && entry.listenAddr == listenAddr && time.Now().Before(entry.expiresAt.Round(0)) {
		return entry
	}
	return nil
}

// remove ends a link, and closes its listener if no other link uses it.
func (l *Links) remove(key string) {
	l.mu.Lock()
	entry := l.live[key]
	delete(l.live, key)
	var unused *listener
	if entry != nil && !l.isAddressInUse(entry.listenAddr) {
		unused = l.listeners[entry.listenAddr]
		delete(l.listeners, entry.listenAddr)
	}
	l.mu.Unlock()
	if unused != nil {
		unused.close()
	}
	if entry != nil {
		entry.expiry.Stop()
		l.Content.RemoveJobMedia(entry.dir)
	}
}

// isAddressInUse reports whether a live link listens on an address. The caller holds the lock.
func (l *Links) isAddressInUse(address netip.Addr) bool {
	for _, entry := range l.live {
		if entry.listenAddr == address {
			return true
		}
	}
	return false
}

// Revoke ends all links to a draft.
func (l *Links) Revoke(draftID string) {
	l.removeMatching(func(entry *liveLink) bool { return entry.draftID == draftID })
}

func (l *Links) removeMatching(matches func(*liveLink) bool) {
	var keys []string
	l.mu.Lock()
	for key, entry := range l.live {
		if matches(entry) {
			keys = append(keys, key)
		}
	}
	l.mu.Unlock()
	for _, key := range keys {
		l.remove(key)
	}
}

// HasLiveLinks reports whether any link is live.
func (l *Links) HasLiveLinks() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.live) > 0
}

func (l *Links) Close() {
	l.mu.Lock()
	l.isClosed = true
	l.mu.Unlock()
	l.removeMatching(func(*liveLink) bool { return true })
}
