package writes

import (
	"context"
	"slices"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/guard"
)

// obstacles returns the known reasons why a job would fail if it were approved now. It does not contact the site.
func (w *Writer) obstacles(ctx context.Context, job xhs.Job, write write) (reasons []messages.Text) {
	if userID, loggedIn := w.session.LastUser(); !loggedIn {
		reasons = append(reasons, messages.New("You are not logged in. Log in first."))
	} else if userID != job.UserID {
		reasons = append(reasons, messages.New("It was requested for a different Xiaohongshu user, not the user who is logged in now."))
	}
	if w.guard.CurrentPause() != nil {
		reasons = append(reasons, messages.New("The account is paused. Unless you resume it with %v, the write waits and then expires.",
			messages.Resume))
	}
	if len(post.CheckSchedule(job.ScheduledAt, time.Now())) > 0 {
		reason := messages.New("Its scheduled time is too soon or has passed. Send it back, and ask for a later time.")
		if time.Until(job.ScheduledAt) > 24*time.Hour {
			reason = messages.New("Its scheduled time is too far ahead. Send it back, and ask for an earlier time.")
		}
		reasons = append(reasons, reason)
	}
	_, policyErr := w.checkPolicy(ctx, config.Policy{ClientID: job.Terms.ClientID})
	for _, err := range []error{policyErr, w.historyGapError(), write.checkAllowed(ctx, job)} {
		if err != nil {
			reasons = append(reasons, describeObstacle(xhs.AsError(err)))
		}
	}
	balances, _ := w.guard.Balances(guard.WithBudgets(ctx, job.Terms.Budgets)) // The job reports any error when it runs.
	for _, balance := range balances {
		switch label := balance.Name.Info().Label; {
		case balance.Remaining > 0 || !slices.Contains(write.cost(), balance.Name):
			// This budget has room, or does not apply to the write.
		case balance.Limit == 0:
			reasons = append(reasons, messages.New("The budget “%v” is set to zero.", label))
		case time.Until(balance.RetryAt) > approvedBudgetWait:
			until := post.TimeLabel(balance.RetryAt.Add(time.Minute)) // Round up, since the label has no seconds.
			reasons = append(reasons, messages.New("The budget “%v” is used up until %v.", label, until))
		}
	}
	return reasons
}

// describeObstacle words an error for the user who approves. It omits an invalid argument's name, which that user never typed.
func describeObstacle(e *xhs.Error) messages.Text {
	if len(e.Context.Problems) > 0 {
		return e.Context.Problems[0].Message
	}
	return e.Message
}

// DecideBy returns the last moment at which the job can be approved and still succeed.
func (j DescribedJob) DecideBy() time.Time {
	last := post.LastTimeToSchedule(j.ScheduledAt)
	if !j.ScheduledAt.IsZero() && last.Before(j.Terms.ApproveBy) {
		return last
	}
	return j.Terms.ApproveBy
}
