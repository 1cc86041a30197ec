package permission

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Place is where a filesystem grant starts to apply.
type Place struct {
	Grant    *Grant
	Segments []string // of an absolute path, up to the pattern's first **; they may hold *
	Floats   bool     // the pattern goes on with **, so it can match at any depth below
}

// Places returns the place of every grant that covers files.
func (p *Policy) Places() []Place {
	var places []Place
	for _, r := range p.files().rules {
		if !r.pattern.coversFiles() {
			continue
		}
		segments := r.pattern.segments
		end := slices.Index(segments, anyDepth)
		if end >= 0 {
			segments = segments[:end]
		}
		places = append(places, Place{r.grant, segments[min(1, len(segments)):], end >= 0})
	}
	return places
}

// MatchSegment reports whether a name matches one segment of a pattern, such as *.pem.
func MatchSegment(segment, name string) bool { return matchGlob(segment, name) }

// Below is what the patterns still have to match below one directory. It is for one goroutine.
type Below struct{ live, next []*node }

// Below returns nil if everything in a directory, at any depth, is covered by the same grants as the directory.
func (p *Policy) Below(dir Resource) *Below {
	var live []*node
	p.files().exact.walk(strings.Split(dir.path, "/"), nil, &live)
	return newBelow(live)
}

func newBelow(live []*node) *Below {
	if !slices.ContainsFunc(live, func(n *node) bool { return len(n.children) > 0 }) {
		return nil
	}
	return &Below{live: live}
}

// Enter is Policy.Below for a directory in this one.
func (b *Below) Enter(name string) *Below {
	next := b.step(norm.NFC.String(name))
	if slices.Equal(next, b.live) {
		return newBelow(b.live) // as for nearly every directory, below **
	}
	return newBelow(slices.Clone(next))
}

// MayDiffer is a quick test of an entry. One that fails it is covered by the same grants as the directory.
func (b *Below) MayDiffer(name string) bool {
	mayBeRespelt := !isASCII(name)
	return mayBeRespelt || slices.ContainsFunc(b.step(name), func(n *node) bool { return len(n.rules) > 0 })
}

func (b *Below) step(name string) []*node {
	b.next = b.next[:0]
	for _, at := range b.live {
		b.next = at.step(name, b.next)
	}
	return b.next
}

// NamesArgument reports whether the grant applies only to calls whose argument is like text, and text is.
func (g *Grant) NamesArgument(name, text string) bool {
	glob, ok := g.args()[name]
	return ok && matchGlob(glob, text)
}
