package sandbox

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

// A call is a request, with what the site knows about the sender. Handlers that take a call run with Site.mu held.
type call struct {
	*http.Request
	responseHeader http.Header
	hosts          deployment
	user           Account   // zero for a guest
	loginEndReason endReason // set if the sender's login has ended
}

func (s *Site) newCall(w http.ResponseWriter, r *http.Request) *call {
	s.finishReviews()
	c := &call{Request: r, responseHeader: w.Header(), hosts: deploymentOf(r.Host)}
	if login := s.state.Sessions[c.cookie(sessionCookie)]; login.Domain == c.hosts.Domain {
		c.loginEndReason = login.Ended
		if c.loginEndReason == "" {
			c.user = login.Account
		}
	}
	return c
}

func (c *call) isGuest() bool { return c.user == Account{} }

func (c *call) param(name string) string { return c.URL.Query().Get(name) }

func (c *call) cookie(name string) string {
	if cookie, err := c.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

func (c *call) setCookies(cookies ...*http.Cookie) {
	for _, cookie := range cookies {
		c.responseHeader.Add("Set-Cookie", cookie.String())
	}
}

type response struct {
	status        int // 0 means 200
	body          any
	verifyHeaders bool // add the headers that announce a verification challenge
	delay         time.Duration
	drop          bool // reset the HTTP/2 stream instead of responding
}

type envelope struct {
	Code    int    `json:"code"`
	Success bool   `json:"success"`
	Msg     string `json:"msg,omitempty"`
	Data    any    `json:"data,omitempty"`
}

func succeed(data any) response {
	return response{body: envelope{Success: true, Msg: "成功", Data: data}}
}

func refuse(code int, msg string) response {
	return response{body: envelope{Code: code, Msg: msg, Data: struct{}{}}}
}

type apiHandler func(*call) response

// api turns h into an HTTP handler that checks the request's signature and applies [Faults].Response.
func (s *Site) api(h apiHandler) http.Handler {
	respond := func(w http.ResponseWriter, r *http.Request) response {
		s.mu.Lock()
		defer s.mu.Unlock()
		path, f := r.URL.Path, s.faults
		isSandboxPath, isQRLogin := strings.HasPrefix(path, sandboxPrefix), strings.Contains(path, "/qrcode/")
		exemptFromFault := isSandboxPath || (isQRLogin && f.ResponsePath == "")
		switch {
		case r.Header.Get("X-S") == "": // The real site's pages sign each request with this header.
			return ResponseUnsigned.response()
		case f.Response != "" && !exemptFromFault && strings.Contains(path, f.ResponsePath):
			return f.Response.response()
		}
		return h(s.newCall(w, r))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		out := respond(w, r)
		sleep(r.Context(), out.delay)
		if out.drop {
			panic(http.ErrAbortHandler)
		}
		if out.verifyHeaders {
			w.Header().Set("Verifytype", "124")
			w.Header().Set("Verifyuuid", randomHex(32))
		}
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		w.WriteHeader(cmp.Or(out.status, http.StatusOK))
		_ = json.NewEncoder(w).Encode(out.body) // fails only if the client has gone
	})
}

func withBody[T any](h func(*call, T) response) apiHandler {
	return func(c *call) response {
		var body T
		if err := json.NewDecoder(c.Body).Decode(&body); err != nil {
			return refuse(-1, "参数错误")
		}
		return h(c, body)
	}
}

func loggedInOnly(h apiHandler) apiHandler {
	return func(c *call) response {
		switch {
		case c.loginEndReason != "":
			return ResponseLoginExpired.response()
		case c.isGuest():
			return ResponseNotLoggedIn.response()
		}
		return h(c)
	}
}

// writeHandler wraps a handler that changes the site's state. It applies [Faults].Write and WriteDelay, and saves the changes.
// The refusal function is [refuse] or [refusePost], to match the format of h's responses.
func (s *Site) writeHandler(refusal func(code int, msg string) response, h apiHandler) apiHandler {
	return func(c *call) response {
		var out response
		switch s.faults.Write {
		case WriteRefused:
			out = refusal(-9999, "抱歉，技术升级中，暂时无法完成操作")
		case WriteBanned:
			out = refusal(-9136, "因违反社区规范禁止发笔记")
		case WriteDropRequest:
			out.drop = true
		default:
			out = h(c)
			out.drop = s.faults.Write == WriteDropResponse
			s.save()
		}
		out.delay = s.faults.WriteDelay
		return out
	}
}
