package xhs

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
)

// Status is the state of a write.
//
//	(awaiting_approval →) queued → running → [intent committed] → one submit → done | refused | unknown
//	                                  └────► failed | cancelled (nothing was sent)
type Status string

const (
	StatusQueued           Status = "queued"
	StatusAwaitingApproval Status = "awaiting_approval"
	StatusRunning          Status = "running"
	StatusAwaitingUser     Status = "awaiting_person"
	StatusDone             Status = "done"
	StatusRefused          Status = "refused"
	StatusUnknown          Status = "unknown"
	StatusFailed           Status = "failed"
	StatusCancelled        Status = "cancelled"
)

func (s Status) Pending() bool { return s == StatusQueued || s == StatusRunning || s.NeedsUser() }

// NeedsUser reports whether the job cannot go on until the user acts.
func (s Status) NeedsUser() bool { return s == StatusAwaitingApproval || s == StatusAwaitingUser }

func (s Status) ChangedNothing() bool {
	return s == StatusFailed || s == StatusRefused || s == StatusCancelled
}

// Action names a kind of write. Each kind declares its own.
type Action string

// IsEnum implements [messages.Enum].
func (Action) IsEnum() {}

// IsEnum implements [messages.Enum].
func (Status) IsEnum() {}

// Job is one write, as the ledger stores it.
type Job struct {
	ID     string
	Action Action
	// UserID is the site user that the job is bound to.
	UserID string
	// Fingerprint is the same for writes that are the same. It is empty for one that may always be repeated.
	Fingerprint string
	// CallID is the call that made the job; Client is that call's client.
	CallID, Client string
	// Summary says in a few words what is written.
	Summary string
	Request json.RawMessage
	Terms   Terms
	Index

	Status Status
	// Step and Progress, from 0 to 1, are how far a running job has come.
	Step     messages.Text
	Progress float64
	// Intent is set once the job has committed to its submit.
	Intent *Intent
	// Subject is the id of what the job made or deleted.
	Subject  string
	Result   json.RawMessage
	Failure  *Error
	Warnings []messages.Text

	CreatedAt, UpdatedAt time.Time
}

// Index is what the database knows of a job's request, whatever its kind.
type Index struct {
	// Target is the note that the write is made on, and ReplyTo is the comment that it answers.
	Target, ReplyTo string
	// Removes is set if the write deletes its subject.
	Removes bool
	// ScheduledAt is when the site is to publish the note, if not at once.
	ScheduledAt time.Time
}

// JobID is the id of the job that a call makes, so a front end knows it without the daemon's answer.
func JobID(callID string) string { return strings.ToLower(fmt.Sprintf("job-%.12s", callID)) }

// Terms are what the user's settings ask of a job.
type Terms struct {
	// ClientID is the id of the named client that the job belongs to, if it is not the user's own.
	ClientID string `json:"access,omitempty"`
	// Budgets are those of the job's client, which apply in addition to the daemon's.
	Budgets []Budget `json:"budgets,omitempty"`
	// ApproveBy is when the wait for the user's approval ends, if the job has had to wait.
	ApproveBy time.Time `json:"approveBy,omitzero"`
	Approved  bool      `json:"approved,omitempty"`
}

// Intent is recorded just before a submit, so that the write can be recognised later.
type Intent struct {
	// SiteTime is the time by the site's clock, rounded down to the second.
	SiteTime time.Time `json:"siteTime"`
	// FileIDs are the site's names for the uploaded files.
	FileIDs []string `json:"fileIds,omitempty"`
	// NoteID and Title are those of the note that is deleted or changed.
	NoteID string `json:"noteId,omitempty"`
	Title  string `json:"title,omitempty"`
	// Visibility is the note's, before the write changes it.
	Visibility string `json:"visibility,omitempty"`
	// CommentID is that of a comment to be deleted.
	CommentID string `json:"commentId,omitempty"`
	// Place is the one that a post's location resolved to.
	Place Place `json:"place,omitzero"`
	// Revision is an edit's note as it was, and as it is to be.
	Revision *Revision `json:"revision,omitempty"`
}

// Attempt is a running job as a driver sees it.
type Attempt interface {
	Step(step messages.Text, progress float64)
	Warn(messages.Text)
	// Commit puts the intent on disk. The write may be submitted only after it succeeds.
	Commit(context.Context, Intent) error
	// HandOver is Commit for a submit that is left to the user. Other jobs go on meanwhile.
	HandOver(context.Context, Intent) error
}

// Delivery is what is certain about a write that failed after its intent was committed.
type Delivery int

// A write may have been sent unless its failure says otherwise.
const (
	MaybeSent Delivery = iota
	// NeverSent means that the request did not leave the browser.
	NeverSent
	// RefusedBySite means that the site or its page said no.
	RefusedBySite
)

func WithDelivery(delivery Delivery, err error) error {
	e := AsError(err)
	e.Delivery = delivery
	return e
}
