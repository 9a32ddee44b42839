// Package testenv decides what happens to a test that needs a program which is not installed. Only tests import it.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// requireVariable names the environment variable that makes a missing program fail the test. CI sets it, since a skip would go unnoticed.
const requireVariable = "REQUIRE_TEST_PROGRAMS"

// Program returns the path of a program on PATH. If the program is missing, it ends the test as [SkipIfMissing] does.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	SkipIfMissing(t, err)
	return path
}

// SkipIfMissing skips the test if err, the result of looking for a program, is not nil.
// If [requireVariable] is set, the test fails instead.
func SkipIfMissing(t testing.TB, err error) {
	t.Helper()
	switch {
	case err == nil:
	case os.Getenv(requireVariable) != "":
		t.Fatalf("%v; install it, or unset %s to skip this test", err, requireVariable)
	default:
		t.Skipf("%v", err)
	}
}
