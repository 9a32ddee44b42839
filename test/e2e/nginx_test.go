//go:build (interop || scenes) && linux

package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// startNginx runs nginx on loopback with a server block of the docs, and returns the file of its certificate.
func (r *rig) startNginx(example, address, upstream string) (certificate string) {
	certSource := httptest.NewTLSServer(nil)
	certSource.Close()
	key, err := x509.MarshalPKCS8PrivateKey(certSource.TLS.Certificates[0].PrivateKey)
	check(r.t, err)
	certificate = r.writeFile("fullchain.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certSource.Certificate().Raw}))
	r.writeFile("privkey.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	server := strings.Replace(example, "listen 443", "listen "+address, 1)
	server = regexp.MustCompile(`(proxy_pass http://)[\d.:]+`).ReplaceAllString(server, "${1}"+upstream)
	server = regexp.MustCompile(`/etc/letsencrypt/live/[\w.]+`).ReplaceAllLiteralString(server, r.dir)
	var temporary strings.Builder
	for kind := range strings.FieldsSeq("client_body proxy fastcgi uwsgi scgi") {
		fmt.Fprintf(&temporary, "%s_temp_path %s;\n", kind, r.path(kind))
	}
	whole := "daemon off; master_process off; pid " + r.path(
		"nginx.pid",
	) + "; events {}\nhttp { access_log off;\n" + temporary.String() + server + "}"
	nginx := exec.Command("nginx", "-e", r.path("nginx.log"), "-c", r.writeFile("nginx.conf", []byte(whole)))
	check(r.t, nginx.Start())
	r.t.Cleanup(func() {
		_ = nginx.Process.Signal(syscall.SIGTERM)
		_ = nginx.Wait() // The exit status does not matter after the signal.
	})
	eventually(r.t, "nginx listens", func() bool {
		c, err := net.Dial("tcp", address)
		return err == nil && c.Close() == nil
	})
	return certificate
}
