package cli

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/catalogue"
)

func TestAllHelpIsInChinese(t *testing.T) {
	t.Setenv("XHS_HOME", t.TempDir())
	t.Setenv("XHS_LANG", "")
	t.Setenv("LC_ALL", "zh_CN.UTF-8")
	chinese, example := regexp.MustCompile(`\p{Han}`), regexp.MustCompile(`^$|^  .*xhs-mcp `)
	run := func(words ...string) {
		var out bytes.Buffer
		Run(t.Context(), words, Streams{Out: &out, Err: &out}, Dependencies{})
		for line := range strings.SplitSeq(out.String(), "\n") {
			if !chinese.MatchString(line) && !example.MatchString(line) {
				t.Errorf("%v shows %q", words, line)
			}
		}
	}
	var walk func(*cobra.Command)
	walk = func(command *cobra.Command) {
		run(append(strings.Fields(command.CommandPath())[1:], "--help")...)
		for _, subcommand := range command.Commands() {
			walk(subcommand)
		}
	}
	_, root := newRootCommand()
	walk(root)
	run("help")
	run("help", "usernote", "edit")
	for _, invalidArgs := range []string{
		"nothing", "help nothing", "search --nothing", "search -z", "search --limit",
		"reject", "report a b", "resolve", "browser --check=maybe",
	} {
		run(strings.Fields(invalidArgs)...)
	}
}

func TestLoginStepsAreInChinese(t *testing.T) {
	var out bytes.Buffer
	a := &app{Streams: Streams{Err: &out}, config: &config.Config{Lang: "zh"}}
	a.showLoginStep(catalogue.LoginResult{Message: messages.New("The code was scanned. Confirm the login on the phone.")}, nil, false)
	if want := "已扫码，请在手机上确认登录。\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
