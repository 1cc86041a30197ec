package agents

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/permission/agentfiles"
)

// Behind Wombat a server's tools have other names: mcp__memory__read becomes mcp__wombat__memory__read.
// This file finds the CLIs' own restrictions that would then stop matching.

const restricting = agentfiles.Hook | agentfiles.Rules | agentfiles.Switches | agentfiles.Servers

// Restrictions is the text of a CLI's deny rules, hooks and lists of disabled servers in one file.
type Restrictions struct {
	File       string
	Unreadable bool
	text       []byte
}

// Names reports whether the restrictions may be about a server. It goes by their text, so it errs toward yes.
func (r Restrictions) Names(server string) bool {
	for _, spelling := range []string{`mcp__%s`, `mcp_%s_`, `"%s"`, `"%s_`, `"%s*`} {
		if bytes.Contains(r.text, fmt.Appendf(nil, spelling, server)) {
			return true
		}
	}
	return r.Unreadable
}

// Restrictions returns those of the user, of the administrator, and of the projects in dirs.
func (c CLI) Restrictions(dirs ...string) (found []Restrictions) {
	files, agentDirs := append(c.UserFiles(restricting), c.ManagedFiles()...), c.UserFiles(agentfiles.Skills)
	own := len(files)
	for _, dir := range dirs {
		files = append(files, c.ProjectFiles(restricting, dir)...)
		agentDirs = append(agentDirs, c.ProjectFiles(agentfiles.Skills, dir)...)
	}
	for i, listed := range files {
		for _, file := range Existing([]string{listed}) {
			ext := path.Ext(file)
			if ext == ".js" || ext == ".rules" { // these name no server
				continue
			}
			settings, err := readSettings(file)
			found = append(found, Restrictions{file, err != nil, c.restrictionsIn(settings, i >= own)})
		}
	}
	for _, dir := range agentDirs { // a sub-agent lists the tools that it may or may not use
		for _, file := range Glob(dir, "*.md") {
			text, _ := ReadFile(file)
			header, _, _ := bytes.Cut(text, []byte("\n---"))
			found = append(found, Restrictions{File: file, text: header})
		}
	}
	return found
}

func (c CLI) restrictionsIn(settings jsontext.Value, isProject bool) (text []byte) {
	for _, keys := range [][]string{
		{"hooks"}, {"permissions", "deny"}, {"permissions", "ask"}, {"deniedMcpServers"}, // Claude Code
		{"mcp", "excluded"}, {"tools", "exclude"}, {"rule"}, // Gemini CLI
		{"disabledMcpServers"}, // Copilot CLI
	} {
		text = append(text, ValueAt(settings, keys...)...)
	}
	if c.Name == OpenCode {
		for _, key := range []string{"permission", "tools", "agent"} {
			text = append(text, ValueAt(settings, key)...)
		}
	}
	projects, _ := members(ValueAt(settings, "projects"))
	for _, project := range projects {
		text = append(text, ValueAt(project, "disabledMcpServers")...)
	}
	// In these two, a project can switch the user's server, or some of its tools, off.
	if isProject && (c.Name == Codex || c.Name == OpenCode) {
		servers, _ := members(ValueAt(settings, c.MCPList))
		for name := range servers {
			text = append(text, `"`+name+`"`...)
		}
	}
	return text
}

// KnownProjects returns the directories in which the CLI remembers having run.
func (c CLI) KnownProjects() (dirs []string) {
	settings, _ := readSettings(c.MCPFile)
	lists := []jsontext.Value{ValueAt(settings, "projects")}
	for _, file := range c.UserFiles(agentfiles.Trust) {
		folders, _ := readSettings(file)
		lists = append(lists, folders)
	}
	for _, list := range lists {
		projects, _ := members(list)
		dirs = append(dirs, slices.Sorted(maps.Keys(projects))...)
	}
	return dirs
}

// DenyRule returns a deny rule of Claude Code's, in force in dir, that matches a tool's name, and the rule's file.
func (c CLI) DenyRule(server, tool, dir string) (rule, file string) {
	files := slices.Concat(c.UserFiles(agentfiles.Switches), c.ProjectFiles(agentfiles.Rules, dir), c.ManagedFiles())
	for _, file := range files {
		settings, _ := readSettings(file) // Claude Code too passes over a file that it cannot read
		var rules []any
		_ = json.Unmarshal(ValueAt(settings, "permissions", "deny"), &rules)
		for _, rule := range rules {
			rule, _ := rule.(string)
			matches, _ := path.Match(rule, "mcp__"+server+"__"+tool)
			if matches || rule == "mcp__"+server {
				return rule, file
			}
		}
	}
	return "", ""
}

// readSettings returns a JSON or TOML file as one JSON object.
func readSettings(file string) (jsontext.Value, error) {
	data, err := ReadFile(file)
	if err != nil {
		return nil, err
	}
	settings, err := ParseSettings(file, data)
	if err != nil {
		return nil, err
	}
	return json.Marshal(settings, jsontext.AllowInvalidUTF8(true))
}

// ValueAt follows keys through JSON objects. It returns nil if one is missing.
func ValueAt(value jsontext.Value, keys ...string) jsontext.Value {
	for _, key := range keys {
		object, _ := members(value)
		value = object[key]
	}
	return value
}
