package cli

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

type loginArguments struct {
	Code string `json:"code,omitempty"`
	Wait int    `json:"wait"` // in seconds
}

func (a *app) loginCommand(t *catalogue.Tool) *cobra.Command {
	var smsCode string
	command := &cobra.Command{
		Use:   t.Command,
		Short: "Log in by scanning a QR code, and wait until that is done",
		Args:  noArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.showResult(t.Name, a.login(command.Context(), t.Name, smsCode))
		},
	}
	flags := command.Flags()
	flags.StringVar(&smsCode, "code", "", "the SMS code, if a login in progress has asked for one")
	flags.StringP("timeout", "t", "", "how many seconds to wait (default 300)")
	flags.Lookup("timeout").Annotations = map[string][]string{settingKey: {"login_timeout"}}
	return command
}

// login calls the login tool until the login ends or times out. It shows each new step, and asks for an SMS code if the site wants one.
func (a *app) login(ctx context.Context, tool, smsCode string) *mcp.CallToolResult {
	deadline := time.Now().Add(a.config.LoginTimeout)
	stdin := bufio.NewReader(a.In)
	var shownState catalogue.LoginResult
	var shownQR []byte
	arguments := loginArguments{Code: smsCode}
	for {
		result := a.call(ctx, tool, arguments)
		state := protocol.DecodeResult[catalogue.LoginResult](result)
		var qrPNG []byte
		if pictures := protocol.Pictures(result); len(pictures) > 0 {
			qrPNG = pictures[0].Data
		}
		isWrongSMSCode := arguments.Code != "" && protocol.DecodeResult[commonKeys](result).Kind == xhs.Refused &&
			shownState.Step == xhs.StepSMS
		hasChanged := state.Step != shownState.Step || !state.Message.Equal(shownState.Message) || !bytes.Equal(qrPNG, shownQR)
		switch {
		case isWrongSMSCode:
			a.printMessage("%s", state.Message)
			state = shownState // Stay on the SMS step, so that the user is asked again.
		case result.IsError || state.Step == xhs.StepDone:
			return result
		case hasChanged:
			isFirstStep := shownState.Step == ""
			a.showLoginStep(state, qrPNG, isFirstStep)
			shownState, shownQR = state, qrPNG
		}
		if time.Now().After(deadline) {
			return a.reply().Failure(xhs.Errorf(xhs.LoginRequired, "the login was not finished within %v", a.config.LoginTimeout).
				Because(xhs.ReasonTimeout).Then("Run %v again.", messages.Login))
		}
		arguments = loginArguments{Wait: 1}
		if state.Step == xhs.StepSMS && isTerminal(a.In) {
			arguments.Code = a.ask(ctx, stdin, messages.New("SMS code (or Enter, if you typed it into the browser): "))
		}
	}
}

// ask prints a question and reads one line. It returns "" if there is no answer.
func (a *app) ask(ctx context.Context, stdin *bufio.Reader, question messages.Text) string {
	line, _ := a.askOrEOF(ctx, stdin, question)
	return line
}

// askOrEOF is like ask, but hasAnswer is false at the end of input.
// If ctx ends first, askOrEOF returns no answer, and its goroutine stays blocked on stdin.
func (a *app) askOrEOF(ctx context.Context, stdin *bufio.Reader, question messages.Text) (line string, hasAnswer bool) {
	fmt.Fprint(a.Err, a.audience().Format(question))
	answer := make(chan string, 1)
	go func() {
		line, _ := stdin.ReadString('\n')
		answer <- line
	}()
	select {
	case line := <-answer:
		return strings.TrimSpace(line), line != ""
	case <-ctx.Done():
		return "", false
	}
}

func (a *app) showLoginStep(state catalogue.LoginResult, qr []byte, isFirstStep bool) {
	if isFirstStep && !a.hasStatedRisk && !state.Notice.IsZero() {
		a.printMessage("%s\n", state.Notice)
	}
	a.printMessage("%s", state.Message)
	if state.Step == xhs.StepSMS && !isTerminal(a.In) {
		a.printMessage("Enter the SMS code from another terminal with %v.", messages.Login.With("code", "CODE"))
	}
	if qr != nil {
		redrawQR(a.Err, qr, qrStyleFor(a.Err))
		a.printMessage("If the QR code does not fit or does not scan, enlarge the window, or open %s", state.QRPath)
	}
}
