//go:build darwin || linux

package transport

import (
	"slices"
	"testing"

	"xhs-mcp/internal/testenv"
)

func TestParseLsof(t *testing.T) {
	got := parseLsof("p41\nf7\nn*:3000\nf8\nn127.0.0.1:3000->127.0.0.1:50000\np42\nn[::1]:50001->[::1]:3000\n" +
		"n[::127.0.0.1]:50002->[::127.0.0.1]:3000\nn127.0.0.1:50003->cut\nn*:*\n")
	want := []socket{
		socketAt("127.0.0.1:3000", "127.0.0.1:50000"),
		socketAt("[::1]:50001", "[::1]:3000"), socketAt("127.0.0.1:50002", "127.0.0.1:3000"),
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestLsofFindsOurOwnSockets(t *testing.T) {
	program := testenv.Program(t, "lsof")
	checkOwnership(t, func(s socket) bool { return isListedByLsof(program, s) })
}
