package setup

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/keystore/atomicfile"
)

// SystemOptions are the choices of `wombat init --system`. What is empty stays as the file has it.
type SystemOptions struct {
	Trust             config.Trust
	Token, Credential string
}

// systemMachine keeps its record and its backups below the system configuration's directory.
func systemMachine(program string) Machine {
	return Machine{Home: home.Dirs{Config: home.SystemDir, State: home.SystemDir}, Program: program, Managed: true}
}

func newSystemPlan(program string) (*Plan, error) {
	switch {
	case runtime.GOOS == "windows":
		return nil, hint.Errorf("Windows has no system configuration\nhint: run `wombat init` for each user")
	case os.Geteuid() != 0:
		return nil, hint.Errorf("only root can change the system configuration\nhint: run the command with sudo")
	}
	return newPlan(systemMachine(program))
}

// InitSystem plans the system configuration, and the hook in the managed settings of every CLI that has such.
// It includes the CLIs that are not installed, since a user may install one later.
func InitSystem(program string, o SystemOptions) (*Plan, error) {
	p, err := newSystemPlan(program)
	if err != nil {
		return nil, err
	}
	if err := p.machine.checkPrograms(); err != nil {
		return nil, err
	}
	if err := p.writeSystemConfig(o); err != nil {
		return nil, err
	}
	for _, cli := range agents.All("") {
		if cli.ManagedHookFile() == "" {
			p.note("%s has no managed settings, so only each user's own `wombat init` covers it.", cli.Title)
		} else {
			p.fault(p.manage(cli))
		}
	}
	p.note("A user who sets out to can still start Gemini CLI and OpenCode without their managed hooks.")
	p.publish()
	return p, p.saveRecord(first)
}

// checkPrograms refuses programs that a user could replace, or could not run.
func (m Machine) checkPrograms() error {
	for _, program := range []string{m.Program, m.hookProgram()} {
		if err := home.CheckRootOnly(program); err != nil {
			return hint.Errorf("every user's hook would run %s, but %s\n"+
				"hint: install wombat and wombat-hook as root, for example in /usr/local/bin, and run that copy",
				program, hint.Without(err))
		}
	}
	return nil
}

func (p *Plan) writeSystemConfig(o SystemOptions) error {
	if o.Trust.Root == "" && !home.Exists(home.SystemFile) {
		return hint.Errorf("no root is named\nhint: give --root ROOT_DID, and --api-url URL for its issuer")
	}
	if o.Credential != "" {
		if err := home.CheckRootOnly(o.Credential); err != nil {
			return fmt.Errorf("the credential cannot be fixed for every user: %w", err)
		}
	}
	err := p.editManaged(home.SystemFile, func(e *editor) error {
		faults := []error{e.provide(config.SystemVersion, "version"), e.put(p.machine.Program, "program")}
		if o.Trust.Root != "" {
			faults = append(faults, e.put([]config.Trust{o.Trust}, "trust"))
		}
		if o.Token != "" {
			e.Remove("credential")
			faults = append(faults, e.put(o.Token, "token"))
		}
		if o.Credential != "" {
			e.Remove("token")
			faults = append(faults, e.put(o.Credential, "credential"))
		}
		return errors.Join(faults...)
	})
	if err != nil {
		return err
	}
	c, err := p.file(home.SystemFile)
	if err != nil {
		return err
	}
	c.stage = first
	system, err := config.ParseSystem(c.after)
	if err == nil && !system.FixesSource() {
		p.note("Every call of a user's agents is denied until that user has run `wombat enroll LINK`.")
	}
	return err
}

// editManaged is edit for a file that counts only if no user can change it.
func (p *Plan) editManaged(path string, apply func(*editor) error) error {
	for existing := range agents.Ancestors(path) {
		if !home.Exists(existing) {
			continue
		}
		if err := home.CheckRootOnly(existing); err != nil {
			return fmt.Errorf("%s is left as it is: %w", path, err)
		}
		break
	}
	return p.edit(path, apply)
}

// manage puts the hook in one CLI's managed settings, with the settings that keep users from switching it off.
func (p *Plan) manage(cli agents.CLI) error {
	if cli.Name == agents.OpenCode {
		return p.managePlugin(cli)
	}
	err := p.editManaged(cli.ManagedHookFile(), func(e *editor) error {
		err := layoutOf(cli).install(e, p.machine, cli)
		switch cli.Name {
		case agents.Claude:
			return errors.Join(err, p.pinClaudeVariables(e, cli))
		case agents.Gemini:
			return errors.Join(err, keepOn(e, "hooksConfig", "enabled"), excludeInGemini(e))
		}
		return err
	})
	if err != nil || cli.Name != agents.Codex {
		return err
	}
	return p.editManaged(codexRequirements(cli), func(e *editor) error { return keepOn(e, "features", "hooks") })
}

const managedNamePrefix = agents.ServerName + "-managed-"

// unguessableName names a managed hook of Gemini's, which skips any hook whose name a repository lists as disabled.
// No setting overrules that list, but a repository cannot know a name that differs on each machine.
func unguessableName(found []installed) string {
	if len(found) > 0 && strings.HasPrefix(found[0].Name, managedNamePrefix) {
		return found[0].Name
	}
	return managedNamePrefix + rand.Text()
}

func codexRequirements(cli agents.CLI) string {
	return filepath.Join(cli.SystemDir(), "requirements.toml")
}

// keepOn sets a switch that outranks the users' own. It does not overrule an administrator who has turned it off.
func keepOn(e *editor, table, key string) error {
	if e.Get(table, key) != nil && !read[bool](e, table, key) {
		return fmt.Errorf("it switches every hook off with %s.%s", table, key)
	}
	return e.provide(true, table, key)
}

// pinClaudeVariables fixes the variables with which a project's settings could skip the hook, or run
// another program in its place. It leaves out one that the administrator sets.
func (p *Plan) pinClaudeVariables(e *editor, cli agents.CLI) error {
	faults := []error{e.provide("1", "env", agents.ClaudeManagedVariable)}
	for _, pin := range [][2]string{{"CLAUDE_CODE_SIMPLE", "0"}, {"CLAUDE_CODE_SHELL_PREFIX", ""}} {
		isSet := slices.ContainsFunc(agents.Glob(cli.SystemDir(), "*.json", "*.d/*.json"), func(file string) bool {
			return read[*string](p.view(file), "env", pin[0]) != nil
		})
		if !isSet {
			faults = append(faults, e.provide(pin[1], "env", pin[0]))
		}
	}
	return errors.Join(faults...)
}

func (p *Plan) managePlugin(cli agents.CLI) error {
	address := url.URL{Scheme: "file", Path: cli.ManagedPlugin()}
	err := p.editManaged(cli.ManagedHookFile(), func(e *editor) error {
		if err := p.denyWithoutPlugin(e); err != nil {
			return err
		}
		if slices.Contains(read[[]any](e, "plugin"), any(address.String())) { // the list may hold more than strings
			return nil
		}
		return e.list(address.String(), "plugin")
	})
	if err != nil {
		return err
	}
	cli.HookFile = cli.ManagedPlugin()
	return p.installPlugin(cli)
}

// denyWithoutPlugin adds a rule that denies every tool, and that the managed plugin takes out as it loads.
// `opencode --pure` loads no plugin, but does read these settings.
func (p *Plan) denyWithoutPlugin(e *editor) error {
	const everyTool = "***" // as in opencode.js; nobody else would write it so
	if e.Get("permission").Kind() == '"' {
		p.note(`%s has one word for "permission", so OpenCode's --pure escapes. Write it as {"*": WORD}.`, e.file)
		return nil
	}
	return e.provide("deny", "permission", everyTool)
}

// publish has Apply make the plan's new files and directories readable by every user, whatever root's umask.
func (p *Plan) publish() {
	changes := p.pending()
	p.prepare = func() error {
		var faults []error
		for _, c := range changes {
			faults = append(faults, makePublicDir(filepath.Dir(c.target)))
		}
		return errors.Join(faults...)
	}
	for _, c := range changes {
		if c.before == nil || c.path == home.SystemFile {
			c.write = func() error { return atomicfile.Write(c.target, c.after, 0o644) }
		}
	}
}

func makePublicDir(dir string) error {
	if home.Exists(dir) {
		return nil
	}
	if err := makePublicDir(filepath.Dir(dir)); err != nil {
		return err
	}
	return errors.Join(os.Mkdir(dir, 0o755), os.Chmod(dir, 0o755))
}

// UninstallSystem plans to take out what InitSystem added. Each user's own hooks stay, and decide again.
func UninstallSystem() (*Plan, error) {
	p, err := newSystemPlan("")
	if err != nil {
		return nil, err
	}
	for _, cli := range agents.All("") {
		if cli.ManagedHookFile() != "" {
			p.fault(p.unmanage(cli))
		}
	}
	if len(p.Faults) > 0 { // the configuration and the record stay for another try
		return p, nil
	}
	p.record.Listed, p.record.Claimed = nil, nil
	p.record.Added = slices.DeleteFunc(p.record.Added, func(a addition) bool { return a.File == home.SystemFile })
	p.removeAdditions()
	return p, errors.Join(p.setOwnFile(home.SystemFile, "", 0, false), p.saveRecord(last))
}

func (p *Plan) unmanage(cli agents.CLI) error {
	l := layoutOf(cli)
	err := p.edit(cli.ManagedHookFile(), func(e *editor) error {
		faults := []error{e.unlist()}
		for _, event := range l.events {
			faults = append(faults, l.uninstall(e, cli, event))
		}
		return errors.Join(faults...)
	})
	if err != nil || cli.Name != agents.OpenCode {
		return err
	}
	cli.HookFile = cli.ManagedPlugin()
	return p.setPlugin(cli, nil)
}

// checkSameProgram refuses another copy of wombat than the managed hooks run: the two would end each other's keepers.
func checkSameProgram(system *config.System) error {
	if system == nil || system.Program == "" || agents.IsWombat(system.Program) {
		return nil
	}
	return hint.Errorf("this machine's hooks run %s, and this is another copy\nhint: run the command with that program",
		system.Program)
}
