package notify

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/bark"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/specialized/generic"
	"github.com/nicholas-fedor/shoutrrr/pkg/types"
)

// For Bark and webhooks, the library can send only through [http.DefaultClient], and it ignores a webhook's reply.
// So for these two services the library only parses the address, and this file makes the request.
type (
	barkService    struct{ bark.Service }
	webhookService struct{ generic.Service }
)

func (s *barkService) Send(message string, params *types.Params) error {
	c := s.Config
	payload := bark.PushPayload{
		Body: message, DeviceKey: c.DeviceKey, Title: c.Title, Sound: c.Sound, Badge: &c.Badge,
		Icon: c.Icon, Group: c.Group, URL: c.URL, Category: c.Category, Copy: c.Copy,
	}
	if link := (*params)["url"]; link != "" {
		payload.URL = link
	}
	body, _ := json.MarshalIndent(payload, "", "  ") // Plain values always encode.
	reply, err := request(http.MethodPost, c.GetAPIURL("push"), http.Header{"Content-Type": {"application/json"}}, bytes.NewReader(body))
	if err != nil {
		return err
	}
	var answer bark.APIResponse
	if json.Unmarshal(reply, &answer) != nil || answer.Code != http.StatusOK {
		return errNotAccepted
	}
	return nil
}

func (s *webhookService) Send(message string, _ *types.Params) error {
	c := s.Config
	body, err := s.GetPayload(c, types.Params{c.MessageKey: message})
	if err != nil {
		return err
	}
	contentType := c.ContentType
	if c.Template == "" {
		contentType = "text/plain"
	}
	header := http.Header{"Content-Type": {contentType}, "Accept": {contentType}}
	for option, values := range c.GetURL().Query() {
		if name, isHeader := strings.CutPrefix(option, string(generic.HeaderPrefixChar)); isHeader && name != "" {
			header.Set(name, values[0])
		}
	}
	_, err = request(c.RequestMethod, c.WebhookURL().String(), header, body)
	return err
}

// maxReply limits the size of a reply. It is far larger than any service's reply.
const maxReply = 64 << 10

func request(method, address string, header http.Header, body io.Reader) (reply []byte, err error) {
	r, err := http.NewRequest(method, address, body)
	if err != nil {
		return nil, err
	}
	r.Header = header
	response, err := client.Do(r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err != nil {
		return nil, err
	}
	// Success is 0 for the chat bots and ServerChan, and 200 for PushPlus and Bark. Several of them refuse with HTTP 200.
	for _, code := range codesIn(reply) {
		if code != 0 && code/100 != 2 {
			return nil, errCode(strconv.FormatInt(code, 10))
		}
	}
	if response.StatusCode >= http.StatusBadRequest {
		return nil, errStatus(strconv.Itoa(response.StatusCode))
	}
	return reply, nil
}

// codesIn returns a reply's result codes. DingTalk and WeCom have errcode, Feishu has code or StatusCode, and the others have code.
func codesIn(reply []byte) (codes []int64) {
	var keys struct{ ErrCode, Code, StatusCode json.Number }
	_ = json.Unmarshal(reply, &keys) // A webhook may answer with anything.
	for _, number := range []json.Number{keys.ErrCode, keys.Code, keys.StatusCode} {
		if code, err := number.Int64(); err == nil {
			codes = append(codes, code)
		}
	}
	return codes
}
