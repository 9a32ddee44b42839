package console

import (
	"net/http"

	"xhs-mcp/internal/base/xhs"
)

func statusOf(err error) int {
	switch xhs.AsError(err).Kind {
	case xhs.InvalidInput:
		return http.StatusBadRequest
	case xhs.NotFound:
		return http.StatusNotFound
	}
	return http.StatusServiceUnavailable
}

// writeError sends an error as plain text instead of as a page.
func writeError(w http.ResponseWriter, err error) { http.Error(w, err.Error(), statusOf(err)) }
