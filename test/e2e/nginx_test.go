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

func vacantAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// behindNginx runs nginx on loopback with a server block of the docs, and returns the file of its certificate.
func (r *rig) behindNginx(example, address, upstream string) (certificate string) {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	check(r.t, err)
	certificate = r.write("fullchain.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))
	r.write("privkey.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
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
	nginx := exec.Command("nginx", "-e", r.path("nginx.log"), "-c", r.write("nginx.conf", []byte(whole)))
	check(r.t, nginx.Start())
	r.t.Cleanup(func() {
		_ = nginx.Process.Signal(syscall.SIGTERM)
		_ = nginx.Wait() // It was told to end.
	})
	eventually(r.t, "nginx listens", func() bool {
		c, err := net.Dial("tcp", address)
		return err == nil && c.Close() == nil
	})
	return certificate
}
