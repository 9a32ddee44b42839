package sandbox

import (
	"net/http"
	"net/url"
	"path"
)

// ShortLinks holds a note's short links, one for each kind of destination.
type ShortLinks struct {
	Note     string // http://xhslink.com/a/…, to the app's share URL
	NoteCN   string // https://xhslink.cn/o/…, to the same URL
	Profile  string // to the note's author
	ViaLogin string // to /login, with the note's URL in the redirectPath parameter
	Dead     string // 307 to the home page
	Foreign  string // to another host, whose name does not resolve
}

func (s *Site) NewShortLinks(n Note) ShortLinks {
	const com, cn = "http://xhslink.com/a/", "https://xhslink.cn/o/"
	site := "https://" + mainland.WWW
	shared := site + "/discovery/item/" + n.ID + "?" + url.Values{
		"app_platform": {"ios"}, "app_version": {"9.0"}, "type": {n.apiType()}, "xhsshare": {"CopyLink"},
		"xsec_source": {"app_share"}, "xsec_token": {newToken(shareTokenPrefix, n.ID)},
		"shareRedId": {randomHex(24)}, "share_id": {randomHex(32)},
	}.Encode()
	profile := site + "/user/profile/" + n.Author.UserID + "?" + url.Values{
		"xsec_source": {"app_share"}, "xsec_token": {newToken(shareTokenPrefix, n.Author.UserID)},
	}.Encode()

	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.save()
	shorten := func(target string) string {
		code := randomHex(11)
		s.state.ShortLinks[code] = target
		return code
	}
	return ShortLinks{
		Note:     com + shorten(shared),
		NoteCN:   cn + shorten(shared),
		Profile:  com + shorten(profile),
		ViaLogin: com + shorten(site+"/login?redirectPath="+url.QueryEscape(shared)),
		Dead:     com + randomHex(11),
		Foreign:  com + shorten("https://foreign.invalid/explore/"+n.ID),
	}
}

func (s *Site) followShortLink(c *call) page {
	if target, ok := s.state.ShortLinks[path.Base(c.URL.Path)]; ok {
		return redirect(target)
	}
	return page{status: http.StatusTemporaryRedirect, location: "https://" + mainland.WWW}
}
