package sandbox

import (
	"fmt"
	"net/http"
	"strconv"
)

// The made-up users are numbered; see [person]. Users 1 and 2 are the two accounts that can log in.
// The next authorCount users are the authors of the catalogue's notes.
const (
	firstAuthor = 3
	authorCount = 10

	sessionCookie = "web_session"
)

type Account struct {
	UserID, RedID, Nickname string
}

func person(n int) Account {
	account := Account{
		UserID:   fmt.Sprintf("6000%04x00000000%s", n, hexDigest(8, "person", n)),
		RedID:    strconv.Itoa(900000000 + n),
		Nickname: fmt.Sprint("示例用户", n),
	}
	if n == firstNamesake || n == firstNamesake+1 {
		account.Nickname = "同名用户"
	}
	return account
}

// authorAt returns author i of the catalogue, counting from 0. After the last author, it starts again with the first.
func authorAt(i int) Account { return person(firstAuthor + i%authorCount) }

// people returns the users who have a profile.
func people() (all []Account) {
	for n := 1; n < firstAuthor+authorCount; n++ {
		all = append(all, person(n))
	}
	first, second := Namesakes()
	return append(all, first, second)
}

func personByID(id string) (Account, bool) {
	for _, p := range people() {
		if p.UserID == id {
			return p, true
		}
	}
	return Account{}, false
}

// Account returns the account that logs in by default.
func (*Site) Account() Account { return person(1) }

// OtherAccount returns the second account that can log in.
func (*Site) OtherAccount() Account { return person(2) }

type session struct {
	Account Account
	Domain  string
	Ended   endReason
}

type endReason string

const (
	expired           endReason = "expired"
	loggedInElsewhere endReason = "displaced" // by a newer login to the same account
)

// NewSession logs an account in on xiaohongshu.com, but not on the creator site. It returns the cookies to give to a browser.
// As on the real site, the account's earlier login ends.
func (s *Site) NewSession(a Account) []*http.Cookie {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.openSession(a, mainland)
}

// ExpireSession ends every main-site login. Creator sessions stay valid.
func (s *Site) ExpireSession() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endSessions(expired, func(session) bool { return true })
	s.save()
}

// RevokeCreatorSession ends every creator session. Main-site logins stay valid.
func (s *Site) RevokeCreatorSession() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.state.CreatorSessions)
	s.save()
}

// LoggedIn reports whether the account has a live main-site login in any browser.
func (s *Site) LoggedIn(a Account) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, login := range s.state.Sessions {
		if login.Account == a && login.Ended == "" {
			return true
		}
	}
	return false
}

// openSession returns the cookies of a new login, web_session first.
func (s *Site) openSession(a Account, d deployment) []*http.Cookie {
	s.endSessions(loggedInElsewhere, func(old session) bool { return old.Account == a })
	secret := "0400" + randomHex(34)
	s.state.Sessions[secret] = session{Account: a, Domain: d.Domain}
	s.save()
	return []*http.Cookie{d.cookie(sessionCookie, secret), d.cookie("id_token", randomHex(48))}
}

func (s *Site) endSessions(why endReason, match func(session) bool) {
	for secret, old := range s.state.Sessions {
		if old.Ended == "" && match(old) {
			old.Ended = why
			s.state.Sessions[secret] = old
		}
	}
}

// cookie makes a cookie that lasts until the browser closes.
func (d deployment) cookie(name, value string) *http.Cookie {
	return &http.Cookie{Name: name, Value: value, Domain: "." + d.Domain, Path: "/", HttpOnly: true, Secure: true}
}

func (d deployment) guestCookie() *http.Cookie {
	return d.cookie(sessionCookie, "0300"+randomHex(34))
}

func (s *Site) logOut(c *call) response {
	delete(s.state.Sessions, c.cookie(sessionCookie))
	s.save()
	expiredToken := c.hosts.cookie("id_token", "")
	expiredToken.MaxAge = -1
	c.setCookies(c.hosts.guestCookie(), expiredToken)
	return succeed(nil)
}

func whoAmI(c *call) response {
	if c.isGuest() {
		return succeed(render("guest", c.cookie(sessionCookie)))
	}
	return succeed(render("me", c.user))
}
