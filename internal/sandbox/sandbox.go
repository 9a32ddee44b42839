// Package sandbox is a mock of the Xiaohongshu main site and creator
// centre. The mock serves the real host names on loopback. A browser started
// with [Site.BrowserFlags] can reach the mock and nothing else.
//
// All accounts, notes and pictures are made up. The pages keep the real site's
// known traps: hidden duplicate controls, likes that show before they are confirmed,
// late redirects and a submit button inside a closed shadow root.
// [Faults] adds failures on demand.
//
// Every method of [Site] is safe for concurrent use, including from a hook (see [Site.SetBeforeHook]).
package sandbox

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
)

// Options configures a [Site]. The zero value is an in-memory site with irregular timing: responses
// come out of order, menus and dialogs fade in, and a new note is listed late and in review.
type Options struct {
	// Dir is where the site saves its state, logins included, after each change. Empty means memory only.
	Dir string
	// Latency delays every response except scripts and style sheets.
	Latency time.Duration
	// Seed is the random seed for the irregular delays.
	Seed int
	// RegularTiming turns off the irregular timing, for measuring speed.
	RegularTiming bool
	// TopicDelay is how long the editor waits before suggesting topics.
	TopicDelay time.Duration
	// Scanned, if set, simulates the phone: the login QR is confirmed once Scanned returns true.
	Scanned func() bool
	// ScansAsOtherAccount makes the simulated phone log in as [Site.OtherAccount] instead of [Site.Account].
	ScansAsOtherAccount bool
}

type Site struct {
	opts                        Options
	server                      *http.Server
	httpsListener, httpListener net.Listener
	roots                       *x509.CertPool
	serving                     sync.WaitGroup

	mu               sync.Mutex
	state            state
	catalogue        catalogue
	faults           Faults
	login            *qrLogin
	requests         []*Request
	beforeHook       func(Request)
	afterHook        func(Request)
	pressCounts      map[string]int    // button presses so far, by kind
	requestCounts    [256]int          // requests so far, by a hash of their path; see [Site.jitter]
	failedSearches   map[string]bool   // the topics and "@" mentions whose search has failed since the last SetFaults
	smallUploads     map[string][]byte // the latest small uploads, by hash
	uploadCount      int               // file uploads begun since the last SetFaults
	shopRefusalCount int               // 401 responses from [Site.refuseShopRights] since the last SetFaults
	closed           bool
	saveErr          error
}

// A deployment is a set of hosts: mainland or international. The two share no logins.
type deployment struct {
	Domain  string `json:"domain"`
	WWW     string `json:"www"`
	API     string `json:"api"`
	Search  string `json:"search"`
	Creator string `json:"creator"`
}

var (
	mainland = deployment{
		Domain: "xiaohongshu.com", WWW: "www.xiaohongshu.com", Creator: "creator.xiaohongshu.com",
		API: "edith.xiaohongshu.com", Search: "so.xiaohongshu.com",
	}
	international = deployment{
		Domain: "rednote.com", WWW: "www.rednote.com", Creator: "creator.rednote.com",
		API: "webapi.rednote.com", Search: "webapi.rednote.com",
	}

	servedHosts = []string{
		"xiaohongshu.com", "*.xiaohongshu.com", "rednote.com", "*.rednote.com",
		"*.xhscdn.com", "xhslink.com", "xhslink.cn",
	}
)

func deploymentOf(host string) deployment {
	if strings.HasSuffix(host, international.Domain) {
		return international
	}
	return mainland
}

// Start loads the site's saved state, or generates its initial data, and serves the site on two loopback ports.
func Start(opts Options) (*Site, error) {
	s := &Site{opts: opts, pressCounts: map[string]int{}, roots: x509.NewCertPool()}
	if err := s.load(); err != nil {
		return nil, fmt.Errorf("sandbox: %w", err)
	}
	cert, err := newSelfSignedCertificate()
	if err != nil {
		return nil, fmt.Errorf("sandbox: make certificate: %w", err)
	}
	s.roots.AddCert(cert.Leaf)
	s.httpsListener, err = net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("sandbox: %w", err)
	}
	s.httpListener, err = net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.httpsListener.Close()
		return nil, fmt.Errorf("sandbox: %w", err)
	}
	s.server = &http.Server{
		Handler: s.routes(),
		// Naming h2 here keeps HTTP/2 enabled, whichever listener starts first.
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{cert}, NextProtos: []string{"h2", "http/1.1"}},
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0), // browsers abandon handshakes all the time
	}
	s.serving.Go(func() { _ = s.server.ServeTLS(s.httpsListener, "", "") })
	s.serving.Go(func() { _ = s.server.Serve(s.httpListener) })
	return s, nil
}

// Close stops the site without waiting for blocked hooks. It reports the first failure to save state, if there was one.
func (s *Site) Close() error {
	err := s.server.Close()
	s.serving.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	return errors.Join(err, s.saveErr)
}

// BrowserFlags returns "--flag=value" arguments that make Chrome resolve the site's host names to the mock site, and no other names.
func (s *Site) BrowserFlags() []string {
	var rules []string
	for _, host := range servedHosts {
		rules = append(rules,
			fmt.Sprintf("MAP %s:443 %s", host, s.httpsListener.Addr()),
			fmt.Sprintf("MAP %s:80 %s", host, s.httpListener.Addr()))
	}
	return []string{
		"--host-resolver-rules=" + strings.Join(append(rules, "MAP * ~NOTFOUND"), ", "),
		"--ignore-certificate-errors=true",
		"--proxy-server=direct://",
	}
}

// Transport returns an HTTP transport that connects only to the mock site.
// An API request must have an X-S (signature) header, or it gets status 406.
func (s *Site) Transport() *http.Transport {
	return &http.Transport{
		ForceAttemptHTTP2: true,
		TLSClientConfig:   &tls.Config{RootCAs: s.roots},
		DialContext: func(ctx context.Context, network, addr string) (net.Conn, error) {
			to := s.httpListener
			if strings.HasSuffix(addr, ":443") {
				to = s.httpsListener
			}
			return new(net.Dialer).DialContext(ctx, network, to.Addr().String())
		},
	}
}

func newSelfSignedCertificate() (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	spec := &x509.Certificate{
		DNSNames:  servedHosts,
		NotBefore: time.Now().Add(-time.Hour),
		NotAfter:  time.Now().AddDate(1, 0, 0),
	}
	der, err := x509.CreateCertificate(rand.Reader, spec, spec, &key.PublicKey, key)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}
