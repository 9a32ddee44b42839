package protocol

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// DataURLs holds the long data: URLs of a call. The call's arguments have a short placeholder for each URL.
// The URLs travel outside the JSON, because every layer would otherwise scan and copy them.
type DataURLs []string

// dataURLHeader gives the length of each data: URL, as one header value per URL. The URLs themselves precede the JSON in the body.
const dataURLHeader = "Xhs-Data-Url"

// placeholderPrefix makes a placeholder a data: URL too, so that it is not read as a path.
const placeholderPrefix = "data:;base64,#"

// Add stores a URL, and returns its placeholder.
func (d *DataURLs) Add(url string) string {
	*d = append(*d, url)
	return placeholderPrefix + strconv.Itoa(len(*d)-1)
}

// Resolve returns the URL that a placeholder stands for. It returns any other text unchanged.
func (d DataURLs) Resolve(text string) string {
	number, isPlaceholder := strings.CutPrefix(text, placeholderPrefix)
	if i, err := strconv.Atoi(number); isPlaceholder && err == nil && i >= 0 && i < len(d) {
		return d[i]
	}
	return text
}

type dataURLsKey struct{}

// WithDataURLs returns a context whose requests carry the URLs, if they are sent through a [DataURLSender].
func WithDataURLs(ctx context.Context, urls DataURLs) context.Context {
	return context.WithValue(ctx, dataURLsKey{}, urls)
}

// DataURLsIn returns the URLs of the call that ctx belongs to.
func DataURLsIn(ctx context.Context) DataURLs {
	urls, _ := ctx.Value(dataURLsKey{}).(DataURLs)
	return urls
}

// DataURLSender is a transport that takes the URLs from a request's context, and sends them at the start of the body.
type DataURLSender struct{ *http.Transport }

func (s DataURLSender) RoundTrip(r *http.Request) (*http.Response, error) {
	urls := DataURLsIn(r.Context())
	if len(urls) == 0 || r.Body == nil {
		return s.Transport.RoundTrip(r)
	}
	r = r.Clone(r.Context())
	var parts []io.Reader
	for _, url := range urls {
		r.Header.Add(dataURLHeader, strconv.Itoa(len(url)))
		parts = append(parts, strings.NewReader(url))
		r.ContentLength += int64(len(url))
	}
	r.GetBody = nil // GetBody would return the body without the URLs.
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(append(parts, r.Body)...), r.Body}
	return s.Transport.RoundTrip(r)
}

// ReceiveDataURLs moves a [DataURLSender]'s URLs from the request's body to the request's context.
func ReceiveDataURLs(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var urls DataURLs
		for _, value := range r.Header.Values(dataURLHeader) {
			var url strings.Builder
			length, _ := strconv.Atoi(value) // With a wrong length, the rest of the body is not JSON, and is rejected.
			url.Grow(max(0, min(length, int(r.ContentLength))))
			if _, err := io.CopyN(&url, r.Body, int64(length)); err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			urls = append(urls, url.String())
		}
		next.ServeHTTP(w, r.WithContext(WithDataURLs(r.Context(), urls)))
	})
}
