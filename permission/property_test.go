package permission

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestContainsAgreesWithTheOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		grants := rapid.SliceOfN(genGrant("n"), 12, 12).Draw(t, "grants")
		for _, a := range grants {
			for _, b := range grants {
				inner, _ := parsePattern(a.Resource)
				outer, _ := parsePattern(b.Resource)
				if got, want := outer.contains(inner), slowSubset(split(a.Resource), split(b.Resource)); got != want {
					t.Fatalf("%s contains %s: got %v", b.Resource, a.Resource, got)
				}
			}
		}
	})
}

// checkRequests runs a property on many requests for each generated manifest.
func checkRequests(t *testing.T, property func(*rapid.T, *Manifest, []Request)) {
	rapid.Check(t, func(t *rapid.T) {
		property(t, genManifest("n").Draw(t, "manifest"), rapid.SliceOfN(genRequest("n"), 30, 30).Draw(t, "requests"))
	})
}

func TestDecideAgreesWithTheOracle(t *testing.T) {
	checkRequests(t, func(t *rapid.T, m *Manifest, requests []Request) {
		policy := m.Bind(Env{})
		for _, r := range requests {
			if got, want := policy.Decide(r).Verdict, slowDecide(m, r); got != want {
				t.Fatalf("%s %s under %v: got %v, want %v", r.Resource, r.Mode, m.Grants, got, want)
			}
		}
	})
}

func TestOrderNeverMatters(t *testing.T) {
	checkRequests(t, func(t *rapid.T, m *Manifest, requests []Request) {
		shuffled := *m
		shuffled.Grants = rapid.Permutation(m.Grants).Draw(t, "order")
		for _, r := range requests {
			r.Tree = rapid.Bool().Draw(t, "tree")
			a, b := m.Bind(Env{}).Decide(r), shuffled.Bind(Env{}).Decide(r)
			if a.Verdict != b.Verdict || (a.Grant == nil) != (b.Grant == nil) || a.Grant != nil && a.Grant.String() != b.Grant.String() {
				t.Fatalf("%s: %v by %v, but %v by %v in another order", r.Resource, a.Verdict, a.Grant, b.Verdict, b.Grant)
			}
		}
	})
}

func TestAddingADenialNeverAllowsMore(t *testing.T) {
	checkRequests(t, func(t *rapid.T, m *Manifest, requests []Request) {
		denial := genGrant("n").Draw(t, "denial")
		denial.Mode, denial.Ask = 0, 0
		stricter := *m
		stricter.Grants = append(slices.Clone(m.Grants), denial)
		for _, r := range requests {
			if before, after := m.Bind(Env{}).Decide(r), stricter.Bind(Env{}).Decide(r); after.Verdict > before.Verdict {
				t.Fatalf("%s went from %v to %v", r.Resource, before.Verdict, after.Verdict)
			}
		}
		if slices.ContainsFunc(Diff(m, &stricter), func(c Change) bool { return c.Widens }) {
			t.Fatalf("adding %v is reported as a widening: %v", denial, Diff(m, &stricter))
		}
	})
}

func TestTreeAndBestBoundEverythingBelow(t *testing.T) {
	checkRequests(t, func(t *rapid.T, m *Manifest, requests []Request) {
		policy := m.Bind(Env{})
		for _, r := range requests {
			whole := r
			whole.Resource, whole.Tree = r.Resource.Cut(rapid.IntRange(1, 4).Draw(t, "depth")), true
			one := policy.Decide(r).Verdict
			if tree := policy.Decide(whole).Verdict; tree > one {
				t.Fatalf("all of %s is %v, but %s is %v", whole.Resource, tree, r.Resource, one)
			}
			for letter := range r.Mode.Each() {
				if best := policy.Best(whole.Resource, letter, r.Agent); best < one {
					t.Fatalf("the best in %s is %v, but %s is %v", whole.Resource, best, r.Resource, one)
				}
			}
		}
	})
}

func TestDiffMissesNoWidening(t *testing.T) {
	worlds := map[string]struct{ grants, requests []string }{
		"plain": {[]string{"n"}, []string{"n"}},
		"files": {
			[]string{"filesystem", "filesystem/~", "filesystem/$PROJECT", "filesystem/A", "**"},
			[]string{"filesystem", "filesystem/a", "filesystem/a/b", "filesystem/A"},
		},
		"web": {
			[]string{"web/*", "web/**", "web/localhost", "web/localhost:81", "web/a.com", "web/*.com"},
			[]string{"web/localhost", "web/localhost:81", "web/a.com"},
		},
		"paths": {
			[]string{"web/*/A", "web/localhost", "web/localhost/A", "web/a.com", "web/a.com/A", "web/a.com/a"},
			[]string{"web/localhost", "web/localhost/A", "web/a.com", "web/a.com/A"},
		},
		"commands": {[]string{"shell", "tool", "tool/$MCP", "tool/native"}, []string{"shell", "tool/a", "tool/native"}},
	}
	for name, world := range worlds {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			before := genManifest(world.grants...).Draw(t, "before")
			after := edited(t, before, world.grants)
			var reported Mode
			for _, change := range Diff(before, after) {
				if change.Widens {
					reported |= change.Mode
				}
			}
			env := Env{Home: "/a", Project: rapid.SampledFrom([]string{"/a", "/a/b", "/a/ab/a", "/b", "/b/a"}).Draw(t, "project")}
			was, now := before.Bind(env), after.Bind(env)
			for _, r := range rapid.SliceOfN(genRequest(world.requests...), 60, 60).Draw(t, "requests") {
				varied, namespace := rapid.Bool().Draw(t, "varied"), r.Resource.Namespace()
				r.Port, r.FoldCase = "443", varied && namespace == "filesystem"
				r.LimitOnly = varied && namespace == "tool" && r.Mode == Execute
				if varied && namespace == "shell" && r.Mode == Execute {
					r.Inline = []string{"-f"}
				}
				if r.Mode&reported == 0 && now.Decide(r).Verdict > was.Decide(r).Verdict {
					t.Fatalf("%s on %s widened unreported\nbefore %v\nafter  %v", r.Mode, r.Resource, before.Grants, after.Grants)
				}
			}
		}))
	}
}

// edited makes one or two small edits, since a large one nearly always reports every letter.
func edited(t *rapid.T, m *Manifest, prefixes []string) *Manifest {
	after := *m
	after.Grants = slices.Clone(m.Grants)
	for range rapid.IntRange(1, 2).Draw(t, "edits") {
		switch at, edit := rapid.IntRange(0, max(0, len(after.Grants)-1)).Draw(t, "at"), rapid.IntRange(0, 6).Draw(t, "edit"); {
		case edit < 2 || len(after.Grants) == 0:
			after.Grants = append(after.Grants, genGrant(prefixes...).Draw(t, "added"))
		case edit < 4:
			after.Grants = slices.Delete(after.Grants, at, at+1)
		case edit == 4:
			after.Grants[at].Mode, after.Grants[at].Ask = genMode.Draw(t, "mode"), genMode.Draw(t, "ask")
		case edit == 5:
			after.Grants[at].Resource = genGrant(prefixes...).Draw(t, "moved").Resource
		default:
			after.Umask, after.Sudo.Enabled = genMode.Draw(t, "umask"), rapid.Bool().Draw(t, "sudo")
		}
	}
	return &after
}
