package writes

import (
	"context"
	"encoding/json"
	"slices"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/ledger"
)

// kindWithRequest pairs a kind with one request. It implements [write], with defaults for the hooks that the kind does not set.
type kindWithRequest[Request, Result any] struct {
	*Kind[Request, Result]
	writer  *Writer
	request Request
}

// fingerprint returns a hash that is equal for the same write by the same user. It is empty for a write that is never a repeat.
func (b kindWithRequest[_, _]) fingerprint(userID, repeatKey string) string {
	if b.Identity == nil || b.Identity(b.request) == nil || b.describe().IsDryRun {
		return ""
	}
	return b.hash(userID, b.Identity(b.request), repeatKey)
}

func (b kindWithRequest[_, _]) hash(userID string, identity []any, repeatKey string) string {
	// The parts are plain values, which always encode.
	data, _ := json.Marshal(slices.Concat([]any{b.Action, userID}, identity, []any{repeatKey}))
	return xhs.Hash(data)
}

func (b kindWithRequest[_, _]) content(userID, repeatKey string) ledger.Content {
	proposal := b.describe()
	content := ledger.Content{
		Fingerprint: b.fingerprint(userID, repeatKey), RepeatKey: repeatKey,
		Request: b.request, Summary: proposal.Summary.String(), Index: b.index(),
	}
	if content.Fingerprint == "" && b.RetryIdentity != nil && !proposal.IsDryRun {
		content.RetryKey = b.hash(userID, b.RetryIdentity(b.request), repeatKey)
	}
	return content
}

func (b kindWithRequest[_, _]) index() (index xhs.Index) {
	if b.Index != nil {
		index = b.Index(b.request)
	}
	index.Removes = b.Effect == Removes
	return index
}

func (b kindWithRequest[_, _]) describe() Proposal { return b.Describe(b.writer, b.request) }

// describeAt describes the write, using the note's state as recorded in the intent.
func (b kindWithRequest[_, _]) describeAt(intent xhs.Intent) Proposal {
	if b.Refresh != nil {
		b.request = b.Refresh(b.request, intent)
	}
	return b.describe()
}

// completion returns a more exact status than "done" for a finished job, or "" if there is none.
func (b kindWithRequest[_, Result]) completion(job xhs.Job) Completion {
	if b.describe().IsDryRun {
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

func (b kindWithRequest[_, _]) cost() []xhs.Activity {
	// A write also costs the read of the page on which it is made.
	switch target := b.index().Target; {
	case b.describe().IsDryRun:
		return []xhs.Activity{xhs.Reads}
	case target != "" && !b.OnOwnNote:
		// The write is made on the note's page on the main site.
		return append([]xhs.Activity{b.Budget}, b.writer.mainSite.CostOfOpening(target)...)
	}
	return []xhs.Activity{b.Budget, xhs.Reads}
}

func (b kindWithRequest[_, _]) perform(ctx context.Context, run Run) (ledger.Outcome, error) {
	subject, result, err := b.Perform(ctx, b.writer, b.request, run)
	return ledger.Outcome{Subject: subject, Result: result}, err
}

func (b kindWithRequest[_, _]) find(ctx context.Context, job xhs.Job) (string, bool, error) {
	return b.Find(ctx, b.writer, b.request, job)
}

func (b kindWithRequest[_, _]) buildOutcome(ctx context.Context, job xhs.Job, subject string) ledger.Outcome {
	return ledger.Outcome{Subject: subject, Result: b.Done(ctx, b.writer, b.request, job, subject)}
}

func (b kindWithRequest[_, _]) permit(ctx context.Context, job xhs.Job) error {
	if b.Permit == nil {
		return nil
	}
	return b.Permit(ctx, b.writer, b.request, job)
}

func (b kindWithRequest[_, _]) noLongerRepeats(ctx context.Context, job xhs.Job) (bool, error) {
	if b.NoLongerRepeats == nil {
		return false, nil
	}
	return b.NoLongerRepeats(ctx, b.writer, b.request, job)
}

func (b kindWithRequest[_, _]) compare(ctx context.Context, job xhs.Job, pending []xhs.Job) ([]string, error) {
	if b.Compare == nil {
		return nil, nil
	}
	pending = slices.DeleteFunc(pending, func(other xhs.Job) bool { return other.Action != job.Action || other.UserID != job.UserID })
	return b.Compare(ctx, b.writer, b.request, job, pending)
}

func (b kindWithRequest[_, _]) versionAfter(before noteVersion, job xhs.Job) noteVersion {
	if b.VersionAfter == nil {
		return before
	}
	return b.VersionAfter(b.request, before, job)
}

func (b kindWithRequest[_, _]) folder() string {
	if b.Folder == nil {
		return ""
	}
	return b.Folder(b.request)
}
