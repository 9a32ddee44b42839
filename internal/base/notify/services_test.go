package notify

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"
)

// receivedRequest is a request to a fake service. Its body has the JSON keys of every service.
type receivedRequest struct {
	*http.Request
	raw  string
	body struct {
		MsgType                                   string
		FeishuType                                string `json:"msg_type"`
		DeviceKey                                 string `json:"device_key"`
		Text                                      struct{ Content string }
		Content                                   json.RawMessage
		Timestamp, Sign, Body, Token, Desp, Title string
	}
}

func signedWith(key, message, signature string) bool {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(message))
	return signature == base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func isRecent(timestamp string, unit time.Duration) bool {
	n, _ := strconv.ParseInt(timestamp, 10, 64)
	return time.Since(time.Unix(0, n*int64(unit))).Abs() < time.Hour
}

// fakeServices follow each service's documented API. Each fake accepts only the text 等你 with the credential "good".
var fakeServices = []struct {
	// addresses have KEY in place of the credential.
	addresses     []string
	accepts       func(receivedRequest) bool
	success       string
	refusalStatus int
	refusal       string
	refusalCode   string
}{
	{
		[]string{"https://oapi.dingtalk.com/robot/send?access_token=t&secret=KEY"},
		func(r receivedRequest) bool {
			q := r.URL.Query()
			return r.Host+r.URL.Path == "oapi.dingtalk.com/robot/send" && q.Get("access_token") == "t" && !q.Has("secret") &&
				isRecent(q.Get("timestamp"), time.Millisecond) && signedWith("good", q.Get("timestamp")+"\ngood", q.Get("sign")) &&
				r.body.MsgType == "text" && r.body.Text.Content == "等你"
		},
		`{"errcode":0,"errmsg":"ok"}`, 200, `{"errcode":310000,"errmsg":"sign not match"}`, "310000",
	},
	{
		[]string{"https://open.feishu.cn/open-apis/bot/v2/hook/t?secret=KEY", "lark://open.feishu.cn/t?secret=KEY"},
		func(r receivedRequest) bool {
			return r.Host+r.RequestURI == "open.feishu.cn/open-apis/bot/v2/hook/t" &&
				isRecent(r.body.Timestamp, time.Second) && signedWith(r.body.Timestamp+"\ngood", "", r.body.Sign) &&
				r.body.FeishuType == "text" && string(r.body.Content) == `{"text":"等你"}`
		},
		`{"StatusCode":0,"code":0,"data":{},"msg":"success"}`, 200, `{"code":19021,"msg":"sign match fail"}`, "19021",
	},
	{
		[]string{"https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=KEY", "wecom://KEY?mentioned_list=@all"},
		func(r receivedRequest) bool {
			return r.Host+r.RequestURI == "qyapi.weixin.qq.com/cgi-bin/webhook/send?key=good" &&
				r.body.MsgType == "text" && r.body.Text.Content == "等你"
		},
		`{"errcode":0,"errmsg":"ok"}`, 200, `{"errcode":93000,"errmsg":"invalid webhook url"}`, "93000",
	},
	{
		[]string{"https://api.day.app/KEY/", "https://api.day.app/KEY/这里改成你自己的推送内容", "bark://:KEY@api.day.app"},
		func(r receivedRequest) bool {
			return r.Host+r.RequestURI == "api.day.app/push" && r.body.DeviceKey == "good" && r.body.Body == "等你"
		},
		`{"code":200,"message":"success"}`, 400, `{"code":400,"message":"failed to get device token"}`, "400",
	},
	{
		[]string{"https://ntfy.sh/KEY", "ntfy://ntfy.sh/KEY"},
		func(r receivedRequest) bool { return r.Host+r.RequestURI == "ntfy.sh/good" && r.raw == "等你" },
		`{"id":"a","event":"message","topic":"good"}`, 403, `{"code":40301,"http":403,"error":"forbidden"}`, "40301",
	},
	{
		[]string{"generic+https://www.pushplus.plus/send?$token=KEY&messagekey=content"},
		func(r receivedRequest) bool {
			return r.Host+r.RequestURI == "www.pushplus.plus/send" && r.body.Token == "good" && string(r.body.Content) == `"等你"`
		},
		`{"code":200,"msg":"请求成功"}`, 200, `{"code":903,"msg":"无效的用户token"}`, "903",
	},
	{
		[]string{"generic+https://sctapi.ftqq.com/KEY.send?$title=xhs-mcp&messagekey=desp"},
		func(r receivedRequest) bool {
			return r.Host+r.RequestURI == "sctapi.ftqq.com/good.send" && r.body.Title == "xhs-mcp" && r.body.Desp == "等你"
		},
		`{"code":0,"message":"","data":{"errno":0}}`, 400, `{"code":40001,"message":"[AUTH]错误的Key"}`, "40001",
	},
}

// loopbackTransport sends every request to one local server, with the Host header of the service.
type loopbackTransport struct{ server *httptest.Server }

func (l loopbackTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL = &url.URL{Scheme: "http", Host: l.server.Listener.Addr().String(), Path: r.URL.Path, RawQuery: r.URL.RawQuery}
	return l.server.Client().Transport.RoundTrip(r)
}

func TestEachServiceAcceptsAndRefuses(t *testing.T) {
	original := client.Transport
	defer func() { client.Transport = original }()
	for _, service := range fakeServices {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			raw, _ := io.ReadAll(request.Body)
			r := receivedRequest{Request: request, raw: string(raw)}
			if request.Header.Get("Content-Type") == "application/json" {
				_ = json.Unmarshal(raw, &r.body)
			}
			reply := service.success
			if request.Method != http.MethodPost || !service.accepts(r) {
				w.WriteHeader(service.refusalStatus)
				reply = service.refusal
			}
			_, _ = io.WriteString(w, reply)
		}))
		client.Transport = loopbackTransport{server}
		for _, address := range service.addresses {
			send := func(key string) error {
				return openService(t, strings.Replace(address, "KEY", key, 1), server).Send(t.Context(), Message{Text: "等你"})
			}
			if err := send("good"); err != nil {
				t.Errorf("%s: %v", address, err)
			}
			if err := send(
				"s3cret",
			); err == nil ||
				!strings.HasSuffix(err.Error(), "refused the message with error code "+service.refusalCode) {
				t.Errorf("%s with a wrong key: %v", address, err)
			}
		}
		server.Close()
	}
}

func TestHTMLResponseFromBotIsFailure(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") }))
	defer server.Close()
	if err := openService(t, "http://HOST/robot/send?access_token=t", server).Send(t.Context(), Message{Text: "x"}); err == nil {
		t.Error("an HTML page was accepted as proof of delivery")
	}
}
