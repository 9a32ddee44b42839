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
	a.printMessage("This connects your assistant to Xiaohongshu. Press Enter to accept the default answer, or Ctrl-C to stop.")
	steps := []func(context.Context) error{
		w.choosePostingMethod,
		w.explainRisk,
		w.checkMachine,
		w.offerEverydayBrowser,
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
		a.printMessage("When you have practised enough, remove the server %s from your assistant's settings, and run setup again.",
			a.serverEntryName())
	}
	a.printMessage("Now say to your assistant: “Make three Xiaohongshu cards about pour-over coffee, and show me before you publish.”")
	return nil
}

func (w *wizard) choosePostingMethod(ctx context.Context) error {
	if w.config.Sandbox {
		w.method = inSandbox
		return nil
	}
	w.printMessage("How do you want to post?\n  1  By hand. Your assistant prepares each post and sends it to your phone. " +
		"You do not log in here.\n  2  With approval. This program logs in to your account, and sends each post or comment after you " +
		"approve it.\n  3  In the sandbox. Practise on a built-in imitation of the site. You need no account.")
	for !slices.Contains([]postingMethod{byHand, withApproval, inSandbox}, w.method) {
		line, hasAnswer := w.askOrEOF(ctx, w.stdin, messages.New("Choose 1, 2 or 3 [1] "))
		if !hasAnswer {
			return exitCode(exitInterrupted)
		}
		w.method = cmp.Or(postingMethod(width.Fold.String(line)), byHand) // Fold turns a full-width digit into an ASCII digit.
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

// The answers that a question gets if the user only presses Enter.
const defaultYes, defaultNo = true, false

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
		case isYes(line):
			return true, nil
		case slices.Contains([]string{"n", "no", "否", "不", "不要"}, line):
			return false, nil
		}
	}
}

func (w *wizard) checkMachine(ctx context.Context) error {
	_, findErr := browser.FindExecutable("", w.config.BrowserDir())
	if findErr != nil && w.config.Daemon.BrowserPath == "" && w.config.Daemon.CDPURL == "" {
		wantsDownload, err := w.confirm(ctx, defaultYes, messages.New("No browser was found. Download Chrome for Testing (about 170 MB)?"))
		if wantsDownload {
			_, err = browser.Install(ctx, w.browserSource(), w.config.BrowserDir())
		}
		if err != nil {
			return err
		}
	}
	w.printMessage("Checking the browser and its fonts…")
	diagnosis := doctor.Examine(ctx, w.config, w.daemonClient, w.dependencies.CheckSiteOverrides)
	// Always show the checks of the browser and the fonts. Show the others only if they found a problem.
	diagnosis.Checks = slices.DeleteFunc(diagnosis.Checks, func(c doctor.Check) bool {
		return c.Status == doctor.OK && c.Name != "browser" && c.Name != "fonts"
	})
	return w.showChecks("doctor", diagnosis, diagnosis.Err())
}

// offerEverydayBrowser asks whether to work in the browser that the user normally browses with, instead of starting a separate one.
// It must run before the daemon starts, since the daemon reads the cdp_url setting only once.
func (w *wizard) offerEverydayBrowser(ctx context.Context) error {
	if w.method != withApproval || w.config.Daemon.CDPURL != "" || !browser.HasEverydayBrowser() {
		return nil
	}
	w.printMessage("Xiaohongshu allows only one web login at a time, so logging in here logs you out in your everyday browser. " +
		"To avoid that, this program can work in your everyday browser, if that is Chrome or Edge, version 144 or later.\nThe browser " +
		"then asks you to allow remote debugging. That gives this program full control of the browser: every tab, cookie and saved " +
		"login. This program uses only tabs that it opens itself, and never changes your cookies.")
	isWanted, err := w.confirm(ctx, defaultNo, messages.New("Should this program work in your everyday browser?"))
	if !isWanted {
		return err
	}
	if err := setup.SaveSetting(w.config.SettingsFile(), "cdp_url", browser.Auto); err != nil {
		return err
	}
	w.printMessage("Open chrome://inspect/#remote-debugging (in Edge, edge://inspect), and allow remote debugging there. " +
		"Press Allow when the browser asks.")
	return w.reloadSettings()
}

func (w *wizard) explainRisk(ctx context.Context) error {
	w.hasStatedRisk = true
	if w.method == byHand {
		w.printMessage("Xiaohongshu penalises accounts that use AI to write, post or interact. " +
			"If you post by hand, this program never uses your account, but some risk remains: you must still declare AI-generated " +
			"content in the app.")
		return nil
	}
	w.printMessage("%s", catalogue.RiskNotice)
	if w.method == inSandbox {
		return nil
	}
	isAccepted, err := w.confirm(ctx, defaultNo, messages.New("Do you accept that risk to your own account?"))
	if err == nil && !isAccepted {
		return xhs.Errorf(xhs.NotAllowed, "you did not accept the risk, so nothing was set up").
			Then("Run %v again, and choose to post by hand or to practise in the sandbox.", messages.Setup)
	}
	return err
}

// saveSettings writes to config.toml, because an assistant does not inherit this shell's environment variables.
// Approval is always turned on, even for posting by hand: if the user logs in later, an assistant must still ask first.
func (w *wizard) saveSettings(ctx context.Context) error {
	hasFixedConsole := w.config.Daemon.Console.Origin != "" // A console with a fixed address serves the links for the phone itself.
	if w.method == byHand && w.config.PhoneLink == config.PhoneLinkOff && !hasFixedConsole {
		isAllowed, err := w.confirm(ctx, defaultYes,
			messages.New("Allow your phone to download drafts from this computer over your Wi-Fi? Each draft gets a secret link that "+
				"works for 15 minutes."))
		if isAllowed {
			err = setup.SaveSetting(w.config.SettingsFile(), "phone_link", string(config.PhoneLinkLAN))
		}
		if err != nil {
			return err
		}
	}
	policy, err := config.FilePolicy(w.config.Paths)
	if err == nil && !policy.Approval {
		err = setup.SaveSetting(w.config.SettingsFile(), "approval", "writes")
	}
	if err == nil && w.method != byHand {
		w.printMessage("Approval is on: each post, comment or other change waits for you. "+
			"If your assistant does not ask you directly, approve it in %v. "+
			"An assistant that can run terminal commands can bypass approval.", messages.Console)
	}
	return err
}

func (w *wizard) connectClients(ctx context.Context) error {
	system, err := setup.ThisSystem()
	if err != nil {
		return err
	}
	installed := setup.InstalledClients(system)
	if len(installed) == 0 {
		w.printMessage("No assistant was found. After you install one, run %v, where CLIENT is one of %s.",
			messages.Setup.WithPositional("CLIENT"), strings.Join(setup.ClientNames(), ", "))
		return nil
	}
	w.printMessage("Quit each assistant before you add xhs-mcp to it. A running assistant may overwrite the change to its settings.")
	for _, client := range installed {
		isWanted, err := w.confirm(ctx, defaultYes, messages.New("Add xhs-mcp to %s?", client.Title))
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
		w.printMessage("Logging in to the sandbox, which scans the QR code by itself. You do not need your phone.")
	} else {
		wantsLogin, err := w.confirm(ctx, defaultYes, messages.New("Log in now? You can also ask your assistant to log in later."))
		if !wantsLogin {
			return err
		}
	}
	return w.showResult(messages.Login.Tool, w.login(ctx, messages.Login.Tool, ""))
}
