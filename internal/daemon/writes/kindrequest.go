package writes

import (
	"context"
	"encoding/json"
	"slices"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/ledger"
)

// kindWithRequest pairs a kind with one request. It implements [write], with defaults for the kind's optional functions.
type kindWithRequest[Request, Result any] struct {
	*Kind[Request, Result]
	writer  *Writer
	request Request
}

// fingerprint returns a hash that is equal for the same write by the same user. It is empty for a write that is never a repeat.
func (k kindWithRequest[_, _]) fingerprint(userID, repeatKey string) string {
	if k.Identity == nil || k.Identity(k.request) == nil || k.describe().IsDryRun {
		return ""
	}
	return k.hash(userID, k.Identity(k.request), repeatKey)
}

func (k kindWithRequest[_, _]) hash(userID string, identity []any, repeatKey string) string {
	// The parts are plain values, which always encode.
	data, _ := json.Marshal(slices.Concat([]any{k.Action, userID}, identity, []any{repeatKey}))
	return xhs.SHA256(data)
}

func (k kindWithRequest[_, _]) ledgerContent(userID, repeatKey string) ledger.Content {
	proposal := k.describe()
	content := ledger.Content{
		Fingerprint: k.fingerprint(userID, repeatKey), RepeatKey: repeatKey,
		Request: k.request, Summary: proposal.Summary.String(), JobIndex: k.index(),
	}
	if content.Fingerprint == "" && k.RetryIdentity != nil && !proposal.IsDryRun {
		content.RetryKey = k.hash(userID, k.RetryIdentity(k.request), repeatKey)
	}
	return content
}

func (k kindWithRequest[_, _]) index() (index xhs.JobIndex) {
	if k.Index != nil {
		index = k.Index(k.request)
	}
	index.Removes = k.Effect == Removes
	return index
}

func (k kindWithRequest[_, _]) describe() Proposal { return k.Describe(k.writer, k.request) }

// describeAt describes the write, using the state of the note that intent recorded just before sending.
func (k kindWithRequest[_, _]) describeAt(intent xhs.Intent) Proposal {
	if k.Refresh != nil {
		k.request = k.Refresh(k.request, intent)
	}
	return k.describe()
}

// completion returns a more exact status than "done" for a finished job, or "" if there is none.
func (k kindWithRequest[_, Result]) completion(job xhs.Job) Completion {
	if k.describe().IsDryRun {
		return DoneAsDryRun
	}
	var result Result
	if json.Unmarshal(job.Result, &result) != nil {
		return ""
	}
	if reporter, ok := any(result).(interface{ completion() Completion }); ok {
		return reporter.completion()
	}
	return ""
}

// cost returns one use of the kind's budget, plus the page load that the write needs. A dry run costs only the page load.
func (k kindWithRequest[_, _]) cost() []xhs.Activity {
	switch target := k.index().Target; {
	case k.describe().IsDryRun:
		return []xhs.Activity{xhs.Reads}
	case target != "" && !k.OnOwnNote:
		// The write is made on the note's page on the main site.
		return append([]xhs.Activity{k.Budget}, k.writer.mainSite.CostOfOpening(target)...)
	}
	return []xhs.Activity{k.Budget, xhs.Reads}
}

func (k kindWithRequest[_, _]) perform(ctx context.Context, run Run) (ledger.Outcome, error) {
	subject, result, err := k.Perform(ctx, k.writer, k.request, run)
	outcome := ledger.Outcome{Subject: subject, Result: result}
	if k.ScheduledAt != nil {
		outcome.ScheduledAt = new(k.ScheduledAt(result))
	}
	return outcome, err
}

func (k kindWithRequest[_, _]) find(ctx context.Context, job xhs.Job) (string, bool, error) {
	return k.FindOnSite(ctx, k.writer, k.request, job)
}

func (k kindWithRequest[_, _]) existingSubject() string {
	switch {
	case k.Effect == Creates:
		return ""
	case k.Subject != nil:
		return k.Subject(k.request)
	}
	return k.index().Target
}

func (k kindWithRequest[_, _]) buildOutcome(ctx context.Context, job xhs.Job, subject string) ledger.Outcome {
	return ledger.Outcome{Subject: subject, Result: k.BuildResult(ctx, k.writer, k.request, job, subject)}
}

func (k kindWithRequest[_, _]) checkAllowed(ctx context.Context, job xhs.Job) error {
	if k.CheckAllowed == nil {
		return nil
	}
	return k.CheckAllowed(ctx, k.writer, k.request, job)
}

func (k kindWithRequest[_, _]) isNewDespite(ctx context.Context, earlier xhs.Job) (bool, error) {
	if k.IsNewDespiteEarlierJob == nil {
		return false, nil
	}
	return k.IsNewDespiteEarlierJob(ctx, k.writer, k.request, earlier)
}

func (k kindWithRequest[_, _]) findReplaced(ctx context.Context, job xhs.Job, pending []xhs.Job) (replacedIDs []string, _ error) {
	if k.FindReplaced == nil {
		return nil, nil
	}
	pending = slices.DeleteFunc(pending, func(other xhs.Job) bool { return other.Action != job.Action || other.UserID != job.UserID })
	return k.FindReplaced(ctx, k.writer, k.request, job, pending)
}

func (k kindWithRequest[_, _]) versionAfter(before noteVersion, job xhs.Job) noteVersion {
	if k.VersionAfter == nil {
		return before
	}
	return k.VersionAfter(k.request, before, job)
}

func (k kindWithRequest[_, _]) mediaFolder() string {
	if k.MediaFolder == nil {
		return ""
	}
	return k.MediaFolder(k.request)
}
