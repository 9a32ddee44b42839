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
		State                        uint32
		Near, NearPort, Far, FarPort [4]byte
		PID                          uint32
	}
	tcpRow6 struct {
		Near        [16]byte
		_, NearPort [4]byte
		Far         [16]byte
		_, FarPort  [4]byte
		State, PID  uint32
	}
)

// tcpStateListen is MIB_TCP_STATE_LISTEN. The remote address of such a row is meaningless.
const tcpStateListen = 2

type processSocket struct {
	socket
	pid uint32
}

func newProcessSocket(near, far netip.Addr, nearPort, farPort [4]byte, state, pid uint32) processSocket {
	s := socket{near: plainAddress(netip.AddrPortFrom(near, binary.BigEndian.Uint16(nearPort[:])))}
	if state != tcpStateListen {
		s.far = plainAddress(netip.AddrPortFrom(far, binary.BigEndian.Uint16(farPort[:])))
	}
	return processSocket{s, pid}
}

func (r tcpRow4) decode() processSocket {
	return newProcessSocket(netip.AddrFrom4(r.Near), netip.AddrFrom4(r.Far), r.NearPort, r.FarPort, r.State, r.PID)
}

func (r tcpRow6) decode() processSocket {
	return newProcessSocket(netip.AddrFrom16(r.Near), netip.AddrFrom16(r.Far), r.NearPort, r.FarPort, r.State, r.PID)
}

// parseTCPTable reads a count and that many rows. It is built on every system so that it can be tested anywhere.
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
