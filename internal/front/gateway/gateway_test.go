package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

// fixedDaemon gives one answer to every call, and records the user's decisions.
type fixedDaemon struct {
	answer    *mcp.CallToolResult
	decisions []bool
}

func (d *fixedDaemon) Call(context.Context, protocol.Request) (*mcp.CallToolResult, error) {
	return d.answer, nil
}

var approvalQuestion = protocol.ApprovalRequest{Message: messages.Untranslated("Send it?"), Corrections: 2}

func (*fixedDaemon) Question(context.Context, string) (protocol.ApprovalRequest, error) {
	return approvalQuestion, nil
}

func (d *fixedDaemon) Decide(_ context.Context, decision protocol.Decision) error {
	if decision.SeenCorrectionCount == nil || *decision.SeenCorrectionCount != approvalQuestion.Corrections {
		return errors.New("the decision does not say which text the user saw")
	}
	d.decisions = append(d.decisions, decision.Approve)
	return nil
}

func (d *fixedDaemon) server() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "front"}, nil)
	settings := &config.Config{Daemon: config.Daemon{ApprovalTimeout: time.Minute}}
	(&Gateway{Config: settings, Backend: d, Approver: d}).Register(server)
	return server
}

func connect(t *testing.T, server *mcp.Server, name, version string) *mcp.ClientSession {
	clientSide, serverSide := mcp.NewInMemoryTransports()
	must(server.Connect(t.Context(), serverSide, nil))
	client := mcp.NewClient(&mcp.Implementation{Name: name}, nil)
	session := must(client.Connect(t.Context(), clientSide, &mcp.ClientSessionOptions{ProtocolVersion: version}))
	t.Cleanup(func() { session.Close() })
	return session
}

var protocolVersions = []string{"2025-11-25", "2026-07-28"}

// noisePicture returns a picture of random pixels, which compresses worse than any photo.
func noisePicture(width, height int) xhs.Picture {
	canvas := image.NewGray(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{}).Read(canvas.Pix)
	var data bytes.Buffer
	_ = jpeg.Encode(&data, canvas, &jpeg.Options{Quality: 100})
	return xhs.Picture{Data: data.Bytes(), MIME: "image/jpeg"}
}

func TestSlowLargeResultsAreReducedToSizeLimit(t *testing.T) {
	type object = map[string]any
	success := protocol.Header{Success: true}
	earlier := protocol.Footer{Warnings: []string{"an earlier warning"}}
	pictures := slices.Repeat([]xhs.Picture{noisePicture(400, 75)}, 18)
	for name, test := range map[string]struct {
		answer                   *mcp.CallToolResult
		minPictures, maxPictures int
		wantTexts                []string
	}{
		"18 pictures": {
			answer:      protocol.NewResult(false, pictures, success, object{"id": json.Number("9007199254740993")}, earlier),
			minPictures: 18, maxPictures: 18,
			wantTexts: []string{"scaled down", "an earlier warning", "9007199254740993"},
		},
		"pictures and much text": {
			answer:      protocol.NewResult(false, pictures, success, object{"text": strings.Repeat("字", 130_000) + "end"}),
			minPictures: 1, maxPictures: 17,
			wantTexts: []string{"of 18 pictures", `end"`},
		},
		"text that grows when escaped": {
			answer:    protocol.NewResult(false, nil, success, object{"text": strings.Repeat("<", 100_000)}),
			wantTexts: []string{"too large"},
		},
		"a huge object": {
			answer:    protocol.NewResult(false, nil, success, object{"detail": object{"list": make([]int, 300_000), "id": "kept"}}),
			wantTexts: []string{"too large", "kept"},
		},
		"a huge failure": {
			answer:    protocol.ResultBuilder{}.Failure(xhs.Invalid(xhs.Problemf("tags", "are bad")), object{"more": strings.Repeat("长", 200_000)}),
			wantTexts: []string{"too large", `"kind":"invalid_input"`, "nothing was sent", `"field":"tags"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			session := connect(t, (&fixedDaemon{answer: test.answer}).server(), "any", "")
			got := must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: catalogue.GetJobTool}))
			if size := len(must(json.Marshal(got))); size >= 1_000_000 || wireSize(test.answer) <= protocol.MaxResultBytes {
				t.Errorf("%d bytes became %d", wireSize(test.answer), size)
			}
			n := len(protocol.Pictures(got))
			if n < test.minPictures || n > test.maxPictures || got.IsError != test.answer.IsError || got.StructuredContent == nil {
				t.Errorf("got %d pictures, isError %v and structuredContent %T", n, got.IsError, got.StructuredContent)
			}
			for _, want := range test.wantTexts {
				if !bytes.Contains(protocol.ResultJSON(got), []byte(want)) {
					t.Errorf("%q is not in %.400s", want, protocol.ResultJSON(got))
				}
			}
		})
	}
}

type userAgent string

func (name userAgent) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("User-Agent", string(name))
	return http.DefaultTransport.RoundTrip(r)
}

func TestOnlyCodexGetsPicturesWithoutStructuredContent(t *testing.T) {
	server := (&fixedDaemon{answer: protocol.NewResult(false, []xhs.Picture{noisePicture(8, 8)}, protocol.Header{Success: true})}).server()
	stateless := httptest.NewServer(
		mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}),
	)
	defer stateless.Close()
	toolsWithPictures := []string{
		"xhs_auth_login", "xhs_edit_note", "xhs_search_note", "xhs_get_note_detail",
		catalogue.PublishTool, catalogue.RenderCardsTool, catalogue.GetJobTool, catalogue.GetDraftsTool, catalogue.SendToPhoneTool,
	}

	for _, name := range []string{"codex-mcp-client", "another"} {
		transport := &mcp.StreamableClientTransport{Endpoint: stateless.URL, HTTPClient: &http.Client{Transport: userAgent(name + "/1.0")}}
		client := mcp.NewClient(&mcp.Implementation{Name: name}, nil)
		overHTTP := must(client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: "2025-06-18"}))
		defer overHTTP.Close()

		sessions := []*mcp.ClientSession{
			connect(t, server, name, protocolVersions[0]), connect(t, server, name, protocolVersions[1]), overHTTP,
		}
		for i, session := range sessions {
			for _, listed := range must(session.ListTools(t.Context(), nil)).Tools {
				want := name == "another" || !slices.Contains(toolsWithPictures, listed.Name)
				got := must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: listed.Name}))
				if (listed.OutputSchema != nil) != want || (got.StructuredContent != nil) != want {
					t.Errorf("%s, session %d: %s has the schema %T and the content %v",
						name, i, listed.Name, listed.OutputSchema, got.StructuredContent)
				}
			}
		}
	}
}

func TestApprovalIsDecidedOnlyByExplicitYesOrNo(t *testing.T) {
	type form = map[string]any
	for _, test := range []struct {
		answer *mcp.ElicitResult
		want   []bool
	}{
		{&mcp.ElicitResult{Action: "accept", Content: form{"approve": true}}, []bool{true}},
		{&mcp.ElicitResult{Action: "accept", Content: form{"approve": false}}, []bool{false}},
		{&mcp.ElicitResult{Action: "accept", Content: form{"approve": "true"}}, nil},
		{&mcp.ElicitResult{Action: "accept", Content: form{"other": true}}, nil},
		{&mcp.ElicitResult{Action: "accept"}, nil},
		{&mcp.ElicitResult{Action: "decline", Content: form{"approve": true}}, nil},
		{&mcp.ElicitResult{Action: "cancel"}, nil},
		{&mcp.ElicitResult{}, nil},
		{nil, nil},
	} {
		for _, version := range protocolVersions {
			if test.answer == nil && version == "2026-07-28" {
				continue // In this protocol version, the client does not send its error to the server.
			}
			job := catalogue.JobFields{JobID: "job-1", Status: xhs.StatusAwaitingApproval}
			d := &fixedDaemon{answer: protocol.NewResult(false, nil, protocol.Header{}, job)}
			clientSide, serverSide := mcp.NewInMemoryTransports()
			must(d.server().Connect(t.Context(), serverSide, nil))
			client := mcp.NewClient(&mcp.Implementation{Name: "any"}, &mcp.ClientOptions{
				Capabilities: &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{}},
			})
			// Use middleware, because the SDK's elicitation handler refuses to send an invalid answer.
			client.AddReceivingMiddleware(func(mcp.MethodHandler) mcp.MethodHandler {
				return func(context.Context, string, mcp.Request) (mcp.Result, error) {
					if test.answer == nil {
						return nil, errors.New("there is nobody to ask")
					}
					return test.answer, nil
				}
			})
			session := must(client.Connect(t.Context(), clientSide, &mcp.ClientSessionOptions{ProtocolVersion: version}))
			got, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "xhs_like", Arguments: form{"feed_id": "a"}})
			if err != nil || !bytes.Contains(protocol.ResultJSON(got), []byte("job-1")) || !slices.Equal(d.decisions, test.want) {
				t.Errorf("%s, %+v: decided %v, with the error %v", version, test.answer, d.decisions, err)
			}
			session.Close()
		}
	}
}

// failingApprover fails in Question if questionErr is set. Its Decide always fails.
type failingApprover struct{ questionErr error }

func (a failingApprover) Question(context.Context, string) (protocol.ApprovalRequest, error) {
	return approvalQuestion, a.questionErr
}

func (failingApprover) Decide(context.Context, protocol.Decision) error {
	return errors.New("the disk is full")
}

func TestApprovalErrorIncludesJobID(t *testing.T) {
	daemon := backendFunc(func(request protocol.Request) (*mcp.CallToolResult, error) {
		reply := protocol.ResultBuilder{Footer: protocol.Footer{Warnings: request.Caller.Warnings}}
		return reply.Pending(catalogue.JobFields{JobID: "job-1", Status: xhs.StatusAwaitingApproval}), nil
	})
	for want, approver := range map[string]failingApprover{"the disk is full": {}, "no description": {errors.New("no description")}} {
		server := mcp.NewServer(&mcp.Implementation{Name: "front"}, nil)
		settings := &config.Config{Daemon: config.Daemon{ApprovalTimeout: time.Minute}}
		(&Gateway{Config: settings, Backend: daemon, Approver: approver}).Register(server)
		clientSide, serverSide := mcp.NewInMemoryTransports()
		must(server.Connect(t.Context(), serverSide, nil))
		client := mcp.NewClient(&mcp.Implementation{Name: "any"}, &mcp.ClientOptions{
			ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}, nil
			},
		})
		session := must(client.Connect(t.Context(), clientSide, nil))
		like := &mcp.CallToolParams{Name: "xhs_like", Arguments: map[string]any{"feed_id": "a"}}
		got := protocol.ResultJSON(must(session.CallTool(t.Context(), like)))
		if !bytes.Contains(got, []byte(want)) || !bytes.Contains(got, []byte("job-1")) {
			t.Errorf("got %s, want %q", got, want)
		}
		session.Close()
	}
}

func TestUnknownToolIsProtocolError(t *testing.T) {
	for _, version := range protocolVersions {
		session := connect(t, new(fixedDaemon).server(), "any", version)
		_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: strings.Repeat("x", 1000)})
		if e, ok := errors.AsType[*jsonrpc.Error](err); !ok || e.Code != -32602 || len(e.Message) > 200 {
			t.Errorf("%s: got %v", version, err)
		}
	}
}

// backendFunc lets a function act as the daemon.
type backendFunc func(protocol.Request) (*mcp.CallToolResult, error)

func (f backendFunc) Call(_ context.Context, request protocol.Request) (*mcp.CallToolResult, error) {
	return f(request)
}

func TestWriteWithoutDaemonResponseHasUnknownOutcome(t *testing.T) {
	var callID string
	g := &Gateway{Config: new(config.Config), Backend: backendFunc(func(request protocol.Request) (*mcp.CallToolResult, error) {
		callID = request.Caller.CallID
		return nil, &protocol.NoResponseError{Cause: xhs.Errorf(xhs.Unavailable, "the daemon does not answer")}
	})}
	call := func(tool, arguments string) (answer struct{ Kind, JobID, Next string }) {
		_ = json.Unmarshal(protocol.ResultJSON(g.Call(t.Context(), protocol.Request{Name: tool, Arguments: []byte(arguments)})), &answer)
		return answer
	}
	write := call("xhs_like", `{"feed_id":"a"}`)
	if write.Kind != "outcome_unknown" || write.JobID != xhs.JobID(callID) || !strings.Contains(write.Next, write.JobID) {
		t.Errorf("a write got %+v", write)
	}
	if got := call(catalogue.GetJobTool, `{"job_id":"job-1"}`); got.Kind != "outcome_unknown" || got.JobID != "job-1" {
		t.Errorf("following a job got %+v", got)
	}
	if got := call("xhs_search_note", `{"keyword":"a"}`); got.Kind != "unavailable" {
		t.Errorf("a read got %+v", got)
	}
}

// slowDaemon revokes the API client during the call. It then answers after a second, unless the call is cancelled first.
type slowDaemon struct{ revoke func() }

func (d slowDaemon) Call(ctx context.Context, _ protocol.Request) (*mcp.CallToolResult, error) {
	d.revoke()
	select {
	case <-time.After(time.Second):
		return protocol.ResultBuilder{}.Failure(xhs.Errorf(xhs.NotAllowed, "the job was cancelled unsent")), nil
	case <-ctx.Done():
		return nil, &protocol.NoResponseError{Cause: ctx.Err()}
	}
}

func TestRevokedAPIClientIsToldTheOutcomeOfItsJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		revoked, revoke := context.WithCancel(t.Context())
		g := &Gateway{Config: new(config.Config), Backend: slowDaemon{revoke}, RevokedCtx: revoked}
		for _, want := range []string{"cancelled unsent", "wrote nothing"} {
			got := protocol.ResultJSON(g.Call(t.Context(), protocol.Request{Name: "xhs_like", Arguments: []byte(`{"feed_id":"a"}`)}))
			if !bytes.Contains(got, []byte(want)) {
				t.Errorf("got %s, want %q", got, want)
			}
		}
	})
}

func TestRemoteCallerCannotReadLocalMedia(t *testing.T) {
	for _, remote := range []bool{false, true} {
		var policy *config.Policy
		g := &Gateway{Config: new(config.Config), Backend: backendFunc(func(request protocol.Request) (*mcp.CallToolResult, error) {
			policy = &request.Caller.Policy
			return protocol.ResultBuilder{}.Success(), nil
		})}
		g.Call(t.Context(), protocol.Request{Name: catalogue.RenderCardsTool, Remote: remote})
		if policy == nil || policy.MediaRestricted != remote {
			t.Errorf("remote is %v, and the daemon got the policy %+v", remote, policy)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
