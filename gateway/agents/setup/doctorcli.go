package setup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/agents/hook"
	"github.com/wombat/wombat/gateway/home"
)

const (
	probeTimeout = 30 * time.Second
	runInit      = "run `wombat init`"
)

// checkCLI starts the hook only while a manifest is in force, since it could only repeat that fault.
func (d Doctor) checkCLI(ctx context.Context, r *report, cli agents.CLI, inForce bool) {
	p := &Plan{machine: d.Machine}
	var command []string
	switch {
	case d.isManaged(cli):
		d.checkManagedHook(ctx, r, cli, inForce)
	case cli.Name == agents.OpenCode:
		command = checkPlugin(r, cli)
	default:
		at := p.hookPlace(cli)
		cli.HookFile = at.file
		command = d.checkHooks(r, p, cli, at.layout)
	}
	if command != nil {
		before := len(r.findings)
		d.checkSwitches(ctx, r, p, cli)
		off := slices.ContainsFunc(r.findings[before:], func(f Finding) bool { return f.Level == Fail })
		if inForce && !off {
			d.probe(ctx, r, cli, command)
		}
	}
	d.checkEntry(r, cli)
	for _, rules := range cli.Restrictions(d.Dir) {
		for _, name := range d.Config.ServerNames() {
			if rules.Names(name) && !rules.Unreadable {
				r.add(Warn, "state the rule as a grant, which `wombat import` helps with",
					"%s names the server %q, whose tools have other names behind Wombat", rules.File, name)
			}
		}
	}
}

func checkPlugin(r *report, cli agents.CLI) (command []string) {
	plugin, err := agents.ReadFile(cli.HookFile)
	command = pluginCommand(plugin)
	switch {
	case err != nil:
		r.fault(Fail, runInit, fmt.Errorf("%s: %w", cli.HookFile, err))
	case plugin == nil:
		r.add(Fail, runInit, "the plugin %s is missing, so built-in tools are not checked", cli.HookFile)
	case len(command) == 0 || !bytes.Equal(bytes.ReplaceAll(plugin, []byte("\r\n"), []byte("\n")), pluginFor(command)):
		r.add(Fail, runInit, "the plugin %s was edited or is out of date, and OpenCode skips one that does not load", cli.HookFile)
	default:
		return command
	}
	return nil
}

// checkHooks returns the command that the CLI would run before a tool, or nil.
func (d Doctor) checkHooks(r *report, p *Plan, cli agents.CLI, l layout) (command []string) {
	var doc document
	if err := p.tryEdit(cli.HookFile, func(e *editor) error { doc = e.document; return nil }); err != nil {
		r.add(Fail, "correct it, then "+runInit, "%s cannot be read: %v", cli.HookFile, err)
		return nil
	}
	fix := runInit
	if rulesyncWrites(cli) && p.hasHook(cli, place{d.Machine.rulesyncFile(), rulesyncLayout(cli)}) {
		fix = "run `" + rulesyncCommand(cli) + "`"
	}
	for _, event := range l.events {
		found := l.find(doc, cli, event)
		switch {
		case len(found) == 0 && event.deciding:
			r.add(Fail, fix, "%s has no %s hook of Wombat's, so tools are not checked", cli.HookFile, event.name)
			return nil
		case len(found) == 0:
			r.add(Warn, fix, "%s has no %s hook of Wombat's", cli.HookFile, event.name)
		case event.deciding:
			want := d.Machine.handler(cli, l, event, "")
			best := found[max(0, slices.IndexFunc(found, func(h installed) bool { return d.weakness(cli, h, want) == "" }))]
			weakness := d.weakness(cli, best, want)
			if weakness != "" {
				r.add(Fail, fix, "the %s hook in %s %s", event.name, cli.HookFile, weakness)
			}
			command = d.Machine.shellOf(cli).command(best.command())
		}
	}
	return command
}

// weakness says how a handler could let a call through that the wanted one would not.
func (d Doctor) weakness(cli agents.CLI, h installed, want handler) string {
	unit := timeoutSeconds * time.Second / time.Duration(want.Timeout+want.TimeoutSec)
	waits := cmp.Or(time.Duration(h.Timeout+h.TimeoutSec)*unit, hook.DefaultTimeout(cli.Name))
	// Without --timeout, the hook cuts its wait to fit.
	answersInTime := !strings.Contains(h.command(), "--timeout") && waits >= hook.DefaultTimeout(cli.Name)
	needed := d.Config.AskTimeout(h.inInitsForm()) + hook.Deadline // such a command may wait for an approver
	switch {
	case !h.seesEveryTool():
		return "does not hold up every tool"
	case waits <= needed && !answersInTime:
		return fmt.Sprintf("needs a timeout above %v, or the tool may run while Wombat still waits", needed)
	case !isGuarded(h.command()) && (isGuarded(want.command()) || h.OnFailure != want.OnFailure || h.FailClosed != want.FailClosed):
		return "lets the tool run if the hook crashes"
	case hidesExitCode(h.command()):
		return "hides its exit code, and so lets the tool run if the hook crashes"
	}
	return ""
}

func hidesExitCode(command string) bool {
	packed := strings.ReplaceAll(command, " ", "")
	return slices.ContainsFunc([]string{"||true", ";true", "||:", "exit0"}, func(end string) bool { return strings.HasSuffix(packed, end) })
}

// probe runs the hook as the CLI would, on a call that it must answer and never logs.
func (d Doctor) probe(ctx context.Context, r *report, cli agents.CLI, command []string) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = d.Dir, strings.NewReader(hook.ProbePayload), &stdout, &stderr, time.Second
	err := cmd.Run()
	if err == nil && strings.Contains(stdout.String(), hook.ProbeAnswer) {
		r.ok("the hook in %s answers", cli.HookFile)
		d.checkSpeed(r, command, stdout.String())
		return
	}
	said := strings.TrimSpace(strings.ReplaceAll(stderr.String(), "wombat: ", ""))
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		said = fmt.Sprintf("it gave no answer within %v", probeTimeout)
	} else if said == "" {
		said = errors.Join(err, errors.New("it gave no answer")).Error()
	}
	r.fault(Fail, runInit, fmt.Errorf("the hook in %s does not work: %.500s", cli.HookFile, said))
}

// checkSpeed warns where a hook works, but takes longer than it must.
func (d Doctor) checkSpeed(r *report, command []string, answer string) {
	small := home.HookProgram(d.Machine.Program)
	_, cause, alone := strings.Cut(answer, hook.ProbeAlone)
	switch {
	case d.Machine.Windows: // it has no keeper
	case alone:
		cause, _, _ = strings.Cut(cause, `"`)
		r.add(Warn, "check that "+d.Machine.Home.KeepersDir()+" is a directory of yours, on a local disk",
			"the hook decides without a keeper, so each call is slower: %s", cause)
	case !home.Exists(small):
		r.add(Warn, "install it with `go install ./cmd/wombat-hook`, then "+runInit, "%s is missing, so each call is slower", small)
	case !strings.Contains(strings.Join(command, " "), filepath.Base(small)):
		r.add(Warn, runInit, "the hook does not use %s, so each call is slower", small)
	}
}

func (d Doctor) checkEntry(r *report, cli agents.CLI) {
	servers, err := cli.Servers(d.Dir)
	if err != nil {
		r.add(Warn, "correct it; until then calls to Wombat's own server are decided twice", "%v", err)
	}
	var direct []string
	served := false
	for _, s := range servers {
		server := s.Convert().Server
		switch {
		case agents.IsWombat(server.Command):
			_, err := exec.LookPath(server.Command)
			served = served || err == nil && server.IsEnabled()
		case s.Name == agents.ServerName && s.Project:
			r.add(Warn, "remove or rename it", `%s has a server "wombat" that takes the place of Wombat`, s.File)
		case s.Name != agents.ServerName:
			direct = append(direct, s.Name)
		}
	}
	switch {
	case !served && (err != nil || len(d.Config.Servers) > 0): // the servers behind Wombat are out of reach
		r.add(Fail, runInit, "%s has no working MCP entry for this program", cli.MCPFiles()[0])
	case !served:
		r.add(Warn, runInit, "%s has no working MCP entry for this program, so there are no shared notes", cli.MCPFiles()[0])
	case len(direct) > 0:
		r.ok("Wombat is an MCP server; the hook decides the calls to %s", strings.Join(direct, ", "))
	default:
		r.ok("Wombat is an MCP server")
	}
}
