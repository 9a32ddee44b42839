package cli

import (
	"strings"
	"testing"
)

func TestTextGarbledByPowerShellPipeIsRefused(t *testing.T) {
	for text, refused := range map[string]bool{
		`{"title":"????"}`: true, `{"keyword":"??"}`: true, `{"note":"?"}`: true, "# ??\r\n": true, "iPhone??15": true,
		"title: ???? Pro": true, "iPhone????????": true,
		`{"title":"周末??"}`: false, `{"note":"\u597d ???"}`: false, "\ufeff# ???": false,
		"Really??? Yes?!": false, "a ?? b": false, "a ??= b": false, `Press "?" for help`: false, "https://a.example/?b=1": false,
	} {
		a := &app{Streams: Streams{In: strings.NewReader(text)}}
		if _, err := a.readFile("-", 1<<20); (err != nil) != refused || refused && !strings.Contains(err.Error(), "PowerShell") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestEscapeJSONCanWriteASCIIOnly(t *testing.T) {
	const data = "{\"a\":\"咖😀\u009b\"}"
	for asciiOnly, want := range map[bool]string{true: `{"a":"\u5496\ud83d\ude00\u009b"}`, false: `{"a":"咖😀\u009b"}`} {
		if got := escapeJSON(data, asciiOnly); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
