package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/front/link"
	"xhs-mcp/internal/front/setup"
)

type setupOptions struct {
	name, file string
	printOnly  bool
}

func (a *app) setupCommand() *cobra.Command {
	var options setupOptions
	command := &cobra.Command{
		Use:   "setup [CLIENT]",
		Short: "Set up step by step, or add this program to one MCP client",
		Long: a.audience().Say("With no CLIENT, check this machine, connect your assistants and log in, step by step.\nWith CLIENT, "+
			"back up that client's configuration and add this program to it.\nCLIENT is one of %s.",
			strings.Join(setup.ClientNames(), ", ")),
		ValidArgs: setup.ClientNames(),
		RunE: func(command *cobra.Command, words []string) error {
			hasOptions := options != setupOptions{}
			if len(words) == 0 && !hasOptions && isTerminal(a.In) {
				return a.runWizard(command.Context(), command.Flags())
			}
			if len(words) == 0 {
				return messages.Errorf("name a client: %s", strings.Join(setup.ClientNames(), ", "))
			}
			client, err := setup.FindClient(strings.Join(words, " "))
			if err != nil {
				return a.showOutcome("setup", nil, err)
			}
			return a.connectClient(client, options, command.Flags())
		},
	}
	flags := command.Flags()
	flags.BoolVar(&options.printOnly, "print", false, "show the entry and change nothing")
	flags.StringVar(&options.name, "name", "", "the server's name in the client (default xhs, followed by the account and sandbox)")
	flags.StringVar(&options.file, "file", "", "another file in the client's format, such as a project's")
	return command
}

// connectClient adds this server to an MCP client's configuration file. For a client whose file setup does not edit,
// it shows a link or command that adds the server.
func (a *app) connectClient(client setup.Client, options setupOptions, flags *pflag.FlagSet) error {
	server, err := a.serverEntry(options.name, flags)
	if err != nil {
		return a.showOutcome("setup", nil, err)
	}
	type setupResult struct {
		Client string `json:"client"`
		Name   string `json:"name"`
		setup.Outcome
		// Import is a link to open or a command to run.
		Import string        `json:"import,omitempty"`
		Next   messages.Text `json:"next"`
	}
	result := setupResult{Client: client.Title, Name: server.Name, Next: client.Next}
	variableWarnings := leftOutVariableWarnings()
	result.Import, err = client.ImportLinkOrCommand(server)
	if result.Import != "" && options.file != "" {
		err = xhs.Invalid(xhs.Problemf("file", "setup does not edit a file for %s", client.Title)).Then("Leave out --file.")
	}
	if result.Import != "" || err != nil {
		result.Warnings = variableWarnings
		return a.showOutcome("setup", result, err)
	}
	file, err := clientFile(client, options.file)
	if err != nil {
		return a.showOutcome("setup", nil, err)
	}
	if options.printOnly {
		a.printFooter(protocol.Footer{Warnings: a.audience().FormatAll(variableWarnings)})
		return a.printEntry(client, file, server)
	}
	result.Outcome, err = client.Install(file, server)
	result.Warnings = append(result.Warnings, variableWarnings...)
	return a.showOutcome("setup", result, err)
}

// leftOutVariableWarnings warns of variables, such as XHS_READ_ONLY, that are set in this shell but will not reach the client.
func leftOutVariableWarnings() []messages.Text {
	var names []string
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		isPassedOn := slices.Contains([]string{"XHS_HOME", "XHS_ACCOUNT", "XHS_SANDBOX", "XHS_LANG"}, name)
		if strings.HasPrefix(name, "XHS_") && value != "" && !isPassedOn {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	return []messages.Text{messages.New("The client will not get these variables from this shell: %s. "+
		"To make the client use a setting, put the setting in config.toml.", strings.Join(names, ", "))}
}

func clientFile(client setup.Client, fileFlag string) (string, error) {
	if fileFlag != "" {
		return filepath.Abs(fileFlag)
	}
	system, err := setup.ThisSystem()
	return client.File(system), err
}

func (a *app) printEntry(client setup.Client, file string, server setup.Server) error {
	snippet, err := client.Snippet(server)
	if err == nil {
		a.printMessage("For %s:", file)
		_, err = a.Out.Write(snippet)
	}
	return err
}

// serverEntry describes how a client should start this program: on the same data, and with the settings that were given as flags.
// The entry must work in the client's environment, which differs from this shell's.
func (a *app) serverEntry(name string, flags *pflag.FlagSet) (setup.Server, error) {
	program, err := os.Executable()
	if err != nil {
		return setup.Server{}, err
	}
	if strings.Contains(filepath.ToSlash(program), "/go-build") {
		return setup.Server{}, xhs.Errorf(xhs.InvalidInput, "this program is a temporary file that `go run` built").
			Then("Install it with `go install ./cmd/xhs-mcp`, and repeat this command with the installed program.")
	}
	program, err = link.StableProgramPath(program, a.config.StableProgramDir())
	if err != nil {
		return setup.Server{}, xhs.Errorf(xhs.Unavailable, "cannot keep a copy of the program: %v", err).
			Then("Close the clients that run xhs-mcp, and check that the data folder can be written.")
	}
	s := setup.Server{Name: a.serverEntryName(), Command: program, Args: a.serverArgs(flags), Env: map[string]string{}}
	if !a.config.HasDefaultHome() {
		s.Env["XHS_HOME"] = a.config.Home
	}
	// A client does not pass LANG on to its servers, so name the language in the entry.
	if a.config.Lang != a.config.LangIgnoringEnv() {
		s.Env["XHS_LANG"] = a.config.Lang.Code()
	}
	if runtime.GOOS == "linux" {
		// Without these variables the browser could not open a window.
		s.ForwardedVariables = []string{"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"}
	}
	s.Name = cmp.Or(name, s.Name)
	return s, nil
}

// serverArgs returns the arguments that start a server on this account, with the settings that were given as flags.
func (a *app) serverArgs(flags *pflag.FlagSet) []string {
	args := []string{"mcp"}
	// accountFlags select this account. They include "--account default" or "--sandbox=false" where config.toml would select another.
	accountFlags := a.config.Audience.Flags
	if slices.Contains(accountFlags, "--account") {
		args = append(args, "--account", a.config.Account)
	}
	if i := slices.IndexFunc(accountFlags, func(flag string) bool { return strings.HasPrefix(flag, "--sandbox") }); i >= 0 {
		args = append(args, accountFlags[i])
	}
	flags.Visit(func(flag *pflag.Flag) {
		switch {
		case flag.Name == "account", flag.Name == "sandbox", flag.Name == "home":
			// An environment variable may set these too, so they are taken from the settings: above, and in serverEntry.
		case flag.Name == "browser-path":
			args = append(args, "--browser-path", a.config.Daemon.BrowserPath)
		case flag.Annotations[settingKey] != nil:
			args = append(args, "--"+flag.Name+"="+flagText(flag))
		}
	})
	return args
}

// serverEntryName returns the name under which a client's settings list this account's server.
func (a *app) serverEntryName() string {
	name := "xhs"
	if a.config.Account != config.DefaultAccount {
		name += "-" + a.config.Account
	}
	if a.config.Sandbox {
		name += "-sandbox"
	}
	return name
}
