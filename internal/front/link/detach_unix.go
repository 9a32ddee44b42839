//go:build !windows

package link

import "syscall"

// detached lists the ways to start a process that survives this one, best first.
func detached() []*syscall.SysProcAttr { return []*syscall.SysProcAttr{{Setsid: true}} }

// windowless returns the attributes that start a process without a window.
func windowless() *syscall.SysProcAttr { return nil }
