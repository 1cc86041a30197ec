package server

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	collector "go.opentelemetry.io/proto/otlp/collector/logs/v1"
	"google.golang.org/protobuf/proto"

	"github.com/wombat/wombat/credential/issuer/otlp"
	"github.com/wombat/wombat/testdata/testkit"
)

func TestTheExportHeedsTheCollectorsAnswers(t *testing.T) {
	testkit.Slow(t)
	t.Setenv("OTEL_SERVICE_NAME", "our-issuer")
	partial := testkit.Must(proto.Marshal(&collector.ExportLogsServiceResponse{
		PartialSuccess: &collector.ExportLogsPartialSuccess{RejectedLogRecords: 1},
	}))
	bodies, answers := make(chan []byte), make(chan int)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		bodies <- testkit.Must(io.ReadAll(r.Body))
		w.Header().Set("Retry-After", "2")
		w.Header().Set("Content-Type", "application/x-protobuf")
		w.WriteHeader(<-answers)
		_, _ = w.Write(partial)
	}))
	defer receiver.Close()
	// answer gives the next request a status, and wants it to hold those resources alone.
	answer := func(status int, want ...string) {
		t.Helper()
		body := <-bodies
		answers <- status
		for _, text := range []string{"web/bad", "web/good", "web/later", "our-issuer"} {
			if bytes.Contains(body, []byte(text)) != slices.Contains(append(want, "our-issuer"), text) {
				t.Errorf("want %q, got %q", want, body)
			}
		}
	}
	f := newFixture(t, Config{Export: testkit.Must(otlp.New(t.Context(), receiver.URL))})
	ann := f.reporter("ann")
	ann.report("deny web/bad")
	ann.report("deny web/good")

	stop := f.tendFleet(t.Context())
	start := time.Now()
	answer(http.StatusTooManyRequests, "web/bad", "web/good")
	answer(http.StatusBadRequest, "web/bad", "web/good")
	if waited := time.Since(start); waited < 2*time.Second {
		t.Errorf("the request came again after %v, before its Retry-After", waited)
	}
	answer(http.StatusBadRequest, "web/bad")
	answer(http.StatusOK, "web/good")
	ann.report("deny web/later")
	answer(http.StatusRequestEntityTooLarge, "web/later")
	ann.report("deny web/good")
	answer(http.StatusServiceUnavailable, "web/good")
	stop()

	// Only a start brings back what was refused. The last report is still leased.
	defer f.tendFleet(t.Context())()
	answer(http.StatusOK, "web/bad", "web/later")
}
