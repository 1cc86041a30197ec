package issuer

import (
	"fmt"

	"github.com/wombat/wombat/permission"
)

var nothing = &permission.Manifest{Version: permission.Version}

// Change is a [permission.Change] in words.
type Change struct {
	Widens bool   `json:"widens"`
	Text   string `json:"text"`
}

// changes lists what after widens and narrows.
func changes(before, after *permission.Manifest) []Change {
	var list []Change
	for _, change := range permission.Review(before, after) {
		list = append(list, Change{change.Widens, change.String()})
	}
	return list
}

// kept lists the access that both manifests give, with the same verdict.
func kept(before, after *permission.Manifest) []Change {
	had := modesOf(permission.Diff(nothing, before))
	var list []Change
	for _, access := range permission.Diff(nothing, after) {
		mode := access.Mode & had[permission.Change{Widens: true, Resource: access.Resource, Loosest: access.Loosest}]
		if mode == 0 || !access.Widens {
			continue
		}
		words := mode.Words()
		if access.Loosest == permission.Ask {
			words += " (with approval)"
		}
		list = append(list, Change{Text: fmt.Sprintf("keeps %s on %s", words, access.Resource)})
	}
	return list
}

// modesOf gathers the letters of changes by their direction, resource and verdict.
func modesOf(changes []permission.Change) map[permission.Change]permission.Mode {
	modes := map[permission.Change]permission.Mode{}
	for _, change := range changes {
		modes[permission.Change{Widens: change.Widens, Resource: change.Resource, Loosest: change.Loosest}] |= change.Mode
	}
	return modes
}
