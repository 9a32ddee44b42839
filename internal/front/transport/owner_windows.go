package transport

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

var getExtendedTCPTable = windows.NewLazySystemDLL("iphlpapi.dll").NewProc("GetExtendedTcpTable")

// tcpTableOwnerPIDAll is TCP_TABLE_OWNER_PID_ALL: listeners and connections, each with its process.
const tcpTableOwnerPIDAll = 5

// isOwnSocket reports whether a process of this user owns the socket. A dual-stack socket may be in the IPv4 or the IPv6 table.
func isOwnSocket(s socket) bool {
	all := slices.Concat(parseTCPTable[tcpRow4](tcpTable(windows.AF_INET)), parseTCPTable[tcpRow6](tcpTable(windows.AF_INET6)))
	return slices.ContainsFunc(all, func(row processSocket) bool { return row.socket == s && isOwnProcess(row.pid) })
}

// tcpTable returns the TCP table of an address family, or nil if it cannot be read.
func tcpTable(family uintptr) []byte {
	if getExtendedTCPTable.Find() != nil {
		return nil
	}
	// The table can grow between learning its size and reading it, so leave spare room and try several times.
	size := uint32(16 << 10) // If the buffer is too small, the call sets size to what it needs.
	const unsorted, reserved = 0, 0
	for range 5 {
		table := make([]byte, 2*size)
		size = uint32(len(table))
		status, _, _ := getExtendedTCPTable.Call(
			uintptr(unsafe.Pointer(&table[0])), uintptr(unsafe.Pointer(&size)), unsorted, family, tcpTableOwnerPIDAll, reserved)
		if status == 0 {
			return table
		}
		if windows.Errno(status) != windows.ERROR_INSUFFICIENT_BUFFER {
			break
		}
	}
	return nil
}

// isOwnProcess reports whether a process belongs to this user.
// It returns false for a process that cannot be inspected, and for process 0, under which closed sockets are listed.
func isOwnProcess(pid uint32) bool {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return false
	}
	defer windows.CloseHandle(process) //nolint:errcheck // Nothing was written.
	var token windows.Token
	if windows.OpenProcessToken(process, windows.TOKEN_QUERY, &token) != nil {
		return false
	}
	defer token.Close()
	theirs, err := token.GetTokenUser()
	if err != nil {
		return false
	}
	ours, err := windows.GetCurrentProcessToken().GetTokenUser()
	return err == nil && ours.User.Sid.Equals(theirs.User.Sid)
}
