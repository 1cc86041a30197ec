package setup

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/permission/jsonc"
)

// timeoutSeconds is what every CLI is told to wait. It is above the longest approval
// timeout, because most of them run the tool when a hook is late.
const timeoutSeconds = 900

// layout is how a file lists one CLI's hooks.
type layout struct {
	root    []string // where the events are
	events  []hookEvent
	matcher string // if set, handlers are in groups, and this one matches every tool
	version bool   // the file needs "version": 1
	guarded bool   // the command itself must turn a crash into a refusal
	common  bool   // rulesync's form, which is the same for every CLI
}

type hookEvent struct {
	name     string
	deciding bool // protection is off without it
}

func layoutOf(cli agents.CLI) layout {
	hooks := []string{"hooks"}
	switch cli.Name {
	case agents.Claude:
		return layout{root: hooks, matcher: "*", events: []hookEvent{{"PreToolUse", true}, {"PostToolUse", false},
			{"PostToolUseFailure", false}, {"UserPromptSubmit", false}, {"PreCompact", false}}}
	case agents.Codex:
		return layout{root: hooks, matcher: ".*", events: []hookEvent{{"PreToolUse", true}, {"PermissionRequest", false},
			{"PostToolUse", false}, {"SessionStart", false}, {"UserPromptSubmit", false}}}
	case agents.Gemini: // a session's matcher is no regular expression
		return layout{root: hooks, matcher: "*", guarded: true, events: []hookEvent{{"BeforeTool", true},
			{"AfterTool", false}, {"SessionStart", false}, {"BeforeAgent", false}}}
	case agents.Copilot:
		return layout{root: hooks, version: true, events: []hookEvent{{"preToolUse", true}, {"postToolUse", false},
			{"sessionStart", false}, {"userPromptSubmitted", false}, {"postToolUseFailure", false}}}
	case agents.Antigravity:
		return layout{root: []string{agents.ServerName}, matcher: "*", events: []hookEvent{{"PreToolUse", true}}}
	case agents.Cursor:
		return layout{root: hooks, version: true, events: []hookEvent{{"preToolUse", true}, {"beforeMCPExecution", true}}}
	}
	return layout{}
}

// handler is a hook's entry, with the keys of every CLI.
type handler struct {
	Name       string  `json:"name,omitzero"`
	Type       string  `json:"type,omitzero"`
	Command    string  `json:"command,omitzero"`
	Bash       string  `json:"bash,omitzero"`
	PowerShell string  `json:"powershell,omitzero"`
	Timeout    float64 `json:"timeout,omitzero"`
	TimeoutSec float64 `json:"timeoutSec,omitzero"`
	OnFailure  string  `json:"onFailure,omitzero"`
	FailClosed bool    `json:"failClosed,omitzero"`
	Status     string  `json:"statusMessage,omitzero"` // what the CLI shows while the hook runs

	// Each of these takes calls away from the hook.
	Matcher string `json:"matcher,omitzero"`
	If      string `json:"if,omitzero"`
	Async   bool   `json:"async,omitzero"`
}

func (h handler) command() string { return cmp.Or(h.Command, h.Bash, h.PowerShell) }

type group struct {
	Matcher string    `json:"matcher"`
	Hooks   []handler `json:"hooks"`
}

func (m Machine) handler(cli agents.CLI, l layout, event hookEvent, previous string) handler {
	sh := m.shellOf(cli)
	h := handler{Type: "command", Command: m.hookCommand(cli, sh, l.guarded && event.deciding, previous), Timeout: timeoutSeconds}
	switch {
	case cli.Name == agents.Gemini:
		h.Name, h.Timeout = agents.ServerName, timeoutSeconds*1000
	case cli.Name == agents.Cursor:
		h.FailClosed = true
	case l.common:
	case cli.Name == agents.Copilot && sh == posix:
		h = handler{Type: h.Type, Bash: h.Command, TimeoutSec: h.Timeout}
	case cli.Name == agents.Copilot:
		h = handler{Type: h.Type, PowerShell: h.Command, TimeoutSec: h.Timeout}
	case cli.Name != agents.Antigravity && event.deciding:
		h.OnFailure = "block"
	}
	if cli.Name == agents.Codex && event.name == "PreToolUse" {
		h.Status = "Wombat is checking. A long wait here means that it asks you: answer in `wombat ui`"
	}
	return h
}

// inInitsForm looks only at the command's path and timeout: rulesync copies no other key, and the program may have moved.
func (h handler) inInitsForm() bool {
	program, flags, _ := strings.Cut(h.command(), " hook ")
	return strings.ContainsAny(program, `/\`) && strings.Contains(flags, fmt.Sprint("--timeout ", timeoutSeconds))
}

// installed is one of Wombat's handlers in a file.
type installed struct {
	handler
	path    []string
	matcher string // its group's, or its own
	alone   bool   // in its group
}

func (i installed) seesEveryTool() bool {
	return (i.matcher == "" || i.matcher == "*" || i.matcher == ".*") && i.If == "" && !i.Async
}

// find returns Wombat's handlers for an event, in the file's order.
func (l layout) find(doc document, cli agents.CLI, event hookEvent) []installed {
	var found []installed
	look := func(path []string, matcher string, alone bool) {
		h := read[handler](doc, path...)
		if cli.IsHook(h.command()) {
			found = append(found, installed{h, path, cmp.Or(matcher, h.Matcher), alone})
		}
	}
	list := below(l.root, event.name)
	for i := range read[[]any](doc, list...) {
		entry := below(list, jsonc.Index(i))
		look(entry, "", false)
		members := read[[]any](doc, below(entry, "hooks")...)
		for j := range members {
			look(below(entry, "hooks", jsonc.Index(j)), read[string](doc, below(entry, "matcher")...), len(members) == 1)
		}
	}
	return found
}

func (e *editor) removeHandlers(handlers []installed) {
	for _, h := range slices.Backward(handlers) {
		if h.alone {
			h.path = h.path[:len(h.path)-2]
		}
		e.Remove(h.path...)
	}
}

// install leaves exactly one of Wombat's handlers for each event.
func (l layout) install(e *editor, m Machine, cli agents.CLI) error {
	if l.version {
		if err := e.provide(1, "version"); err != nil {
			return err
		}
	}
	for _, event := range l.events {
		if err := l.installFor(e, m, cli, event); err != nil {
			return err
		}
	}
	return nil
}

func (l layout) installFor(e *editor, m Machine, cli agents.CLI, event hookEvent) error {
	found, previous := l.find(e, cli, event), ""
	if len(found) > 0 {
		previous = found[0].command()
	}
	e.claim(handWritten(e, found), below(l.root, event.name)...)
	h := m.handler(cli, l, event, previous)
	if m.Managed && cli.Name == agents.Gemini {
		h.Name = unguessableName(found)
	}
	if len(found) > 0 && found[0].seesEveryTool() { // in place, since Codex trusts each hook by its position
		e.removeHandlers(found[1:])
		return e.put(h, found[0].path...)
	}
	e.removeHandlers(found)
	if l.matcher != "" {
		return e.add(group{l.matcher, []handler{h}}, below(l.root, event.name)...)
	}
	return e.add(h, below(l.root, event.name)...)
}

// ownHook is a handler of Wombat's that the person wrote, and its group's matcher.
type ownHook struct {
	Matcher string            `json:"matcher,omitzero"`
	Hooks   [1]jsontext.Value `json:"hooks"`
}

// handWritten returns those of found that are not init's as a list of ownHook, or nil.
func handWritten(doc document, found []installed) jsontext.Value {
	var own []ownHook
	for _, h := range found {
		if !h.inInitsForm() {
			own = append(own, ownHook{h.matcher, [1]jsontext.Value{doc.Get(h.path...)}})
		}
	}
	if own == nil {
		return nil
	}
	return encode(own)
}

// uninstall removes init's handlers for an event, and puts back those that they replaced.
func (l layout) uninstall(e *editor, cli agents.CLI, event hookEvent) error {
	list, found := below(l.root, event.name), l.find(e, cli, event)
	before, claimed := e.claimed(list...)
	if !claimed {
		found = slices.DeleteFunc(found, func(h installed) bool { return !h.inInitsForm() })
	}
	var own []ownHook
	var faults []error
	if len(found) > 0 && before != nil {
		faults = append(faults, json.Unmarshal(before, &own))
	}
	if len(own) > 0 && own[0].Matcher == found[0].matcher { // in place, as it was replaced
		faults = append(faults, e.Set(own[0].Hooks[0], found[0].path...))
		own, found = own[1:], found[1:]
	}
	e.removeHandlers(found)
	for _, h := range own {
		var entry any = h
		if l.matcher == "" {
			entry = h.Hooks[0]
		}
		faults = append(faults, e.Append(entry, list...))
	}
	return errors.Join(faults...)
}
