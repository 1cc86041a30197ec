package store

import (
	"fmt"
	"time"

	"github.com/wombat/wombat/testdata/testkit"
)

// link makes a policy, and a link for it that lasts an hour.
func (f *fixture) link(places int64) Link {
	f.ok(f.store.SavePolicy(f.Context(), lead, Policy{ID: "dev", Name: "dev"}))
	id, secret, err := f.store.AddLink(f.Context(), lead, Link{PolicyID: "dev", Places: places, Expires: f.now.Add(time.Hour)})
	f.ok(err)
	return testkit.Must(f.store.Link(f.Context(), id, secret))
}

func newcomer(i int) Agent {
	return Agent{ID: fmt.Sprint("m", i), Name: "ann@laptop", Subject: fmt.Sprint("key ", i)}
}

func testEnrolment(f *fixture) {
	ctx, link := f.Context(), f.link(3)
	f.equal(f.race(func(s *Store, i int) bool { return errorOf(s.Enroll(ctx, link, newcomer(i), "secret")) == nil }), 3)
	f.is(errorOf(f.store.Enroll(ctx, link, newcomer(9), "secret")), ErrFull)

	f.ok(f.store.CancelLink(ctx, lead, link.ID))
	f.is(errorOf(f.store.Enroll(ctx, link, newcomer(9), "secret")), ErrExpired)
	for _, c := range []struct {
		after time.Duration
		links int
	}{{30 * 24 * time.Hour, 1}, {time.Second, 0}} {
		f.now = f.now.Add(c.after)
		f.ok(f.store.Sweep(ctx))
		links := testkit.Must(f.store.Links(ctx, FirstTeam))
		f.equal(len(links), c.links)
		for _, link := range links {
			f.equal(len(link.Waiting), 3)
		}
	}
}

func testAsks(f *fixture) {
	ctx, expires := f.Context(), f.now.Add(time.Minute)
	f.ok(f.store.Register(ctx, lead, []Agent{newcomer(0)}))
	ask := Ask{ID: "ask", AgentID: "m0", Agent: "ann@laptop", Document: "{}"}
	f.equal(f.race(func(s *Store, _ int) bool { return testkit.Must(s.AddAsk(ctx, ask, expires)) }), 1)
	f.equal(testkit.Must(f.store.WaitingAsks(ctx, FirstTeam, 2))[0], ask)
	f.equal(testkit.Must(f.store.WaitingAsk(ctx, FirstTeam, "ask")), ask)
	f.equal(f.race(func(s *Store, _ int) bool { return s.AnswerAsk(ctx, lead, "ask", "signed", Event{}) == nil }), 1)
	f.equal(testkit.Must(f.store.AnswerTo(ctx, "m0", "ask")), "signed")
	f.ok(f.store.WithdrawAsk(ctx, "m0", "ask"))
	_, err := f.store.AnswerTo(ctx, "m0", "ask")
	f.is(err, ErrNotFound)
}

func testRoles(f *fixture) {
	ctx, key := f.Context(), Passkey{ID: "key", PersonID: "ann", Person: "Ann"}
	f.ok(f.store.Join(ctx, testkit.Must(f.store.Invite(ctx, Invitation{TeamID: FirstTeam}, time.Hour)), key))
	f.ok(f.store.AddRoot(ctx, lead, Root{DID: "root", PasskeyID: "key"}))
	f.ok(f.store.SetRole(ctx, lead, "ann", Approver))
	f.equal(testkit.Must(f.store.Passkey(ctx, "key")).Role, Approver)
	f.equal(len(testkit.Must(f.store.Roots(ctx, FirstTeam))), 0)
}
