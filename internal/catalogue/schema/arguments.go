package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

type Arguments struct {
	Values map[string]any
	// Unknown holds the arguments that the tool does not declare.
	Unknown map[string]any
}

type Parser struct {
	Tool   string
	Fields []Field
	// Strict makes the parser reject unknown arguments.
	Strict bool
	// EnforcesRequired reports whether the required arguments are enforced for a call with the given arguments.
	EnforcesRequired func(given map[string]any) bool
	// IfMissing holds messages that replace "is required", by argument name.
	IfMissing map[string]messages.Text
}

// Parse converts arguments leniently, because models often send the wrong type: "5" is a number, and "null" or "" means absent.
// Parse reports every problem at once.
// In a list of paths, "a,b" may be one file or two. To decide, Parse checks whether the file "a,b" exists, if rules allow reading it.
func (p Parser) Parse(raw json.RawMessage, rules media.Rules) (Arguments, error) {
	given, err := p.decode(raw)
	if err != nil {
		return Arguments{}, err
	}
	asSent := maps.Clone(given)
	maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil || value == "" || isNullWord(value) })

	// The loop deletes each declared argument from given, which leaves the unknown ones.
	args := Arguments{Values: map[string]any{}, Unknown: given}
	enforcesRequired := p.EnforcesRequired(given)
	var problems []xhs.Problem
	lacksRequired := false
	for _, f := range p.Fields {
		value, present := given[f.Name]
		if aliasValue, hasAlias := given[f.Alias]; hasAlias && f.Alias != "" {
			if present && fmt.Sprint(aliasValue) != fmt.Sprint(value) {
				problems = append(problems, xhs.Problemf(f.Name, "and %s are the same argument, but have different values; "+
					"give one", f.Alias))
			}
			value, present = aliasValue, true
			delete(given, f.Alias)
		}
		delete(given, f.Name)
		coerced, ok := f.coerce(value, rules)
		list, isList := coerced.([]string)
		isEmpty := ok && (coerced == "" || (isList && len(list) == 0))
		switch isAbsent := !present || isEmpty; {
		case isAbsent && enforcesRequired && f.Required:
			lacksRequired = true
			problems = append(problems, p.missingProblem(f.Name, asSent[f.Name]))
		case isAbsent: // An optional argument was left out.
		case ok:
			args.Values[f.Name] = coerced
		default:
			shown, _ := json.Marshal(value)
			problems = append(problems, xhs.Problemf(f.Name, "must be %s, not %.60s", f.describeExpectedType(), shown))
		}
	}
	problems = append(problems, args.findGarbled(p.Fields)...)
	// If a required argument is missing, an unknown one is probably that argument under another name.
	if p.Strict || lacksRequired {
		problems = append(problems, p.UnknownArgumentProblems(args)...)
	}
	if len(problems) > 0 {
		return args, xhs.Invalid(problems...).Because(xhs.ReasonMalformedCall)
	}
	return args, nil
}

func (p Parser) missingProblem(name string, sent any) xhs.Problem {
	if isNullWord(sent) {
		return xhs.Problemf(name, "is required, and the word %.20q alone counts as no value", sent)
	}
	return xhs.Problem{Field: name, Message: p.IfMissing[name].Or(messages.New("is required"))}
}

// isNullWord reports whether a value is "null" or "undefined". Models and workflow templates send these for a missing value.
func isNullWord(value any) bool {
	text, _ := value.(string)
	text = strings.TrimSpace(text)
	return text == "null" || text == "undefined"
}

// The limits on the arguments, far above what any post or search needs.
const (
	maxArgumentBytes = 128 << 10
	maxListItems     = 10_000
	// maxLongArgumentBytes is large enough for the largest draft with every character escaped.
	maxLongArgumentBytes = 1 << 20
	maxArguments         = 1000
)

// decode checks each argument's size before decoding it. Only an argument with the "long" option may exceed maxArgumentBytes.
func (p Parser) decode(raw json.RawMessage) (map[string]any, error) {
	// Estimate the number of keys without parsing. An escaped quote does not end a key.
	keyCount := bytes.Count(raw, []byte(`":`)) - bytes.Count(raw, []byte(`\":`))
	if keyCount > maxArguments {
		return nil, xhs.Invalid(xhs.Problemf("arguments", "have more than the limit of %d keys", maxArguments)).
			Because(xhs.ReasonMalformedCall)
	}
	var members map[string]json.RawMessage
	if len(bytes.TrimSpace(raw)) > 0 && json.Unmarshal(raw, &members) != nil {
		return nil, xhs.Invalid(xhs.Problemf("arguments", "must be a JSON object"))
	}
	given := map[string]any{}
	for name, member := range members {
		i := slices.IndexFunc(p.Fields, func(f Field) bool { return name == f.Name || (name != "" && name == f.Alias) })
		if len(member) > maxArgumentBytes {
			if i < 0 {
				given[name] = true // The argument is unknown, so only its name matters.
				continue
			}
			if problem := p.Fields[i].sizeProblem(member); !problem.IsZero() {
				return nil, xhs.Invalid(xhs.Problemf(name, "%s", problem)).Because(xhs.ReasonMalformedCall)
			}
		}
		var value any
		_ = xhs.DecodeKeepingNumbers(member, &value) // member is a part of valid JSON.
		given[name] = value
	}
	return given, nil
}

// sizeProblem returns why a value that exceeds maxArgumentBytes is refused, or the zero Text if the field allows it.
func (f Field) sizeProblem(value json.RawMessage) messages.Text {
	mayBeList := f.Type == "array" || value[0] != '"'
	hasDataURL := f.Has("path") && bytes.Contains(value[:min(len(value), maxLongArgumentBytes)], []byte("data:"))
	switch {
	case !f.Has("long"):
		return messages.New("is longer than the limit of %d KiB", maxArgumentBytes>>10)
	case len(value) > maxLongArgumentBytes && !hasDataURL:
		return messages.New("is longer than the limit of %d MiB; only a data: URL may be longer", maxLongArgumentBytes>>20)
	case mayBeList && bytes.Count(value, []byte(",")) > maxListItems:
		return messages.New("has more than the limit of %d items", maxListItems)
	}
	return messages.Text{}
}

func (f Field) describeExpectedType() messages.Text {
	switch f.Type {
	case "string":
		return messages.New("text")
	case "boolean":
		return messages.New("true or false")
	case "integer":
		return messages.New("a whole number")
	case "array":
		if item, isObject := f.itemField(); isObject {
			return messages.New("a list, each item %v", item.describeExpectedType())
		}
		return messages.New("a list of text")
	}
	var keys []string
	for _, key := range FieldsOf(f.goType) {
		keys = append(keys, key.Name)
	}
	return messages.New("an object whose keys are %s, each with a text value", strings.Join(keys, ", "))
}

// coerce converts a decoded JSON value to the field's type, and reports whether that was possible.
func (f Field) coerce(value any, rules media.Rules) (any, bool) {
	text, isScalar := scalarText(value)
	switch f.Type {
	case "boolean":
		return xhs.ParseBool(text)
	case "integer":
		n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		return int(n), err == nil && n == math.Trunc(n) && math.Abs(n) <= math.MaxInt32
	case "object":
		return f.parseObject(value)
	case "array":
		if item, isObject := f.itemField(); isObject {
			return item.parseObjects(value)
		}
		if list, ok := ListOf(value); ok || !isScalar {
			return list, ok
		}
		isFile := func(name string) bool { return f.Has("path") && rules.CanOpen(media.Absolute(name, "")) }
		return media.SplitList(text, isFile), true
	}
	if list, ok := ListOf(value); ok && f.Has("list") {
		return post.JoinTopics(list), true
	}
	return text, isScalar
}

// parseObject parses an object of strings, which may be encoded as a JSON string. An unknown key makes the object invalid.
func (f Field) parseObject(value any) (map[string]string, bool) {
	given, ok := value.(map[string]any)
	if text, isText := value.(string); isText {
		ok = xhs.DecodeKeepingNumbers([]byte(text), &given) == nil
	}
	members := map[string]string{}
	for name, member := range given {
		text, isScalar := scalarText(member)
		if !isNullWord(member) {
			members[name] = text
		}
		ok = ok && (isScalar || member == nil) && slices.ContainsFunc(FieldsOf(f.goType), func(key Field) bool { return key.Name == name })
	}
	return members, ok
}

// ListOf parses a list of strings, which may be encoded as a JSON string.
func ListOf(value any) ([]string, bool) {
	items, ok := value.([]any)
	if text, isText := value.(string); isText {
		ok = xhs.DecodeKeepingNumbers([]byte(text), &items) == nil
	}
	var list []string
	for _, item := range items {
		text, isScalar := scalarText(item)
		ok = ok && isScalar
		if strings.TrimSpace(text) != "" && !isNullWord(item) {
			list = append(list, text)
		}
	}
	return list, ok
}

// MapPaths replaces each path in the arguments with the result of resolve. dir is the caller's working directory.
func (a Arguments) MapPaths(fields []Field, dir string, resolve func(f Field, path string) string) {
	for _, f := range fields {
		if !f.Has("path") {
			continue
		}
		switch value := a.Values[f.Name].(type) {
		case nil:
			if f.Has("here") { // The default is the working directory.
				a.Values[f.Name] = dir
			}
		case string:
			a.Values[f.Name] = resolve(f, value)
		case []string:
			for i, source := range value {
				value[i] = resolve(f, source)
			}
		}
	}
}

func scalarText(value any) (string, bool) {
	switch value.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(value), true
	}
	return "", false
}
