package protocol

import (
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// Decision is the user's answer to a write (a post, comment or other change on the site) that waits for approval.
type Decision struct {
	JobID   string `json:"jobId"`
	Approve bool   `json:"approve"`
	// Reason tells the write's caller why the user rejected the write.
	Reason string `json:"reason,omitempty"`
	// SeenCorrectionCount, if set, is the [ApprovalRequest.Corrections] that the user was shown.
	// The approval fails if the job has been corrected since.
	SeenCorrectionCount *int `json:"seen,omitempty"`
}

// ApprovalRequest describes a write that waits for approval.
type ApprovalRequest struct {
	Message messages.Text `json:"message"`
	// Corrections is how many times the user has corrected the job's text.
	Corrections int `json:"corrections"`
}

// AwaitingJobs lists the jobs that wait for approval, oldest first.
type AwaitingJobs struct {
	JobIDs []string `json:"jobIds"`
}

// Resolution is the user's verdict on a write whose outcome is unknown.
type Resolution struct {
	JobID string `json:"jobId"`
	// Done is set if the write did happen.
	Done bool `json:"done"`
	// Subject is the id of the note or comment that the write created, if any.
	Subject string `json:"subject"`
	// MayLackSubject makes the daemon accept the verdict with an empty Subject, for a user who does not know the id.
	MayLackSubject bool `json:"mayLackSubject,omitempty"`
}

type MessageResult struct {
	Message messages.Text `json:"message"`
}

// JobState is a job's status after it was cancelled, approved or rejected.
type JobState struct {
	Message messages.Text `json:"message"`
	JobID   string        `json:"jobId"`
	Status  xhs.Status    `json:"status"`
}

func JobStateOf(job xhs.Job) JobState {
	return JobState{Message: messages.New("%s is now %s.", job.ID, job.Status), JobID: job.ID, Status: job.Status}
}

// Loopback is where the web console listens unless told otherwise.
const Loopback = "127.0.0.1"

// ConsoleAddress is the address for the console to listen on. If Port is zero, any free port is used.
type ConsoleAddress struct {
	Host string `json:"host"`
	Port uint16 `json:"port"`
}

type SignInLink struct {
	Message   messages.Text `json:"message"`
	URL       string        `json:"url"`
	ExpiresAt time.Time     `json:"expiresAt"`
	// ForOtherDevices is set if the link can be opened from another device.
	ForOtherDevices bool            `json:"forOtherDevices,omitempty"`
	Warnings        []messages.Text `json:"-"`
}

type Device struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Paired is set if the device stays signed in after the daemon stops.
	Paired     bool      `json:"paired"`
	SignedInAt time.Time `json:"signedInAt"`
	UsedAt     time.Time `json:"usedAt"`
	ExpiresAt  time.Time `json:"expiresAt"`
}

// SiteCheck is the result of comparing the site's pages with site/table.toml, which lists the expected URLs and controls.
type SiteCheck struct {
	// Pages has one result per page visited. Its JSON key is "stops" because released versions expect that name.
	Pages   []PageCheck  `json:"stops"`
	Entries []TableEntry `json:"entries"`
}

type PageCheck struct {
	Name    string     `json:"name"`
	Skipped bool       `json:"skipped,omitempty"`
	Failure *xhs.Error `json:"failure,omitempty"`
}

type TableEntry struct {
	// Name is "section.entry", as in the user's file of overrides, site.toml.
	Name string `json:"name"`
	// State is "found", "missing" (absent from a page that must have the entry) or "not_met" (no visited page had to
	// show the entry). The JSON key and these values must stay, because released versions expect them.
	State string `json:"sighting"`
	// Sought is the selector or path that was not found. It is set only for a missing entry.
	Sought string `json:"sought,omitempty"`
	// Overridden is set if site.toml changes the entry.
	Overridden bool `json:"overridden,omitempty"`
}
