package cli

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

// userOnlyCommands returns the commands for decisions that only the user may make. No tool offers them.
func (a *app) userOnlyCommands() []*cobra.Command {
	return []*cobra.Command{a.approveCommand(), a.rejectCommand(), a.resolveCommand(), a.resumeCommand(), a.consoleCommand()}
}

// requireTerminal keeps a script, or an assistant that pipes its commands, from deciding for the user by accident.
func (a *app) requireTerminal(command *cobra.Command) error {
	if isTerminal(a.In) {
		return nil
	}
	err := xhs.Errorf(xhs.NotAllowed, "only the user may run %s, and it needs a terminal", messages.Identifier(command.Name())).
		Because(xhs.ReasonNeedsTerminal).Then("Ask the user to run it in their own terminal.")
	return a.showOutcome("message", nil, err)
}

// postAndShow posts to one of the daemon's routes, and shows the result.
func (a *app) postAndShow(ctx context.Context, view, route string, body []byte) error {
	result, err := a.daemonClient.PostUserAction(ctx, route, body)
	if err != nil {
		return a.showOutcome(view, nil, err)
	}
	return a.showResult(view, result)
}

func (a *app) resolveCommand() *cobra.Command {
	var doneFlag string
	var notSent bool
	// doneWithoutID is the value of a bare --done. pflag accepts an optional value only after an equals sign,
	// so the id in "--done ID" arrives as a positional argument.
	const doneWithoutID = "yes"
	command := &cobra.Command{
		Use:   "resolve JOB (--done [ID] | --not-sent)",
		Short: "Record whether a job with an unknown outcome was sent, after you check in the app",
		Args:  argCount(1, 2),
		RunE: func(command *cobra.Command, words []string) error {
			isDone := doneFlag != ""
			if isDone && doneFlag != doneWithoutID { // The id was given as --done=ID.
				words = append(words, doneFlag)
			}
			hasBothOrNeither := isDone == notSent
			hasStrayID := notSent && len(words) > 1 || len(words) > 2
			if hasBothOrNeither || hasStrayID {
				return messages.Errorf("give either --done, with the id of a new note or comment, or --not-sent")
			}
			if err := a.requireTerminal(command); err != nil {
				return err
			}
			// In "resolve --done ID JOB" the job comes second. Put it first.
			if len(words) == 2 && strings.HasPrefix(strings.ToLower(words[1]), "job-") {
				slices.Reverse(words)
			}
			subjectID := strings.TrimSpace(strings.Join(words[1:], ""))
			body, _ := json.Marshal(protocol.Resolution{JobID: words[0], Done: !notSent, Subject: subjectID})
			return a.postAndShow(command.Context(), "message", protocol.RouteResolveJob, body)
		},
	}
	command.Flags().StringVar(&doneFlag, "done", "", "it was sent; for a post or a comment, give the new note's or comment's `ID`")
	command.Flags().Lookup("done").NoOptDefVal = doneWithoutID
	command.Flags().BoolVar(&notSent, "not-sent", false, "it was not sent, so it may be sent again")
	return command
}

func isYes(answer string) bool {
	return slices.Contains([]string{"y", "yes", "是", "好", "要"}, strings.ToLower(answer))
}

func (a *app) resumeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "resume",
		Short: "Resume the account after a warning from the site paused it",
		Args:  noArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := a.requireTerminal(command); err != nil {
				return err
			}
			return a.postAndShow(command.Context(), "message", protocol.RouteResumeAccount, nil)
		},
	}
}
