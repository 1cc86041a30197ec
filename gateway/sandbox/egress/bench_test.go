package egress_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"runtime"
	"testing"
	"time"

	"github.com/wombat/wombat/gateway/sandbox/secret"
	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/fakeweb"
)

// The ways to one server, each over TLS and HTTP/1.1 from end to end.
const (
	directly = iota
	throughReverseProxy
	throughWombat
	withSecret
)

// routes returns a function that sends a request by one of the ways, and says how long it took.
func routes(b *testing.B) func(way int, method string, body io.Reader, size int64) time.Duration {
	web := fakeweb.Start(b)
	serve := func(address string, handler http.Handler) {
		config := web.TLS.Clone()
		config.NextProtos = nil
		server := &http.Server{Handler: handler}
		b.Cleanup(func() { server.Close() })
		go server.Serve(testkit.Must(tls.Listen("tcp", address, config))) //nolint:errcheck // it ends with the benchmark
	}
	f := newFixture(b, web, world{
		grants: `{"resource": "web/*.test", "mode": "rw--"}, {"resource": "secret", "mode": "--x-"}`,
		config: `{"secrets": {"KEY": {"env": "KEY", "hosts": ["b.test"]}}}`,
		env:    []string{"KEY=" + madeUpKey},
	})
	transport := func(via string) *http.Transport {
		return &http.Transport{TLSClientConfig: f.tls.Clone(), DialContext: func(context.Context, string, string) (net.Conn, error) {
			return net.Dial("tcp", via)
		}}
	}
	serve(":8443", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, `{"ok": true}`)
	}))
	reverse := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "https", Host: "a.test:8443"})
	reverse.Transport = transport("127.0.0.1:8443")
	serve(":9443", reverse)

	hosts := [...]string{"a.test", "a.test", "a.test", "b.test"}
	clients := [...]*http.Transport{
		transport("127.0.0.1:8443"), transport("127.0.0.1:9443"), transport(f.listen("a.test:8443")), transport(f.listen("b.test:8443")),
	}
	return func(way int, method string, body io.Reader, size int64) time.Duration {
		r := testkit.Must(http.NewRequest(method, "https://"+hosts[way]+":8443/v1/items", body))
		r.ContentLength = size
		r.Header.Set("Authorization", "Bearer "+secret.Placeholder("KEY"))
		start := time.Now()
		response, err := clients[way].RoundTrip(r)
		testkit.Check(b, err)
		defer response.Body.Close()
		if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode != http.StatusOK {
			b.Fatalf("%s: %v", response.Status, err)
		}
		return time.Since(start)
	}
}

func median(times []time.Duration) float64 {
	return float64(testkit.Median(times)) / float64(time.Microsecond)
}

// BenchmarkRequestOnAKeptConnection compares what Wombat adds to a request with what Go's own reverse proxy adds.
func BenchmarkRequestOnAKeptConnection(b *testing.B) {
	if !offline(b) {
		return
	}
	send := routes(b)
	var times [withSecret + 1][]time.Duration
	for b.Loop() {
		for way := range times {
			for range 20 {
				times[way] = append(times[way], send(way, http.MethodGet, nil, 0))
			}
		}
	}
	direct := median(times[directly])
	added := median(times[throughReverseProxy]) - direct
	b.ReportMetric(direct, "µs-direct")
	b.ReportMetric(added, "µs-added-by-reverse-proxy")
	b.ReportMetric((median(times[throughWombat])-direct)/added, "×-that-added-by-wombat")
	b.ReportMetric((median(times[withSecret])-direct)/added, "×-with-a-secret")
}

type zeros struct{}

func (zeros) Read(b []byte) (int, error) { return len(b), nil }

func BenchmarkUploadOfAGibibyte(b *testing.B) {
	if !offline(b) {
		return
	}
	const size = 1 << 30
	send := routes(b)
	var direct, proxied []time.Duration
	var before, after runtime.MemStats
	for b.Loop() {
		for range 3 {
			direct = append(direct, send(directly, http.MethodPut, io.LimitReader(zeros{}, size), size))
			runtime.ReadMemStats(&before)
			proxied = append(proxied, send(withSecret, http.MethodPut, io.LimitReader(zeros{}, size), size))
			runtime.ReadMemStats(&after)
		}
	}
	b.ReportMetric(size/median(direct), "MB/s-direct")
	b.ReportMetric(median(direct)/median(proxied), "×-the-direct-rate")
	b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/(1<<20), "MiB-allocated")
}
