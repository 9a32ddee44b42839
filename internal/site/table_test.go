package site

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestTableAndItsTypeAgree(t *testing.T) {
	table, err := LoadTable("")
	if err != nil {
		t.Fatal(err)
	}
	entries, _ := entryFields(builtInTable)
	for section, values := range reflect.ValueOf(*table).Fields() {
		for entry, value := range values.Fields() {
			name := strings.ToLower(section.Name + "." + entry.Name)
			if value.IsZero() || !slices.Contains(entries[name], "evidence") {
				t.Errorf("%s lacks its value or its evidence", name)
			}
			delete(entries, name)
		}
	}
	if len(entries) > 0 {
		t.Errorf("the Table type has no field for %v", entries)
	}
}

func TestOverrides(t *testing.T) {
	for file, want := range map[string]string{
		"\ufeff[Login]\r\nQR = { css = '.new' }\r\n": "",
		"[login]\nqrcode = { css = '.new' }":         "no entry login.qrcode",
		"[login]\nqr = { selector = '.new' }":        "no field selector",
		"[login]\nqr = '.new'":                       "name = { css",
	} {
		path := filepath.Join(t.TempDir(), "site.toml")
		if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		table, err := LoadTable(path)
		if want == "" && (err != nil || table.Login.QR.CSS != ".new" || table.Login.Dialog.CSS == "") ||
			want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestOldCapturesArePruned(t *testing.T) {
	root := t.TempDir()
	for i := range maxCaptures + 3 {
		if err := os.Mkdir(filepath.Join(root, string(rune('a'+i))), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	PruneCaptures(root)
	if left, _ := os.ReadDir(root); len(left) != maxCaptures || left[0].Name() != "d" {
		t.Errorf("left %v", left)
	}
}
