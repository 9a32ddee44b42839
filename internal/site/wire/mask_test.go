package wire

import (
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

func TestMaskKeepsNamesAndHidesData(t *testing.T) {
	m := NewMask(`card = { css = ".note-item" }`)
	m.HideWords("my Espresso note")
	m.Hide("Alice Wong")
	for name, want := range map[string]string{
		"note-card__action-btn--del": "", "noteContainer": "", "ProseMirror": "", "xsec_token": "", "h264": "", "col-12": "", "userID": "",
		"comment-65f1c0de000000001203abcd": "comment-*", "code-246810": "code-*", "13812345678": "*", "咖啡": "*", "tag-咖啡": "tag-*",
		"espresso": "*", "topic_espresso": "*", "user-alice-wong": "*", "aliceWong": "*", "alice@example.com": "*", "a b": "*",
	} {
		if want == "" {
			want = name
		}
		expectEqual(t, m.Name(name), want)
	}
}

func TestMaskHidesRandomIDsAndTokens(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	m := NewMask("")
	for range 20000 {
		raw := make([]byte, 32)
		_, _ = random.Read(raw)
		for _, secret := range []string{
			hex.EncodeToString(raw[:12]), base64.URLEncoding.EncodeToString(raw), base64.RawURLEncoding.EncodeToString(raw[:18]),
		} {
			if got := m.Name(secret); len(got) > 16 {
				t.Fatalf("%s was masked only to %s", secret, got)
			}
		}
	}
}

func TestShapeContainsOnlyKeysAndTypes(t *testing.T) {
	const reply = `{"success":false,"code":-9,"result":13812345678,"msg":"alice","data":{"code":246810,"none":[],
		"by_id":{"65f1c0de000000001203abcd":{"n":1}},"by_word":{"espresso":true,"latte":true},"items":[{"tag":"latte"},{"tag":null}]}}`
	address, _ := url.Parse("https://www.xiaohongshu.com/user/profile/65f1c0de000000001203abcd?xsec_token=AB3x&keyword=espresso")
	m := NewMask("")
	m.HideRequest(address, nil)
	m.HideResponse([]byte(reply))
	expectEqual(t, m.Address(address), "www.xiaohongshu.com/user/profile/*?keyword&xsec_token")
	expectEqual(t, m.Address(&url.URL{Host: "xhslink.com", Path: "/a/Abcd"}), "(not on the site)")
	expectEqual(t, EnvelopeStatus([]byte(reply)), "success=false code=-9")
	expectEqual(
		t,
		strings.Join(m.Shape([]byte(reply)), "; "),
		"code: number; data.by_id.*.n: number; data.by_word.*: boolean; data.code: number; "+
			"data.items[].tag: null; data.items[].tag: string; data.none: []; msg: string; result: number; success: boolean",
	)
	expectEqual(
		t,
		strings.Join(m.Shape([]byte(`<script>window.__INITIAL_STATE__={"user":{"name":"alice"}}</script>`)), "; "),
		"user.name: string",
	)
	expectEqual(t, len(m.Shape([]byte("<html>alice"))), 0)
}
