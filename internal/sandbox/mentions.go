package sandbox

import "strings"

// firstNamesake is the [person] number of the first of two users with the same nickname.
const firstNamesake = 90

// Namesakes returns two users who have the same nickname, in the order in which a search lists them.
func Namesakes() (first, second Account) { return person(firstNamesake), person(firstNamesake + 1) }

// Mention is a user whom a note or a comment mentions.
type Mention struct {
	UserID   string `json:"user_id"`
	Nickname string `json:"nickname"`
}

func usersMatching(keyword string) []Account {
	return filter(people(), func(a Account) bool { return a.UserID == keyword || strings.Contains(a.Nickname, keyword) })
}

func (s *Site) usersToMentionInNote(_ *call, req keywordRequest) response {
	found := usersMatching(req.Keyword)
	if s.faults.MentionHiccup && !s.failedSearches["@"+req.Keyword] {
		s.failedSearches["@"+req.Keyword] = true
		found = nil
	}
	return succeed(render("users to mention in a note", found))
}

// suggestedUserCount is how many users the comment box lists before anything is typed.
const suggestedUserCount = 4

func usersToMentionInComment(c *call) response {
	found := people()[:suggestedUserCount]
	if keyword := c.param("keyword"); keyword != "" {
		found = filter(people(), func(a Account) bool { return strings.Contains(a.Nickname, keyword) })
	}
	return succeed(render("users to mention in a comment", found))
}
