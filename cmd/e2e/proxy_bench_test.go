//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/mcp/wire"
	"github.com/wombat/wombat/testdata/testkit"
)

type benchFigures struct {
	Latency struct {
		Small  float64 `json:"small_p50_us"`
		Paused float64 `json:"paced_p50_us"`
		Result float64 `json:"big_result_us"`
		Arg    float64 `json:"big_arg_us"`
		Start  float64 `json:"start_us"`
	} `json:"latency"`
	Rate     float64 `json:"calls_per_s"`
	SmallRSS float64 `json:"small_rss_mib"`
	PeakRSS  float64 `json:"peak_rss_mib"`
}

// BenchmarkProxy runs mcpbench with the filesystem resolver, the audit log and the dashboard
// on, and reports Wombat against a direct call and a relay that only copies bytes.
func BenchmarkProxy(b *testing.B) {
	const runs = 5 // one run's throughput can be a fifth off
	s, bench := newScratch(b), testkit.Binary(b, "testdata/mcpbench")
	s.Servers(object{"filesystem": object{"command": bench, "args": []string{"serve"}}})
	s.Grants("filesystem/bench/** rw--")
	samples := map[string][]float64{}
	for b.Loop() {
		for range runs {
			for unit, value := range compareWithRelay(b, s, bench) {
				samples[unit] = append(samples[unit], value)
			}
		}
	}
	for unit, values := range samples {
		b.ReportMetric(testkit.Median(values), unit)
	}
}

func compareWithRelay(b *testing.B, s *scratch, bench string) map[string]float64 {
	compare := exec.Command(bench, "compare", "-json",
		"direct="+display.Command(bench, "serve"),
		"relay="+display.Command(bench, "relay", "--", bench, "serve"),
		"wombat="+display.Command(s.Command("serve", "--dashboard", strings.TrimPrefix(unusedAddress(b), "127.0.0.1:")).Args...))
	compare.Dir, compare.Env = s.Project, s.Env
	out, err := compare.Output()
	if err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	var figures []benchFigures
	must(b, json.Unmarshal(out, &figures))
	direct, relay, wombat := figures[0], figures[1], figures[2]
	return map[string]float64{
		"call-µs":              wombat.Latency.Small,
		"direct-call-µs":       direct.Latency.Small,
		"relay-call-µs":        relay.Latency.Small,
		"paused-call-µs":       wombat.Latency.Paused,
		"relay-paused-call-µs": relay.Latency.Paused,
		"paused-call/relay":    wombat.Latency.Paused / relay.Latency.Paused,
		"calls/s":              wombat.Rate,
		"direct-calls/s":       direct.Rate,
		"relay-calls/s":        relay.Rate,
		"call/relay":           wombat.Latency.Small / relay.Latency.Small,
		"1MiB-result/relay":    wombat.Latency.Result / relay.Latency.Result,
		"1MiB-argument/relay":  wombat.Latency.Arg / relay.Latency.Arg,
		"throughput/relay":     wombat.Rate / relay.Rate,
		"start/relay":          wombat.Latency.Start / relay.Latency.Start,
		"small-RSS-MiB":        wombat.SmallRSS,
		"peak-RSS-MiB":         wombat.PeakRSS,
	}
}

// BenchmarkLargeResult reports what Wombat adds to a 1 MiB result that crosses revisions or comes over HTTP.
func BenchmarkLargeResult(b *testing.B) {
	const size = 1 << 20
	mock := testkit.Binary(b, "testdata/mockserver")
	for _, pair := range [][2]string{{legacyEra, modernEra}, {modernEra, legacyEra}} {
		b.Run(pair[0]+" to "+pair[1], func(b *testing.B) {
			direct := stdioCaller(b, exec.Command(mock, "-version", pair[1]), pair[1], size)
			reportAdded(b, direct, throughWombat(b, mockServer(b, "-version", pair[1]), pair[0], size))
		})
	}
	for name, frame := range map[string][2]string{"HTTP as JSON": {"application/json", ""}, "HTTP as events": {"text/event-stream", "data: "}} {
		b.Run(name, func(b *testing.B) {
			listener := httptest.NewServer(largeResults(size, frame[0], frame[1]))
			b.Cleanup(listener.Close)
			direct := func() {
				response, err := http.Post(listener.URL, "application/json", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call"}`))
				must(b, err)
				defer response.Body.Close()
				_, err = io.Copy(io.Discard, response.Body)
				must(b, err)
			}
			reportAdded(b, direct, throughWombat(b, object{"url": listener.URL}, legacyEra, size))
		})
	}
}

func largeResults(size int, contentType, prefix string) http.HandlerFunc {
	results := map[string]string{
		"initialize": `{"protocolVersion":"` + legacyEra + `","capabilities":{"tools":{}}}`,
		"tools/list": `{"tools":[{"name":"huge"}]}`,
		"tools/call": `{"content":[{"type":"text","text":"` + strings.Repeat("x", size) + `"}]}`,
	}
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if m, _ := wire.Parse(body); results[m.Method] != "" {
			w.Header().Set("Content-Type", contentType)
			fmt.Fprintf(w, `%s{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n\n", prefix, m.ID, results[m.Method])
		}
	}
}

func throughWombat(b *testing.B, server object, era string, size int) func() {
	s := newScratch(b)
	s.Servers(object{"mock": server})
	s.Grants("tool/mock --x-")
	return stdioCaller(b, s.Command("serve", "--no-prefix", "--dashboard", "off"), era, size)
}

// stdioCaller returns a function that makes one call, and reads its reply without decoding it.
func stdioCaller(b *testing.B, cmd *exec.Cmd, era string, size int) func() {
	stdin, err := cmd.StdinPipe()
	must(b, err)
	stdout, err := cmd.StdoutPipe()
	must(b, err)
	must(b, cmd.Start())
	b.Cleanup(func() {
		stdin.Close()
		_ = cmd.Wait()
	})
	params := object{"name": "huge", "arguments": object{"size": size}}
	if era == modernEra {
		params["_meta"] = object{wire.MetaVersion: era, wire.MetaCapabilities: object{}}
	}
	request, replies := encode(b, object{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}), wire.NewReader(stdout)
	return func() {
		fmt.Fprintln(stdin, request)
		if reply, err := replies.Next(); len(reply) < size || bytes.Contains(reply[:100], []byte("error")) {
			b.Fatalf("got %.200s, %v", reply, err)
		}
	}
}

func reportAdded(b *testing.B, direct, through func()) {
	var times [2][]time.Duration
	for through(); b.Loop(); {
		for i, call := range []func(){direct, through} {
			start := time.Now()
			call()
			times[i] = append(times[i], time.Since(start))
		}
	}
	b.ReportMetric(float64(testkit.Median(times[1])), "ns/op")
	b.ReportMetric(float64(testkit.Median(times[1])-testkit.Median(times[0]))/float64(time.Millisecond), "added-ms")
}
