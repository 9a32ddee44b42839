package cli

import (
	"bufio"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/text/width"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/front/doctor"
	"xhs-mcp/internal/front/setup"
)

// postingMethod is how the user wants to post. Its value is the number that the user types to choose it.
type postingMethod string

const (
	byHand       postingMethod = "1"
	withApproval postingMethod = "2"
	inSandbox    postingMethod = "3"
)

type wizard struct {
	*app
	flags  *pflag.FlagSet
	stdin  *bufio.Reader
	method postingMethod
}

func (a *app) runWizard(ctx context.Context, flags *pflag.FlagSet) error {
	w := &wizard{app: a, flags: flags, stdin: bufio.NewReader(a.In)}
	a.printMessage("This connects your assistant to Xiaohongshu. Enter takes the suggested answer, and Ctrl-C stops.")
	steps := []func(context.Context) error{
		w.choosePostingMethod,
		w.explainRisk,
		w.checkMachine,
		w.offerOwnBrowser,
		w.saveSettings,
		w.connectClients,
		w.logIn,
	}
	for _, step := range steps {
		a.printMessage("")
		if err := step(ctx); err != nil {
			return err
		}
	}
	switch w.method {
	case byHand:
		a.printMessage("Now say to your assistant: “Write a Xiaohongshu post about pour-over coffee, and send it to my phone.”")
		return nil
	case inSandbox:
		a.printMessage("When you have practised enough, remove xhs-sandbox from your assistant, and run setup again.")
	}
	a.printMessage("Now say to your assistant: “Make three Xiaohongshu cards about pour-over coffee, and show me before you publish.”")
	return nil
}

func (w *wizard) choosePostingMethod(ctx context.Context) error {
	if w.config.Sandbox {
		w.method = inSandbox
		return nil
	}
	w.printMessage("How do you want to post?\n" +
		"  1  By hand. Your assistant prepares each post and sends it to your phone. No login.\n" +
		"  2  With approval. This program logs in, and posts and replies once you have approved.\n" +
		"  3  In the sandbox, a built-in mock site, to practise. No account.")
	for !slices.Contains([]postingMethod{byHand, withApproval, inSandbox}, w.method) {
		line, hasAnswer := w.askOrEOF(ctx, w.stdin, messages.New("Choose 1, 2 or 3 [1] "))
		if !hasAnswer {
			return exitCode(exitInterrupted)
		}
		w.method = cmp.Or(postingMethod(width.Fold.String(line)), byHand)
	}
	if w.method != inSandbox {
		return nil
	}
	_ = w.flags.Set("sandbox", "true") // This cannot fail, since every command has the flag.
	return w.reloadSettings()
}

// reloadSettings applies a changed flag or setting. It closes the daemon client, which was made with the old settings.
func (w *wizard) reloadSettings() error {
	w.daemonClient.Close()
	return w.loadSettings(w.flags)
}

// confirm repeats a yes-or-no question until the answer is valid. The end of input never counts as yes.
func (w *wizard) confirm(ctx context.Context, defaultAnswer bool, question messages.Text) (bool, error) {
	choices := " [y/N] "
	if defaultAnswer {
		choices = " [Y/n] "
	}
	for {
		line, hasAnswer := w.askOrEOF(ctx, w.stdin, messages.New("%v%s", question, choices))
		line = strings.ToLower(line)
		switch {
		case !hasAnswer:
			return false, exitCode(exitInterrupted)
		case line == "":
			return defaultAnswer, nil
		case slices.Contains([]string{"y", "yes", "是", "好", "要"}, line):
			return true, nil
		case slices.Contains([]string{"n", "no", "否", "不", "不要"}, line):
			return false, nil
		}
	}
}

func (w *wizard) checkMachine(ctx context.Context) error {
	_, findErr := browser.Find("", w.config.Browsers())
	if findErr != nil && w.config.Daemon.BrowserPath == "" && w.config.Daemon.CDPURL == "" {
		wantsDownload, err := w.confirm(ctx, true, messages.New("No browser was found. Download Chrome for Testing (about 170 MB)?"))
		if wantsDownload {
			_, err = browser.Install(ctx, w.browserSource(), w.config.Browsers())
		}
		if err != nil {
			return err
		}
	}
	w.printMessage("Checking the browser and its fonts…")
	diagnosis := w.diagnose(ctx, nil)
	// Show the browser and the fonts, and any other check only if it found a problem.
	diagnosis.Checks = slices.DeleteFunc(diagnosis.Checks, func(c doctor.Check) bool {
		return c.Status == doctor.OK && c.Name != "browser" && c.Name != "fonts"
	})
	return w.showChecks("doctor", diagnosis, diagnosis.Err())
}

// offerOwnBrowser asks whether to use the user's everyday browser.
// It must run before the daemon starts, since the daemon reads that setting only once.
func (w *wizard) offerOwnBrowser(ctx context.Context) error {
	if w.method != withApproval || w.config.Daemon.CDPURL != "" || !browser.HasEverydayBrowser() {
		return nil
	}
	w.printMessage("The site allows one web login, so logging in here logs your everyday browser out. " +
		"This program can work in that browser instead, if it is Chrome or Edge 144 or later.\n" +
		"The browser then asks you to allow remote debugging. That grants full control of it: every tab, cookie and saved login. " +
		"This program uses only tabs that it opens itself, and never changes your cookies.")
	isWanted, err := w.confirm(ctx, false, messages.New("Work in your everyday browser?"))
	if !isWanted {
		return err
	}
	if err := setup.Set(w.config.SettingsFile(), "cdp_url", browser.Auto); err != nil {
		return err
	}
	w.printMessage("Open chrome://inspect/#remote-debugging (in Edge, edge://inspect), and allow remote debugging there. " +
		"Press Allow when the browser asks.")
	return w.reloadSettings()
}

func (w *wizard) explainRisk(ctx context.Context) error {
	w.hasStatedRisk = true
	if w.method == byHand {
		w.printMessage("Xiaohongshu penalises accounts that AI writes, posts or interacts for. Posting by hand keeps software " +
			"off your account, but is no guarantee: what a model made must still be declared in the app.")
		return nil
	}
	w.printMessage("%s", catalogue.RiskNotice)
	if w.method == inSandbox {
		return nil
	}
	isAccepted, err := w.confirm(ctx, false, messages.New("Do you accept that risk to your own account?"))
	if err == nil && !isAccepted {
		return xhs.Errorf(xhs.NotAllowed, "you did not accept the risk, so nothing was set up").
			Then("Run %v again, and choose to post by hand or to practise in the sandbox.", messages.Setup)
	}
	return err
}

// saveSettings writes to config.toml, since this shell's variables would not reach a client.
// Approval is always turned on, even for posting by hand: if the user logs in later, an assistant must still ask first.
func (w *wizard) saveSettings(ctx context.Context) error {
	if w.method == byHand && w.config.PhoneLink == config.PhoneLinkOff && w.config.Daemon.Console.Origin == "" {
		isAllowed, err := w.confirm(ctx, true,
			messages.New("May your phone fetch a draft from this computer over your Wi-Fi? Each link is secret, and lasts 15 minutes."))
		if isAllowed {
			err = setup.Set(w.config.SettingsFile(), "phone_link", string(config.PhoneLinkLAN))
		}
		if err != nil {
			return err
		}
	}
	policy, err := config.FilePolicy(w.config.Paths)
	if err == nil && !policy.Approval {
		err = setup.Set(w.config.SettingsFile(), "approval", "writes")
	}
	if err == nil && w.method != byHand {
		w.printMessage("Approval is on. Decide in %v, unless your assistant asks you itself. "+
			"It cannot stop an agent that has your shell.", messages.Console)
	}
	return err
}

func (w *wizard) connectClients(ctx context.Context) error {
	system, err := setup.ThisSystem()
	if err != nil {
		return err
	}
	installed := setup.Installed(system)
	if len(installed) == 0 {
		w.printMessage("No assistant was found. Once you have one, run %v with one of %s.",
			messages.Setup.On("CLIENT"), strings.Join(setup.Names(), ", "))
		return nil
	}
	w.printMessage("Close an assistant before you add to it, since it may write its settings too.")
	for _, client := range installed {
		isWanted, err := w.confirm(ctx, true, messages.New("Add xhs-mcp to %s?", client.Title))
		if err != nil {
			return err
		}
		if isWanted {
			// connectClient has shown any failure, so continue with the other clients.
			_ = w.connectClient(client, setupOptions{}, w.flags)
		}
	}
	return nil
}

func (w *wizard) logIn(ctx context.Context) error {
	if w.method == byHand {
		return nil
	}
	if w.method == inSandbox {
		w.printMessage("Logging in to the sandbox, which scans its own code. You do not need your phone.")
	} else if wantsLogin, err := w.confirm(ctx, true, messages.New("Log in now? Your assistant can also do it later.")); !wantsLogin {
		return err
	}
	return w.showResult(messages.Login.Tool, w.login(ctx, messages.Login.Tool, ""))
}
