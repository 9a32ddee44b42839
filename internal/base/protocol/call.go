package protocol

import (
	"encoding/json"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
)

// CallerKey is the key in a forwarded call's _meta that holds its [Caller].
const CallerKey = "xhs-mcp/caller"

// Caller is where a call came from, and what the user allows it. No client
// can set it: a front end forwards nothing of a client's _meta.
type Caller struct {
	// CallID stays the same when a front end repeats a call that the daemon died under.
	CallID string        `json:"callId,omitempty"`
	Client string        `json:"client,omitempty"`
	Policy config.Policy `json:"policy"`
	// Level is an API client's own access level. Policy also holds the server's limits, which bind only writes to the site.
	// Without a level, all of Policy counts as the client's own.
	Level string `json:"level,omitempty"`
	// Base is the address at which an HTTP client reaches its server, and so the files of a result.
	Base string `json:"base,omitempty"`
	// HasViews is set for a client that shows results in the pages of MCP Apps.
	HasViews bool `json:"hasViews,omitempty"`
	// Deadline is when the front end stops waiting for the answer.
	Deadline time.Time `json:"deadline,omitzero"`
	// Reader is whom the result is formatted for.
	Reader messages.Audience `json:"reader,omitzero"`
	// Warnings are the front end's own, already formatted, to be shown with the result.
	Warnings []string `json:"warnings,omitempty"`
}

// Request is a call on its way from a front end to the daemon.
type Request struct {
	Name      string
	Arguments json.RawMessage
	Caller    Caller
	// Remote is set for a caller who is not known to be the user on this machine.
	Remote bool
	// Progress, if set, is told how a job proceeds, until the call returns.
	Progress func(Progress)
}

// Origin is where a request over HTTP came from.
type Origin struct {
	// Remote is set if it came through a proxy, or from another user or machine.
	Remote bool
	// Base is the server's address as that client knows it.
	Base string
}

func (r Request) From(o Origin) Request {
	r.Remote, r.Caller.Base = o.Remote, o.Base
	return r
}

// Unanswered is a call's failure after the daemon may have received it.
type Unanswered struct{ Cause error }

func (u *Unanswered) Error() string { return u.Cause.Error() }
func (u *Unanswered) Unwrap() error { return u.Cause }
