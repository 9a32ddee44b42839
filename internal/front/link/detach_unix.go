//go:build !windows

package link

import "syscall"

// detached lists the ways to start a process that survives this one, best first.
func detached() []*syscall.SysProcAttr { return []*syscall.SysProcAttr{{Setsid: true}} }

// windowless is the way to start a process that shows nothing on the screen.
func windowless() *syscall.SysProcAttr { return nil }
