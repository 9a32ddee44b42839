package transport

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// codeTransport is the error code for a request that is rejected before the protocol layer, for example for a bad session id or token.
const codeTransport = -32000

// A packet is the content of one stdio line or one HTTP body: a JSON-RPC message, or a batch of them.
type packet struct {
	messages []jsonrpc.Message
	isBatch  bool
	// done releases the memory reserved for the packet. Calling it again does nothing.
	done func()
}

// parsePacket decodes data, or returns the error to send to the client.
func parsePacket(data []byte) (packet, *jsonrpc.Error) {
	p := packet{isBatch: bytes.HasPrefix(data, []byte("[")), done: func() {}}
	// One spare element reveals a batch that is too long. json.Unmarshal skips the rest, so a huge batch takes no extra memory.
	var batch [maxBatchMessages + 1]json.RawMessage
	items := []json.RawMessage{data}
	if p.isBatch && json.Unmarshal(data, &batch) == nil {
		items = slices.DeleteFunc(batch[:], func(item json.RawMessage) bool { return item == nil })
	} else if !json.Valid(data) {
		syntaxErr := json.Unmarshal(data, &batch) // Decode only to get the error, which json.Valid does not return.
		return packet{}, rpcError(jsonrpc.CodeParseError, "the message is not valid JSON: %v", syntaxErr)
	}
	if len(items) == 0 {
		return packet{}, rpcError(jsonrpc.CodeInvalidRequest, "the batch is empty")
	}
	if len(items) > maxBatchMessages {
		return packet{}, rpcError(jsonrpc.CodeInvalidRequest,
			"the batch has more than the limit of %d messages; split it", maxBatchMessages)
	}
	if countValues(data) > maxValues {
		return packet{}, rpcError(jsonrpc.CodeInvalidRequest, "the message has more than the limit of %d values", maxValues)
	}
	for _, item := range items {
		msg, err := jsonrpc.DecodeMessage(item)
		if err != nil {
			return packet{}, rpcError(jsonrpc.CodeInvalidRequest,
				`the message is not JSON-RPC 2.0; a request looks like {"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
		}
		if request, ok := msg.(*jsonrpc.Request); ok && len(request.Params) > maxNonToolParamBytes && request.Method != "tools/call" {
			return packet{}, rpcError(jsonrpc.CodeInvalidRequest,
				"the message is larger than %d KiB, the limit for anything but a tool call", maxNonToolParamBytes>>10)
		}
		p.messages = append(p.messages, msg)
	}
	return p, nil
}

// refusedRequestID returns the id of a request that [parsePacket] refused, so that the client can match the error to its call.
// It returns the zero ID for anything but a single request.
func refusedRequestID(data []byte) jsonrpc.ID {
	const maxIDBytes = 1 << 10
	var request struct {
		ID     json.RawMessage
		Method string
	}
	if json.Unmarshal(data, &request) != nil || request.Method == "" || len(request.ID) > maxIDBytes {
		return jsonrpc.ID{}
	}
	var value any
	_ = json.Unmarshal(request.ID, &value) // A missing id leaves the value nil.
	id, _ := jsonrpc.MakeID(value)         // An invalid id gives the zero ID.
	return id
}

// countValues estimates the number of values in JSON from its commas and opening brackets.
// The number is limited because a decoded value takes far more memory than its text.
func countValues(data []byte) (count int) {
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i += 1 + indexClosingQuote(data[i+1:]) // Skip the string.
		case ',', '[', '{':
			count++
		}
	}
	return count
}

// indexClosingQuote returns the offset of the first unescaped quote, or len(data) if there is none. data starts inside a JSON string.
func indexClosingQuote(data []byte) int {
	for end := 0; ; end++ {
		next := bytes.IndexByte(data[end:], '"')
		if next < 0 {
			return len(data)
		}
		end += next
		if backslashes := end - len(bytes.TrimRight(data[:end], `\`)); backslashes%2 == 0 {
			return end
		}
	}
}

// singleRequest returns the packet's only request or notification, or a zero Request.
func (p packet) singleRequest() jsonrpc.Request {
	if len(p.messages) == 1 && !p.isBatch {
		if req, ok := p.messages[0].(*jsonrpc.Request); ok {
			return *req
		}
	}
	return jsonrpc.Request{}
}

func (p packet) callIDs() (ids []jsonrpc.ID) {
	for _, msg := range p.messages {
		if req, ok := msg.(*jsonrpc.Request); ok && req.IsCall() {
			ids = append(ids, req.ID)
		}
	}
	return ids
}

// trimJSON removes the white space and byte order mark that shells and editors
// put around JSON.
func trimJSON(data []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
}

func rpcError(code int64, englishFormat string, args ...any) *jsonrpc.Error {
	return &jsonrpc.Error{Code: code, Message: fmt.Sprintf(englishFormat, args...)}
}

func tooLargeError() *jsonrpc.Error {
	return rpcError(jsonrpc.CodeInvalidRequest, "the message is larger than the limit of %d MiB", maxMessageBytes>>20)
}

// encodeError encodes an error response. Unlike the SDK's encoder, it writes an unknown id as null, as JSON-RPC requires.
func encodeError(id jsonrpc.ID, e *jsonrpc.Error) []byte {
	data, _ := json.Marshal(struct { // strings and numbers always encode
		Version string         `json:"jsonrpc"`
		ID      any            `json:"id"`
		Error   *jsonrpc.Error `json:"error"`
	}{"2.0", id.Raw(), e})
	return data
}

func encodeResponses(responses [][]byte, isBatch bool) []byte {
	if !isBatch {
		return responses[0]
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(responses, []byte(",")))
}
