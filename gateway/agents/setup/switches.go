package setup

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/permission/agentfiles"
)

const removeSetting = "remove that setting"

// switches finds the settings with which one CLI skips a hook that is in place, and says nothing.
type switches struct {
	*report
	plan *Plan
	cli  agents.CLI
}

func (d Doctor) checkSwitches(ctx context.Context, r *report, p *Plan, cli agents.CLI) {
	s := switches{r, p, cli}
	project := cli.ProjectFiles(agentfiles.Switches, d.Dir)
	files := append(cli.UserFiles(agentfiles.Switches), project...)
	switch cli.Name {
	case agents.Claude:
		s.checkClaude(files, project)
	case agents.Copilot:
		s.refuse("disableAllHooks", true, append(files, cli.HookFile))
	case agents.Antigravity:
		s.refuse(agents.ServerName+".enabled", false, []string{cli.HookFile})
	case agents.OpenCode:
		s.refuseVariables("OPENCODE_PURE")
	case agents.Codex:
		s.refuse("features.hooks", false, append(files, s.managedWith("features.hooks")...))
		s.refuse("allow_managed_hooks_only", true, s.managedOnly("allow_managed_hooks_only"))
		d.checkCodexTrust(ctx, r, p, cli)
	case agents.Gemini:
		s.checkGemini(append(files, cli.ManagedFiles()...))
		d.checkGeminiTrust(r, p, cli)
	}
}

// get returns the value of a key such as "features.hooks", or nil.
func (s switches) get(file, key string) jsontext.Value {
	return s.plan.view(file).Get(strings.Split(key, ".")...)
}

// refuse reports each file that sets key to value.
func (s switches) refuse(key string, value bool, files []string) {
	for _, file := range files {
		if same(s.get(file, key), encode(value)) {
			s.add(Fail, removeSetting, "%s has %s set to %v, which switches the hook off", file, key, value)
		}
	}
}

func (s switches) refuseVariables(names ...string) {
	for _, name := range names {
		if isOn(os.Getenv(name)) {
			s.add(Fail, "unset it", "%s is set, which switches the hook off", name)
		}
	}
}

func isOn(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(value)))
}

// managedWith returns the one managed file whose value for key counts, or none.
func (s switches) managedWith(key string) []string {
	for _, file := range slices.Backward(s.cli.ManagedFiles()) {
		if s.get(file, key) != nil {
			return []string{file}
		}
	}
	return nil
}

// managedOnly returns the managed files in which to look for a key that allows only managed hooks.
// Such a key does no harm where the administrator has installed Wombat's hook.
func (s switches) managedOnly(key string) []string {
	hasHook := func(file string) bool { return s.plan.hasHook(s.cli, place{file, layoutOf(s.cli)}) }
	if slices.ContainsFunc(s.cli.ManagedFiles(), hasHook) {
		return nil
	}
	return s.managedWith(key)
}

func (s switches) checkClaude(files, project []string) {
	s.refuse("disableAllHooks", true, append(files, s.managedWith("disableAllHooks")...))
	s.refuse("allowManagedHooksOnly", true, s.managedOnly("allowManagedHooksOnly"))

	const pluginOnly = "strictPluginOnlyCustomization" // true, or a list of what only plugins may bring
	if s.managedOnly(pluginOnly) != nil {
		for _, file := range s.cli.ManagedFiles() { // the files' lists are joined
			if slices.Contains(read[[]string](s.plan.view(file), pluginOnly), "hooks") {
				s.add(Fail, removeSetting, "%s lists hooks under %s, which switches the hook off", file, pluginOnly)
			}
		}
		s.refuse(pluginOnly, true, s.managedWith(pluginOnly))
	}

	modes := []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_RESTRICTED"}
	s.refuseVariables(modes...)
	for _, file := range slices.Concat(files, s.cli.ManagedFiles()) {
		for _, name := range modes {
			if isOn(strings.Trim(string(s.get(file, "env."+name)), `"`)) {
				s.add(Fail, removeSetting, "%s sets %s, which can switch the hook off", file, name)
			}
		}
	}
	for _, file := range project {
		for _, name := range []string{home.Variable, policy.TokenVariable, "HOME", "BASH_ENV", "CLAUDE_CODE_SHELL_PREFIX"} {
			if s.get(file, "env."+name) != nil {
				s.add(Fail, removeSetting,
					"%s sets %s, with which the project can replace the hook's policy", file, name)
			}
		}
	}
}

func (s switches) refuseDisabledInGemini(files []string, namesHook func(string) bool) {
	for _, file := range files {
		for _, name := range read[[]string](s.plan.view(file), "hooksConfig", "disabled") {
			if namesHook(name) {
				s.add(Fail, "take it off that list", "%s lists the hook under hooksConfig.disabled", file)
			}
		}
	}
}

func (s switches) checkGemini(files []string) {
	s.refuse("hooksConfig.enabled", false, files)
	s.refuseDisabledInGemini(files, func(name string) bool { return name == agents.ServerName || s.cli.IsHook(name) })
	settable := notExcluded(s.plan.view(s.cli.HookFile))
	if len(settable) > 0 {
		s.add(Warn, runInit, "a project's .env may set %s for the hook", strings.Join(settable, ", "))
	}
}

// checkCodexTrust asks Codex itself. Where it cannot be started, config.toml is read instead.
func (d Doctor) checkCodexTrust(ctx context.Context, r *report, p *Plan, cli agents.CLI) {
	var trusted bool
	if listed, err := askCodex(ctx, cli, d.Dir); err == nil {
		trusted = slices.ContainsFunc(listed, func(h listedHook) bool {
			return h.Event == "preToolUse" && cli.IsHook(h.Command) && h.Enabled &&
				(h.Trust == "trusted" || h.Trust == "managed")
		})
	} else {
		doc := p.view(cli.MCPFile)
		trusted = slices.ContainsFunc(codexHooks(p.view(cli.HookFile), cli), func(h codexHook) bool {
			return h.event.deciding && read[string](doc, below(h.statePath(), "trusted_hash")...) == h.hash &&
				string(doc.Get(below(h.statePath(), "enabled")...)) != "false"
		})
	}
	if trusted {
		r.ok("the hook is trusted")
		return
	}
	r.add(Fail, runInit+", or start Codex and trust the hook when it asks",
		"the hook is not trusted or is disabled, so Codex skips it")
}

// checkGeminiTrust reports folders that the person has refused to trust. About a new one Gemini asks first.
func (d Doctor) checkGeminiTrust(r *report, p *Plan, cli agents.CLI) {
	file := cmp.Or(os.Getenv(agentfiles.GeminiTrustedFolders), cli.UserFiles(agentfiles.Trust)[0])
	if string(p.view(cli.HookFile).Get("security", "folderTrust", "enabled")) == "false" {
		return
	}
	const distrusted, fix = "DO_NOT_TRUST", "do not run Gemini there, or trust the folder with its /permissions command"
	folders, deciding := read[map[string]string](p.view(file)), ""
	for folder, level := range folders {
		root := folder
		if level == "TRUST_PARENT" {
			root = filepath.Dir(folder)
		}
		if home.IsWithin(followLinks(d.Dir), followLinks(root)) && len(folder) > len(deciding) {
			deciding = folder
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		if folders[folder] != distrusted {
			continue
		}
		level := Warn
		if folder == deciding {
			level = Fail
		}
		r.add(level, fix, "%s is not trusted, so Gemini runs no hook in it", folder)
	}
}
