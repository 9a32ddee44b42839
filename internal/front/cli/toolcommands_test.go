package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/content/media"
)

// sentArguments returns the JSON that a tool's command sends to the daemon, or the message that refuses the command line.
func sentArguments(toolName string, args ...string) string {
	a := &app{config: new(config.Config)}
	tool := catalogue.Lookup(toolName)
	command, readArguments := a.commandWithFlags("test", tool)
	if err := command.ParseFlags(args); err != nil {
		return usageError(command, args, err).String()
	}
	arguments, err := readArguments(command.Flags().Args())
	if err != nil {
		return err.Error()
	}
	encoded, _ := json.Marshal(arguments)
	sent, _, err := tool.Normalize(encoded, media.Rules{}, "")
	if err != nil {
		return err.Error()
	}
	return string(sent)
}

func TestRepeatedFlagDoesNotDropPostContent(t *testing.T) {
	for args, want := range map[string]string{
		"--tags|咖啡|--tags|手冲,探店":    `"tags":"咖啡,手冲,探店"`,
		`--tags|["a","b"]|--tags|c`: `"tags":"a,b,c"`,
		"--tags|coffee tea":         `"tags":"coffee tea"`,
		"--content|甲|--content|乙":   "--content was given more than once",
		"--subtitle|甲|--subtitle|乙": "--subtitle was given more than once",
		"--file|a.md|--file|b.md":   "--file was given more than once",
		"--title|甲|--title|甲":       `"title":"甲"`,
		"--fit|pad|--fit|crop":      `"fit":"crop"`,
	} {
		if got := sentArguments(catalogue.SaveDraftTool, strings.Split(args, "|")...); !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", args, got, want)
		}
	}
}

func TestCommentAcceptsItsTextAsNoteOrText(t *testing.T) {
	for _, flag := range []string{"--note", "--text"} {
		if got := sentArguments("xhs_comment_on_note", strings.Repeat("a", 24), flag, "谢谢"); !strings.Contains(got, `"note":"谢谢"`) {
			t.Errorf("%s gave %s", flag, got)
		}
	}
}

func TestRepeatedAPIClientListFlagsAreCombined(t *testing.T) {
	flags := new(app).addAccessCommand().Flags()
	for _, name := range []string{"tools", "media-dirs"} {
		if err := flags.Parse([]string{"--" + name, "a", "--" + name, "b"}); err != nil || flagText(flags.Lookup(name)) != "a\nb" {
			t.Errorf("--%s is %q (%v)", name, flagText(flags.Lookup(name)), err)
		}
	}
}

func TestAPairMayHaveLineBreaksUnlessEveryLineIsAPair(t *testing.T) {
	for _, test := range []struct {
		tool string
		args []string
		want []string
	}{
		{"xhs_draft_replies", []string{"a=>谢谢！\n欢迎再来", "b=>好"}, []string{`"谢谢！\n欢迎再来"`, `"好"`}},
		{"xhs_draft_replies", []string{"--replies", "a=>步骤：\n先称豆\n磨豆=>注水"}, []string{`"步骤：\n先称豆\n磨豆=>注水"`}},
		{catalogue.SaveDraftTool, []string{"--replace", "甲=>乙\r\n丙=>丁\r\n", "--replace", ""}, []string{`[{"new":"乙","old":"甲"},{"new":"丁","old":"丙"}]`}},
		{catalogue.SaveDraftTool, []string{"--replace", "甲\n乙=>丙\n\n丁\n"}, []string{`[{"new":"丙\n\n丁\n","old":"甲\n乙"}]`}},
		{catalogue.SaveDraftTool, []string{"--replace", `[{"old":"甲","new":"乙"}]`}, []string{`[{"new":"乙","old":"甲"}]`}},
		{"xhs_dismiss", []string{"a,b", "c"}, []string{`["a","b","c"]`}},
	} {
		got := sentArguments(test.tool, test.args...)
		for _, want := range test.want {
			if !strings.Contains(got, want) {
				t.Errorf("%q gave %s, want %s in it", test.args, got, want)
			}
		}
	}
}
