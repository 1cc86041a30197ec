package hook

import (
	"cmp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway/agents"
)

// Copilot capitalises its tools' names for hooks written in Claude Code's form.
var copilot = dialect{
	name: agents.Copilot, parse: parseCopilot, answer: answerCopilot, prompts: true, timeout: 30 * time.Second,
	entry: byPrefixAlways, rewrite: rewriteCopilot,
	startVariables: []string{"COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"},
	mcpSeparator:   "-",
	tools: []builtin{
		{name: "bash", as: "Bash", args: []rename{{"command", "command"}}},
		{name: "Bash", as: systemShell, args: []rename{{"command", "command"}}},
		{name: "powershell", as: "PowerShell", args: []rename{{"command", "command"}}},
		{name: "view show_file Read", as: "Read", args: []rename{{"path file_path", "file_path"}}},
		{name: "create Write", as: "Write", args: []rename{{"path file_path", "file_path"}, {"file_text", "content"}}},
		{name: "edit Edit", as: "Edit", translate: copilotEdit,
			args: []rename{{"path file_path", "file_path"}, {"old_str", "old_string"}, {"new_str", "new_string"}}},
		{name: "str_replace_editor", as: "Edit", translate: copilotEditor, args: []rename{{"path", "file_path"}}},
		{name: "apply_patch", as: "ApplyPatch", args: []rename{{"patch input", "patch"}}},
		{name: "glob Glob", as: "Glob", translate: copilotSearch, args: []rename{{"pattern", "pattern"}, {"paths", "path"}}},
		{name: "grep rg Grep", as: "Grep", translate: copilotSearch, args: []rename{{"pattern", "pattern"},
			{"paths", "path"}, {"glob", "glob"}, {"type", "type"}}},
		{name: "web_fetch WebFetch", as: "WebFetch", args: []rename{{"url", "url"}}},
		{name: "web_search WebSearch", as: "WebSearch", args: []rename{{"query", "query"}}},
		{name: "sql session_store_sql", translate: copilotSQL},
	},
	inert: []inert{
		{"Agent", "task"},
		{"SendMessage", "write_agent"},
		{"ListAgents", "list_agents"},
		{"TaskOutput", "read_agent read_bash list_bash read_powershell list_powershell task_complete"},
		{"TaskStop", "stop_bash stop_powershell"},
		{"TodoWrite", "update_todo report_intent"},
		{"AskUserQuestion", "ask_user"},
		{"ExitPlanMode", "exit_plan_mode"},
		{"Skill", "skill fetch_copilot_cli_documentation"},
		{"ToolSearch", "tool_search_tool tool_search_tool_regex"},
	},
}

func parseCopilot(payload []byte) (request, error) {
	var p struct {
		claudePayload
		OwnSession string         `json:"sessionId"`
		OwnTool    string         `json:"toolName"`
		Args       jsontext.Value `json:"toolArgs"`
		Parent     string         `json:"parentAgentId"`
		SubAgent   string         `json:"agentType"`
		Result     jsontext.Value `json:"toolResult"`
		Error      jsontext.Value `json:"error"`
		Prompt     jsontext.Value `json:"prompt"`
	}
	if err := decode(payload, &p); err != nil {
		return request{}, err
	}
	r, err := p.request()
	if p.OwnTool != "" {
		r.run, r.worker, r.tool, r.input = cmp.Or(p.Parent, p.OwnSession), p.Parent != "", p.OwnTool, p.Args
		r.subAgent, r.isMain = p.SubAgent, !r.worker
	}
	switch {
	case p.Source != nil && p.OwnSession != "" && r.tool == "" && p.Args == nil: // its own form names no event
		r.event, r.run = sessionStart, p.OwnSession
	case p.Prompt != nil && p.OwnSession != "" && r.tool == "" && p.Args == nil:
		r.event, r.run = beforeModel, p.OwnSession
	case p.Result.Kind() == '{':
		r.event, r.result = afterTool, p.Result
	case p.Error.Kind() == '"':
		r.event = afterFailure
	}
	r.input = unwrapped(r.input)
	if err == nil && r.input.Kind() == '"' { // a patch comes bare
		r.input, err = json.Marshal(map[string]jsontext.Value{"patch": r.input})
	}
	r.keepPrompt = true // an allow would override the user's own --deny-tool
	return r, err
}

func answerCopilot(_ event, o opinion, reason string) any {
	if o == noOpinion {
		return nil
	}
	return rewriteCopilot(o, reason, nil)
}

func rewriteCopilot(o opinion, reason string, input jsontext.Value) any {
	return struct {
		Decision opinion        `json:"permissionDecision,omitzero"`
		Reason   string         `json:"permissionDecisionReason,omitzero"`
		Input    jsontext.Value `json:"modifiedArgs,omitzero"`
	}{o, reason, input}
}

// copilotEdit knows a patch, which hooks in Claude Code's form get as an Edit.
func copilotEdit(t *translation) error {
	patch, err := t.input.String("patch")
	if patch != "" && t.args["file_path"] == nil {
		t.call.Tool, t.args["patch"] = "ApplyPatch", patch
	}
	return err
}

func copilotEditor(t *translation) error {
	command, err := t.input.String("command")
	if command == "view" {
		t.call.Tool = "Read"
	}
	return err
}

// copilotSearch covers both readings of path, which older versions take and newer ones ignore.
func copilotSearch(t *translation) error {
	old, err := t.input.String("path")
	if old == "" {
		return err
	}
	var paths []string
	list, _ := t.input.Value("paths")
	if list.Kind() == '[' {
		err = t.input.Decode("paths", &paths)
	}
	if len(paths) == 0 {
		paths = []string{cmp.Or(t.text("path"), ".")}
	}
	t.args["path"] = append(paths, old)
	return err
}

// copilotSQL passes queries on the session's own database, where Copilot keeps its to-do list.
// One that could open another file stays an unknown tool.
func copilotSQL(t *translation) error {
	query, err := t.input.String("query")
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return (r < 'a' || r > 'z') && r != '_' })
	for _, word := range words {
		switch word {
		case "attach", "vacuum", "load_extension", "readfile", "writefile":
			return err
		}
	}
	t.call.Tool = "TodoWrite"
	return err
}
