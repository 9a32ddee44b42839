package reads

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/wire"
)

// userNumber matches a Xiaohongshu number (小红书号), alone or after its label: "95012345", "小红书号: 95012345" or "rednote ID: cafe_lin".
// Such a "number" may contain letters. It is in group 1 if it has a label, and otherwise in group 2.
var userNumber = xhs.LazyRegexp(`^(?:(?:小红书号|(?i:rednote id))\s*:?\s*([\w.-]{1,32})|(\w{5,16}))$`)

// ParseUserNumber parses a Xiaohongshu number. It reports false for anything else, including a user's id or a link.
func ParseUserNumber(text string) (number string, ok bool) {
	match := userNumber().FindStringSubmatch(strings.TrimSpace(width.Fold.String(text)))
	if match == nil {
		return "", false
	}
	return cmp.Or(match[1], match[2]), true
}

// ParseAuthor returns what to search the library for: the id in a profile link, a Xiaohongshu number without its label, or a
// nickname without its @.
func ParseAuthor(text string) string {
	text = strings.TrimPrefix(strings.TrimSpace(text), "@")
	if links := wire.FindLinks(text); len(links) == 1 && links[0].User.ID != "" {
		return links[0].User.ID
	}
	// Text without a label such as 小红书号 may be a nickname, so it is returned as typed.
	number, isNumber := ParseUserNumber(text)
	hadLabel := isNumber && number != width.Fold.String(text)
	if hadLabel {
		return number
	}
	return text
}

// usersPerPage is the size of the site's first page of users. An exact match is expected on it.
const usersPerPage = 15

// UserByNumber searches the site for the user who has exactly this Xiaohongshu number, and saves their token.
// The search counts as two reads in the account's budget.
func (r *Reader) UserByNumber(ctx context.Context, number string) (xhs.FoundUser, error) {
	page, err := r.SearchPeople(ctx, number, xhs.PageRequest{Limit: usersPerPage})
	if err != nil {
		return xhs.FoundUser{}, err
	}
	i := slices.IndexFunc(page.Items, func(p xhs.FoundUser) bool { return strings.EqualFold(p.RedID, number) })
	if i < 0 {
		return xhs.FoundUser{}, xhs.Errorf(xhs.NotFound, "the site's search finds no user with the Xiaohongshu number %s", number).
			Then("Check the number, or pass a link to the profile.")
	}
	return page.Items[i], nil
}
