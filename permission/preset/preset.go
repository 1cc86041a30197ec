// Package preset holds the commented manifests that wombat init offers.
package preset

import (
	"embed"
	"io/fs"
	"sync"

	"github.com/wombat/wombat/permission"
)

// manifests holds the presets, and in released/N the ones of each release, which are never edited.
//
//go:embed *.jsonc released
var manifests embed.FS

// Names lists the presets, from the most lenient to the strictest.
func Names() []string { return []string{"watch", "balanced", "strict"} }

// Get returns the text of a preset, or false if there is none of that name.
func Get(name string) ([]byte, bool) {
	text, err := manifests.ReadFile(name + ".jsonc")
	return text, err == nil
}

// MeantToCross reports whether it is on purpose that one grant takes letters from another. That holds if both are one
// preset's. It also holds if a preset's grant keeps a secret, or if a condition makes the two cross: whoever allows
// `npm publish` in one project has not thereby allowed --global.
func MeantToCross(strict, lenient *permission.Grant) bool {
	first, second := strict.JSON(), lenient.JSON()
	isConditional := strict.When != nil || lenient.When != nil
	for _, grants := range grantSets() {
		switch {
		case first == second:
		case grants[first] && (grants[second] || strict.KeepsSecret() || isConditional):
			return true
		case grants[second] && lenient.KeepsSecret():
			return true
		}
	}
	return false
}

// Has reports whether a grant is a preset's, word for word, in this release or an earlier one.
func Has(grant *permission.Grant) bool {
	text := grant.JSON()
	for _, grants := range grantSets() {
		if grants[text] {
			return true
		}
	}
	return false
}

var grantSets = sync.OnceValue(func() map[string]map[string]bool {
	sets := map[string]map[string]bool{}
	for _, e := range editions() {
		if sets[e.name] == nil {
			sets[e.name] = map[string]bool{}
		}
		for _, grant := range e.manifest.Grants {
			sets[e.name][grant.JSON()] = true
		}
	}
	return sets
})

// editions returns each preset as it is now, and then as it was released.
var editions = sync.OnceValue(func() (all []*edition) {
	for _, name := range Names() {
		released, _ := fs.Glob(manifests, "released/*/"+name+".jsonc")
		for _, path := range append([]string{name + ".jsonc"}, released...) {
			text, _ := manifests.ReadFile(path)
			manifest, err := permission.ParseManifest(text)
			if err != nil {
				panic("the built-in preset " + path + ": " + err.Error())
			}
			all = append(all, newEdition(name, text, manifest))
		}
	}
	return all
})
