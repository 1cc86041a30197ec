package setup

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/keeper/link"
	"github.com/wombat/wombat/gateway/sandbox"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/keystore/atomicfile"
	"github.com/wombat/wombat/permission"
)

// Containment is what init does about the sandbox.
type Containment struct {
	On          bool   // the CLIs are set up for it
	Setting     *bool  // the value that config.json gets, if it changes
	Unavailable error  // why this machine has no sandbox
	TurnOff     string // what a person can do to go without one
}

// ChooseContainment turns the sandbox on where it works, unless a person has chosen, now or in config.json.
// manifest is the one in force, or nil.
func ChooseContainment(cfg *config.Config, manifest *permission.Manifest, chosen *bool) Containment {
	c := Containment{Setting: chosen, TurnOff: config.HowToUncontain(manifest)}
	after := *cfg
	after.Contain = cmp.Or(chosen, cfg.Contain)
	if after.Contain == nil || after.Contains(manifest) {
		c.Unavailable = sandbox.Probe()
	}
	if after.Contain == nil && c.Unavailable == nil {
		c.Setting, after.Contain = new(true), new(true)
	}
	c.On = after.Contains(manifest)
	return c
}

func (p *Plan) noteContainment(c Containment) {
	switch {
	case c.Unavailable != nil && c.On:
		p.fault(hint.Errorf("agents' commands will be refused: %w\nhint: to do without a sandbox, %s",
			c.Unavailable, c.TurnOff))
	case c.Unavailable != nil:
		unavailable := asUnavailable(c.Unavailable)
		p.note("Commands are checked, but not contained: %s. To contain them, %s.", unavailable.Why, unavailable.Fix)
	case c.On && c.Setting != nil:
		p.note("Agents' commands run in a sandbox that holds them to the manifest. To do without it, %s.", c.TurnOff)
	}
}

func asUnavailable(err error) *sandbox.Unavailable {
	unavailable, ok := errors.AsType[*sandbox.Unavailable](err)
	if !ok {
		return &sandbox.Unavailable{Why: err.Error(), Fix: "try again"}
	}
	return unavailable
}

// shellSetting returns where a CLI's settings name its shell. The path is nil for a CLI whose commands are rewritten.
func (p *Plan) shellSetting(cli agents.CLI) (file string, path []string) {
	switch cli.Name {
	case agents.Claude:
		return cli.HookFile, []string{"env", agents.ClaudeShellVariable}
	case agents.OpenCode:
		return p.entryFile(cli), []string{"shell"}
	}
	return "", nil
}

// whyUncontained says why a CLI's commands stay out of the sandbox, or returns "".
func whyUncontained(cli agents.CLI, project string) string {
	switch cli.Name {
	case agents.Cursor, agents.Antigravity:
		return "its hooks cannot change a command, so its commands need x on \"outside\", and are checked but not contained"
	case agents.Claude:
		if _, forUser := cli.ClaudeSandbox(project); forUser {
			return "its own sandbox is on, and its commands stay in that one; to use Wombat's, turn it off and run `wombat init`"
		}
	}
	return ""
}

// setEntry gives a CLI's commands their way into the sandbox, or takes it away. It turns no sandbox of the CLI's off.
func (p *Plan) setEntry(cli agents.CLI, on bool) bool {
	if why := whyUncontained(cli, p.machine.Home.Abs(".")); on && why != "" {
		p.note("%s: %s.", cli.Title, why)
		on = false
	}
	if cli.Name == agents.Codex {
		file, rule := cli.CodexRule(p.machine.Home)
		return p.fault(p.setOwnFile(file, rule, 0o600, on))
	}
	file, path := p.shellSetting(cli)
	if path == nil {
		return true
	}
	shell := ""
	err := p.edit(file, func(e *editor) (err error) {
		shell, err = p.machine.setShell(e, cli, path, on)
		return err
	})
	if !p.fault(err) {
		return false
	}
	for _, script := range agents.ShellScripts(p.machine.Home, cli.Name) {
		wanted := on && filepath.Base(script) == filepath.Base(shell)
		p.fault(p.setOwnFile(script, p.machine.shellScript(cli, shell), 0o700, wanted))
	}
	return true
}

// setShell names Wombat's script as a CLI's shell, and returns the real shell. If not on, it puts the person's own back.
func (m Machine) setShell(e *editor, cli agents.CLI, path []string, on bool) (shell string, err error) {
	scripts := agents.ShellScripts(m.Home, cli.Name)
	before := e.Get(path...)
	isOurs := slices.Contains(scripts, read[string](e, path...))
	if isOurs {
		before, _ = e.claimed(path...)
	}
	if !on && isOurs {
		return "", e.release(true, path...)
	}
	if !on {
		return "", nil
	}
	var chosen string
	_ = json.Unmarshal(before, &chosen) // anything else names no shell
	if shell, err = findShell(scripts, chosen, os.Getenv("SHELL"), "bash"); err != nil {
		return "", err
	}
	if !isOurs { // the person's choice may be newer than the record
		e.record.Claimed = slices.DeleteFunc(slices.Clone(e.record.Claimed), func(c claim) bool {
			return c.File == e.file && slices.Equal(c.Path, path)
		})
	}
	e.claim(before, path...)
	return shell, e.put(filepath.Join(filepath.Dir(scripts[0]), filepath.Base(shell)), path...)
}

// findShell returns the first of names that is Bash or zsh itself.
func findShell(scripts []string, names ...string) (string, error) {
	for _, name := range names {
		shell, err := exec.LookPath(name)
		kind := filepath.Base(shell)
		if err == nil && filepath.IsAbs(shell) && (kind == "bash" || kind == "zsh") && !slices.Contains(scripts, shell) {
			return shell, nil
		}
	}
	if home.Exists("/bin/bash") {
		return "/bin/bash", nil
	}
	return "", errors.New("neither Bash nor zsh was found")
}

func (m Machine) shellScript(cli agents.CLI, shell string) string {
	words := append(m.hookWords(cli), "--", shell)
	words[1] = link.ShellCommand
	return "#!/bin/sh\n# Written by `wombat init`. It runs the commands of " + cli.Title + " in Wombat's sandbox.\n" +
		"exec " + display.Command(words...) + " \"$@\"\n"
}

// setOwnFile writes a file that is Wombat's alone, or removes it.
func (p *Plan) setOwnFile(path, text string, mode os.FileMode, wanted bool) error {
	c, err := p.file(path)
	if err != nil {
		return err
	}
	if !wanted {
		c.stage, c.after = last, nil
		return nil
	}
	c.stage, c.after = first, []byte(text)
	c.write = func() error { return atomicfile.Write(c.target, c.after, mode) }
	return nil
}

// checkSandbox reports whether commands are contained, and whether they could be.
func (d Doctor) checkSandbox(r *report, manifest *permission.Manifest) {
	err := sandbox.Probe()
	switch on := d.Config.Contains(manifest); {
	case err == nil && on:
		r.ok("commands are contained")
	case err == nil:
		r.ok("commands are checked, but not contained; `wombat init --contain` would contain them")
	case on:
		unavailable := asUnavailable(err)
		fix := unavailable.Fix + "; or " + config.HowToUncontain(manifest)
		r.add(Fail, fix, "every command is refused: %s", unavailable.Why)
	default:
		unavailable := asUnavailable(err)
		r.add(OK, unavailable.Fix, "commands are checked, but cannot be contained: %s", unavailable.Why)
	}
}

// checkEntryToSandbox reports what would keep a CLI's commands from joining.
func (d Doctor) checkEntryToSandbox(r *report, cli agents.CLI) {
	if why := whyUncontained(cli, d.Dir); why != "" {
		r.ok("%s", why)
	}
	p, err := newPlan(d.Machine)
	if err != nil {
		r.fault(Warn, runInit, err)
		return
	}
	file, path := p.shellSetting(cli)
	shell := ""
	if path != nil {
		shell = read[string](p.view(file), path...)
	}
	hasOurShell := agents.IsShellScript(d.Machine.Home, cli.Name, shell)
	switch cli.Name {
	case agents.OpenCode:
		if !hasOurShell {
			r.add(Fail, runInit, "its shell in %s is not Wombat's, so its commands are refused", file)
		}
	case agents.Claude:
		here, forUser := cli.ClaudeSandbox(d.Dir)
		if here && (hasOurShell || !forUser) {
			r.add(Fail, "turn it off with /sandbox", "its own sandbox cannot run inside Wombat's, so its commands are refused")
		} else if !here && !hasOurShell {
			r.add(Warn, runInit, "its shell in %s is not Wombat's, so a cd does not last until the next command", file)
		}
	case agents.Codex:
		if p.setEntry(cli, true) && !p.Empty() {
			r.add(Fail, runInit, "Wombat's rule is missing or out of date, so Codex's own sandbox keeps commands from joining")
		}
	}
}
