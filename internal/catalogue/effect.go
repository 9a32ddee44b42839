package catalogue

import (
	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

// Effect describes what a tool changes, on the site and on this machine. Effect determines the tool's annotations and which
// API clients may call the tool. A tool with neither ReadOnly nor MinorSideEffects changes state, such as a note or the login.
type Effect struct {
	ReadOnly bool
	// MinorSideEffects is set if the tool changes nothing except to save files for the caller or to clear the site's unread marks.
	MinorSideEffects bool
	Destructive      bool
	Idempotent       bool
	// Offline tools never reach the site.
	Offline bool
	// JobAction is the kind of job that the tool creates, if the tool changes anything on the site. [defineWrite] sets it.
	JobAction xhs.Action
}

// ChangesState reports whether the tool changes the user's state, on the site or locally.
func (e Effect) ChangesState() bool { return e.JobAction != "" || (!e.ReadOnly && !e.MinorSideEffects) }

// CheckClient returns an error if an API client with these permissions may not call the tool.
func (t *Tool) CheckClient(permissions access.Permissions) error {
	var refusal *xhs.Error
	switch e := t.Effect; {
	case permissions.ReadOnly && e.JobAction != "":
		refusal = xhs.Errorf(xhs.NotAllowed, "this writes to the site, and this client's access is read-only; nothing was sent")
	case permissions.ReadOnly && e.ChangesState():
		refusal = xhs.Errorf(xhs.NotAllowed,
			"%s changes the account's local state, and this client's access is read-only; nothing was changed", t.Name)
	case permissions.Approval && e.Destructive && e.JobAction == "":
		// This client needs the user's approval, but only a job can wait for approval, and this tool creates none.
		refusal = xhs.Errorf(xhs.NotAllowed, "%s cannot wait for approval, so only a client with full access may call it", t.Name)
	default:
		return nil
	}
	return refusal.Because(xhs.ReasonReadOnly).Then("Ask the user to do it, or to change this client's access.")
}

// checkCaller is [Tool.CheckClient] for a call that has reached the daemon. Only API clients are restricted.
func (t *Tool) checkCaller(caller protocol.Caller) error {
	switch {
	case caller.Policy.ClientID == "":
		return nil
	case caller.Level != "":
		return t.CheckClient(access.PermissionsOf(caller.Level))
	}
	return t.CheckClient(access.Permissions{ReadOnly: caller.Policy.ReadOnly, Approval: caller.Policy.Approval})
}
