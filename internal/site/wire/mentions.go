package wire

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// OfferedUserIDs returns the ids of the users that the site offers for an @mention, in the page's order.
func OfferedUserIDs(data json.RawMessage) (ids []string) {
	response := readTree(data)
	for _, row := range slices.Concat(response.at("userInfoDtos").items(), response.at("items").items()) {
		ids = append(ids, row.userID())
	}
	return ids
}

// userID finds a user's id at any depth, since only some of the formats are known. For "<id>_<token>", it returns "<id>".
func (t tree) userID() string {
	user, _ := t.objectWith("userId", "userid", "id")
	id, _, _ := strings.Cut(cmp.Or(user.at("userId").text(), user.at("userid").text(), user.at("id").text()), "_")
	return id
}

// userIDs returns the ids of a list of users, sorted and without duplicates.
func (t tree) userIDs() (ids []string) {
	for _, user := range t.items() {
		ids = append(ids, user.userID())
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// MentionedInComment returns the sorted ids of the users that a comment's request mentions.
func MentionedInComment(parameters []byte) []string {
	return readTree(parameters).at("atUsers").userIDs()
}
