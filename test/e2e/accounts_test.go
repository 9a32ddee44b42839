//go:build scenes

package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSceneTwoAccounts(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	first, second := r.site.Account(), r.site.OtherAccount()
	side := r.withEnv("XHS_ACCOUNT=side")
	defer side.run("stop")
	settings := "[cards]\nauthor = '大号的签名'\n[accounts.default]\nread_only = true\n"
	check(t, os.WriteFile(filepath.Join(r.home, "config.toml"), []byte(settings), 0o600))

	r.step("only some commands create an account", func(t *testing.T) {
		for _, command := range []string{"status", "doctor", "calendar", "stop"} {
			refused := side.run(command)
			equal(t, command+"'s exit code", refused.exit, 2)
			contains(t, "the error", refused.stderr, `no account "side"`, "default")
		}
		r.run("status").ok()
		side.run("import-cookies", r.writeFile("side.json", cookieFile(r.site.NewSession(second)))).ok()
		r.run("accounts").ok("accounts.0.name", "default", "accounts.0.nickname", first.Nickname, "accounts.0.loggedIn", true,
			"accounts.1.name", "side", "accounts.1.nickname", second.Nickname)
	})

	mainServer, sideServer := r.connect(), side.connect()
	post := args{"title": "小号的第一篇", "markdown": "# 小号的第一篇\n\n只属于小号的正文。"}

	r.step("each server names its account, and acts for no other", func(t *testing.T) {
		handshake := sideServer.session.InitializeResult()
		contains(t, "the title", handshake.ServerInfo.Title, "side", second.Nickname)
		contains(t, "the instructions", handshake.Instructions, "side", second.Nickname)
		mainServer.call("xhs_auth_status", args{"account": "side"}).fails("invalid_input", "only for the account default")
		if _, isOffered := mainServer.outputSchemas["xhs_publish_content"]; isOffered {
			t.Error("the read-only account offers publishing")
		}
		r.run("publish", "--title", "题", "--markdown", "正文").fails("not_allowed").is("account.nickname", first.Nickname)
	})

	r.step("a post from the second account contains nothing from the main account", func(t *testing.T) {
		cardsOf := func(c *client, more args) []byte {
			more["markdown"] = post["markdown"]
			deck := c.call("xhs_render_cards", more).ok("count", 2)
			return bytes.Join(readFiles(t, []string{deck.get("paths.0"), deck.get("paths.1")}), nil)
		}
		signed := cardsOf(mainServer, args{})
		if bytes.Equal(cardsOf(sideServer, args{}), signed) || !bytes.Equal(cardsOf(sideServer, args{"author": "大号的签名"}), signed) {
			t.Error("the cards of the two accounts should differ in their signature, and in nothing else")
		}
		posted := sideServer.callAndWait("xhs_publish_content", post).ok("account.name", "side", "account.nickname", second.Nickname)
		for _, other := range []string{"大号的签名", first.Nickname, first.UserID, "default"} {
			if strings.Contains(posted.text, other) {
				t.Errorf("the result holds %s: %s", other, posted.text)
			}
		}
		equal(t, "the author", r.onlyPost("小号的第一篇").Author, second)
	})
}

func TestSceneMovingToANewComputer(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	post := []string{"publish", "--title", "搬家前的笔记", "--markdown", "# 搬家前的笔记\n\n正文。"}
	posted := r.run(post...).ok()
	photo := r.writeFile("photo.png", testPNG(1))
	draftID := r.run("draft", "save", "--title", "搬家后再发", "--content", "正文", "--media-paths", photo).ok().get("draftId")
	check(t, os.Remove(photo))
	r.run("note-detail", r.run("search", "--keyword", "咖啡").ok().get("feeds.0.id")).ok()
	r.run("analytics", "notes").ok()
	r.run("inbox").ok()
	r.run("export", "account.zip").ok("account.nickname", r.site.Account().Nickname)

	moved := r.withEnv("XHS_HOME=" + r.path("another computer/数据"))
	defer moved.run("stop")
	moved.run("import", "account.zip").ok()
	moved.run("accounts").ok("accounts.0.loggedIn", false)
	for _, command := range [][]string{{"draft", "list"}, {"library", "search", "咖啡"}, {"calendar"}, {"analytics", "insights"}} {
		equal(t, strings.Join(command, " "), moved.run(command...).ok().text, r.run(command...).ok().text)
	}
	moved.run("status").ok("loggedIn", false)
	moved.run("import", "account.zip").fails("not_allowed", "already has data")

	moved.run("import-cookies", r.writeFile("login.json", cookieFile(r.site.NewSession(r.site.Account())))).ok()
	moved.run(post...).ok("repeated", true, "jobId", posted.get("jobId"))
	moved.run("publish", "--draft-id", draftID).ok()
	r.onlyPost("搬家前的笔记")
	r.onlyPost("搬家后再发")
}
