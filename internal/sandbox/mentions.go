package sandbox

import "strings"

// firstNamesake is the index, as passed to [person], of the first of two users who share a nickname.
const firstNamesake = 90

// Namesakes returns two users who have the same nickname, in the order in which a search lists them.
func Namesakes() (first, second Account) { return person(firstNamesake), person(firstNamesake + 1) }

// Mention is a user whom a note or a comment mentions.
type Mention struct {
	UserID   string `json:"user_id"`
	Nickname string `json:"nickname"`
}

// usersMatching returns the users whose nickname contains the keyword, or whose id equals it.
func usersMatching(keyword string) []Account {
	return filter(people(), func(a Account) bool { return a.UserID == keyword || strings.Contains(a.Nickname, keyword) })
}

// searchUsersToMention serves the list of users in the publish form.
func (s *Site) searchUsersToMention(_ *call, req keywordRequest) response {
	found := usersMatching(req.Keyword)
	if s.faults.MentionHiccup && !s.failedSearches["@"+req.Keyword] {
		s.failedSearches["@"+req.Keyword] = true
		found = nil
	}
	return succeed(render("users to mention in a note", found))
}

// suggestedUsers is how many users the comment box lists before anything is typed.
const suggestedUsers = 4

// listUsersToMention serves the list of users in the comment box.
func listUsersToMention(c *call) response {
	found := people()[:suggestedUsers]
	if keyword := c.param("keyword"); keyword != "" {
		found = filter(people(), func(a Account) bool { return strings.Contains(a.Nickname, keyword) })
	}
	return succeed(render("users to mention in a comment", found))
}
