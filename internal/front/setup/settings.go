package setup

import (
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

// SaveSetting writes one setting to xhs-mcp's own config.toml, and leaves the rest of the file unchanged. The value must be one word.
func SaveSetting(file, key, value string) error {
	bytesOnDisk, text, err := readConfigFile(file)
	if err == nil {
		_, err = tomlFormat{}.decode(text)
	}
	if err == nil {
		_, err = writeConfigFile(file, bytesOnDisk, withSetting(text, key, value))
	}
	if err != nil {
		return xhs.Errorf(xhs.Unavailable, "cannot write %s: %v", file, err).Then("Add %s = '%s' as the first line of that file "+
			"yourself.", key, value)
	}
	return nil
}

func withSetting(text []byte, key, value string) []byte {
	assignment := " = '" + value + "'"
	for _, s := range parseStatements(text) {
		// The file may spell a key like its environment variable, such as XHS_APPROVAL for approval.
		isTopLevel := len(s.key) == 1
		if isTopLevel && strings.TrimPrefix(strings.ToLower(s.key[0]), "xhs_") == key {
			return slices.Concat(text[:s.keyEnd], []byte(assignment), text[s.valueEnd:])
		}
	}
	// Only the first line is sure to be outside every TOML table, so put a new setting there.
	return slices.Concat([]byte(key+assignment+lineBreakOf(text)), text)
}
