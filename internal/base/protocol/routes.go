// Package protocol defines how the front ends (the MCP server and the command line) talk to the daemon.
//
// The daemon speaks HTTP on a socket that only its user can open. Tool calls use sessionless MCP.
// Actions that only the user may take have separate routes. No front end forwards a client's requests to those routes.
package protocol

const (
	// RouteHello answers with a [Hello] and then stays open, so that each side learns when the other has gone.
	RouteHello = "/hello"
	RouteTools = "/mcp"
	// RouteStop stops the daemon, or answers 409 if the condition in its "if" parameter does not hold.
	RouteStop = "/stop"
	// RouteImportCookies imports a login from a cookie file.
	RouteImportCookies = "/import"
	// RouteResolveJob records a [Resolution].
	RouteResolveJob = "/resolve"
	// RouteResumeAccount lets a paused account work again.
	RouteResumeAccount = "/resume"
	// RouteSiteCheck answers with a [SiteCheck].
	RouteSiteCheck = "/walk"
	// RouteApprovalQuestion answers with the [ApprovalRequest] for the job whose id is the body.
	RouteApprovalQuestion = "/question"
	// RouteDecideApproval approves or rejects a job, as the [Decision] in the body says.
	RouteDecideApproval = "/decide"
	// RouteAwaitingJobs answers with an [AwaitingJobs].
	RouteAwaitingJobs = "/awaiting"
	// RouteBackup starts a [Backup] unless that backup is already running, and answers with its [BackupProgress].
	RouteBackup = "/backup"
	// RouteLibraryStats counts the library's items.
	RouteLibraryStats = "/holdings"
	// RouteForgetItems erases the library item whose id is the body, or all items if the body is empty.
	RouteForgetItems = "/forget"
	// RouteAssemblePost answers with the post that the request's body describes, with its text cards drawn as pictures.
	RouteAssemblePost = "/assemble"
	// RouteEmptyBin erases the discarded drafts.
	RouteEmptyBin = "/empty-bin"
	// RouteConsole opens the console, and answers with a sign-in link.
	RouteConsole = "/console"
	// RouteDevices lists the devices that are signed in to the console.
	RouteDevices = "/devices"
	// RouteSignOutDevice signs out the device whose id is the body, or all devices if the body is empty.
	RouteSignOutDevice = "/end-device"
)

// The conditions for the "if" parameter of [RouteStop].
const (
	// IfIdle holds when no call, write or login is in progress.
	IfIdle = "idle"
	// IfAlone holds when IfIdle holds, the daemon is not checking whether a write reached the site,
	// the web console does not need the daemon, and the caller is the only front end.
	IfAlone = "alone"
)

// The query parameters that carry the Program and Lang of a front end's [messages.Audience].
const (
	ProgramParameter = "program"
	LangParameter    = "lang"
)
