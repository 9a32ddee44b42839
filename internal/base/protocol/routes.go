// Package protocol defines the protocol between the front ends and the daemon.
//
// The daemon speaks HTTP on a socket that only its user can open. Tool calls use sessionless MCP.
// The user's own actions have separate routes, to which no front end forwards a client's requests.
package protocol

const (
	// RouteHello answers with a [Hello] and then stays open, so that each side learns when the other has gone.
	RouteHello = "/hello"
	RouteTools = "/mcp"
	// RouteStop stops the daemon, or answers 409 if the condition in its "if" parameter does not hold.
	RouteStop      = "/stop"
	RouteImport    = "/import"
	RouteResolve   = "/resolve"
	RouteResume    = "/resume"
	RouteSiteCheck = "/walk"
	// RouteQuestion describes the job whose id is the body; RouteDecide approves or rejects one.
	RouteQuestion = "/question"
	RouteDecide   = "/decide"
	// RouteAwaiting answers with an [Awaiting].
	RouteAwaiting = "/awaiting"
	// RouteBackup starts or follows a [Backup], and answers with its [BackupProgress].
	RouteBackup = "/backup"
	// RouteLibraryStats counts the library's items. RouteForget erases the item whose id is the body, or all items if the body is empty.
	RouteLibraryStats = "/holdings"
	RouteForget       = "/forget"
	// RouteAssemble answers with the post that its body describes, with any cards drawn. RouteEmptyBin erases the discarded drafts.
	RouteAssemble = "/assemble"
	RouteEmptyBin = "/empty-bin"
	// RouteConsole opens the console, and answers with a sign-in link.
	RouteConsole = "/console"
	// RouteDevices lists the devices that are signed in to the console.
	// RouteEndDevice signs out the device whose id is the body, or all devices if the body is empty.
	RouteDevices   = "/devices"
	RouteEndDevice = "/end-device"
)

const (
	// IfIdle holds when no call, write or login is in progress.
	IfIdle = "idle"
	// IfAlone holds when IfIdle does, no unknown outcome is being checked, and the caller is the only front end.
	IfAlone = "alone"
)

// The query parameters in which a front end sends the program and language of its [messages.Audience] with an action.
const (
	ProgramParameter = "program"
	LangParameter    = "lang"
)
