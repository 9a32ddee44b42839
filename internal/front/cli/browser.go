package cli

import (
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/proxy"
)

func (a *app) browserCommand() *cobra.Command {
	var withDeps, install, noInstall bool
	command := &cobra.Command{
		Use:   "browser",
		Short: "Show which browser is used, and install one if there is none",
		Args:  noArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if install && noInstall {
				return messages.Errorf("give either --install or --no-install")
			}
			var outcome struct {
				Message messages.Text `json:"message"`
				Data    struct {
					Installed      bool   `json:"installed"`
					ExecutablePath string `json:"executablePath"`
					ExitCode       *int   `json:"exitCode,omitempty"` // 0 after a download, as in xhs-mcp's earlier Node.js version
				} `json:"data"`
			}
			outcome.Message = messages.New("A browser is ready.")
			path, err := browser.FindExecutable(a.config.Daemon.BrowserPath, a.config.BrowserDir())
			needsDownload := err != nil && a.config.Daemon.BrowserPath == ""
			if install || (needsDownload && !noInstall) {
				a.printMessage("Downloading Chrome for Testing (about 170 MB)…")
				path, err = browser.Install(command.Context(), a.browserSource(), a.config.BrowserDir())
				outcome.Message, outcome.Data.ExitCode = messages.New("Installed Chrome for Testing."), new(0)
				pathInUse, _ := browser.FindExecutable(a.config.Daemon.BrowserPath, a.config.BrowserDir())
				if pathInUse != path {
					outcome.Message = messages.New("Installed Chrome for Testing. To use it, set XHS_BROWSER_PATH to its path.")
				}
			}
			if withDeps {
				a.printMessage("This command does not install system packages. If the browser lacks libraries, install your " +
					"distribution's chromium package.")
			}
			outcome.Data.Installed, outcome.Data.ExecutablePath = err == nil, path
			return a.showOutcome("browser", outcome, err)
		},
	}
	command.Flags().BoolVar(&noInstall, "no-install", false, "only look for a browser, and fail if there is none")
	command.Flags().BoolVar(&withDeps, "with-deps", false, "accepted for older scripts; says how to get the system libraries")
	command.Flags().BoolVar(&install, "install", false, "download the newest Chrome for Testing, even if there is a browser")
	return command
}

func (a *app) browserSource() browser.Source {
	source := browser.Google
	if a.config.BrowserMirror != "" {
		source = browser.Mirror(a.config.BrowserMirror)
	}
	source.Proxy = proxy.ForRequest
	if configured := a.config.Daemon.Proxy; configured != "" {
		source.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(configured) }
	}
	return source
}
