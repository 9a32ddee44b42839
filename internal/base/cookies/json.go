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

// jsonCookie is a cookie with the field names that Playwright, Selenium and browser extensions use.
type jsonCookie struct {
	Name, Value, Domain, Path, SameSite string
	HTTPOnly, Secure                    bool
	Expires, Expiry, ExpirationDate     json.RawMessage
}

// maxNesting is how many levels of nested JSON objects are searched for cookies.
const maxNesting = 3

// metadataKey matches the keys that are not cookies in a JSON object that maps cookie names to values.
var metadataKey = xhs.LazyRegexp(`(?i)^(?:(?:saved|created|updated|expires?)_?(?:at|time)?|time(?:stamp)?|date|version|source|domain|url|` +
	`(?:nick|user_?)?name|user_?(?:id|agent)|account|platform|notes?|comment|_?remark)$`)

// fromJSON reads a cookie list, a cookie map or a Cookie header, which may be nested in an object.
func fromJSON(data json.RawMessage, depth int) ([]rawCookie, error) {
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
	var topLevel, nested []rawCookie
	hasNested := false
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member, value := members[name], ""
		isText := json.Unmarshal(member, &value) == nil
		isCookieHeader := strings.Contains(value, SessionCookieName+"=")
		isCookieContainer := !isText &&
			(strings.Contains(string(member), SessionCookieName) || strings.Contains(strings.ToLower(name), "cookie"))
		canNest := depth < maxNesting && strings.ContainsRune(`"[{`, rune(member[0]))
		switch {
		case (isCookieHeader || isCookieContainer) && canNest:
			found, err := fromJSON(member, depth+1)
			if err != nil {
				return nil, err
			}
			nested, hasNested = append(nested, found...), true
		case member[0] == '"' && !metadataKey().MatchString(name):
			topLevel = append(topLevel, rawCookie{Cookie: xhs.Cookie{Name: name, Value: value}})
		}
	}
	if hasNested {
		return nested, nil
	}
	return topLevel, nil
}

func fromList(data json.RawMessage) (cookies []rawCookie, _ error) {
	var list []jsonCookie
	if err := json.Unmarshal(data, &list); err != nil {
		return nil, messages.Errorf("it is not a JSON list of cookies (%v)", err)
	}
	for _, c := range list {
		cookie := rawCookie{Cookie: xhs.Cookie{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, SameSite: c.SameSite, HTTPOnly: c.HTTPOnly, Secure: c.Secure,
		}}
		// Use the first of the three fields that holds an expiry. An unreadable expiry counts too, so that Parse reports it.
		for _, raw := range []json.RawMessage{c.Expires, c.Expiry, c.ExpirationDate} {
			if seconds, readable := parseExpiry(string(raw)); seconds != 0 || !readable {
				cookie.expiry = cmp.Or(cookie.expiry, string(raw))
			}
		}
		cookies = append(cookies, cookie)
	}
	return cookies, nil
}
