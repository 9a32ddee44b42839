package cli

import (
	"bufio"
	"context"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/front/doctor"
	"xhs-mcp/internal/front/setup"
)

type wizard struct {
	*app
	flags *pflag.FlagSet
	typed *bufio.Reader
}

func (a *app) runWizard(ctx context.Context, flags *pflag.FlagSet) error {
	w := wizard{a, flags, bufio.NewReader(a.In)}
	a.printMessage("This connects your assistant to Xiaohongshu. Enter takes the answer in capitals, and Ctrl-C stops.")
	for _, step := range []func(context.Context) error{w.checkMachine, w.chooseSite, w.offerApproval, w.connectClients, w.logIn} {
		a.printMessage("")
		if err := step(ctx); err != nil {
			return err
		}
	}
	a.printMessage("")
	if a.config.Sandbox {
		a.printMessage("When you have practised enough, remove xhs-sandbox from your assistant, " +
			"run setup again and answer no to the sandbox.")
	}
	a.printMessage("Now say to your assistant: “Make three Xiaohongshu cards about pour-over coffee, and show me before you publish.”")
	return nil
}

// agrees repeats a yes-or-no question until it understands the answer. The end of input never counts as yes.
func (w wizard) agrees(ctx context.Context, byDefault bool, question messages.Text) (bool, error) {
	choices := " [y/N] "
	if byDefault {
		choices = " [Y/n] "
	}
	for {
		line, given := w.answer(ctx, w.typed, messages.New("%v%s", question, choices))
		line = strings.ToLower(line)
		switch {
		case !given:
			return false, exitCode(exitInterrupted)
		case line == "":
			return byDefault, nil
		case slices.Contains([]string{"y", "yes", "是", "好", "要"}, line):
			return true, nil
		case slices.Contains([]string{"n", "no", "否", "不", "不要"}, line):
			return false, nil
		}
	}
}

func (w wizard) checkMachine(ctx context.Context) error {
	_, missing := browser.Find("", w.config.Browsers())
	if missing != nil && w.config.Daemon.BrowserPath == "" && w.config.Daemon.CDPURL == "" {
		download, err := w.agrees(ctx, true, messages.New("No browser was found. Download Chrome for Testing (about 170 MB)?"))
		if download {
			_, err = browser.Install(ctx, w.browserSource(), w.config.Browsers())
		}
		if err != nil {
			return err
		}
	}
	w.printMessage("Checking the browser and its fonts…")
	found := w.examine(ctx, nil)
	found.Checks = slices.DeleteFunc(found.Checks, func(c doctor.Check) bool {
		return c.Status == doctor.OK && c.Name != "browser" && c.Name != "fonts"
	})
	return w.showChecks("doctor", found, found.Err())
}

func (w wizard) chooseSite(ctx context.Context) error {
	w.printMessage("%s", catalogue.RiskNotice)
	if w.config.Sandbox {
		return nil
	}
	practise, err := w.agrees(ctx, true, messages.New("Practise first in the sandbox, a built-in mock site that needs no account?"))
	if err != nil {
		return err
	}
	if practise {
		w.link.Close()
		_ = w.flags.Set("sandbox", "true") // Every command has this switch.
		return w.load(w.flags)
	}
	accepted, err := w.agrees(ctx, false, messages.New("Do you accept that risk to your own account?"))
	if err == nil && !accepted {
		return xhs.Errorf(xhs.NotAllowed, "you did not accept the risk, so nothing was set up").
			Then("The sandbox needs no account: run %v.", messages.Setup.With("sandbox", ""))
	}
	return err
}

func (w wizard) offerApproval(ctx context.Context) error {
	// This shell's XHS_APPROVAL would not reach a client, so only the file counts.
	policy, err := config.FilePolicy(w.config.Paths)
	if err == nil && !policy.Approval {
		policy.Approval, err = w.agrees(ctx, true, messages.New("Should each post, comment and other write wait for your approval?"))
		if policy.Approval {
			err = setup.RequireApproval(w.config.SettingsFile())
		}
	}
	if err == nil && policy.Approval {
		w.printMessage("Approval is on. Decide in %v, unless your assistant asks you itself. "+
			"It cannot stop an agent that has your shell.", messages.Console)
	}
	return err
}

func (w wizard) connectClients(ctx context.Context) error {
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
		wanted, err := w.agrees(ctx, true, messages.New("Add xhs-mcp to %s?", client.Title))
		if err != nil {
			return err
		}
		if wanted {
			// connect has shown any failure, so continue with the other clients.
			_ = w.connect(client, setupOptions{}, w.flags)
		}
	}
	return nil
}

func (w wizard) logIn(ctx context.Context) error {
	if w.config.Sandbox {
		w.printMessage("Logging in to the sandbox, which scans its own code. You do not need your phone.")
	} else if now, err := w.agrees(ctx, true, messages.New("Log in now? Your assistant can also do it later.")); !now {
		return err
	}
	return w.show(messages.Login.Tool, w.login(ctx, messages.Login.Tool, ""))
}
