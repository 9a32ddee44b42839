package remote

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/front/compat"
	"xhs-mcp/internal/front/gateway"
	"xhs-mcp/internal/front/transport"
)

type restAPI struct {
	gateway *gateway.Gateway
	uploads uploadTotals
}

var seeOpenAPI = messages.New("/openapi.json lists the routes.")

func routes(g *gateway.Gateway) http.Handler {
	a, mux := &restAPI{gateway: g}, http.NewServeMux()
	mux.HandleFunc("POST /tools/{name}", a.callTool)
	mux.HandleFunc("GET /openapi.json", a.serveOpenAPI)
	mux.HandleFunc("POST /files", transport.UntilRevoked(a.upload))
	mux.HandleFunc("GET /files/{id}", transport.UntilRevoked(a.download))
	mux.Handle(transport.CompatRoutePrefix, compat.Routes(g))
	for route, method := range map[string]string{"/tools/{name}": "POST", "/openapi.json": "GET", "/files": "POST", "/files/{id}": "GET"} {
		mux.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Allow", method)
			a.fail(w, http.StatusMethodNotAllowed, xhs.Errorf(xhs.InvalidInput, "%s takes only %s", route, method).Then("%v", seeOpenAPI))
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		a.fail(w, http.StatusNotFound, xhs.Errorf(xhs.NotFound, "there is no such route").Then("%v", seeOpenAPI))
	})
	return mux
}

// statusByKind maps each kind of failure to an HTTP status. A lost Xiaohongshu login gets 403, because 401 would make a client renew
// its API token. A post or other change whose outcome is unknown gets 424, because clients do not retry that status.
var statusByKind = map[xhs.ErrorKind]int{
	xhs.InvalidInput:         http.StatusBadRequest,
	xhs.LoginRequired:        http.StatusForbidden,
	xhs.VerificationRequired: http.StatusForbidden,
	xhs.NotAllowed:           http.StatusForbidden,
	xhs.NotFound:             http.StatusNotFound,
	xhs.Refused:              http.StatusUnprocessableEntity,
	xhs.OutcomeUnknown:       http.StatusFailedDependency,
	xhs.RateLimited:          http.StatusTooManyRequests,
	xhs.SiteChanged:          http.StatusBadGateway,
	xhs.Unavailable:          http.StatusServiceUnavailable,
}

func (a *restAPI) callTool(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	if catalogue.Lookup(name) == nil {
		advice := a.gateway.AdviceOnUnknownTool(name).Or(messages.New("Choose one from /openapi.json."))
		a.fail(w, http.StatusNotFound, xhs.Errorf(xhs.NotFound, "there is no tool %.60q", name).Then("%v", advice))
		return
	}
	arguments, done, ok := transport.ReadJSON(w, r)
	if !ok {
		return
	}
	defer done()
	request := protocol.Request{Name: name, Arguments: arguments, Caller: protocol.Caller{Client: fmt.Sprintf("%.60s", r.UserAgent())}}
	result := a.gateway.Call(r.Context(), request.WithOrigin(transport.OriginFromHeader(r.Header)))
	transport.WriteJSON(w, statusOf(result, w.Header()), jsonWithPictures(result))
}

// statusOf returns a result's HTTP status. If the failure says when to retry, statusOf also sets Retry-After in header.
func statusOf(result *mcp.CallToolResult, header http.Header) int {
	if !result.IsError && protocol.DecodeResult[catalogue.JobFields](result).Pending {
		return http.StatusAccepted
	}
	if !result.IsError {
		return http.StatusOK
	}
	failure := protocol.DecodeResult[protocol.Failure](result)
	if wait := time.Until(failure.Context.RetryAt); wait > 0 {
		header.Set("Retry-After", strconv.Itoa(int(wait.Seconds())+1))
	}
	return cmp.Or(statusByKind[failure.Kind], http.StatusInternalServerError)
}

// jsonWithPictures returns a result's JSON, with its attached pictures added as base64 under "images".
func jsonWithPictures(result *mcp.CallToolResult) []byte {
	var attached struct {
		Images []catalogue.AttachedPicture `json:"images,omitempty"`
	}
	for _, picture := range protocol.Pictures(result) {
		data := base64.StdEncoding.EncodeToString(picture.Data)
		attached.Images = append(attached.Images, catalogue.AttachedPicture{MIMEType: picture.MIME, Data: data})
	}
	return protocol.ResultJSON(protocol.NewResult(result.IsError, nil, json.RawMessage(protocol.ResultJSON(result)), attached))
}

func (a *restAPI) fail(w http.ResponseWriter, status int, err error) {
	transport.WriteJSON(w, status, protocol.ResultJSON(a.gateway.ResultBuilder().Failure(err)))
}
