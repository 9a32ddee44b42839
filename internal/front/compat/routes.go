package compat

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/front/gateway"
	"xhs-mcp/internal/front/transport"
)

type successResponse struct {
	Success  bool     `json:"success"`
	Data     any      `json:"data"`
	Message  string   `json:"message,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// dataWrapper nests a result one level deeper, at data.data.
type dataWrapper struct {
	Data any `json:"data"`
}

type errorResponse struct {
	Error   string `json:"error"`
	Code    string `json:"code"`
	Details string `json:"details,omitempty"`
}

// Responses returns the bodies that xpzouying's server sends for /health and for a wrong token.
func Responses() *transport.CompatResponses {
	health := struct {
		Status    string `json:"status"`
		Service   string `json:"service"`
		Version   string `json:"version"`
		Account   string `json:"account"`
		Timestamp string `json:"timestamp"`
	}{"healthy", ServerName, xhs.Version, "github.com/xpzouying/xiaohongshu-mcp", "now"}
	return &transport.CompatResponses{
		Health:       encode(successResponse{Success: true, Data: health, Message: "服务正常"}),
		Unauthorized: encode(errorResponse{Error: "未授权", Code: "UNAUTHORIZED"}),
	}
}

// Routes serves xpzouying's routes, which are under [transport.CompatRoutePrefix].
// If compatibility mode is off, each route answers 404 with advice on how to turn it on.
func Routes(g *gateway.Gateway) http.Handler {
	s, mux := &server{gateway: g}, http.NewServeMux()
	for _, t := range tools {
		serve := func(w http.ResponseWriter, r *http.Request) { s.serveRoute(w, r, t) }
		if !g.Config.Compat.Enabled {
			serve = func(w http.ResponseWriter, _ *http.Request) { notFound(w, AdviceForTool(t.name)) }
		}
		for method := range strings.FieldsSeq(t.route.methods) {
			path := strings.TrimSuffix(transport.CompatRoutePrefix, "/") + t.route.path
			mux.HandleFunc(method+" "+path, serve)
			mux.HandleFunc(method+" "+path+"/{$}", serve) // the same path with a trailing slash
		}
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		notFound(w, messages.New("With --compat xpzouying, this server has the routes of xpzouying/xiaohongshu-mcp. "+
			"That program has none with this method and path."))
	})
	return mux
}

func notFound(w http.ResponseWriter, advice messages.Text) {
	refusal := errorResponse{Error: "no such route. " + advice.String(), Code: "NOT_FOUND"}
	transport.WriteJSON(w, http.StatusNotFound, encode(refusal))
}

func (s *server) serveRoute(w http.ResponseWriter, r *http.Request, t *tool) {
	// Treat every body as JSON, as xpzouying's server does. This matters for curl, which labels a body as a form by default.
	r.Header.Set("Content-Type", "application/json")
	body, done, ok := transport.ReadJSON(w, r)
	if !ok {
		return
	}
	defer done()
	c := s.newCall(t, r.UserAgent(), transport.OriginFromHeader(r.Header))
	out, err := c.run(r.Context(), withQuery(body, r))
	fail := func(status int, message, code, details string) {
		transport.WriteJSON(w, status, encode(errorResponse{Error: message, Code: code, Details: details}))
	}
	requestErr, isBadRequest := errors.AsType[badRequest](err)
	switch {
	case requestErr == errMissing("keyword"): // This one missing argument has an error code of its own.
		fail(http.StatusBadRequest, "缺少关键词参数", "MISSING_KEYWORD", "keyword parameter is required")
	case isBadRequest:
		fail(http.StatusBadRequest, "请求参数错误", "INVALID_REQUEST", string(requestErr))
	case err != nil:
		fail(http.StatusInternalServerError, cmp.Or(t.route.errorMessage, t.failurePrefix), t.route.errorCode, c.explain(err))
	default:
		if t.route.nestsData {
			out.data = dataWrapper{out.data}
		}
		message := cmp.Or(out.message, t.route.successMessage)
		transport.WriteJSON(
			w,
			http.StatusOK,
			encode(successResponse{Success: true, Data: out.data, Message: message, Warnings: c.warnings}),
		)
	}
}

// withQuery returns the arguments of a request: those of its body, and those of its query that the body lacks.
// A repeated query parameter becomes a list.
func withQuery(body json.RawMessage, r *http.Request) json.RawMessage {
	if r.URL.RawQuery == "" {
		return body
	}
	var members map[string]json.RawMessage
	if len(body) > 0 && json.Unmarshal(body, &members) != nil {
		return body // The argument parser reports what is wrong.
	}
	all := map[string]json.RawMessage{}
	for name, values := range r.URL.Query() {
		all[name] = encode(values[0])
		if len(values) > 1 {
			all[name] = encode(values)
		}
	}
	maps.Copy(all, members)
	return encode(all)
}

func encode(value any) []byte {
	data, _ := xhs.EncodeJSON(value) // The responses hold only plain data, which always encodes.
	return data
}
