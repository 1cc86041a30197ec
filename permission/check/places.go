package check

import (
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
)

// places is a list of protected places, indexed by their last names. A file can lie only in a place whose last
// name is on its path, so a check of src/main.go need not try hundreds of them.
type places struct {
	list     []place
	byName   map[string][]place
	patterns []place // their last names vary, as with audit.log.1 and hooks/*.json
}

func newPlaces(list []place) places {
	all := places{list: list, byName: map[string][]place{}}
	for _, p := range list {
		name := permission.FoldCase(path.Base(p.path))
		if p.rotates || name == "/" || strings.Contains(name, "*") {
			all.patterns = append(all.patterns, p)
		} else {
			all.byName[name] = append(all.byName[name], p)
		}
	}
	return all
}

// near returns the places that may hold a file.
func (all places) near(file string) []place {
	found := slices.Clip(all.patterns)
	for name := range strings.SplitSeq(permission.FoldCase(file), "/") {
		found = append(found, all.byName[name]...)
	}
	return found
}
