package transport

// isOwnSocket reports whether a process of this user owns the socket. Listing sockets directly would need cgo; lsof comes with macOS.
func isOwnSocket(s socket) bool { return isListedByLsof("/usr/sbin/lsof", s) }
