package xhs

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
)

// Status is the state of a [Job].
//
//	(awaiting_approval →) queued → running → [intent committed] → one submit → done | refused | unknown
//	                                  └────► failed | cancelled (nothing was sent)
type Status string

const (
	StatusQueued           Status = "queued"
	StatusAwaitingApproval Status = "awaiting_approval"
	StatusRunning          Status = "running"
	StatusAwaitingUser     Status = "awaiting_person" // The user is to submit the write by hand; see [Attempt].
	StatusDone             Status = "done"
	StatusRefused          Status = "refused"
	StatusUnknown          Status = "unknown"
	StatusFailed           Status = "failed"
	StatusCancelled        Status = "cancelled"
)

func (s Status) Pending() bool { return s == StatusQueued || s == StatusRunning || s.NeedsUser() }

// NeedsUser reports whether the job cannot go on until the user acts.
func (s Status) NeedsUser() bool { return s == StatusAwaitingApproval || s == StatusAwaitingUser }

func (s Status) EndedWithoutEffect() bool {
	return s == StatusFailed || s == StatusRefused || s == StatusCancelled
}

// Action names a kind of write to the site. Package daemon/writes defines the values, such as "comment".
type Action string

// IsEnum implements [messages.Enum].
func (Action) IsEnum() {}

// IsEnum implements [messages.Enum].
func (Status) IsEnum() {}

// Job is the stored record of one write: a change to the site, such as a post or a comment.
type Job struct {
	ID     string
	Action Action
	// UserID is the Xiaohongshu user that the job is bound to.
	UserID string
	// Fingerprint is a hash that detects a repeated write. It is empty if repeats are always allowed.
	Fingerprint string
	// CallID identifies the call that created the job. Client is the client that made that call.
	CallID, Client string
	Summary        string
	Request        json.RawMessage
	Terms          Terms
	JobIndex

	Status Status
	// Step is a running job's current step. Progress goes from 0 to 1.
	Step     messages.Text
	Progress float64
	// Intent is set just before the write is submitted. From then on, the write may have reached the site.
	Intent *Intent
	// Subject is the id of what the job made or deleted.
	Subject  string
	Result   json.RawMessage
	Failure  *Error
	Warnings []messages.Text

	CreatedAt, UpdatedAt time.Time
}

// JobIndex holds the fields of a job's request that the database can query, for any kind of job.
type JobIndex struct {
	// Target is the note that the write applies to. ReplyTo is the comment that the write replies to.
	Target, ReplyTo string
	// Removes is set if the write deletes [Job.Subject].
	Removes bool
	// ScheduledAt is when the site is to publish the note, if not at once.
	ScheduledAt time.Time
	// DraftID is the stored draft that the write publishes.
	DraftID string
}

// JobID derives a job's id from its call's id, so that a front end knows the job's id even if the daemon's response is lost.
func JobID(callID string) string { return strings.ToLower(fmt.Sprintf("job-%.12s", callID)) }

// Terms are the conditions that the user's settings place on a job.
type Terms struct {
	// ClientID is the id of the API client that owns the job. It is empty for the user's own jobs.
	ClientID string `json:"access,omitempty"`
	// Budgets are the budgets of the job's client, which apply in addition to the daemon's budgets.
	Budgets []Budget `json:"budgets,omitempty"`
	// ApproveBy is when the wait for the user's approval ends, if the job has had to wait.
	ApproveBy time.Time `json:"approveBy,omitzero"`
	Approved  bool      `json:"approved,omitempty"`
	// Corrections is how many times the user has corrected the job's text.
	Corrections int `json:"corrections,omitempty"`
	// RepeatKey is the call's repeat_key argument, which is needed to recompute the fingerprint after a correction.
	RepeatKey string `json:"repeatKey,omitempty"`
	// RetryKey is the job's fingerprint before any correction, so that a retried call still finds the job. It may be empty.
	RetryKey string `json:"retryKey,omitempty"`
}

// Intent is recorded just before a write is submitted. It holds what is needed to find out later whether the write took effect.
type Intent struct {
	// SiteTime is the time by the site's clock, rounded down to the second.
	SiteTime time.Time `json:"siteTime"`
	// FileIDs are the site's ids for the uploaded files.
	FileIDs []string `json:"fileIds,omitempty"`
	// NoteID and Title identify the note that is deleted or changed.
	NoteID string `json:"noteId,omitempty"`
	Title  string `json:"title,omitempty"`
	// Visibility is the note's visibility before the write.
	Visibility string `json:"visibility,omitempty"`
	// CommentID is the id of the comment to delete.
	CommentID string `json:"commentId,omitempty"`
	// Place is the place that a post's location resolved to.
	Place Place `json:"place,omitzero"`
	// Revision holds an edited note's state before and after the edit.
	Revision *Revision `json:"revision,omitempty"`
}

// Attempt is how a driver (the code that operates the site's pages) reports on a running job.
type Attempt interface {
	Step(step messages.Text, progress float64)
	Warn(messages.Text)
	// Commit puts the intent on disk. The write may be submitted only after Commit succeeds.
	Commit(context.Context, Intent) error
	// HandOver is like Commit, for a write that the user will submit by hand. Other jobs continue meanwhile.
	HandOver(context.Context, Intent) error
}

// Delivery says whether a write reached the site before failing. It matters only once the intent is committed.
type Delivery int

// A write may have been sent unless its failure says otherwise.
const (
	MaybeSent Delivery = iota
	// NeverSent means that the request did not leave the browser.
	NeverSent
	// RefusedBySite means that the site or its page rejected the write.
	RefusedBySite
)

// WithDelivery returns a copy of the failure, with its Delivery set.
func WithDelivery(delivery Delivery, err error) error {
	e := AsError(err)
	e.Delivery = delivery
	return e
}
