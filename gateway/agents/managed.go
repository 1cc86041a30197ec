package agents

import (
	"bytes"
	"path/filepath"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/permission/agentfiles"
)

// This file has what `wombat init --system` and the hook must agree on, so that each call is decided once.

const (
	// ManagedFlag marks the hook in a CLI's managed settings.
	ManagedFlag = "--managed"

	// ClaudeManagedVariable is set by the file that holds Claude Code's managed hook. It shows that the file
	// was loaded, which Claude Code need not do if managed settings also come from elsewhere.
	ClaudeManagedVariable = "WOMBAT_MANAGED_HOOK"
)

// ManagedHookFile returns the administrator's file that names Wombat's hook, or "" if the CLI has no such settings.
func (c CLI) ManagedHookFile() string {
	name := map[string]string{
		Claude:   "managed-settings.d/wombat.json",
		Codex:    "hooks.json",
		Gemini:   "settings.json",
		OpenCode: "opencode.json",
		Copilot:  "policy.d/wombat.json",
		Cursor:   "hooks.json",
	}[c.Name]
	if name == "" {
		return ""
	}
	return filepath.Join(c.SystemDir(), name)
}

// ManagedPlugin is the file of OpenCode's managed plugin.
func (c CLI) ManagedPlugin() string { return filepath.Join(c.SystemDir(), "wombat.js") }

// ManagedMovedBy returns the variable that now has the CLI look for its managed settings elsewhere, or "".
func (c CLI) ManagedMovedBy() string {
	variable := map[string]string{
		Gemini:   agentfiles.GeminiSystemSettings,
		OpenCode: "OPENCODE_TEST_MANAGED_CONFIG_DIR",
	}[c.Name]
	if variable == "" || c.getenv(variable) == "" {
		return ""
	}
	return variable
}

// RunsManagedHook reports whether a running CLI has loaded Wombat's managed hook. In doubt it is false.
func (c CLI) RunsManagedHook() bool {
	switch {
	case c.ManagedHookFile() == "", c.ManagedMovedBy() != "":
		return false
	case c.Name == Claude && c.getenv(ClaudeManagedVariable) == "":
		return false
	case c.Name == OpenCode:
		return isManagedWith(c.ManagedHookFile(), filepath.Base(c.ManagedPlugin())) &&
			home.CheckRootOnly(c.ManagedPlugin()) == nil
	}
	return isManagedWith(c.ManagedHookFile(), " "+ManagedFlag)
}

// isManagedWith reports whether a file is root's, and has text in its hooks or plugins.
func isManagedWith(file, text string) bool {
	settings, err := readSettings(file)
	if err != nil || home.CheckRootOnly(file) != nil {
		return false
	}
	return bytes.Contains(ValueAt(settings, "hooks"), []byte(text)) ||
		bytes.Contains(ValueAt(settings, "plugin"), []byte(text))
}
