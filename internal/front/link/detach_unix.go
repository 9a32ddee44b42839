//go:build !windows

package link

import "syscall"

// detachAttributes lists the ways to start a process that survives this one, best first.
func detachAttributes() []*syscall.SysProcAttr { return []*syscall.SysProcAttr{{Setsid: true}} }

// windowlessAttributes returns the attributes that start a process without a window.
func windowlessAttributes() *syscall.SysProcAttr { return nil }
