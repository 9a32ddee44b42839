package transport

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// cancelTimeout is how long cancelled calls get to return.
const cancelTimeout = 5 * time.Second

var (
	errLineTooLong = errors.New("line too long")
	errUnfinished  = fmt.Errorf("gave up on calls that were still running after %.0f s", drainTimeout.Seconds())
)

// ServeStdio serves one client, one message per line. It returns when the input ends or ctx is cancelled.
// At the end of the input, it waits up to drainTimeout for pending calls, and fails if any is still running then.
// If ctx is cancelled, it cancels the pending calls. One goroutine then stays blocked on reading until the input ends.
func ServeStdio(ctx context.Context, s *mcp.Server, in io.Reader, out io.Writer, log *slog.Logger) error {
	log = orDiscard(log)
	c := newConn("", func(data []byte) error {
		_, err := out.Write(append(data, '\n'))
		return err
	})
	unwatch := context.AfterFunc(ctx, func() { c.Close() })
	defer unwatch()
	session, err := s.Connect(ctx, c, nil)
	if err != nil {
		return err
	}
	log.Info("session opened", "transport", "stdio")
	defer log.Info("session ended", "transport", "stdio")

	go func() { c.close(receiveLines(c, bufio.NewReader(in), log)) }()
	<-c.closedCtx.Done()

	graceCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
	defer cancel()
	waitOrGiveUp(graceCtx, func() { _ = session.Wait() })
	if err := context.Cause(c.closedCtx); !errors.Is(err, context.Canceled) {
		return fmt.Errorf("serving stdio: %w", err)
	}
	return nil
}

func receiveLines(c *conn, in *bufio.Reader, log *slog.Logger) error {
	for c.closedCtx.Err() == nil {
		line, err := readLine(in)
		var refusal *jsonrpc.Error
		var refusedID jsonrpc.ID
		switch {
		case errors.Is(err, errLineTooLong):
			refusal = tooLargeError()
		case errors.Is(err, io.EOF):
			ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
			isAllAnswered := c.drain(ctx)
			cancel()
			if !isAllAnswered {
				return errUnfinished
			}
			return nil
		case err != nil:
			return err
		case len(line) > 0:
			var p packet
			p, refusal = parsePacket(line)
			if refusal == nil {
				refusal = c.receive(p)
			} else {
				refusedID = refusedRequestID(line)
			}
		}
		if refusal != nil {
			log.Warn("line refused", "code", refusal.Code)
			c.send(encodeError(refusedID, refusal))
		}
	}
	return nil
}

// readLine returns the next line, trimmed. If the line is too long, it skips the rest of it and returns errLineTooLong.
func readLine(in *bufio.Reader) ([]byte, error) {
	var line []byte
	for size := 0; ; {
		part, more, err := in.ReadLine()
		if err != nil && size == 0 {
			return nil, err
		}
		size += len(part)
		if size <= maxMessageBytes {
			line = append(line, part...)
		}
		switch {
		case more: // The line continues, so keep reading.
		case size > maxMessageBytes:
			return nil, errLineTooLong
		default:
			return trimJSON(line), nil
		}
	}
}
