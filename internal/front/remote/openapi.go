package remote

import (
	"bytes"
	_ "embed"
	"net/http"
	"text/template"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/front/transport"
)

//go:embed openapi.json.tmpl
var openAPITemplate string

// operation is a tool as the OpenAPI template needs it.
type operation struct {
	*catalogue.Tool
	ArgumentsSchema, ResultSchema any
}

func (a *restAPI) serveOpenAPI(w http.ResponseWriter, r *http.Request) {
	data := struct {
		Name, Version, Base string
		Tools               []operation
	}{Name: a.gateway.Config.ServerName, Version: xhs.Version, Base: transport.OriginFromHeader(r.Header).BaseURL}
	for _, t := range a.gateway.Tools() {
		arguments, result := t.OpenAPISchemas()
		data.Tools = append(data.Tools, operation{Tool: t, ArgumentsSchema: arguments, ResultSchema: result})
	}
	asJSON := func(value any) (string, error) {
		encoded, err := xhs.EncodeJSON(value)
		return string(encoded), err
	}
	var document bytes.Buffer
	parsed := template.Must(template.New("").Funcs(template.FuncMap{"json": asJSON}).Parse(openAPITemplate))
	if err := parsed.Execute(&document, data); err != nil {
		a.fail(w, http.StatusInternalServerError, err)
		return
	}
	transport.WriteJSON(w, http.StatusOK, document.Bytes())
}
