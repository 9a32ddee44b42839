// Package check tests a running server over HTTP, as a client would.
package check

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
	"unicode"

	"xhs-mcp/internal/base/messages"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	stepTimeout    = 10 * time.Second
	maxBodyBytes   = 4 << 10 // how much of a health report or an error response is read
	maxDetailRunes = 300
	// lastVersionWithSessions is the last revision of MCP that has sessions.
	lastVersionWithSessions = "2025-11-25"
)

// A Finding is the outcome of one step of [Server]: "url", "health",
// "streamable-http" or "sse". Its text is safe to print on a terminal.
type Finding struct {
	Step   string        `json:"step"`
	OK     bool          `json:"ok"`
	Detail messages.Text `json:"detail"`
	Next   messages.Text `json:"next,omitzero"`
}

// Server tests a running server: first /health, then a handshake and tools/list over each HTTP transport.
// The URL may end in /mcp or /sse. Server calls no tool. It skips the remaining steps only if a step gets no response at all.
func Server(ctx context.Context, rawURL, token string) []Finding {
	base, ok := baseURL(rawURL)
	if !ok {
		next := messages.New("Give an address such as http://127.0.0.1:3000.")
		return []Finding{{Step: "url", Detail: messages.New("this is not an HTTP address"), Next: next}}
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	steps := []struct {
		name, path string
		run        func(context.Context, *http.Client, string) (messages.Text, error)
	}{
		{"health", "health", checkHealth},
		{"streamable-http", "mcp", checkStreamable},
		{"sse", "sse", checkSSE},
	}

	var findings []Finding
	for _, step := range steps {
		p := &probe{next: transport, base: base, token: strings.TrimSpace(token)}
		stepCtx, cancel := context.WithTimeout(ctx, stepTimeout)
		detail, err := step.run(stepCtx, &http.Client{Transport: p}, base.JoinPath(step.path).String())
		cancel()

		f := Finding{Step: step.name, OK: err == nil, Detail: detail}
		if err != nil {
			f.Detail, f.Next = p.diagnose(err)
		}
		findings = append(findings, f)
		if !p.gotResponse() {
			break
		}
	}
	return findings
}

// baseURL returns the server's URL without its route. It drops any credentials and query, so that no finding can quote them.
func baseURL(raw string) (*url.URL, bool) {
	raw = strings.TrimSpace(raw)
	if !strings.Contains(raw, "://") {
		raw = "http://" + raw
	}
	u, err := url.Parse(raw)
	if err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, false
	}
	path := strings.TrimRight(u.Path, "/")
	for _, route := range []string{"/mcp", "/sse", "/health"} {
		if prefix, ok := strings.CutSuffix(path, route); ok {
			path = prefix
			break
		}
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Host, Path: path}, true
}

func checkHealth(ctx context.Context, client *http.Client, endpoint string) (messages.Text, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint, nil)
	if err != nil {
		return messages.Text{}, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return messages.Text{}, err
	}
	defer resp.Body.Close()
	type health struct{ Status, Server, Service, Version string }
	var body struct {
		health
		// Data holds the report of a server that was started with --compat.
		Data health
	}
	err = json.NewDecoder(io.LimitReader(resp.Body, maxBodyBytes)).Decode(&body)
	h := cmp.Or(body.Data, body.health)
	if err != nil || h.Status != "healthy" {
		return messages.Text{}, messages.Errorf("%s did not answer with a health report", endpoint)
	}
	return messages.New("%s %s is healthy", printable(cmp.Or(h.Server, h.Service)), printable(h.Version)), nil
}

func checkStreamable(ctx context.Context, client *http.Client, endpoint string) (messages.Text, error) {
	return checkTools(ctx, &mcp.StreamableClientTransport{
		Endpoint: endpoint, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true,
	})
}

func checkSSE(ctx context.Context, client *http.Client, endpoint string) (messages.Text, error) {
	return checkTools(ctx, &mcp.SSEClientTransport{Endpoint: endpoint, HTTPClient: client})
}

// checkTools lists the tools. It uses a version of MCP that has sessions, because sessions are what a proxy most often breaks.
func checkTools(ctx context.Context, transport mcp.Transport) (messages.Text, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "xhs-check", Version: "1"}, nil)
	session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: lastVersionWithSessions})
	if err != nil {
		return messages.Text{}, messages.Errorf("handshake: %v", printableError{err})
	}
	defer session.Close()
	list, err := session.ListTools(ctx, nil)
	if err != nil {
		return messages.Text{}, messages.Errorf("%s: %v", "tools/list", printableError{err})
	}
	return messages.New("protocol %s, tools listed: %d", session.InitializeResult().ProtocolVersion, len(list.Tools)), nil
}

// A probe is the [http.RoundTripper] of one step. It sends the token only to the server under test.
// It keeps the first HTTP error response, which is more informative than the SDK's error.
type probe struct {
	next  http.RoundTripper
	base  *url.URL
	token string

	mu          sync.Mutex
	hasResponse bool
	statusCode  int
	refusal     messages.Text // describes the first error response
}

func (p *probe) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != p.base.Scheme || req.URL.Host != p.base.Host {
		return nil, messages.Errorf("the server points to another address, %s://%s", req.URL.Scheme, req.URL.Host)
	}
	if p.token != "" {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+p.token)
	}
	resp, err := p.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	var refusal messages.Text
	if resp.StatusCode >= http.StatusBadRequest {
		refusal = messages.New("%s %s answered %s", req.Method, printable(req.URL.Path), printable(resp.Status))
		var body struct{ Error jsonrpc.Error }
		err := json.NewDecoder(io.LimitReader(resp.Body, maxBodyBytes)).Decode(&body)
		if err == nil && body.Error.Message != "" {
			refusal = messages.New("%v: %s", refusal, printable(body.Error.Message))
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hasResponse = true
	if p.refusal.IsZero() {
		p.statusCode, p.refusal = resp.StatusCode, refusal
	}
	return resp, nil
}

func (p *probe) gotResponse() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.hasResponse
}

func (p *probe) diagnose(err error) (detail, next messages.Text) {
	p.mu.Lock()
	defer p.mu.Unlock()
	cause := messages.New("%v", printableError{err})
	switch {
	case !p.hasResponse:
		return cause, messages.New("Start the server with --mode http, or correct the URL's scheme, host and port.")
	case p.statusCode == http.StatusUnauthorized:
		return p.refusal, messages.New("Pass the token that the server was started with, in XHS_TOKEN or --token.")
	case p.statusCode == http.StatusForbidden:
		return p.refusal, messages.New("Start the server with --allow-host %s and a token.", p.base.Hostname())
	case p.statusCode >= http.StatusInternalServerError:
		return p.refusal, messages.New("Read the log of the server, and of any proxy in front of it.")
	case !p.refusal.IsZero():
		return p.refusal, messages.New("Check that the URL leads to xhs-mcp, " +
			"and that any proxy forwards /health, /mcp, /sse and /messages.")
	case errors.Is(err, context.DeadlineExceeded):
		return cause, messages.New("If there is a proxy in front of the server, turn off its response buffering.")
	default:
		return cause, messages.New("Check that the URL leads straight to xhs-mcp and not to another program.")
	}
}

// printable shortens text from the server and replaces unprintable characters with spaces.
func printable(text string) string {
	return fmt.Sprintf("%.*s", maxDetailRunes, strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text))
}

// printableError is a message argument that passes another package's error through [printable], since the error may quote the server.
type printableError struct{ error }

func (e printableError) Unwrap() error { return e.error }

func (e printableError) Text() messages.Text {
	if own, ok := e.error.(interface{ Text() messages.Text }); ok {
		return own.Text()
	}
	return messages.Untranslated(printable(e.Error()))
}
