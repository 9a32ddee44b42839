package messages

import (
	"bytes"
	"cmp"
	"encoding/json"
)

// encoded is the JSON form in which a message is stored, to be translated later for any audience.
type encoded struct {
	ID   string     `json:"$message"`
	Args []argument `json:"args,omitempty"`
	// OldID is the id as release 1.1 stored it.
	OldID string `json:"id,omitempty"`
}

// marker begins an encoded message. It cannot occur inside a JSON string, where quotation marks are escaped.
var marker = []byte(`{"$message":`)

// MarshalJSON encodes the id and the arguments separately. [Audience.FormatJSON] later turns them into a translated string.
func (t Text) MarshalJSON() ([]byte, error) { return json.Marshal(encoded{ID: t.id, Args: t.args}) }

// UnmarshalJSON reads what MarshalJSON wrote. It also accepts a plain JSON string, as [Untranslated] text.
func (t *Text) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*t = Untranslated(text)
		return nil
	}
	var form encoded
	err := json.Unmarshal(data, &form)
	*t = Text{id: cmp.Or(form.ID, form.OldID), args: form.Args}
	return err
}

// FormatJSON replaces each message in compact JSON by a string in the audience's language.
func (a Audience) FormatJSON(data []byte) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for {
		start := bytes.Index(data, marker)
		if start < 0 {
			return append(out.Bytes(), data...), nil
		}
		var text Text
		decoder := json.NewDecoder(bytes.NewReader(data[start:]))
		if err := decoder.Decode(&text); err != nil {
			return nil, err
		}
		out.Write(data[:start])
		if err := encoder.Encode(a.Format(text)); err != nil {
			return nil, err
		}
		out.Truncate(out.Len() - 1) // Encode adds a line break.
		data = data[start+int(decoder.InputOffset()):]
	}
}
