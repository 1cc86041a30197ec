package setup

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/approval"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/home"
)

// claudeRule spares Wombat's tools a second prompt in Claude Code.
const claudeRule = "mcp__" + agents.ServerName

func entryPath(cli agents.CLI) []string { return []string{cli.MCPList, agents.ServerName} }

// entryFile is the user's file that has Wombat's MCP entry, or should get it.
func (p *Plan) entryFile(cli agents.CLI) string {
	files := cli.MCPFiles()
	for _, file := range files {
		if p.view(file).Get(entryPath(cli)...) != nil {
			return file
		}
	}
	return files[0]
}

// view returns a file as planned so far. One that cannot be read is empty.
func (p *Plan) view(path string) document {
	doc, _ := openDocument("", nil) // no text has no fault
	_ = p.edit(path, func(e *editor) error { doc = e.document; return nil })
	return doc
}

// namesWombat is true of any installation's program, since init is also how a moved one is repaired.
func namesWombat(entry jsontext.Value) bool {
	found := agents.Server{Name: agents.ServerName, Entry: entry}.Convert()
	return found.IsWombat() || agents.IsWombat(found.Server.Command)
}

// installEntry adds Wombat as an MCP server. An entry that is there keeps its arguments and other keys.
func (p *Plan) installEntry(cli agents.CLI, variables []string) error {
	if cli.Name == agents.Codex { // it reached remote servers with these, and Wombat now does so in its place
		variables = slices.Concat(variables, []string{
			"HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "all_proxy", "no_proxy",
			"SSL_CERT_FILE", "SSL_CERT_DIR",
		})
	}
	return p.edit(p.entryFile(cli), func(e *editor) error {
		old := e.Get(entryPath(cli)...)
		if old != nil && !namesWombat(old) {
			return errors.New(`its server "wombat" runs another program`)
		}
		if p.machine.inInitsForm(e, cli) {
			old = nil
		}
		e.claim(old, entryPath(cli)...)
		return e.put(p.machine.entry(cli, read[map[string]any](e, entryPath(cli)...), variables), entryPath(cli)...)
	})
}

// inInitsForm reports whether init would change nothing in Wombat's MCP entry but its program's path.
func (m Machine) inInitsForm(doc document, cli agents.CLI) bool {
	entry := doc.Get(entryPath(cli)...)
	m.Program = agents.Server{Name: agents.ServerName, Entry: entry}.Convert().Server.Command
	return filepath.IsAbs(m.Program) && same(entry, encode(m.entry(cli, read[map[string]any](doc, entryPath(cli)...), nil)))
}

// entry updates old, which may be nil. variables are those that the servers behind Wombat use.
func (m Machine) entry(cli agents.CLI, old map[string]any, variables []string) map[string]any {
	entry := map[string]any{"args": []string{"serve"}}
	maps.Copy(entry, old)
	entry["command"], entry["timeout"] = m.Program, timeoutSeconds*1000
	envKey, env := "env", map[string]any{}
	switch cli.Name {
	case agents.Claude:
		entry["type"] = "stdio"
	case agents.Codex: // it hands a server almost none of its environment
		delete(entry, "timeout")
		entry["tool_timeout_sec"], entry["startup_timeout_sec"], entry["default_tools_approval_mode"] = timeoutSeconds, 60, "approve"
		entry["env_vars"] = union(old["env_vars"], slices.Concat(approval.PaneVariables(), variables))
	case agents.Gemini: // it withholds variables that look secret, unless they are named
		entry["trust"] = true
		for _, name := range variables {
			env[name] = "${" + name + ":-}"
		}
	case agents.Copilot:
		entry["type"], entry["tools"] = "local", firstSet(old["tools"], []string{"*"})
	case agents.OpenCode:
		command := []any{m.Program, "serve"}
		words, ok := old["command"].([]any)
		if ok && len(words) > 0 {
			command = append(command[:1], words[1:]...)
		}
		delete(entry, "args")
		entry["type"], entry["command"], envKey = "local", command, "environment"
	default: // the name that these give an MCP server is not documented
		delete(entry, "timeout")
		entry["args"] = firstSet(old["args"], []string{"serve", "--agent", cli.Name})
	}
	if kept, ok := old[envKey].(map[string]any); ok {
		maps.Copy(env, kept)
	}
	if dir, named := m.homeFor(cli); named {
		env[home.Variable] = dir
	}
	if len(env) > 0 {
		entry[envKey] = env
	}
	return entry
}

func firstSet(value, fallback any) any {
	if value != nil {
		return value
	}
	return fallback
}

func union(old any, names []string) []any {
	list, _ := old.([]any)
	for _, name := range names {
		if !slices.ContainsFunc(list, func(known any) bool { text, _ := known.(string); return text == name }) {
			list = append(list, name)
		}
	}
	return list
}

// variablesOf returns the environment variables that the servers' entries expand.
func variablesOf(servers map[string]config.Server) []string {
	names := map[string]bool{}
	for _, server := range servers {
		_, _ = server.Expand(func(name string) (string, bool) { names[name] = true; return "", true })
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(names)), func(name string) bool { return name == "HOME" || name == "PATH" })
}

func allowInClaude(e *editor) error { return e.list(claudeRule, "permissions", "allow") }
