package policy

import (
	"os"
	"slices"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/keystore/atomicfile"
	"github.com/wombat/wombat/permission"
)

// maxCompared is how many earlier versions a review compares with.
const maxCompared = 16

// Review is a manifest file as it is now, beside what agents were given before.
type Review struct {
	// Changed is false if this is the only version on record.
	Changed bool
	// Changes are against the version last used, or against no access at all if none is on record.
	Changes []permission.Change
	// Earlier is what else widens for an agent that started on an older version.
	Earlier []permission.Change

	dirs     home.Dirs
	snapshot *Snapshot
	others   []string // the copies of other versions
}

// NewReview reads the manifest at path for a person to accept.
func NewReview(dirs home.Dirs, path string) (*Review, error) {
	snapshot, err := watchManifest(path).current()
	if err != nil {
		return nil, err
	}
	copies, own := copyFiles(dirs, home.Key(atomicfile.Target(path))), copyFile(dirs, snapshot)
	r := &Review{dirs: dirs, snapshot: snapshot}
	r.others = slices.DeleteFunc(slices.Clone(copies), func(file string) bool { return file == own })
	if r.Changed = len(r.others) > 0 || len(copies) == 0; r.Changed {
		r.compare()
	}
	return r, nil
}

func (r *Review) compare() {
	var versions []*permission.Manifest
	for _, file := range r.others[:min(len(r.others), maxCompared)] {
		if kept, err := readRecord[manifestCopy](file); err == nil && kept.Manifest != nil {
			versions = append(versions, kept.Manifest)
		}
	}
	if len(versions) == 0 {
		versions = append(versions, &permission.Manifest{Version: permission.Version})
	}
	shown := map[permission.Change]bool{}
	for i, before := range versions {
		for _, change := range permission.Review(before, r.snapshot.Manifest) {
			switch {
			case i == 0:
				r.Changes = append(r.Changes, change)
			case change.Widens && !shown[change]:
				r.Earlier = append(r.Earlier, change)
			}
			shown[change] = true
		}
	}
}

// Accept lets running gateways and hooks adopt the manifest. It vouches for
// the content that was reviewed, whatever the file holds by now.
func (r *Review) Accept() error {
	unlock, err := lockAcceptances(r.dirs)
	if err != nil {
		return err
	}
	defer unlock()
	if err := recordAcceptance(r.dirs, "", r.snapshot); err != nil {
		return err
	}
	for _, file := range r.others {
		_ = os.Remove(file) // at worst the next review shows this change again
	}
	return nil
}
