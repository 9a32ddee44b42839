package xhs

import "testing"

func TestDecodeExactlyRefusesTextAfterTheValue(t *testing.T) {
	for text, isValid := range map[string]bool{` ["a"] ` + "\n": true, `["a"] b`: false, `["a"]], b`: false, `{"a":1}}`: false} {
		var value any
		if err := DecodeKeepingNumbers([]byte(text), &value); (err == nil) != isValid {
			t.Errorf("%q: got the error %v", text, err)
		}
	}
}
