//go:build interop

// Package interop tests the built binary, in its sandbox, against the
// protocol's own conformance suite, TypeScript clients and Inspector. It needs
// Node 22 and `npm ci` in this folder. Run it with -count=1, since Go's test
// cache cannot see that the binary has changed.
package interop

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

const programTimeout = 2 * time.Minute

// The product under test, shared by all tests.
var (
	binary  string
	dataDir string
	baseURL string
)

func TestMain(m *testing.M) {
	if err := withProduct(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// withProduct runs the tests while a freshly built server is listening.
func withProduct(m *testing.M) error {
	if _, err := os.Stat("node_modules"); err != nil {
		return errors.New("the npm packages are missing; run `npm ci` in test/interop, with Node 22")
	}
	dir, err := os.MkdirTemp("", "xhs-interop")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary, dataDir = filepath.Join(dir, "xhs-mcp.exe"), filepath.Join(dir, "data")
	if out, err := exec.Command("go", "build", "-o", binary, "xhs-mcp/cmd/xhs-mcp").CombinedOutput(); err != nil {
		return fmt.Errorf("building: %w\n%s", err, out)
	}

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	server := command(ctx, binary, "--sandbox", "mcp", "--mode", "http", "--port", "0")
	server.Stderr = os.Stderr
	stdout, err := server.StdoutPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	defer func() {
		cancel()
		_ = server.Wait() // it was killed
		if out, err := command(context.Background(), binary, "--sandbox", "stop").CombinedOutput(); err != nil {
			fmt.Fprintf(os.Stderr, "stopping the daemon: %v\n%s", err, out)
		}
	}()

	giveUp := time.AfterFunc(programTimeout, cancel)
	baseURL = findURL(stdout)
	if !giveUp.Stop() || baseURL == "" {
		return errors.New("the server printed no URL")
	}
	m.Run()
	return nil
}

func findURL(banner io.Reader) string {
	url := regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	for lines := bufio.NewScanner(banner); lines.Scan(); {
		if found := url.FindString(lines.Text()); found != "" {
			return found
		}
	}
	return ""
}

// command keeps the developer's own settings, other than the choice of
// browser, away from the product, and gives it a temporary data folder.
func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	for _, entry := range os.Environ() {
		if !strings.HasPrefix(entry, "XHS_") || strings.HasPrefix(entry, "XHS_BROWSER_PATH=") {
			cmd.Env = append(cmd.Env, entry)
		}
	}
	cmd.Env = append(cmd.Env, "XHS_HOME="+dataDir, "XHS_HEADLESS=true")
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// node runs a script that must succeed.
func node(t *testing.T, script string, args ...string) (stdout, stderr string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), programTimeout)
	defer cancel()
	cmd := command(ctx, "node", append([]string{script}, args...)...)
	var out, errOut bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s: %v\n%s\n%s", cmd, err, &out, &errOut)
	}
	return out.String(), errOut.String()
}
