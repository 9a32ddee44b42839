package notify

import (
	"net/url"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/ntfy"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/specialized/generic"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/netguard"
)

// ParseAddress returns the service at an address. It sends nothing.
// It avoids the shoutrrr library's router, which would compile all of shoutrrr's services into the program.
func ParseAddress(address string) (Service, error) {
	to, err := url.Parse(address)
	if err != nil || to.Host == "" {
		return Service{}, messages.Errorf("is not an address such as ntfy://HOST/TOPIC")
	}
	to = canonical(to)
	s := Service{Kind: to.Scheme}
	switch b := botForPath(to.Path); {
	case b != nil && netguard.IsSecure(to):
		s.Kind, s.sender = b.kind, b
	case to.Scheme == "ntfy":
		s.sender, s.linkKey = new(ntfy.Service), "click"
	case to.Scheme == "bark":
		s.sender, s.linkKey = new(barkService), "url"
	case to.Scheme == "generic", to.Scheme == "generic+http", to.Scheme == "generic+https":
		s.sender = new(webhookService)
		to, err = webhookAddress(to)
	default:
		return Service{}, messages.Errorf("is not a complete address for Bark, ntfy, or a Feishu, WeCom or DingTalk bot; " +
			"for any other webhook, begin the address with generic+https://")
	}
	if err != nil || s.sender.Initialize(to, nil) != nil || lacksBarkKey(s.sender) {
		return Service{}, messages.Errorf("lacks a part that the notification service needs, or has an unknown option")
	}
	// shoutrrr's HTTP client for ntfy ignores proxies, so replace it with ours.
	// Keep shoutrrr's client if the user turned certificate checks off, since our client always checks them.
	if n, ok := s.sender.(*ntfy.Service); ok && !n.Config.DisableTLSVerification {
		n.SetHTTPClient(client)
	}
	return s, nil
}

func lacksBarkKey(s sender) bool {
	bark, isBark := s.(*barkService)
	return isBark && bark.Config.DeviceKey == ""
}

// canonical accepts an address in shoutrrr's form (ntfy://…) or in the form that the service's app shows (https://…).
// It returns the app's form for a chat bot, and shoutrrr's form for any other service.
func canonical(to *url.URL) *url.URL {
	firstSegment, _, _ := strings.Cut(strings.TrimPrefix(to.Path, "/"), "/")
	switch host := strings.ToLower(to.Host); {
	case to.Scheme == "lark" && (host == "open.feishu.cn" || host == "open.larksuite.com"):
		return &url.URL{Scheme: "https", Host: host, Path: feishuPath + strings.Trim(to.Path, "/"), RawQuery: to.RawQuery}
	case to.Scheme == "wecom":
		query := to.Query()
		query.Set("key", to.Host)
		return &url.URL{Scheme: "https", Host: "qyapi.weixin.qq.com", Path: wecomPath, RawQuery: query.Encode()}
	case to.Scheme == "https" && host == "api.day.app" && firstSegment != "":
		// Bark's app shows /KEY/SAMPLE-MESSAGE. Keep only the key.
		return &url.URL{Scheme: "bark", User: url.UserPassword("", firstSegment), Host: host, RawQuery: to.RawQuery}
	case to.Scheme == "https" && host == "ntfy.sh":
		return &url.URL{Scheme: "ntfy", User: to.User, Host: host, Path: to.Path, RawQuery: to.RawQuery}
	}
	return to
}

// webhookAddress returns a webhook's address in shoutrrr's form, with JSON as the default format.
// shoutrrr's own default is plain text.
func webhookAddress(to *url.URL) (*url.URL, error) {
	if options := to.Query(); !options.Has("template") {
		options.Set("template", "json")
		to.RawQuery = options.Encode()
	}
	if to.Scheme == "generic" {
		return to, nil
	}
	return new(generic.Service).GetConfigURLFromCustom(to)
}
