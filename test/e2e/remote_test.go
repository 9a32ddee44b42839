//go:build interop && linux

package e2e

import (
	"bufio"
	encoding "encoding/binary"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/sandbox"
)

var videoMiB = flag.Int64("video", 64, "the size of the video that the hosted assistant uploads, in MiB")

// expireAccessTokens does to the OAuth access tokens what an hour would.
func (r *rig) expireAccessTokens() {
	db, err := database.Connect(r.accountFile("access.db"), database.SyncEachCommit)
	check(r.t, err)
	defer db.Close()
	_, err = db.ExecContext(r.t.Context(), "UPDATE secrets SET expires_at = 1 WHERE kind = 'token'")
	check(r.t, err)
}

func TestRemoteClientsThroughNginx(t *testing.T) {
	r := newLoggedInRig(t)
	outside, inside := freeAddress(t), freeAddress(t)
	public := "https://" + outside + "/xhs"
	certificate := r.startNginx(string(readFiles(t, []string{"../../examples/nginx.conf"})[0]), outside, inside)
	serve := func() *httpServer {
		return r.serveHTTP(r.command("--mode", "http", "--port", regexp.MustCompile(`\d+$`).FindString(inside), "--public-url", public))
	}
	node := func(args ...string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), "node", args...)
		command.Dir, command.Stderr, command.Env = "../interop", os.Stderr, append(os.Environ(), "NODE_EXTRA_CA_CERTS="+certificate)
		return command
	}
	front, photo := serve(), r.writeFile("photo.png", testPNG(1))

	// An MP4 padding box after the clip brings the file to the wanted size.
	padding := *videoMiB << 20
	video := r.writeFile("big.mp4", append(encoding.BigEndian.AppendUint32([]byte(sandbox.Clip), uint32(padding)), "free"...))
	check(t, os.Truncate(video, int64(len(sandbox.Clip))+padding))
	assistant := node("remote.js", public, photo, video)
	prompts, err := assistant.StdoutPipe()
	check(t, err)
	answers, err := assistant.StdinPipe()
	check(t, err)
	check(t, assistant.Start())
	var peaks []float64
	for lines := bufio.NewScanner(prompts); lines.Scan(); _, _ = io.WriteString(answers, "\n") {
		switch need, subject, _ := strings.Cut(lines.Text(), " "); need {
		case "grant":
			equal(t, "browsers before consent", len(r.launchedBrowserPIDs()), 0)
			r.run("access", "grant", subject).fails("not_allowed", "terminal")
			contains(
				t,
				"the question",
				r.runInTerminal("\n", "access", "grant", subject).stderr,
				"Hosted Assistant",
				"https://assistant.invalid/callback",
			)
		case "approve":
			contains(t, "the question", r.runInTerminal("y\n", "approve", subject).stderr, "Hosted-Assistant")
		case "expire":
			r.expireAccessTokens()
		case "restart":
			check(t, front.terminate())
			front = serve()
		case "measure":
			peaks = append(peaks, r.memoryMB(front.id, "VmHWM"))
		}
	}
	check(t, assistant.Wait())
	equal(t, "cards", len(r.onlyPost("远程卡片").Images), 2)
	equal(t, "bytes received", r.onlyPost("远程视频").Video.Size, int64(len(sandbox.Clip))+padding)
	growth := fmt.Sprintf("the front grew by %.1f MB for a video of %d MiB", peaks[1]-peaks[0], *videoMiB)
	t.Log(growth)
	if peaks[1]-peaks[0] >= 20 {
		t.Error(growth)
	}

	check(t, node("workflow.js", public, r.run("access", "add", "workflow", "--full").ok().get("token"), photo, r.dir).Run())
	expectUploads(t, r.onlyPost("工作流").Images, testPNG(1))
}
