package permission

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// grants builds a manifest from lines of "resource mode [ask]".
func grants(t testing.TB, lines ...string) *Manifest {
	t.Helper()
	m := &Manifest{Version: Version}
	for _, line := range lines {
		fields := append(strings.Fields(line), "----")
		mode, _ := ParseMode(fields[1])
		ask, _ := ParseMode(fields[2])
		m.Grants = append(m.Grants, Grant{Resource: fields[0], Mode: mode, Ask: ask})
	}
	if _, err := m.validate(); err != nil {
		t.Fatal(err)
	}
	return m
}

func read(resource string) Request {
	return Request{Resource: Resource{resource}, Mode: Read, Port: "443"}
}

var testEnv = Env{Home: "/home/u", Project: "/home/u/p"}

func TestAGrantHoldsHoweverItIsSpelt(t *testing.T) {
	for pattern, resource := range map[string]string{
		"GitHub/Acme/API.git/":                        "github/acme/api/main",
		"github/acme/api/refs/heads/main":             "github/acme/api/main",
		"filesystem//home/u/x":                        "filesystem/home/u/x",
		"filesystem/$HOME/x":                          "filesystem/home/u/x",
		"filesystem/${project}/x":                     "filesystem/home/u/p/x",
		"filesystem/cafe\u0301":                       "filesystem/caf\u00e9",
		"web/Example.COM.":                            "web/example.com:8080/a",
		"web/example.com:443":                         "web/example.com/a",
		"web/*.bücher.example":                        "web/a.xn--bcher-kva.example",
		"web/0x7f.1":                                  "web/127.0.0.1",
		"web/[0:0::1]:*":                              "web/[::1]:3000",
		"web/[::ffff:10.0.0.1]":                       "web/10.0.0.1",
		"shell/git/add/.":                             "shell/git/add/" + Segment("."),
		"notion/0A1B2C3D-0000-4000-8000-00000000000F": "notion/0a1b2c3d00004000800000000000000f",
	} {
		if d := grants(t, pattern+" r---").Bind(testEnv).Decide(read(resource)); d.Verdict != Allow {
			t.Errorf("%s does not cover %s", pattern, resource)
		}
	}
}

func TestDecide(t *testing.T) {
	tree := func(resource string) Request { r := read(resource); r.Tree = true; return r }
	alias := func(resource string) Request { r := read(resource); r.Alias = true; return r }
	folded := func(resource string) Request { r := read(resource); r.FoldCase = true; return r }
	for _, c := range []struct {
		grants  string
		request Request
		want    Verdict
	}{
		{"web/a.com:8080 r---", read("web/a.com"), Deny},
		{"web/a.com ----, web/a.com:8080 r---", read("web/a.com:8080"), Allow},
		{"web/a.com r---, web/a.com:8080 ----", tree("web"), Deny},
		{"web/** r---", read("web/93.184.216.34"), Allow},
		{"web/** r---", read("web/10.1.2.3"), Deny},
		{"web/** r---", read("web/[fe80::1]"), Deny},
		{"web/** r---", read("web/0.0.0.0"), Deny},
		{"web/** r---", read("web/app.localhost"), Deny},
		{"** r---", read("web/intranet"), Deny},
		{"web/** ---- r---", read("web/localhost"), Ask},
		{"web/** r---, web/localhost r---", read("web/localhost:3000/a"), Allow},
		{"tool/$MCP r---", read("tool/native/Bash"), Deny},
		{"tool/* ----, tool/$MCP r---", read("tool/wiki/get"), Allow},
		{"tool/$MCP ----, tool/wiki r---", read("tool/wiki/get"), Allow},
		{"github/a r---, github/*/*/main ----", tree("github/a/b"), Deny},
		{"github/a r---, github/*/*/main ----, github/a/b/main r---", tree("github/a/b"), Allow},
		{"github/a r---, github/a/c ----", tree("github/a/b"), Allow},
		{"slack/* r---, slack/C0HR ----", alias("slack/hr"), Deny},
		{"slack/* r---, slack/C0HR ----, slack/dev r---", alias("slack/dev"), Allow},
		{"filesystem r---, filesystem/**/.Config ----", folded("filesystem/a/.CON\ufb01G"), Deny},
		{"filesystem r---, filesystem/**/.env ----", read("filesystem/a/.ENV"), Allow},
	} {
		if got := grants(t, strings.Split(c.grants, ", ")...).Bind(testEnv).Decide(c.request); got.Verdict != c.want {
			t.Errorf("%s, for %s: got %v, want %v", c.grants, c.request.Resource, got.Verdict, c.want)
		}
	}
}

func TestProjectAtHomeOnlyRestricts(t *testing.T) {
	m := grants(t, "filesystem/$PROJECT rw--", "filesystem/$PROJECT/secret ----", "filesystem/~/secret/** r---", "filesystem/~/code r---")
	for _, project := range []string{"/home/u", "/", ""} {
		policy := m.Bind(Env{Home: "/home/u", Project: project})
		if policy.Decide(read("filesystem/home/u/a")).Verdict != Deny || policy.Decide(read("filesystem/home/u/code/a")).Verdict != Allow {
			t.Errorf("project %q changes what is allowed", project)
		}
	}
	if m.Bind(Env{Home: "/home/u", Project: "/home/u"}).Decide(read("filesystem/home/u/secret")).Verdict != Deny {
		t.Error("the project's denial is lost")
	}
}

func TestTheSystemsOwnLinksAreFollowed(t *testing.T) {
	for target, want := range map[string]Verdict{"/private/tmp": Allow, "/etc": Deny} {
		follow := func(string) (string, []string) { return target, []string{"/tmp"} }
		if got := grants(t, "filesystem/tmp/** rw--").Bind(Env{Follow: follow}).Decide(read("filesystem" + target + "/a")); got.Verdict != want {
			t.Errorf("/tmp as a link to %s: got %v", target, got.Verdict)
		}
	}
}

func TestAnExceptionForOneOptionLeavesTheOthers(t *testing.T) {
	m := grants(t, "shell/rm ----", "shell/rm --x-")
	m.Grants[0].When, m.Grants[1].When = &When{Options: []string{"-r", "-f"}}, &When{Options: []string{"-f"}}
	request := Request{Resource: Resource{"shell/rm"}, Mode: Execute, Option: func(string) Truth { return Yes }}
	if d := m.Bind(testEnv).Decide(request); d.Verdict != Deny || d.Crossed != &m.Grants[1] {
		t.Errorf("got %+v", d)
	}
}

func TestAnUnknownAgentGetsOnlyRestrictions(t *testing.T) {
	m := grants(t, "a r---", "b r---", "b/c ----")
	m.Grants[0].Agents, m.Grants[2].Agents = []string{"claude"}, []string{"codex"}
	for resource, want := range map[string]Verdict{"a": Deny, "b": Allow, "b/c": Deny} {
		if got := m.Bind(testEnv).Decide(read(resource)).Verdict; got != want {
			t.Errorf("%s: got %v", resource, got)
		}
	}
}

func TestAnInvalidManifestDeniesAll(t *testing.T) {
	m := &Manifest{Umask: AllModes, Grants: []Grant{{Resource: "a/../b"}}}
	if d := m.Bind(testEnv).Decide(read("c")); d.Verdict != Deny {
		t.Errorf("got %v", d.Verdict)
	}
}

func TestSegmentKeepsTextsApart(t *testing.T) {
	seen := map[string]string{}
	for _, text := range []string{"", ".", "..", "%", "%25", "%2E", "%2E%2E", "a/b", "a%2Fb", "a%252Fb", "\x00", "%00", "100%"} {
		segment := Segment(text)
		if _, err := NewResource("n", segment); err != nil {
			t.Errorf("%q: %v", text, err)
		}
		if other, taken := seen[segment]; taken {
			t.Errorf("%q and %q are both %q", text, other, segment)
		}
		seen[segment] = text
	}
}

func TestRoots(t *testing.T) {
	m := grants(t, "filesystem/a/b/** r---", "filesystem/a-1 r---", "filesystem/a/*.md r---", "filesystem/$PROJECT rw--", "filesystem/**/.env ----", "github r---")
	if got := m.Bind(testEnv).Roots(); !slices.Equal(got, []string{"/a-1", "/a", "/home/u/p"}) {
		t.Errorf("got %q", got)
	}
}

func TestDiffWords(t *testing.T) {
	for _, c := range [][3]string{
		{"github/a/b r---", "github/a/b r---, github/a/b/main rw--", "gains write on github/a/b/main"},
		{"github/a/b rw--, github/a/b/main r---", "github/a/b rw--", "gains write on github/a/b/main"},
		{"github/a/b rw--", "github/a/b rw--, github/a/b/main r---", "loses write on github/a/b/main"},
		{"github/a/b r---", "github/a/b r--- -w--", "gains write (with approval) on github/a/b"},
		{"github/a/b rw-d", "github/a/b r--- -w--", "loses delete on github/a/b; now needs approval to write on github/a/b"},
		{"github/a/b r--- -w--", "github/a/b rw--", "gains write without approval on github/a/b"},
		{"outside ---- rwxd", "outside ---- rwxd, outside/adb --x-", "gains execute without approval on outside/adb"},
		{"github/a/b r---, github/a/c r---", "github/a/b r---", "loses read on github/a/c"},
		{"filesystem/$PROJECT r---, filesystem/$PROJECT/**/.env ----", "filesystem/$PROJECT r---, filesystem/**/.env ----", "may gain read on filesystem/$PROJECT/**/.env; may lose read on filesystem/**/.env"},
		{"github/a/b r---, web/a.com r---", "web/A.com/ r---, github/a/b/** r---", ""},
		{"filesystem/$PROJECT rw--, filesystem/**/.env ----", "filesystem/$PROJECT rw--, filesystem/**/.env ----, filesystem/$PROJECT/docs r---", "loses write on filesystem/$PROJECT/docs"},
	} {
		var got []string
		for _, change := range Review(grants(t, strings.Split(c[0], ", ")...), grants(t, strings.Split(c[1], ", ")...)) {
			got = append(got, change.String())
		}
		if strings.Join(got, "; ") != c[2] {
			t.Errorf("%s to %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestLint(t *testing.T) {
	env := LintEnv{Namespaces: []string{"crm"}, Exists: func(path string) bool { return path == "/tmp" }}
	for manifest, want := range map[string]string{
		"crm/a r---, filesystem/tmp r---, github/a rw--, github/a/b r---": "",
		"filesystem/**/*.md r---, filesystem/**/.env ----":                "",
		"filesystem/project rw--":                                         "/project does not exist",
		"filesytem/tmp r---":                                              `the nearest is "filesystem"`,
		"filesystem/*.pem ----":                                           "filesystem/**/*.pem",
		"shell/rm/-rf ----":                                               "when.options",
		"postgres/public.users ----":                                      "postgres/public/users",
		"web/192.168.1.* r---":                                            "name each one",
		"web/*.example.com r---, web/*.local ----":                        "",
		"shell/ls r---":                                                   "need x",
		"tool/github__merge ----":                                         "tool/github/merge",
		"github/a r---, github/A/** ----":                                 "given twice",
		"github/*/*/main r---, github/a rw--":                             `{"resource": "github/a/*/main", "mode": "rw--"} would settle it`,
		"filesystem/$PROJECT/** rw--, filesystem/**/.env ----":            `{"resource": "filesystem/$PROJECT/**/.env", "mode": "----"}`,
		"filesystem/$PROJECT/** rw--, filesystem/**/.env ----, filesystem/$PROJECT/**/.env ----": "",
	} {
		warnings := Lint(grants(t, strings.Split(manifest, ", ")...), env)
		if want == "" && len(warnings) > 0 || want != "" && (len(warnings) != 1 || !strings.Contains(warnings[0].Message, want)) {
			t.Errorf("%s: got %v, want %q", manifest, warnings, want)
		}
	}
}

func TestLintOfAgentsAndBudgets(t *testing.T) {
	m := &Manifest{
		Grants:  []Grant{{Resource: "web/a.com", Agents: []string{"Claude", "ci", "cl*"}}, {Resource: "web/b.com", Agents: []string{"claude-code"}}},
		Budgets: []Budget{{Tool: "native__Bash"}, {Tool: "git*"}, {Tool: "Bash"}, {Agent: "claud"}},
	}
	warnings := Lint(m, LintEnv{Agents: []string{"claude"}})
	want := []string{`"web/b.com" names the agent "claude-code"`, "server__tool", `the CLI is called "claude"`}
	if !slices.EqualFunc(warnings, want, func(w Warning, text string) bool { return strings.Contains(w.Message, text) }) {
		t.Errorf("got %v", warnings)
	}
}

func TestAnInvalidResourceDeniesItsNamespace(t *testing.T) {
	for _, resource := range []string{"filesystem/a/../b", "/etc"} {
		policy := (&Manifest{Umask: AllModes, Grants: []Grant{{Resource: resource}}}).Bind(testEnv)
		if d := policy.Decide(Request{Resource: Resource{"filesystem/c"}, Mode: Read}); d.Verdict != Deny {
			t.Errorf("with %s: got %v", resource, d.Verdict)
		}
	}
}

// manyGrants mixes literal paths with globs that a scan would have to try one by one.
func manyGrants(b *testing.B, n int) *Manifest {
	lines := []string{"filesystem/$PROJECT/** rw--", "filesystem/**/.env* ----", "github/acme/api rw--", "github/acme/api/main r---"}
	forms := []string{"github/acme/repo-%d/feature/* rw--", "filesystem/$PROJECT/pkg%d r---", "filesystem/**/*.ext%d ----", "github/acme/api/team%d-* r---", "web/*.host%d.com r---", "shell/tool%d/run --x-"}
	for i := len(lines); i < n; i++ {
		lines = append(lines, fmt.Sprintf(forms[i%len(forms)], i))
	}
	return grants(b, lines...)
}

func BenchmarkDecide(b *testing.B) {
	requests := []Request{read("filesystem/home/u/p/src/server/main.go"), read("filesystem/home/u/p/.env"), read("github/acme/api/main"), read("web/docs.example.com/guide")}
	for _, n := range []int{10, 10_000} {
		b.Run(fmt.Sprintf("grants=%d", n), func(b *testing.B) {
			policy := manyGrants(b, n).Bind(testEnv)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				policy.Decide(requests[i%len(requests)])
			}
		})
	}
}

func BenchmarkManifest(b *testing.B) {
	for _, n := range []int{1_000, 10_000} {
		m := manyGrants(b, n)
		var lines []string
		for _, grant := range m.Grants {
			lines = append(lines, grant.JSON())
		}
		text := `{"version": "0.1", "grants": [` + strings.Join(lines, ",\n") + "]}"
		for _, step := range []struct {
			name string
			run  func()
		}{
			{"load", func() {
				m := mustParse(b, text)
				m.Hash()
				m.Bind(testEnv).Decide(Request{Resource: Resource{"filesystem/a"}, Mode: Read})
			}},
			{"diff", func() { Diff(manyGrants(b, n/2), m) }},
			{"lint", func() { Lint(m, LintEnv{}) }},
		} {
			b.Run(fmt.Sprintf("%s/grants=%d", step.name, n), func(b *testing.B) {
				for b.Loop() {
					step.run()
				}
			})
		}
	}
}

func TestOnlyNamespacesThatSaySoAreLoggedWhole(t *testing.T) {
	for name, want := range map[string]string{
		"filesystem/a/b/c": "filesystem/a/b/c",
		"github/a/b/c":     "github/a/b/c",
		"shell/a/b/c":      "shell/a",
		"secret/a/b/c":     "secret/a",
		"a-plugin/a/b/c":   "a-plugin/a",
	} {
		if got := (Resource{name}).Loggable(0).String(); got != want {
			t.Errorf("%s is logged as %s", name, got)
		}
	}
	if got := (Resource{"a-plugin/a/b/c"}).Loggable(3).String(); got != "a-plugin/a/b" {
		t.Errorf("under a grant of three segments, got %s", got)
	}
}
