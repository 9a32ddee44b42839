package access

import (
	"os"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
)

func TestRevocationReachesStoreWhoseFolderWasReplaced(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot move a folder with open files")
	}
	server, _ := newStoreWithGrant(t)
	_, token, err := server.Add(t.Context(), "bot", Permissions{})
	check(t, err)
	dir := server.paths.Dir
	check(t, os.Rename(dir, dir+".old"))
	check(t, os.CopyFS(dir, os.DirFS(dir+".old")))

	command := NewClientStore(server.paths)
	defer command.Close()
	check(t, command.Revoke(t.Context(), "bot"))
	_, newToken, err := command.Add(t.Context(), "new", Permissions{})
	check(t, err)
	for token, want := range map[string]bool{token: false, newToken: true} {
		if _, isValid, err := server.Authenticate(t.Context(), token, resource); isValid != want || err != nil {
			t.Errorf("the token is valid: %v, want %v; %v", isValid, want, err)
		}
	}

	check(t, os.RemoveAll(dir))
	if _, isValid, _ := server.Authenticate(t.Context(), newToken, resource); isValid {
		t.Error("a token outlived its deleted folder")
	}
}

func TestRevokeComparesNamesAsAddDoes(t *testing.T) {
	store, _ := newStoreWithGrant(t)
	for _, name := range []string{"Équipe", "équipe", "Bot"} {
		_, _, err := store.Add(t.Context(), name, Permissions{})
		check(t, err)
	}
	check(t, store.Revoke(t.Context(), "équipe"))
	check(t, store.Revoke(t.Context(), " bot "))
	if left, _ := store.List(t.Context()); len(left) != 2 || left[1].Name != "Équipe" {
		t.Errorf("these clients are left: %+v", left)
	}
}

func TestConsentAtLastMomentCanBeCollected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, _ := newStoreWithGrant(t)
		request, secret, err := store.AddRequest(t.Context(), Request{RedirectURI: "https://client.test/back"})
		check(t, err)
		time.Sleep(requestLifetime - time.Second)
		check(t, store.AnswerRequest(t.Context(), request.Code, &Permissions{}))
		time.Sleep(time.Minute)
		if outcome, _, err := store.CollectAnswer(t.Context(), secret); outcome.AuthorizationCode == "" {
			t.Errorf("got %+v, %v", outcome, err)
		}
	})
}

func TestClientRevokedForReuseLosesItsFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, tokens := newStoreWithGrant(t)
		client, _, err := store.Authenticate(t.Context(), tokens.Access, resource)
		check(t, err)
		uploads := store.paths.UploadStoreDir(client.ID)
		check(t, os.MkdirAll(uploads, 0o700))
		_, err = store.Refresh(t.Context(), tokens.Refresh, acceptAnyGrant)
		check(t, err)
		time.Sleep(2 * refreshGrace)
		_, refreshErr := store.Refresh(t.Context(), tokens.Refresh, acceptAnyGrant)
		if _, err := os.Stat(uploads); err == nil || refreshErr == nil {
			t.Errorf("after %v, the folder gave %v", refreshErr, err)
		}
	})
}
