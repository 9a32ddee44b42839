//go:build bench || soak || interop

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// memoryMB reads a value, such as VmRSS, from a process's status file. It needs Linux.
func (r *rig) memoryMB(id int, figure string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", id))
	check(r.t, err)
	_, line, _ := strings.Cut(string(status), figure+":")
	var kilobytes float64
	_, err = fmt.Sscan(line, &kilobytes)
	check(r.t, err)
	return kilobytes * 1024 / 1e6
}

func median[T ~int64 | ~float64](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
