package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

func (a *app) rejectCommand() *cobra.Command {
	var reason string
	command := &cobra.Command{
		Use: "reject JOB", Short: "Reject a post, comment or other change that waits for your approval", Args: argCount(1, 1),
		RunE: func(command *cobra.Command, words []string) error {
			if err := a.requireTerminal(command); err != nil {
				return err
			}
			return a.decide(command.Context(), protocol.Decision{JobID: words[0], Reason: reason})
		},
	}
	command.Flags().StringVar(&reason, "reason", "", "tell the assistant why, or what to change")
	return command
}

func (a *app) approveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "approve [JOB]", Short: "Review and approve a waiting post, comment or other change; without JOB, review them all",
		Args: argCount(0, 1),
		RunE: func(command *cobra.Command, words []string) error {
			if err := a.requireTerminal(command); err != nil {
				return err
			}
			if len(words) == 1 {
				return a.approveOne(command.Context(), words[0])
			}
			outcome, err := a.reviewAll(command.Context())
			return a.showOutcome("message", outcome, err)
		},
	}
}

func (a *app) decide(ctx context.Context, decision protocol.Decision) error {
	body, _ := json.Marshal(decision)
	return a.postAndShow(ctx, "message", protocol.RouteDecideApproval, body)
}

// fetchFromDaemon posts body to one of the daemon's routes, and decodes the result.
func fetchFromDaemon[Result any](ctx context.Context, a *app, route, body string) (result Result, _ error) {
	response, err := a.daemonClient.PostUserAction(ctx, route, []byte(body))
	if err != nil {
		return result, err
	}
	return protocol.DecodeResult[Result](response), protocol.ResultError(response)
}

// showAwaitingJob prints a job that waits for approval, so that the user does not rely on the assistant's summary.
// The caller adds the user's answer to the returned decision. The daemon refuses an approval if the job's text has been edited since.
func (a *app) showAwaitingJob(ctx context.Context, jobID string) (protocol.Decision, error) {
	question, err := fetchFromDaemon[protocol.ApprovalRequest](ctx, a, protocol.RouteApprovalQuestion, jobID)
	if err == nil {
		fmt.Fprintf(a.Err, "%s\n\n", xhs.StripControlChars(question.Message.String()))
	}
	return protocol.Decision{JobID: jobID, SeenCorrectionCount: &question.Corrections}, err
}

func (a *app) approveOne(ctx context.Context, jobID string) error {
	decision, err := a.showAwaitingJob(ctx, jobID)
	if err != nil {
		return a.showOutcome("message", nil, err)
	}
	decision.Approve = isYes(a.ask(ctx, bufio.NewReader(a.In), messages.New("Approve? [y/N] ")))
	if !decision.Approve {
		return a.showOutcome("message", nil, xhs.Errorf(xhs.NotAllowed, "the job was not approved, and is still waiting").
			Then("Run %v to reject it.", messages.Reject.WithPositional(jobID)))
	}
	return a.decide(ctx, decision)
}

type reviewResult struct {
	Message  messages.Text `json:"message"`
	Approved []string      `json:"approved"`
	Rejected []string      `json:"rejected"`
}

// reviewAll asks about each job that waits for approval now. A job that arrives meanwhile is left for the next run.
func (a *app) reviewAll(ctx context.Context) (reviewResult, error) {
	r := reviewResult{Message: messages.New("Nothing is waiting"), Approved: []string{}, Rejected: []string{}}
	waiting, err := fetchFromDaemon[protocol.AwaitingJobs](ctx, a, protocol.RouteAwaitingJobs, "")
	if err != nil || len(waiting.JobIDs) == 0 {
		return r, err
	}
	stdin := bufio.NewReader(a.In)
	for i, id := range waiting.JobIDs {
		fmt.Fprintf(a.Err, "\n[%d/%d] %s\n", i+1, len(waiting.JobIDs), id)
		decision, choice, err := a.review(ctx, stdin, id)
		if choice == quitReview {
			break
		}
		switch {
		case err != nil:
			a.printMessage("%v", xhs.AsError(err)) // This job may have ended meanwhile. Go on with the other jobs.
		case choice == skipJob: // The job keeps waiting, and is in neither list.
		case decision.Approve:
			r.Approved = append(r.Approved, id)
		default:
			r.Rejected = append(r.Rejected, id)
		}
	}
	r.Message = messages.New("Approved: %d. Rejected: %d. See the outcomes with %v.", len(r.Approved), len(r.Rejected), messages.Jobs)
	return r, nil
}

type reviewChoice int

const (
	decideJob reviewChoice = iota
	skipJob
	quitReview
)

// review shows one job, and sends the user's decision to the daemon. If the input ends, the review stops without a decision.
func (a *app) review(ctx context.Context, stdin *bufio.Reader, jobID string) (protocol.Decision, reviewChoice, error) {
	decision, err := a.showAwaitingJob(ctx, jobID)
	if err != nil {
		return decision, skipJob, err
	}
	for {
		answer, hasAnswer := a.askOrEOF(ctx, stdin, messages.New("y approve, r reject, s skip, q quit [s] "))
		switch answer = strings.ToLower(answer); {
		case !hasAnswer || answer == "q":
			return decision, quitReview, nil
		case answer == "" || answer == "s":
			return decision, skipJob, nil
		case isYes(answer):
			decision.Approve = true
		case answer == "r":
			decision.Reason, hasAnswer = a.askOrEOF(ctx, stdin, messages.New("Reason for the assistant (optional): "))
			if !hasAnswer {
				return decision, quitReview, nil
			}
		default:
			continue // The answer is not one of the choices, so ask again.
		}
		return decision, decideJob, a.daemonClient.Decide(ctx, decision)
	}
}
