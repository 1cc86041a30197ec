package setup

import (
	"context"
	"slices"
	"strings"

	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/permission/agentfiles"
)

const runInitSystem = "an administrator can run `sudo wombat init --system`"

func (d Doctor) checkSystem(r *report) {
	system := d.Config.System
	r.ok("%s requires a credential from its roots", home.SystemFile)
	if system.Program == "" {
		r.add(Warn, runInitSystem, "no hook is in managed settings, so each user can switch the hooks off")
		return
	}
	if err := systemMachine(system.Program).checkPrograms(); err != nil {
		r.fault(Fail, runInitSystem, err)
	}
	if err := checkSameProgram(system); err != nil {
		r.fault(Fail, "", err)
	}
	if d.Machine.Moved {
		r.add(Warn, "unset it, and "+runInit, "%s is set, and the managed hooks ignore it", home.Variable)
	}
}

func (d Doctor) isManaged(cli agents.CLI) bool {
	return d.Config.System != nil && d.Config.System.Program != "" && cli.ManagedHookFile() != ""
}

// checkManagedHook stands in for the check of the user's own hook, which decides nothing beside a managed one.
func (d Doctor) checkManagedHook(ctx context.Context, r *report, cli agents.CLI, inForce bool) {
	m := systemMachine(d.Config.System.Program)
	p := &Plan{machine: m}
	if err := p.manage(cli); err != nil {
		r.fault(Fail, runInitSystem, err)
		return
	}
	if !p.Empty() {
		r.add(Fail, runInitSystem, "Wombat's part of %s is missing or was changed", p.pending()[0].path)
		return
	}
	d.checkManagedSwitches(ctx, r, p, cli)
	if inForce && !slices.ContainsFunc(r.findings, func(f Finding) bool { return f.Level == Fail }) {
		cli.HookFile = cli.ManagedHookFile()
		d.probe(ctx, r, cli, m.hookWords(cli))
	}
}

// checkManagedSwitches looks only at the settings that switch even a managed hook off.
func (d Doctor) checkManagedSwitches(ctx context.Context, r *report, p *Plan, cli agents.CLI) {
	s := switches{r, p, cli}
	if variable := cli.ManagedMovedBy(); variable != "" {
		r.add(Fail, "unset it", "%s is set, which hides the managed hook", variable)
	}
	switch cli.Name {
	case agents.Claude:
		s.refuse("disableAllHooks", true, s.managedWith("disableAllHooks"))
	case agents.Codex:
		d.checkCodexTrust(ctx, r, p, cli)
	case agents.OpenCode:
		s.refuseVariables("OPENCODE_PURE")
	case agents.Gemini:
		files := slices.Concat(
			cli.UserFiles(agentfiles.Switches), cli.ProjectFiles(agentfiles.Switches, d.Dir), cli.ManagedFiles())
		s.refuseDisabledInGemini(files, func(name string) bool { return strings.HasPrefix(name, managedNamePrefix) })
		d.checkGeminiTrust(r, p, cli)
	}
}
