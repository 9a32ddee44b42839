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

	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/lark"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/wecom"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/ntfy"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/specialized/generic"
	"github.com/nicholas-fedor/shoutrrr/pkg/types"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/proxy"
	"xhs-mcp/internal/base/xhs"
)

const timeout = 15 * time.Second

// client uses the same proxy as the user's browser, since a service may be unreachable without it.
var client = &http.Client{Transport: &http.Transport{Proxy: proxy.Ambient, DisableKeepAlives: true}, Timeout: timeout}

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

// Open parses a service's address, and sends nothing. It avoids the library's router, which would link every service into the binary.
func Open(address string) (Service, error) {
	to, err := url.Parse(address)
	if err != nil || to.Host == "" {
		return Service{}, messages.Errorf("is not an address such as ntfy://HOST/TOPIC")
	}
	s := Service{Kind: to.Scheme}
	switch to.Scheme {
	case "ntfy":
		s.sender, s.linkKey = new(ntfy.Service), "click"
	case "bark":
		s.sender, s.linkKey = new(barkService), "url"
	case "lark":
		s.sender = new(lark.Service)
	case "wecom":
		s.sender = new(wecom.Service)
	case "generic", "generic+http", "generic+https":
		s.sender = new(webhookService)
		to, err = webhook(to)
	default:
		return Service{}, messages.Errorf("must begin with ntfy://, bark://, lark://, wecom:// or, for a plain webhook, generic+https://")
	}
	if err != nil || s.sender.Initialize(to, nil) != nil {
		return Service{}, messages.Errorf("lacks a part that its service needs, or has an option that it does not know")
	}
	// The library's ntfy client ignores proxies, so it is used only for a server whose certificate must not be verified.
	if n, ok := s.sender.(*ntfy.Service); ok && !n.Config.DisableTLSVerification {
		n.SetHTTPClient(client)
	}
	return s, nil
}

// webhook makes JSON the default format. Otherwise the library sends plain text with a JSON content type.
func webhook(to *url.URL) (*url.URL, error) {
	if options := to.Query(); !options.Has("template") {
		options.Set("template", "json")
		to.RawQuery = options.Encode()
	}
	if to.Scheme == "generic" {
		return to, nil
	}
	return new(generic.Service).GetConfigURLFromCustom(to)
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
	errorCode  = xhs.Pattern(`server returned (?:error )?code (-?\d+)`)
)

// cause says why a message was not delivered. It contains no part of the address.
type cause struct{ why messages.Text }

func (c *cause) Error() string { return c.why.String() }

var errNotTaken = &cause{messages.New("the service did not accept the message")}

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
	return errNotTaken
}
