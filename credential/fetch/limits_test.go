package fetch

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// attempts returns the second at which each attempt began, when the issuer, at the end of a pipe, says reply and then nothing.
func attempts(scheme, reply string) (began []float64, err error) {
	client, start := newRetryingClient(), time.Now()
	transport := client.HTTPClient.Transport.(*http.Transport)
	transport.Proxy = nil
	transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		began = append(began, time.Since(start).Seconds())
		ours, issuers := net.Pipe()
		go func() {
			_, _ = issuers.Read(make([]byte, 64<<10))
			go fmt.Fprint(issuers, reply)
			_, _ = io.Copy(io.Discard, issuers)
		}()
		return ours, nil
	}
	response, err := client.Get(scheme + "://localhost/")
	if err == nil {
		response.Body.Close()
	}
	return began, err
}

func TestEachStepOfAnAttemptIsBounded(t *testing.T) {
	answer := func(status int, header string) string {
		return fmt.Sprintf("HTTP/1.1 %d \r\nContent-Length: 0\r\n%s\r\n\r\n", status, header)
	}
	stalled := []float64{0, 5.2, 10.6, 16.4, 23}
	for name, c := range map[string]struct {
		scheme, reply string
		began         []float64
		fault         string
	}{
		"no TLS":          {"https", "", stalled, "TLS handshake timeout"},
		"no headers":      {"http", "", stalled, "timeout awaiting response headers"},
		"half of them":    {"http", "HTTP/1.1 200 OK\r\n", stalled, "timeout awaiting response headers"},
		"63 KiB of them":  {"http", answer(200, "X: "+strings.Repeat("x", 63<<10)), []float64{0}, "<nil>"},
		"64 KiB and more": {"http", answer(200, "X: "+strings.Repeat("x", 64<<10)), []float64{0, 0.2, 0.6, 1.4, 3}, "exceeded 65536 bytes"},
		"wait for a day":  {"http", answer(429, "Retry-After: 86400"), []float64{0, 3, 6, 9, 12}, "<nil>"},
	} {
		synctest.Test(t, func(t *testing.T) {
			if began, err := attempts(c.scheme, c.reply); !slices.Equal(began, c.began) || !strings.Contains(fmt.Sprint(err), c.fault) {
				t.Errorf("%s: attempts at %v, and %v", name, began, err)
			}
		})
	}
}

func TestAProofMayBeAMinuteOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "agent")
		for skew, want := range map[float64]int{-61: 401, -60: 200, 60: 200, 61: 401} {
			proof := f.handmade()
			proof.claims.IssuedAt += skew
			if got := answer(f.issuer, proof.request()); got.Code != want {
				t.Errorf("%+.0f s: %d %.200s", skew, got.Code, got.Body)
			}
		}
	})
}

func TestASecretHas512BytesAtMost(t *testing.T) {
	for size, fits := range map[int]bool{512: true, 513: false} {
		if _, err := ParseToken("a." + strings.Repeat("x", size)); (err == nil) != fits {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}
