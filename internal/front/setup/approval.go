package setup

import (
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

// RequireApproval turns on approval mode in our config.toml, which applies to every client. The rest of the file is unchanged.
func RequireApproval(file string) error {
	saved, text, err := read(file)
	if err == nil {
		_, err = tomlFormat{}.decode(text)
	}
	if err == nil {
		_, err = write(file, saved, withApproval(text))
	}
	if err != nil {
		return xhs.Errorf(xhs.Unavailable, "cannot write %s: %v", file, err).Then("Put approval = 'writes' on its first line yourself.")
	}
	return nil
}

func withApproval(text []byte) []byte {
	const value = " = 'writes'"
	for _, s := range statements(text) {
		// The file may name a setting by its environment variable.
		if len(s.key) == 1 && strings.TrimPrefix(strings.ToLower(s.key[0]), "xhs_") == "approval" {
			return slices.Concat(text[:s.keyEnd], []byte(value), text[s.valueEnd:])
		}
	}
	// Only the first line is sure to be outside every table.
	return slices.Concat([]byte("approval"+value+newline(text)), text)
}
