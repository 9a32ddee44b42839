package gateway

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

type recordingDaemon struct{ calls []string }

func (d *recordingDaemon) Call(_ context.Context, request protocol.Request) (*mcp.CallToolResult, error) {
	d.calls = append(d.calls, string(request.Arguments))
	return protocol.ResultBuilder{}.Success(), nil
}

func newSideAccountGateway(t *testing.T) *Gateway {
	return &Gateway{Config: &config.Config{Account: "side", ServerName: "xhs-mcp", Paths: config.Paths{Dir: t.TempDir()}}}
}

func logIn(t *testing.T, g *Gateway, nickname string) {
	db := must(store.Open(t.Context(), g.Config.DatabaseFile(), slog.New(slog.DiscardHandler)))
	defer db.Close()
	if err := store.LoginKey.Set(t.Context(), db, store.Login{Identity: xhs.Identity{Nickname: nickname}, LoggedIn: true}); err != nil {
		t.Fatal(err)
	}
}

func TestHandshakeNamesTheCurrentAccount(t *testing.T) {
	g := newSideAccountGateway(t)
	server := mcp.NewServer(&mcp.Implementation{Name: "front"}, nil)
	g.Register(server)
	for _, version := range protocolVersions {
		nickname := "小号" + version
		logIn(t, g, nickname)
		handshake := connect(t, server, "client", version).InitializeResult()
		for _, text := range []string{handshake.ServerInfo.Title, handshake.Instructions} {
			if !strings.Contains(text, "side") || !strings.Contains(text, nickname) {
				t.Errorf("%s: the account is not named in %q", version, text)
			}
		}
	}
}

func TestAccountArgumentMustMatchServerAccount(t *testing.T) {
	g := newSideAccountGateway(t)
	logIn(t, g, "小号")
	for argument, isAccepted := range map[string]bool{
		`"account":"side"`: true, `"account":" Side"`: true, `"account":"小号"`: true, `"account":null`: true,
		`"account":{"name":"side","nickname":"小号"}`: true,
		`"account":"default"`:                       false, `"Account":"main"`: false, `"account_name":"main"`: false, `"account":2`: false,
		`"account":{"nickname":"大号"}`: false, `"account":"side","accountId":"main"`: false,
	} {
		for _, tool := range []string{"xhs_get_note_detail", "xhs_like"} {
			daemon := new(recordingDaemon)
			g.Backend = daemon
			result := g.Call(t.Context(), protocol.Request{
				Name: tool, Arguments: json.RawMessage(`{"feed_id":"6b36ba180000000084e0ae0e",` + argument + `}`),
			})
			if result.IsError == isAccepted || len(daemon.calls) > 0 != isAccepted ||
				strings.Contains(strings.Join(daemon.calls, ""), "ccount") {
				t.Errorf("%s with %s gave %s, and sent %v", tool, argument, protocol.ResultJSON(result), daemon.calls)
			}
			if named := protocol.DecodeResult[protocol.AccountField](
				result,
			).Account; !isAccepted && tool == "xhs_like" &&
				named.Nickname != "小号" {
				t.Errorf("a refused write names the account %v", named)
			}
		}
	}
}

func TestMistypedRestrictionBlocksWritesButNotReads(t *testing.T) {
	c := must(config.Load(config.Flags{"home": {Value: t.TempDir()}}, func(string) string { return "" }))
	must(0, os.WriteFile(c.SettingsFile(), []byte("[accounts.defualt]\nread_only = true"), 0o600))
	daemon := new(recordingDaemon)
	g := &Gateway{Config: c, Backend: daemon}
	write := g.Call(t.Context(), protocol.Request{Name: "xhs_delete_note", Arguments: json.RawMessage(`{"last_published": true}`)})
	read := g.Call(t.Context(), protocol.Request{Name: "xhs_get_drafts", Arguments: json.RawMessage(`{}`)})
	if !write.IsError || !strings.Contains(string(protocol.ResultJSON(write)), "[accounts.defualt]") || read.IsError ||
		len(daemon.calls) != 1 {
		t.Errorf("the write got %s, and the read %s", protocol.ResultJSON(write), protocol.ResultJSON(read))
	}
}
