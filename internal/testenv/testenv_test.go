package testenv

import (
	"os"
	"testing"
)

// recorder records whether a test would have failed or been skipped.
type recorder struct {
	testing.TB
	outcome string
}

func (r *recorder) Fatalf(string, ...any) { r.outcome = "failed" }
func (r *recorder) Skipf(string, ...any)  { r.outcome = "skipped" }

func TestMissingProgramFailsOnlyWhenRequired(t *testing.T) {
	present, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct{ required, program, want string }{
		{"", present, ""}, {"1", present, ""}, {"", "no-such-program", "skipped"}, {"1", "no-such-program", "failed"},
	} {
		t.Setenv(requireVariable, tt.required)
		r := &recorder{TB: t}
		path := Program(r, tt.program)
		if r.outcome != tt.want || tt.want == "" && path != present {
			t.Errorf("%+v: got %q and path %q", tt, r.outcome, path)
		}
	}
}
