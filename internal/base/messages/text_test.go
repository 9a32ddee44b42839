package messages

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"pgregory.net/rapid"
)

const chinese Language = "zh"

func TestShareableTextHidesUserData(t *testing.T) {
	inner := Errorf("%s lacks %q", New("the list"), "咖啡")
	text := New("%v; %d of %.3q after %v: %v, %x", inner, 2, []string{"alice"}, time.Second, errors.New("/home/alice"), []byte("a"))
	if want := `the list lacks "咖啡"; 2 of ["ali"] after 1s: /home/alice, 61`; text.String() != want {
		t.Errorf("got %s, want %s", text, want)
	}
	if want := "the list lacks …; 2 of … after 1s: …, …"; text.Shareable() != want {
		t.Errorf("got %s, want %s", text.Shareable(), want)
	}
}

func TestStoredMessageIsFormattedForEachAudience(t *testing.T) {
	data, err := json.Marshal(New("100%% sure: %v", New("use %v or %v", WaitForJob("job-1"), Resume)))
	var stored Text
	if err := errors.Join(err, json.Unmarshal(data, &stored)); err != nil {
		t.Fatal(err)
	}
	for want, reader := range map[string]Audience{
		"100% sure: use xhs_get_job with job_id: job-1 and wait: 45 or `xhs-mcp resume --sandbox`": {Flags: []string{"--sandbox"}},
		"100% sure: use `./x jobs --job-id job-1 --wait 45` or `./x resume`":                       {Terminal: true, Program: "./x"},
	} {
		if got := reader.Format(stored); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestMessagesOfEarlierReleasesAreRead(t *testing.T) {
	for stored, want := range map[string]string{
		`"50%d of it"`: "50%d of it",
		`{"id":"image %d (%s)","args":[{"text":"2","shared":"2"},{"message":{"id":"%s","args":[{"text":"a.jpg"}]}}]}`: "第 2 张图片（a.jpg）",
	} {
		var text Text
		if err := json.Unmarshal([]byte(stored), &text); err != nil || chinese.Format(text) != want {
			t.Errorf("%s is %q, %v", stored, chinese.Format(text), err)
		}
	}
}

func TestFormatInChinese(t *testing.T) {
	reader := Audience{Lang: chinese, Terminal: true}
	for want, message := range map[string]Text{
		"请用 `xhs-mcp jobs` 查看最近的任务。": New("List the recent ones with %v.", Jobs),
		"上传第 2 张图片（共 3 张）时：页面没有走到这一步": New("while %s: %s", New("uploading image %d of %d", 2, 3), New("the page did not finish this "+
			"step")),
		"仅自己可见；private；private": Join("; ", Term("private"), Identifier("private"), Untranslated("private")),
		"open a.md：文件或文件夹不存在":   New("%v", &fs.PathError{Op: "open", Path: "a.md", Err: syscall.ENOENT}),
	} {
		if got := reader.Format(message); got != want {
			t.Errorf("%v is %q, want %q", message, got, want)
		}
	}
	if got := Pad("点赞 ☕️", 8) + "|"; got != "点赞 ☕️ |" {
		t.Errorf("got %q", got)
	}
}

// The user's text may equal one of the product's own messages or terms, or look like an encoded message.
func TestUserTextIsNeverTranslated(t *testing.T) {
	productTexts := slices.Concat(slices.Sorted(maps.Keys(chinese.locale().Messages)), slices.Sorted(maps.Keys(chinese.locale().Terms)))
	texts := rapid.OneOf(rapid.StringN(1, 50, -1), rapid.SampledFrom(productTexts), rapid.Just(`{"$message":"Comment"}`))
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		data, _ := json.Marshal([]any{text, Untranslated(text), New("%s", text), Join(", ", New("%v", errors.New(text)))})
		for _, language := range Languages() {
			formatted, err := Audience{Lang: language}.FormatJSON(data)
			var got []string
			err = errors.Join(err, json.Unmarshal(formatted, &got))
			if err != nil || !slices.Equal(got, slices.Repeat([]string{text}, 4)) {
				t.Fatalf("in %s the texts are %q, %v", language.Code(), got, err)
			}
		}
	})
}

func TestNewLanguageNeedsOnlyLocaleFile(t *testing.T) {
	builtIn := locales
	t.Cleanup(func() { locales = builtIn })
	locales = findLocales(fstest.MapFS{"locales/eo.toml": {Data: []byte("name = 'Esperanto'\n[messages]\n'image %d' = 'bildo %d'")}})
	language, known := ParseLanguage("eo_XX.UTF-8")
	if got := InEveryLanguage(New("image %d", 2)); !known || language.Name() != "Esperanto" || got != "bildo 2 / image 2" {
		t.Errorf("%q, %v: %s", language, known, got)
	}
}

func TestLanguageNamedAcceptsCommonNames(t *testing.T) {
	for name, want := range map[string]Language{
		"zh": chinese, "ZH-cn": chinese, "zh_TW.UTF-8": chinese, "zh,en;q=0.8": chinese, "中文": chinese, "Chinese": chinese, "cn": chinese,
		"en": English, "en_GB": English, "English": English,
	} {
		if got, known := LanguageNamed(name); got != want || !known {
			t.Errorf("%s is %q, %v", name, got, known)
		}
	}
	if _, known := LanguageNamed("C"); known {
		t.Error("C was accepted as a language")
	}
}
