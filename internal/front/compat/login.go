package compat

import (
	"context"
	"encoding/base64"
	"path/filepath"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

type loginState struct {
	IsLoggedIn bool   `json:"is_logged_in"`
	Username   string `json:"username,omitempty"`
	UserID     string `json:"user_id,omitempty"`
}

func loginStatus(ctx context.Context, c *call, _ struct{}) (answer, error) {
	status, err := callNativeTool[struct {
		LoggedIn bool
		Profile  xhs.User
	}](ctx, c, catalogue.AuthStatusTool, nil)
	text := "❌ 未登录\n\n请使用 get_login_qrcode 工具获取二维码进行登录。"
	if status.LoggedIn {
		text = "✅ 已登录\n用户名: " + status.Profile.Nickname + "\n\n你可以使用其他功能了。"
	}
	state := loginState{IsLoggedIn: status.LoggedIn, Username: status.Profile.Nickname, UserID: status.Profile.UserID}
	return answer{data: state, text: text}, err
}

// scanTimeout is how long xpzouying's server waits for the QR code to be scanned.
const scanTimeout = 4 * time.Minute

type qrCode struct {
	Timeout    string `json:"timeout"`
	IsLoggedIn bool   `json:"is_logged_in"`
	Image      string `json:"img,omitempty"`
}

func loginQRCode(ctx context.Context, c *call, _ struct{}) (answer, error) {
	result, err := c.send(ctx, nativeLoginTool, nil)
	if err != nil {
		return answer{}, err
	}
	login, pictures := protocol.DecodeResult[catalogue.LoginResult](result), protocol.Pictures(result)
	if login.Step == xhs.StepDone {
		return answer{data: qrCode{Timeout: "0s", IsLoggedIn: true}, text: "你当前已处于登录状态"}, nil
	}
	if len(pictures) == 0 {
		return answer{}, xhs.Errorf(xhs.VerificationRequired, "%v", login.Message).
			Then("The user can finish the login with %v.", messages.LoginCommand)
	}
	if !login.Notice.IsZero() {
		c.addWarnings(c.audience().Format(login.Notice))
	}
	qr, timeout := pictures[0], min(scanTimeout, c.gateway.Config.LoginTimeout)
	return answer{
		data:    qrCode{Timeout: timeout.String(), Image: "data:" + qr.MIME + ";base64," + base64.StdEncoding.EncodeToString(qr.Data)},
		text:    "请用小红书 App 在 " + time.Now().Add(timeout).Format(time.DateTime) + " 前扫码登录 👇",
		picture: &qr,
	}, nil
}

func logOut(ctx context.Context, c *call, _ struct{}) (answer, error) {
	path := cookiePath(c.gateway.Config)
	if c.gateway.APIClient != nil && path != "" {
		path = filepath.Base(path) // An API client must not learn the server's folders.
	}
	_, err := c.send(ctx, catalogue.LogoutTool, nil)
	return answer{
		data: struct {
			Path    string `json:"cookie_path"`
			Message string `json:"message"`
		}{path, "Cookies 已成功删除，登录状态已重置。下次操作时需要重新登录。"},
		text: "Cookies 已成功删除，登录状态已重置。\n\n删除的文件路径: " + path + "\n\n下次操作时，需要重新登录。",
	}, err
}
