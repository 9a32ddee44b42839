// Package cookies reads the files in which other programs export a login.
package cookies

import (
	"bytes"
	"cmp"
	_ "embed"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// MaxFileBytes is the size limit of a cookie file. It is far larger than an export of all of a browser's cookies.
const MaxFileBytes = 8 << 20

// SessionCookieName names the cookie that every login needs. Guests have one too, so only the site can tell whether it is a login.
const SessionCookieName = "web_session"

//go:embed spellings.toml
var spellingsFile []byte

// spellings lists how exported files write "no expiry", dates and column headings.
var spellings = xhs.LazyTOML[struct {
	NoExpiryValues, DateLayouts []string
	Headings                    map[string]string
}](spellingsFile)

// sameSiteNames maps the lower-case SameSite values of exported files to Chrome's spelling.
var sameSiteNames = map[string]string{"strict": "Strict", "lax": "Lax", "none": "None", "no_restriction": "None"}

// rawCookie is a cookie whose expiry has not been parsed.
// The expiry is parsed only for Xiaohongshu's cookies, so that another site's cookie cannot make a file invalid.
type rawCookie struct {
	xhs.Cookie
	expiry string
}

// Parse reads a cookie file and returns the unexpired cookies of xiaohongshu.com and rednote.com.
// A cookie that has no domain gets the domain of fallback, which is one of those two sites.
func Parse(data []byte, fallback xhs.Site, now time.Time) ([]xhs.Cookie, error) {
	if len(data) > MaxFileBytes {
		return nil, messages.Errorf("it is larger than %d MiB", MaxFileBytes>>20)
	}
	all, err := decode(bytes.TrimSpace(xhs.DecodeText(data)))
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, messages.Errorf("it holds no cookies, so %s is missing: the program that wrote it was not logged in",
			messages.Identifier(SessionCookieName))
	}

	var cookies []xhs.Cookie
	sessionExpired := false
	for _, raw := range all {
		c := raw.Cookie
		c.Domain, c.Path = cmp.Or(c.Domain, "."+fallback.Domain()), cmp.Or(c.Path, "/")
		c.HTTPOnly = c.HTTPOnly || c.Name == SessionCookieName
		c.SameSite = sameSiteNames[strings.ToLower(c.SameSite)]
		if c.SameSite == "None" && !c.Secure {
			// Chrome refuses SameSite=None without Secure, so drop the attribute.
			c.SameSite = ""
		}
		if _, isSiteCookie := xhs.SiteOf(c.Domain); !isSiteCookie || c.Name == "" {
			continue
		}
		var readable bool
		c.Expires, readable = parseExpiry(raw.expiry)
		if !readable {
			return nil, messages.Errorf("its cookie %.40q has the expiry %.40q, which cannot be read as a time; "+
				"write the expiry as 2027-01-31 or as Unix seconds",
				c.Name, strings.Trim(raw.expiry, `"`))
		}
		if c.Expires > 0 && c.Expires < float64(now.Unix()) {
			sessionExpired = sessionExpired || c.Name == SessionCookieName
			continue
		}
		cookies = append(cookies, c)
	}

	sessionValueBySite := map[xhs.Site]string{}
	for _, c := range cookies {
		if site, _ := xhs.SiteOf(c.Domain); c.Name == SessionCookieName && c.Value != "" {
			if other := sessionValueBySite[site]; other != "" && other != c.Value {
				return nil, messages.Errorf("it holds several logins, since it has two different values of %s; "+
					"keep only one of them", messages.Identifier(SessionCookieName))
			}
			sessionValueBySite[site] = c.Value
		}
	}
	_, hasLogin := LoginSite(cookies, fallback)
	switch {
	case hasLogin:
		return cookies, nil
	case sessionExpired:
		return nil, messages.Errorf("its %s cookie has expired", messages.Identifier(SessionCookieName))
	}
	return nil, messages.Errorf("the login cookie %s is missing; it is HttpOnly, so document.cookie does not show it",
		messages.Identifier(SessionCookieName))
}

// LoginSite returns the site whose login cookie is among the cookies. If both sites have one, it returns preferred.
func LoginSite(cookies []xhs.Cookie, preferred xhs.Site) (found xhs.Site, ok bool) {
	for _, c := range cookies {
		if c.Name != SessionCookieName || c.Value == "" {
			continue
		}
		found, _ = xhs.SiteOf(c.Domain)
		if found == preferred {
			break
		}
	}
	return found, found != ""
}

// Count returns how many cookies a file holds, in any form that can be imported.
func Count(data []byte) int {
	cookies, _ := decode(bytes.TrimSpace(xhs.DecodeText(data)))
	return len(cookies)
}
