// Package home names the files that Wombat keeps for a user, and reads, writes and locks the small ones.
package home

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Dirs holds the absolute directories that every Wombat process of a user shares.
type Dirs struct {
	User   string // the user's home directory
	Config string // what a person edits or must keep
	State  string // what Wombat records
	Work   string // where relative paths start, if not in this process's working directory
}

// Locate finds the directories. XDG variables are not read: some agent CLIs
// hide them from MCP servers but not from hooks, and the two must agree.
func Locate() (Dirs, error) { return LocateFor(os.Getenv, "", os.Getenv(Variable)) }

// Variable names one directory that stands for both Config and State.
const Variable = "WOMBAT_HOME"

// LocateFor is Locate for another process, given its variables, its working directory and its WOMBAT_HOME.
func LocateFor(getenv func(string) string, work, wombatHome string) (Dirs, error) {
	variable := "HOME"
	if runtime.GOOS == "windows" {
		variable = "USERPROFILE"
	}
	user := getenv(variable)
	if user == "" {
		return Dirs{}, fmt.Errorf("cannot find the home directory: $%s is not defined", variable)
	}
	d := Dirs{
		User:   filepath.Clean(user),
		Config: filepath.Join(user, ".config", "wombat"),
		State:  filepath.Join(user, ".local", "state", "wombat"),
		Work:   work,
	}
	if wombatHome != "" {
		d.Config = d.Abs(wombatHome)
		d.State = d.Config
	}
	return d, nil
}

// ExpandTilde puts the user's home in place of a leading ~. It leaves any other text as it is.
func (d Dirs) ExpandTilde(path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(d.User, rest)
	}
	return path
}

// Abs expands a leading ~ and makes a path that a person typed absolute.
func (d Dirs) Abs(path string) string {
	if expanded := d.ExpandTilde(path); expanded != path {
		return expanded
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.Work, path)
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// ConfigFile is config.json.
func (d Dirs) ConfigFile() string { return filepath.Join(d.Config, "config.json") }

// KeyFile is the gateway's default private key.
func (d Dirs) KeyFile() string { return filepath.Join(d.Config, "gateway.key") }

// Manifest is the default local manifest.
func (d Dirs) Manifest() string { return filepath.Join(d.Config, "permissions.json") }

// AuthDir holds the OAuth tokens of remote servers.
func (d Dirs) AuthDir() string { return filepath.Join(d.Config, "mcp-auth") }

// AuditLog is the default audit log.
func (d Dirs) AuditLog() string { return filepath.Join(d.State, "wombat-audit.jsonl") }

// StateDB is the SQLite file for approvals, budgets and notes.
func (d Dirs) StateDB() string { return filepath.Join(d.State, "state.db") }

// SecretsDir holds any other secret. No agent may read below it.
func (d Dirs) SecretsDir() string { return filepath.Join(d.State, "secrets") }

// DashboardsDir has a file for each port, which is locked while a dashboard listens there.
func (d Dirs) DashboardsDir() string { return filepath.Join(d.State, "dashboards") }

// KeepersDir holds the socket of each running keeper. A keeper ends when its socket goes.
func (d Dirs) KeepersDir() string { return filepath.Join(d.SecretsDir(), "keepers") }

// ShellsDir holds the scripts that stand in for the agent CLIs' shells.
func (d Dirs) ShellsDir() string { return filepath.Join(d.Config, "shells") }

// HookProgram is the small program that is installed beside wombat, for agent CLIs to start at each call.
func HookProgram(wombat string) string { return filepath.Join(filepath.Dir(wombat), "wombat-hook") }

// CallersDir holds who makes each MCP call that is on its way from the hook to the proxy.
func (d Dirs) CallersDir() string { return filepath.Join(d.State, "callers") }

// CallsDir holds what the hook before a tool leaves for the hook after it.
func (d Dirs) CallsDir() string { return filepath.Join(d.State, "calls") }

// AsksDir holds the asks for approvers whose answers no call has taken.
func (d Dirs) AsksDir() string { return filepath.Join(d.State, "asks") }

// BypassDir holds the bypass of each pane.
func (d Dirs) BypassDir() string { return filepath.Join(d.State, "bypass") }

// PinsDir holds the pinned tools and plugins.
func (d Dirs) PinsDir() string { return filepath.Join(d.State, "pins") }

// AcceptedFile records the edits of manifests that a person has accepted.
func (d Dirs) AcceptedFile() string { return filepath.Join(d.State, "accepted.json") }

// ManifestCopiesDir holds the manifests that running agents are locked to.
func (d Dirs) ManifestCopiesDir() string { return filepath.Join(d.State, "manifests") }

// CredentialsDir holds the credentials that were fetched.
func (d Dirs) CredentialsDir() string { return filepath.Join(d.State, "credentials") }

// ReportsDir holds how far each log has been reported to an issuer.
func (d Dirs) ReportsDir() string { return filepath.Join(d.State, "reports") }

// RunsDir holds a record of each run of an agent CLI.
func (d Dirs) RunsDir() string { return filepath.Join(d.State, "runs") }

// DraftsDir holds a manifest while `wombat edit` has it open.
func (d Dirs) DraftsDir() string { return filepath.Join(d.State, "drafts") }

// ExampleDir holds the manifest of `wombat --example`.
func (d Dirs) ExampleDir() string { return filepath.Join(d.State, "example") }

// SandboxDir holds the caches of contained programs, and the lock that their changes share.
func (d Dirs) SandboxDir() string { return filepath.Join(d.State, "sandbox") }
