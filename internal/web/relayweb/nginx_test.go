package relayweb_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/parley/parley/internal/apptest"
)

// startNginx proxies to a server with nginx's own buffering, and returns the URL.
func startNginx(t *testing.T, upstream string, readTimeout time.Duration) string {
	t.Helper()
	if _, err := exec.LookPath("nginx"); err != nil {
		t.Skip("needs nginx")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address, dir := free.Addr().String(), t.TempDir()
	free.Close()
	config := fmt.Sprintf(`daemon off; master_process off; pid nginx.pid; events {}
		http {
			access_log off; gzip on;
			client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
			server { listen %s; location / { proxy_pass %s; proxy_read_timeout %dms; } }
		}`, address, upstream, readTimeout.Milliseconds())
	if err := os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	nginx := exec.CommandContext(t.Context(), "nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	nginx.Stderr = t.Output()
	if err := nginx.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = nginx.Wait() })
	for range 1000 {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return "http://" + address
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Fatal("nginx did not start")
	return ""
}

// nginx's clock cannot be faked, so the silence is scaled down unless
// PARLEY_TEST_REAL_TIME is set. Then it outlasts the server's own timeouts too.
func TestStreamBehindNginx(t *testing.T) {
	t.Parallel()
	keepalive, proxyTimeout, silence := 200*time.Millisecond, 3*time.Second, 4*time.Second
	if os.Getenv("PARLEY_TEST_REAL_TIME") != "" {
		keepalive, proxyTimeout, silence = 15*time.Second, time.Minute, 105*time.Second
	}
	s := Start(t, "--stream-keepalive="+keepalive.String())
	url := startNginx(t, s.URL, proxyTimeout) + "/stream"
	stream := openStream(t, url)
	post(s, "one")
	stream.want("one")
	for range silence / keepalive {
		stream.until(": keepalive")
	}
	post(s, "two")
	place := stream.want("two").resume()
	post(s, "three")
	openStream(t, url, place).want("three")
}
