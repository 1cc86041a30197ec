package e2e

import (
	"fmt"
	"maps"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/testdata/testkit"
)

// TestConformance runs the official suite against the SDK's fixture server,
// directly and through Wombat, with each revision on each side. Whatever passes
// directly must pass through Wombat, except what CONTRIBUTING.md lists.
func TestConformance(t *testing.T) {
	t.Parallel()
	fixture := filepath.Join(t.TempDir(), "fixture")
	build := exec.Command("go", "build", "-o", fixture, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	manual, err := os.ReadFile(testkit.Root("CONTRIBUTING.md"))
	must(t, err)
	for _, client := range []string{legacyEra, modernEra} {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			direct := runSuite(t, client, startFixture(t, fixture, client))
			if fewest := map[string]int{legacyEra: 80, modernEra: 160}[client]; countPassed(direct) < fewest {
				t.Fatalf("only %d checks pass without Wombat, so too few are compared", countPassed(direct))
			}
			for _, server := range []string{legacyEra, modernEra} {
				through := runSuite(t, client, startFront(t, startFixture(t, fixture, server)))
				_, section, _ := strings.Cut(string(manual), fmt.Sprintf("### A %s client and a %s server", client, server))
				section, _, _ = strings.Cut(section, "\n#")
				passed := 0
				for _, name := range slices.Sorted(maps.Keys(direct)) {
					_, id, _ := strings.Cut(name, " ")
					switch listed := strings.Contains(section, "`"+id+"`"); {
					case direct[name].Status != "SUCCESS":
					case through[name].Status == "SUCCESS":
						passed++
					case !listed:
						t.Errorf("server %s: %s: %s %.300s", server, name, through[name].Status, through[name].Error)
					}
				}
				t.Logf("server %s: %d of the %d checks that pass directly", server, passed, countPassed(direct))
			}
			if countPassed(direct) < 50 {
				t.Errorf("only %d checks pass directly", countPassed(direct))
			}
		})
	}
}

type conformanceCheck struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Error  string `json:"errorMessage"`
}

func countPassed(checks map[string]conformanceCheck) (passed int) {
	for _, check := range checks {
		if check.Status == "SUCCESS" {
			passed++
		}
	}
	return passed
}

// runSuite returns each check under "SCENARIO#N ID", where N counts checks of the same id.
func runSuite(t *testing.T, revision, url string) map[string]conformanceCheck {
	dir := t.TempDir()
	suite := filepath.Join(testkit.Peers(t, "proxy"), "node_modules", "@modelcontextprotocol", "conformance", "dist", "index.js")
	// Its exit status says only whether some check failed.
	out, _ := exec.Command(testkit.Program(t, "node"), suite, "server", "--url", url, "--requirements", revision, "--output-dir", dir).CombinedOutput()
	files, _ := filepath.Glob(filepath.Join(dir, "*", "checks.json"))
	if len(files) == 0 {
		t.Fatalf("the suite left no results:\n%s", out)
	}
	all := map[string]conformanceCheck{}
	for _, file := range files {
		var checks []conformanceCheck
		data, err := os.ReadFile(file)
		must(t, err)
		must(t, json.Unmarshal(data, &checks))
		scenario, seen := filepath.Base(filepath.Dir(file)), map[string]int{}
		for _, check := range checks {
			seen[check.ID]++
			all[fmt.Sprintf("%s#%d %s", scenario[:len(scenario)-len("-2006-01-02T15-04-05-000Z")], seen[check.ID], check.ID)] = check
		}
	}
	return all
}

// startFixture serves the fixture in one era, and returns its URL.
func startFixture(t *testing.T, program, era string) string {
	address := unusedAddress(t)
	fixture := exec.Command(program, "-http", address, fmt.Sprintf("-stateless=%t", era == modernEra))
	must(t, fixture.Start())
	t.Cleanup(func() {
		_ = fixture.Process.Kill()
		_ = fixture.Wait()
	})
	eventually(t, "the fixture listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return "http://" + address + "/mcp"
}

func startFront(t *testing.T, upstream string) string {
	s := newScratch(t)
	s.Servers(object{"fixture": object{"url": upstream}})
	s.Grants("tool/fixture r-x-")
	testkit.Binary(t, "cmd/wombat")
	f := &front{clients: map[string]*frontClient{}, command: func() *exec.Cmd { return s.Command("serve", "--no-prefix", "--dashboard", "off") }}
	listener := httptest.NewServer(f)
	t.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
		f.close()
	})
	return listener.URL + "/mcp"
}
