// Package notify sends a short message to the user's own push services.
//
// A service's address is a secret, and the library's errors quote it. So no error of this package holds any of their text.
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

// client finds its proxy as the user's browser would, since a service may be out of reach without it.
var client = &http.Client{Transport: &http.Transport{Proxy: proxy.Ambient, DisableKeepAlives: true}, Timeout: timeout}

type Message struct {
	Text string
	// Link, if set, follows the text. It is also what a tap opens, in an app that can do that.
	Link string
}

// sender is one of the library's services, or one of ours that wraps it.
type sender interface {
	Initialize(*url.URL, types.StdLogger) error
	types.Sender
}

type Service struct {
	// Kind names the sort of service, and is no secret.
	Kind   string
	sender sender
	// linkKey is the service's parameter for the address that a tap opens, if it has one.
	linkKey string
}

// Open reads a service's address, and sends nothing. The library's own router would link in all of its services.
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
	// The library's client for ntfy follows no proxy. It is kept only for a server whose certificate is not to be checked.
	if n, ok := s.sender.(*ntfy.Service); ok && !n.Config.DisableTLSVerification {
		n.SetHTTPClient(client)
	}
	return s, nil
}

// webhook makes JSON the default: otherwise the library sends bare text and calls it JSON.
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

// Send returns when the service has answered or ctx has ended. A request that is left behind ends at its own timeout.
// A service sends one message at a time.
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

// cause says why a message was not delivered, with nothing of the address in it.
type cause struct{ why messages.Text }

func (c *cause) Error() string { return c.why.String() }

var errNotTaken = &cause{messages.New("the service did not accept the message")}

func errStatus(status string) *cause {
	return &cause{messages.New("the service answered HTTP %s", messages.Literal(status))}
}

func errCode(code string) *cause {
	return &cause{messages.New("the service refused the message with the code %s", messages.Literal(code))}
}

// causeOf reads the text of the library's errors, since some of its services drop their type.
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
