// Package fakeweb is the rest of the world for an offline test: servers on ports 80 and 443 that answer to any name.
package fakeweb

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wombat/wombat/testdata/testkit"
)

// Web serves its handlers. A request that none of them takes is described in the response.
type Web struct {
	*http.ServeMux
	CAFile string // holds the authority of its certificates
	TLS    *tls.Config

	mu   sync.Mutex
	seen []string
}

// Start starts the servers. The test must be offline.
func Start(t testing.TB) *Web {
	w := &Web{ServeMux: http.NewServeMux(), CAFile: filepath.Join(t.TempDir(), "fake-ca.crt")}
	w.HandleFunc("/", func(reply http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		fmt.Fprintf(reply, "%s %s%s over %s with %d bytes\n", r.Method, r.Host, r.RequestURI, r.Proto, size)
		_ = r.Header.Write(reply)
	})
	w.TLS = newTLS(t, w.CAFile)
	server := &http.Server{TLSConfig: w.TLS.Clone(), ErrorLog: log.New(io.Discard, "", 0)}
	server.Handler = http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		w.note(r.Method, " ", r.Host, r.RequestURI, " ", r.Header.Get("Authorization"))
		w.ServeHTTP(reply, r)
	})
	t.Cleanup(func() { server.Close() })
	go server.ServeTLS(testkit.Must(net.Listen("tcp", ":443")), "", "") //nolint:errcheck // it ends with the test
	go server.Serve(testkit.Must(net.Listen("tcp", ":80")))             //nolint:errcheck // likewise
	return w
}

func (w *Web) note(parts ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen = append(w.seen, strings.Join(parts, ""))
}

// Seen returns "METHOD HOST/PATH AUTHORIZATION" for each request so far.
func (w *Web) Seen() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.seen)
}

func newTLS(t testing.TB, caFile string) *tls.Config {
	key := testkit.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Fake web"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	der := testkit.Must(x509.CreateCertificate(rand.Reader, authority, authority, key.Public(), key))
	testkit.Check(t, os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))
	authority = testkit.Must(x509.ParseCertificate(der))
	return &tls.Config{NextProtos: []string{"h2", "http/1.1"}, GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		leaf := &x509.Certificate{
			Subject:  pkix.Name{CommonName: hello.ServerName},
			DNSNames: []string{hello.ServerName}, NotBefore: authority.NotBefore, NotAfter: authority.NotAfter,
		}
		der, err := x509.CreateCertificate(rand.Reader, leaf, authority, key.Public(), key)
		return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
	}}
}

// Git serves the repositories below root with git's own server. Anyone may push.
func Git(t testing.TB, root string) http.Handler {
	backend := &cgi.Handler{
		Path: testkit.Program(t, "git"), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=someone"},
	}
	return http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		r.TransferEncoding = nil // Go's CGI refuses a chunked body, and git reads one to its end
		backend.ServeHTTP(reply, r)
	})
}

// Proxy starts a company's proxy, which connects every client to this web, and returns its URL.
func (w *Web) Proxy(t testing.TB) string {
	proxy := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		w.note(r.Method, " by proxy ", r.Host, " ", r.Header.Get("Proxy-Authorization"))
		if r.Method != http.MethodConnect {
			w.ServeHTTP(reply, r)
			return
		}
		server := testkit.Must(net.Dial("tcp", "127.0.0.1:443"))
		client, _, _ := http.NewResponseController(reply).Hijack()
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go io.Copy(server, client) //nolint:errcheck // the requests show whether it worked
		_, _ = io.Copy(client, server)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}
