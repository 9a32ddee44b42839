package access

import (
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/database"
)

// openReleased opens a database that a released build wrote in the sandbox. It sets the fake clock to a minute after that write.
func openReleased(t *testing.T) *ClientStore {
	failOnError := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	time.Sleep(time.Until(time.Date(2026, 12, 31, 21, 44, 0, 0, time.UTC)))
	c, err := config.Load(config.Flags{"home": {Value: t.TempDir()}}, func(string) string { return "" })
	failOnError(err)
	failOnError(c.CreateAccountDir())
	dump, err := os.ReadFile("testdata/released-access-1.sql")
	failOnError(err)
	db, err := database.Connect(c.ClientDatabaseFile(), database.SyncEachCommit)
	failOnError(err)
	_, err = db.Exec(string(dump))
	failOnError(err)
	failOnError(db.Close())
	store, err := Open(t.Context(), c)
	failOnError(err)
	t.Cleanup(func() { store.Close() })
	return store
}

func TestReleasedDatabaseOpensWithAllData(t *testing.T) {
	const (
		server       = "https://mcp.test"
		refreshToken = "xhs_3VVA3JYYRG6LOKS6OFNZ4MFFRGP4TFNPAU4AKPTI66WBVS6Y5RYR"
	)
	synctest.Test(t, func(t *testing.T) {
		ctx, store := t.Context(), openReleased(t)
		expectClient := func(token, name string, permissions Permissions) {
			t.Helper()
			a, found, err := store.Authenticate(ctx, token, server)
			if !found || a.Name != name || !cmp.Equal(a.Permissions, permissions) {
				t.Errorf("the token of %s gives %+v, %v", name, a, err)
			}
		}
		expectClient("xhs_P72QF6NCR6ARYVNO26LCGYS2GL55KFMSMIPO7M72OSZCR5EEDKZN", "phone-bot",
			Permissions{Approval: true, Toolsets: []string{"read", "engage"}})
		expectClient("xhs_LC3RIGFOJMKUQMOTGE2QLUFNSQN7Z2LSLEPWJ4EZSV3O5FO7FJ6R", "reader", Permissions{ReadOnly: true})
		expectClient("xhs_IIVJUSZRWYCR7I5WGH5T6PRKCTXVPZWBDOPIRZJFWUFJDD72X7FR", "Assistant", Permissions{Approval: true})

		tokens, err := store.Refresh(ctx, refreshToken, func(Grant) error { return nil })
		if err != nil {
			t.Fatal(err)
		}
		expectClient(tokens.Access, "Assistant", Permissions{Approval: true})

		if client, _, err := store.FindOAuthClient(ctx, "632rjkeatp254t7cnaewjpyigg"); len(client.RedirectURIs) != 1 {
			t.Errorf("the registered client is %+v, %v", client, err)
		}
		if request, err := store.PendingRequest(ctx, "PHQD-FTMK"); request.Client.Name != "Assistant" {
			t.Errorf("the request for consent is %+v, %v", request, err)
		}
		handshake, err := Sessions{store, 38471}.Find("162313b4-b11f-4a76-983f-0934fc6a2a14", "3azdrkll5orrztdhv36wd6vorx")
		if handshake == nil {
			t.Errorf("the MCP session is lost: %v", err)
		}
	})
}
