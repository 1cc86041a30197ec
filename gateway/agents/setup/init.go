package setup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/grants"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/jsonc"
)

// Mode says where the hooks go.
type Mode string

// The values of --mode.
const (
	Auto     Mode = "auto" // Rulesync where ~/.rulesync exists
	Direct   Mode = "direct"
	Rulesync Mode = "rulesync"
)

// Options are init's choices.
type Options struct {
	Preset       []byte // the first manifest
	PresetChosen bool   // the person named it, and should hear if it is not used
	Token        string
	Credential   string
	Refresh      config.Duration
	Mode         Mode
	KeepServers  bool
	KeepManifest bool // do not offer its preset's fixes

	Containment Containment
	Secrets     map[string]config.Secret // the user's logins, to be lent to contained programs
}

// Init plans the setup of every agent CLI that it finds. cfg is the present config.json.
func Init(m Machine, cfg *config.Config, o Options) (*Plan, error) {
	if err := checkSameProgram(cfg.System); err != nil {
		return nil, err
	}
	p, err := newPlan(m)
	if err != nil {
		return nil, err
	}
	p.Found = m.installed()
	p.restrictions = findRestrictions(p.Found, m.Home.Abs("."))
	throughRulesync := o.Mode == Rulesync || o.Mode == Auto && home.Exists(m.rulesyncDir())
	servers := map[string]config.Server{}
	maps.Copy(servers, cfg.Servers)
	var reachable []agents.CLI
	for _, cli := range p.Found {
		p.installHooks(cli, throughRulesync)
		p.setEntry(cli, o.Containment.On)
		if !p.fault(p.installEntry(cli, nil)) {
			continue
		}
		reachable = append(reachable, cli)
		if !o.KeepServers {
			p.moveServers(cli, servers)
		}
	}
	for _, cli := range reachable { // once more, now that every server's variables are known
		p.fault(p.installEntry(cli, variablesOf(servers)))
	}
	if err := p.editConfig(first, func(doc *jsonc.Document, _ *config.Config) error { return o.configure(doc, cfg, servers) }); err != nil {
		return nil, err
	}
	p.noteContainment(o.Containment)
	p.noteWhereAsksGo()
	p.noteSecrets(o.Secrets)
	isSigned := o.Token+o.Credential+cfg.Token+cfg.Credential != ""
	switch {
	case !isSigned && cfg.System != nil:
		p.note("This machine requires a signed credential: every call is denied until you run `wombat enroll LINK`.")
	case !isSigned:
		err = p.writeManifest(cmp.Or(cfg.Manifest, m.Home.Manifest()), o, servers)
	case o.PresetChosen:
		p.note("The preset is not used: the permissions come from the credential in %s.", m.Home.ConfigFile())
	}
	return p, cmp.Or(err, p.saveRecord(first))
}

func (p *Plan) installHooks(cli agents.CLI, throughRulesync bool) {
	if cli.Name == agents.OpenCode {
		p.fault(p.installPlugin(cli))
		return
	}
	if throughRulesync && p.fault(p.installThroughRulesync(cli)) && rulesyncWrites(cli) && !p.hasHook(cli, p.hookPlace(cli)) {
		p.note("The hooks are off until rulesync is run: %s", rulesyncCommand(p.Found...))
		if cli.Name == agents.Codex {
			p.note("Then run `wombat init` once more, so that Codex trusts its hook.")
		}
	}
	if !throughRulesync || !rulesyncWrites(cli) {
		p.fault(p.edit(cli.HookFile, func(e *editor) error { return layoutOf(cli).install(e, p.machine, cli) }))
	}
	switch cli.Name {
	case agents.Claude:
		p.fault(p.edit(cli.HookFile, allowInClaude))
	case agents.Codex:
		p.fault(p.trustInCodex(cli))
	case agents.Gemini:
		p.fault(p.edit(cli.HookFile, excludeInGemini))
		p.note("Gemini CLI runs no hook in a folder that you have not trusted.")
	}
}

func (p *Plan) editConfig(at stage, apply config.Change) error {
	c, err := p.file(p.machine.Home.ConfigFile())
	if err != nil {
		return err
	}
	c.stage = at
	c.write = func() error { return config.Edit(p.machine.Home, apply) }
	c.before, c.after, err = config.Preview(p.machine.Home, apply)
	return err
}

func (o Options) configure(doc *jsonc.Document, cfg *config.Config, servers map[string]config.Server) error {
	var faults []error
	if o.Token != "" && o.Token != cfg.Token || o.Credential != "" && o.Credential != cfg.Credential {
		for _, key := range []string{"manifest", "token", "credential"} {
			doc.Remove(key)
		}
		key := "token"
		if o.Token == "" {
			key = "credential"
		}
		faults = append(faults, doc.Set(o.Token+o.Credential, key))
	}
	if setting := o.Containment.Setting; setting != nil {
		faults = append(faults, doc.Set(*setting, "contain"))
	}
	if o.Refresh != 0 && o.Refresh != cfg.Refresh {
		faults = append(faults, doc.Set(o.Refresh, "refresh"))
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		if _, known := cfg.Servers[name]; !known {
			faults = append(faults, doc.Set(servers[name], config.ServerPath(name)...))
		}
	}
	return errors.Join(append(faults, addSecrets(doc, o.Secrets))...)
}

// writeManifest never replaces a manifest that a person chose. It adds its preset's fixes, and grants for moved servers.
func (p *Plan) writeManifest(path string, o Options, servers map[string]config.Server) error {
	c, err := p.file(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	p.manifest = c
	if c.before == nil {
		c.after = o.Preset
	}
	manifest, err := permission.ParseManifest(c.after)
	switch {
	case err != nil:
		return hint.Errorf("%s: %w\nhint: correct it, or move it away to start from a preset", path, err)
	case manifest.Description == grants.Starter: // it covers only servers, and would deny every built-in tool
		c.after, err = grants.Apply(o.Preset, manifest.Grants...)
	case o.PresetChosen && !bytes.Equal(c.after, o.Preset):
		p.note("%s exists and is kept. To start again from the preset, move it away and run this command again.", path)
	}
	if err == nil && !o.KeepManifest {
		err = p.offerPresetFixes(c)
	}
	for _, name := range p.Moved {
		if err == nil {
			c.after, err = startAtAsk(c.after, name, servers[name])
		}
	}
	if err == nil {
		c.after, err = grantSecrets(c.after, o.Secrets)
	}
	c.stage = first
	c.write = func() error {
		return policy.Edit(p.machine.Home, path, func([]byte) ([]byte, error) { return c.after, nil })
	}
	return err
}

// startAtAsk has a moved server ask where no grant covers it, unless the manifest is there only to watch.
func startAtAsk(text []byte, name string, server config.Server) ([]byte, error) {
	manifest, err := permission.ParseManifest(text)
	if err != nil || manifest.Umask == permission.AllModes {
		return text, err
	}
	return grants.Apply(text, grants.Start(manifest, name, server)...)
}

// Entries returns, for each CLI and file, the text that init would write where there is no file yet.
func Entries(m Machine) string {
	var b strings.Builder
	clis := m.installed()
	if len(clis) == 0 {
		clis = agents.All(m.Home.User)
	}
	for _, cli := range clis {
		p := &Plan{machine: m}
		for _, path := range slices.Compact([]string{cli.HookFile, p.entryFile(cli)}) {
			if c, err := p.file(path); err == nil {
				c.before, c.after = nil, nil
			}
		}
		p.installHooks(cli, false)
		p.fault(p.installEntry(cli, nil))
		for _, c := range p.pending() {
			if cli.Name == agents.OpenCode && c.path == cli.HookFile {
				c.after = []byte("(the plugin, which `wombat init` writes)\n")
			}
			fmt.Fprintf(&b, "\n%s, in %s:\n%s", cli.Title, c.path, c.after)
		}
	}
	return b.String()
}

// noteWhereAsksGo names the CLIs whose asks wait in Wombat's queue, where a person would not think to look.
func (p *Plan) noteWhereAsksGo() {
	var titles []string
	for _, cli := range p.Found {
		if cli.Name != agents.Claude && cli.Name != agents.Copilot {
			titles = append(titles, cli.Title)
		}
	}
	if len(titles) > 0 && !p.Empty() {
		p.note("Wombat cannot prompt inside %s. An ask raises a desktop or tmux notice, and you answer it in `wombat ui`.",
			strings.Join(titles, ", "))
	}
}
