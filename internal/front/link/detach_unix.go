//go:build !windows

package link

import "syscall"

// detachAttributes lists the ways to start a process that survives this one, best first.
func detachAttributes() []*syscall.SysProcAttr { return []*syscall.SysProcAttr{{Setsid: true}} }

// windowlessAttributes returns nil, because only Windows opens a window for a new process.
func windowlessAttributes() *syscall.SysProcAttr { return nil }
