package hook

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission/resolve"
)

// maxGuessEntries bounds the search for the file that Gemini's replace would guess.
const maxGuessEntries = 200_000

var gemini = dialect{
	name: agents.Gemini, parse: parseGemini, answer: answerGemini, timeout: time.Minute,
	entry: byPrefixAlways, rewrite: rewriteGemini,
	startVariables: []string{"GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR"},
	mcpPrefix:      "mcp_", mcpSeparator: "_",
	tools: []builtin{
		{name: "run_shell_command", as: systemShell, dir: "dir_path", args: []rename{{"command", "command"}}},
		{name: "read_file", as: "Read", translate: geminiPaths, args: []rename{{"file_path", "file_path"}}},
		{name: "write_file", as: "Write", translate: geminiPaths, args: []rename{{"file_path", "file_path"}, {"content", "content"}}},
		{name: "replace", as: "Edit", translate: geminiReplace, args: []rename{{"file_path", "file_path"},
			{"old_string", "old_string"}, {"new_string", "new_string"}}},
		{name: "list_directory", as: "LS", translate: geminiPaths, args: []rename{{"dir_path", "path"}}},
		{name: "glob", as: "Glob", translate: geminiPaths, args: []rename{{"pattern", "pattern"}, {"dir_path", "path"}}},
		{name: "grep_search search_file_content", as: "Grep", translate: geminiPaths,
			args: []rename{{"pattern", "pattern"}, {"dir_path", "path"}, {"include_pattern", "glob"}, {"no_ignore", "no_ignore"}}},
		{name: "read_many_files", as: "Grep", translate: geminiReadMany},
		{name: "web_fetch", as: "WebFetch", translate: geminiFetch},
		{name: "google_web_search", as: "WebSearch", args: []rename{{"query", "query"}}},
		{name: "read_mcp_resource", translate: geminiResource},
	},
	inert: []inert{
		{"Agent", "invoke_agent"},
		{"TodoWrite", "write_todos update_topic tracker_create_task tracker_update_task tracker_get_task " +
			"tracker_list_tasks tracker_add_dependency tracker_visualize"},
		{"TaskOutput", "list_background_processes read_background_output complete_task"},
		{"AskUserQuestion", "ask_user"},
		{"EnterPlanMode", "enter_plan_mode"},
		{"ExitPlanMode", "exit_plan_mode"},
		{"Skill", "activate_skill get_internal_docs"},
		{"ListMcpResourcesTool", "list_mcp_resources"},
	},
}

func parseGemini(payload []byte) (request, error) {
	var p struct {
		claudePayload
		MCP struct {
			Server  string `json:"server_name"`
			Tool    string `json:"tool_name"`
			Command string `json:"command"`
			URL     string `json:"url"`
		} `json:"mcp_context"`
	}
	if err := decode(payload, &p); err != nil {
		return request{}, err
	}
	r, err := p.request()
	r.mcp = mcpOrigin{server: p.MCP.Server, tool: p.MCP.Tool, command: p.MCP.Command + p.MCP.URL}
	return r, err
}

// answerGemini only ever denies: Gemini prompts in spite of an allow.
func answerGemini(_ event, o opinion, reason string) any {
	if o != deny {
		return nil
	}
	return decision{o, reason}
}

func rewriteGemini(_ opinion, _ string, input jsontext.Value) any {
	return map[string]any{"hookSpecificOutput": map[string]any{"hookEventName": "BeforeTool", "tool_input": input}}
}

// geminiPaths undoes Gemini's repairs of a path, so that what is checked is what it opens.
func geminiPaths(t *translation) error {
	for _, key := range []string{"file_path", "path"} {
		name := t.text(key)
		plain, err := url.PathUnescape(name)
		if err == nil && plain != name || strings.HasPrefix(name, "file://") {
			return hint.Errorf("the path %.200q would be decoded like a URL\nhint: give the plain path", name)
		}
		first, _, _ := strings.Cut(filepath.ToSlash(name), "/")
		if key != "file_path" || !strings.HasPrefix(name, "@") {
			continue
		}
		if first == "@" {
			first = name
		}
		if !home.Exists(filepath.Join(t.call.Dir, first)) {
			t.args[key] = strings.TrimLeft(name[1:], `/\`)
		}
	}
	return nil
}

// geminiReplace refuses a relative path that Gemini would complete by searching the project.
func geminiReplace(t *translation) error {
	if err := geminiPaths(t); err != nil {
		return err
	}
	name := t.text("file_path")
	if name == "" || filepath.IsAbs(name) || t.text("old_string") == "" || home.Exists(filepath.Join(t.call.Dir, name)) {
		return nil
	}
	return refuseGuess(os.DirFS(t.call.Dir), t.call.Dir, name)
}

// refuseGuess searches the tree at dir for a file whose path ends in name.
func refuseGuess(tree fs.FS, dir, name string) error {
	const advice = "\nhint: give the file's full path"
	suffix, seen := strings.ReplaceAll(name, `\`, "/"), 0
	return fs.WalkDir(tree, ".", func(found string, entry fs.DirEntry, _ error) error {
		seen++
		switch {
		case seen > maxGuessEntries:
			return hint.Errorf("%.200q does not exist, and there are more than %d files that could be edited in its place"+
				advice, name, maxGuessEntries)
		case entry != nil && !entry.IsDir() && strings.HasSuffix(filepath.ToSlash(dir)+"/"+found, suffix):
			return hint.Errorf("%.200q does not exist, and another file would be edited in its place"+advice, name)
		}
		return nil
	})
}

// geminiReadMany reads, at most, all that lies below the fixed part of each pattern.
func geminiReadMany(t *translation) error {
	var patterns []string
	if err := t.input.Decode("include", &patterns); err != nil {
		return err
	}
	globs := geminiNames(t.call.Dir, patterns)
	if globs != "" {
		t.args["glob"] = globs
	}
	for i, pattern := range patterns {
		wild := strings.IndexAny(pattern, `*?[{(!\`)
		if wild >= 0 {
			if strings.Contains(pattern[wild:], "..") || strings.Contains(pattern[wild:], "{") && strings.Contains(pattern[wild:], "/") {
				return hint.Errorf("the pattern %.200q could lead anywhere\nhint: name each directory in a pattern of its own", pattern)
			}
			patterns[i] = filepath.Dir(pattern[:wild] + "x")
		}
	}
	t.args["path"], t.args["no_ignore"] = patterns, true
	return nil
}

// geminiNames returns globs for the names of the files that patterns match, in either case as
// Gemini matches them, or "" if a pattern may match any name.
func geminiNames(dir string, patterns []string) string {
	var globs strings.Builder
	for _, pattern := range patterns {
		name := pattern[strings.LastIndexByte(pattern, '/')+1:]
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(dir, pattern)
		}
		info, err := os.Stat(pattern)
		if err == nil && info.IsDir() || strings.Trim(name, "*.") == "" || strings.Contains(name, "**") {
			return ""
		}
		globs.WriteByte(' ')
		for _, c := range strings.ToLower(name) {
			switch {
			case 'a' <= c && c <= 'z':
				fmt.Fprintf(&globs, "[%c%c]", c, c-'a'+'A')
			case strings.ContainsRune("0123456789*._-", c):
				globs.WriteRune(c)
			default:
				return ""
			}
		}
	}
	return strings.TrimSpace(globs.String())
}

// geminiFetch finds the URLs in the prompt as Gemini does: each word that holds ://.
func geminiFetch(t *translation) error {
	prompt, promptErr := t.input.String("prompt")
	direct, directErr := t.input.String("url")
	var urls []string
	if direct != "" {
		urls = append(urls, direct)
	}
	for _, word := range strings.FieldsFunc(prompt, isScriptSpace) {
		if strings.Contains(word, "://") {
			urls = append(urls, word)
		}
	}
	t.args["url"] = urls
	if len(urls) == 1 {
		t.args["url"] = urls[0]
	}
	if len(urls) == 0 {
		return errors.New("the prompt holds no URL")
	}
	return errors.Join(promptErr, directErr)
}

// isScriptSpace is JavaScript's \s, which differs from Go's white space.
func isScriptSpace(r rune) bool {
	return r >= '\u2000' && r <= '\u200a' || strings.ContainsRune("\t\n\v\f\r \u00a0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff", r)
}

// geminiResource reads a resource named as server:uri. Without the server it stays an unknown tool.
func geminiResource(t *translation) error {
	name, err := t.input.String("uri")
	server, uri, ok := strings.Cut(name, ":")
	if ok && !strings.HasPrefix(uri, "/") {
		t.call.Server, t.call.Tool, t.args["uri"] = server, resolve.ReadResource, uri
	}
	return err
}
