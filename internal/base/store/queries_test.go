package store

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"xhs-mcp/internal/base/database"
)

func TestQueryNamesMatchTheirUses(t *testing.T) {
	sources, _ := filepath.Glob("*.go")
	var code strings.Builder
	for _, source := range sources {
		if !strings.HasSuffix(source, "_test.go") {
			code.Write(must(os.ReadFile(source)))
		}
	}
	for _, use := range regexp.MustCompile(`(?:query\(|\(ctx, (?:r, )?)"(\w+)"`).FindAllStringSubmatch(code.String(), -1) {
		if database.Statements(files)[use[1]] == "" {
			t.Errorf("there is no query named %s", use[1])
		}
	}
	for name := range database.Statements(files) {
		if !strings.Contains(code.String(), `"`+name+`"`) {
			t.Errorf("the query %s is not used", name)
		}
	}
}
