package cli

import (
	"errors"
	"io"
	"os"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue/schema"
	"xhs-mcp/internal/content/draft"
)

// readFile reads a text file that the user named, or standard input for "-".
func (a *app) readFile(name string, limit int64) (data []byte, err error) {
	source := a.In
	if name != "-" {
		var file *os.File
		file, err = os.Open(name)
		if err == nil {
			defer file.Close()
		}
		source = file
	}
	if err == nil {
		data, err = readAtMost(source, limit)
	}
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, xhs.Invalid(xhs.Problemf("file", "cannot read %s: %v", name, err))
	}
	if err := draft.CheckIsText(name, data); err != nil {
		return nil, err
	}
	if name == "-" && schema.IsGarbled(string(data)) {
		problem := xhs.ProblemIn(messages.New("standard input"),
			"has question marks in place of words, which is what Windows PowerShell 5.1 makes of Chinese in a pipe")
		return nil, xhs.Invalid(problem).
			Then("Run `$OutputEncoding = [Text.Encoding]::UTF8` first, or give a file or flags instead of -. Nothing was sent.")
	}
	return xhs.DecodeText(data), nil
}

func readAtMost(source io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(source, limit+1))
	if err == nil && int64(len(data)) > limit {
		err = messages.Errorf("it is larger than %d MiB", limit>>20)
	}
	return data, err
}
