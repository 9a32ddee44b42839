//go:build wine && windows

// Package clients holds checks that are run by hand. These plant files in Program Files
// and change the registry, so run them only through the script named wine.
package clients

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"xhs-mcp/internal/base/xhs"
)

const program, programOnTCP = `C:\xhs-mcp.exe`, `C:\xhs-mcp-tcp.exe`

// passedOn are the variables that the TypeScript SDK gives a server, less PROGRAMFILES, which not every client passes on.
var passedOn = strings.Fields(
	"APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PROCESSOR_ARCHITECTURE SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE",
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folder makes one that goes with the prefix. Go cannot remove a tree under Wine 8.
func folder(t *testing.T) string {
	dir, err := os.MkdirTemp("", "xhs-")
	check(t, err)
	return dir
}

// asClient prepares a command in the sandbox, with the environment that a client would give it.
func asClient(home, name string, args ...string) *exec.Cmd {
	command := exec.Command(name, append(args, "--sandbox")...)
	command.Env = []string{"XHS_HOME=" + home}
	for _, variable := range passedOn {
		command.Env = append(command.Env, variable+"="+os.Getenv(variable))
	}
	return command
}

func printed(command *exec.Cmd) string {
	out, _ := command.CombinedOutput() // The callers look at what it says.
	return string(out)
}

func TestBrowsersAreFoundInTheKnownFolders(t *testing.T) {
	// Each is preferred to the one before.
	for _, browser := range []string{
		os.Getenv("LOCALAPPDATA") + `\BraveSoftware\Brave-Browser\Application\brave.exe`,
		`C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe`,
		`C:\Program Files\Google\Chrome\Application\chrome.exe`,
	} {
		check(t, os.MkdirAll(filepath.Dir(browser), 0o700))
		check(t, os.WriteFile(browser, nil, 0o700))
		defer os.Remove(browser)
		quoted, _ := json.Marshal(browser)
		if got := printed(asClient(folder(t), program, "browser", "--no-install")); !strings.Contains(got, string(quoted)) {
			t.Errorf("%s was not found: %s", browser, got)
		}
	}
}

func TestADaemonThatCannotStartSaysWhy(t *testing.T) {
	home := folder(t)
	check(t, os.WriteFile(filepath.Join(home, "site.toml"), []byte("not = toml = at all"), 0o600))
	if got := printed(asClient(home, program, "jobs")); !strings.Contains(got, "did not start") || !strings.Contains(got, "site.toml") {
		t.Error(got)
	}
}

func TestTheDaemonOutlivesAClientsJobOrWarns(t *testing.T) {
	for name, limits := range map[string]uint32{"may be left": windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK, "may not be left": 0} {
		t.Run(name, func(t *testing.T) {
			job, err := windows.CreateJobObject(nil, nil)
			check(t, err)
			var info windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
			info.BasicLimitInformation.LimitFlags = limits | windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
			_, err = windows.SetInformationJobObject(
				job,
				windows.JobObjectExtendedLimitInformation,
				uintptr(unsafe.Pointer(&info)),
				uint32(unsafe.Sizeof(info)),
			)
			check(t, err)

			home := folder(t)
			front := asClient(home, programOnTCP, "mcp")
			requests, _ := front.StdinPipe()
			answers, _ := front.StdoutPipe()
			check(t, front.Start())
			process, err := windows.OpenProcess(windows.PROCESS_ALL_ACCESS, false, uint32(front.Process.Pid))
			check(t, err)
			check(t, windows.AssignProcessToJobObject(job, process))
			fmt.Fprintln(requests, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"xhs_get_job"}}`)
			answer, _ := bufio.NewReader(answers).ReadString('\n')

			check(t, windows.CloseHandle(job))
			_ = front.Wait() // Closing the job ended it.
			survived := strings.Contains(printed(asClient(home, programOnTCP, "stop")), `"stopped": true`)
			warned := strings.Contains(answer, "Windows job")
			if !strings.Contains(answer, `"success":true`) || survived != (limits != 0) || warned == survived {
				t.Errorf("survived: %v, after the answer %s", survived, answer)
			}
		})
	}
}

func TestTheProgramCanBeReplacedWhileItsDaemonRuns(t *testing.T) {
	home, installed := folder(t), filepath.Join(folder(t), "xhs-mcp.exe")
	defer asClient(home, installed, "stop").Run()
	content, err := os.ReadFile(programOnTCP)
	check(t, err)
	for range 2 {
		check(t, os.WriteFile(installed, content, 0o700))
		if got := printed(asClient(home, installed, "jobs")); !strings.Contains(got, `"success": true`) {
			t.Fatal(got)
		}
	}
	copies, _ := filepath.Glob(filepath.Join(home, `sandbox\accounts\default\program\*\*.exe`))
	if len(copies) == 0 || os.WriteFile(copies[len(copies)-1], content, 0o700) == nil {
		t.Errorf("the daemon holds none of %v, or this system would have let the program be replaced anyway", copies)
	}
	log, _ := os.ReadFile(filepath.Join(home, `sandbox\accounts\default\daemon.log`))
	if strings.Count(string(log), "daemon started") != 2 {
		t.Errorf("the new build did not replace the daemon:\n%s", log)
	}
}

func TestADownloadFollowsTheSystemsProxy(t *testing.T) {
	var asked atomic.Value
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer proxy.Close()
	key, _, err := registry.CreateKey(
		registry.CURRENT_USER,
		`Software\Microsoft\Windows\CurrentVersion\Internet Settings`,
		registry.SET_VALUE,
	)
	check(t, err)
	check(t, key.SetDWordValue("ProxyEnable", 1))
	defer key.SetDWordValue("ProxyEnable", 0)
	check(t, key.SetStringValue("ProxyServer", proxy.Listener.Addr().String()))

	install := asClient(folder(t), program, "browser", "--install")
	install.Env = append(install.Env, "XHS_BROWSER_MIRROR=https://mirror.invalid")
	if got := printed(install); asked.Load() != "mirror.invalid:443" {
		t.Errorf("the proxy was asked for %v: %s", asked.Load(), got)
	}
}

func TestPipedJSONIsASCIIAtAnOldCodePage(t *testing.T) {
	command := asClient(folder(t), program, "call", "咖啡")
	// This gives it a console of its own, at the system's old code page.
	command.SysProcAttr = &windows.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	got, _ := command.Output()
	if !xhs.IsASCII(string(got)) || !strings.Contains(string(got), `\u5496\u5561`) {
		t.Errorf("got %s", got)
	}
}
