// Package protocol is what the front ends and the daemon both speak.
//
// The daemon speaks HTTP on a socket that only its user can open. Tools are
// sessionless MCP. The user's own actions are routes of their own, which no
// front forwards.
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
	// RouteBackup starts or follows a [Backup], and answers with its [BackupProgress].
	RouteBackup = "/backup"
	// RouteLibraryStats counts what the library holds. RouteForget takes the id in the body out of it, or without one, everything.
	RouteLibraryStats = "/holdings"
	RouteForget       = "/forget"
	// RouteConsole opens the console, and answers with a sign-in link.
	RouteConsole = "/console"
	// RouteDevices lists those signed in to the console. RouteEndDevice signs out the one whose id is the body, or without one, all.
	RouteDevices   = "/devices"
	RouteEndDevice = "/end-device"
)

const (
	// IfIdle holds when no call, write or login is in progress.
	IfIdle = "idle"
	// IfAlone holds when, besides, no outcome is being looked for and the caller is the only front end.
	IfAlone = "alone"
)

// The query parameters in which an action's front end gives those of its [messages.Audience].
const (
	ProgramParameter = "program"
	LangParameter    = "lang"
)
