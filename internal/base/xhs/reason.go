package xhs

import "errors"

// Reason distinguishes the causes that share an [ErrorKind]. The names are part of the public contract.
type Reason string

// The reasons, grouped by their usual kind.
const (
	// invalid_input
	ReasonMalformedCall    Reason = "malformed_call" // An argument is missing or of the wrong type.
	ReasonAlreadyScheduled Reason = "already_scheduled"
	ReasonMayBePosted      Reason = "may_be_posted"
	ReasonAlreadyPosted    Reason = "already_posted"
	ReasonCursorExpired    Reason = "cursor_expired"
	ReasonForeignHost      Reason = "foreign_host"
	ReasonBadName          Reason = "bad_name"
	ReasonNameTaken        Reason = "name_taken"

	// login_required
	ReasonLoggedOut        Reason = "logged_out"
	ReasonExpired          Reason = "expired"
	ReasonDisplaced        Reason = "displaced"   // The account logged in on another browser.
	ReasonEmptyReply       Reason = "empty_reply" // The site responded with no data.
	ReasonOtherUser        Reason = "other_user"
	ReasonCreatorOtherUser Reason = "creator_other_user"
	ReasonCreatorSignedOut Reason = "creator_signed_out" // The creator site rejects a login that the main site accepts.

	// verification_required
	ReasonChallenge     Reason = "challenge"
	ReasonCreatorSignIn Reason = "creator_sign_in" // The creator site's sign-in waits for the user.

	// rate_limited
	ReasonTooFrequent Reason = "too_frequent"
	ReasonSearchCap   Reason = "search_cap"
	ReasonBudget      Reason = "budget" // One of our own budgets is used up.

	// not_allowed
	ReasonPaused          Reason = "paused"
	ReasonReadOnly        Reason = "read_only"
	ReasonClientRevoked   Reason = "client_revoked"
	ReasonToolset         Reason = "toolset"
	ReasonRejected        Reason = "rejected"
	ReasonApprovalExpired Reason = "approval_expired"
	ReasonJobCancelled    Reason = "job_cancelled"
	ReasonDraftChanged    Reason = "draft_changed"
	ReasonDraftDiscarded  Reason = "draft_discarded"
	ReasonDraftLimit      Reason = "draft_limit"
	ReasonReplaced        Reason = "replaced"
	ReasonAppOnlyParts    Reason = "app_only_parts"
	ReasonNeedsTerminal   Reason = "needs_terminal"
	ReasonOtherRoute      Reason = "other_route"     // The daemon uses a different proxy or browser than the client sets.
	ReasonHistoryGap      Reason = "ledger_in_doubt" // The database may have lost the record of a write.
	ReasonApprovalWanted  Reason = "approval_wanted" // The user began to require approval after the job was created.
	ReasonNotAwaiting     Reason = "not_awaiting"
	ReasonTooLate         Reason = "too_late"
	ReasonNoteChanged     Reason = "note_changed"
	ReasonNotOwn          Reason = "not_own"
	ReasonHandOverExpired Reason = "hand_over_expired"

	// outcome_unknown
	ReasonNoAnswer Reason = "no_answer"

	// not_found
	ReasonNoSuchDraft    Reason = "no_such_draft"
	ReasonGone           Reason = "gone"
	ReasonWithheld       Reason = "withheld"
	ReasonAppOnly        Reason = "app_only"
	ReasonUnopenable     Reason = "unopenable" // The site gives the same response for a bad token, a throttle and a removed note.
	ReasonMalformedLink  Reason = "malformed_link"
	ReasonNoToken        Reason = "no_token"
	ReasonDeadLink       Reason = "dead_link"
	ReasonPrivateTab     Reason = "private_tab"
	ReasonNoSuchComment  Reason = "no_such_comment"
	ReasonCommentTooDeep Reason = "comment_too_deep"
	ReasonNotListedYet   Reason = "not_listed_yet"
	ReasonNoRequest      Reason = "no_request"
	ReasonNoDevice       Reason = "no_device"
	ReasonNoReading      Reason = "no_reading"

	// refused
	ReasonRestricted      Reason = "restricted"
	ReasonBanned          Reason = "banned"
	ReasonAccountRisk     Reason = "account_risk"
	ReasonAddressBlocked  Reason = "address_blocked"
	ReasonBrowserRejected Reason = "browser_rejected"
	ReasonNoDataAccess    Reason = "no_data_access"
	ReasonNoLocation      Reason = "no_location"

	// unavailable
	ReasonNoBrowser       Reason = "no_browser"
	ReasonBrowserLost     Reason = "browser_lost" // The tab or the whole browser went away.
	ReasonNetwork         Reason = "network"
	ReasonSiteError       Reason = "site_error"
	ReasonTimeout         Reason = "timeout"
	ReasonNoStatistics    Reason = "no_figures"
	ReasonUploadFailed    Reason = "upload_failed"
	ReasonDatabaseDamaged Reason = "database_damaged"
	ReasonLibraryDamaged  Reason = "library_damaged"
	ReasonConverting      Reason = "converting"
	ReasonDiskFull        Reason = "disk_full"
	ReasonDaemonStopped   Reason = "daemon_stopped"
	ReasonOlderDaemon     Reason = "older_daemon"
	ReasonNoFont          Reason = "no_font"
	ReasonNoDisplay       Reason = "no_display"
	ReasonTableChanged    Reason = "table_changed" // site.toml has changed since the daemon started.
	ReasonCancelled       Reason = "cancelled"     // The caller gave up.
)

func ReasonOf(err error) Reason {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Context.Reason
	}
	return ""
}

// IsSiteWarning reports whether err means that the site objects to the account or its traffic, rather than to one request.
func IsSiteWarning(err error) bool {
	switch ReasonOf(err) {
	case ReasonChallenge, ReasonTooFrequent, ReasonSearchCap, ReasonAccountRisk,
		ReasonRestricted, ReasonAddressBlocked, ReasonBrowserRejected, ReasonBanned:
		return true
	}
	return false
}
