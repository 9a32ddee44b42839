//go:build scenes

package e2e

import (
	"testing"

	"xhs-mcp/internal/sandbox"
)

// The console's button and the login tool share this check.
func TestSceneCheckingALoginDoesWhatStatusDoes(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site := r.connect(), r.site
	c.call("xhs_auth_login", nil).ok("step", "done", "action", "none")

	for fault, kind := range map[sandbox.PageFault]string{sandbox.PageBanned: "refused", sandbox.PageRateLimited: "rate_limited"} {
		r.step(string(fault)+" pauses", func(*testing.T) {
			site.SetFaults(sandbox.Faults{Page: fault})
			c.call("xhs_auth_login", nil).fails(kind)
			site.SetFaults(sandbox.Faults{})
			c.call("xhs_auth_status", nil).ok("paused", true)
			r.runInTerminal("", "resume").ok()
		})
	}

	r.step("a login that another login replaced is recorded", func(*testing.T) {
		site.NewSession(site.Account())
		c.call("xhs_auth_login", nil).ok("step", "scan")
		// With no reads left, status answers from what was recorded.
		r.run("stop").ok()
		r.withEnv("XHS_BUDGETS=reads=0/d").run("status").ok("loggedIn", false).warns("not contacted")
	})
}

func TestSceneLeavingAChallengeIsNotPassingIt(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t).withWindow()
	c, site := r.connect(), r.site
	site.SetFaults(sandbox.Faults{Response: sandbox.ResponseVerify461, ResponsePath: "/search/notes"})
	c.call("xhs_search_note", args{"keyword": "咖啡"}).fails("verification_required")
	eventually(t, "the challenge shows", func() bool { return site.CountRequests("GET", "/captcha") == 1 })
	tab := r.attachToTab("/website-login/captcha")
	const leave = `location.href = new URLSearchParams(location.search).get("redirectPath")`
	showsChallenge := func(times int) {
		eventually(t, "the challenge has loaded", func() bool {
			return site.CountRequests("GET", "/captcha") == times && evaluate[bool](tab, t, `!!document.querySelector(".challenge-start")`)
		})
	}

	showsChallenge(1)
	evaluate[string](tab, t, leave)
	showsChallenge(2)
	c.call("xhs_auth_status", nil).ok("paused", true)

	site.SetFaults(sandbox.Faults{})
	evaluate[string](tab, t, leave)
	eventually(t, "the pause is lifted", func() bool { return c.call("xhs_auth_status", nil).get("paused") == "false" })
}
