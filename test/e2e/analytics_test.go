//go:build scenes

package e2e

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/sandbox"
)

// parseCSV parses a command's CSV output. Each row maps column names to values.
func parseCSV(t *testing.T, out output) []map[string]string {
	t.Helper()
	text, marked := strings.CutPrefix(out.stdout, "\ufeff")
	lines, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || !marked || out.exit != 0 || !strings.HasSuffix(text, "\r\n") {
		t.Fatalf("not a CSV for Excel (%v): %q\n%s", err, out.stdout, out.stderr)
	}
	rows := make([]map[string]string, len(lines)-1)
	for i, line := range lines[1:] {
		rows[i] = map[string]string{}
		for j, column := range lines[0] {
			rows[i][column] = line[j]
		}
	}
	return rows
}

func TestSceneWeeklyReview(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site := r.connect(), r.site
	const formula = `=HYPERLINK("http://example.com","咖啡")`
	newest := site.AddOwnNote(sandbox.Note{Title: formula, Views: 8})
	for day := range 10 {
		site.AddOwnNote(sandbox.Note{Title: "上旬", Views: 100, Time: time.Now().AddDate(0, 0, -10-day)})
	}
	// The table has the last thirty days.
	published := slices.DeleteFunc(site.OwnNotes(), func(n sandbox.Note) bool {
		return n.Status != sandbox.Published || time.Since(n.Time) > 29*24*time.Hour
	})
	slices.SortFunc(published, func(a, b sandbox.Note) int { return b.Time.Compare(a.Time) })
	older := published[1]
	var firstAccount, firstNotes result

	r.step("bad arguments never reach the site", func(t *testing.T) {
		c.call(analyticsTool, args{"report": "fans", "days": 14, "since_days": -1, "limit": -1}).
			fails("invalid_input", "report", "7 or 30", "since_days", "limit")
		equal(t, "exit code", r.run("analytics", "--csv", "--json").exit, 2)
		failed := r.run("analytics", "--csv", "--cursor", "x")
		failed.fails("invalid_input", "notes")
		equal(t, "exit code", failed.exit, 2)
		equal(t, "pages loaded", r.pageLoads(), 0)
	})

	r.step("all own notes, across pages", func(t *testing.T) {
		first := c.call("xhs_get_user_notes", nil).ok("count", 20, "hasMore", true)
		rest := c.call("xhs_get_user_notes", args{"cursor": first.get("nextCursor")}).ok("hasMore", false)
		equal(
			t,
			"distinct notes",
			countDistinct(slices.Concat(first.column("data", "id"), rest.column("data", "id"))),
			len(site.OwnNotes()),
		)
	})

	r.step("the first snapshot has statistics and no changes", func(t *testing.T) {
		firstAccount = c.call(analyticsTool, nil).
			ok("account.days", 7, "account.followers", 1280, "change", absent, "warnings", absent, "account.danmaku", absent)
		dates, views := firstAccount.column("daily", "date"), 0
		for _, text := range firstAccount.column("daily", "views") {
			n, _ := strconv.Atoi(text)
			views += n
		}
		firstAccount.is("account.views", views)
		equal(t, "seven days, oldest first", countDistinct(dates) == 7 && slices.IsSorted(dates), true)

		firstNotes = c.call(analyticsTool, args{"report": "notes", "limit": 15}).ok("count", 15, "hasMore", true, "change", absent,
			"notes.0.id", newest.ID, "notes.0.views", 8, "notes.0.likes", 0, "notes.0.impressions", absent, "notes.1.views", older.Views)
		rest := c.call(analyticsTool, args{"report": "notes", "cursor": firstNotes.get("nextCursor")}).
			ok("hasMore", false, "window.days", 30).
			warns("30 days")
		equal(
			t,
			"distinct notes",
			countDistinct(slices.Concat(firstNotes.column("notes", "id"), rest.column("notes", "id"))),
			len(published),
		)
		equal(t, "pages of the table", site.CountRequests("GET", noteTablePath), 3)
		for _, text := range []string{firstAccount.get("account.coverClickRate"), firstAccount.get("daily.0.coverClickRate"), firstNotes.get("notes.1.coverClickRate")} {
			if rate, _ := strconv.ParseFloat(text, 64); rate < 0.05 || rate > 0.2 {
				t.Errorf("the rate %s is not a fraction", text)
			}
		}
	})

	r.step("a later snapshot says what changed, and since when", func(*testing.T) {
		site.AddActivity(older.ID, sandbox.Activity{Views: 300, Likes: 12, Followers: 5})
		site.AddActivity(newest.ID, sandbox.Activity{Views: 100})
		c.call(analyticsTool, args{"days": "30"}).
			ok("account.days", 30, "account.followers", 1285, "change.since", firstAccount.get("account.readAt"),
				"change.followers", 5, "change.views", 400, "change.likes", 12, "change.shares", 0).
			has("daily.29")
		c.call(analyticsTool, args{"report": "notes", "limit": 2}).ok("change.since", firstNotes.get("notes.0.readAt"), "change.views", 400,
			"notes.1.change.views", 300, "notes.1.change.followersGained", 5, "notes.0.change.impressions", absent).
			has("notes.0.impressions")
	})

	r.step("the CSV compares with the snapshot closest to a week ago", func(t *testing.T) {
		out := r.run("analytics", "notes", "--limit", "5", "--since-days", "7", "--csv")
		rows := parseCSV(t, out)
		equal(t, "rows", len(rows), 5)
		equal(t, "a title that looks like a formula", rows[0]["title"], "'"+formula)
		equal(
			t,
			"the second row",
			fmt.Sprint(rows[1]["title"], " ", rows[1]["views"], " ", rows[1]["change.views"]),
			fmt.Sprint(older.Title, " ", older.Views+300, " ", 300),
		)
		contains(t, "standard error", out.stderr, "--cursor ")
	})

	r.step("an account without access is not told that its statistics are zero", func(*testing.T) {
		site.SetFaults(sandbox.Faults{NoDataAccess: true})
		for _, report := range []string{"account", "notes"} {
			c.call(analyticsTool, args{"report": report}).fails("refused", "次日可查看").is("context.reason", "no_data_access")
		}
	})

	r.step("the table has another pager, or none", func(*testing.T) {
		site.SetFaults(sandbox.Faults{Pager: sandbox.PagerNextOnly})
		c.call(analyticsTool, args{"report": "notes", "limit": 100}).ok("count", len(published), "hasMore", false)
		site.SetFaults(sandbox.Faults{Pager: sandbox.PagerMissing})
		c.call(analyticsTool, args{"report": "notes"}).ok("count", 10, "hasMore", true).warns("cut short")
	})

	r.step("another user, whose home page lacks the overview, starts afresh", func(*testing.T) {
		site.SetFaults(sandbox.Faults{BareHome: true})
		r.saveCookies(site.NewSession(site.OtherAccount()))
		c.call(analyticsTool, nil).ok("account.followers", 1280, "change", absent).has("account.views")
	})
}
