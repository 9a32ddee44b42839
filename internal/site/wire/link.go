package wire

import (
	"net/url"
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

// Link is the target of a URL: a note, a user, or a short link that has not been followed yet.
// The rest of the URL is dropped, since it may identify the person who shared the link.
type Link struct {
	Note, User xhs.Ref
	Short      string
}

const hexID = `([0-9a-f]{24})`

var (
	idPattern   = xhs.LazyRegexp(`^` + hexID + `$`)
	notePath    = xhs.LazyRegexp(`^/(?:explore|discovery/item|search_result(?:_ai)?|user/profile/` + hexID + `)/` + hexID + `/?$`)
	profilePath = xhs.LazyRegexp(`^/user/profile/` + hexID + `/?$`)
	// In pasted text, a link ends at the first character outside this set.
	urlCharacters = xhs.LazyRegexp(`[\w.~:/?#@&=%+-]+`)
	schemePattern = xhs.LazyRegexp(`(?i)https?://`)
)

func IsID(text string) bool { return idPattern().MatchString(text) }

func IsShortLink(address *url.URL) bool {
	host := strings.TrimPrefix(strings.ToLower(address.Host), "www.")
	return host == "xhslink.com" || host == "xhslink.cn"
}

// UnescapeToken unescapes a token that was copied from a URL.
func UnescapeToken(text string) string {
	return strings.NewReplacer("%253D", "=", "%3D", "=", "%3d", "=").Replace(strings.TrimSpace(text))
}

// unescaper undoes the escaping that HTML, Markdown and JSON apply to a URL.
var unescaper = strings.NewReplacer(
	"&amp;", "&", `\u0026`, "&", `\_`, "_", `\&`, "&", `\=`, "=", `\-`, "-", `\/`, "/", `\?`, "?", `\.`, ".")

// FindLinks returns the distinct notes, users and short links in pasted text.
// If several links have the same target, the longest token wins, since the visible text of a Markdown link may cut a token short.
func FindLinks(text string) []Link {
	var links []Link
	for _, candidate := range urlCharacters().FindAllString(unescaper.Replace(text), -1) {
		if at := schemePattern().FindStringIndex(candidate); at != nil {
			candidate = candidate[at[0]:]
		} else {
			candidate = "https://" + strings.TrimLeft(candidate, ":.") // The link may follow a label, as in 链接:xhslink.com/a/b.
		}
		address, err := url.Parse(strings.TrimRight(candidate, ".:?~"))
		if err != nil {
			continue
		}
		link, ok := LinkAt(address)
		if !ok {
			continue
		}
		if i := slices.IndexFunc(links, link.hasSameTarget); i < 0 {
			links = append(links, link)
		} else if link.tokenLength() > links[i].tokenLength() {
			links[i] = link
		}
	}
	return links
}

func (l Link) tokenLength() int { return len(l.Note.Token + l.User.Token) }

func (l Link) hasSameTarget(other Link) bool {
	isNote := l.Note.ID != "" // A link to a note may omit the author, so its User is not compared.
	return l.Note.ID == other.Note.ID && l.Short == other.Short && (isNote || l.User.ID == other.User.ID)
}

// LinkAt parses one URL. For a login or verification page, it parses the URL that the page opens afterwards.
func LinkAt(address *url.URL) (Link, bool) {
	if IsShortLink(address) {
		// Force https. Package www resolves a short link by loading it and blocking its redirect.
		// Given an http URL, Chrome would try https first, and then answer the blocked redirect with a second request.
		short := url.URL{Scheme: "https", Host: strings.ToLower(address.Host), Path: address.Path}
		return Link{Short: short.String()}, len(address.Path) > len("/")
	}
	if _, isSiteHost := xhs.SiteOf(address.Hostname()); !isSiteHost {
		return Link{}, false
	}
	query, path := address.Query(), strings.ToLower(address.Path)
	ref := func(id string) xhs.Ref {
		return xhs.Ref{ID: id, Token: UnescapeToken(query.Get("xsec_token")), Source: query.Get("xsec_source")}
	}
	if match := notePath().FindStringSubmatch(path); match != nil {
		authorID, noteID := match[1], match[2] // Only a path under /user/profile names the author.
		return Link{Note: ref(noteID), User: xhs.Ref{ID: authorID}}, true
	}
	if match := profilePath().FindStringSubmatch(path); match != nil {
		return Link{User: ref(match[1])}, true
	}
	idParameters := []string{"target_note_id", "note_id", "noteId"}
	if strings.HasPrefix(path, "/publish/update") {
		idParameters = append(idParameters, "id") // The creator site's page for editing a note.
	}
	for _, name := range idParameters {
		if id := strings.ToLower(query.Get(name)); IsID(id) {
			return Link{Note: ref(id)}, true
		}
	}
	if returnPath := query.Get("redirectPath"); returnPath != "" {
		// Resolve against the bare host. Against the full URL, a path such as "#a" would recurse forever.
		host := url.URL{Scheme: address.Scheme, Host: address.Host}
		if next, err := host.Parse(returnPath); err == nil {
			return LinkAt(next)
		}
	}
	return Link{}, false
}
