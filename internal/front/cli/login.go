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
	Wait int    `json:"wait"`
}

func (a *app) loginCommand(t *catalogue.Tool) *cobra.Command {
	var code string
	command := &cobra.Command{
		Use:   t.Command,
		Short: "Log in by scanning a QR code, and wait until that is done",
		Args:  noArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.show(t.Name, a.login(command.Context(), t.Name, code))
		},
	}
	flags := command.Flags()
	flags.StringVar(&code, "code", "", "the SMS code, if a login in progress has asked for one")
	flags.StringP("timeout", "t", "", "how many seconds to wait (default 300)")
	flags.Lookup("timeout").Annotations = map[string][]string{settingKey: {"login_timeout"}}
	return command
}

func (a *app) login(ctx context.Context, tool, code string) *mcp.CallToolResult {
	deadline := time.Now().Add(a.config.LoginTimeout)
	stdin := bufio.NewReader(a.In)
	var shown catalogue.LoginResult
	var shownQR []byte
	for arguments := (loginArguments{Code: code}); ; {
		result := a.call(ctx, tool, arguments)
		state := protocol.Read[catalogue.LoginResult](result)
		var qr []byte
		if pictures := protocol.Pictures(result); len(pictures) > 0 {
			qr = pictures[0].Data
		}
		wrongCode := arguments.Code != "" && protocol.Read[commonKeys](result).Kind == xhs.Refused && shown.Step == xhs.StepSMS
		switch {
		case wrongCode:
			a.printMessage("%s", state.Message)
			state = shown
		case result.IsError || state.Step == xhs.StepDone:
			return result
		case state.Step != shown.Step || !state.Message.Equal(shown.Message) || !bytes.Equal(qr, shownQR):
			a.showLoginStep(state, qr, shown.Step == "")
			shown, shownQR = state, qr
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

// askOrEOF is like ask, but given is false at the end of input.
// If ctx ends first, the read stays blocked until the process exits.
func (a *app) askOrEOF(ctx context.Context, stdin *bufio.Reader, question messages.Text) (line string, given bool) {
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

func (a *app) showLoginStep(state catalogue.LoginResult, qr []byte, first bool) {
	if first && !a.hasStatedRisk && !state.Notice.IsZero() {
		a.printMessage("%s\n", state.Notice)
	}
	a.printMessage("%s", state.Message)
	if state.Step == xhs.StepSMS && !isTerminal(a.In) {
		a.printMessage("Give it from another shell with %v.", messages.Login.With("code", "CODE"))
	}
	if qr != nil {
		drawQR(a.Err, qr, qrStyleFor(a.Err))
		a.printMessage("If the code does not fit or does not scan, enlarge the window, or open %s", state.QRPath)
	}
}
