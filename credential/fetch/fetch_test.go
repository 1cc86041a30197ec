package fetch

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wombat/wombat/credential"
	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/permission"
)

type fixture struct {
	Client
	root     didkey.RootKey
	store    *MemoryStore
	issuer   *http.ServeMux
	requests atomic.Int32
}

func newFixture(t testing.TB, agentID string) *fixture {
	t.Helper()
	f := &fixture{store: new(MemoryStore), issuer: http.NewServeMux()}
	f.root, _ = didkey.GenerateRootKey()
	_, f.Key, _ = ed25519.GenerateKey(nil)
	f.Token, f.Roots = Token{agentID, "s3cret"}, []didkey.DID{f.root.DID()}
	f.issuer.Handle(Pattern, Handler{Store: f.store})
	f.issue(t, func(*credential.Claims) {})
	return f
}

func (f *fixture) issue(t testing.TB, change func(*credential.Claims)) {
	t.Helper()
	claims := credential.Claims{
		Subject: didkey.Gateway(f.Key), AgentID: f.Token.AgentID, Manifest: &permission.Manifest{Version: permission.Version},
		Issued: time.Now().Add(-time.Hour), Expires: time.Now().Add(time.Hour),
	}
	change(&claims)
	signed, err := credential.Sign(f.root, claims)
	if err != nil {
		t.Fatal(err)
	}
	f.store.Put(f.Token, Entry{didkey.Gateway(f.Key), signed})
}

// serve answers the first `faults` requests with fault, and the rest as a sound issuer.
func (f *fixture) serve(t testing.TB, faults int32, fault http.HandlerFunc) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if f.requests.Add(1) > faults {
			f.issuer.ServeHTTP(w, r)
			return
		}
		f.issuer.ServeHTTP(httptest.NewRecorder(), r) // spends the proof, so a retry needs a new one
		fault(w, r)
	}))
	t.Cleanup(server.Close)
	f.APIURL = server.URL
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", r.URL.Path)
		w.WriteHeader(code)
	}
}

func endless(code int, chunk string, pause time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(code)
		for r.Context().Err() == nil {
			fmt.Fprint(w, chunk)
			w.(http.Flusher).Flush()
			time.Sleep(pause)
		}
	}
}

func TestFaultyIssuers(t *testing.T) {
	t.Parallel()
	const always = 1000
	flood := strings.Repeat(" ", 1<<20)
	slow := []string{"500 for ever", "stalls once", "trickling body", "429 for a day"} // these wait for seconds
	var all []func()
	for name, test := range map[string]struct {
		faults   int32
		fault    http.HandlerFunc
		requests int32
		want     string
	}{
		"sound":          {0, nil, 1, ""},
		"500 twice":      {2, status(500), 3, ""},
		"501":            {1, status(501), 2, ""},
		"500 for ever":   {always, status(500), 1 + maxRetries, "500 Internal Server Error"},
		"404":            {always, status(404), 1, "revoked"},
		"403":            {always, status(403), 1, "403"},
		"redirect":       {1, status(307), 1, "redirects are not followed"},
		"web page":       {1, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }, 1, "malformed"},
		"hangs up":       {1, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, 2, ""},
		"breaks off":     {1, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") }, 2, ""},
		"stalls once":    {1, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, 2, ""},
		"endless body":   {always, endless(200, flood, 0), 1, "larger than 16 MiB"},
		"endless error":  {1, endless(500, flood, 0), 2, ""},
		"trickling body": {always, endless(200, " ", 100*time.Millisecond), 1, "did not answer in time"},
		"huge header":    {1, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X-Big", "x"+flood+"x") }, 2, ""},
		"429 for a day": {1, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "86400")
			w.WriteHeader(http.StatusTooManyRequests)
		}, 2, ""},
	} {
		if testing.Short() && slices.Contains(slow, name) {
			continue
		}
		f := newFixture(t, "agent")
		f.serve(t, test.faults, test.fault)
		done := make(chan error)
		go func() { _, _, err := f.Fetch(t.Context()); done <- err }() // they mostly wait, so all run at once
		all = append(all, func() {
			err := <-done
			if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) || f.requests.Load() != test.requests {
				t.Errorf("%s: %d requests and %v; want %d and %q", name, f.requests.Load(), err, test.requests, test.want)
			}
			if err != nil && (strings.Contains(err.Error(), f.Token.Secret) || !strings.Contains(err.Error(), "\nhint: ")) {
				t.Errorf("%s: the message shows the secret or has no hint: %v", name, err)
			}
		})
	}
	for _, check := range all {
		check()
	}
}

func TestFetchVerifies(t *testing.T) {
	f := newFixture(t, "team/a.b c?")
	f.serve(t, 0, nil)
	if c, _, err := f.Fetch(t.Context()); err != nil || c.AgentID != f.Token.AgentID {
		t.Fatalf("got %v, %v", c, err)
	}
	_, stranger, _ := ed25519.GenerateKey(nil)
	for want, change := range map[error]func(*credential.Claims){
		credential.ErrAgent:   func(c *credential.Claims) { c.AgentID = "another" },
		credential.ErrSubject: func(c *credential.Claims) { c.Subject = didkey.Gateway(stranger) },
		credential.ErrExpired: func(c *credential.Claims) { c.Expires = time.Now().Add(-time.Minute) },
	} {
		f.issue(t, change)
		if _, _, err := f.Fetch(t.Context()); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	thief := f.Client
	thief.Key = stranger
	if _, _, err := thief.Fetch(t.Context()); err == nil || !strings.Contains(err.Error(), "another gateway's key") {
		t.Errorf("a stolen token gave %v", err)
	}
	f.store.Revoke(f.Token)
	if _, _, err := f.Fetch(t.Context()); !errors.Is(err, ErrRevoked) {
		t.Errorf("a revoked token gave %v", err)
	}
}

func TestUntrustedCertificate(t *testing.T) {
	f := newFixture(t, "agent")
	server := httptest.NewUnstartedServer(f.issuer)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	f.APIURL = server.URL
	if _, _, err := f.Fetch(t.Context()); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("got %v", err)
	}
}

func TestCancelledFetch(t *testing.T) {
	f := newFixture(t, "agent")
	ctx, cancel := context.WithCancel(t.Context())
	f.serve(t, 1, func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() })
	if _, _, err := f.Fetch(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestParseToken(t *testing.T) {
	if got, err := ParseToken(" a.b.c-d=\r\n"); got != (Token{"a.b", "c-d="}) || fmt.Sprint(got) != "a.b.***" {
		t.Errorf("got %#v, %v", got, err)
	}
	for _, text := range []string{"", "hunter2", ".hunter2", "hunter2.", "a.hunter2 x", "a.hunter2\r\nX: y", `"a.hunter2"`, "a\x00.hunter2", "a." + strings.Repeat("hunter2", 100)} {
		if _, err := ParseToken(text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestParseAPIURL(t *testing.T) {
	for text, want := range map[string]string{
		"\tHTTPS://Issuer.Example.com:443/wombat/\n": "https://issuer.example.com/wombat",
		"http://LOCALHOST:7843/":                     "http://localhost:7843",
		"http://127.0.0.2:80":                        "http://127.0.0.2",
		"http://[::1]:7843":                          "http://[::1]:7843",
		"http://issuer.example.com":                  "",
		"http://localhost.example.com":               "",
		"http://127.0.0.1.example.com":               "",
		"http://localhost@example.com":               "",
		"https://me:pw@example.com":                  "",
		"https://example.com/?a=b":                   "",
		"issuer.example.com":                         "",
		"localhost:7843":                             "",
		"ftp://localhost":                            "",
		"https://":                                   "",
	} {
		if got, err := ParseAPIURL(text); got != want || (err == nil) != (want != "") {
			t.Errorf("ParseAPIURL(%q) = %q, %v", text, got, err)
		}
	}
}

func TestDoProvesAnyMethodAndPath(t *testing.T) {
	f := newFixture(t, "team/a b")
	f.issuer.HandleFunc("PUT /v1/agents/{agentId}/echo", func(w http.ResponseWriter, r *http.Request) {
		_, err := Handler{Store: f.store}.Authenticate(r)
		body, _ := io.ReadAll(r.Body)
		if err == nil && len(body) == 0 {
			err = &Refusal{http.StatusBadRequest, "empty", "there is nothing to echo"}
		}
		Respond(w, body, err)
	})
	var retried atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !retried.Swap(true) {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		f.issuer.ServeHTTP(w, r)
	}))
	defer server.Close()
	f.APIURL = server.URL
	path := AgentPath(f.Token.AgentID, "echo")

	answer, err := f.Do(t.Context(), http.MethodPut, path, []byte("hello"))
	if string(answer) != "hello" || err != nil {
		t.Errorf("got %q, %v", answer, err)
	}
	if _, err := f.Do(t.Context(), http.MethodPut, path, nil); !strings.Contains(fmt.Sprint(err), "nothing to echo") {
		t.Errorf("a refusal gave %v", err)
	}
	_, f.Key, _ = ed25519.GenerateKey(nil)
	if _, err := f.Do(t.Context(), http.MethodPut, path, []byte("hello")); !strings.Contains(fmt.Sprint(err), "another gateway") {
		t.Errorf("another key gave %v", err)
	}
}
