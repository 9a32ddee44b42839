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

type operation struct {
	*catalogue.Tool
	Arguments, Result any
	MayPend           bool // the result may be a pending job
}

func (p *restAPI) serveOpenAPI(w http.ResponseWriter, r *http.Request) {
	data := struct {
		Name, Version, Base string
		Tools               []operation
	}{Name: p.gateway.Config.ServerName, Version: xhs.Version, Base: transport.OriginFromHeader(r.Header).BaseURL}
	for _, t := range p.gateway.Tools() {
		arguments, result := t.OpenAPISchemas()
		data.Tools = append(data.Tools, operation{t, arguments, result, t.ReportsJobs()})
	}
	asJSON := func(value any) (string, error) {
		encoded, err := xhs.JSON(value)
		return string(encoded), err
	}
	var document bytes.Buffer
	parsed := template.Must(template.New("").Funcs(template.FuncMap{"json": asJSON}).Parse(openAPITemplate))
	if err := parsed.Execute(&document, data); err != nil {
		p.fail(w, http.StatusInternalServerError, err)
		return
	}
	transport.WriteJSON(w, http.StatusOK, document.Bytes())
}
