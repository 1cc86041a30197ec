package e2e

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/fakeweb"
)

// BenchmarkContainedRequest times a request on a kept connection from a program under `wombat run`, by turns with the
// same program outside, alone and behind Go's reverse proxy. Client, proxy and server are a process each, as in use.
func BenchmarkContainedRequest(b *testing.B) {
	isolation := testkit.Isolation{
		Binaries: []string{"cmd/wombat", "testdata/webbench"}, Hosts: testkit.PublicAddress + " a.test b.test",
	}
	if !testkit.Offline(b, isolation) {
		return
	}
	web := fakeweb.Start(b)
	b.Run("HTTP1", func(b *testing.B) { timeRequests(b, web, "8441", "http/1.1", "HTTP2=") })
	b.Run("HTTP2", func(b *testing.B) { timeRequests(b, web, "8442", "h2", "HTTP2=1") })
}

func timeRequests(b *testing.B, web *fakeweb.Web, port, protocol, setting string) {
	const key = "made-up-key-0123456789abcdef"
	config := web.TLS.Clone()
	config.NextProtos = []string{protocol}
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.Host, "b.test") && r.Header.Get("Authorization") != "Bearer "+key {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, `{"ok": true}`)
	})}
	defer server.Close()
	go server.Serve(testkit.Must(tls.Listen("tcp", ":"+port, config))) //nolint:errcheck // it ends with the benchmark

	s, program := newScratch(b), testkit.Binary(b, "testdata/webbench")
	b.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+rwx", s.Dirs.State).Run() })
	s.Config(object{"secrets": object{"KEY": object{"env": "KEY", "hosts": []string{"b.test"}}}})
	s.Balanced(`{"resource": "web/*.test", "mode": "r---"}`, `{"resource": "secret/KEY", "mode": "--x-"}`,
		encode(b, object{"resource": "filesystem" + program, "mode": "r-x-"}))
	s.Env = append(s.Env, "SSL_CERT_FILE="+web.CAFile, "KEY="+key, setting)
	outside := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Env = slices.Clone(s.Env)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // as in a sandbox, since Linux schedules by session
		return cmd
	}
	address := func(host string) string { return "https://" + host + ":" + port }
	proxyCA := filepath.Join(b.TempDir(), "proxy.crt")
	behindProxy := outside("client", converse(b, outside("proxy", address("a.test"), proxyCA))()+"/v1/items")
	behindProxy.Env = append(behindProxy.Env, "SSL_CERT_FILE="+proxyCA)
	ways := []func() string{
		converse(b, outside("client", address("a.test")+"/v1/items")),
		converse(b, behindProxy),
		converse(b, s.Command("run", "--", program, "client", address("a.test")+"/v1/items")),
		converse(b, s.Command("run", "--", program, "client", address("b.test")+"/v1/items")),
	}

	times := make([][]float64, len(ways))
	for b.Loop() {
		for i, send := range ways {
			for nanoseconds := range strings.FieldsSeq(send()) {
				times[i] = append(times[i], testkit.Must(strconv.ParseFloat(nanoseconds, 64))/1000)
			}
		}
	}
	direct := testkit.Median(times[0])
	added := testkit.Median(times[1]) - direct
	b.ReportMetric(direct, "µs-direct")
	b.ReportMetric(added, "µs-added-by-reverse-proxy")
	b.ReportMetric((testkit.Median(times[2])-direct)/added, "×-that-added-by-wombat")
	b.ReportMetric((testkit.Median(times[3])-direct)/added, "×-with-a-secret")
	logged := strings.Count(string(testkit.Must(os.ReadFile(s.Dirs.AuditLog()))), `"native__Request"`)
	if sent := len(times[2]) + len(times[3]); logged < sent {
		b.Fatalf("%d of %d requests were logged, so the others were not decided one by one", logged, sent)
	}
}

// converse starts a program, and returns a function that sends it a line and reads one.
func converse(b *testing.B, cmd *exec.Cmd) func() string {
	input, output := testkit.Must(cmd.StdinPipe()), bufio.NewScanner(testkit.Must(cmd.StdoutPipe()))
	cmd.Stderr = os.Stderr
	must(b, cmd.Start())
	b.Cleanup(func() {
		input.Close()
		_ = cmd.Wait()
	})
	return func() string {
		fmt.Fprintln(input)
		if !output.Scan() {
			b.Fatalf("%s has ended", cmd)
		}
		return output.Text()
	}
}
