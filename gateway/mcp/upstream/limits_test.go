package upstream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/mcp/wire"
	"github.com/wombat/wombat/testdata/testkit"
)

func TestOnlyTheStartOfALongStderrLineIsShown(t *testing.T) {
	dir, fits := t.TempDir(), strings.Repeat("a", 16<<10-1)
	testkit.Files(t, dir, map[string]string{"stderr": fits + "\nstart" + strings.Repeat("b", 1<<20) + "end\nnext\n"})
	stderr := testkit.Must(os.Open(filepath.Join(dir, "stderr")))
	defer stderr.Close()
	var shown strings.Builder
	(&process{conn: &Conn{spec: Spec{Name: "s", Stderr: &shown}}, stderr: stderr}).readStderr()

	lines := strings.Split(strings.TrimSpace(shown.String()), "\n")
	if len(lines) != 3 || lines[0] != "[s] "+fits || lines[2] != "[s] next" {
		t.Fatalf("the lines around the long one are not whole: %.20q", lines)
	}
	if cut := lines[1]; len(cut) > 16<<10 || !strings.HasPrefix(cut, "[s] startb") || !strings.HasSuffix(cut, "b...") {
		t.Errorf("%d bytes are shown: %.20q", len(cut), cut)
	}
}

// silentServer counts requests, answers none, and opens no connection.
type silentServer struct{ requests atomic.Int64 }

func (s *silentServer) RoundTrip(r *http.Request) (*http.Response, error) {
	s.requests.Add(1)
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestNoticesToASilentServerAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := new(silentServer)
		conn := testkit.Must(open(Spec{
			Server:    config.Server{Type: config.HTTP, URL: "https://mcp.example.com/mcp"},
			Transport: func(http.RoundTripper) http.RoundTripper { return server },
		}, refuseRequests))
		defer conn.Close()
		send := func() error {
			defer synctest.Wait()
			return conn.transport.send(wire.Message{Method: "notifications/roots/list_changed"}, nil)
		}
		for range 256 {
			testkit.Check(t, send())
		}
		time.Sleep(30*time.Second - time.Millisecond)
		if err := send(); !errors.Is(err, errNotReading) || server.requests.Load() != 256 {
			t.Errorf("one too many gave %v, and %d were sent", err, server.requests.Load())
		}
		time.Sleep(time.Millisecond)
		synctest.Wait()
		if err := send(); err != nil || server.requests.Load() != 257 {
			t.Errorf("one after the wait gave %v, and %d were sent", err, server.requests.Load())
		}
	})
}

// greeter is a Client for a server that never comes up.
type greeter struct{ Client }

func (greeter) Hello(context.Context) (Hello, error)   { return Hello{Version: wire.LastLegacy}, nil }
func (greeter) Receive(*Conn, *wire.Message, *Request) {}
func (greeter) Down(error)                             {}

func TestAStartIsGivenUpFiveMinutesPastItsTimeout(t *testing.T) {
	for timeout, want := range map[time.Duration]time.Duration{0: 5*time.Minute + 15*time.Second, time.Minute: 6 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			err := run(t.Context(), Spec{
				Server:    config.Server{Type: config.HTTP, URL: "https://mcp.example.com/mcp", Timeout: config.Duration(timeout)},
				Transport: func(http.RoundTripper) http.RoundTripper { return new(silentServer) },
			}, greeter{})
			if err == nil || !strings.Contains(err.Error(), "did not start within "+want.String()) || time.Since(start) != want {
				t.Errorf("after %v: %v", time.Since(start), err)
			}
		})
	}
}

func TestAServerThatIgnoresTheEndAndSIGTERMIsKilled(t *testing.T) {
	t.Parallel()
	spec := mockSpec(t)
	spec.Server.Command, spec.Server.Args = testkit.Program(t, "sh"), []string{"-c", `trap '' TERM; "$0"; sleep 120`, spec.Server.Command}
	conn := dial(t, spec, wire.LastLegacy)
	conn.Close()
	server := conn.transport.(*process)
	if <-server.exited; server.status != "signal: killed" {
		t.Errorf("it ended with %q", server.status)
	}
}

func TestFiveRedirectsAreFollowed(t *testing.T) {
	for hops, want := range map[int]string{5: "<nil>", 6: "configure the final URL"} {
		conn := dial(t, remoteSpec(t, config.HTTP, scripted(func(w http.ResponseWriter, r *http.Request, id string) {
			if len(r.URL.RawQuery) < hops {
				http.Redirect(w, r, "/?x"+r.URL.RawQuery, http.StatusTemporaryRedirect)
				return
			}
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{}}`, id)
		})), wire.LastLegacy)
		if _, err := conn.Call(t.Context(), "tools/call", nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%d redirects: %v", hops, err)
		}
	}
}

func TestThePauseBeforeARestartStopsGrowing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		retry := newBackoff()
		for _, want := range []float64{0.25, 0.5, 1, 2, 4, 8, 16, 30, 30} {
			start := time.Now()
			if retry.wait(t.Context()); time.Since(start).Seconds() != want {
				t.Errorf("paused for %v, want %v s", time.Since(start), want)
			}
		}
	})
}

func TestOnlyTwentyLinesOfJunkAreReported(t *testing.T) {
	var shown strings.Builder
	conn := connTo(t, silent)
	conn.spec.Stderr = &shown
	for range 30 {
		conn.receive([]byte("junk"), nil)
	}
	if text := shown.String(); strings.Count(text, "junk") != 20 || strings.Count(text, "goes unreported") != 1 {
		t.Error(text)
	}
}

// failingServer answers every request with 503, and opens no connection.
type failingServer struct{ requests int }

func (s *failingServer) RoundTrip(*http.Request) (*http.Response, error) {
	s.requests++
	return &http.Response{StatusCode: http.StatusServiceUnavailable, Body: http.NoBody}, nil
}

func TestAStreamIsReopenedSixTimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := new(failingServer)
		conn := testkit.Must(open(Spec{
			Server:    config.Server{Type: config.HTTP, URL: "https://mcp.example.com/mcp"},
			Transport: func(http.RoundTripper) http.RoundTripper { return server },
		}, refuseRequests))
		defer conn.Close()
		_, err := conn.transport.(*remote).resume(t.Context(), "1") //nolint:bodyclose // there is no answer
		if err == nil || server.requests != 6 {
			t.Errorf("%d requests, then %v", server.requests, err)
		}
	})
}
