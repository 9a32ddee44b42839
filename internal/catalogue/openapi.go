package catalogue

import (
	"reflect"
	"slices"

	"xhs-mcp/internal/catalogue/schema"
)

// OpenAPISchemas returns the schemas of the tool's arguments and result in OpenAPI 3.0, the dialect that workflow tools read.
func (t *Tool) OpenAPISchemas() (arguments, result any) {
	fields := t.ResultFields()
	if t.ReportsJobs() {
		fields = slices.Concat(schema.FieldsOf(reflect.TypeFor[PendingJob]()), fields)
	}
	output := schema.Output(fields)
	if t.AttachesPictures {
		output.Properties["images"] = schema.Of(reflect.TypeFor[[]AttachedPicture]())
	}
	return schema.Input(t.Params()), output.ForOpenAPI()
}

// ReportsJobs reports whether the tool may answer with a job that has not ended.
func (t *Tool) ReportsJobs() bool { return t.Effect.JobAction != "" || t.Name == GetJobTool }

// AttachedPicture is a picture in the response of a REST route.
type AttachedPicture struct {
	MIMEType string `json:"mimeType"`
	Data     string `json:"data" about:"base64"`
}
