package permission

import (
	"cmp"
	"slices"
	"strings"
)

// Args gives when.args a call's arguments.
type Args interface {
	// Text returns an argument with Yes if it is a string, No if it is absent, and Maybe otherwise.
	Text(name string) (string, Truth)
}

// Request is one access to decide.
type Request struct {
	Resource Resource
	Mode     Mode
	Tree     bool // everything below Resource too, whether or not it exists
	Alias    bool // Resource may be another name for any of its siblings, unless a grant spells it out

	Agent  string                    // see AnyOf; if empty, grants for named agents restrict but allow nothing
	Args   Args                      // nil if the call has none
	Option func(option string) Truth // whether a command has an option, in any spelling; nil if it is no command

	LimitOnly bool     // counts only where a grant covers it
	Inline    []string // spellings of an option that carries code: an ask unless a grant names one
	Port      string   // of a web resource that shows none: "80" or "443"
	FoldCase  bool     // letter case does not count, as on some volumes

	OwnRemote Resource // the repository of a git/ resource, if git/$PROJECT stands for it
}

// Decision is a verdict and its grounds.
type Decision struct {
	Verdict Verdict
	Mode    Mode   // the letters that got this verdict
	Grant   *Grant // nil if none applied, and the umask or sudo decided
	Crossed *Grant // a grant that is no wider than Grant, and would have been more lenient
	Depth   int    // how many segments Grant spells out

	Private bool // refused or asked because no grant names this private host
	Inline  bool // asked because no grant names the option that carries code
}

// match is a rule that covers a request. An uncertain one can tighten a verdict, never loosen it.
type match struct {
	*rule
	certain bool
}

// Decide answers a request:
//
//  1. A grant that is strictly narrower than another, and surely applies, replaces it.
//  2. The strictest of those that remain decides.
//  3. Where no grant surely applies, the umask has a say as well.
//
// Many web servers ignore the case of a path. So a grant that restricts web/host/admin holds for /Admin too.
func (p *Policy) Decide(r Request) Decision {
	decision := p.decide(r)
	if decision.Verdict == Deny || r.Resource.Namespace() != "web" {
		return decision
	}
	r.FoldCase, r.LimitOnly = true, true
	if folded := p.decide(r); folded.Verdict < decision.Verdict {
		return folded
	}
	return decision
}

func (p *Policy) decide(r Request) Decision {
	var room [16]string
	t, segments := p.locate(&r, room[:0])
	var decision Decision
	if r.Resource == (Resource{}) {
		return decision
	}
	var matchRoom [8]match
	covering := t.matches(&r, segments, matchRoom[:0])
	for letter := range r.Mode.Each() {
		d := p.decideLetter(&r, letter, covering, t.private)
		if r.Tree {
			d = t.tighten(&r, segments, letter, d)
		}
		if r.Alias && !slices.ContainsFunc(covering, func(m match) bool {
			return m.certain &&
				slices.Equal(m.pattern.segments, segments)
		}) {
			d = t.tighten(&r, segments[:len(segments)-1], letter, d)
		}
		if decision.Mode == 0 || d.Verdict < decision.Verdict {
			decision = d
		} else if d.Verdict == decision.Verdict && d.Grant == decision.Grant {
			decision.Mode |= letter
		}
	}
	return decision
}

func (p *Policy) decideLetter(r *Request, letter Mode, covering []match, private bool) Decision {
	if private {
		covering = slices.DeleteFunc(slices.Clone(covering), func(m match) bool { return m.allowsUnnamedHost(letter) })
	}
	var strictest, loosest *rule
	covered, namesInline := false, len(r.Inline) == 0
	for _, m := range covering {
		covered = covered || m.certain
		if replaced(m.rule, covering) || !m.certain && m.grant.Verdict(letter) == Allow {
			continue
		}
		if strictest == nil || m.precedes(strictest, letter) {
			strictest = m.rule
		}
		if m.certain && (loosest == nil || loosest.precedes(m.rule, letter)) {
			loosest = m.rule
		}
		namesInline = namesInline ||
			m.certain && slices.ContainsFunc(m.grant.Options(), func(o string) bool { return slices.Contains(r.Inline, o) })
	}
	d := Decision{Verdict: p.manifest.fallback(letter, private), Mode: letter, Private: private}
	if r.LimitOnly {
		d.Verdict = Allow
	}
	if strictest != nil && (covered || strictest.grant.Verdict(letter) <= d.Verdict) {
		d = strictest.decision(letter)
		if loosest != nil && loosest.grant.Verdict(letter) > d.Verdict && !strictest.within(loosest) {
			d.Crossed = loosest.grant
		}
	}
	if d.Verdict == Allow && !namesInline {
		d.Verdict, d.Inline = Ask, true
	}
	return d
}

func replaced(r *rule, covering []match) bool {
	return slices.ContainsFunc(covering, func(m match) bool { return m.certain && m.rule != r && m.narrower(r) })
}

// precedes orders rules so that the grant named in a decision does not depend on their order in the file:
// the stricter first, then the one that spells out more, then by text.
func (r *rule) precedes(other *rule, letter Mode) bool {
	order := cmp.Or(
		cmp.Compare(r.grant.Verdict(letter), other.grant.Verdict(letter)),
		cmp.Compare(len(other.pattern.segments), len(r.pattern.segments)),
		strings.Compare(r.grant.Resource, other.grant.Resource),
	)
	return order < 0 || order == 0 && r.grant.String()+r.grant.Comment < other.grant.String()+other.grant.Comment
}

func (r *rule) decision(letter Mode) Decision {
	d := Decision{Verdict: r.grant.Verdict(letter), Mode: letter, Grant: r.grant}
	for _, segment := range r.pattern.segments {
		if segment != anyDepth {
			d.Depth++
		}
	}
	return d
}

func (r *rule) allowsUnnamedHost(letter Mode) bool {
	return r.grant.Verdict(letter) == Allow && (r.pattern.at(0) != "web" || len(r.pattern.literalPrefix()) < 2)
}

// fallback is the verdict where no grant applies. The umask is a wildcard too, so it opens no private host.
func (m *Manifest) fallback(letter Mode, private bool) Verdict {
	switch {
	case m.Umask&letter != 0 && !private:
		return Allow
	case m.Sudo.Enabled:
		return Ask
	default:
		return Deny
	}
}

// target is where a request's resource lies. Its segments travel apart, which keeps them off the heap.
type target struct {
	index     *node
	qualifier string // see pattern; empty if not known
	private   bool
}

func (p *Policy) locate(r *Request, segments []string) (target, []string) {
	section := p.sectionOf(r.Resource.Namespace())
	if r.OwnRemote != (Resource{}) {
		section = section.withOwnRemote(r.OwnRemote)
	}
	t, path := target{index: section.exact}, r.Resource.path
	if r.FoldCase {
		t.index, path = section.folded(), FoldCase(path)
	}
	for segment := range strings.SplitSeq(path, "/") {
		segments = append(segments, segment)
	}
	if host, port, private := r.Resource.Host(); host != "" {
		segments[1], t.qualifier, t.private = host, cmp.Or(port, r.Port), private
	}
	if len(segments) > 1 && segments[0] == "tool" {
		if t.qualifier = anyMCPServer; segments[1] == nativeServer {
			t.qualifier = nativeServer
		}
	}
	return t, segments
}

// matches appends the rules that cover segments and may apply to the request.
func (t *target) matches(r *Request, segments []string, matches []match) []match {
	var room [8]*rule
	for _, rule := range t.index.walk(segments, room[:0], nil) {
		if applies := t.applies(r, rule); applies != No {
			matches = append(matches, match{rule, applies == Yes})
		}
	}
	return matches
}

func (t *target) applies(r *Request, rule *rule) Truth {
	applies := rule.grant.applies(r)
	if rule.limitOnly || rule.pattern.qualifier != "" && t.qualifier == "" {
		return min(applies, Maybe)
	}
	return min(applies, truth(rule.pattern.qualifier == "" || rule.pattern.qualifier == t.qualifier))
}

// tighten lowers d to the strictest verdict of anything that could lie below segments.
func (t *target) tighten(r *Request, segments []string, letter Mode, d Decision) Decision {
	var live []*node
	var strictest *rule
	t.index.walk(segments, nil, &live)
	for _, at := range live {
		at.eachBelow(0, func(below *rule, rest []string) bool {
			if below.grant.Verdict(letter) >= d.Verdict || strictest != nil && !below.precedes(strictest, letter) ||
				t.applies(r, below) == No {
				return true
			}
			if at.segment == anyDepth {
				rest = slices.Concat([]string{anyDepth}, rest)
			}
			region := pattern{slices.Concat(segments, rest), t.qualifier}
			if !slices.ContainsFunc(t.matches(r, region.segments, nil), func(m match) bool {
				return m.certain && m.narrower(below) && m.pattern.contains(region) && (!t.private || !m.allowsUnnamedHost(letter))
			}) {
				strictest = below
			}
			return true
		})
	}
	if strictest == nil {
		return d
	}
	return strictest.decision(letter)
}
