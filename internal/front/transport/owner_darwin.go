package transport

// isOwnSocket reports whether a process of this user owns the socket.
// It asks lsof, which comes with macOS, because listing sockets directly would need cgo.
func isOwnSocket(s socket) bool { return isListedByLsof("/usr/sbin/lsof", s) }
