package link

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detachAttributes lists the ways to start a process that survives this one, best first. MCP clients often run their servers
// in a Windows job object that ends with the client. The first way leaves the job object. The second is for job objects that forbid that.
func detachAttributes() []*syscall.SysProcAttr {
	const separate = windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP
	return []*syscall.SysProcAttr{{CreationFlags: separate | windows.CREATE_BREAKAWAY_FROM_JOB}, {CreationFlags: separate}}
}

// windowlessAttributes returns the attributes that start a process without a window.
func windowlessAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
}
