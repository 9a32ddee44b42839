package sandbox

import "slices"

const (
	usersPageSize  = 15
	usersPerSearch = 32
)

// Following returns the ids of the users that [Site.Account] follows, newest first. It starts empty.
func (s *Site) Following() []string { return s.copyAccountList(s.state.Following) }

// Follow makes [Site.Account] follow a user, as if in the app.
func (s *Site) Follow(userID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.save()
	me := s.Account().UserID
	s.state.Following[me] = setMembership(s.state.Following[me], userID, true)
}

func (s *Site) follows(viewer, owner Account) bool {
	return slices.Contains(s.state.Following[viewer.UserID], owner.UserID)
}

type followRequest struct {
	UserID string `json:"target_user_id"`
}

func (s *Site) follow(on bool) apiHandler {
	return withBody(func(c *call, req followRequest) response {
		if _, found := personByID(req.UserID); !found || req.UserID == c.user.UserID {
			return refuse(-1, "用户不存在")
		}
		s.state.Following[c.user.UserID] = setMembership(s.state.Following[c.user.UserID], req.UserID, on && !s.faults.ForgetFollow)
		status := "none"
		if on {
			status = "follows"
		}
		return succeed(map[string]string{"fstatus": status})
	})
}

type userSearch struct {
	Request struct {
		Keyword string `json:"keyword"`
		Page    int    `json:"page"`
	} `json:"search_user_request"`
}

type foundUser struct {
	Account
	Index    int
	Followed bool
}

func (s *Site) searchUsers(c *call, req userSearch) response {
	if s.faults.Page == PageSearchCap {
		return refuseAtSearchCap()
	}
	var all []foundUser
	if req.Request.Keyword != EmptyKeyword {
		for i := range usersPerSearch {
			a := person(firstAuthor + i) // Only the first authorCount of these users have a profile.
			all = append(all, foundUser{Account: a, Index: i, Followed: s.follows(c.user, a)})
		}
	}
	users, more := pageAt(all, (req.Request.Page-1)*usersPageSize, usersPageSize)
	data := render("user search results", listPage[foundUser]{Items: users, HasMore: more})
	const successCode = 1000 // Other endpoints use 0.
	return response{body: envelope{Code: successCode, Success: true, Msg: "成功", Data: data}}
}
