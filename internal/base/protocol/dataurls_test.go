package protocol

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestDataURLsAreSentSeparatelyFromBody(t *testing.T) {
	var urls DataURLs
	first, second := urls.Add("data:,one"), urls.Add("data:,second")
	server := httptest.NewServer(ReceiveDataURLs(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received := DataURLsIn(r.Context())
		fmt.Fprintln(w, string(body), received.Resolve(second), received.Resolve(first), received.Resolve(first+"9"))
	})))
	defer server.Close()
	client := &http.Client{Transport: DataURLSender{new(http.Transport)}}
	defer client.CloseIdleConnections()
	request, _ := http.NewRequestWithContext(WithDataURLs(t.Context(), urls), http.MethodPost, server.URL, strings.NewReader("{}"))
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if got, _ := io.ReadAll(response.Body); string(got) != "{} data:,second data:,one "+first+"9\n" {
		t.Errorf("the server got %s", got)
	}
}
