//go:build !linux && !darwin && !windows

package transport

func isOwnSocket(socket) bool { return false }
