package hook

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway/agents"
)

var codex = dialect{
	name: agents.Codex, parse: parseCodex, answer: answerCodex, timeout: 10 * time.Minute,
	entry: enterFromCodex, rewrite: rewriteCodex,
	mcpPrefix: "mcp__", mcpSeparator: "__",
	tools: []builtin{
		{name: "Bash", as: systemShell, args: []rename{{"command", "command"}}},
		{name: "apply_patch", as: "ApplyPatch", args: []rename{{"command", "patch"}}},
		{name: "view_image", as: "Read", args: []rename{{"path", "file_path"}}},
		{name: "read_mcp_resource", translate: readResource},
	},
	// Codex puts a tool's namespace straight before its name.
	inert: []inert{
		{"Agent", "spawn_agent collaborationspawn_agent multi_agent_v1resume_agent"},
		{"SendMessage", "multi_agent_v1send_input collaborationsend_message collaborationfollowup_task send_message_to_user_async"},
		{"TaskOutput", "multi_agent_v1wait_agent collaborationwait_agent"},
		{"TaskStop", "multi_agent_v1close_agent collaborationinterrupt_agent"},
		{"ListAgents", "collaborationlist_agents list_agent_models"},
		{"TodoWrite", "update_plan create_goal get_goal update_goal"},
		{"AskUserQuestion", "request_user_input request_user_input_async message_userrequest_user_input"},
		{"Sleep", "clocksleep clockcurr_time"},
		{"ListMcpResourcesTool", "list_mcp_resources list_mcp_resource_templates"},
	},
}

func parseCodex(payload []byte) (request, error) {
	var p struct {
		claudePayload
		Parent string `json:"parent_tool_use_id"`
	}
	if err := decode(payload, &p); err != nil {
		return request{}, err
	}
	r, err := p.request()
	if r.tool == "apply_patch" { // Codex applies a patch in a command itself
		r.replacedID = p.Parent
	}
	// Before a command or a patch, Codex's prompt is how it leaves its sandbox.
	// The payload does not tell why it asks.
	r.keepPrompt = !strings.HasPrefix(r.tool, "mcp__")
	return r, err
}

// rewriteCodex says allow, without which Codex takes no new arguments. It skips none of Codex's prompts.
func rewriteCodex(_ opinion, _ string, input jsontext.Value) any {
	return rewriteClaude(allow, "", input)
}

func answerCodex(e event, o opinion, reason string) any {
	if e == beforeTool && o == allow {
		return nil // Codex takes that for a failed hook
	}
	return answerClaude(e, o, reason)
}
