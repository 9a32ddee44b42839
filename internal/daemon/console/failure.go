package console

import (
	"cmp"
	"net/http"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// reader returns the account's reader in the page's language, whatever the daemon's own is.
func (l language) reader(account messages.Audience) messages.Audience {
	account.Lang = [...]string{chinese: messages.Chinese}[l]
	return account
}

// explain words a failure. An end that the person chose needs no more than its name.
func (l language) explain(account messages.Audience, e *xhs.Error) string {
	return cmp.Or(words()["ended."+string(e.Context.Reason)][l], capital(l.reader(account).Word(e.Message)))
}

func statusOf(err error) int {
	switch xhs.AsError(err).Kind {
	case xhs.InvalidInput:
		return http.StatusBadRequest
	case xhs.NotFound:
		return http.StatusNotFound
	}
	return http.StatusServiceUnavailable
}

// fail answers a script's request, which no person reads.
func fail(w http.ResponseWriter, err error) { http.Error(w, err.Error(), statusOf(err)) }
