package protocol

import (
	"encoding/json"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
)

// CallerKey is the key in a forwarded call's _meta that holds its [Caller].
const CallerKey = "xhs-mcp/caller"

// Caller describes where a call came from and what the user allows the call to do.
// No client can forge a Caller, since a front end never forwards a client's _meta.
type Caller struct {
	// CallID stays the same when a front end retries a call because the daemon died during it.
	CallID string        `json:"callId,omitempty"`
	Client string        `json:"client,omitempty"`
	Policy config.Policy `json:"policy"`
	// Level is the permission level that the user granted to an API client, such as "read-only".
	// Policy combines that level with the server's own restrictions, but those are meant only for writes to the site.
	// So any other call is checked against Level, or against Policy if Level is empty.
	Level string `json:"level,omitempty"`
	// CanReadInsights is set for an API client that may read the statistics of the user's notes.
	CanReadInsights bool `json:"hasInsights,omitempty"`
	// BaseURL is the URL at which an HTTP client reaches its server. A result's file links start with this URL.
	BaseURL string `json:"base,omitempty"`
	// Dir is the front end's working directory.
	Dir string `json:"dir,omitempty"`
	// PhoneLink is the front end's setting for whether the daemon may open a port to send a draft to the user's phone.
	PhoneLink config.PhoneLink `json:"phoneLink,omitempty"`
	// HasViews is set for a client that can show results as MCP Apps views.
	HasViews bool `json:"hasViews,omitempty"`
	// DropsPictures is set for a caller that shows no attached pictures, so that no previews are made for it.
	DropsPictures bool `json:"dropsPictures,omitempty"`
	// Deadline is when the front end stops waiting for the response.
	Deadline time.Time `json:"deadline,omitzero"`
	// Audience is who the result is formatted for.
	Audience messages.Audience `json:"reader,omitzero"`
	// Warnings are the front end's own warnings, already formatted, to be shown with the result.
	Warnings []string `json:"warnings,omitempty"`
}

// Request is a call on its way from a front end to the daemon.
type Request struct {
	Name      string
	Arguments json.RawMessage
	// DataURLs holds the long data: URLs that were taken out of Arguments and replaced with placeholders.
	DataURLs DataURLs
	Caller   Caller
	// Remote is set for a caller who is not known to be the user on this machine.
	Remote bool
	// Progress, if set, receives a job's progress until the call returns.
	Progress func(Progress)
}

// Origin is where a request over HTTP came from.
type Origin struct {
	// Remote is set if the request came through a proxy, or from another user or machine.
	Remote bool
	// BaseURL is the URL at which the client reaches the server.
	BaseURL string
}

func (r Request) WithOrigin(o Origin) Request {
	r.Remote = o.Remote
	r.Caller.BaseURL = o.BaseURL
	return r
}

// NoResponseError means that a call got no response. The daemon may still have received the call.
type NoResponseError struct{ Cause error }

func (e *NoResponseError) Error() string { return e.Cause.Error() }
func (e *NoResponseError) Unwrap() error { return e.Cause }
