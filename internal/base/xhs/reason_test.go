package xhs

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestEveryReasonIsDocumented(t *testing.T) {
	page, pageErr := os.ReadFile("../../../docs/reference/results.md")
	code, codeErr := os.ReadFile("reason.go")
	reasons := regexp.MustCompile(`Reason = "(\w+)"`).FindAllStringSubmatch(string(code), -1)
	if pageErr != nil || codeErr != nil || len(reasons) == 0 {
		t.Fatal(pageErr, codeErr, reasons)
	}
	for _, reason := range reasons {
		if !strings.Contains(string(page), "`"+reason[1]+"`") {
			t.Errorf("the reference lacks the reason %s", reason[1])
		}
	}
}
