package resolve_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

// applyTable resolves a call away from any disk, started in /p.
func applyTable(table *resolve.Table, call resolve.Call) (*resolve.Scope, error) {
	s := &resolve.Scope{FS: resolve.NoDisk, Home: "/h", Start: "/p", Dir: "/p", Args: call.Args}
	return s, table.Resolve(s, call)
}

func builtinCall(t testing.TB, name, args string) (*resolve.Table, resolve.Call) {
	t.Helper()
	call, err := resolve.NewCall(name, []byte(args))
	table, ok := resolve.Builtin(call.Server)
	if err != nil || !ok {
		t.Fatalf("%s %s: %v, has a table: %v", name, args, err, ok)
	}
	return table, call
}

// touched lists accesses as "r name", with "/**" after a whole tree, or else the error.
func touched(s *resolve.Scope, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var list []string
	for _, a := range s.Accesses {
		entry := a.Mode.Letters() + " " + a.Path + a.Resource.String()
		if a.Tree || a.Walk != nil {
			entry += "/**"
		}
		list = append(list, entry)
	}
	return strings.Join(list, ", ")
}

func sampleTable(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile(testkit.Root("testdata", "formats", "plugin-table-v1.json"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestTableRules(t *testing.T) {
	tables, err := resolve.ParseTables(sampleTable(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{"get_customer", `{"id":"c1"}`, "r crm/customer/c1"},
		{"get_customer", `{"id":42}`, "r crm/customer/42"},
		{"get_customer", `{"id":4.2e1}`, `error: the argument "id" has the wrong type`},
		{"get_customer", `{"id":["c1"]}`, `error: the argument "id" has the wrong type`},
		{"get_customer", `{"id":null}`, `error: the argument "id" is missing or empty`},
		{"get_customer", `{"ID":"c1"}`, `error: the argument "ID" must be spelt "id"`},
		{"get_customer", `{"id":"c1/notes"}`, `error: the argument "id" holds characters that would change what it names`},
		{"get_customer", `{"id":".."}`, `error: the argument "id" holds characters that would change what it names`},
		{"list_customers", `{}`, "r crm/customer/**"},
		{"tag_customers", `{"customers":[{"id":"a"},{"id":"b"}]}`, "w crm/customer/a, w crm/customer/b"},
		{"tag_customers", `{"customers":[{"id":"a"},{}]}`, `error: the argument "customers[].id" is missing or empty`},
		{"tag_customers", `{"customers":[]}`, `error: the argument "customers[].id" is missing or empty`},
		{"report", `{"region":"EU"}`, "r crm/region/eu"},
		{"report", `{"region":""}`, "r crm/region/**"},
		{"ticket", `{"action":"PURGE","id":1}`, "d crm/ticket/1"},
		{"ticket", `{"action":"burn","id":1}`, `error: the argument "action" is missing or has a value that Wombat does not know`},
		{"ticket", `{"action":true,"id":1}`, `error: the argument "action" has the wrong type`},
		{"other", `{}`, "error: " + resolve.ErrNoRule.Error()},
	} {
		call, _ := resolve.NewCall("crm__"+c[0], []byte(c[1]))
		if got := touched(applyTable(tables[0], call)); got != c[2] {
			t.Errorf("%s %s:\n got %s\nwant %s", c[0], c[1], got, c[2])
		}
	}
}

func TestBadTablesNameTheirFault(t *testing.T) {
	for rule, want := range map[string]string{
		`{"tools":["a"],"mode":"r---","resource":"filesystem/etc"}`:            "below the table's own name",
		`{"tools":["a"],"mode":"r---","resource":"crm2/a"}`:                    "below the table's own name",
		`{"tools":["a"],"mode":"r---"}`:                                        "below the table's own name",
		`{"tools":["a"],"mode":"r---","resource":"crm","as":"file"}`:           "for built-in tables",
		`{"tools":["a"],"mode":"r---","resource":"crm/../github"}`:             "neither plain text",
		`{"tools":["a"],"mode":"r---","resource":"crm/c-{id}"}`:                "neither plain text",
		`{"tools":["a"],"mode":"r---","resource":"crm/{a[]}/{b[]}"}`:           "only one segment",
		`{"tools":["a"],"mode":"r---","resource":"crm/{id|upper}"}`:            "not a spelling",
		`{"tools":["a"],"mode":"r---","resource":"crm/{}"}`:                    "does not name an argument",
		`{"tools":["a"],"resource":"crm"}`:                                     `needs a "mode"`,
		`{"tools":["a"],"mode":"r---","resource":"crm","when":{"a":[1]}}`:      `"when" gives`,
		`{"tools":["a"],"mode":"r---","resource":"crm","trees":true}`:          `nearest known key is "tree"`,
		`{"tools":["*","a"],"mode":"r---","resource":"crm","when":{"a":[""]}}`: `stands alone`,
		`null`: `needs "tools"`,
	} {
		_, err := resolve.ParseTables([]byte("[{\"version\":1,\"name\":\"crm\",\"rules\":[\n" + rule + "]}]"))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "line 2") {
			t.Errorf("%s: got %v, want line 2 and %q", rule, err, want)
		}
	}
}

func TestPathsAreForwardedAbsolute(t *testing.T) {
	for _, c := range [][3]string{
		{"filesystem__write_file", `{"path":"a/../b", "content":"\u0041"}`, `{"path":"/p/b", "content":"\u0041"}`},
		{"filesystem__read_multiple_files", `{"paths":["~/a","b"]}`, `{"paths":["/h/a","/p/b"]}`},
		{"filesystem__move_file", `{"source":"a","destination":""}`, `{"source":"/p/a","destination":"/p"}`},
		{"git__git_status", `{"repo_path":"~"}`, `{"repo_path":"/h"}`},
		{"playwright__browser_snapshot", `{"filename":"a","_meta":{"cwd":"/x"}}`, `{"filename":"/x/a","_meta":{"cwd":"/x"}}`},
		{"playwright__browser_navigate", `{"url":"example.com:8443/a"}`, `{"url":"https://example.com:8443/a"}`},
	} {
		s, err := applyTable(builtinCall(t, c[0], c[1]))
		if err != nil || string(s.Args.JSON()) != c[2] {
			t.Errorf("%s %s: forwards %s (%v), want %s", c[0], c[1], s.Args.JSON(), err, c[2])
		}
	}
}

func TestBrowserToolsFollowThePage(t *testing.T) {
	page := ""
	for _, step := range [][3]string{
		{"snapshot", `{}`, "r web/**"},
		{"navigate", `{"url":"https://Example.com/a?token=1"}`, "r web/example.com/a"},
		{"click", `{}`, "w web/example.com/a"},
		{"evaluate", `{}`, "x web/example.com/a"},
		{"tabs", `{"action":"list"}`, "r web/example.com/a"},
		{"navigate_back", `{}`, "r web/example.com/a"},
		{"click", `{}`, "w web/**"},
		{"tabs", `{"action":"new","url":"file:///p/a.html"}`, "r /p/a.html"},
		{"click", `{}`, "r /p/a.html"},
		{"tabs", `{"action":"select"}`, "r /p/a.html"},
		{"snapshot", `{}`, "r web/**"},
	} {
		table, call := builtinCall(t, "playwright__browser_"+step[0], step[1])
		call.Page = page
		s, err := applyTable(table, call)
		if got := touched(s, err); got != step[2] {
			t.Fatalf("%s %s on %q: got %s, want %s", step[0], step[1], page, got, step[2])
		}
		if s.Page != nil {
			page = *s.Page
		}
	}
}

func TestRareHooksLeaveGitToolsTheirModes(t *testing.T) {
	table, _ := resolve.Builtin("git")
	for tool, want := range map[string]string{"git_status": "r", "git_diff": "r", "git_add": "w", "git_commit": "wx"} {
		if modes, _ := table.Modes(tool); modes.Letters() != want {
			t.Errorf("%s: got %s, want %s", tool, modes.Letters(), want)
		}
	}
}

func TestServerLimits(t *testing.T) {
	for _, c := range []struct{ tool, arg, value, want string }{
		{"fetch__fetch", "url", "https://example.com/" + strings.Repeat("a", 32<<10), "longer than 32768 bytes"},
		{"fetch__fetch", "url", "https://example.com/?" + strings.Repeat("a", 1<<20), "r web/example.com"},
		{"filesystem__create_directory", "path", strings.Repeat("/a", 257), "more than 256 levels"},
		{"postgres__query", "sql", "SELECT 1" + strings.Repeat(" ", 4<<20), "longer than 4194304 bytes"},
		{"postgres__query", "sql", "SELECT " + strings.Repeat("+-", 200) + "1", "more than 256 operator characters"},
		{"postgres__query", "sql", "SELECT 1" + strings.Repeat(" + 1", 21_000), "deeper than 20000 levels"},
	} {
		got := touched(applyTable(builtinCall(t, c.tool, fmt.Sprintf("{%q:%q}", c.arg, c.value))))
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %.200s, want %s", c.tool, got, c.want)
		}
	}
}

func FuzzParseTables(f *testing.F) {
	f.Add(sampleTable(f), `{"id":"a","action":"open","customers":[{"id":1}]}`)
	f.Fuzz(func(t *testing.T, data []byte, raw string) {
		tables, _ := resolve.ParseTables(data)
		args, _ := resolve.ParseArgs([]byte(raw))
		for _, table := range tables {
			for _, tool := range table.Tools() {
				s, err := applyTable(table, resolve.Call{Tool: tool, Args: args})
				if errors.Is(err, resolve.ErrNoRule) || err == nil && len(s.Accesses) == 0 {
					t.Fatalf("%s has a rule and touches nothing", tool)
				}
				for _, a := range s.Accesses {
					if !strings.HasPrefix(a.Resource.String()+"/", table.Name()+"/") {
						t.Fatalf("the table %q names %s", table.Name(), a.Resource)
					}
				}
			}
		}
	})
}

func BenchmarkResolvers(b *testing.B) {
	many := func(item string) string { return "[" + strings.Repeat(item+",", 999) + item + "]" }
	for _, c := range [][3]string{
		{"filesystem", "read_text_file", `{"path":"/p/src/main.go"}`},
		{"filesystem/1MiB", "write_file", `{"path":"/p/a","content":"` + strings.Repeat("a", 1<<20) + `"}`},
		{"filesystem/1000", "read_multiple_files", `{"paths":` + many(`"src/main.go"`) + `}`},
		{"git", "git_status", `{"repo_path":"/p"}`},
		{"github", "push_files", `{"owner":"acme","repo":"app","branch":"feature/x","files":[{"path":"a","content":"a"}]}`},
		{"github/1000", "push_files", `{"owner":"acme","repo":"app","branch":"feature/x","files":` + many(`{"path":"a","content":"a"}`) + `}`},
		{"postgres", "query", `{"sql":"SELECT o.id, count(*) FROM orders o JOIN users u ON u.id = o.user_id GROUP BY 1 LIMIT 20"}`},
		{"postgres/1000", "query", `{"sql":"INSERT INTO notes VALUES ` + strings.Repeat("(1, 'text', now()),", 999) + `(1, '', now())"}`},
		{"fetch", "fetch", `{"url":"https://docs.example.com/guide/start?page=2"}`},
		{"puppeteer", "puppeteer_navigate", `{"url":"https://docs.example.com/guide"}`},
		{"playwright", "browser_take_screenshot", `{"filename":"a.png"}`},
		{"slack", "slack_post_message", `{"channel_id":"C0DEV","text":"hi"}`},
		{"memory", "open_nodes", `{"names":["a"]}`},
		{"memory/1000", "create_entities", `{"entities":` + many(`{"name":"a"}`) + `}`},
		{"brave", "brave_web_search", `{"query":"a"}`},
		{"notion", "API-post-page", `{"parent":{"page_id":"11111111-2222-3333-4444-555555555555"}}`},
		{"linear", "get_issue", `{"id":"ENG-1"}`},
	} {
		server, _, _ := strings.Cut(c[0], "/")
		table, call := builtinCall(b, server+"__"+c[1], c[2])
		b.Run(c[0], func(b *testing.B) {
			b.ReportAllocs()
			s := &resolve.Scope{FS: resolve.NoDisk, Dir: "/p"}
			for b.Loop() {
				s.Args, s.Accesses = call.Args, s.Accesses[:0]
				if err := table.Resolve(s, call); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
