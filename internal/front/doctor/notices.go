package doctor

import (
	"context"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/notify"
	"xhs-mcp/internal/base/xhs"
)

// SendTestNotification sends a test notification to each configured service, and adds a check for each.
func (d *Diagnosis) SendTestNotification(ctx context.Context, settings config.Daemon) {
	const name = "notice"
	if len(settings.Notify) == 0 {
		err := xhs.Errorf(xhs.InvalidInput, "no notification service is set").Then("Set XHS_NOTIFY to an address such as " +
			"ntfy://ntfy.sh/YOUR-SECRET-TOPIC.")
		d.Checks = append(d.Checks, failedCheck(name, err))
	}
	test := notify.Message{Text: "xhs-mcp: " + messages.InEveryLanguage(messages.New("This is a test"))}
	if consoleURL := settings.Console.URL(); consoleURL != "" {
		test.Link = consoleURL + "/"
	}
	for _, address := range settings.Notify {
		service, err := notify.ParseAddress(address)
		if err == nil {
			err = service.Send(ctx, test)
		}
		check := Check{Name: name, Status: OK, Summary: messages.New("%s accepted the test", service.Kind)}
		if err != nil {
			check = failedCheck(name, xhs.Errorf(xhs.Unavailable, "%v", err).
				Then("Check that address in XHS_NOTIFY, and this machine's network."))
		}
		d.Checks = append(d.Checks, check)
	}
}
