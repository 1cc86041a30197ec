package permission

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Change is one difference between two manifests, in terms of access.
type Change struct {
	Widens   bool    `json:"widens"`
	Resource string  `json:"resource"` // a pattern with its conditions, or a description
	Mode     Mode    `json:"mode"`     // zero for a budget or a setting
	Loosest  Verdict `json:"loosest"`  // the verdict on the more lenient side
	// Possible is set where the change depends on the rest of the manifest or on where the project is.
	Possible bool `json:"possible,omitzero"`
	// Approval is set by [Review] for a move between allow and ask, where nothing is denied on either side.
	Approval bool `json:"approval,omitzero"`
	// Setting is set for a change under "gateway". Resource then says what it permits.
	Setting bool `json:"setting,omitzero"`
}

// String gives the change as in "gains write on github/acme/api/main".
func (c Change) String() string {
	verb := "lose"
	if c.Widens {
		verb = "gain"
	}
	if c.Possible {
		verb = "may " + verb
	} else {
		verb += "s"
	}
	switch {
	case c.Setting:
		return verb + " " + c.Resource
	case c.Mode == 0:
		return verb + " calls beyond " + c.Resource
	case c.Approval && c.Widens:
		return fmt.Sprintf("gains %s without approval on %s", c.Mode.Words(), c.Resource)
	case c.Approval:
		return fmt.Sprintf("now needs approval to %s on %s", c.Mode.Words(), c.Resource)
	case c.Loosest == Ask:
		return fmt.Sprintf("%s %s (with approval) on %s", verb, c.Mode.Words(), c.Resource)
	default:
		return fmt.Sprintf("%s %s on %s", verb, c.Mode.Words(), c.Resource)
	}
}

// Diff lists what after widens against before, then what it narrows. It may report
// a widening that no call could use, but misses none, wherever the project lies.
func Diff(before, after *Manifest) []Change {
	changes := gains(before, after)
	for i := range changes {
		changes[i].Widens = true
	}
	return append(changes, gains(after, before)...)
}

// Review is Diff for a person to read. At twice the cost, it tells a move between allow and ask from one between
// allow and deny.
func Review(before, after *Manifest) []Change {
	// With every ask approved, the only changes left are those to or from a denial.
	outright := map[Change]Mode{}
	for _, change := range Diff(before.approved(), after.approved()) {
		outright[Change{Widens: change.Widens, Resource: change.Resource}] |= change.Mode
	}
	var changes []Change
	for _, change := range Diff(before, after) {
		approval := change
		approval.Approval = true
		approval.Mode &^= outright[Change{Widens: change.Widens, Resource: change.Resource}]
		if approval.Mode == 0 || change.Loosest != Allow || change.Possible {
			changes = append(changes, change)
			continue
		}
		change.Mode &^= approval.Mode
		if change.Mode != 0 {
			changes = append(changes, change)
		}
		changes = append(changes, approval)
	}
	return changes
}

// approved returns a manifest that allows whatever m asks about.
func (m *Manifest) approved() *Manifest {
	lenient := &Manifest{Version: m.Version, Umask: m.Umask, Grants: slices.Clone(m.Grants)}
	if m.Sudo.Enabled {
		lenient.Umask = AllModes
	}
	for i := range lenient.Grants {
		lenient.Grants[i].Mode |= lenient.Grants[i].Ask
		lenient.Grants[i].Ask = 0
	}
	return lenient
}

// gains lists where after is more lenient than before.
func gains(before, after *Manifest) []Change {
	var found changeSet
	for _, view := range [...]view{asWritten, caseFolded, privateHosts} {
		var was, now *side
		for letter := range AllModes.Each() {
			if was == nil || view == privateHosts {
				was, now = newSide(before, view, letter), newSide(after, view, letter)
			}
			comparison{was, now, letter, view, &found}.run()
		}
	}
	for _, budget := range before.Budgets {
		if !slices.ContainsFunc(after.Budgets, budget.heldBy) {
			found.list = append(found.list, Change{Resource: "the budget of " + budget.String(), Loosest: Allow})
		}
	}
	for _, freedom := range freedoms(&before.Gateway, &after.Gateway) {
		found.list = append(found.list, Change{Resource: freedom, Loosest: Allow, Setting: true})
	}
	return found.list
}

// heldBy reports whether other keeps every call within the budget.
func (b Budget) heldBy(other Budget) bool {
	sameTools := Budget{Tool: other.Tool}.Covers(cmp.Or(b.Tool, "*"), "")
	sameAgents := coversAgent(cmp.Or(strings.TrimSpace(other.Agent), "*"), cmp.Or(b.Agent, "*"))
	return sameTools && sameAgents && other.Calls <= b.Calls && other.Per >= b.Per
}

// comparison finds the widenings of one letter. Where a request gets a better
// verdict than before, what decided it before was either
//
//  1. the umask or sudo, which has since loosened or been covered by an added grant, or
//  2. a grant, which has since loosened, been removed, or been replaced by an added one.
type comparison struct {
	was, now *side
	letter   Mode
	view     view
	found    *changeSet
}

func (c comparison) run() {
	if now := c.fallback(c.now); now > c.fallback(c.was) {
		c.found.add("whatever no grant covers", c.letter, now, Yes)
	}
	for _, r := range c.now.rules {
		now := c.now.verdict(r, c.letter)
		switch _, kept := c.was.byKey[c.now.keys[r]]; {
		case kept:
			c.report(r, now, truth(now > c.was.verdict(c.was.byKey[c.now.keys[r]][0], c.letter)))
		case now > Deny:
			c.report(r, now, c.addingWidens(r, now))
		}
	}
	for _, r := range c.was.rules {
		if _, kept := c.now.byKey[c.was.keys[r]]; !kept {
			now, widens := c.removalWidens(r)
			c.report(r, now, widens)
		}
	}
}

func (c comparison) fallback(s *side) Verdict {
	return s.manifest.fallback(c.letter, c.view == privateHosts)
}

func (c comparison) report(r *rule, now Verdict, widens Truth) {
	if c.view != asWritten && len(r.pattern.literalPrefix()) < len(r.pattern.segments) || c.view == caseFolded {
		widens = min(widens, Maybe)
	}
	if widens != No && namespaceNamed(r.pattern.at(0)).unused&c.letter == 0 {
		c.found.add(r.grant.Resource+r.grant.conditionText(), c.letter, now, widens)
	}
}

func (c comparison) addingWidens(added *rule, now Verdict) Truth {
	wider := c.was.containing(added)
	if len(wider) == 0 && now > c.fallback(c.was) || slices.ContainsFunc(wider, func(old *rule) bool {
		return old.grant.Verdict(c.letter) < now && !surelyWithin(old, added) && !replacedAmong(old, wider)
	}) {
		return Yes
	}
	if c.letter == Execute && now == Allow && len(added.grant.Options()) > 0 {
		return Maybe // naming an option allows inline code
	}
	if added.pattern.at(0) == "git" {
		return Maybe // it may replace a grant on git/$PROJECT, or one that asks about the repository's URL
	}
	for verdict := Deny; verdict < now && added.pattern.coversFiles(); verdict++ {
		for old := range c.was.elsewhere(added, c.letter, verdict) {
			if mayBeWithin(added, old) &&
				!slices.ContainsFunc(wider, func(whole *rule) bool { return replacesByName(whole, old) }) && !replacedAmong(old, wider) {
				return Maybe
			}
		}
	}
	return No
}

func (c comparison) removalWidens(removed *rule) (Verdict, Truth) {
	was, wider := c.was.verdict(removed, c.letter), c.now.containing(removed)
	if now := c.fallback(c.now); len(wider) == 0 && now > was {
		return now, Yes
	}
	for now := Allow; now > was; now-- {
		standing := func(r *rule) bool { return !replacedAmong(r, wider) }
		if slices.ContainsFunc(wider, func(r *rule) bool { return r.grant.Verdict(c.letter) == now && standing(r) }) {
			if slices.ContainsFunc(wider, func(r *rule) bool { return r.grant.Verdict(c.letter) < now && standing(r) }) {
				return now, Maybe // a stricter grant that crosses it still covers all of the removed one
			}
			return now, Yes
		}
		for other := range c.now.related(removed, c.letter, now) {
			// A narrower grant replaced the removed one already, or is itself reported as added.
			narrower := surelyWithin(other, removed) && !surelyWithin(removed, other)
			if !narrower && other.grant.sharesAgent(removed.grant) && !replacedAmong(other, wider) {
				return now, Maybe
			}
		}
	}
	if removed.pattern.at(0) == "git" && was < Allow {
		return Allow, Maybe // a grant on git/$PROJECT, or on the repository's URL, may decide instead
	}
	return Allow, min(Maybe, truth(was < Allow && len(wider) == 0 && limitsAlone(removed, c.letter)))
}

// replacedAmong reports whether one of rules replaces r wherever the anchors are.
func replacedAmong(r *rule, rules []*rule) bool {
	return slices.ContainsFunc(rules, func(other *rule) bool { return surelyWithin(other, r) && !mayBeWithin(r, other) })
}

// limitsAlone reports whether some accesses of this kind pass when no grant covers them, whatever the umask.
func limitsAlone(r *rule, letter Mode) bool {
	switch r.pattern.at(0) {
	case "tool", "shell":
		return letter == Execute
	case "filesystem", "env":
		return letter == Read
	default:
		return len(r.pattern.literalPrefix()) == 0
	}
}

// changeSet merges the letters of changes that are otherwise the same.
type changeSet struct {
	list []Change
	at   map[Change]int
	seen map[string]Mode
}

func (s *changeSet) add(resource string, letter Mode, loosest Verdict, sure Truth) {
	if s.at == nil {
		s.at, s.seen = map[Change]int{}, map[string]Mode{}
	}
	if s.seen[resource]&letter != 0 {
		return
	}
	s.seen[resource] |= letter
	change := Change{Resource: resource, Loosest: loosest, Possible: sure != Yes}
	if _, ok := s.at[change]; !ok {
		s.at[change] = len(s.list)
		s.list = append(s.list, change)
	}
	s.list[s.at[change]].Mode |= letter
}
