package hook

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/internal/hint"
)

var opencode = dialect{
	name: agents.OpenCode, parse: parseOpenCode, answer: answerOpenCode, timeout: 15 * time.Minute,
	entry:        enterFromOpenCode,
	mcpSeparator: "_",
	tools: []builtin{
		{name: "bash", as: systemShell, dir: "workdir", args: []rename{{"command", "command"}}},
		{name: "read", as: "Read", args: []rename{{"filePath", "file_path"}}},
		{name: "lsp", as: "LSP", args: []rename{{"filePath", "filePath"}}},
		{name: "write", as: "Write", args: []rename{{"filePath", "file_path"}, {"content", "content"}}},
		{name: "edit", as: "Edit", args: []rename{{"filePath", "file_path"}, {"oldString", "old_string"}, {"newString", "new_string"}}},
		{name: "apply_patch patch", as: "ApplyPatch", args: []rename{{"patchText", "patch"}}},
		{name: "list", as: "LS", args: []rename{{"path", "path"}}},
		{name: "glob", as: "Glob", args: []rename{{"pattern", "pattern"}, {"path", "path"}}},
		{name: "grep", as: "Grep", args: []rename{{"pattern", "pattern"}, {"path", "path"}, {"include", "glob"}}},
		{name: "webfetch", as: "WebFetch", args: []rename{{"url", "url"}}},
		{name: "websearch codesearch", as: "WebSearch", args: []rename{{"query", "query"}}},
		{name: "read_mcp_resource", translate: readResource},
	},
	inert: []inert{
		{"Agent", "task"},
		{"TodoWrite", "todowrite todoread"},
		{"AskUserQuestion", "question"},
		{"EnterPlanMode", "plan_enter"},
		{"ExitPlanMode", "plan_exit"},
		{"Skill", "skill"},
		{"Think", "invalid"}, // how OpenCode tells the model that a call was malformed
		{"StructuredOutput", "StructuredOutput"},
		{"ListMcpResourcesTool", "list_mcp_resources list_mcp_resource_templates"},
	},
}

// parseOpenCode reads what Wombat's plugin sends: the arguments of OpenCode's own hook, and what it knows besides.
func parseOpenCode(payload []byte) (request, error) {
	var p struct {
		Input struct {
			Tool    string `json:"tool"`
			Session string `json:"sessionID"`
			CallID  string `json:"callID"`
		} `json:"input"`
		Output struct {
			Args jsontext.Value `json:"args"`
		} `json:"output"`
		Directory string         `json:"directory"`
		Shell     string         `json:"shell"`
		Run       string         `json:"run"`
		Worker    bool           `json:"worker"`
		After     bool           `json:"after"`
		Failed    bool           `json:"failed"`
		Prompt    bool           `json:"prompt"`
		Settings  jsontext.Value `json:"settings"`
	}
	err := decode(payload, &p)
	event := beforeTool
	switch {
	case p.Failed:
		event = afterFailure
	case p.After:
		event = afterTool
	case p.Prompt:
		event = beforeModel
	}
	return request{
		event: event, run: cmp.Or(p.Run, p.Input.Session), callID: p.Input.CallID, start: p.Directory, dir: p.Directory,
		worker: p.Worker, isMain: !p.Worker, tool: p.Input.Tool, input: p.Output.Args, settings: p.Settings, shell: p.Shell,
	}, err
}

func enterFromOpenCode(h *handler, _ *gateway.Gateway, _ string) (entry, error) {
	if !agents.IsShellScript(h.dirs, agents.OpenCode, h.shell) {
		return noEntry, hint.Errorf("commands must be contained, and OpenCode's setting \"shell\" is not Wombat's\n" +
			"hint: a person can run `wombat init`, remove any other such setting, and restart OpenCode")
	}
	return byShell, nil
}

// answerOpenCode always prints, so that the plugin can tell no opinion from a failure.
func answerOpenCode(_ event, o opinion, reason string) any {
	if o == noOpinion {
		return struct{}{}
	}
	return decision{o, reason}
}
