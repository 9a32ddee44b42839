package transport

import (
	"bytes"
	"encoding/binary"
	"net/netip"
)

// The rows of Windows' GetExtendedTcpTable: MIB_TCPROW_OWNER_PID and MIB_TCP6ROW_OWNER_PID.
// A port is in network order, in the first two of its four bytes.
type (
	tcpRow4 struct {
		State                                uint32
		Local, LocalPort, Remote, RemotePort [4]byte
		PID                                  uint32
	}
	tcpRow6 struct {
		Local         [16]byte
		_, LocalPort  [4]byte
		Remote        [16]byte
		_, RemotePort [4]byte
		State, PID    uint32
	}
)

// tcpStateListen is MIB_TCP_STATE_LISTEN. The remote address of such a row is meaningless.
const tcpStateListen = 2

type processSocket struct {
	socket
	pid uint32
}

func newProcessSocket(local, remote netip.Addr, localPort, remotePort [4]byte, state, pid uint32) processSocket {
	s := socket{local: plainAddress(netip.AddrPortFrom(local, binary.BigEndian.Uint16(localPort[:])))}
	if state != tcpStateListen {
		s.remote = plainAddress(netip.AddrPortFrom(remote, binary.BigEndian.Uint16(remotePort[:])))
	}
	return processSocket{s, pid}
}

func (r tcpRow4) decode() processSocket {
	return newProcessSocket(netip.AddrFrom4(r.Local), netip.AddrFrom4(r.Remote), r.LocalPort, r.RemotePort, r.State, r.PID)
}

func (r tcpRow6) decode() processSocket {
	return newProcessSocket(netip.AddrFrom16(r.Local), netip.AddrFrom16(r.Remote), r.LocalPort, r.RemotePort, r.State, r.PID)
}

// parseTCPTable decodes a table from GetExtendedTcpTable: a count, and then that many rows.
// Only Windows uses this function. It is built on every system so that it can be tested anywhere.
func parseTCPTable[Row interface{ decode() processSocket }](table []byte) (sockets []processSocket) {
	reader := bytes.NewReader(table)
	var count uint32
	_ = binary.Read(reader, binary.LittleEndian, &count) // A table without a count has no rows.
	for range count {
		var row Row
		if binary.Read(reader, binary.LittleEndian, &row) != nil {
			break
		}
		sockets = append(sockets, row.decode())
	}
	return sockets
}
