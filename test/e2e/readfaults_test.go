//go:build faults

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/sandbox"
)

func TestFaultEachReadFailureHasItsOwnReason(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t, "XHS_BROWSER_TIMEOUT=5000")
	c, site, note := r.connect(), r.site, r.site.Samples().Image
	search := func() result { return c.call("xhs_search_note", args{"keyword": "咖啡"}) }
	searchUsers := func() result { return c.call("xhs_search_users", args{"keyword": "咖啡"}) }
	open := func() result {
		return c.call("xhs_get_note_detail", args{"feed_id": note.ID, "xsec_token": note.Token})
	}
	page := func(fault sandbox.PageFault) sandbox.Faults { return sandbox.Faults{Page: fault} }
	reply := func(fault sandbox.ResponseFault) sandbox.Faults {
		return sandbox.Faults{Response: fault, ResponsePath: "/search/notes"}
	}

	// The first pause of each kind is tried with every tool, and later pauses with a search only.
	triedEveryTool := map[string]bool{}
	for _, test := range []struct {
		faults       sandbox.Faults
		call         func() result
		kind, reason string
	}{
		{page(sandbox.PageLoginWall), search, "login_required", "logged_out"},
		{page(sandbox.PageUnavailable), open, "not_found", "unopenable"},
		{page(sandbox.PageMalformedLink), open, "not_found", "malformed_link"},
		{page(sandbox.PageRateLimited), open, "rate_limited", "too_frequent"},
		{page(sandbox.PageHTTP429), search, "rate_limited", "too_frequent"},
		{page(sandbox.PageAddressRefused), search, "refused", "address_blocked"},
		{page(sandbox.PageChallenge), search, "verification_required", "challenge"},
		{page(sandbox.PageAppOnly), open, "not_found", "app_only"},
		{page(sandbox.PageDeleted), open, "not_found", "gone"},
		{page(sandbox.PagePrivate), open, "not_found", "gone"},
		{page(sandbox.PageNotFound), open, "not_found", "gone"},
		{page(sandbox.PageSearchCap), search, "rate_limited", "search_cap"},
		{page(sandbox.PageSearchCap), searchUsers, "rate_limited", "search_cap"},
		{page(sandbox.PageBanned), search, "refused", "banned"},
		{reply(sandbox.ResponseVerify471), search, "verification_required", "challenge"},
		{reply(sandbox.ResponseVerifyBare), search, "verification_required", "challenge"},
		{reply(sandbox.ResponseLoginExpired), search, "login_required", "expired"},
		{reply(sandbox.ResponseRestricted), search, "refused", "restricted"},
		{reply(sandbox.ResponseAccountAbnormal), search, "refused", "account_risk"},
		{reply(sandbox.ResponseRateLimited), search, "rate_limited", "too_frequent"},
		{reply(sandbox.ResponseBrowserRejected), search, "refused", "browser_rejected"},
		{reply(sandbox.ResponseEmptyData), search, "login_required", "empty_reply"},
		{sandbox.Faults{Delay: map[string]time.Duration{"/search/notes": 8 * time.Second}}, search, "unavailable", "timeout"},
	} {
		r.step(string(test.faults.Page)+string(test.faults.Response)+" is "+test.reason, func(*testing.T) {
			site.SetFaults(test.faults)
			test.call().fails(test.kind).is("context.reason", test.reason)
			site.SetFaults(sandbox.Faults{})
			if test.kind != "refused" && test.kind != "rate_limited" && test.kind != "verification_required" {
				return
			}
			if !triedEveryTool[test.kind] {
				triedEveryTool[test.kind] = true
				r.expectPause(c)
				return
			}
			search().fails("not_allowed", "paused")
			r.runInTerminal("", "resume").ok()
		})
	}

	r.step("a wrong token", func(*testing.T) {
		c.call("xhs_get_note_detail", args{"feed_id": note.ID, "xsec_token": site.Samples().Video.Token}).
			fails("not_found").is("context.siteCode", 300031, "context.feedId", note.ID, "error", "FeedError")
	})

	r.step("an unexpected page leaves private evidence without tokens", func(t *testing.T) {
		site.SetFaults(page(sandbox.PageBlank))
		failure := open()
		dir := failure.get("context.evidence")
		failure.fails("site_changed", "opening the note", dir).is("context.step", "opening the note")
		for _, name := range []string{"screenshot.jpg", "page.txt"} {
			info, err := os.Stat(filepath.Join(dir, name))
			check(t, err)
			equal(t, "mode of "+name, info.Mode().Perm(), 0o600)
		}
		if outline, _ := os.ReadFile(filepath.Join(dir, "page.txt")); strings.Contains(string(outline), note.Token[:20]) {
			t.Error("the evidence holds the note's token")
		}
	})

	r.step("a logged-out page is recognised even if its scripts never load", func(*testing.T) {
		site.ExpireSession()
		site.SetFaults(sandbox.Faults{Delay: map[string]time.Duration{"/shell.js": time.Minute}})
		search().fails("login_required").is("context.reason", "logged_out")
	})
}
