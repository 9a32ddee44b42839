package transport

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestResumedStreamIsKeptAliveBeforeItsFirstEvent(t *testing.T) {
	request, response := httptest.NewRequest(http.MethodGet, "/mcp", nil), httptest.NewRecorder()
	request.Header.Set("Last-Event-ID", "stream_1")
	out := newResponseWriter(response, request, packet{})
	out.sendKeepAlive()
	_, _ = out.Write([]byte("data: {}\n\n"))
	out.finish()
	if got := response.Body.String(); got != ":\n\ndata: {}\n\n" || response.Header().Get("Content-Type") != eventStream {
		t.Errorf("got %q with %v", got, response.Header())
	}
}
