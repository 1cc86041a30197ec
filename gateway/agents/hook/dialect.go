package hook

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission"
)

// event is the moment at which a CLI runs the hook.
type event uint8

const (
	beforeTool   event = iota
	beforePrompt       // the CLI is about to ask the user about a call that beforeTool passed
	beforeModel        // the CLI is about to send a prompt, or to load its instructions anew
	afterTool
	afterFailure
	sessionStart
)

// request is a payload, whichever CLI sent it.
type request struct {
	event  event
	run    string // the agent's run, shared by its sub-agents
	callID string
	start  string // where the agent was started, if the payload says
	dir    string // where relative paths start; the agent moves it

	replacedID string // of a call that the CLI makes this one in place of, and never reports the end of

	worker   bool   // a sub-agent calls
	subAgent string // its type, if the CLI tells
	isMain   bool   // the CLI would have told of a sub-agent, and did not

	transcript string // the CLI's record of the run
	shell      string // in which the CLI runs commands, if the payload says

	resumed bool // at sessionStart

	tool     string
	input    jsontext.Value
	mcp      mcpOrigin
	settings jsontext.Value // those in force, in the form of the CLI's file

	result   jsontext.Value // after the tool
	duration time.Duration

	keepPrompt bool   // the CLI's own prompt asks about more than Wombat decides
	mode       string // Claude Code's permission mode
}

// caller names who calls, as a grant's agents do.
func (r *request) caller(agent string) string {
	switch {
	case r.worker && r.subAgent != "":
		return agent + "/" + r.subAgent
	case r.isMain:
		return agent
	}
	return permission.AnyOf(agent)
}

// mcpOrigin is what a payload says about an MCP tool besides its full name.
type mcpOrigin struct {
	server, tool string
	command      string // the server's program
	notUsers     bool   // the server's entry is not in the user's own settings
}

// opinion is what the hook tells a CLI.
type opinion string

const (
	noOpinion opinion = "" // the CLI's own permission flow decides
	allow     opinion = "allow"
	ask       opinion = "ask"
	deny      opinion = "deny"
)

// dialect is one CLI's hook protocol.
type dialect struct {
	name   string
	parse  func(payload []byte) (request, error)
	answer func(event, opinion, string) any // nil prints nothing

	entry   func(h *handler, g *gateway.Gateway, line string) (entry, error) // nil if no command can join a sandbox
	rewrite func(o opinion, reason string, input jsontext.Value) any         // the answer that changes a tool's arguments

	startVariables []string // those that hold the start directory, best first
	tools          []builtin
	inert          []inert

	mcpPrefix, mcpSeparator string // an MCP tool is prefix + server + separator + tool

	timeout     time.Duration // how long it waits for a hook whose entry does not say
	prompts     bool          // its own prompt takes an ask, and denies when nobody answers
	alwaysExit0 bool          // it reads no answer from a hook that fails
}

func dialects() []*dialect {
	return []*dialect{&claude, &codex, &gemini, &opencode, &copilot, &antigravity, &cursor}
}

// DefaultTimeout is how long a CLI waits for a hook whose entry does not say.
func DefaultTimeout(agent string) time.Duration {
	d, err := dialectOf(agent)
	if err != nil {
		return 0
	}
	return d.timeout
}

// Agents returns the values of --agent.
func Agents() []string {
	var names []string
	for _, d := range dialects() {
		names = append(names, d.name)
	}
	return names
}

func dialectOf(agent string) (*dialect, error) {
	for _, d := range dialects() {
		if strings.EqualFold(strings.TrimSpace(agent), d.name) {
			return d, nil
		}
	}
	return nil, hint.Errorf("--agent is %.40q, not one of %s\n"+
		"hint: run `wombat init` to write the hook's entry", agent, strings.Join(Agents(), ", "))
}

// startDir never looks at the payload's cwd, which follows the agent.
func (d *dialect) startDir(r request, o *Options) string {
	for _, name := range d.startVariables {
		dir := o.Env.Get(name)
		if filepath.IsAbs(dir) {
			return dir
		}
	}
	if filepath.IsAbs(r.start) {
		return r.start
	}
	return o.Dir
}

// decode reads a payload's envelope. Results may hold text cut inside a character; arguments are checked strictly later.
func decode(payload []byte, envelope any) error {
	err := json.Unmarshal(payload, envelope, jsontext.AllowInvalidUTF8(true))
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("the value at %.80q has the wrong type", "/"+strings.TrimPrefix(string(semantic.JSONPointer), "/"))
	}
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("it is not valid JSON at byte %d: %w", syntactic.ByteOffset, syntactic.Err)
	}
	return err
}

// eventNamed knows every CLI's names, since some run another's hooks.
func eventNamed(name string) (event, error) {
	switch strings.ToLower(name) {
	case "", "pretooluse", "beforetool":
		return beforeTool, nil
	case "permissionrequest":
		return beforePrompt, nil
	case "userpromptsubmit", "beforesubmitprompt", "beforeagent", "precompact":
		return beforeModel, nil
	case "posttooluse", "aftertool":
		return afterTool, nil
	case "posttoolusefailure":
		return afterFailure, nil
	case "sessionstart":
		return sessionStart, nil
	}
	return 0, fmt.Errorf("%.40q is not an event that the hook handles", name)
}

// unwrapped returns the JSON inside a string, as some CLIs send arguments, or else the value itself.
func unwrapped(value jsontext.Value) jsontext.Value {
	var text string
	if value.Kind() == '"' && json.Unmarshal(value, &text) == nil && strings.HasPrefix(strings.TrimSpace(text), "{") {
		return jsontext.Value(text)
	}
	return value
}

// decision is the answer of Gemini, OpenCode's plugin and Antigravity.
type decision struct {
	Decision opinion `json:"decision"`
	Reason   string  `json:"reason,omitzero"`
}
