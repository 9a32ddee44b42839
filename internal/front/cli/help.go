package cli

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"xhs-mcp/internal/base/messages"
)

//go:embed usage.tmpl
var usageTemplate string

// helpGroups are the sections of --help, in the order in which a user needs them.
var helpGroups = []struct {
	title    messages.Text
	commands string // names, separated by spaces
}{
	{messages.New("Get started"), "setup login status logout import-cookies console"},
	{messages.New("Write and publish"), "draft calendar cards themes prepare publish usernote"},
	{messages.New("Approve and track changes"), "approve reject jobs cancel resolve resume"},
	{messages.New("Reply and interact"), "inbox dismiss notifications comment delete-comment like collect follow"},
	{messages.New("Read and research"), "feeds search search-users note-detail comments profile download ideas"},
	{messages.New("Statistics, library and backup"), "analytics library backup"},
	{messages.New("Several accounts, or a new computer"), "accounts export import"},
	{messages.New("Run the server"), "mcp access tools call daemon stop"},
	{messages.New("Fix problems"), "doctor report check browser"},
}

type commandGroup struct {
	Title    messages.Text
	Commands []*cobra.Command
}

// groupsOf groups the root's subcommands by task. The subcommands of any other command form a single group.
func groupsOf(parent *cobra.Command) (groups []commandGroup) {
	ungrouped := slices.DeleteFunc(slices.Clone(parent.Commands()), func(c *cobra.Command) bool { return !c.IsAvailableCommand() })
	if parent.HasParent() {
		return []commandGroup{{messages.New("Commands"), ungrouped}}
	}
	for _, entry := range helpGroups {
		group := commandGroup{Title: entry.title}
		for name := range strings.FieldsSeq(entry.commands) {
			if i := slices.IndexFunc(ungrouped, func(c *cobra.Command) bool { return c.Name() == name }); i >= 0 {
				group.Commands = append(group.Commands, ungrouped[i])
				ungrouped = slices.Delete(ungrouped, i, i+1)
			}
		}
		groups = append(groups, group)
	}
	return append(groups, commandGroup{messages.New("Other commands"), ungrouped})
}

// setUpHelp makes the help list the commands in groups. The help's texts are translated only when it is shown.
func (a *app) setUpHelp(root *cobra.Command) {
	root.SetUsageTemplate(usageTemplate)
	root.PersistentFlags().BoolP("help", "h", false, "show this help")
	root.Flags().BoolP("version", "v", false, "show the version")
	root.SetHelpCommand(&cobra.Command{
		Use: "help [COMMAND]", Short: "show this help", Hidden: true,
		RunE: func(_ *cobra.Command, words []string) error {
			command, rest, err := root.Find(words)
			isUnknownCommand := command == root && len(rest) > 0
			if err != nil || isUnknownCommand {
				return root.ValidateArgs(words)
			}
			command.InitDefaultHelpFlag()
			return command.Help()
		},
	})
	showHelp := root.HelpFunc()
	root.SetHelpFunc(func(command *cobra.Command, words []string) {
		cobra.AddTemplateFuncs(a.audience().TemplateFuncs())
		cobra.AddTemplateFunc("groups", groupsOf)
		translate := func(text *string) { *text = a.audience().Format(messages.Translatable(*text)) }
		for _, listed := range append(command.Commands(), command) {
			if listed.Name() == "completion" {
				listed.Short = "Print a completion script for your shell"
			}
			translate(&listed.Short)
		}
		translate(&command.Long)
		for _, flags := range []*pflag.FlagSet{command.LocalFlags(), command.InheritedFlags()} {
			flags.VisitAll(func(flag *pflag.Flag) { translate(&flag.Usage) })
		}
		showHelp(command, words)
	})
}
