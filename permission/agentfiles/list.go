package agentfiles

// CLIs lists every known agent CLI. Whole directories such as ~/.claude are left
// out, since the CLIs have their agents keep plans and memory there.
var CLIs = [...]CLI{{
	Name: "claude", Dir: ".claude",
	Moves: []Move{{"CLAUDE_CONFIG_DIR", ".claude/"}, {"CLAUDE_CONFIG_DIR", ""}},
	System: System{
		Linux: "/etc/claude-code", MacOS: "/Library/Application Support/ClaudeCode", Windows: "C:/Program Files/ClaudeCode",
		Former: "C:/ProgramData/ClaudeCode",
	},
	NamedBy: []string{"CLAUDE_ENV_FILE"},
	Files: []File{
		{".claude/settings.json", Hook | Rules | Switches, Rules | Switches},
		{".claude/settings.local.json", Rules, Rules | Switches},
		{".claude.json", Servers, Other},
		{".mcp.json", 0, Servers},
		{".claude/hooks", Other, Other},
		{".claude/.config.json", Other, 0},
		{".claude/remote-settings.json", Managed, 0},
		{".claude/plugins", Other, 0},
		{".claude/shell-snapshots", Other, 0}, // these two are run before each shell command
		{".claude/session-env", Other, 0},
		{".claude/skills", Skills, Skills},
		{".claude/commands", Skills, Skills},
		{".claude/agents", Skills, Skills},
		{".claude/rules", Skills, Skills}, // loaded, with their imports, when a file that they name is read
		{".claude/workflows", Skills, Skills},
		{".claude/dev-mods", Skills, 0},
		{".claude/scheduled_tasks.json", 0, Skills},
	},
}, {
	Name: "codex", Dir: ".codex",
	Moves: []Move{{"CODEX_HOME", ".codex/"}},
	System: System{
		Linux: "/etc/codex", MacOS: "/etc/codex", Windows: "C:/ProgramData/OpenAI/Codex",
	},
	Files: []File{
		{".codex/hooks.json", Hook, Other},
		{".codex/config.toml", Servers | Switches, Servers | Switches},
		{".codex/*.config.toml", Other, Other}, // profiles
		{".codex/rules", Rules, Rules},
		{".codex/managed_config.toml", Managed, 0},
		{".codex/.env", Other, 0},
		{".codex/hooks", Other, Other},
		{".codex/environments", 0, Other}, // the scripts that set a worktree up
		{".codex/environments.toml", Other, 0},
		{".codex/plugins", Other, 0},
		{".agents/plugins", Other, Other},
		{".codex/packages", Other, 0}, // the shared server's program
		{".codex/shell_snapshots", Other, 0},
		{".codex/agents", Skills, Skills},
		{".codex/skills", Skills, Skills},
		{".agents/skills", Skills, Skills},
	},
}, {
	Name: "gemini", Dir: ".gemini",
	Moves: []Move{{"GEMINI_CLI_HOME", ""}},
	System: System{
		Linux: "/etc/gemini-cli", MacOS: "/Library/Application Support/GeminiCli", Windows: "C:/ProgramData/gemini-cli",
	},
	NamedBy: []string{GeminiSystemSettings, GeminiSystemDefaults, GeminiTrustedFolders},
	Files: []File{
		{".gemini/policies", Rules, Other},
		{".gemini/settings.json", Hook | Servers | Rules | Switches, Servers | Rules | Switches},
		{".gemini/extensions", Other, Other},
		{".gemini/.env", Other, Other},
		{".gemini/trustedFolders.json", Trust, 0},
		{".gemini/trusted_hooks.json", Other, 0},
		{".gemini/mcp-server-enablement.json", Other, 0},
		{".gemini/skills", Skills, Skills},
		{".gemini/commands", Skills, Skills},
		{".gemini/agents", Skills, Skills},
	},
}, {
	Name: "opencode", Dir: ".config/opencode",
	Moves: []Move{{"XDG_CONFIG_HOME", ".config/"}, {"XDG_CACHE_HOME", ".cache/"}},
	System: System{
		Linux: "/etc/opencode", MacOS: "/Library/Application Support/opencode", Windows: "C:/ProgramData/opencode",
	},
	NamedBy: []string{"OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_TUI_CONFIG"},
	Files: []File{
		{".config/opencode", Other, 0},
		{".config/opencode/plugins/wombat.js", Hook, 0},
		{".config/opencode/opencode.json", Servers | Rules, 0},
		{".config/opencode/opencode.jsonc", Servers | Rules, 0},
		{"opencode.json", 0, Servers | Rules},
		{"opencode.jsonc", 0, Servers | Rules},
		{".opencode/opencode.json", 0, Servers | Rules},
		{".opencode/opencode.jsonc", 0, Servers | Rules},
		{"tui.json", 0, Other}, {"tui.jsonc", 0, Other}, // these can name plugins too
		{".cache/opencode/packages", Other, 0}, // the plugins that come from npm
		{".opencode/package.json", 0, Other}, {".opencode/package-lock.json", 0, Other},
		{".opencode/.npmrc", 0, Other}, {".opencode/node_modules", 0, Other},
		{".opencode/plugin", 0, Other}, {".opencode/plugins", 0, Other},
		{".opencode/tool", 0, Other}, {".opencode/tools", 0, Other},
		{".opencode/skill", 0, Skills}, {".opencode/skills", 0, Skills},
		{".opencode/command", 0, Skills}, {".opencode/commands", 0, Skills},
		{".opencode/agent", 0, Skills}, {".opencode/agents", 0, Skills},
		{".opencode/mode", 0, Skills}, {".opencode/modes", 0, Skills},
	},
}, {
	Name: "copilot", Dir: ".copilot",
	Moves:  []Move{{"COPILOT_HOME", ".copilot/"}},
	System: System{Linux: "/etc/github-copilot", MacOS: "/etc/github-copilot"},
	Files: []File{
		{".copilot/hooks", Other, 0},
		{".copilot/hooks/wombat.json", Hook, 0},
		{".copilot/mcp-config.json", Servers, 0},
		{".copilot/settings.json", Switches, 0},
		{".copilot/config.json", Switches, 0},
		{".copilot/permissions-config.json", Other, 0},
		{".copilot/lsp-config.json", Other, 0},
		{".copilot/extensions", Other, 0},
		{".copilot/installed-plugins", Other, 0},
		{".copilot/skills", Skills, 0},
		{".copilot/agents", Skills, 0},
		{".mcp.json", 0, Servers},
		{".github/mcp.json", 0, Servers},
		{".github/copilot/settings.json", 0, Switches},
		{".github/copilot/settings.local.json", 0, Switches},
		{".github/hooks", 0, Other},
		{".github/extensions", 0, Other},
		{".github/lsp.json", 0, Other},
		{".vscode/mcp.json", 0, Other},
		{".github/skills", 0, Skills},
		{".github/agents", 0, Skills},
	},
}, {
	Name: "antigravity", Dir: ".gemini/config",
	Files: []File{
		{".gemini/config", Other, 0},
		{".gemini/config/hooks.json", Hook, 0},
		{".gemini/config/mcp_config.json", Servers, 0},
		{".gemini/antigravity-cli/settings.json", Other, 0},
		{".agents/hooks.json", 0, Other},
		{".agents/mcp_config.json", 0, Servers},
	},
}, {
	Name: "cursor", Dir: ".cursor",
	Moves: []Move{{"XDG_CONFIG_HOME", ".config/"}},
	System: System{
		Linux: "/etc/cursor", MacOS: "/Library/Application Support/Cursor", Windows: "C:/ProgramData/Cursor",
	},
	Files: []File{
		{".cursor/hooks.json", Hook, Other},
		{".cursor/mcp.json", Servers, Servers},
		{".cursor/cli-config.json", Other, 0},
		{".config/cursor/cli-config.json", Other, 0},
		{".cursor/cli.json", 0, Other},
		{".cursor/permissions.json", Other, Other},
		{".cursor/sandbox.json", Other, Other},
		{".cursor/hooks", Other, Other},
		{".cursor/plugins", Other, 0},
		{".cursor/worktrees.json", 0, Other}, // the commands that set a worktree up
		{".cursor/skills", Skills, Skills},
		{".cursor/commands", Skills, Skills},
		{".cursor/agents", Skills, Skills},
	},
}}

// The environment variables that name Gemini CLI's files.
const (
	GeminiSystemSettings = "GEMINI_CLI_SYSTEM_SETTINGS_PATH"
	GeminiSystemDefaults = "GEMINI_CLI_SYSTEM_DEFAULTS_PATH"
	GeminiTrustedFolders = "GEMINI_CLI_TRUSTED_FOLDERS_PATH"
)
