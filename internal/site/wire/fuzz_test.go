package wire

import (
	"testing"
)

func FuzzLinks(f *testing.F) {
	const id = "64f0a1b2c3d4e5f601234567"
	f.Add("https://www.xiaohongshu.com/explore/" + id + "?xsec_token=AB%3D&amp;xsec_source=pc")
	f.Add("www.xiaohongshu.com/login?redirectPath=%2Fuser%2Fprofile%2F" + id)
	f.Add("www.xiaohongshu.com/login?redirectPath=%23top")
	f.Add("53 周末咖啡 😆 http://xhslink.com/a/AbC123，复制本条信息，打开【小红书】App查看精彩内容！")
	f.Fuzz(func(t *testing.T, text string) {
		for _, link := range FindLinks(text) {
			if link.Short == "" && !IsID(link.Note.ID) && !IsID(link.User.ID) {
				t.Errorf("%+v has no short link, note id or user id", link)
			}
		}
	})
}

func FuzzPageState(f *testing.F) {
	f.Add(
		[]byte(
			`<script>window.__INITIAL_STATE__={"user":{"loggedIn":true,"userInfo":{"userId":"a"}},b:undefined,"c":new Map([])}</script>`,
		),
	)
	f.Add([]byte(`{"note":{"noteDetailMap":{"a":{"note":{"title":"题"}}}},"feed":{"feeds":{"_value":[{"id":"a"}]}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, read := range []func([]byte) (State, error){StateOfDocument, StateOfJSON} {
			state, err := read(data)
			if v := state.Viewer(); v.LoggedIn && (err != nil || v.UserID == "") {
				t.Errorf("logged in as %+v, with the error %v", v, err)
			}
		}
	})
}
