package www

import (
	"context"
	"encoding/base64"
	"strings"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

const (
	// The site does not say how long its QR codes last. These lifetimes come from users' reports.
	qrLifetime       = 4 * time.Minute
	secondQRLifetime = 75 * time.Second
)

type LoginView struct {
	Step xhs.LoginStep
	// QR holds the bytes of the PNG image to scan. It is set only for StepScan and StepSecondScan.
	QR string
	// Phone is the page's text that says where the SMS code for [xhs.StepSMS] was sent.
	Phone   string
	Expired bool // The QR code is too old to scan.
	Session PageLogin
}

// Login is a login in progress. It keeps its page open throughout, because closing the page would abandon any extra verification step.
// A Login is not safe for concurrent use.
type Login struct {
	d     *Driver
	page  *site.Page
	Close func()

	view LoginView
	// qrShownAt is when the current QR code appeared.
	qrShownAt time.Time
	// stepSeenAt is when the page last showed a login step or an error, or was restarted.
	stepSeenAt time.Time
	// documentMark identifies the document that was read last.
	documentMark browser.Mark
	// documentViewer is the user for whom the server rendered that document.
	documentViewer wire.Viewer
}

// OpenLogin makes the tab for a login. Call Restart to begin, and Close at the end.
func (d *Driver) OpenLogin(ctx context.Context) (*Login, error) {
	page, done, err := d.env.Open(ctx, d.watchLogin)
	if err != nil {
		return nil, err
	}
	return &Login{d: d, page: page, Close: done}, nil
}

// watchLogin is the [site.Watch] of the login page. It returns any failure that the page shows, unless logging in will fix it.
func (d *Driver) watchLogin(ctx context.Context, p *site.Page) error {
	if err := wire.FailureOfURL(p.URL()); err != nil && !xhs.IsKind(err, xhs.LoginRequired) {
		return err
	}
	if response, ok := p.LastFinished(d.table.Login.Create.Matches); ok && response.Failure == "" {
		if err := wire.Refusal(response.Status, response.Body); err != nil {
			return err
		}
	}
	return p.Dismiss(ctx)
}

// Restart loads the page again and waits for its first step.
func (l *Login) Restart(ctx context.Context) (LoginView, error) {
	p := l.page
	l.view, l.stepSeenAt = LoginView{}, time.Now()
	// Show the tab to the user first, since loading may end in a challenge that the user must solve.
	if err := p.Show(ctx); err != nil {
		return l.view, err
	}
	if _, err := p.Load(ctx, l.d.HomeURL()); err != nil {
		return l.view, err
	}
	showsStep := func() (bool, error) { return l.updateView(ctx) }
	if shown, err := p.AwaitOptionalUpdate(ctx, showsStep); shown || err != nil {
		return l.view, err
	}
	// The login dialog did not open by itself, so click the login button.
	if _, err := p.TryClick(ctx, l.d.table.Login.Open); err != nil {
		return l.view, err
	}
	err := p.Wait(ctx, messages.New("waiting for the QR code"), showsStep)
	return l.view, err
}

// CurrentView returns the current step. If the dialog closed without a result, it reloads the page to see whether the login succeeded.
func (l *Login) CurrentView(ctx context.Context) (LoginView, error) {
	shown, err := l.updateView(ctx)
	if err == nil && l.view.Step != xhs.StepDone {
		err = l.d.watchLogin(ctx, l.page)
	}
	if err != nil {
		l.stepSeenAt = time.Now()
	} else if !shown && l.isStepOverdue() {
		return l.Restart(ctx)
	}
	return l.view, err
}

// isStepOverdue reports whether the page has shown no step for too long. A busy page gets more time.
func (l *Login) isStepOverdue() bool {
	sinceLastStep := time.Since(l.stepSeenAt)
	return (sinceLastStep > l.page.UpdateTimeout() && !l.page.IsBusy()) || sinceLastStep > l.page.Timeout()
}

// updateView reads the page, and reports whether the page shows a step at all.
func (l *Login) updateView(ctx context.Context) (bool, error) {
	view, err := l.readView(ctx)
	if err != nil || view.Step == "" {
		return false, err
	}
	l.stepSeenAt = time.Now()
	if view.QR != l.view.QR {
		l.qrShownAt = l.stepSeenAt
	}
	switch age := time.Since(l.qrShownAt); view.Step {
	case xhs.StepScan:
		view.Expired = view.Expired || age > qrLifetime
	case xhs.StepSecondScan:
		view.Expired = age > secondQRLifetime
	}
	l.view = view
	return true, nil
}

// readView returns the step that the page shows.
// It checks the later steps first, since the first QR code can stay in the page beneath them.
func (l *Login) readView(ctx context.Context) (LoginView, error) {
	p, t := l.page, &l.d.table.Login
	if qr, err := l.qrImage(ctx, t.SecondQR); qr != "" || err != nil {
		return LoginView{Step: xhs.StepSecondScan, QR: qr}, err
	}
	found, err := p.FindEach(ctx, t.SMSCode, t.SMSPhone)
	if err != nil {
		return LoginView{}, err
	}
	codeFields, phone := found[0], found[1]
	if len(codeFields) > 0 {
		return LoginView{Step: xhs.StepSMS, Phone: browser.JoinText(phone)}, nil
	}

	if document := p.Document(); document.Mark != l.documentMark {
		state, _ := wire.StateOfDocument(document.Body)
		l.documentMark, l.documentViewer = document.Mark, state.Viewer()
	}
	viewer, err := l.d.viewer(ctx, p, l.documentViewer)
	if err != nil {
		return LoginView{}, err
	}
	if viewer.LoggedIn {
		return LoginView{Step: xhs.StepDone, Session: l.d.reportSession(p, viewer)}, nil
	}

	qr, err := l.qrImage(ctx, t.QR)
	if qr == "" {
		return LoginView{}, err
	}
	status := l.scanStatus()
	if status == wire.QRScanned || status == wire.QRConfirmed {
		return LoginView{Step: xhs.StepConfirm}, nil
	}
	return LoginView{Step: xhs.StepScan, QR: qr, Expired: status == wire.QRExpired}, nil
}

func (l *Login) scanStatus() wire.QRStatus {
	t := &l.d.table.Login
	created, _ := l.page.LastFinished(t.Create.Matches)
	poll, ok := l.page.LastFinished(t.Poll.Matches)
	if !ok || poll.Mark < max(created.Mark, l.documentMark) {
		return wire.QRWaiting // There is no poll for the current QR code yet.
	}
	data, _ := site.ResponseData(poll)
	return wire.ReadQRPoll(data)
}

// qrImage returns the bytes of a control's QR image, decoded from its data URL. The result is empty until the image has loaded.
func (l *Login) qrImage(ctx context.Context, control site.Control) (string, error) {
	found, err := l.page.FindWithAttribute(ctx, control, "src")
	if len(found) == 0 {
		return "", err
	}
	_, encoded, _ := strings.Cut(found[0].Attribute, ";base64,")
	image, _ := base64.StdEncoding.DecodeString(encoded)
	return string(image), nil
}

func (l *Login) EnterCode(ctx context.Context, code string) (LoginView, error) {
	step := messages.New("entering the SMS code")
	p, t := l.page, &l.d.table.Login
	if err := p.Fill(ctx, step, t.SMSCode, code); err != nil {
		return l.view, err
	}
	if err := p.ClickWhenReady(ctx, step, t.SMSSubmit); err != nil {
		return l.view, err
	}
	accepted, err := p.AwaitUpdate(ctx, func() (bool, error) {
		_, err := l.updateView(ctx)
		return l.view.Step != xhs.StepSMS, err
	})
	if !accepted && err == nil {
		var isStillAsking bool
		isStillAsking, err = p.IsVisible(ctx, t.SMSCode)
		if isStillAsking {
			err = xhs.Errorf(xhs.Refused, "the site did not accept the SMS code").
				Then("Ask the user to check the code, and give it to %v again.", messages.Login)
		}
	}
	return l.view, err
}
