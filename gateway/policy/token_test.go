package policy

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wombat/wombat/credential"
	"github.com/wombat/wombat/credential/fetch"
	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/keystore"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/testdata/testkit"
)

var testToken = fetch.Token{AgentID: "agent", Secret: "s3cret"}

type issuer struct {
	testing.TB
	Options
	root     didkey.RootKey
	key      ed25519.PrivateKey
	store    fetch.MemoryStore
	requests atomic.Int32
	down     atomic.Bool
	stalled  atomic.Bool
	settings permission.Settings // of the next credential
}

func newIssuer(t testing.TB) *issuer {
	dirs := testHome(t)
	i := &issuer{TB: t, Options: Options{Home: dirs, Token: testToken.Reveal(), Key: dirs.KeyFile()}}
	i.root, _ = didkey.GenerateRootKey()
	i.key, _ = keystore.EnsureGateway(i.Key)
	mux := http.NewServeMux()
	mux.HandleFunc(fetch.Pattern, func(w http.ResponseWriter, r *http.Request) {
		i.requests.Add(1)
		if i.stalled.Load() {
			<-r.Context().Done()
			return
		}
		if i.down.Load() {
			w.WriteHeader(http.StatusForbidden) // an outage that is not retried keeps the tests quick
			return
		}
		fetch.Handler{Store: &i.store}.ServeHTTP(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	i.Trust = []config.Trust{{Root: i.root.DID().String(), APIURL: server.URL}}
	i.issue("r---", time.Hour)
	return i
}

func (i *issuer) issue(mode string, ttl time.Duration) []byte {
	manifest, err := permission.ParseManifest(manifestText(mode))
	testkit.Check(i, err)
	manifest.Gateway = i.settings
	signed, err := credential.Sign(i.root, credential.Claims{
		Subject: didkey.Gateway(i.key), AgentID: testToken.AgentID, Manifest: manifest, Issued: time.Now().Add(-time.Hour), Expires: time.Now().Add(ttl),
	})
	testkit.Check(i, err)
	i.store.Put(testToken, fetch.Entry{Subject: didkey.Gateway(i.key), Credential: signed})
	return signed
}

// awaitRefresh makes calls until a request that began after now has been dealt with.
func (i *issuer) awaitRefresh(call door) {
	for target, deadline := i.requests.Load()+3, time.Now().Add(time.Minute); i.requests.Load() < target; time.Sleep(i.Refresh) {
		if _, err := call(); errors.Is(err, fetch.ErrRevoked) {
			return
		}
		if time.Now().After(deadline) {
			i.Fatal("the credential is not refreshed")
		}
	}
}

// away returns an address at which a fetch fails at once: an unknown certificate is not retried.
func (i *issuer) away() string {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	i.Cleanup(server.Close)
	return server.URL
}

func (i *issuer) storedFile() string {
	remote, err := newRemote(i.Options)
	testkit.Check(i, err)
	return remote.storedFile
}

func TestOneRequestForEachStart(t *testing.T) {
	eachDoor(t, func(t *testing.T, start func(testing.TB, Options) door) {
		i := newIssuer(t)
		call := start(t, i.Options)
		i.store.Revoke(testToken)
		call.grants(t, "r---")
		call.grants(t, "r---")
		if n := i.requests.Load(); n != 1 {
			t.Errorf("%d requests", n)
		}
	})
}

func TestStartNeverFallsBack(t *testing.T) {
	i := newIssuer(t)
	gatewayDoor(t, i.Options)
	i.down.Store(true)
	if _, err := Open(t.Context(), i.Options); err == nil {
		t.Error("a gateway started on the stored credential")
	}
	call := hookCalls(t, i.Options, "run")
	for range 2 {
		if _, err := call(); err == nil {
			t.Error("a run started on the stored credential")
		}
	}
	i.down.Store(false)
	call.grants(t, "r---")
}

func TestStateThatCannotBeWritten(t *testing.T) {
	i := newIssuer(t)
	testkit.Check(t, os.WriteFile(i.Home.State, nil, 0o600))
	i.Refresh = 5 * time.Millisecond
	call := gatewayDoor(t, i.Options)
	call.grants(t, "r---")
	i.store.Revoke(testToken)
	i.awaitRefresh(call)
	call.denies(t, fetch.ErrRevoked)
}

func TestRevocationReachesEveryProcess(t *testing.T) {
	i := newIssuer(t)
	gateway, hook := gatewayDoor(t, i.Options), hookDoor(t, i.Options)

	typo := i.Options
	typo.Token += "x"
	hookCalls(t, typo, "typo").denies(t, fetch.ErrRevoked)
	hook.grants(t, "r---")

	i.store.Revoke(testToken)
	newRun := hookCalls(t, i.Options, "new")
	newRun.denies(t, fetch.ErrRevoked)
	requests := i.requests.Load()
	for _, call := range []door{gateway, hook, newRun} {
		call.denies(t, fetch.ErrRevoked)
	}
	if _, err := os.Stat(i.storedFile()); !isMissing(err) || i.requests.Load() != requests {
		t.Errorf("the credential is still stored, or the 404 was retried: %v", err)
	}

	// An issuer that was restored from a backup knows the token again.
	i.issue("rw--", time.Hour)
	gatewayDoor(t, i.Options).grants(t, "rw--")
	gateway.denies(t, fetch.ErrRevoked)
}

func TestRefresh(t *testing.T) {
	eachDoor(t, func(t *testing.T, start func(testing.TB, Options) door) {
		i := newIssuer(t)
		i.Refresh = 5 * time.Millisecond
		call := start(t, i.Options)

		i.issue("rw--", time.Hour)
		i.awaitRefresh(call)
		call.grants(t, "rw--")

		i.down.Store(true)
		i.awaitRefresh(call)
		call.grants(t, "rw--")

		i.root, _ = didkey.GenerateRootKey()
		i.issue("rwxd", time.Hour)
		i.down.Store(false)
		i.awaitRefresh(call)
		call.grants(t, "rw--")

		i.store.Revoke(testToken)
		i.awaitRefresh(call)
		call.denies(t, fetch.ErrRevoked)
	})
}

func TestSlowIssuerDoesNotHoldUpAHook(t *testing.T) {
	t.Parallel()
	i := newIssuer(t)
	i.Refresh = time.Nanosecond
	call := hookDoor(t, i.Options)
	i.stalled.Store(true)
	call.grants(t, "r---")
	if n := i.requests.Load(); n > 2 { // a fetch that ran its course would have retried
		t.Errorf("%d requests", n)
	}
}

func TestDue(t *testing.T) {
	for _, test := range []struct {
		refresh, ago time.Duration
		valid, want  bool
	}{
		{0, 99 * time.Hour, false, false},
		{time.Hour, time.Minute, true, false},
		{time.Hour, 9 * time.Hour, true, true},
		{time.Hour, time.Minute, false, true},   // expired: a renewal may be waiting
		{time.Hour, -9 * time.Hour, true, true}, // the clock jumped back
	} {
		if got := (&remote{options: Options{Refresh: test.refresh}}).due(time.Now().Add(-test.ago), map[bool]*Snapshot{true: {Manifest: new(permission.Manifest)}}[test.valid]); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestExpiryInTheMiddleOfARun(t *testing.T) {
	eachDoor(t, func(t *testing.T, start func(testing.TB, Options) door) {
		i := newIssuer(t)
		i.Token, i.Credential = "", filepath.Join(i.Home.User, "credential.json")
		synctest.Test(t, func(t *testing.T) {
			testkit.Check(t, os.WriteFile(i.Credential, i.issue("r---", 8*time.Hour), 0o600))
			call := start(t, i.Options)
			time.Sleep(8*time.Hour - time.Second)
			call.grants(t, "r---")
			time.Sleep(time.Second)
			call.denies(t, credential.ErrExpired)
		})
	})
}

func TestStoredCredentialIsVerified(t *testing.T) {
	i := newIssuer(t)
	if _, err := Inspect(i.Options); !errors.Is(err, ErrNotFetched) || i.requests.Load() != 0 {
		t.Errorf("Inspect made %d requests: %v", i.requests.Load(), err)
	}
	call := hookDoor(t, i.Options)
	testkit.Check(t, os.WriteFile(i.storedFile(), bytes.Replace(i.issue("r---", time.Hour), []byte("r---"), []byte("rwxd"), 1), 0o600))
	call.denies(t, credential.ErrSignature)
	testkit.Check(t, os.WriteFile(i.storedFile(), i.issue("r---", -time.Minute), 0o600))
	call.denies(t, credential.ErrExpired)
}

func TestParallelHooksFetchOnce(t *testing.T) {
	i := newIssuer(t)
	var hooks sync.WaitGroup
	for range 6 {
		hooks.Go(func() {
			if _, err := hookCalls(t, i.Options, "run")(); err != nil {
				t.Error(err)
			}
		})
	}
	hooks.Wait()
	if n := i.requests.Load(); n != 1 {
		t.Errorf("%d requests", n)
	}
}

func TestWhereATokenGoes(t *testing.T) {
	var did [3]string
	for n := range did {
		key, _ := didkey.GenerateRootKey()
		did[n] = key.DID().String()
	}
	const a, b = "https://a.example.com", "https://b.example.com"
	both := []config.Trust{{Root: did[0], APIURL: a}, {Root: did[1], APIURL: b}}
	for name, test := range map[string]struct {
		Options
		want  string // the URL, or part of the error
		roots int
	}{
		"nothing pinned":        {Options{}, "wombat trust", 0},
		"a URL alone":           {Options{APIURL: a}, "no root is trusted", 0},
		"a root alone":          {Options{Root: did[0]}, "no issuer", 0},
		"both for one run":      {Options{Root: " " + did[2], APIURL: a, Trust: both}, a, 1},
		"two roots, one issuer": {Options{Trust: []config.Trust{both[0], {Root: did[1], APIURL: a + "/"}}}, a, 2},
		"two issuers":           {Options{Trust: both}, "several issuers", 0},
		"chosen by URL":         {Options{Trust: both, APIURL: b}, b, 1},
		"chosen by root":        {Options{Trust: both, Root: did[1]}, b, 1},
		"a mirror":              {Options{Trust: both, APIURL: "http://localhost:1"}, "http://localhost:1", 2},
		"an unpinned root":      {Options{Trust: both[:1], Root: did[2]}, "no issuer", 0},
	} {
		got, roots, err := test.issuer()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, test.want) || len(roots) != test.roots {
			t.Errorf("%s: got %s with %d roots", name, got, len(roots))
		}
	}
}
