package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/catalogue/schema"
)

func (a *app) addToolCommands(root *cobra.Command) {
	library := group("library", "Search, count or erase what you have read")
	library.AddCommand(a.libraryCommands()...)
	drafts := group("draft", "Save, list and change drafts")
	drafts.AddCommand(a.draftCommands()...)
	ownNotes := group("usernote", "Work with your own notes")
	groups := map[string]*cobra.Command{"usernote": ownNotes, "library": library, "draft": drafts}
	root.AddCommand(ownNotes, library, drafts)
	for _, t := range catalogue.All() {
		switch name, subcommand, isSubcommand := strings.Cut(t.Command, " "); {
		case t.Name == catalogue.SaveDraftTool:
			drafts.AddCommand(a.saveDraftCommand(t))
		case t.Name == catalogue.SendToPhoneTool:
			drafts.AddCommand(a.sendDraftCommand(t))
		case isSubcommand && groups[name] != nil:
			groups[name].AddCommand(a.toolCommand(subcommand, t))
		case name == "login":
			root.AddCommand(a.loginCommand(t))
		case t.Name == catalogue.PublishTool:
			root.AddCommand(a.publishCommand(t))
		case t.Name == catalogue.RenderCardsTool:
			root.AddCommand(a.cardsCommand(t), a.prepareCommand())
		case t.Name != catalogue.CheckPostTool: // CheckPost has no command of its own: "publish --check" calls it.
			// Remember the command, since a later tool may be its subcommand, as in "inbox suggest".
			groups[name] = a.toolCommand(name, t)
			root.AddCommand(groups[name])
		}
	}
}

// group returns a command that only holds subcommands.
func group(name, short string) *cobra.Command {
	return &cobra.Command{Use: name, Short: short, Args: noArgs, RunE: func(command *cobra.Command, _ []string) error {
		var members []string
		for _, member := range command.Commands() {
			members = append(members, member.Name())
		}
		return messages.Errorf("%s needs one of: %s", name, strings.Join(members, ", "))
	}}
}

func flagName(argument string) string { return strings.ReplaceAll(argument, "_", "-") }

func (a *app) toolCommand(name string, t *catalogue.Tool) *cobra.Command {
	command, readArguments := a.commandWithFlags(name, t)
	a.addCSVFlag(command, t)
	command.RunE = func(command *cobra.Command, words []string) error {
		arguments, err := readArguments(words)
		if err != nil {
			return err
		}
		// Scripts written for the earlier Node.js version pass 0 or a non-number to mean the default.
		if limit, _ := strconv.ParseFloat(fmt.Sprint(arguments["limit"]), 64); limit == 0 && t.Command == "usernote list" {
			delete(arguments, "limit")
		}
		return a.showResult(t.Name, a.call(command.Context(), t.Name, arguments))
	}
	return command
}

// commandWithFlags builds a command with a flag for each of a tool's arguments, and a function that reads their values.
// The caller sets RunE.
func (a *app) commandWithFlags(name string, t *catalogue.Tool) (*cobra.Command, func(words []string) (map[string]any, error)) {
	command := &cobra.Command{Use: name, Short: t.Title, Args: noArgs}
	params := t.Params()
	var positional catalogue.Field
	if i := slices.IndexFunc(params, func(p catalogue.Field) bool { return p.Positional }); i >= 0 {
		positional = params[i]
		command.Use += " [" + strings.ToUpper(positional.Name) + "]"
		command.Args = argCount(0, 1)
		if positional.Type == "array" {
			command.Args = cobra.ArbitraryArgs
		}
	}
	readFlags := a.addFlags(command, params)
	return command, func(words []string) (map[string]any, error) {
		arguments := readFlags()
		if len(words) > 0 {
			if arguments[positional.Name] != nil {
				return nil, messages.Errorf("%q was given as well as --%s; put quotes around a value with spaces",
					words[0], flagName(positional.Name))
			}
			arguments[positional.Name] = argumentValue(positional, words)
		}
		return arguments, nil
	}
}

func (a *app) addFlags(command *cobra.Command, params []catalogue.Field) (readFlags func() map[string]any) {
	flags := command.Flags()
	aliases := map[string]string{}
	for _, p := range params {
		name, usage := flagName(p.Name), messages.Translatable(p.About)
		if len(p.Enum) > 0 {
			usage = messages.New("%s One of: %s.", usage, strings.Join(p.Enum, ", "))
		}
		if p.Alias != "" {
			aliases[flagName(p.Alias)] = name
			usage = messages.New("%s Also --%s.", usage, flagName(p.Alias))
		}
		switch {
		case p.Type == "boolean":
			flags.BoolP(name, p.Short, false, a.audience().Format(usage))
		case p.Has("list"), p.IsListOfObjects(): // The "list" option marks a list of topics.
			flags.StringArrayP(name, p.Short, nil, a.audience().Say("%s You can repeat the flag.", usage))
		case p.Type == "array":
			flags.StringArrayP(name, p.Short, nil, a.audience().Say("%s Repeat the flag, or separate with commas.", usage))
		default:
			flags.StringP(name, p.Short, "", a.audience().Format(usage))
			if flag := flags.Lookup(name); p.Has("prose") || p.Has("path") {
				flag.Value = singleValue{flag.Value}
			}
		}
	}
	normalise := flags.GetNormalizeFunc()
	flags.SetNormalizeFunc(func(set *pflag.FlagSet, name string) pflag.NormalizedName {
		return normalise(set, cmp.Or(aliases[flagName(name)], flagName(name)))
	})
	return func() map[string]any {
		arguments := map[string]any{}
		for _, p := range params {
			if flag := flags.Lookup(flagName(p.Name)); flag.Changed {
				arguments[p.Name] = argumentValue(p, flagValues(flag))
			}
		}
		return arguments
	}
}

// singleValue is the value of a flag that holds a text or a file. It refuses a second value, which would silently replace the first.
type singleValue struct{ pflag.Value }

var errRepeatedFlag = errors.New("the flag already has a value")

func (v singleValue) Set(text string) error {
	if earlier := v.String(); earlier != "" && earlier != text {
		return errRepeatedFlag
	}
	return v.Value.Set(text)
}

// argumentValue turns the values on the command line into one argument of a tool.
// Usually it joins the values with line breaks. A tool that expects a list splits that text at line breaks and commas.
func argumentValue(p catalogue.Field, values []string) any {
	text := strings.Join(values, "\n")
	// A list of objects is given either as JSON, or as one FIRST=>SECOND pair per value. Pairs are not joined: they may hold line breaks.
	holdsPairs := p.IsListOfObjects() && !json.Valid([]byte(text))
	if holdsPairs {
		return values
	}
	isTopicList := p.Has("list")
	if !isTopicList || len(values) == 1 {
		return text
	}
	var items []string
	for _, value := range values {
		list, isJSONList := schema.ListOf(value)
		if !isJSONList {
			list = []string{value}
		}
		items = append(items, list...)
	}
	return items
}

func flagValues(flag *pflag.Flag) []string {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}

// flagText returns a flag's value. The values of a repeated flag are joined by line breaks.
func flagText(flag *pflag.Flag) string { return strings.Join(flagValues(flag), "\n") }

func (a *app) call(ctx context.Context, tool string, arguments any) *mcp.CallToolResult {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return a.reply().Failure(err)
	}
	return a.callToEnd(ctx, tool, encoded)
}

func (a *app) callCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "call TOOL [JSON]",
		Short:   "Call any tool with JSON arguments (- reads them from standard input)",
		Example: `  xhs-mcp call xhs_search_note '{"keyword": "咖啡"}'`,
		Args:    argCount(1, 2),
		RunE: func(command *cobra.Command, words []string) (err error) {
			var arguments []byte
			if len(words) == 2 {
				arguments = []byte(words[1])
				if words[1] == "-" {
					arguments, err = a.readFile("-", maxArgumentBytes)
				}
			}
			a.asJSON = true
			if err != nil {
				return a.showOutcome(words[0], nil, err)
			}
			return a.showResult(words[0], a.callToEnd(command.Context(), words[0], arguments))
		},
	}
}

// maxArgumentBytes is the size of the largest request that a server accepts.
const maxArgumentBytes = 64 << 20

func (a *app) toolsCommand() *cobra.Command {
	var detailed bool
	command := &cobra.Command{
		Use:   "tools",
		Short: "List the MCP tools",
		Args:  noArgs,
		RunE: func(*cobra.Command, []string) error {
			if !a.asJSON && !a.compact {
				a.listTools(a.Out, detailed)
				return nil
			}
			type entry struct {
				Name        string `json:"name"`
				Description string `json:"description"`
				InputSchema any    `json:"inputSchema,omitempty"`
			}
			var entries []entry
			for _, t := range a.gateway.Tools() {
				listed := a.gateway.Listing(t)
				e := entry{Name: t.Name, Description: listed.Description}
				if detailed {
					e.InputSchema = listed.InputSchema
				}
				entries = append(entries, e)
			}
			data, err := json.Marshal(entries)
			a.printJSON(data)
			return err
		},
	}
	command.Flags().BoolVarP(&a.asJSON, "json", "j", false, "print a JSON array")
	command.Flags().BoolVarP(&detailed, "detailed", "d", false, "include each tool's arguments")
	return command
}

func (a *app) listTools(out io.Writer, detailed bool) {
	for i, t := range a.gateway.Tools() {
		fmt.Fprintf(out, "%2d. %-24s %s\n", i+1, t.Name, a.audience().Format(messages.Translatable(t.Title)))
		if detailed {
			fmt.Fprintf(out, "    %s\n", a.gateway.Listing(t).Description)
			for _, p := range t.Params() {
				fmt.Fprintf(out, "      %s (%s): %s\n", p.Name, p.Type, a.audience().Format(messages.Translatable(p.About)))
			}
			fmt.Fprintln(out)
		}
	}
}
