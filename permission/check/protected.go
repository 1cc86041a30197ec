package check

import (
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/agentfiles"
	"github.com/wombat/wombat/permission/resolve"
)

const whySkill = "a skill, command or sub-agent can make an agent CLI run programs"

// settingAt protects a file of an agent CLI that holds use.
func settingAt(name string, use agentfiles.Use) place {
	if use == agentfiles.Skills {
		return place{path: name, modes: changes, verdict: permission.Ask, why: whySkill}
	}
	return place{path: name, modes: changes, verdict: permission.Deny, why: whySetting}
}

// anywhere returns what is protected in whatever directory it lies, with paths from that directory.
var anywhere = sync.OnceValue(func() places {
	var settings []place
	for _, name := range []string{
		ProjectFile, "wombat.plugins.js", "wombat.plugins.json", "node_modules/@wombat-plugin",
		// rulesync generates the CLIs' settings from these.
		".rulesync/hooks.json", ".rulesync/hooks.jsonc", ".rulesync/mcp.json", ".rulesync/mcp.jsonc",
		".rulesync/permissions.json", ".rulesync/permissions.jsonc",
	} {
		settings = append(settings, settingAt(name, agentfiles.Other))
	}
	for _, cli := range agentfiles.CLIs {
		for _, file := range cli.Files {
			if file.Project != 0 {
				settings = append(settings, settingAt(file.Name, file.Project))
			}
		}
	}
	return newPlaces(settings)
})

// settingsInForce returns the protected settings in the places where they take effect for this run.
func settingsInForce(world *resolve.Scope, getenv func(string) string) (settings []place) {
	if getenv == nil {
		getenv = func(string) string { return "" }
	}
	for _, dir := range slices.Compact([]string{world.Home, world.Project, world.Start}) {
		for _, setting := range anywhere().list {
			setting.path = path.Join(dir, setting.path)
			settings = append(settings, setting)
		}
	}
	for _, cli := range agentfiles.CLIs {
		for _, dir := range []string{cli.System.Linux, cli.System.MacOS, cli.System.Windows, cli.System.Former} {
			if dir != "" {
				settings = append(settings, settingAt(path.Join("/", dir), agentfiles.Other))
			}
		}
		for _, variable := range cli.NamedBy {
			settings = append(settings, settingAt(getenv(variable), agentfiles.Other))
		}
		for _, file := range cli.Files {
			if file.Project == 0 {
				settings = append(settings, settingAt(path.Join(world.Home, file.Name), file.User))
			}
			moved, ok := cli.Moved(file.Name, getenv)
			if ok && file.User != 0 {
				settings = append(settings, settingAt(moved, file.User))
			}
		}
	}
	return settings
}

// settingVerdict is the best that a change gets to a setting from anywhere, which would configure an agent started in owner.
// A contained program may be git or an installer, which bring settings along. Those in force are protected as places too.
func (j *judge) settingVerdict(setting place, owner string) permission.Verdict {
	switch {
	case !isProgram(&j.result.Call):
		return setting.verdict
	case j.world.IsThrowaway(owner):
		return permission.Allow
	}
	return permission.Ask
}

// IsSetting reports whether a file is an agent CLI's setting that no program may write unasked, in whatever directory.
func (c *Checker) IsSetting(name string) bool {
	for _, owner := range settingsHolding(name) {
		if !c.world.IsThrowaway(owner) {
			return true
		}
	}
	return false
}

// settingsHolding yields each setting from anywhere that name is or lies inside, with the directory that it belongs to.
func settingsHolding(name string) iter.Seq2[place, string] {
	return func(yield func(place, string) bool) {
		for _, setting := range anywhere().near(name) {
			owner, _, found := strings.Cut(name+"/", "/"+setting.path+"/")
			if strings.Contains(setting.path, "*") {
				owner = path.Dir(path.Dir(name))
				found, _ = path.Match(setting.path, path.Base(path.Dir(name))+"/"+path.Base(name))
			}
			if found && !yield(setting, owner) {
				return
			}
		}
	}
}
