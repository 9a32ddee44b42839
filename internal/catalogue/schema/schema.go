package schema

import (
	"reflect"
	"slices"

	"xhs-mcp/internal/base/protocol"
)

// Schema is the subset of JSON Schema that the tools use. Input schemas suit the strictest
// clients: each property has one type, there are no references, every object has "properties", and every array has "items".
type Schema struct {
	Type        string             `json:"type,omitempty"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitzero"`
	Required    []string           `json:"required,omitempty"`
	Nullable    bool               `json:"nullable,omitempty"`
	AnyOf       []*Schema          `json:"anyOf,omitempty"`
}

func emptySchema(kind string) *Schema {
	switch kind {
	case "object":
		return &Schema{Type: kind, Properties: map[string]*Schema{}}
	case "array":
		return &Schema{Type: kind, Items: emptySchema("string")}
	}
	return &Schema{Type: kind}
}

func objectOf(fields []Field, describe func(Field) *Schema) *Schema {
	object := emptySchema("object")
	for _, f := range fields {
		if f.Has("unlisted") {
			continue
		}
		property := describe(f)
		property.Description, property.Enum = f.About, f.Enum
		object.Properties[f.Name] = property
		if f.Required {
			object.Required = append(object.Required, f.Name)
		}
	}
	return object
}

func Input(fields []Field) *Schema {
	return objectOf(fields, func(f Field) *Schema {
		if f.Type == "object" {
			return Input(FieldsOf(f.goType))
		}
		if item, isObject := f.itemField(); isObject {
			return &Schema{Type: f.Type, Items: Input(FieldsOf(item.goType))}
		}
		if f.Has("numbers") {
			return &Schema{Type: f.Type, Items: emptySchema("integer")}
		}
		return emptySchema(f.Type)
	})
}

// Output returns a tool's output schema. Only the "success" key is required, so that failures match the schema too.
func Output(resultFields []Field) *Schema {
	shared := FieldsOf(reflect.TypeFor[struct {
		protocol.Failure
		protocol.Header
		protocol.Footer
	}]())
	return objectOf(slices.Concat(shared, resultFields), func(f Field) *Schema {
		if f.Has("opaque") {
			return emptySchema(f.Type)
		}
		return Of(f.goType)
	})
}

// Of returns a type's full schema. enclosing lists the types that contain t. A type that contains itself is cut off as a plain object.
func Of(t reflect.Type, enclosing ...reflect.Type) *Schema {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	s := emptySchema(jsonType(t))
	// A type with a UsualType method is encoded as that usual type, or as the site's whole object if the caller gives the raw argument.
	if raw, ok := reflect.Zero(t).Interface().(interface{ UsualType() reflect.Type }); ok {
		s.AnyOf = []*Schema{Of(raw.UsualType(), enclosing...), {Type: "object", Description: "with raw, the site's whole object"}}
		return s
	}
	switch {
	case s.Type == "array":
		s.Items = Of(t.Elem(), enclosing...)
	case s.Type == "object" && t.Kind() == reflect.Struct && !slices.Contains(enclosing, t):
		return objectOf(FieldsOf(t), func(f Field) *Schema {
			property := Of(f.goType, append(enclosing, t)...)
			if f.nullable {
				return &Schema{AnyOf: []*Schema{property, {Type: "null"}}}
			}
			return property
		})
	}
	return s
}

// ForOpenAPI converts the schema to OpenAPI 3.0, which uses nullable instead of a null type.
// It keeps only the first alternative of an anyOf.
func (s *Schema) ForOpenAPI() *Schema {
	if s == nil {
		return nil
	}
	if s.AnyOf != nil {
		usual := s.AnyOf[0].ForOpenAPI()
		usual.Description, usual.Nullable = s.Description, s.AnyOf[1].Type == "null"
		return usual
	}
	s.Items = s.Items.ForOpenAPI()
	for name, property := range s.Properties {
		s.Properties[name] = property.ForOpenAPI()
	}
	return s
}
