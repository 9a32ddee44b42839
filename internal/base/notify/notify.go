// Package notify sends a short message to the user's own push services.
//
// A service's address is a secret, and the library's errors quote it.
// So this package's errors never include a library error's text.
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

// client uses the same proxy as the user's browser, since a service may be unreachable without it.
var client = &http.Client{Transport: &http.Transport{Proxy: proxy.ForRequest, DisableKeepAlives: true}, Timeout: timeout}

type Message struct {
	Text string
	// Link, if set, is appended to the text. In apps that support it, tapping the notification also opens the link.
	Link string
}

// sender is one of the library's services, or our wrapper around such a service.
type sender interface {
	Initialize(*url.URL, types.StdLogger) error
	types.Sender
}

type Service struct {
	// Kind names the type of service. Unlike the address, it is not secret.
	Kind   string
	sender sender
	// linkKey is the service's parameter for the address that a tap opens, if it has one.
	linkKey string
}

// Send returns when the service has answered or ctx has ended.
// An abandoned request ends at its own timeout. A service sends one message at a time.
func (s Service) Send(ctx context.Context, m Message) error {
	params := types.Params{}
	if s.linkKey != "" && m.Link != "" {
		params[s.linkKey] = m.Link
	}
	answer := make(chan error, 1)
	go func() { answer <- s.sender.Send(strings.TrimSpace(m.Text+"\n"+m.Link), &params) }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-answer:
		if err != nil {
			return messages.Errorf("%s: %s", s.Kind, causeOf(err).why)
		}
		return nil
	}
}

var (
	httpStatus = xhs.Pattern(`: ([45]\d\d) [A-Z]`)
	errorCode  = xhs.Pattern(`server response: .* \((\d+)\)`)
)

// cause says why a message was not delivered. It contains no part of the address.
type cause struct{ why messages.Text }

func (c *cause) Error() string { return c.why.String() }

var errNotAccepted = &cause{messages.New("the service did not accept the message")}

func errStatus(status string) *cause {
	return &cause{messages.New("the service answered HTTP %s", messages.Literal(status))}
}

func errCode(code string) *cause {
	return &cause{messages.New("the service refused the message with the code %s", messages.Literal(code))}
}

// causeOf classifies a library error by its text, since some of the library's services discard the error's type.
func causeOf(err error) *cause {
	if known, ok := errors.AsType[*cause](err); ok {
		return known
	}
	text := err.Error()
	if code := errorCode().FindStringSubmatch(text); code != nil {
		return errCode(code[1])
	}
	if status := httpStatus().FindStringSubmatch(text); status != nil {
		return errStatus(status[1])
	}
	switch {
	case strings.Contains(text, "lookup "):
		return &cause{messages.New("its host was not found")}
	case strings.Contains(text, "certificate"):
		return &cause{messages.New("its certificate is not trusted")}
	case strings.Contains(text, "dial tcp"):
		return &cause{messages.New("it could not be reached")}
	case strings.Contains(text, "Timeout"):
		return &cause{messages.New("it did not answer in time")}
	}
	return errNotAccepted
}
