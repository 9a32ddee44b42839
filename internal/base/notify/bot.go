package notify

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nicholas-fedor/shoutrrr/pkg/types"
)

// The paths of the bots' webhooks. A bot is recognised by its path, since a company may run the service on its own host.
const (
	feishuPath   = "/open-apis/bot/v2/hook/"
	wecomPath    = "/cgi-bin/webhook/send"
	dingtalkPath = "/robot/send"
)

// bot posts to a group chat. We cannot use shoutrrr: it lacks DingTalk, and ignores the system's proxy for Feishu and WeCom.
type bot struct {
	kind string
	// tokenKey is the query parameter that identifies the bot. It is empty if the path identifies the bot.
	tokenKey string
	// optionKeys are the query parameters that are meant for this program, and are not sent.
	optionKeys []string
	// build returns a message's JSON body. It may add to the query.
	build func(text string, options, query url.Values) any

	address *url.URL
}

// botForPath returns the bot whose webhook has this path, or nil.
func botForPath(path string) *bot {
	switch {
	case strings.HasPrefix(path, feishuPath) && path != feishuPath:
		// Lark is Feishu's international name. "link" is an option of shoutrrr's lark:// URLs, and is accepted but not used.
		return &bot{kind: "lark", optionKeys: []string{"secret", "title", "link"}, build: feishuMessage}
	case path == wecomPath:
		return &bot{kind: "wecom", tokenKey: "key", optionKeys: []string{"mentioned_list", "mentioned_mobile_list"}, build: wecomMessage}
	case path == dingtalkPath:
		return &bot{kind: "dingtalk", tokenKey: "access_token", optionKeys: []string{"secret"}, build: dingtalkMessage}
	}
	return nil
}

func (b *bot) Initialize(address *url.URL, _ types.StdLogger) error {
	b.address = address
	for key := range address.Query() {
		if key != b.tokenKey && !slices.Contains(b.optionKeys, key) {
			return errors.New("unknown option")
		}
	}
	if b.tokenKey != "" && address.Query().Get(b.tokenKey) == "" {
		return errors.New("no token")
	}
	return nil
}

func (b *bot) Send(text string, _ *types.Params) error {
	options, query := b.address.Query(), url.Values{}
	if b.tokenKey != "" {
		query.Set(b.tokenKey, options.Get(b.tokenKey))
	}
	body, _ := json.Marshal(b.build(text, options, query)) // Strings always encode.
	webhook := *b.address
	webhook.RawQuery = query.Encode()
	header := http.Header{"Content-Type": {"application/json"}}
	responseBody, err := sendRequest(http.MethodPost, webhook.String(), header, bytes.NewReader(body))
	if err == nil && len(resultCodesIn(responseBody)) == 0 {
		return errNotAccepted // A bot's response always has a result code, so this response came from some other server.
	}
	return err
}

func feishuMessage(text string, options, _ url.Values) any {
	var message struct {
		Timestamp string `json:"timestamp,omitempty"`
		Sign      string `json:"sign,omitempty"`
		Type      string `json:"msg_type"`
		Content   struct {
			Text string `json:"text"`
		} `json:"content"`
	}
	message.Type, message.Content.Text = "text", strings.TrimSpace(options.Get("title")+"\n"+text)
	if secret := options.Get("secret"); secret != "" {
		// Feishu signs an empty message. The HMAC key is the timestamp and the secret.
		message.Timestamp = strconv.FormatInt(time.Now().Unix(), 10)
		message.Sign = sign(message.Timestamp+"\n"+secret, "")
	}
	return message
}

// textMessage is the body that both WeCom and DingTalk take. Only WeCom's body lists users to mention.
type textMessage struct {
	Type string      `json:"msgtype"`
	Text messageText `json:"text"`
}

type messageText struct {
	Content string   `json:"content"`
	Users   []string `json:"mentioned_list,omitempty"`
	Phones  []string `json:"mentioned_mobile_list,omitempty"`
}

func wecomMessage(text string, options, _ url.Values) any {
	list := func(key string) []string { return strings.Fields(strings.ReplaceAll(options.Get(key), ",", " ")) }
	return textMessage{Type: "text", Text: messageText{Content: text, Users: list("mentioned_list"), Phones: list("mentioned_mobile_list")}}
}

func dingtalkMessage(text string, options, query url.Values) any {
	if secret := options.Get("secret"); secret != "" {
		timestamp := strconv.FormatInt(time.Now().UnixMilli(), 10)
		query.Set("timestamp", timestamp)
		query.Set("sign", sign(secret, timestamp+"\n"+secret))
	}
	return textMessage{Type: "text", Text: messageText{Content: text}}
}

func sign(key, message string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(message))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}
