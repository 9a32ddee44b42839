package xhs

import "errors"

// The reasons that code acts on. Others are only reported.
const (
	// BrowserLost means that the tab or the whole browser went away.
	BrowserLost = "browser_lost"
	// Timeout means that an answer did not come in time.
	Timeout = "timeout"
	// Cancelled means that the caller gave up.
	Cancelled = "cancelled"
	// MalformedCall means that an argument is missing or of the wrong kind.
	MalformedCall = "malformed_call"
	// SignInStep means that the creator site's sign-in waits for the person.
	SignInStep = "creator_sign_in"
	// CreatorSignedOut means that the creator site does not take a login that the main site does.
	CreatorSignedOut = "creator_signed_out"
	// ClientRevoked means that the user has revoked the API client that made the call.
	ClientRevoked = "client_revoked"
	// Unopenable is the site's one answer to a bad token, a throttle and a removed note.
	Unopenable = "unopenable"

	// The site's warnings about the account itself.
	Challenge       = "challenge"
	TooFrequent     = "too_frequent"
	SearchCap       = "search_cap"
	AccountRisk     = "account_risk"
	Restricted      = "restricted"
	AddressBlocked  = "address_blocked"
	BrowserRejected = "browser_rejected"
	Banned          = "banned"
)

// ReasonOf returns the reason that err gives, if any.
func ReasonOf(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Context.Reason
	}
	return ""
}

// IsWarning reports whether err is the site objecting to the account or its
// traffic, rather than to one request.
func IsWarning(err error) bool {
	switch ReasonOf(err) {
	case Challenge, TooFrequent, SearchCap, AccountRisk, Restricted, AddressBlocked, BrowserRejected, Banned:
		return true
	}
	return false
}
