package sandbox

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"sync"
	"text/template"
	"time"
)

// responseTemplates holds the JSON that the site sends. Go code chooses the data, and web/responses formats it as the real site does.
var responseTemplates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(responseFuncs).ParseFS(web, "web/responses/*.tmpl"))
})

var responseFuncs = template.FuncMap{
	"json": func(value any) (string, error) {
		data, err := json.Marshal(value)
		return string(data), err
	},
	// comma separates the items of a list: it is empty for the first index.
	"comma":    func(index int) string { return strings.Repeat(",", min(index, 1)) },
	"words":    strings.Fields,
	"add":      func(a, b any) int64 { return integer(a) + integer(b) },
	"multiply": func(a, b any) int64 { return integer(a) * integer(b) },
	"divide":   func(a, b any) float64 { return float64(integer(a)) / float64(integer(b)) },
	"distance": func(a, b any) int64 { return max(integer(a)-integer(b), integer(b)-integer(a)) },
	"beijing":  func(t time.Time) time.Time { return t.In(beijing) },
	"clipSize": func() int { return len(Clip) },

	"now": time.Now, "age": ageText, "avatar": avatarURL, "token": newToken, "topicID": topicID, "withID": withID,
	"upper": strings.ToUpper, "pick": hashMod, "hex": hexDigest, "randomHex": randomHex, "qrImage": qrDataURL,
}

// integer accepts both int and int64, because templates do not convert one to the other.
func integer(value any) int64 { return reflect.ValueOf(value).Int() }

// render fills the named response template. It panics on a mistake in the template.
func render(name string, data any) json.RawMessage {
	var out bytes.Buffer
	if err := responseTemplates().ExecuteTemplate(&out, name, data); err != nil {
		panic(err)
	}
	return out.Bytes()
}

// fromTemplate renders a template of sample data (see web/responses/samples.tmpl), and decodes the JSON into a T.
func fromTemplate[T any](name string, data any) (value T) {
	if err := json.Unmarshal(render(name, data), &value); err != nil {
		panic(err)
	}
	return value
}

func fixedResponse(templateName string) apiHandler {
	return func(*call) response { return succeed(render(templateName, nil)) }
}

// listPage is one page of a list. Each response template uses only some of the fields.
type listPage[T any] struct {
	Items         []T
	Cursor        string
	HasMore       bool
	IsFull        bool // the page has as many items as a page can hold
	Number, Total int  // the page's number, and the count of items on all pages
}
