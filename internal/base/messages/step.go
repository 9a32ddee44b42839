package messages

import "slices"

// Step is a tool call or command that a message suggests as the next thing to do, with its arguments.
type Step struct {
	// Tool is empty for a step that only the user can take.
	Tool      string     `json:"tool,omitempty"`
	Command   string     `json:"command"`
	Arguments []Argument `json:"arguments,omitempty"`
}

// Argument is one argument of a step, named as the tool names it.
// In a command, an Argument with no name is positional, and an Argument with no value is a boolean flag.
type Argument struct {
	Name  string `json:"name,omitempty"`
	Value string `json:"value,omitempty"`
}

// Steps lists every step that is declared below.
var Steps []Step

func step(tool, command string) Step {
	Steps = append(Steps, Step{Tool: tool, Command: command})
	return Steps[len(Steps)-1]
}

// The steps that exist both as a tool and as a command.
var (
	Login         = step("xhs_auth_login", "login")
	Status        = step("xhs_auth_status", "status")
	Note          = step("xhs_get_note_detail", "note-detail")
	Comments      = step("xhs_get_comments", "comments")
	Profile       = step("xhs_get_user_profile", "profile")
	Download      = step("xhs_download_note", "download")
	SearchUsers   = step("xhs_search_users", "search-users")
	OwnNotes      = step("xhs_get_user_notes", "usernote list")
	SetVisibility = step("xhs_set_visibility", "usernote visibility")
	Analytics     = step("xhs_get_analytics", "analytics")
	DeleteNote    = step("xhs_delete_note", "usernote delete")
	Inbox         = step("xhs_get_inbox", "inbox")
	Library       = step("xhs_search_library", "library search")
	Jobs          = step("xhs_get_job", "jobs")
	SaveDraft     = step("xhs_save_draft", "draft save")
	Drafts        = step("xhs_get_drafts", "draft list")
	Cancel        = step("xhs_cancel_job", "cancel")
)

// The steps that need a terminal.
var (
	Approve     = step("", "approve")
	Reject      = step("", "reject")
	Resolve     = step("", "resolve")
	Resume      = step("", "resume")
	Console     = step("", "console")
	Devices     = step("", "console devices")
	Stop        = step("", "stop")
	Daemon      = step("", "daemon")
	Browser     = step("", "browser")
	Prepare     = step("", "prepare")
	ListClients = step("", "access list")
	Revoke      = step("", "access revoke")
	Grant       = step("", "access grant")
	Accounts    = step("", "accounts")
	Backup      = step("", "backup")
	SendDraft   = step("", "draft send")
	EmptyBin    = step("", "draft empty-bin")
	Forget      = step("", "library forget")
	Report      = step("", "report")
	Setup       = step("", "setup")
	Serve       = step("", "mcp")
	ListTools   = step("", "tools")
	// LoginCommand is like Login, for cases in which only the user may start the login.
	LoginCommand = step("", "login")
)

// With returns the step with one more named argument.
func (s Step) With(name, value string) Step {
	s.Arguments = append(slices.Clip(s.Arguments), Argument{name, value})
	return s
}

// On returns the step with one more positional argument, such as a job id. An empty word is left out.
func (s Step) On(word string) Step {
	if word == "" {
		return s
	}
	return s.With("", word)
}

// FollowJob is the step that waits for a job's outcome.
func FollowJob(jobID string) Step { return Jobs.With("job_id", jobID).With("wait", "45") }
