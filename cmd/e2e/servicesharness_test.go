package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

// service is a real server behind wombat, and the fake API behind that.
type service struct {
	*scratch
	URL, Host string // of the fake

	name   string
	client *mcpClient

	mu       sync.Mutex
	requests []string
}

// newService has its fake answer with the reply whose key is part of the path, else with the one for "".
func newService(t *testing.T, name, contentType string, replies map[string]string) *service {
	t.Parallel()
	s := &service{scratch: newScratch(t), name: name}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests = append(s.requests, strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Method, r.RequestURI, body)))
		w.Header().Set("Content-Type", contentType)
		reply := replies[""]
		for part, text := range replies {
			if part != "" && strings.Contains(r.URL.Path, part) {
				reply = text
			}
		}
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(api.Close)
	s.URL, s.Host = api.URL, api.Listener.Addr().String()
	bin := filepath.Join(testkit.Peers(t, "services"), "node_modules", ".bin")
	s.Env = append(s.Env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "FAKE_API="+api.URL, fmt.Sprintf("NODE_OPTIONS=--import %q", loopbackPreload))
	return s
}

var loopbackPreload = testkit.Root("testdata", "peers", "services", "loopback.mjs")

// start checks that each of the server's tools has a rule. The grants must let them all be listed.
func (s *service) start(tools int, grants ...string) {
	s.t.Helper()
	s.client = s.Serve("--manifest", s.Grants(append(grants, "tool --x-")...), "--upstream", s.name)
	table, _ := resolve.Builtin(s.name)
	listed := s.client.Tools()
	for _, name := range listed {
		if _, known := table.Modes(strings.TrimPrefix(name, s.name+"__")); !known {
			s.t.Errorf("%s has no rule", name)
		}
	}
	if len(listed) != tools {
		s.t.Fatalf("want %d tools, got %d: %s\n%s", tools, len(listed), listed, s.client.Stderr)
	}
}

// sent returns the requests that have reached the fake since it was last asked.
func (s *service) sent() (requests []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, s.requests = s.requests, nil
	return requests
}

// allows wants a call to be allowed as "MODE RESOURCE", and to cause requests that start as given and no others.
func (s *service) allows(tool string, args object, checked string, requests ...string) *mcpMessage {
	s.t.Helper()
	reply := s.client.Call(s.name+"__"+tool, args)
	lines := s.Audit("decision")
	last := lines[len(lines)-1]
	if got := fmt.Sprint(last["decision"], " ", last["mode"], " ", last["resource"]); got != "allow "+checked {
		s.t.Fatalf("%s: want allow %s, got %s", tool, checked, got)
	}
	sent := s.sent()
	for i := range min(len(sent), len(requests)) {
		if strings.HasPrefix(sent[i], requests[i]) {
			sent[i] = requests[i]
		}
	}
	wantList(s.t, sent, requests...)
	return reply
}

// denies wants a call to be refused for the given cause, and nothing to reach the fake.
func (s *service) denies(tool string, args object, cause string) {
	s.t.Helper()
	s.client.Call(s.name+"__"+tool, args).WantFailure(s.t, "denied", cause)
	wantList(s.t, s.sent())
}

func TestLoopbackPreloadTypeChecks(t *testing.T) {
	t.Parallel()
	modules := filepath.Join(testkit.Peers(t, "setup"), "node_modules")
	tsc := exec.Command(filepath.Join(modules, ".bin", "tsc"), "--noEmit", "--allowJs", "--checkJs", "--strict", "--skipLibCheck",
		"--module", "nodenext", "--typeRoots", filepath.Join(modules, "@types"), "--types", "node", loopbackPreload)
	if out, err := tsc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
