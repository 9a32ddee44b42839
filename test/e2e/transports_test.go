package e2e

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

const sandboxed = "XHS_SANDBOX=true"

// transcript collects what a running process prints.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ReplaceAll(t.text.String(), "\r\n", "\n")
}

// httpServer is the binary serving HTTP on a free port.
type httpServer struct {
	address string // 127.0.0.1:port
	id      int
	stderr  transcript
	// terminate sends SIGTERM and waits for the exit.
	terminate func() error
}

func (r *rig) startHTTPServer(flags ...string) *httpServer {
	r.t.Helper()
	return r.serveHTTP(r.command(append([]string{"--mode", "http", "--port", "0"}, flags...)...))
}

func (r *rig) serveHTTP(command *exec.Cmd) *httpServer {
	r.t.Helper()
	var banner transcript
	s := new(httpServer)
	command.Stdout, command.Stderr = &banner, &s.stderr
	check(r.t, command.Start())
	s.id = command.Process.Pid
	s.terminate = sync.OnceValue(func() error {
		_ = command.Process.Signal(syscall.SIGTERM) // Wait reports a process that has already gone
		return command.Wait()
	})
	r.t.Cleanup(func() { _ = s.terminate() })

	address := regexp.MustCompile(`127\.0\.0\.1:\d+`)
	eventually(r.t, "the banner names the URL", func() bool {
		s.address = address.FindString(banner.String())
		return s.address != ""
	})
	return s
}

// request returns once the headers have arrived. Headers are names and values in turn.
func (s *httpServer) request(t *testing.T, method, path, body string, headers ...string) (http.Header, func() string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, "http://"+s.address+path, strings.NewReader(body))
	check(t, err)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	t.Cleanup(func() { response.Body.Close() })
	equal(t, method+" "+path, response.StatusCode, http.StatusOK)
	return response.Header, func() string {
		text, err := io.ReadAll(response.Body)
		check(t, err)
		return string(text)
	}
}

const initializeRequest = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"e2e","version":"1"}}}`

// A curlExample is a command in a console block of the docs, and the lines
// shown after it. Lines under no command continue the last open stream.
type curlExample struct {
	command string
	answer  []string
}

func curlExamples(doc string) []curlExample {
	var examples []curlExample
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)\n```").FindAllStringSubmatch(doc, -1) {
		for paragraph := range strings.SplitSeq(strings.ReplaceAll(block[1], "\\\n", ""), "\n\n") {
			lines := strings.Split(paragraph, "\n")
			if command, ok := strings.CutPrefix(lines[0], "$ "); ok {
				examples = append(examples, curlExample{command, lines[1:]})
			} else {
				examples = append(examples, curlExample{"", lines})
			}
		}
	}
	return examples
}

// pattern matches the documented lines in order, among others. An ellipsis is
// any text, and <NAME> captures a value.
func (e curlExample) pattern() *regexp.Regexp {
	lines := regexp.QuoteMeta(strings.Join(e.answer, "\n"))
	expression := "(?m)^" + strings.NewReplacer("…", ".*", "\n", `\n(?s:.*?)^`).Replace(lines) + `\n`
	return regexp.MustCompile(regexp.MustCompile(`<([A-Z]+)>`).ReplaceAllString(expression, `(?P<$1>\S+)`))
}

func TestCurlExamplesInTheDocs(t *testing.T) {
	t.Parallel()
	doc, err := os.ReadFile("../../docs/reference/transports.md")
	check(t, err)
	const token = "XHS_TOKEN=sample-token"
	r := newRig(t, sandboxed)
	ports := strings.NewReplacer(
		"127.0.0.1:3000", r.startHTTPServer().address,
		"127.0.0.1:3001", r.withEnv(token).startHTTPServer("--allow-host", "mcp.example.com").address,
	)
	// Only PATH is kept, so that no proxy setting or .curlrc comes between.
	variables := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.dir, token}
	ctx, hangUp := context.WithTimeout(t.Context(), 2*time.Minute)
	defer hangUp()

	var stream *transcript
	commands := 0
	for _, example := range curlExamples(string(doc)) {
		if len(example.answer) == 0 {
			t.Fatalf("the docs show no answer to %s", example.command)
		}
		pattern, printed := example.pattern(), stream
		if example.command != "" {
			commands++
			printed = new(transcript)
			curl := exec.CommandContext(ctx, "sh", "-c", "exec "+ports.Replace(example.command))
			curl.Env, curl.Stdout, curl.Stderr = variables, printed, printed
			if flags := strings.Fields(example.command)[1]; strings.Contains(flags, "N") {
				check(t, curl.Start())
				t.Cleanup(func() { _ = curl.Wait() }) // ended by hangUp
				stream = printed
			} else if err := curl.Run(); err != nil {
				t.Fatalf("%s: %v", example.command, err)
			}
		}
		if printed == stream {
			eventually(
				t,
				"the stream shows "+strings.Join(example.answer, "\n"),
				func() bool { return pattern.MatchString(stream.String()) },
			)
		}

		match := pattern.FindStringSubmatch(printed.String())
		if match == nil {
			t.Fatalf("%s\nprinted:\n%.2000s\nbut the docs show:\n%s", example.command, printed, strings.Join(example.answer, "\n"))
		}
		for i, name := range pattern.SubexpNames()[1:] {
			variables = append(variables, name+"="+match[i+1])
		}
	}
	equal(t, "curl commands run", commands, strings.Count(string(doc), "curl -"))
}

func TestPipedRequestIsAnswered(t *testing.T) {
	t.Parallel()
	r := newRig(t, sandboxed)
	command := r.command()
	var stderr transcript
	command.Stdin, command.Stderr = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`+"\n"), &stderr
	stdout, err := command.Output()
	check(t, err)

	names := parseResult(t, string(stdout)).is("id", 1).column("result.tools", "name")
	contains(t, "the tool list", strings.Join(names, " "), "xhs_auth_login", "xhs_search_note")
	equal(t, "lines printed", strings.Count(string(stdout), "\n"), 1)
	equal(t, "stderr", stderr.String(), "")
}

func TestHTTPServerRefusesToStart(t *testing.T) {
	t.Parallel()
	r := newRig(t, sandboxed)
	_, taken, _ := strings.Cut(r.startHTTPServer().address, ":")
	tests := []struct {
		rig     *rig
		flags   []string
		mention string
	}{
		{r, []string{"--port", taken}, "--port"},
		{r.withEnv("PORT=" + taken), nil, "--port"},
		{r, []string{"--port", "0", "--host", "0.0.0.0"}, "--token"},
		{r, []string{"--port", "0", "--allow-origin", "*"}, "--token"},
		{r.withEnv("XHS_ALLOW_HOST=mcp.example.com"), []string{"--port", "0"}, "--token"},
	}
	for _, tt := range tests {
		out := tt.rig.run(append([]string{"--mode", "http"}, tt.flags...)...)
		if out.exit == 0 {
			t.Errorf("%v exited with 0", tt.flags)
		}
		contains(t, "the refusal", out.stdout+out.stderr, tt.mention)
	}
}

func TestHTTPLogging(t *testing.T) {
	t.Parallel()
	r := newRig(t, sandboxed, "XHS_TOKEN=secret-token")
	logOf := func(r *rig) string {
		s := r.startHTTPServer()
		header, _ := s.request(t, http.MethodPost, "/mcp", initializeRequest, "Authorization", "Bearer secret-token")
		s.request(t, http.MethodPost, "/mcp",
			`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"xhs_search_note","arguments":{"limit":"secret-argument"}}}`,
			"Authorization", "Bearer secret-token", "Mcp-Session-Id", header.Get("Mcp-Session-Id"))
		check(t, s.terminate())
		return s.stderr.String()
	}

	equal(t, "the log by default", logOf(r), "")
	log := logOf(r.withEnv("XHS_ENABLE_LOGGING=true"))
	contains(t, "the log", log, "session opened", "route=/mcp status=200", "tool=xhs_search_note", "session ended")
	if strings.Contains(log, "secret") {
		t.Errorf("the log holds a token or an argument:\n%s", log)
	}
}

func TestSIGTERMLetsARunningCallFinish(t *testing.T) {
	t.Parallel()
	r := newRig(t, sandboxed)
	s := r.startHTTPServer()
	header, _ := s.request(t, http.MethodPost, "/mcp", initializeRequest)
	session := header.Get("Mcp-Session-Id")
	_, listened := s.request(t, http.MethodGet, "/mcp", "", "Mcp-Session-Id", session)
	_, listenedToLegacy := s.request(t, http.MethodGet, "/sse", "")

	// The headers come at once; the result needs a daemon and a browser started.
	_, answer := s.request(t, http.MethodPost, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"xhs_auth_status"}}`,
		"Mcp-Session-Id", session, "Accept", "text/event-stream", "MCP-Protocol-Version", "2025-11-25")
	check(t, s.terminate())

	contains(t, "the answer", answer(), `"success":true`, `"loggedIn":false`)
	listened() // a stream that was cut rather than ended is an error to read
	listenedToLegacy()
	r.run("stop").is("stopped", false)
	eventually(t, "the browser has gone", func() bool { return len(r.browserProcesses()) == 0 })
}

func TestCheckURL(t *testing.T) {
	t.Parallel()
	r := newRig(t, sandboxed)
	s := r.startHTTPServer("--token", "sample-token")
	url := "http://" + s.address + "/mcp"
	run := func(exit int, verdicts string, flags ...string) output {
		t.Helper()
		out := r.run(append([]string{"check", "--url", url}, flags...)...)
		equal(t, "exit code", out.exit, exit)
		equal(t, "verdicts", strings.Join(out.column("checks", "ok"), " "), verdicts)
		return out
	}

	run(0, "true true true", "--token", "sample-token").ok("checks.1.step", "streamable-http", "checks.2.step", "sse")
	refused := run(1, "true false false").fails("unavailable", "401")
	contains(t, "the next step", refused.get("next"), "--token")

	check(t, s.terminate())
	down := run(1, "false").fails("unavailable", "health")
	contains(t, "the next step", down.get("next"), "--mode http")
}
