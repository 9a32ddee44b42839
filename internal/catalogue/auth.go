package catalogue

import (
	"context"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/session"
)

type waitOption struct {
	Wait int `json:"wait" about:"Seconds to wait for a change before answering, at most 45." hint:"Seconds, up to 45."`
}

const maxWaitSeconds = 45

func (w waitOption) waitDuration() (time.Duration, error) {
	if w.Wait < 0 || w.Wait > maxWaitSeconds {
		return 0, xhs.Invalid(xhs.Problemf("wait", "must be from 0 to 45 seconds, not %d", w.Wait))
	}
	return min(time.Duration(w.Wait)*time.Second, callTimeout-time.Second), nil // The wait must end before the call times out.
}

type loginInput struct {
	Code string `json:"code" about:"The SMS code, if a login in progress has asked for one." hint:"When step is sms."`
	waitOption
	nodeJSArguments
}

var RiskNotice = session.RiskNotice

type LoginResult struct {
	Message      messages.Text    `json:"message"`
	Status       string           `json:"status" about:"login_started or logged_in"`
	Action       string           `json:"action" about:"browser_opened, qr_shown (no window), logged_in, or none (already logged in)"`
	Step         xhs.LoginStep    `json:"step" about:"scan, confirm, second_scan, sms or done"`
	Instructions []messages.Text  `json:"instructions,omitempty"`
	Note         messages.Text    `json:"note,omitzero"`
	Notice       messages.Text    `json:"notice,omitzero" about:"The risk to the account; show it to the user before they scan"`
	QRPath       string           `json:"qrPath,omitempty"`
	Profile      *session.Profile `json:"profile,omitempty"`
}

var _ = define(Tool{
	Name: "xhs_auth_login", Title: "Log in", Command: "login", AttachesPictures: true, View: "login",
	About:  "Log in, after login_required. Show the user the notice and the QR code, then call again with wait until step is done.",
	Effect: Effect{Idempotent: true},
	codes:  nodeJSErrorCodes{other: "AuthenticationError"},
}, func(ctx context.Context, call *Call, in loginInput) (LoginResult, error) {
	wait, err := in.waitDuration()
	if err != nil {
		return LoginResult{}, err
	}
	state, err := call.Session.Login(ctx, in.Code, wait)
	call.warnIfLoginUnchecked(state.WhyUnchecked)
	if len(state.QR) > 0 {
		call.attach(xhs.Picture{Data: state.QR, MIME: "image/png"})
	}
	return describeLogin(state), err
})

func (c *Call) warnIfLoginUnchecked(whyUnchecked error) {
	if whyUnchecked != nil {
		c.warn("The site was not contacted, so this is its last known answer: %v.", whyUnchecked)
	}
}

func describeLogin(state session.LoginState) LoginResult {
	r := LoginResult{Step: state.Step, QRPath: state.QRPath, Profile: state.Profile}
	if state.Step == xhs.StepDone {
		r.Message, r.Status, r.Action = messages.New("Logged in."), "logged_in", "logged_in"
		if state.WasAlreadyLoggedIn {
			r.Message, r.Action = messages.New("Already logged in."), "none"
		}
		return r
	}
	r.Status, r.Action = "login_started", "qr_shown"
	if state.HasWindow {
		r.Action = "browser_opened"
	}
	r.Note = messages.New("The login continues in the background; no window or call needs to stay open.")
	switch state.Step {
	case xhs.StepScan:
		r.Message, r.Notice = messages.New("Scan this code with the Xiaohongshu app."), session.RiskNotice
	case xhs.StepConfirm:
		r.Message = messages.New("The code was scanned. Confirm the login on the phone.")
	case xhs.StepSecondScan:
		r.Message = messages.New("The site asks for a second scan. This code lasts about a minute.")
	case xhs.StepSMS:
		r.Message = messages.New("The site asks for the code that it sent by SMS. %s", state.Phone)
	}
	r.Instructions = []messages.Text{
		messages.New("Show the user the notice and the QR code. If the result has qrPath, that file holds the code too."),
		messages.New("They scan it with the Xiaohongshu app and confirm on the phone."),
		messages.New("Continue with %v; if step is sms, ask them for the code and pass it as code.", messages.Login),
		messages.New("The login is finished when step is done."),
	}
	return r
}

const AuthStatusTool = "xhs_auth_status"

var _ = define(Tool{
	Name: AuthStatusTool, Title: "Check the login", Command: "status",
	About:  "Show the login, any pause and the budgets left. Not needed before other tools." + untrustedNotice,
	Effect: readsSite,
	codes:  nodeJSErrorCodes{other: "StatusCheckError"},
}, func(ctx context.Context, call *Call, _ nodeJSArguments) (session.Status, error) {
	status, err := call.Session.Status(ctx)
	call.warnIfLoginUnchecked(status.WhyUnchecked)
	return status, err
})

const LogoutTool = "xhs_auth_logout"

type logoutResult struct {
	Message messages.Text `json:"message"`
	Status  string        `json:"status"`
	Action  string        `json:"action"`
}

var _ = define(Tool{
	Name: LogoutTool, Title: "Log out", Command: "logout",
	About:  "Log out and erase the saved login. Only when asked.",
	Effect: Effect{Destructive: true, Idempotent: true},
}, func(ctx context.Context, call *Call, _ struct{}) (logoutResult, error) {
	outcome, err := call.Session.Logout(ctx)
	switch outcome {
	case session.LeftInBrowser:
		call.reply.Warn(session.LeftInBrowserNotice)
	case session.NotConfirmed:
		call.warn("The site did not confirm the logout, so a copy of the old cookies may still work. " +
			"Logging in again makes those cookies invalid.")
	}
	return logoutResult{Message: messages.New("Logged out."), Status: "logged_out", Action: "logged_out"}, err
})
