package xhs

import (
	"strings"
	"time"
)

// Site is the mainland or the international version of Xiaohongshu. A login on one does not work on the other.
type Site string

// Xiaohongshu is the mainland site, and RedNote is the international site.
const (
	Xiaohongshu Site = "xiaohongshu"
	RedNote     Site = "rednote"
)

// Beijing is the time zone in which the site displays and accepts times.
var Beijing = time.FixedZone("CST", 8*60*60)

// TimeOfMillis is like [time.UnixMilli], but 0 gives the zero time. Both the site and the database use 0 for a missing time.
func TimeOfMillis(milliseconds int64) time.Time {
	if milliseconds == 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds)
}

// Domain is the parent of all the site's hosts.
func (s Site) Domain() string { return string(s) + ".com" }

// SiteOf returns the site that a host name or cookie domain belongs to.
func SiteOf(host string) (Site, bool) {
	for _, s := range []Site{Xiaohongshu, RedNote} {
		if strings.HasSuffix("."+strings.ToLower(host), "."+s.Domain()) {
			return s, true
		}
	}
	return "", false
}

type Identity struct {
	UserID   string `json:"userId"`
	RedID    string `json:"redId"`
	Nickname string `json:"nickname"`
}

// Account identifies an account in results. Name is its local name. Nickname is its name on the site, if that is known.
type Account struct {
	Name     string `json:"name"`
	Nickname string `json:"nickname"`
}

func (a Account) String() string {
	if a.Nickname == "" {
		return a.Name
	}
	return a.Name + " (" + a.Nickname + ")"
}

// Cookie is a browser cookie, in the format of a cookie file.
type Cookie struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Domain string `json:"domain"`
	Path   string `json:"path"`
	// Expires is in Unix seconds; zero or less marks a session cookie.
	Expires  float64 `json:"expires,omitempty"`
	HTTPOnly bool    `json:"httpOnly,omitempty"`
	Secure   bool    `json:"secure,omitempty"`
	SameSite string  `json:"sameSite,omitempty"`
}

// Picture is an encoded image to be returned to the caller.
type Picture struct {
	Data []byte
	MIME string
}
