package link

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached lists the ways to start a process that survives this one, best first. Clients often
// run their servers in a Windows job that ends with them, and some jobs forbid breakaway.
func detached() []*syscall.SysProcAttr {
	const separate = windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP
	return []*syscall.SysProcAttr{{CreationFlags: separate | windows.CREATE_BREAKAWAY_FROM_JOB}, {CreationFlags: separate}}
}

// windowless returns the attributes that start a process without a window.
func windowless() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
}
