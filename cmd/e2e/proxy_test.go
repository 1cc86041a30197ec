package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wombat/wombat/testdata/testkit"
)

// mocked is a scratch whose one server, "mock", records its input and may do anything.
type mocked struct {
	*scratch
	record string
}

func newMocked(t testing.TB, args ...string) *mocked {
	s := &mocked{scratch: newScratch(t)}
	s.record = filepath.Join(s.Dirs.User, "record")
	s.Servers(object{"mock": mockServer(t, append([]string{"-record", s.record}, args...)...)})
	s.Grants("tool/mock r-x-")
	return s
}

// Received returns all that the server has read.
func (s *mocked) Received() string {
	data, _ := os.ReadFile(s.record)
	return string(data)
}

// wantNotReceived also fails if the server has recorded nothing, since that would prove nothing.
func (s *mocked) wantNotReceived(parts ...string) {
	s.t.Helper()
	eventually(s.t, "the server has read its first message", func() bool { return s.Received() != "" })
	wantNoText(s.t, s.Received(), parts...)
}

func TestRealFilesystemServer(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.Files(map[string]string{"main.go": "package main", ".env": "KEY=hunter2"})
	s.Servers(object{"filesystem": realServer(t, "filesystem", s.Project)})
	manifest := s.Grants("filesystem/$PROJECT/** r---", "filesystem/**/.env ----")
	c := s.Start("--manifest", manifest, "--upstream", "filesystem").Open(legacyEra, "claude-code", object{"roots": object{}})

	list := c.Request("tools/list", nil)
	wantText(t, list.Line, `"filesystem__read_text_file"`, `"[read] Read the complete contents`)
	wantNoText(t, list.Line, "write_file")
	c.Call("filesystem__read_text_file", object{"path": "main.go"}).WantOK(t, "package main")
	c.Call("filesystem__read_text_file", object{"path": ".env"}).WantFailure(t, "denied", "read", "filesystem/**/.env")
	c.Call("filesystem__write_file", object{"path": "new", "content": "x"}).WantFailure(t, "denied", "write")
	must(t, c.Close())

	wantNoText(t, c.Unread(), "roots/list")
	wantList(t, s.Decisions(), "allow filesystem__read_text_file", "deny filesystem__read_text_file", "deny filesystem__write_file")
	if outcomes := s.Audit("status"); len(outcomes) != 1 || s.Audit("decision")[0]["agent"] != "claude" {
		t.Errorf("got the outcomes %v after %v", outcomes, s.Audit("decision"))
	}
	s.Run("audit", "verify")
}

func TestRealServersTogether(t *testing.T) {
	t.Parallel()
	for _, era := range []string{legacyEra, modernEra} {
		t.Run(era, func(t *testing.T) {
			s := newScratch(t)
			memory := realServer(t, "memory")
			memory["env"] = object{"MEMORY_FILE_PATH": filepath.Join(s.Project, "memory.jsonl")}
			s.Servers(object{"memory": memory, "everything": realServer(t, "everything", "stdio")})
			s.Grants("tool/everything r-x-", "tool/everything/get-env ----", "memory/** rw--")
			c := s.Start("serve").Open(era, "e2e", object{"sampling": object{}})

			if tools := c.Tools(); !slices.Contains(tools, "memory__read_graph") || slices.Contains(tools, "everything__get-env") {
				t.Errorf("got the tools %v", tools)
			}
			c.Call("memory__create_entities", object{"entities": []object{{"name": "Ada", "entityType": "person", "observations": []string{}}}}).WantOK(t)
			c.Call("memory__delete_entities", object{"entityNames": []string{"Ada"}}).WantFailure(t, "denied")
			c.Call("memory__read_graph", nil).WantOK(t, "Ada")

			c.Request("tools/call", object{
				"name": "everything__trigger-long-running-operation", "arguments": object{"duration": 0.02, "steps": 2}, "_meta": object{"progressToken": "p"},
			}).WantOK(t)
			wantText(t, c.Expect("notifications/progress").Line, `"progressToken":"p"`)
			sample := object{"role": "assistant", "model": "m", "content": object{"type": "text", "text": "sampled"}}
			c.converse("everything__trigger-sampling-request", object{"prompt": "hello"}, "sampling/createMessage", sample).WantOK(t, "sampled")

			link := c.Call("everything__get-resource-links", object{"count": 1}).Each("content", "uri")[0]
			wantText(t, c.Request("resources/read", object{"uri": link}).WantOK(t).Line, link)
			wantText(t, c.Request("prompts/get", object{"name": "everything__args-prompt", "arguments": object{"city": "Hobart"}}).Line, "Hobart")
			wantText(t, c.Request("completion/complete", object{
				"ref": object{"type": "ref/prompt", "name": "everything__completable-prompt"}, "argument": object{"name": "department", "value": "E"},
			}).Line, "Engineering")
		})
	}
}

// converse calls a tool that asks the client one thing, and answers in the way of the client's era.
func (c *mcpClient) converse(tool string, args object, method string, answer object) *mcpMessage {
	c.t.Helper()
	id := c.Begin(tool, args)
	if c.meta == nil {
		c.Answer(c.Expect(method), answer)
		return c.Reply(id)
	}
	round := c.Reply(id)
	wantText(c.t, round.Line, `"input_required"`, method)
	return c.Request("tools/call", retryOf(round, tool, args, answer))
}

func retryOf(round *mcpMessage, tool string, args, answer object) object {
	responses := object{}
	for key := range round.Result["inputRequests"].(object) {
		responses[key] = answer
	}
	return object{"name": tool, "arguments": args, "inputResponses": responses, "requestState": round.Result["requestState"]}
}

func TestAmbiguousCallsAreDeniedAndLogged(t *testing.T) {
	t.Parallel()
	s := newMocked(t)
	c := s.Serve("serve")
	c.Tools()
	params := []string{
		`"params":{"name":"mock__echo","arguments":{"a":1,"a":2}}`,
		`"params":{"name":"mock__echo","arguments":{"deep":[{"path":1,"PATH":2}]}}`,
		`"params":{"name":"mock__echo","arguments":[1]}`,
		`"params":{"name":"mock__echo","arguments":"{}"}`,
		`"params":{"name":"mock__echo","name":"mock__die"}`,
		`"params":{"name":"mock__echo","Arguments":{"a":1}}`,
		`"params":{"name":"mock__echo","arguments":{},"argumentſ":{"a":1}}`,
		`"params":{"name":"mock__echo"},"params":{"name":"mock__echo"}`,
		`"params":{"name":"mock__echo"},"Params":{"name":"die"}`,
		`"params":{"name":"mock__ECHO"}`,
		`"params":{"name":"mock__resources/read","arguments":{"uri":"mock://one"}}`,
		`"params":{"name":"other__echo"}`,
		`"params":{"name":7}`,
		`"params":[]`,
	}
	for i, text := range params {
		c.Write(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call",%s}`, 100+i, text))
		c.Reply(100+i).WantFailure(t, "denied")
	}
	if decisions := s.Decisions(); len(decisions) != len(params) || strings.Contains(fmt.Sprint(decisions), "allow") {
		t.Errorf("got the decisions %q", decisions)
	}
	s.wantNotReceived("tools/call")
}

func TestNothingPassesUndecided(t *testing.T) {
	t.Parallel()
	s := newMocked(t)
	c := s.Serve("serve")
	c.Write(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"die"}}`)
	c.Write(`{"jsonrpc":"2.0","id":"wombat-1","result":{},"Method":"tools/call","Params":{"name":"die"}}`)
	c.Write(`[{"jsonrpc":"2.0","id":50,"method":"tools/call","params":{"name":"mock__die"}}]`)
	c.Write("not json")
	c.Request("vendor/extension", nil).WantFailure(t, "method not found")
	c.Request("tasks/get", object{"taskId": "task-1"}).WantFailure(t, "no call in this session")
	c.Write(`{"jsonrpc":"2.0","id":60,"method":"tools/call","params":{"name":"mock__echo","arguments":{"a":[` + "\r{}\r" + `]}}}`)
	c.Reply(60).WantOK(t)
	wantText(t, c.Unread(), "-32700", "batches need revision")
	s.wantNotReceived("die", "vendor/extension", "tasks/get", "\r")
}

func TestBatchIsDecidedCallByCall(t *testing.T) {
	t.Parallel()
	s := newMocked(t)
	s.Grants("tool/mock/echo --x-")
	c := s.Start("serve").Open("2025-03-26", "e2e", object{})
	c.Write(`[{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"mock__echo"}},` +
		`{"jsonrpc":"2.0","id":8,"method":"tools/call","params":{"name":"mock__die"}},{"jsonrpc":"2.0","method":"notifications/initialized"},5]`)
	wantText(t, c.Next("the batch", func(m *mcpMessage) bool { return m.Line[0] == '[' }).Line, `"id":7`, `"id":8`, "denied", "-32600")
	wantList(t, s.Decisions(), "allow mock__echo", "deny mock__die")
}

func TestOversizedRequestCostsOnlyItself(t *testing.T) {
	t.Parallel()
	c := newMocked(t).Serve("serve")
	c.Write(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"mock__echo","arguments":{"text":"` + strings.Repeat("x", 64<<20) + `"}},"id":99}`)
	c.Reply(99).WantFailure(t, "64 MiB")
	c.Call("mock__echo", nil).WantOK(t)
}

func TestDryRunForwardsOnlyReads(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.Files(map[string]string{"a": "text"})
	s.Servers(object{"filesystem": realServer(t, "filesystem", s.Project)})
	s.Grants("filesystem/$PROJECT/** rw--")
	c := s.Serve("serve", "--dry-run", "--no-prefix", "--agent", "ci")
	tools := c.Request("tools/list", nil).Result["tools"].([]any)
	i := slices.IndexFunc(tools, func(tool any) bool { return tool.(object)["name"] == "write_file" })
	if i < 0 || tools[i].(object)["outputSchema"] != nil {
		t.Errorf("want write_file with no output schema, since its answer has no structured content: %v", tools)
	}
	c.Call("write_file", object{"path": "a", "content": "changed"}).WantOK(t, "[DRY-RUN]")
	c.Call("read_text_file", object{"path": "a"}).WantOK(t, "text")
	if first := s.Audit("decision")[0]; first["dry_run"] != true || first["agent"] != "ci" {
		t.Errorf("got %v", first)
	}
}

func TestSecretsStayOut(t *testing.T) {
	t.Parallel()
	s := newMocked(t)
	server := mockServer(t)
	server["env"] = object{"API_KEY": "${REAL_KEY}", "WOMBAT_OTHER": "1"}
	s.Servers(object{"mock": server})
	s.Env = append(s.Env, "REAL_KEY=sk-very-secret", "WOMBAT_EXTRA=1", "wombat_lower=1")
	c := s.Serve("serve")
	wantNoText(t, strings.ToUpper(c.Call("mock__env", nil).WantOK(t, "API_KEY=sk-very-secret").Text()), "WOMBAT_")
	c.Call("mock__reject", object{"text": "bad key $API_KEY"}).WantFailure(t, "bad key ${REAL_KEY}")
	c.Call("mock__print", object{"text": "using $API_KEY \x1b[2J"}).WantOK(t)
	must(t, c.Close())
	wantText(t, c.Stderr.String(), `[mock] using ${REAL_KEY} \x1b[2J`)
}

func TestScriptGetsItsRepliesInOrder(t *testing.T) {
	t.Parallel()
	s := newMocked(t, "-delay", "100ms")
	c := s.Start("serve")
	c.Send("initialize", object{"protocolVersion": legacyEra})
	var want []string
	for i := range 20 {
		want = append(want, fmt.Sprintf("step-%d;", i))
		c.Begin("mock__echo", object{"text": want[i]})
	}
	must(t, c.Close())
	wantText(t, c.Unread(), want...)
	if received := s.Received(); !slices.IsSortedFunc(want, func(a, b string) int { return strings.Index(received, a) - strings.Index(received, b) }) {
		t.Errorf("the calls were reordered:\n%s", received)
	}
}

func TestToolListFollowsTheManifest(t *testing.T) {
	t.Parallel()
	s := newMocked(t)
	s.Grants("tool/mock/echo --x-")
	c := s.Serve("serve")
	wantList(t, c.Tools(), "mock__echo")
	s.Grants("tool/mock/echo --x-", "tool/mock/env --x-")
	c.Call("mock__echo", nil).WantFailure(t, "wombat accept")
	wantList(t, c.Tools(), "mock__echo")
	s.Run("accept", "--yes")
	c.Expect("notifications/tools/list_changed")
	wantList(t, c.Tools(), "mock__echo", "mock__env")
}

func TestInstructionsOutliveASlowStart(t *testing.T) {
	t.Parallel()
	s := newMocked(t)
	first := s.Serve("serve")
	first.Tools()
	must(t, first.Close())
	const memo = "instructions/mock.json"
	written, err := os.ReadFile(filepath.Join(s.Dirs.State, memo))
	must(t, err)
	sample, err := os.ReadFile(testkit.Root("testdata", "formats", "instructions-v1.json"))
	must(t, err)
	wantList(t, []string{string(written)}, string(sample))

	s.Servers(object{"mock": mockServer(t, "-delay", "1h")})
	wantText(t, s.Start("serve").Request("initialize", object{"protocolVersion": legacyEra}).Line, "mock__*", "Mock instructions.")
}
