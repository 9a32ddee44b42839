package cookies

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// listed is a cookie with the field names that Playwright, Selenium and browser extensions use.
type listed struct {
	Name, Value, Domain, Path, SameSite string
	HTTPOnly, Secure                    bool
	Expires, Expiry, ExpirationDate     json.RawMessage
}

// maxWrapping is the maximum nesting depth at which cookies are searched for.
const maxWrapping = 3

// notCookies matches the metadata keys that tools save alongside the cookies in a map.
var notCookies = xhs.Pattern(`(?i)^(?:(?:saved|created|updated|expires?)_?(?:at|time)?|time(?:stamp)?|date|version|source|domain|url|` +
	`(?:nick|user_?)?name|user_?(?:id|agent)|account|platform|notes?|comment|_?remark)$`)

// fromJSON reads a cookie list, a cookie map or a Cookie header, which may be nested in an object.
func fromJSON(data json.RawMessage, depth int) ([]exported, error) {
	switch data[0] {
	case '"':
		var header string
		err := json.Unmarshal(data, &header)
		return fromText(header), err
	case '[':
		return fromList(data)
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		return nil, messages.Errorf("it is not a JSON object (%v)", err)
	}
	var own, inner []exported
	wraps := false
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member, value := members[name], ""
		isText, named := json.Unmarshal(member, &value) == nil, strings.Contains(strings.ToLower(name), "cookie")
		holds := !isText && strings.Contains(string(member), Session) || strings.Contains(value, Session+"=")
		switch {
		case (holds || named && !isText) && depth < maxWrapping && strings.ContainsRune(`"[{`, rune(member[0])):
			found, err := fromJSON(member, depth+1)
			if err != nil {
				return nil, err
			}
			inner, wraps = append(inner, found...), true
		case isText && member[0] == '"' && !notCookies().MatchString(name):
			own = append(own, exported{Cookie: xhs.Cookie{Name: name, Value: value}})
		}
	}
	if wraps {
		return inner, nil
	}
	return own, nil
}

func fromList(data json.RawMessage) (cookies []exported, _ error) {
	var list []listed
	if err := json.Unmarshal(data, &list); err != nil {
		return nil, messages.Errorf("it is not a JSON list of cookies (%v)", err)
	}
	for _, c := range list {
		cookie := exported{Cookie: xhs.Cookie{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, SameSite: c.SameSite, HTTPOnly: c.HTTPOnly, Secure: c.Secure,
		}}
		for _, raw := range []json.RawMessage{c.Expires, c.Expiry, c.ExpirationDate} {
			if seconds, readable := expiry(string(raw)); seconds != 0 || !readable {
				cookie.expiry = cmp.Or(cookie.expiry, string(raw))
			}
		}
		cookies = append(cookies, cookie)
	}
	return cookies, nil
}
