package check

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

const (
	// maxWalked is about a second of reading directories, for all the walks of one call.
	maxWalked = 500_000
	// spareWalked is what each later walk may still visit, up to maxWalked in all.
	spareWalked = 20_000
	// maxAsked is as many files as a person will read in a prompt.
	maxAsked = 20
)

// walker finds the files below a directory whose verdict is stricter than the directory's own.
type walker struct {
	*judge
	access *resolve.Access
	source string   // the directory to list, with no links in it
	named  string   // the same as the call named it, for its filter
	roots  []string // the names to decide below
	fold   bool
	// arrives is set if the files come from a throwaway directory to another, so that any of them may be a planted setting.
	arrives        bool
	movesInSandbox bool // see protectSubmodule

	base  permission.Verdict // what is already on record
	room  int                // the count of entries at which it gives up
	asked int
	done  bool
}

func (j *judge) tree(a *resolve.Access, at resolve.Location, roots []string, fold bool) (err error) {
	w := walker{judge: j, access: a, named: path.Clean(a.Path), roots: roots, fold: fold, base: permission.Allow}
	if a.Walk.From != "" {
		w.named = path.Clean(a.Walk.From)
		if at, err = resolve.Locate(j.world.FS, a.Walk.From, false); err != nil {
			return err
		}
	}
	w.source, w.room = at.Path, min(max(maxWalked, j.walked+spareWalked), 2*maxWalked)
	w.protectBelow(at.Info)
	if at.Info == nil || !at.Info.IsDir() || j.denied || j.protectionsOnly {
		return nil
	}
	if !a.Walk.Contents {
		own, err := w.decideAt("", false)
		if err != nil {
			return err
		}
		w.base = own.Verdict
	}
	w.arrives = a.Walk.From != "" && j.world.IsThrowaway(w.source) && !j.world.IsThrowaway(roots[len(roots)-1])
	w.movesInSandbox = a.Walk.From != "" && isProgram(&j.result.Call)
	return w.dir("", !w.arrives && !w.movesInSandbox)
}

// dir visits source+rel. With prune set, it first asks whether any grant below could matter.
func (w *walker) dir(rel string, prune bool) error {
	if prune {
		worst, err := w.decideAt(rel, true)
		if err != nil || worst.Verdict >= w.base && !w.access.Walk.FollowLinks {
			return err
		}
		// A grant such as **/.env can match in every directory, so there is no use in asking again.
		prune = worst.Grant == nil || !strings.Contains(worst.Grant.Resource, "**/")
	}
	entries, _ := w.world.FS.ReadDir(w.source + rel) // what cannot be listed, the call cannot visit either
	for _, entry := range entries {
		if w.walked++; w.walked > w.room {
			w.giveUp(fmt.Sprintf("more than %d files lie below it", maxWalked))
		}
		if w.done {
			break
		}
		if err := w.entry(rel+"/"+entry.Name(), entry.Type(), prune); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) entry(rel string, kind fs.FileMode, prune bool) error {
	isLink := kind&fs.ModeSymlink != 0
	if w.arrives && !kind.IsDir() && !w.skips(rel, false) {
		w.protectArrival(rel, isLink)
	}
	if w.movesInSandbox && kind.IsRegular() && path.Base(rel) == ".git" {
		w.protectSubmodule(rel)
	}
	switch {
	case isLink && w.access.Walk.FollowLinks:
		return w.link(rel)
	case kind.IsDir() && w.skips(rel, true):
		return nil
	case (isLink || kind.IsDir()) && w.access.Mode == permission.Read: // neither has content to read
	default:
		decided, err := w.decideAt(rel, false)
		if err != nil {
			return err
		}
		// A filter may have to read ignore files, so it is asked last.
		if decided.Verdict < w.base && (kind.IsDir() && !w.access.Walk.Contents || !w.skips(rel, false)) {
			w.report(decided, rel)
		}
	}
	if kind.IsDir() {
		return w.dir(rel, prune)
	}
	return nil
}

// link decides what a link leads to as an access of its own.
func (w *walker) link(rel string) error {
	target, err := resolve.Locate(w.world.FS, w.source+rel, false)
	if leadsNowhere := err != nil || target.Info == nil; leadsNowhere {
		return nil
	}
	key := target.Path + "\x00" + w.access.Mode.Letters() + w.access.Walk.From
	if w.skips(rel, target.Info.IsDir()) || target.Info.IsDir() &&
		(w.followed[key] || resolve.IsBelow(w.source+rel, target.Path) && resolve.IsBelow(target.Path, w.source)) {
		return nil
	}
	if w.followed == nil {
		w.followed = map[string]bool{}
	}
	w.followed[key] = true
	defer delete(w.followed, key)
	inner, walk := *w.access, *w.access.Walk
	inner.Path, inner.NoFollow, inner.Walk, walk.Contents = join(w.roots[0], rel), false, &walk, false
	if walk.From != "" {
		walk.From = join(w.named, rel)
	}
	before := len(w.result.Accesses)
	err = w.file(&inner)
	kept := slices.DeleteFunc(w.result.Accesses[before:], func(a Access) bool { return a.Verdict == permission.Allow })
	w.result.Accesses = w.result.Accesses[:before+len(kept)]
	w.done = w.done || w.denied
	return err
}

func (w *walker) skips(rel string, dir bool) bool {
	return w.access.Walk.Skip != nil && w.access.Walk.Skip(join(w.named, rel), dir)
}

// visits reports whether source+rel exists and the call would reach it.
func (w *walker) visits(rel string) bool {
	info, err := w.world.FS.Lstat(w.source + rel)
	if err != nil {
		return false
	}
	for i := 1; i < len(rel); i++ {
		if rel[i] == '/' && w.skips(rel[:i], true) {
			return false
		}
	}
	if !info.IsDir() || !w.access.Walk.Contents {
		return !w.skips(rel, info.IsDir())
	}
	entries, _ := w.world.FS.ReadDir(w.source + rel)
	return !w.skips(rel, false) || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return w.visits(rel + "/" + e.Name()) })
}

// decideAt returns the strictest decision for rel over the directory's names.
func (w *walker) decideAt(rel string, tree bool) (worst Access, err error) {
	for i, root := range w.roots {
		request, err := w.fileRequest(w.access, join(root, rel), w.fold)
		if err != nil {
			return worst, err
		}
		request.Tree = tree
		if decided := w.decide(request); i == 0 || decided.Verdict < worst.Verdict {
			worst = decided
		}
	}
	return worst, nil
}

func (w *walker) report(decided Access, rel string) {
	if exclude := w.access.Walk.Exclude; exclude != nil {
		decided.Advice = exclude(join(w.named, rel))
	}
	decided.Within = resolve.OSPath(w.roots[0])
	w.record(decided)
	if w.done = decided.Verdict == permission.Deny; w.done {
		return
	}
	if w.asked++; w.asked == maxAsked {
		w.unknown("further files below it may need approval too")
		w.base = permission.Ask
	}
}

func (w *walker) giveUp(why string) {
	if !w.done {
		w.unknown(why)
		w.done, w.result.Unfinished = true, true
	}
}

func (w *walker) unknown(why string) {
	resource, _ := permission.FileResource(w.roots[0]) // it was decided already
	w.record(Access{Resource: resource, Mode: w.access.Mode, Tree: true, Verdict: permission.Ask, By: ByUnknown, Why: why})
}

func join(dir, rel string) string {
	if rel == "" {
		return dir
	}
	return strings.TrimSuffix(dir, "/") + rel
}
