package e2e

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// TestSDKClient has an independent client of each era hold a session with a server of each era.
func TestSDKClient(t *testing.T) {
	acrossEras(t, func(t *testing.T, client, server string) {
		s := newMocked(t, "-version", server)
		s.Grants("tool/mock r-x-", "tool/mock/ask ---- --x-")
		var updated atomic.Bool
		sdk := mcp.NewClient(&mcp.Implementation{Name: "sdk", Version: "1"}, &mcp.ClientOptions{
			ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				if strings.HasPrefix(r.Params.Message, "Wombat") {
					return &mcp.ElicitResult{Action: "accept", Content: object{"decision": "approve once"}}, nil
				}
				return &mcp.ElicitResult{Action: "accept", Content: object{"name": "Ada"}}, nil
			},
			ResourceUpdatedHandler: func(_ context.Context, r *mcp.ResourceUpdatedNotificationRequest) {
				updated.Store(r.Params.URI == "mock://one")
			},
		})
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		session, err := sdk.Connect(ctx, &mcp.CommandTransport{Command: s.Command("serve", "--dashboard", "off")}, &mcp.ClientSessionOptions{ProtocolVersion: client})
		must(t, err)
		defer session.Close()
		wantList(t, []string{session.InitializeResult().ProtocolVersion}, client)

		question := object{"message": "Name?", "requestedSchema": object{"type": "object", "properties": object{"name": object{"type": "string"}}}}
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "mock__ask", Arguments: object{"method": "elicitation/create", "params": question}})
		must(t, err)
		wantText(t, result.Content[0].(*mcp.TextContent).Text, "Ada")

		must(t, session.Subscribe(ctx, &mcp.SubscribeParams{URI: "mock://one"}))
		eventually(t, "an update arrives", func() bool {
			_, err = session.CallTool(ctx, &mcp.CallToolParams{Name: "mock__update", Arguments: object{"uri": "mock://one"}})
			must(t, err)
			return updated.Load()
		})
	})
}

func TestAskEndsBeforeTheClientGivesUp(t *testing.T) {
	t.Parallel()
	s := newMocked(t)
	s.Config(object{"approval_timeout": "4m", "mcp_servers": object{"mock": mockServer(t)}})
	s.Grants("tool/mock ---- --x-")
	for name, limit := range map[string]time.Duration{"opencode": 55 * time.Second, "a script": 55 * time.Second, "codex-mcp-client": 4 * time.Minute} {
		c := s.Start("serve").Open(legacyEra, name, object{})
		c.Tools()
		c.Begin("mock__echo", nil)
		var waiting []struct {
			Since    time.Time `json:"since"`
			Deadline time.Time `json:"deadline"`
		}
		eventually(t, "the call waits", func() bool {
			must(t, json.Unmarshal([]byte(s.Run("pending", "--json")), &waiting))
			return len(waiting) == 1
		})
		if wait := waiting[0].Deadline.Sub(waiting[0].Since); wait > limit || wait < limit/2 {
			t.Errorf("%s: the ask lasts %v, want %v", name, wait, limit)
		}
		must(t, c.Close())
	}
}

func TestBrowserToolActsOnTheLastPage(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.Servers(object{"playwright": mockServer(t, "-tools", "browser_navigate,browser_click")})
	s.Grants("web/open.example rw--", "web/bank.example r---")
	c := s.Serve("serve")
	c.Call("playwright__browser_navigate", object{"url": "https://open.example/"}).WantOK(t)
	c.Call("playwright__browser_click", object{"target": "e1"}).WantOK(t)
	c.Call("playwright__browser_navigate", object{"url": "https://bank.example/"}).WantOK(t)
	c.Call("playwright__browser_click", object{"target": "e1"}).WantFailure(t, "web/bank.example")
}

func TestNotesAreServedUnderTheManifest(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.Grants("notes/** rw--")
	s.Start("serve").Open(modernEra, "claude-code", object{}).Call("notes__write", object{"title": "Build", "body": "Run make twice."}).WantOK(t)
	c := s.Serve("serve")
	c.Call("notes__search", object{"query": "make"}).WantOK(t, "Build", "claude")
	c.Call("handoff__list", nil).WantFailure(t)
	wantList(t, s.Decisions(), "allow notes__write", "allow notes__search", "deny handoff__list")
}

func TestRoundsAndSubscriptionsAreBounded(t *testing.T) {
	t.Parallel()
	s := newMocked(t, "-version", modernEra)
	c := s.Serve("serve")
	c.Call("mock__raw", object{"text": `{"jsonrpc":"2.0","id":$ID,"result":{"resultType":"input_required","requestState":"again"}}` + "\n"}).WantFailure(t, "after 16 rounds")
	for i := range 1024 {
		c.Request("resources/subscribe", object{"uri": fmt.Sprint("mock://items/", i)}).WantOK(t)
	}
	c.Request("resources/subscribe", object{"uri": "mock://one"}).WantFailure(t, "1024 resources")
	c.Request("resources/unsubscribe", object{"uri": "mock://items/0"}).WantOK(t)
	eventually(t, "there is room again", func() bool { return !c.Request("resources/subscribe", object{"uri": "mock://one"}).Failed() })
}

func TestHandshakeIsTheFirstThingTheClientReads(t *testing.T) {
	t.Parallel()
	s := newMocked(t, "-eager")
	c := s.Start("serve")
	c.Request("initialize", object{"protocolVersion": legacyEra, "capabilities": object{"roots": object{}}}).WantOK(t)
	wantList(t, []string{c.Unread()}, "")
	c.Answer(c.Expect("roots/list"), object{"roots": []object{{"uri": "file:///work"}}})
	c.Notify("notifications/roots/list_changed", nil)
	eventually(t, "the server has the roots", func() bool { return strings.Contains(s.Received(), "file:///work") })
}

func TestCallsInOneWriteAreEachDecided(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.Servers(object{"playwright": mockServer(t, "-tools", "browser_navigate,browser_click")})
	must(t, os.WriteFile(s.Dirs.Manifest(), []byte(`{"version":"0.1","budgets":[{"tool":"playwright__echo","calls":2,"per":"1h"}],"grants":[
		{"resource":"web/open.example","mode":"rw--"},{"resource":"web/bank.example","mode":"r---"},{"resource":"tool/playwright","mode":"--x-"}]}`), 0o600))
	c := s.Serve("serve")
	c.Call("playwright__browser_navigate", object{"url": "https://open.example/"}).WantOK(t)
	var lines []string
	for range 40 { // only a crowd of messages is admitted in groups
		lines = append(lines, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
	for i, call := range []string{`echo"`, `echo"`, `echo"`, `browser_click"`, `browser_navigate","arguments":{"url":"https://bank.example/"}`, `browser_click"`} {
		lines = append(lines, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"playwright__%s}}`, 100+i, call))
	}
	c.Write(strings.Join(lines, "\n"))
	must(t, c.Close())
	wantList(t, s.Decisions()[1:], "allow playwright__echo", "allow playwright__echo", "deny playwright__echo",
		"allow playwright__browser_click", "allow playwright__browser_navigate", "deny playwright__browser_click")
	outcomes := s.Audit("status")
	if len(outcomes) == 0 {
		t.Error("no call has an outcome")
	}
	for _, outcome := range outcomes {
		if i := slices.IndexFunc(s.Audit("decision"), func(d object) bool { return d["seq"] == outcome["decision_seq"] }); !strings.HasPrefix(s.Decisions()[i], "allow") {
			t.Errorf("%v belongs to no allowed call", outcome)
		}
	}
	s.Run("audit", "verify")
}
