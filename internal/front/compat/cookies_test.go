package compat_test

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/front/compat"
)

func (f *front) saveCookies(content string) {
	if err := os.WriteFile(f.cookie, []byte(content), 0o600); err != nil {
		f.t.Fatal(err)
	}
}

func (f *front) search() string { return f.tool("search_feeds", `{"keyword":"茶"}`) }

func (f *front) publish() string { return f.tool("publish_content", `{`+post+`}`) }

const rejected = `{"kind":"login_required","message":"expired"}`

func TestEachVersionOfTheCookieFileIsImportedOnce(t *testing.T) {
	f := newFront(t)
	f.saveCookies("another=site")
	f.search()
	expect(t, f.called(), "!/import")
	f.tool("delete_cookies", `{}`)
	expect(t, string(must(os.ReadFile(f.cookie))), "another=site")

	for _, content := range []string{
		"web_session=1",
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("web_session=2")),
		`[{"name":"a1","domain":".xiaohongshu.com"},{"na`,
	} {
		f.saveCookies(content)
		f.search()
		expect(t, f.called(), "/import "+content+"\nxhs_search_note")
		f.search()
		expect(t, f.called(), "!/import")
	}
}

func TestNothingIsWrittenAsTheLoginThatARejectedFileWasToReplace(t *testing.T) {
	f := newFront(t)
	f.answers("xhs_auth_status", `{"success":true,"loggedIn":true}`)
	f.answers(protocol.RouteImportCookies, rejected, `{"success":true}`)
	f.saveCookies("web_session=1")
	for range 2 {
		expect(t, f.search(), "!isError", "was not imported: expired")
		expect(t, f.publish(), "isError", "nothing was sent: expired", "!get_login_qrcode")
	}
	expect(t, f.called(), "!xhs_publish_content")
	f.saveCookies("web_session=2")
	expect(t, f.publish(), "内容发布成功")
}

func TestAnExpiredFileDoesNotBlockANewLogin(t *testing.T) {
	f := newFront(t)
	f.answers("xhs_auth_status", `{"success":true,"loggedIn":false}`)
	f.answers(protocol.RouteImportCookies, rejected)
	f.saveCookies("web_session=1")
	expect(t, f.tool("check_login_status", `{}`), "❌ 未登录", "was not imported: expired")
	expect(t, f.publish(), "内容发布成功")
}

func TestOnlyTheDefaultAccountTakesTheFileInTheFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	f := &front{t: t, cookie: "cookies.json"}
	f.saveCookies("web_session=1")
	for setting, want := range map[string]string{"XHS_ACCOUNT=work": "!/import", "XHS_CDP_URL=auto": "!/import", "XHS_ACCOUNT=": "/import"} {
		c := loadConfig(t, setting)
		if err := c.CreateAccountDir(); err != nil {
			t.Fatal(err)
		}
		must(compat.WithCookieFile(f, c).Call(t.Context(), protocol.Request{Name: "xhs_search_note"}))
		expect(t, f.called(), want)
	}
}

func TestTwoCookieFilesCannotShareAnAccount(t *testing.T) {
	home := t.TempDir()
	claim := func(account, file string) (func(), error) {
		return compat.ClaimAccount(loadConfig(t, "XHS_HOME="+home, "XHS_ACCOUNT="+account, "COOKIES_PATH="+file))
	}
	release := must(claim("", "a.json"))
	must(claim("", "a.json"))()
	must(claim("work", "b.json"))()
	_, err := claim("", "b.json")
	expect(t, fmt.Sprint(err), "a different cookie file")
	release()
	must(claim("", "b.json"))()
}

func TestServersWithOneCookieFileCanStartTogether(t *testing.T) {
	home := t.TempDir()
	must(compat.ClaimAccount(loadConfig(t, "XHS_HOME="+home, "COOKIES_PATH=earlier.json")))()
	c := loadConfig(t, "XHS_HOME="+home, "COOKIES_PATH=a.json")
	var servers sync.WaitGroup
	for range 8 {
		servers.Go(func() {
			for range 200 {
				release, err := compat.ClaimAccount(c)
				if err != nil {
					t.Error(err)
					return
				}
				release()
			}
		})
	}
	servers.Wait()
}
