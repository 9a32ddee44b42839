package link

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detachAttributes lists the ways to start a process that survives this one, best first. Clients often
// run their servers in a Windows job object that ends with the client, and some job objects do not let a process break away.
func detachAttributes() []*syscall.SysProcAttr {
	const separate = windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP
	return []*syscall.SysProcAttr{{CreationFlags: separate | windows.CREATE_BREAKAWAY_FROM_JOB}, {CreationFlags: separate}}
}

// windowlessAttributes returns the attributes that start a process without a window.
func windowlessAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
}
