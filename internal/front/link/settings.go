package link

import (
	"maps"
	"slices"
	"strings"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

const budgetsSetting = "XHS_BUDGETS"

// policyFor returns the policy to send with a call, or an error if the running daemon must not run the call.
func (l *Link) policyFor(hello protocol.Hello, request protocol.Request) (config.Policy, error) {
	policy, tool := request.Caller.Policy, catalogue.Lookup(request.Name)
	if tool != nil && !tool.Effect.Offline {
		if err := l.checkProxyAndBrowser(hello); err != nil {
			return policy, err
		}
	}
	daemonHasOurBudgets := l.config.Daemon.RawSettings()[budgetsSetting] == hello.Settings[budgetsSetting]
	callHasOurBudgets := slices.Equal(policy.Budgets, l.config.Daemon.Budgets)
	if daemonHasOurBudgets && callHasOurBudgets {
		policy.Budgets = nil // The daemon applies these budgets already.
	}
	// An older daemon may ignore a restriction that it does not know. So it gets only calls that report on or cancel a job.
	isAboutJob := request.Name == catalogue.GetJobTool || request.Name == catalogue.CancelJobTool
	if hello.Build.IsEarlierReleaseThan(l.build) && !isAboutJob {
		return policy, xhs.Errorf(xhs.Unavailable, "an older daemon is still finishing its work; nothing was tried").
			Because(xhs.ReasonOlderDaemon).Then("Call again when its jobs have ended, or have the user run %v. "+
			"A write that awaits approval also holds up the upgrade, and is kept if the daemon is stopped.", messages.Stop)
	}
	return policy, nil
}

// checkProxyAndBrowser fails if this front end is set to use a proxy or the user's own browser, but the daemon's setting differs.
// The site would otherwise see an IP address or a login that the user does not expect.
func (l *Link) checkProxyAndBrowser(hello protocol.Hello) error {
	ownSettings := l.config.CurrentRawSettings()
	for _, name := range []string{"XHS_PROXY", "XHS_CDP_URL"} {
		if wanted := ownSettings[name]; wanted != "" && wanted != hello.Settings[name] {
			return xhs.Errorf(xhs.NotAllowed, "this client sets %s, but the running daemon was started with a different value or "+
				"without it; nothing was tried", messages.Identifier(name)).
				Because(xhs.ReasonOtherRoute).
				Then("Have the user run %v and call again. A setting in config.toml applies to every client.", messages.Stop)
		}
	}
	return nil
}

// settingsWarning returns a warning about the settings that differ between the running daemon and this front end.
func (l *Link) settingsWarning(hello protocol.Hello) messages.Text {
	ownSettings := l.config.CurrentRawSettings()
	isSame := func(name string) bool { return ownSettings[name] == hello.Settings[name] }
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(ownSettings)), isSame)
	if len(names) == 0 {
		return messages.Text{}
	}
	warning := messages.New("The running daemon was started with a different %s, and still uses it. "+
		"To apply this process's setting, run %v and call again.",
		strings.Join(names, ", "), messages.Stop)
	if slices.Contains(names, budgetsSetting) {
		return messages.New("%v Until then, the lower of each budget applies to this process's calls.", warning)
	}
	return warning
}
