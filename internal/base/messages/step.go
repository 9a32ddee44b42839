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

func declare(tool, command string) Step {
	Steps = append(Steps, Step{Tool: tool, Command: command})
	return Steps[len(Steps)-1]
}

func commandOnly(command string) Step { return declare("", command) }

// The steps that exist both as a tool and as a command.
var (
	Login         = declare("xhs_auth_login", "login")
	Status        = declare("xhs_auth_status", "status")
	Note          = declare("xhs_get_note_detail", "note-detail")
	Comments      = declare("xhs_get_comments", "comments")
	Profile       = declare("xhs_get_user_profile", "profile")
	Download      = declare("xhs_download_note", "download")
	SearchUsers   = declare("xhs_search_users", "search-users")
	OwnNotes      = declare("xhs_get_user_notes", "usernote list")
	SetVisibility = declare("xhs_set_visibility", "usernote visibility")
	Analytics     = declare("xhs_get_analytics", "analytics")
	DeleteNote    = declare("xhs_delete_note", "usernote delete")
	Inbox         = declare("xhs_get_inbox", "inbox")
	Library       = declare("xhs_search_library", "library search")
	Jobs          = declare("xhs_get_job", "jobs")
	SaveDraft     = declare("xhs_save_draft", "draft save")
	Drafts        = declare("xhs_get_drafts", "draft list")
	Cancel        = declare("xhs_cancel_job", "cancel")
)

// The steps that need a terminal.
var (
	Approve     = commandOnly("approve")
	Reject      = commandOnly("reject")
	Resolve     = commandOnly("resolve")
	Resume      = commandOnly("resume")
	Console     = commandOnly("console")
	Devices     = commandOnly("console devices")
	Stop        = commandOnly("stop")
	Daemon      = commandOnly("daemon")
	Browser     = commandOnly("browser")
	Prepare     = commandOnly("prepare")
	ListClients = commandOnly("access list")
	Revoke      = commandOnly("access revoke")
	Grant       = commandOnly("access grant")
	Accounts    = commandOnly("accounts")
	Backup      = commandOnly("backup")
	SendDraft   = commandOnly("draft send")
	EmptyBin    = commandOnly("draft empty-bin")
	Forget      = commandOnly("library forget")
	Report      = commandOnly("report")
	Setup       = commandOnly("setup")
	Serve       = commandOnly("mcp")
	ListTools   = commandOnly("tools")
	// LoginCommand is like Login, for cases in which only the user may start the login.
	LoginCommand = commandOnly("login")
)

// With returns the step with one more named argument.
func (s Step) With(name, value string) Step {
	s.Arguments = append(slices.Clip(s.Arguments), Argument{Name: name, Value: value})
	return s
}

// WithPositional returns the step with one more positional argument, such as a job id. An empty word is left out.
func (s Step) WithPositional(word string) Step {
	if word == "" {
		return s
	}
	return s.With("", word)
}

// WaitForJob is the step that waits up to 45 seconds for a job's outcome.
func WaitForJob(jobID string) Step { return Jobs.With("job_id", jobID).With("wait", "45") }
