package sandbox

import (
	"net/http"
	"net/url"
	"strings"
)

const creatorCookie = "galaxy_creator_session_id"

type SignInStep string

// Sign-in steps. [Site.PassSignIn] completes any of them.
// On the page, the terms can also be accepted with their button, and the SMS step accepts [SMSCode].
const (
	SignInTerms SignInStep = "terms"
	SignInQR    SignInStep = "qr"
	SignInSMS   SignInStep = "sms"
)

// PassSignIn completes the step that [Faults].SignInAsks or TermsOnForm requires of the user.
func (s *Site) PassSignIn() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults.SignInAsks, s.faults.TermsOnForm = "", false
}

// pendingTerms tells the publish form whether to keep showing the dialog of [Faults].TermsOnForm.
func (s *Site) pendingTerms(*call) response { return succeed(s.faults.TermsOnForm) }

// refuseShopRights returns 401, as the site's shop API does for an account whose shop has closed.
func (s *Site) refuseShopRights(c *call) response {
	s.shopRefusalCount++
	return unauthorized(c)
}

// creatorAccount returns the account whose creator session the call carries, if any.
func (s *Site) creatorAccount(c *call) (Account, bool) {
	login, ok := s.state.CreatorSessions[c.cookie(creatorCookie)]
	if !ok { // With [Quirks].NoCreatorCookie, the session is stored under the main site's cookie.
		login = s.state.CreatorSessions[c.cookie(sessionCookie)]
	}
	return login.Account, login.Domain == c.hosts.Domain
}

// creatorUserFor returns the user whom the creator site shows for an account's session.
func (s *Site) creatorUserFor(a Account) Account {
	if s.faults.CreatorIsOther {
		return s.OtherAccount()
	}
	return a
}

func unauthorized(*call) response {
	r := refuse(-100, "无登录信息")
	r.status = http.StatusUnauthorized
	return r
}

func (s *Site) creatorsOnly(h apiHandler) apiHandler {
	return func(c *call) response {
		account, ok := s.creatorAccount(c)
		if !ok {
			return unauthorized(c)
		}
		c.user = s.creatorUserFor(account)
		return h(c)
	}
}

// creatorInfo returns the creator site's user. Like older builds of the site, it also accepts a main-site login without a creator cookie.
// So a browser without that cookie seems to be signed in until its first upload is refused.
func (s *Site) creatorInfo(c *call) response {
	account, ok := s.creatorAccount(c)
	if !ok && c.cookie(creatorCookie) == "" && !s.faults.SignInOnlyAtRoot {
		account, ok = c.user, !c.isGuest()
	}
	if !ok {
		return unauthorized(c)
	}
	return succeed(render("creator user", s.creatorUserFor(account)))
}

// creatorLoginPage serves the login form, at /login and at the root. The page's script signs in only if config.Next is set.
func (s *Site) creatorLoginPage(c *call) page {
	config := s.pageConfig(c)
	atRoot := c.URL.Path == "/" && c.param("source") == "official"
	if atRoot || !s.faults.SignInOnlyAtRoot {
		config.Next, _ = url.PathUnescape(c.param("lastUrl")) // The parameter is encoded twice.
		if !strings.HasPrefix(config.Next, "/") {
			config.Next = "/new/home"
		}
	}
	// With [Faults].ShopBounces, the publish form comes here although its session is still valid. Redirect it straight back.
	if _, signedIn := s.creatorAccount(c); signedIn && s.faults.ShopBounces > 0 && config.Next != "" {
		return redirect(config.Next)
	}
	return newCreatorPage("login", config)
}

type ticketRequest struct {
	Agreed bool   `json:"agreed"`
	Code   string `json:"code"`
}

// serviceTicket exchanges a main-site login for a creator session. An existing creator session is kept, even another account's.
func (s *Site) serviceTicket(c *call, req ticketRequest) response {
	if _, signedIn := s.creatorAccount(c); signedIn {
		return succeed(nil)
	}
	if c.isGuest() || s.faults.RefuseSSO {
		return refuse(-1, "请登录")
	}
	acceptedTerms := s.faults.SignInAsks == SignInTerms && req.Agreed
	passedSMS := s.faults.SignInAsks == SignInSMS && req.Code == SMSCode
	if acceptedTerms || passedSMS {
		s.faults.SignInAsks = ""
	}
	if s.faults.SignInAsks != "" {
		return succeed(map[string]SignInStep{"sandbox_asks": s.faults.SignInAsks})
	}
	secret := c.cookie(sessionCookie)
	if !s.faults.NoCreatorCookie {
		secret = randomHex(40)
		c.setCookies(
			c.hosts.cookie(creatorCookie, secret),
			c.hosts.cookie("access-token-"+c.hosts.Creator, randomHex(40)),
			c.hosts.cookie("x-user-id-"+c.hosts.Creator, c.user.UserID),
			c.hosts.cookie("customer-sso-sid", randomHex(32)),
		)
	}
	s.state.CreatorSessions[secret] = session{Account: c.user, Domain: c.hosts.Domain}
	s.save()
	return succeed(nil)
}
