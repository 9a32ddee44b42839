package heif

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"iter"
	"slices"

	"xhs-mcp/internal/content/media/metadata"
)

// cursor reads big-endian fields. Past the end of the data it returns zeros and sets truncated.
type cursor struct {
	rest      []byte
	truncated bool
}

func (c *cursor) bytes(n int) []byte {
	if n < 0 || n > len(c.rest) {
		c.rest, c.truncated = nil, true
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) skip(n int) { c.bytes(n) }

// number reads an unsigned integer of width bytes. An eight-byte value may overflow and become negative.
func (c *cursor) number(width int) (n int) {
	for _, b := range c.bytes(width) {
		n = n<<8 | int(b)
	}
	return n
}

// ratio reads a signed numerator and its denominator, and returns their quotient.
func (c *cursor) ratio() float64 {
	numerator, denominator := int32(c.number(4)), c.number(4)
	return float64(numerator) / float64(max(denominator, 1))
}

// header reads the version and flags with which most boxes start.
func (c *cursor) header() (version, flags int) { return c.number(1), c.number(3) }

// times yields 0 to n-1, but stops at the end of the data, so that a huge count in a damaged file takes no time.
func (c *cursor) times(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range n {
			if c.truncated || !yield(i) {
				return
			}
		}
	}
}

// boxes yields the type and body of each box (a record of the container). It stops at a box that is cut short.
func boxes(data []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for kind, body := range metadata.Boxes(context.Background(), io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))) {
			if body == nil {
				return
			}
			_, start, size := body.Outer()
			if !yield(kind, data[start:start+size]) {
				return
			}
		}
	}
}

// findBox returns the body of the first box of the wanted type, or nil.
func findBox(data []byte, want string) []byte {
	for kind, body := range boxes(data) {
		if kind == want {
			return body
		}
	}
	return nil
}

const boxHeaderSize = 8

func box(kind string, parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return slices.Concat(uint32s(boxHeaderSize+len(body)), []byte(kind), body)
}

func uint32s(values ...int) (b []byte) {
	for _, v := range values {
		b = binary.BigEndian.AppendUint32(b, uint32(v))
	}
	return b
}

func uint16s(values ...int) (b []byte) {
	for _, v := range values {
		b = binary.BigEndian.AppendUint16(b, uint16(v))
	}
	return b
}
