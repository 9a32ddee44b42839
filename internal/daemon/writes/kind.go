package writes

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/ledger"
	"xhs-mcp/internal/daemon/names"
)

// Effect is what a kind of write does to its subject: a note, a comment or a user.
type Effect int

const (
	// Creates makes its subject. Until the subject is removed, the same write is a repeat, and is not sent again.
	Creates Effect = iota + 1
	// Removes deletes its subject permanently.
	Removes
	// Changes sets a state, such as "liked". The write is normally not a repeat, so that "like, unlike, like" ends as liked.
	// Nothing is sent if the site already has the requested state.
	Changes
)

type Traits struct {
	// Action is stored with each job, so it must never be renamed.
	Action xhs.Action
	Label  messages.Text
	Budget xhs.Activity
	Effect Effect
	// OnOwnNote is set if the subject is one of the user's own notes.
	OnOwnNote bool
}

func (t Traits) makesNote() bool { return t.OnOwnNote && t.Effect == Creates }

// Kind defines one kind of write. The JSON of its Request and its Result is stored with each job.
type Kind[Request, Result any] struct {
	Traits
	// Identity returns the values that make two requests the same write.
	// Their hash is stored as the job's fingerprint, so no release may change them.
	// A kind with the effect [Changes] needs an identity only for a request that is not idempotent, such as adding an image.
	Identity func(Request) []any
	Describe func(*Writer, Request) Proposal
	// Perform makes the write, and returns the id of the note or comment that it created, changed or deleted, if any.
	Perform func(context.Context, *Writer, Request, Run) (subject string, _ Result, _ error)
	// FindOnSite searches the site for the result of a write that was submitted, but whose response was lost.
	FindOnSite func(context.Context, *Writer, Request, xhs.Job) (subject string, found bool, _ error)
	// BuildResult builds the result of a write that was found on the site, or that the user confirmed.
	BuildResult func(ctx context.Context, w *Writer, r Request, job xhs.Job, subject string) Result

	// The fields below are optional.

	// Index returns the request's fields that the database stores in searchable columns.
	Index func(Request) xhs.JobIndex
	// Subject returns the id of the comment that the request acts on. If Subject is nil, the subject is the Target that Index returns.
	Subject func(Request) string
	// ScheduledAt returns the time for which the site has scheduled the result's note. That time may differ from the requested one.
	ScheduledAt func(Result) time.Time
	// CheckMedia validates a request's media, and copies them into the request's MediaFolder. The folder is kept until the job ends.
	CheckMedia  func(context.Context, *Writer, Request, config.Policy) (_ Request, warnings []messages.Text, _ error)
	MediaFolder func(Request) string
	// Preview adds to a request the details that the user must see to approve it. It refuses a request that cannot be carried out.
	Preview func(ctx context.Context, w *Writer, r Request, userID string) (Request, error)
	// Refresh replaces the data from Preview with what the site showed just before sending.
	// If the write's description then differs, the approval no longer applies and nothing is sent.
	Refresh func(Request, xhs.Intent) Request
	// ApplyCorrection applies the user's correction of the text that an approval showed, with the same checks as a call.
	ApplyCorrection func(r Request, shown Proposal, typed Wording) (_ Request, warnings []messages.Text, _ error)
	// RetryIdentity lets a retry of the original call find its job after the user has corrected the job's text.
	// It returns values like those of Identity, and is used only for a request that has no identity.
	RetryIdentity func(Request) []any
	// FindReplaced returns the ids of the pending jobs that a new job replaces, or refuses the new job if it conflicts with another.
	// All the pending jobs have the new job's user and kind.
	FindReplaced func(ctx context.Context, w *Writer, r Request, job xhs.Job, pending []xhs.Job) (replaced []string, _ error)
	// CheckAllowed may refuse a job when it starts, and again just before it is sent.
	CheckAllowed func(context.Context, *Writer, Request, xhs.Job) error
	// IsNewDespiteEarlierJob reports whether a request is a new write, although an earlier job had the same request.
	IsNewDespiteEarlierJob func(ctx context.Context, w *Writer, r Request, earlier xhs.Job) (bool, error)
	// QuotedText returns the part of a request that holds other people's text, and the id of the quoted comment.
	QuotedText func(*Request) (quoted *targetNames, commentID string)
	// VersionAfter returns the version of one of the user's notes after a job, given the version before it.
	VersionAfter func(Request, noteVersion, xhs.Job) noteVersion
}

// Run is one attempt to perform a job.
type Run struct {
	xhs.Attempt
	Job xhs.Job
	// checkApproval fails if the write no longer matches what the user approved; see [Kind.Refresh].
	// Committing the attempt also runs this check.
	checkApproval func(xhs.Intent) error
}

// anyKind is a [Kind] without its type parameters.
type anyKind interface {
	traits() Traits
	open(*Writer, json.RawMessage) (write, error)
}

// write is a kind together with one stored request.
type write interface {
	traits() Traits
	ledgerContent(userID, repeatKey string) ledger.Content
	describe() Proposal
	describeAt(xhs.Intent) Proposal
	completion(xhs.Job) Completion
	// cost returns what is charged to the budgets before the write starts: first the write itself, then the pages that it loads.
	cost() []xhs.Activity
	perform(context.Context, Run) (ledger.Outcome, error)
	find(context.Context, xhs.Job) (subject string, found bool, err error)
	// existingSubject returns the id of the note or comment that the request changes or deletes, if it names one.
	existingSubject() string
	buildOutcome(ctx context.Context, job xhs.Job, subject string) ledger.Outcome
	checkAllowed(context.Context, xhs.Job) error
	isNewDespite(ctx context.Context, earlier xhs.Job) (bool, error)
	findReplaced(ctx context.Context, job xhs.Job, pending []xhs.Job) (replaced []string, err error)
	versionAfter(noteVersion, xhs.Job) noteVersion
	withoutQuotes(shouldForget func(string, names.Name) bool) (_ write, changed bool)
	mediaFolder() string
	canCorrect() bool
	withCorrection(Wording) (_ write, warnings []messages.Text, _ error)
}

var kinds = map[xhs.Action]anyKind{}

// declare registers a kind under its action, so that stored jobs of that kind can be opened.
func declare[Request, Result any](k Kind[Request, Result]) *Kind[Request, Result] {
	kinds[k.Action] = &k
	return &k
}

func Kinds() (all []Traits) {
	for _, action := range slices.Sorted(maps.Keys(kinds)) {
		all = append(all, kinds[action].traits())
	}
	return all
}

func traitsOf(action xhs.Action) Traits {
	if k, known := kinds[action]; known {
		return k.traits()
	}
	return Traits{Action: action, Label: messages.Untranslated(string(action))}
}

func (w *Writer) writeOf(job xhs.Job) (write, error) {
	k, known := kinds[job.Action]
	if !known {
		return nil, messages.Errorf("this version does not know a job of the kind %q", job.Action)
	}
	return k.open(w, job.Request)
}

func (t Traits) traits() Traits { return t }

func (k *Kind[Request, Result]) open(w *Writer, stored json.RawMessage) (write, error) {
	var request Request
	err := json.Unmarshal(stored, &request)
	return k.withRequest(w, request), err
}

func (k *Kind[Request, Result]) withRequest(w *Writer, request Request) kindWithRequest[Request, Result] {
	return kindWithRequest[Request, Result]{k, w, request}
}
