package link

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

const (
	// placeholderOrigin only makes the URLs valid. Every connection goes to the socket, whatever the host.
	placeholderOrigin = "http://localhost"
	helloTimeout      = 5 * time.Second
	// maxResultBytes is large enough for a result with eighteen attached images.
	maxResultBytes = 64 << 20
	noRetries      = -1 // This value of MaxRetries turns off the MCP SDK's retries.
)

// connection is a link to one daemon process. It starts with a "hello" request, which the daemon keeps open for as long as it runs.
type connection struct {
	hello  protocol.Hello
	client *http.Client
	tools  *mcp.ClientSession
	// gone is closed once the daemon has exited or hangUp has been called. hangUp ends the open hello request.
	gone   chan struct{}
	hangUp context.CancelFunc
	// warnedOfJobObject is set once [jobObjectWarning] has been shown.
	warnedOfJobObject atomic.Bool
}

// dial connects to the running daemon and reads its [protocol.Hello]. It fails if no daemon is running.
func dial(ctx context.Context, paths config.Paths) (*connection, error) {
	socket, err := os.ReadFile(paths.AddressFile())
	if err != nil {
		return nil, err
	}
	c := &connection{gone: make(chan struct{}), client: &http.Client{Transport: protocol.DataURLSender{Transport: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", string(socket))
		},
	}}}}

	// The hello request stays open after dial returns, so ctx limits only the wait for its first message.
	helloCtx, hangUp := context.WithCancel(context.Background())
	c.hangUp = hangUp
	ctx, cancel := context.WithTimeout(ctx, helloTimeout)
	defer cancel()
	stopHelloTimeout := context.AfterFunc(ctx, hangUp)
	defer stopHelloTimeout()

	response, err := c.send(helloCtx, http.MethodGet, protocol.RouteHello, nil) //nolint:bodyclose // The goroutine below closes it.
	if err != nil {
		hangUp()
		return nil, err
	}
	err = json.NewDecoder(response.Body).Decode(&c.hello)
	go func() {
		defer close(c.gone)
		defer response.Body.Close()
		_, _ = io.Copy(io.Discard, response.Body)
	}()
	if err != nil {
		c.close()
		return nil, messages.Errorf("reading the daemon's greeting: %v", err)
	}
	// If the user copied the account's folder, the copy's address file points to the original folder's daemon.
	if !config.SameFile(cmp.Or(c.hello.Folder, paths.Dir), paths.Dir) {
		c.close()
		return nil, messages.Errorf("the daemon serves another folder")
	}
	return c, nil
}

func (c *connection) openToolSession(ctx context.Context, options *mcp.ClientOptions) (err error) {
	if c.tools == nil {
		client := mcp.NewClient(&mcp.Implementation{Name: "xhs-mcp front", Version: xhs.Version}, options)
		c.tools, err = client.Connect(ctx, &mcp.StreamableClientTransport{
			Endpoint: placeholderOrigin + protocol.RouteTools, HTTPClient: c.client,
			DisableStandaloneSSE: true, MaxRetries: noRetries, MaxEventSize: maxResultBytes,
		}, nil)
	}
	return err
}

func (c *connection) send(ctx context.Context, method, route string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, placeholderOrigin+route, body)
	if err != nil {
		return nil, err
	}
	return c.client.Do(request)
}

// stop asks the daemon to stop and waits until it has stopped.
// condition is [protocol.IfIdle], [protocol.IfAlone], or "" to stop in any case.
func (c *connection) stop(ctx context.Context, condition string) (stopped bool, err error) {
	response, err := c.send(ctx, http.MethodPost, protocol.RouteStop+"?if="+condition, nil)
	if err == nil {
		response.Body.Close()
		if response.StatusCode == http.StatusConflict {
			return false, nil // The condition does not hold.
		}
	}
	// A failed request means that the daemon was already stopping, so wait in that case too.
	select {
	case <-c.gone:
		return true, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

func (c *connection) isAlive() bool {
	select {
	case <-c.gone:
		return false
	default:
		return true
	}
}

// close waits for the calls in progress, and then disconnects.
func (c *connection) close() {
	if c.tools != nil {
		c.tools.Close()
	}
	c.hangUp()
	<-c.gone
	c.client.CloseIdleConnections()
}
