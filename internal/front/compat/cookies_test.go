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

func (s *testServer) saveCookies(content string) {
	if err := os.WriteFile(s.cookieFile, []byte(content), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func (s *testServer) search() string { return s.callTool("search_feeds", `{"keyword":"茶"}`) }

func (s *testServer) publish() string { return s.callTool("publish_content", `{`+postArgs+`}`) }

const rejected = `{"kind":"login_required","message":"expired"}`

func TestEachVersionOfTheCookieFileIsImportedOnce(t *testing.T) {
	s := newTestServer(t)
	s.saveCookies("another=site")
	s.search()
	expect(t, s.takeCalls(), "!/import")
	s.callTool("delete_cookies", `{}`)
	expect(t, string(must(os.ReadFile(s.cookieFile))), "another=site")

	for _, content := range []string{
		"web_session=1",
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("web_session=2")),
		`[{"name":"a1","domain":".xiaohongshu.com"},{"na`,
	} {
		s.saveCookies(content)
		s.search()
		expect(t, s.takeCalls(), "/import "+content+"\nxhs_search_note")
		s.search()
		expect(t, s.takeCalls(), "!/import")
	}
}

func TestRejectedCookieFileBlocksWritesWithOldLogin(t *testing.T) {
	s := newTestServer(t)
	s.setResults("xhs_auth_status", `{"success":true,"loggedIn":true}`)
	s.setResults(protocol.RouteImportCookies, rejected, `{"success":true}`)
	s.saveCookies("web_session=1")
	for range 2 {
		expect(t, s.search(), "!isError", "was not imported: expired")
		expect(t, s.publish(), "isError", "nothing was sent: expired", "!get_login_qrcode")
	}
	expect(t, s.takeCalls(), "!xhs_publish_content")
	s.saveCookies("web_session=2")
	expect(t, s.publish(), "内容发布成功")
}

func TestExpiredCookieFileDoesNotBlockNewLogin(t *testing.T) {
	s := newTestServer(t)
	s.setResults("xhs_auth_status", `{"success":true,"loggedIn":false}`)
	s.setResults(protocol.RouteImportCookies, rejected)
	s.saveCookies("web_session=1")
	expect(t, s.callTool("check_login_status", `{}`), "❌ 未登录", "was not imported: expired")
	expect(t, s.publish(), "内容发布成功")
}

func TestOnlyDefaultAccountImportsCookieFileInWorkingDir(t *testing.T) {
	t.Chdir(t.TempDir())
	s := &testServer{t: t, cookieFile: "cookies.json"}
	s.saveCookies("web_session=1")
	for setting, want := range map[string]string{
		"XHS_ACCOUNT=work": "!/import", "XHS_CDP_URL=auto": "!/import", "XHS_ACCOUNT=": "/import",
	} {
		c := loadConfig(t, setting)
		if err := c.CreateAccountDir(); err != nil {
			t.Fatal(err)
		}
		must(compat.WithCookieFile(s, c).Call(t.Context(), protocol.Request{Name: "xhs_search_note"}))
		expect(t, s.takeCalls(), want)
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
