package notify

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func openService(t *testing.T, address string, server *httptest.Server) Service {
	t.Helper()
	s, err := ParseAddress(strings.Replace(address, "HOST", server.Listener.Addr().String(), 1))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEachServiceGetsTheTextAndTheLink(t *testing.T) {
	requests := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- r.URL.RequestURI() + " " + r.Header.Get("Click") + " " + string(body)
		_, _ = io.WriteString(w, `{"code":200}`)
	}))
	defer server.Close()
	for address, want := range map[string]string{
		"ntfy://HOST/topic?scheme=http":      "/topic https://c.example/ 等你\nhttps://c.example/",
		"bark://:key@HOST?scheme=http":       `"url": "https://c.example/"`,
		"generic+http://HOST/hook?a=1":       `/hook?a=1  {"message":"等你\nhttps://c.example/"}`,
		"generic://HOST/hook?disabletls=yes": `{"message":"等你`,
	} {
		if err := openService(t, address, server).Send(t.Context(), Message{"等你", "https://c.example/"}); err != nil {
			t.Errorf("%s: %v", address, err)
		} else if got := <-requests; !strings.Contains(got, want) {
			t.Errorf("%s got %q", address, got)
		}
	}
}

func TestNotificationsUseSystemProxy(t *testing.T) {
	service := httptest.NewServer(http.NotFoundHandler())
	defer service.Close()
	proxy := httptest.NewServer(
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"code":200}`) }),
	)
	defer proxy.Close()
	transport := client.Transport.(*http.Transport)
	original := transport.Proxy
	defer func() { transport.Proxy = original }()
	transport.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy.URL) }
	for _, address := range []string{"ntfy://HOST/topic?scheme=http", "bark://:key@HOST?scheme=http", "generic+http://HOST/hook"} {
		if err := openService(t, address, service).Send(t.Context(), Message{Text: "x"}); err != nil {
			t.Errorf("%s did not use the proxy: %v", address, err)
		}
	}
}

// originalDefaultClient is saved at start-up, in the same way as chromedp saves http.DefaultClient.
var originalDefaultClient = http.DefaultClient

func TestDefaultHTTPClientIsUnchanged(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	_ = openService(t, "generic+http://HOST/", server).Send(t.Context(), Message{Text: "x"})
	if http.DefaultClient != originalDefaultClient || originalDefaultClient.Timeout != 0 || originalDefaultClient.Transport != nil {
		t.Errorf("the default client changed to %+v", originalDefaultClient)
	}
}

func TestErrorsDoNotRevealAddress(t *testing.T) {
	for address, isValid := range map[string]bool{
		"lark://open.feishu.cn/s3cret": true, "wecom://s3cret": true, "https://example.com/s3cret": false, "s3cret": false,
		"https://oapi.dingtalk.com/robot/send?secret=s3cret": false, "http://oapi.dingtalk.com/robot/send?access_token=s3cret": false,
		"lark://open.feishu.cn": false, "https://api.day.app/": false, "wecom://s3cret?secret=1": false,
		"lark://s3cret.example/x": false, "ntfy://s3cret.example": false, "ntfy://x.example/t?s3cret=1": false, "ntfy://%s3cret": false,
	} {
		if _, err := ParseAddress(address); (err == nil) != isValid || err != nil && strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: %v", address, err)
		}
	}
	server := httptest.NewServer(http.NotFoundHandler())
	s := openService(t, "generic+http://HOST/s3cret", server)
	for _, want := range []string{"the service responded with HTTP status 404", "it could not be reached"} {
		if err := s.Send(t.Context(), Message{Text: "x"}); err == nil || err.Error() != "generic+http: "+want {
			t.Errorf("got %v, want %s", err, want)
		}
		server.Close()
	}
}

func TestSendToSlowServiceCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { cancel(); <-release }))
	defer server.Close()
	defer close(release)
	if err := openService(t, "generic+http://HOST/", server).Send(ctx, Message{Text: "x"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestErrorCodeWithHTTP200IsFailure(t *testing.T) {
	for reply, code := range map[string]string{
		`{"errcode":310000,"errmsg":"s3cret"}`: "310000", // DingTalk
		`{"errcode":-1,"errmsg":"busy"}`:       "-1",     // WeCom
		`{"code":19021,"msg":"s3cret"}`:        "19021",  // Feishu
		`{"StatusCode":9499}`:                  "9499",
		`{"code":903,"data":null}`:             "903", // PushPlus
		`{"code":"40001"}`:                     "40001",
		`{"errcode":0,"errmsg":"ok"}`:          "",
		`{"StatusCode":0,"code":0}`:            "",
		`{"code":200}`:                         "",
		`{"code":"ok"}`:                        "",
		`[1]`:                                  "",
		`ok`:                                   "",
		``:                                     "",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, reply) }))
		err := openService(t, "generic+http://HOST/s3cret", server).Send(t.Context(), Message{Text: "x"})
		if (err == nil) != (code == "") ||
			err != nil && err.Error() != "generic+http: the service refused the message with error code "+code {
			t.Errorf("%s gave %v", reply, err)
		}
		server.Close()
	}
}

func TestRedirectThatDropsTheMessageIsFailure(t *testing.T) {
	for _, test := range []struct {
		status int
		to     string
		isSent bool
	}{{301, "/new", false}, {302, "/old/", false}, {302, "/answer", true}, {303, "/answer", true}, {307, "/new", true}} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/old" {
				http.Redirect(w, r, test.to, test.status)
			}
		}))
		if err := openService(t, "generic+http://HOST/old", server).Send(t.Context(), Message{Text: "x"}); (err == nil) != test.isSent {
			t.Errorf("%+v gave %v", test, err)
		}
		server.Close()
	}
}

func TestWebhookOptionsAreApplied(t *testing.T) {
	requests := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		parts := []string{r.Method, r.URL.RequestURI(), r.Header.Get("X-Key"), r.Header.Get("Content-Type"), string(body)}
		requests <- strings.Join(parts, " ")
	}))
	defer server.Close()
	for options, want := range map[string]string{
		"method=PUT&@x-key=k&$token=t&messagekey=content": `PUT /hook k application/json {"content":"x","token":"t"}`,
		"template=": "POST /hook  text/plain x",
	} {
		if err := openService(t, "generic+http://HOST/hook?"+options, server).Send(t.Context(), Message{Text: "x"}); err != nil {
			t.Error(err)
		} else if got := <-requests; got != want {
			t.Errorf("%s sent %s", options, got)
		}
	}
}
