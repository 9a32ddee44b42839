package draft

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPreparingAgainNeverReplacesAChangedFile(t *testing.T) {
	for _, name := range []string{captionFile, "01.jpg"} {
		c, folder := newService(t).config, t.TempDir()
		for range 2 {
			if _, err := Prepare(t.Context(), c, requestWithPhotos(""), folder); err != nil {
				t.Fatal(err)
			}
		}
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, []byte("changed"), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Prepare(t.Context(), c, requestWithPhotos(""), folder)
		if kept, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "you have changed") || string(kept) != "changed" {
			t.Errorf("%s holds %.20q after %v", name, kept, err)
		}
	}
}

func TestPreparingBackupWarnsAboutDuplicatePost(t *testing.T) {
	for noteID, wantsWarning := range map[string]bool{"": false, "65f000000000000000000001": true} {
		request := requestWithPhotos("")
		request.BackupOfNote = noteID
		prepared, err := Prepare(t.Context(), newService(t).config, request, t.TempDir())
		if err != nil || strings.Contains(fmt.Sprint(prepared.Warnings), "second copy") != wantsWarning {
			t.Errorf("as a backup of %q: got the warnings %v and the error %v", noteID, prepared.Warnings, err)
		}
	}
}

func TestPreparingAnArticleNeverReplacesTheUsersOwnFile(t *testing.T) {
	c, folder := newService(t).config, t.TempDir()
	if _, err := Prepare(t.Context(), c, requestWithPhotos(""), folder); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(folder, articleFile)
	if err := os.WriteFile(path, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Prepare(t.Context(), c, Content{Type: "article", Title: "题", Text: "简介", Markdown: "正文"}.Request(), folder)
	if kept, _ := os.ReadFile(path); !strings.Contains(fmt.Sprint(err), articleFile) || string(kept) != "mine" {
		t.Errorf("the file holds %.20q after %v", kept, err)
	}
}
