package setup

import (
	"slices"

	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/permission/jsonc"
)

// Uninstall plans to take what init added out of every CLI, and to put back what it replaced or moved.
// The manifest, the keys and the log stay.
func Uninstall(m Machine) (*Plan, error) {
	p, err := newPlan(m)
	if err != nil {
		return nil, err
	}
	restored := p.restoreServers()
	var failed []string // their part of the record stays for another try
	for _, cli := range agents.All(m.Home.User) {
		failed = append(failed, p.removeFrom(cli)...)
	}
	p.record.Listed = slices.DeleteFunc(p.record.Listed, func(a addition) bool { return !slices.Contains(failed, a.File) })
	p.record.Claimed = slices.DeleteFunc(p.record.Claimed, func(c claim) bool { return !slices.Contains(failed, c.File) })
	p.removeAdditions()
	p.fault(p.editConfig(last, func(doc *jsonc.Document, _ *config.Config) error {
		for _, m := range restored {
			stillNeeded := slices.ContainsFunc(p.record.Moved, func(left move) bool { return left.Name == m.Name })
			if !stillNeeded && same(doc.Get(config.ServerPath(m.Name)...), m.Copy) {
				doc.Remove(config.ServerPath(m.Name)...)
			}
		}
		return nil
	}))
	return p, p.saveRecord(last)
}

// restoreServers puts back what it can. The rest stays on record for another try.
func (p *Plan) restoreServers() (restored []move) {
	for _, m := range slices.Clone(p.record.Moved) {
		err := p.edit(m.File, func(e *editor) error {
			if e.Get(m.Path...) == nil {
				return e.Set(m.Entry, m.Path...)
			}
			if !same(e.Get(m.Path...), m.Entry) {
				p.note("%s has a new server called %q, so the one that was moved stays in config.json.", m.File, m.Path[1])
				m.Copy = nil
			}
			return nil
		})
		if p.fault(err) {
			restored = append(restored, m)
			p.record.Moved = slices.DeleteFunc(p.record.Moved, func(done move) bool {
				return done.File == m.File &&
					slices.Equal(done.Path, m.Path)
			})
		}
	}
	return restored
}

// removeFrom returns the files that it had to leave as they are.
func (p *Plan) removeFrom(cli agents.CLI) (failed []string) {
	const kept = "%s keeps the %s that you wrote. Remove it before you delete the program."
	remove := func(file string, apply func(*editor) error) {
		if !p.fault(p.edit(file, apply)) {
			failed = append(failed, file)
		}
	}
	if file, _ := p.shellSetting(cli); !p.setEntry(cli, false) {
		failed = append(failed, file)
	}
	for _, file := range cli.MCPFiles() {
		remove(file, func(e *editor) (err error) {
			entry := e.Get(entryPath(cli)...)
			if entry != nil && namesWombat(entry) {
				err = e.release(p.machine.inInitsForm(e, cli), entryPath(cli)...)
				if e.Get(entryPath(cli)...) != nil {
					p.note(kept, file, "MCP entry for Wombat")
				}
			}
			return err
		})
	}
	switch cli.Name {
	case agents.OpenCode:
		p.fault(p.setPlugin(cli, nil))
		return failed
	case agents.Codex:
		for _, h := range codexHooks(p.view(cli.HookFile), cli) {
			remove(cli.MCPFile, func(e *editor) error { return e.release(h.inInitsForm(), h.statePath()...) })
		}
	}
	remove(cli.HookFile, (*editor).unlist)
	for _, at := range append(hookPlaces(cli), place{p.machine.rulesyncFile(), rulesyncLayout(cli)}) {
		for _, event := range at.events {
			remove(at.file, func(e *editor) error { return at.uninstall(e, cli, event) })
		}
		if !slices.Contains(failed, at.file) && p.hasHook(cli, at) {
			p.note(kept, at.file, "hook for Wombat")
		}
	}
	return failed
}

// removeAdditions removes, innermost first, what init made around its entries and nobody has used since.
func (p *Plan) removeAdditions() {
	additions := p.record.Added
	slices.SortStableFunc(additions, func(a, b addition) int { return len(b.Path) - len(a.Path) })
	p.record.Added = nil
	for _, a := range additions {
		unused := false
		err := p.edit(a.File, func(e *editor) error {
			unused = same(e.Get(a.Path...), a.Value) && !isNeeded(e, a, additions)
			if unused && len(a.Path) > 0 {
				e.Remove(a.Path...)
			}
			return nil
		})
		if !p.fault(err) {
			p.record.Added = append(p.record.Added, a)
		} else if c, _ := p.file(a.File); unused && len(a.Path) == 0 && isBlank(c.after) {
			c.after = nil
		}
	}
}

// isNeeded keeps the keys that a file must have for the hooks that someone else has added to it.
func isNeeded(e *editor, a addition, all []addition) bool {
	if len(a.Path) != 1 || a.Path[0] != "version" {
		return false
	}
	hooksAdded := slices.ContainsFunc(all, func(b addition) bool { return b.File == a.File && slices.Equal(b.Path, []string{"hooks"}) })
	return hooksAdded && len(read[map[string]any](e, "hooks")) > 0
}

// isBlank is false for a file that still holds a comment.
func isBlank(text []byte) bool {
	return !slices.ContainsFunc(text, func(b byte) bool { return b > ' ' && b != '{' && b != '}' })
}
