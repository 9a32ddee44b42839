package cookies

import (
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/xhs"
)

func TestParseCookies(t *testing.T) {
	const session = `{"name":"web_session","value":"s","domain":".xiaohongshu.com","path":"/","expires":-1,"size":12,"partitionKey":{}}`
	const others = `{"name":"old","value":"x","domain":".xiaohongshu.com","expires":5.5},` +
		`{"name":"foreign","value":"x","domain":"notxiaohongshu.com"}`
	for file, want := range map[string]string{
		"[" + session + "," + others + "]":                   "",
		"\ufeff\r\n[" + session + "]\r\n":                    "",
		`{"version":2,"seed":1,"cookies":[` + session + `]}`: "",
		`{"web_session":"s"}`:                                "",
		"Cookie: web_session=s;\n":                           "",
		`[{"name":"web_session","value":"s","domain":".xiaohongshu.com","expirationDate":9e9,"sameSite":"no_restriction"}]`: "",

		`{"a1":"x","webId":"y"}`:     "web_session is missing",
		`{"version":2,"cookies":[]}`: "not logged in",
		``:                           "no cookies",
		`[{"name":`:                  "not a JSON list",
		`hello there`:                "not in a supported format",
		`[{"name":"web_session","value":"s","domain":".xiaohongshu.com","expires":5}]`: "has expired",
		`[{"name":"web_session","value":"s","domain":".example.com"}]`:                 "web_session is missing",
	} {
		cookies, err := Parse([]byte(file), xhs.Xiaohongshu, time.Unix(1000, 0))
		switch {
		case want != "" && (err == nil || !strings.Contains(err.Error(), want)):
			t.Errorf("%s: got %v, want an error with %q", file, err, want)
		case want == "" && (len(cookies) != 1 || cookies[0].Value != "s" ||
			cookies[0].Domain != ".xiaohongshu.com" || cookies[0].SameSite != ""):
			t.Errorf("%s: got %+v, %v", file, cookies, err)
		}
	}
}

func TestLoginSiteComesFromCookieDomain(t *testing.T) {
	cookies, _ := Parse([]byte(`[{"name":"web_session","value":"s","domain":".rednote.com"}]`), xhs.Xiaohongshu, time.Now())
	if got, _ := LoginSite(cookies, xhs.Xiaohongshu); got != xhs.RedNote {
		t.Errorf("the login is for %q", got)
	}
}

func FuzzCookieFile(f *testing.F) {
	f.Add([]byte(`[{"name":"web_session","value":"a","domain":".xiaohongshu.com","expirationDate":4e9,"sameSite":"lax"}]`))
	f.Add([]byte("#HttpOnly_.xiaohongshu.com\tTRUE\t/\tTRUE\t0\tweb_session\ta\n"))
	f.Add([]byte("Cookie: a1=b; web_session=a"))
	f.Fuzz(func(t *testing.T, data []byte) {
		site, _ := xhs.SiteOf("www.xiaohongshu.com")
		cookies, _ := Parse(data, site, time.Unix(1_800_000_000, 0))
		for _, c := range cookies {
			if _, isKnownSite := xhs.SiteOf(c.Domain); !isKnownSite || c.Name == "" {
				t.Errorf("kept %+v", c)
			}
		}
	})
}

func TestEveryFileFormatGivesSameCookies(t *testing.T) {
	const header = "a1=x%7B; web_session=s"
	for _, file := range []string{
		header, `"` + header + `"`, "COOKIES='" + header + "'", "XHS_COOKIE=" + header, "OTHER=1\nexport XHS_COOKIE=\"" + header + "\"\n",
		"我的 cookie\n\nCOOKIE：" + header, "GET / HTTP/1.1\nHost: a\ncookie: " + header + "\nAccept: */*", `a1="x%7B"; web_session="s"`,
		"# saved\na1=x%7B\n\nweb_session=s", "a1: x%7B\nweb_session: s", "a1=x%7B;\nweb_session=s;", "a1=x%7B\nweb_session=s;",
		"\"a1=x%7B\nweb_session=s\"", "'a1: x%7B\nweb_session: s'",
		"Host: a\nCookie: a1=x%7B;\nweb_session=s", "'a1=x%7B;\nweb_session=s'", "Sam's login\na1=x%7B\nweb_session=s",
		"curl 'https://www.xiaohongshu.com/?a=b' \\\n  -H 'accept: */*' \\\n  -b '" + header + "' \\\n  -H 'x-s: c=d'",
		"curl 'https://www.xiaohongshu.com/?a=b' -H 'Cookie: " + header + "' -H 'TE: trailers'",
		"curl ^\"https://www.xiaohongshu.com/^\" ^\n  -b ^\"a1=x^%^7B; web_session=s^\" ^\n  -H ^\"a: b^\"",
		"# Netscape HTTP Cookie File\n\n.xiaohongshu.com\tTRUE\t/\tFALSE\t0\ta1\tx%7B\n#HttpOnly_.xiaohongshu.com\tTRUE\t/\tTRUE\t9000\tweb_session\ts\n" +
			".example.com\tTRUE\t/\tFALSE\t0\tb\tc",
		"Name\tValue\tDomain\na1\tx%7B\t.xiaohongshu.com\t/\t2030-01-01T00:00:00.000Z\t4\t\t\nweb_session\ts\t.xiaohongshu.com\t/\tSession\t4\t✓\t✓",
		"Exported\t2027-01-01\nDomain\tExpires / Max-Age\tValue\tName\n.xiaohongshu.com\tSession\tx%7B\ta1\n.xiaohongshu.com\t2030/1/1 8:00\ts\tweb_session\nTotal\t\t2\t2",
		"Name,Value\na1,x%7B\nweb_session,s", "Value;Name;Path\nx%7B;a1;\n\"s\";web_session;/",
		"a1\tx%7B\nweb_session\ts\nTotal\t2", "值\t名称\nx%7B\ta1\ns\tweb_session\n合计\t2",
		`{"a1":"x%7B","web_session":"s","saved_at":"2027-01-01 10:00","n":3,"more":{"a":1}}`,
		`{"cookies":{"a1":"x%7B","web_session":"s"},"who":"me"}`,
		"我的登录\t\t\n\"a1\"\t\"x%7B\"\n web_session \t s ", "a1=x%7B;\u00a0web_session=s",
		`{"cookie":"` + header + `"}`, `{"data":{"Cookie":"` + header + `"}}`,
		"我的登录\n" + `[{"Name":"a1","Value":"x%7B","expiry":1900000000000},{"name":"web_session","value":"s","expires":"2030-01-01T00:00:00Z"}]`,
	} {
		for _, saved := range []string{file, "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n") + "\r\n\r\n"} {
			cookies, err := Parse([]byte(saved), xhs.Xiaohongshu, time.Unix(1000, 0))
			var pairs []string
			for _, c := range cookies {
				pairs = append(pairs, c.Name+"="+c.Value)
			}
			if got := strings.Join(pairs, "; "); got != header {
				t.Errorf("%q gave %q, %v", saved, got, err)
			}
		}
	}
	if _, err := Parse([]byte(header+"\na1=y; web_session=t"), xhs.Xiaohongshu, time.Now()); err == nil {
		t.Error("a file with two logins was accepted")
	}
}

func TestListWithOneCookiePerLineKeepsEveryCookie(t *testing.T) {
	for _, file := range []string{"a1=x\nlast_web_session=old\nweb_session=s", "a1=x\nb=2;\nweb_session=s", "a1=x\nweb_session=s;\nb=2"} {
		if cookies, err := Parse([]byte(file), xhs.Xiaohongshu, time.Now()); len(cookies) != 3 {
			t.Errorf("%q gave %v, %v", file, cookies, err)
		}
	}
}

func TestExpiryIsParsedOrRejected(t *testing.T) {
	const expiry = 1893456000
	row := func(name, domain, expires string) string { return name + "\ts\t" + domain + "\t/\t" + expires + "\n" }
	for written, want := range map[string]float64{
		"1893456000": expiry, "1893456000000": expiry, "1,893,456,000": expiry,
		"2030-01-01T00:00:00.000Z": expiry, "Tue, 01 Jan 2030 00:00:00 GMT": expiry,
		"2030/1/1 8:00": expiry, "253402300799": 253402300799, "Session": 0, "会话": 0, "": 0,
	} {
		file := row(SessionCookieName, ".xiaohongshu.com", written) + row("foreign", ".example.com", "soon")
		if cookies, err := Parse([]byte(file), xhs.Xiaohongshu, time.Unix(1000, 0)); len(cookies) != 1 || cookies[0].Expires != want {
			t.Errorf("%q gave %+v, %v", written, cookies, err)
		}
	}
	for _, written := range []string{"01/02/2030", "soon", "NaN", "13537929600000000"} {
		for _, file := range []string{
			row(SessionCookieName, ".xiaohongshu.com", written), `[{"name":"web_session","value":"s","expires":"` + written + `"}]`,
		} {
			if _, err := Parse([]byte(file), xhs.Xiaohongshu, time.Unix(1000, 0)); err == nil || !strings.Contains(err.Error(), written) {
				t.Errorf("%q gave %v, want an error that quotes the expiry", file, err)
			}
		}
	}
}
