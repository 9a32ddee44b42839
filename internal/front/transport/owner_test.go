package transport

import (
	"encoding/hex"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func socketAt(local, remote string) socket {
	remoteAddress, _ := netip.ParseAddrPort(remote) // A listener has no remote address.
	return socket{netip.MustParseAddrPort(local), remoteAddress}
}

// checkOwnership checks that isOwn recognises a real connection of this process, and only while the connection is open.
func checkOwnership(t *testing.T, isOwn func(socket) bool) {
	for name, address := range map[string]string{"IPv4": "127.0.0.1:0", "IPv6": "[::1]:0"} {
		t.Run(name, func(t *testing.T) {
			listener, err := net.Listen("tcp", address)
			if err != nil {
				t.Skip(err)
			}
			defer listener.Close()
			client, err := net.Dial("tcp", listener.Addr().String())
			if err != nil {
				t.Fatal(err)
			}
			s := socket{addressOf(client.LocalAddr()), addressOf(client.RemoteAddr())}
			if !isOwn(s) {
				t.Errorf("our connection %v was not found", s)
			}
			client.Close()
			if isOwn(s) {
				t.Errorf("the closed connection %v still counts as ours", s)
			}
		})
	}
}

func TestOurOwnSocketsAreRecognised(t *testing.T) {
	if !serve(t, Options{}).http.IdentifiesUsers() && runtime.GOOS == "linux" {
		t.Skip("this kernel does not name the owners of sockets")
	}
	checkOwnership(t, isOwnSocket)
}

func TestParseTCPTable(t *testing.T) {
	table := func(text string) []byte {
		data, err := hex.DecodeString(strings.Join(strings.Fields(text), ""))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	// The header says that there are three rows, but the third is truncated. The two unused bytes of a port may have any value.
	got := parseTCPTable[tcpRow4](table(`03000000
		02000000 7f000001 0bb80000 00000000 12340000 2a000000
		05000000 7f000001 c350ffff 7f000001 0bb80000 01010000
		05000000`))
	got = append(got, parseTCPTable[tcpRow6](table(`02000000
		00000000000000000000000000000001 00000000 c3510000 00000000000000000000000000000001 00000000 0bb80000 05000000 07000000
		00000000000000000000ffff7f000001 00000000 c3520000 00000000000000000000ffff7f000001 00000000 0bb80000 05000000 08000000`))...)
	want := []processSocket{
		{socketAt("127.0.0.1:3000", ""), 42}, {socketAt("127.0.0.1:50000", "127.0.0.1:3000"), 257},
		{socketAt("[::1]:50001", "[::1]:3000"), 7}, {socketAt("127.0.0.1:50002", "127.0.0.1:3000"), 8},
	}
	if !slices.Equal(got, want) || parseTCPTable[tcpRow4](nil) != nil {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}
