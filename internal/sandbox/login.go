package sandbox

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/png"

	"rsc.io/qr"
)

// SMSCode is the code that passes [CheckSMS].
const SMSCode = "246810"

type qrStatus int

// The site's codeStatus values.
const (
	qrWaiting qrStatus = iota
	qrScanned
	qrConfirmed
	qrExpired
)

// qrLogin is the login in progress. A new QR replaces it.
type qrLogin struct {
	id, code      string
	status        qrStatus
	account       Account
	check         LoginCheck // the extra step that the user still has to pass, if any
	checkAssigned bool       // check has been copied from [Faults].LoginCheck; this happens once, after the QR code is confirmed
}

// text returns the QR code's URL. The host does not exist, so a real phone that scans the code opens nothing.
func (l *qrLogin) text() string {
	if l.checkAssigned && l.check == CheckSecondQR {
		return "https://sandbox.invalid/device?qrId=" + l.id
	}
	return "https://sandbox.invalid/login?qrId=" + l.id + "&code=" + l.code
}

// QRText returns the text of the QR code now shown, or "" if no login is in progress. During [CheckSecondQR] it is the second QR code.
func (s *Site) QRText() (text string) {
	s.withLogin(func(l *qrLogin) { text = l.text() })
	return text
}

// ScanQR marks the current QR as scanned but not yet confirmed. Like the other QR steps, it reports whether an unexpired QR existed.
func (s *Site) ScanQR() bool {
	return s.withLogin(func(l *qrLogin) { l.status = max(l.status, qrScanned) })
}

// ConfirmQR confirms the current QR code as [Site.Account], even if it has not been scanned.
func (s *Site) ConfirmQR() bool { return s.ConfirmQRAs(s.Account()) }

func (s *Site) ConfirmQRAs(a Account) bool {
	return s.withLogin(func(l *qrLogin) { l.status, l.account = qrConfirmed, a })
}

// ExpireQR expires the current QR code. A click on the page's status overlay then loads a new code.
func (s *Site) ExpireQR() bool {
	return s.withLogin(func(l *qrLogin) { l.status = qrExpired })
}

// ConfirmSecondQR passes [CheckSecondQR], and reports whether the page was showing that check.
func (s *Site) ConfirmSecondQR() (showing bool) {
	s.withLogin(func(l *qrLogin) {
		showing = l.check == CheckSecondQR && l.checkAssigned
		if showing {
			l.check = ""
		}
	})
	return showing
}

// withLogin calls step, and returns true, only if a login is in progress and its QR code has not expired.
func (s *Site) withLogin(step func(*qrLogin)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.login == nil || s.login.status == qrExpired {
		return false
	}
	step(s.login)
	return true
}

func (s *Site) createQR(*call) response {
	l := &qrLogin{id: randomHex(18), code: randomHex(6), account: s.Account()}
	s.login = l
	return succeed(render("login code", struct{ ID, Code, URL string }{l.id, l.code, l.text()}))
}

// advanceQR confirms the QR code with this id if [Options].Scanned reports true, and returns the code's status.
func (s *Site) advanceQR(id string) qrStatus {
	l := s.login
	if l == nil || l.id != id {
		return qrExpired
	}
	if l.status < qrConfirmed && s.opts.Scanned != nil && s.opts.Scanned() {
		l.status = qrConfirmed
		if s.opts.ScansAsOtherAccount {
			l.account = s.OtherAccount()
		}
	}
	return l.status
}

type pollRequest struct {
	ID string `json:"qrId"`
}

func (s *Site) pollQR(_ *call, req pollRequest) response {
	return succeed(render("login poll", s.advanceQR(req.ID)))
}

type loginStatus struct {
	Status                            qrStatus
	Check                             LoginCheck
	QRText, Redirect, UserID, Session string
}

// serveLoginStatus reports the QR code's status. If the code is confirmed and no [LoginCheck] remains, it also completes the login.
func (s *Site) serveLoginStatus(c *call) response {
	result := loginStatus{Status: s.advanceQR(c.param("qr_id"))}
	l := s.login
	if result.Status != qrConfirmed {
		return succeed(render("login result", result))
	}
	if !l.checkAssigned {
		l.checkAssigned = true
		l.check = s.faults.LoginCheck
	}
	switch {
	case l.check != "":
		result.Check, result.QRText = l.check, l.text()
	case s.faults.Overseas && c.hosts == mainland:
		result.Redirect = "https://" + international.WWW + "/login/arrive?qr_id=" + l.id
	default:
		result.UserID, result.Session = l.account.UserID, s.completeLogin(c)
	}
	return succeed(render("login result", result))
}

func (s *Site) completeLogin(c *call) (session string) {
	cookies := s.openSession(s.login.account, c.hosts)
	s.login = nil
	c.setCookies(cookies...)
	return cookies[0].Value
}

// arriveOverseas serves the rednote.com page that completes a login which began on xiaohongshu.com.
func (s *Site) arriveOverseas(c *call) page {
	if s.advanceQR(c.param("qr_id")) == qrConfirmed && s.login.checkAssigned && s.login.check == "" {
		s.completeLogin(c)
	}
	return redirect("/explore")
}

type typedAnswer struct {
	Answer string `json:"answer"`
}

func (s *Site) checkSMS(_ *call, req typedAnswer) response {
	if s.login == nil || s.login.check != CheckSMS || req.Answer != SMSCode {
		return refuse(-1, "验证码错误")
	}
	s.login.check = ""
	return succeed(nil)
}

// qrDataURL draws a QR code as the real site does: a 128-pixel PNG with little margin.
func qrDataURL(text string) string {
	const side = 128
	code, err := qr.Encode(text, qr.M)
	if err != nil {
		panic(err) // only for text far longer than a login link
	}
	scale := side / (code.Size + 2) // pixels per square of the code, with room for a margin of one square on each side
	margin := (side - scale*code.Size) / 2
	img := image.NewPaletted(image.Rect(0, 0, side, side), color.Palette{color.White, color.Black})
	for y := range scale * code.Size {
		for x := range scale * code.Size {
			if code.Black(x/scale, y/scale) {
				img.SetColorIndex(margin+x, margin+y, 1)
			}
		}
	}
	var buf bytes.Buffer
	_ = png.Encode(&buf, img) // cannot fail for a valid image in memory
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(buf.Bytes())
}
