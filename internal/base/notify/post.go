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

// For Bark and webhooks, shoutrrr can send only through [http.DefaultClient], and shoutrrr ignores a webhook's response.
// So for these two services shoutrrr only parses the address, and this file makes the request.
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
	header := http.Header{"Content-Type": {"application/json"}}
	responseBody, err := sendRequest(http.MethodPost, c.GetAPIURL("push"), header, bytes.NewReader(body))
	if err != nil {
		return err
	}
	var answer bark.APIResponse
	if json.Unmarshal(responseBody, &answer) != nil || answer.Code != http.StatusOK {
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
	_, err = sendRequest(c.RequestMethod, c.WebhookURL().String(), header, body)
	return err
}

// maxResponseBytes is far more than any service sends.
const maxResponseBytes = 64 << 10

func sendRequest(method, address string, header http.Header, body io.Reader) (responseBody []byte, err error) {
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
	responseBody, err = io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	if err != nil {
		return nil, err
	}
	// Several services send HTTP 200 even when they refuse a message, so check the result code in the body.
	// The code for success is 0 for the chat bots and ServerChan, and 200 for PushPlus and Bark.
	for _, code := range resultCodesIn(responseBody) {
		isSuccess := code == 0 || (code >= 200 && code < 300)
		if !isSuccess {
			return nil, errResultCode(strconv.FormatInt(code, 10))
		}
	}
	if response.StatusCode >= http.StatusBadRequest {
		return nil, errHTTPStatus(strconv.Itoa(response.StatusCode))
	}
	return responseBody, nil
}

// resultCodesIn returns the result codes in a response's body.
// The key is "errcode" for DingTalk and WeCom, "code" or "StatusCode" for Feishu, and "code" for the others.
func resultCodesIn(responseBody []byte) (codes []int64) {
	var fields struct{ ErrCode, Code, StatusCode json.Number }
	_ = json.Unmarshal(responseBody, &fields) // A webhook may answer with anything.
	for _, number := range []json.Number{fields.ErrCode, fields.Code, fields.StatusCode} {
		if code, err := number.Int64(); err == nil {
			codes = append(codes, code)
		}
	}
	return codes
}
