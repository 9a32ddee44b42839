// Package testenv decides what happens to a test that needs a program which is not installed. Only tests import it.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// requireVariable is set in CI, where a skipped test would go unnoticed.
const requireVariable = "REQUIRE_TEST_PROGRAMS"

// Program returns the path of a program on PATH, or ends the test as [Need] does.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	Need(t, err)
	return path
}

// Need takes the result of looking for a program. If that is an error, the test is skipped, or fails in CI.
func Need(t testing.TB, err error) {
	t.Helper()
	switch {
	case err == nil:
	case os.Getenv(requireVariable) != "":
		t.Fatalf("%v; install it, or unset %s to skip this test", err, requireVariable)
	default:
		t.Skipf("%v", err)
	}
}
