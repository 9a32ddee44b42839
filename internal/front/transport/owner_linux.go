package transport

import (
	"encoding/binary"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"

	"xhs-mcp/internal/base/messages"
)

// socketID is the kernel's inet_diag_sockid. Its ports and addresses are in network order.
type socketID struct {
	LocalPort, RemotePort [2]byte
	Local, Remote         [16]byte
	Interface             uint32
	Cookie                uint64
}

// socketQuery is a netlink header and the kernel's inet_diag_req_v2.
type socketQuery struct {
	unix.NlMsghdr
	Family, Protocol, _, _ uint8
	States                 uint32
	ID                     socketID
}

// socketResponse is a netlink header and the kernel's inet_diag_msg.
type socketResponse struct {
	unix.NlMsghdr
	_, State, _, _      uint8
	ID                  socketID
	_, _, _, UID, Inode uint32
}

// isOwnSocket reports whether this user or root owns the socket.
func isOwnSocket(s socket) bool {
	uid, err := socketOwner(s.local, s.remote)
	return err == nil && (uid == os.Geteuid() || uid == 0)
}

var errNoSuchSocket = messages.Errorf("no process on this machine has the socket")

// socketOwner asks the kernel which user owns a TCP socket.
func socketOwner(local, remote netip.AddrPort) (uid int, err error) {
	const anyState, anyCookie = ^uint32(0), ^uint64(0)
	query := socketQuery{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: anyState, ID: socketID{Cookie: anyCookie}}
	query.NlMsghdr = unix.NlMsghdr{Len: uint32(binary.Size(query)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	if local.Addr().Is4() {
		query.Family = unix.AF_INET
	}
	binary.BigEndian.PutUint16(query.ID.LocalPort[:], local.Port())
	binary.BigEndian.PutUint16(query.ID.RemotePort[:], remote.Port())
	copy(query.ID.Local[:], local.Addr().AsSlice())
	copy(query.ID.Remote[:], remote.Addr().AsSlice())

	response, err := askKernel(query)
	if err != nil {
		return 0, err
	}
	// The kernel reports a closed socket as owned by root, with no inode.
	// If the socket no longer exists, the kernel returns a listener on the same port instead.
	if response.Inode == 0 || response.State == unix.BPF_TCP_LISTEN {
		return 0, errNoSuchSocket
	}
	return int(response.UID), nil
}

func askKernel(query socketQuery) (response socketResponse, err error) {
	kernel, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return response, err
	}
	defer unix.Close(kernel)
	message, _ := binary.Append(nil, binary.NativeEndian, query) // A fixed-size struct always encodes.
	if err := unix.Sendto(kernel, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return response, err
	}
	// The kernel's response is ready by the time the send returns.
	reply := make([]byte, 1024)
	n, _, err := unix.Recvfrom(kernel, reply, unix.MSG_DONTWAIT)
	if err != nil {
		return response, err
	}
	_, err = binary.Decode(reply[:n], binary.NativeEndian, &response)
	if err != nil || response.Type != unix.SOCK_DIAG_BY_FAMILY {
		return response, errNoSuchSocket
	}
	return response, nil
}
