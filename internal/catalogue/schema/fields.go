// Package schema derives JSON Schemas from Go structs, and parses tool arguments into those structs.
// It accepts the loosely typed values that models and shells send.
package schema

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
)

// Field is an argument or a result key, as its struct field declares it:
//
//	Sort string `json:"sort" about:"…" hint:"…" enum:"a,b" short:"s" arg:"required,positional"`
type Field struct {
	Name string
	Type string
	// About is for the user's help text. Hint is the short description for a model.
	About, Hint string
	Enum        []string
	// Required is set if the argument must be given. A value of null or "" counts as missing.
	Required bool
	Alias    string // another name that is accepted for the argument
	// Short is the one-letter form of the argument's command-line flag.
	Short string
	// Positional arguments may be given on the command line without their flag.
	Positional bool

	goType reflect.Type
	// index locates the field in its struct.
	index []int
	// nullable is set if the value may be encoded as null.
	nullable bool
	// options are the values of the arg tag. Besides required and positional:
	//   - unlisted: accepted, but never shown
	//   - notForModel: not shown to a model
	//   - path: a path, which the front end makes absolute
	//   - here: a path that defaults to the working directory
	//   - list: a string of topics; a list of strings is accepted too
	//   - prose: text that other people will read
	//   - long: has higher size limits, since it holds a draft or media
	//   - numbers: a list of integers
	//   - opaque: an object whose keys the schema leaves out
	options []string
}

// Has reports whether the field's arg tag has the option.
func (f Field) Has(option string) bool { return slices.Contains(f.options, option) }

// FieldsOf returns the fields of a struct type. A field's type may add more fields with a Fields method.
func FieldsOf(t reflect.Type) []Field {
	var fields []Field
	for _, sf := range reflect.VisibleFields(t) {
		if provider, ok := reflect.Zero(sf.Type).Interface().(interface{ Fields() []Field }); ok {
			fields = append(fields, provider.Fields()...)
		}
		name, jsonOptions, _ := strings.Cut(sf.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		f := Field{
			Name: name, Type: jsonType(sf.Type), About: sf.Tag.Get("about"), Alias: sf.Tag.Get("alias"), Short: sf.Tag.Get("short"),
			Hint: sf.Tag.Get("hint"), goType: sf.Type, index: sf.Index, options: strings.Split(sf.Tag.Get("arg"), ","),
		}
		f.Required, f.Positional = f.Has("required"), f.Has("positional")
		f.nullable = jsonOptions == "" && slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, sf.Type.Kind())
		if enum := sf.Tag.Get("enum"); enum != "" {
			f.Enum = strings.Split(enum, ",")
		}
		fields = append(fields, f)
	}
	return fields
}

// ValueIn returns the field's value in the struct that declares it.
func (f Field) ValueIn(value reflect.Value) reflect.Value { return value.FieldByIndex(f.index) }

func jsonType(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		return "object"
	case t == reflect.TypeFor[messages.Text](), t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return "string"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return jsonType(t.Elem())
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Int, reflect.Int64:
		return "integer"
	case reflect.Float64:
		return "number"
	case reflect.Slice:
		return "array"
	}
	return "object"
}
