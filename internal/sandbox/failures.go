package sandbox

import (
	"net/http"
	"net/url"
	"strings"
)

// ChallengeWord is the answer to the challenge page. Click button.challenge-start, type the word, and press Enter or
// button.challenge-submit. That clears [PageChallenge] and the ResponseVerify faults.
// The page then goes to the URL in its redirectPath parameter.
const ChallengeWord = "sandbox"

type notice struct{ Class, Heading, Detail string }

func (s *Site) noticePage(c *call, class, heading, detail string) page {
	p := s.mainPage(c, "notice", "小红书")
	p.Notice = &notice{Class: class, Heading: heading, Detail: detail}
	return p.page()
}

func (s *Site) pageFault(c *call) PageFault {
	if s.faults.RefuseHeadless && strings.Contains(c.UserAgent(), "Headless") {
		return PageAddressRefused
	}
	if strings.HasPrefix(c.URL.Path, s.faults.PagePath) {
		return s.faults.Page
	}
	return ""
}

// withPageFaults lets a page fault replace h's response. Faults for one kind of page, such as [PageDeleted], are left to h.
func (s *Site) withPageFaults(h pageHandler) pageHandler {
	return func(c *call) page {
		switch fault := s.pageFault(c); fault {
		case PageLoginWall:
			return redirect("/login?" + c.redirectPathQuery().Encode())
		case PageMalformedLink, PageRateLimited, PageAddressRefused:
			return errorRedirect(c, fault)
		case PageChallenge:
			return redirect("/website-login/captcha?" + c.redirectPathQuery().Encode() +
				"&verifyUuid=" + randomHex(32) + "&verifyType=124&verifyBiz=461")
		case PageNotFound:
			return s.notFoundPage(c)
		case PageHTTP429:
			return page{template: "plain.html", data: notice{Heading: "Too Many Requests"}, status: http.StatusTooManyRequests}
		case PageBlank:
			return page{template: "plain.html", data: notice{Heading: "小红书"}}
		}
		return h(c)
	}
}

func (c *call) redirectPathQuery() url.Values {
	return url.Values{"redirectPath": {"https://" + c.Host + c.URL.RequestURI()}}
}

func errorRedirect(c *call, fault PageFault) page {
	return redirect("/website-login/error?" + c.redirectPathQuery().Encode() + "&" + string(render("error page "+string(fault), nil)))
}

func securityErrorPage(c *call) page {
	return page{template: "plain.html", data: notice{Heading: "安全限制", Detail: c.param("error_msg")}}
}

// badTokenRedirect is the first of two redirects. Its target is served by [unavailableRedirect], which leads to [Site.notFoundPage].
func badTokenRedirect() page { return redirect("/404/sec_" + randomHex(8)) }

func unavailableRedirect(c *call) page {
	return redirect("/404?source=" + c.URL.EscapedPath() + "&error_code=300031&error_msg=" + url.QueryEscape("当前笔记暂时无法浏览"))
}

func (s *Site) notFoundPage(c *call) page {
	if msg := c.param("error_msg"); msg != "" {
		return s.noticePage(c, "access-limit-container", msg, "")
	}
	p := s.noticePage(c, "not-found-wrapper", "你访问的页面不见了", "")
	p.status = http.StatusNotFound
	return p
}

// loginPage is the login wall. It shows the login dialog even to a user who is logged in,
// because [PageLoginWall] redirects such users here too.
func (s *Site) loginPage(c *call) page {
	c.user = Account{}
	return s.noticePage(c, "login-page", "登录后继续", "")
}

func challengePage(*call) page { return page{template: "challenge.html", data: ChallengeWord} }

func (s *Site) passChallenge(_ *call, req typedAnswer) response {
	if strings.TrimSpace(req.Answer) != ChallengeWord {
		return refuse(-1, "验证失败，请重试")
	}
	if s.faults.Page == PageChallenge {
		s.faults.Page = ""
	}
	switch s.faults.Response {
	case ResponseVerify461, ResponseVerify471, ResponseVerifyBare:
		s.faults.Response = ""
	}
	return succeed(nil)
}
