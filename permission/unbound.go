package permission

import (
	"iter"
	"slices"
)

// This file compares grants without knowing where ~ and $PROJECT are.

// view is one of the ways in which Decide reads a manifest.
type view int

const (
	asWritten view = iota
	caseFolded
	privateHosts
)

// side is a manifest's rules in one view.
type side struct {
	manifest *Manifest
	rules    []*rule
	index    *node
	keys     map[*rule]string // equal for rules that differ only in their letters
	byKey    map[string][]*rule
	peers    map[answer]*peerGroup
}

func newSide(m *Manifest, v view, letter Mode) *side {
	rules, _ := m.rules() // an invalid manifest allows nothing
	switch v {
	case caseFolded:
		rules = foldRules(slices.DeleteFunc(rules, func(r *rule) bool { return !r.pattern.coversFiles() && !r.pattern.coversURLs() }))
	case privateHosts:
		rules = slices.DeleteFunc(rules, func(r *rule) bool {
			named := r.pattern.literalPrefix()
			return len(named) > 0 && named[0] != "web" || len(named) > 1 && !IsPrivateHost(named[1]) || r.allowsUnnamedHost(letter)
		})
	}
	s := &side{m, rules, newIndex(rules), map[*rule]string{}, map[string][]*rule{}, map[answer]*peerGroup{}}
	for _, r := range rules {
		key := r.pattern.String() + "\x00" + r.grant.conditionText()
		s.keys[r], s.byKey[key] = key, append(s.byKey[key], r)
	}
	return s
}

// verdict is the strictest among r and its repeats.
func (s *side) verdict(r *rule, letter Mode) Verdict {
	verdict := Allow
	for _, repeat := range s.byKey[s.keys[r]] {
		verdict = min(verdict, repeat.grant.Verdict(letter))
	}
	return verdict
}

// containing returns the rules that r is surely within.
func (s *side) containing(r *rule) []*rule {
	rules := s.index.walk(r.pattern.segments, nil, nil)
	if r.pattern.anchor() != "" {
		rules = s.index.walk(r.pattern.anywhere("\x00").segments, rules, nil)
	}
	return slices.DeleteFunc(rules, func(outer *rule) bool { return !surelyWithin(r, outer) })
}

// related yields the rules that give a letter one verdict and could cover something that r covers.
func (s *side) related(r *rule, letter Mode, verdict Verdict) iter.Seq[*rule] {
	return func(yield func(*rule) bool) {
		for other := range s.giving(letter, verdict).index[r.pattern.anchorIndex()].meeting(r.pattern) {
			if !yield(other) {
				return
			}
		}
		s.elsewhere(r, letter, verdict)(yield)
	}
}

// elsewhere yields those of the related rules that start from another anchor than r.
func (s *side) elsewhere(r *rule, letter Mode, verdict Verdict) iter.Seq[*rule] {
	return func(yield func(*rule) bool) {
		for i, rules := range s.giving(letter, verdict).files {
			if anchors[i] != r.pattern.anchor() && r.pattern.coversFiles() &&
				slices.ContainsFunc(rules, func(other *rule) bool { return !yield(other) }) {
				return
			}
		}
	}
}

func (s *side) giving(letter Mode, verdict Verdict) *peerGroup {
	peers := s.peers[answer{letter, verdict}]
	if peers == nil {
		peers = new(peerGroup)
		for _, r := range s.rules {
			if r.grant.Verdict(letter) == verdict {
				peers.add(r)
			}
		}
		s.peers[answer{letter, verdict}] = peers
	}
	return peers
}

type answer struct {
	letter  Mode
	verdict Verdict
}

var anchors = [...]string{"", homeAnchor, projectAnchor}

// peerGroup is the rules that give one answer.
type peerGroup struct {
	index [len(anchors)]node    // by anchor
	files [len(anchors)][]*rule // those that can cover a file, likewise
}

func (g *peerGroup) add(r *rule) {
	i := r.pattern.anchorIndex()
	if g.index[i].add(r); r.pattern.coversFiles() {
		g.files[i] = append(g.files[i], r)
	}
}

func (p pattern) anchorIndex() int { return slices.Index(anchors[:], p.anchor()) }

func (p pattern) coversFiles() bool { return p.meets(pattern{segments: []string{"filesystem"}}) }

func (p pattern) coversURLs() bool { return p.meets(pattern{segments: []string{"web"}}) }

// anywhere returns the pattern with its anchor standing for a directory at any depth.
func (p pattern) anywhere(name ...string) pattern {
	if p.anchor() == "" {
		return p
	}
	return pattern{segments: slices.Concat([]string{"filesystem", anyDepth}, name, p.segments[2:])}
}

// surelyWithin is rule.within wherever the anchors are.
func surelyWithin(inner, outer *rule) bool {
	switch outer.pattern.anchor() {
	case inner.pattern.anchor():
		return inner.within(outer)
	case "":
		return inner.grant.carries(outer.grant) && outer.pattern.contains(inner.pattern.anywhere("\x00"))
	default:
		return false
	}
}

// mayBeWithin is rule.within for some place of the anchors.
func mayBeWithin(inner, outer *rule) bool {
	switch inner.pattern.anchor() {
	case outer.pattern.anchor():
		return inner.within(outer)
	case "":
		return inner.grant.carries(outer.grant) && inner.pattern.at(0) == "filesystem" && inner.pattern.at(1) != "" &&
			!isWild(inner.pattern.at(1)) && outer.pattern.anywhere().contains(inner.pattern)
	default:
		return inner.grant.carries(outer.grant) && outer.pattern.coversFiles()
	}
}

// replacesByName reports whether whole is all of ~ or $PROJECT and named is of the form **/NAME.
// If that directory lies inside a NAME, whole has replaced named there already.
func replacesByName(whole, named *rule) bool {
	segments := named.pattern.segments
	return whole.pattern.anchor() != "" && len(whole.pattern.segments) == 2 && whole.grant.carries(named.grant) &&
		len(segments) == 3 && segments[1] == anyDepth
}
