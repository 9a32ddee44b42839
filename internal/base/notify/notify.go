// Package notify sends a short message to the user's own push services.
//
// It builds on the shoutrrr library. A service's address is a secret, and shoutrrr's errors quote it.
// So this package's errors never include the text of a shoutrrr error.
package notify

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/nicholas-fedor/shoutrrr/pkg/types"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/proxy"
	"xhs-mcp/internal/base/xhs"
)

const timeout = 15 * time.Second

// client uses the same proxy as the user's browser, since a service may be reachable only that way.
var client = &http.Client{
	Transport: &http.Transport{Proxy: proxy.ForRequest, DisableKeepAlives: true}, CheckRedirect: checkRedirect, Timeout: timeout,
}

const maxRedirects = 10

// checkRedirect refuses to follow a moved address with a GET in place of the POST, since the GET would succeed without the message.
// A temporary redirect to another path is not a move: some services accept the message, and then redirect to their answer.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	last := earlier[len(earlier)-1]
	hasSamePath := strings.TrimSuffix(next.URL.Path, "/") == strings.TrimSuffix(last.URL.Path, "/")
	status := next.Response.StatusCode
	hasMoved := status == http.StatusMovedPermanently || status == http.StatusFound && hasSamePath
	if hasMoved && next.Method != last.Method || len(earlier) > maxRedirects {
		return errRedirected
	}
	return nil
}

type Message struct {
	Text string
	// Link, if set, is appended to the text. In apps that support it, tapping the notification also opens the link.
	Link string
}

// sender is one of shoutrrr's services, our wrapper around one, or a [bot].
type sender interface {
	Initialize(*url.URL, types.StdLogger) error
	types.Sender
}

type Service struct {
	// Kind names the type of service. Unlike the address, it is not secret.
	Kind   string
	sender sender
	// linkKey names the parameter for the link that opens when the user taps the notification. It is empty if the service has none.
	linkKey string
}

// Send sends a message, and returns when the service has answered or ctx has ended.
// If ctx ends first, the request continues in the background until its own timeout. Send is not safe for concurrent use.
func (s Service) Send(ctx context.Context, m Message) error {
	params := types.Params{}
	if s.linkKey != "" && m.Link != "" {
		params[s.linkKey] = m.Link
	}
	result := make(chan error, 1)
	go func() { result <- s.sender.Send(strings.TrimSpace(m.Text+"\n"+m.Link), &params) }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-result:
		if err != nil {
			return messages.Errorf("%s: %s", s.Kind, classifyError(err).why)
		}
		return nil
	}
}

// These patterns capture the number in shoutrrr's error texts, such as ": 404 Not Found" and "server response: forbidden (40301)".
var (
	httpStatusPattern = xhs.LazyRegexp(`: ([45]\d\d) [A-Z]`)
	resultCodePattern = xhs.LazyRegexp(`server response: .* \((\d+)\)`)
)

// deliveryError says why a message was not delivered. It contains no part of the address.
type deliveryError struct{ why messages.Text }

func (e *deliveryError) Error() string { return e.why.String() }

var (
	errNotAccepted = &deliveryError{messages.New("the service did not accept the message")}
	errRedirected  = &deliveryError{messages.New("its address redirects to another one; use that address")}
)

func errHTTPStatus(status string) *deliveryError {
	return &deliveryError{messages.New("the service responded with HTTP status %s", messages.Identifier(status))}
}

func errResultCode(code string) *deliveryError {
	return &deliveryError{messages.New("the service refused the message with error code %s", messages.Identifier(code))}
}

// classifyError says why sending failed. It searches the error's text, since some of shoutrrr's services discard the error's type.
func classifyError(err error) *deliveryError {
	if known, ok := errors.AsType[*deliveryError](err); ok {
		return known
	}
	text := err.Error()
	if code := resultCodePattern().FindStringSubmatch(text); code != nil {
		return errResultCode(code[1])
	}
	if status := httpStatusPattern().FindStringSubmatch(text); status != nil {
		return errHTTPStatus(status[1])
	}
	switch {
	case strings.Contains(text, "lookup "):
		return &deliveryError{messages.New("its host was not found")}
	case strings.Contains(text, "certificate"):
		return &deliveryError{messages.New("its certificate is not trusted")}
	case strings.Contains(text, "dial tcp"):
		return &deliveryError{messages.New("it could not be reached")}
	case strings.Contains(text, "Timeout"):
		return &deliveryError{messages.New("it did not answer in time")}
	}
	return errNotAccepted
}
