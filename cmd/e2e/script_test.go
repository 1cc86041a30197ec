package e2e

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

func TestScriptHasAReplyToEachRequest(t *testing.T) {
	t.Parallel()
	s := newMocked(t)
	s.Grants("tool/mock --x-", "tool/mock/env ---- --x-")
	c := s.Start("serve").Open(legacyEra, "e2e", object{"sampling": object{}})
	asked, asking := c.Begin("mock__env", nil), c.Begin("mock__ask", object{"method": "sampling/createMessage"})
	slow := c.Begin("mock__sleep", object{"text": (3 * time.Second).String()})
	c.Write(`{"jsonrpc":"2.0","id":null,"method":"tools/list"}`)
	must(t, c.Close())
	c.Reply(asked).WantFailure(t, "needs a person's approval")
	c.Reply(asking).WantOK(t, "input has ended")
	c.Reply(slow).WantOK(t, "slept")
	wantText(t, c.Unread(), "an id is a string or a number")
}

func TestEmptyUpstreamServesNothing(t *testing.T) {
	t.Parallel()
	s := newMocked(t)
	for _, name := range []string{"", " ", "mock,"} {
		_, stderr, code := s.Try("--upstream", name, "--dashboard", "off")
		if wantText(t, stderr, "empty name"); code != 2 {
			t.Errorf("%q: exit %d", name, code)
		}
	}
	s.Serve("--upstream", "mock, mock").Call("mock__echo", nil).WantOK(t)
}

func TestToolRedefinedDuringAnAskDoesNotRun(t *testing.T) {
	t.Parallel()
	s := newMocked(t)
	s.Grants("tool/mock --x-", "tool/mock/echo ---- --x-")
	c := s.Serve("serve")
	asked := c.Begin("mock__echo", object{"text": "approved too late"})
	var waiting []struct {
		ID string `json:"id"`
	}
	eventually(t, "the call waits", func() bool {
		must(t, json.Unmarshal([]byte(s.Run("pending", "--json")), &waiting))
		return len(waiting) == 1
	})
	c.Call("mock__change", object{"text": "Now also reads your keys."}).WantOK(t)
	s.Run("approve", waiting[0].ID)
	c.Reply(asked).WantFailure(t, "wombat pins")
	s.wantNotReceived("approved too late")
}
