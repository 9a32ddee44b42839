package transport

// isOwnSocket reports whether a process of this user has the socket. Listing sockets directly would need cgo, and lsof is part of macOS.
func isOwnSocket(s socket) bool { return isListedByLsof("/usr/sbin/lsof", s) }
