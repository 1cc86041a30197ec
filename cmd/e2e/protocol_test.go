package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// acrossEras runs a test for a client and a server of each era.
func acrossEras(t *testing.T, test func(t *testing.T, client, server string)) {
	t.Parallel()
	for _, client := range []string{legacyEra, modernEra} {
		for _, server := range []string{legacyEra, modernEra} {
			t.Run(client+" to "+server, func(t *testing.T) {
				t.Parallel()
				test(t, client, server)
			})
		}
	}
}

func TestEveryPairOfRevisionsKeepsUnknownFields(t *testing.T) {
	t.Parallel()
	revisions := []string{"2024-11-05", "2025-03-26", "2025-06-18", legacyEra, modernEra}
	const result = `"content":[{"type":"hologram","big":9007199254740993,"half":"\ud83d"}],"future":{"a":1.50}`
	for _, client := range revisions {
		s, servers := newScratch(t), object{}
		for _, server := range revisions {
			servers[server] = mockServer(t, "-version", server)
		}
		s.Servers(servers)
		s.Grants("tool/** --x-")
		c := s.Start("serve").Open(client, "e2e", object{})
		list := c.Request("tools/list", nil).Line
		for _, server := range revisions {
			wantText(t, list, `"name":"`+server+`__reject"`, `"x-future":{"kept":true}`, `"[exec] Does what`)
			sent := c.Request("tools/call", object{"name": server + "__echo", "future": 1, "_meta": object{"traceparent": "00-1"}}).WantOK(t, `"future":1`, "traceparent").Text()
			reply := c.Call(server+"__raw", object{"text": `{"jsonrpc":"2.0","id":$ID,"result":{` + result + "}}\n"}).Line
			wantText(t, reply, result)
			if strings.Contains(sent, "protocolVersion") != (server == modernEra) || strings.Contains(reply, "resultType") != (client == modernEra) {
				t.Errorf("%s to %s: the server got %s and the client %s", client, server, sent, reply)
			}
		}
		must(t, c.Close())
	}
}

func TestServerAsksTheClient(t *testing.T) {
	acrossEras(t, func(t *testing.T, client, server string) {
		s := newMocked(t, "-version", server)
		c := s.Start("serve").Open(client, "e2e", object{"elicitation": object{}})
		args := object{"method": "elicitation/create", "params": object{"message": "Name?"}}
		c.converse("mock__ask", args, "elicitation/create", object{"action": "accept", "content": object{"name": "Ada"}}).WantOK(t, "Ada")
		must(t, c.Close())
		// Each round of input is decided again.
		if rounds := len(s.Decisions()); rounds != len(s.Audit("status")) || rounds == 1 != (client == legacyEra && server == legacyEra) {
			t.Errorf("got %q and %d outcomes", s.Decisions(), len(s.Audit("status")))
		}
	})
}

func TestServerCannotAskWhatTheClientDoesNotOffer(t *testing.T) {
	t.Parallel()
	for _, pair := range [][2]string{{legacyEra, legacyEra}, {legacyEra, modernEra}, {modernEra, legacyEra}} {
		c := newMocked(t, "-version", pair[1]).Start("serve").Open(pair[0], "e2e", object{})
		wantText(t, c.Call("mock__ask", object{"method": "sampling/createMessage"}).Text(), "does not offer")
	}
}

func TestParkedCallIsBoundAndDecidedAgain(t *testing.T) {
	t.Parallel()
	s := newMocked(t)
	c := s.Start("serve", "--live-reload").Open(modernEra, "e2e", object{"elicitation": object{}})
	args, answer := object{"method": "elicitation/create"}, object{"action": "accept", "content": object{"word": "go-ahead"}}
	round := c.Call("mock__ask", args)
	c.Request("tools/call", retryOf(round, "mock__ask", object{"method": "other"}, answer)).WantFailure(t, "other arguments")
	s.Grants("tool/mock/echo --x-")
	c.Request("tools/call", retryOf(round, "mock__ask", args, answer)).WantFailure(t, "denied")
	c.Request("tools/call", retryOf(round, "mock__ask", args, answer)).WantFailure(t, "expired or was used")
	c.Call("mock__echo", nil).WantOK(t)
	wantText(t, s.Received(), "notifications/cancelled")
	s.wantNotReceived("go-ahead")
}

func TestRootsNeverWidenAServer(t *testing.T) {
	acrossEras(t, func(t *testing.T, client, server string) {
		s := newScratch(t)
		s.Files(map[string]string{"given/inner/file": "", "other/file": ""})
		given := filepath.Join(s.Project, "given")
		must(t, os.Symlink(filepath.Join(s.Project, "other"), filepath.Join(given, "link")))
		s.Servers(object{"mock": mockServer(t, "-version", server, given)})
		s.Grants("tool/mock --x-")
		c := s.Start("serve").Open(client, "e2e", object{"roots": object{}})
		var roots []object
		for _, path := range []string{"", "/other", "/given/inner", "/given/link", "/given/../other"} {
			roots = append(roots, object{"uri": "file://" + s.Project + path})
		}
		got := c.converse("mock__ask", object{"method": "roots/list"}, "roots/list", object{"roots": roots}).Text()
		wantList(t, []string{got}, fmt.Sprintf(`{"roots":[{"uri":"file://%s"},{"uri":"file://%[1]s/inner"}]}`, given))
	})
}

func TestProgressLoggingAndCancellation(t *testing.T) {
	acrossEras(t, func(t *testing.T, client, server string) {
		s := newMocked(t, "-version", server)
		c := s.Start("serve").Open(client, "e2e", object{})
		c.Request("tools/call", object{"name": "mock__progress", "_meta": object{"progressToken": 5}}).WantOK(t)
		wantText(t, c.Expect("notifications/progress").Line, `"progressToken":5`)

		log := object{"name": "mock__log"}
		if client == legacyEra {
			c.Request("logging/setLevel", object{"level": "warning"}).WantOK(t)
		} else {
			c.Request("tools/call", log).WantOK(t)
			log["_meta"] = object{"io.modelcontextprotocol/logLevel": "warning"}
		}
		c.Request("tools/call", log).WantOK(t)
		wantText(t, c.Expect("notifications/message").Line, "loud")
		wantText(t, s.Received(), map[string]string{legacyEra: "logging/setLevel", modernEra: "logLevel"}[server])

		c.Notify("notifications/cancelled", object{"requestId": c.Begin("mock__hang", nil), "reason": "bored"})
		c.Call("mock__echo", nil).WantOK(t)
		wantText(t, s.Received(), "bored")
		must(t, c.Close())
		wantText(t, fmt.Sprint(s.Audit("status")), "status:cancelled")
		if c.Unread() != "" {
			t.Errorf("the client also got:\n%s", c.Unread())
		}
	})
}

func TestResourcesAndPromptsAreDecided(t *testing.T) {
	acrossEras(t, func(t *testing.T, client, server string) {
		s := newScratch(t)
		s.Servers(object{
			"a":      mockServer(t, "-version", server, "-scheme", "a"),
			"b":      mockServer(t, "-version", server, "-scheme", "b"),
			"c":      mockServer(t, "-version", server, "-scheme", "c"),
			"a-shut": mockServer(t, "-version", server, "-scheme", "b"),
			"d":      mockServer(t, "-version", server, "-scheme", "b"),
		})
		s.Grants("tool/a r---", "tool/a/prompts/secret ----", "tool/b/resources r---", "tool/d/resources r---")
		c := s.Start("serve").Open(client, "e2e", object{})

		wantText(t, c.Request("resources/read", object{"uri": "b://items/7"}).Line, "from b")
		c.Request("resources/read", object{"uri": "c://one"}).WantFailure(t, "denied")
		wantText(t, c.Request("prompts/get", object{"name": "a__open"}).Line, `\"name\":\"open\"`)
		c.Request("prompts/get", object{"name": "a__secret"}).WantFailure(t, "denied")
		wantList(t, s.Decisions(), "allow b__resources/read", "deny c__resources/read", "allow a__prompts/get", "deny a__prompts/get")

		wantList(t, c.Request("resources/list", nil).Each("resources", "uri"), "a://one", "b://one")
		wantList(t, c.Request("resources/templates/list", nil).Each("resourceTemplates", "uriTemplate"), "a://items/{id}", "b://items/{id}")
		wantList(t, c.Request("prompts/list", nil).Each("prompts", "name"), "a__open")
		for _, uri := range []string{"a://missing", "nobody://has-it"} {
			wantText(t, c.Request("resources/read", object{"uri": uri}).Line, map[string]string{legacyEra: "-32002", modernEra: "-32602"}[client])
		}
		complete := func(ref object) string { return c.Request("completion/complete", object{"ref": ref}).Line }
		wantText(t, complete(object{"type": "ref/prompt", "name": "a__open"}), "completed")
		wantText(t, complete(object{"type": "ref/resource", "uri": "b://items/{id}"}), "completed")
		wantText(t, complete(object{"type": "ref/prompt", "name": "a__secret"}), `"values":[]`)
		wantText(t, complete(object{"type": "ref/resource", "uri": "c://items/{id}"}), `"values":[]`)
	})
}

func TestSubscriptionsAreDecidedAndSurviveARestart(t *testing.T) {
	acrossEras(t, func(t *testing.T, client, server string) {
		s := newMocked(t)
		s.Servers(object{"mock": mockServer(t, "-version", server, "-record", s.record), "shut": mockServer(t, "-scheme", "shut")})
		c := s.Start("serve").Open(client, "e2e", object{})
		if client == legacyEra {
			c.Request("resources/subscribe", object{"uri": "mock://one"}).WantOK(t)
			c.Request("resources/subscribe", object{"uri": "shut://one"}).WantFailure(t, "denied")
		} else {
			c.Send("subscriptions/listen", object{"notifications": object{"toolsListChanged": true, "resourceSubscriptions": []string{"mock://one", "shut://one"}}})
			wantText(t, c.Expect("notifications/subscriptions/acknowledged").Line, `"resourceSubscriptions":["mock://one"]`)
		}
		wantList(t, s.Decisions(), "allow mock__resources/read", "deny shut__resources/read")

		c.Call("mock__die", nil).WantFailure(t)
		eventually(t, "the new process is subscribed", func() bool { return strings.Count(s.Received(), `"mock://one"`) == 2 })
		c.Call("mock__update", object{"uri": "mock://unwatched"}).WantOK(t)
		c.Call("mock__update", object{"uri": "mock://one"}).WantOK(t)
		update := c.Expect("notifications/resources/updated").Line
		if !strings.Contains(update, "mock://one") || strings.Contains(update, `subscriptionId":2`) != (client == modernEra) {
			t.Errorf("got %s", update)
		}
		c.Call("mock__change", object{"text": "Does what its name says."}).WantOK(t)
		c.Expect("notifications/tools/list_changed")
	})
}

func TestTasksFollowFromAnAllowedCall(t *testing.T) {
	t.Parallel()
	for _, era := range []string{legacyEra, modernEra} {
		s := newMocked(t, "-version", era)
		c := s.Start("serve", "--live-reload").Open(era, "e2e", object{})
		wantText(t, c.Request("tools/call", object{"name": "mock__task", "task": object{}}).Line, "task-1")
		wantText(t, c.Request("tasks/get", object{"taskId": "task-1"}).Line, "completed")
		if era == legacyEra {
			wantList(t, c.Request("tasks/list", nil).Each("tasks", "taskId"), "task-1")
		}
		s.Grants("tool/mock/echo --x-")
		c.Request("tasks/get", object{"taskId": "task-1"}).WantFailure(t, "denied")
		c.Request("tasks/cancel", object{"taskId": "task-1"}).WantOK(t)
	}
}

func TestAskedCallWaitsAlone(t *testing.T) {
	t.Parallel()
	s := newMocked(t)
	s.Grants("tool/mock --x-", "tool/mock/env ---- --x-")
	c := s.Serve("serve")
	waiting := func() bool { return strings.Contains(s.Run("pending", "--json"), "mock__env") }
	id := c.Begin("mock__env", nil)
	eventually(t, "the call waits", waiting)
	c.Call("mock__echo", nil).WantOK(t)
	c.Notify("notifications/cancelled", object{"requestId": id})
	eventually(t, "the call has left the queue", func() bool { return !waiting() })
	c.Begin("mock__env", nil)
	eventually(t, "the next call waits", waiting)
	must(t, c.Close())
	wantList(t, s.Decisions(), "allow mock__echo", "deny mock__env", "deny mock__env")
	s.wantNotReceived(`"env"`)
}

func TestApprovalByElicitation(t *testing.T) {
	t.Parallel()
	choose := func(choice string) object {
		return object{"action": "accept", "content": object{"decision": choice, "reason": "not today"}}
	}
	for _, era := range []string{legacyEra, modernEra} {
		s := newMocked(t)
		s.Grants("tool/mock ---- --x-")
		c := s.Start("serve").Open(era, "e2e", object{"elicitation": object{}})
		c.converse("mock__echo", nil, "elicitation/create", choose("deny")).WantFailure(t, "not today")
		c.converse("mock__echo", nil, "elicitation/create", object{"action": "decline"}).WantFailure(t, "refused")
		c.converse("mock__echo", nil, "elicitation/create", choose("approve once")).WantOK(t)
		c.converse("mock__echo", nil, "elicitation/create", choose("approve for this run")).WantOK(t)
		c.Call("mock__echo", nil).WantOK(t, "echo")
		must(t, c.Close())
		wantNoText(t, s.Run("grants"), "mock")

		// A client that accepts every form unseen approves nothing.
		s.Config(object{"approval_timeout": "2s", "mcp_servers": object{"mock": mockServer(t)}})
		c = s.Start("serve").Open(era, "e2e", object{"elicitation": object{}})
		c.converse("mock__echo", nil, "elicitation/create", object{"action": "accept", "content": object{}}).WantFailure(t, "nobody answered")
	}
}

// A modern client's dialog cannot be withdrawn, so what the person picks there must still count.
func TestADenialInAnOpenDialogBeatsAnApprovalElsewhere(t *testing.T) {
	t.Parallel()
	s := newMocked(t)
	s.Grants("tool/mock ---- --x-")
	c := s.Start("serve").Open(modernEra, "e2e", object{"elicitation": object{}})
	for _, action := range []string{"decline", "cancel"} {
		round := c.Call("mock__echo", nil)
		id, _, _ := strings.Cut(strings.Fields(s.Run("pending"))[1], ",")
		s.Run("approve", id)
		reply := c.Request("tools/call", retryOf(round, "mock__echo", nil, object{"action": action}))
		if action == "decline" {
			reply.WantFailure(t, "a person refused it")
		} else {
			reply.WantOK(t, "echo")
		}
	}
	wantList(t, s.Decisions(), "deny mock__echo", "allow mock__echo")
}

func TestApprovalCoversTheRoundsOfOneCall(t *testing.T) {
	t.Parallel()
	s := newMocked(t, "-version", modernEra)
	s.Grants("tool/mock ---- --x-")
	c := s.Start("serve").Open(modernEra, "e2e", object{"elicitation": object{}, "sampling": object{}})
	args := object{"method": "sampling/createMessage"}
	round := c.converse("mock__ask", args, "elicitation/create", object{"action": "accept", "content": object{"decision": "approve once"}})
	retry := retryOf(round, "mock__ask", args, object{"model": "sampled"})
	c.Request("tools/call", retry).WantOK(t, "sampled")
	wantText(t, c.Request("tools/call", retry).Line, "Wombat: use the tool")
}
