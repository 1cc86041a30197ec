// Package shell resolves the agent CLIs' built-in tools, the shell among them,
// to the same resources as MCP tools, so that one grant holds at every door.
//
// The analysis of a command line is in the packages below it: bash knows the
// language, effects the programs, and gitrepo, ignore, members and script the
// files and little languages that those programs read.
package shell

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell/internal/effects"
	"github.com/wombat/wombat/permission/shell/internal/ignore"
)

// Native returns the resolver for the server "native". Its tools and arguments have Claude Code's names.
func Native() resolve.Resolver { return native{} }

// touchNothing lists the tools that only steer the agent itself, apart from what loadForPrompt finds.
var touchNothing = []string{
	"Agent", "Task", "TodoWrite", "TodoRead", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput",
	"TaskStop", "BashOutput", "KillShell", "KillBash", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "Skill",
	"ToolSearch", "SendMessage", "ListAgents", "Sleep", "ScheduleWakeup", "CronCreate", "CronDelete", "CronList",
	"StructuredOutput", "ListMcpResourcesTool", "Think", "ReportFindings", "RefreshMcpTools", "ReadNotifications",
	"ProposeGoal", "ProposeSkills", "PushNotification", "SendUserMessage", "TeamCreate", "TeamDelete",
}

type native struct{}

// tool is how one built-in tool resolves.
type tool struct {
	modes   permission.Mode
	resolve func(*resolve.Scope, resolve.Args) error
}

// lookUp leaves out WebSearch, which has no resource but tool/native/WebSearch: the CLI's provider does the searching.
func lookUp(name string) (tool, bool) {
	const read, write, remove = permission.Read, permission.Write, permission.Delete
	switch name {
	case "Bash", "Monitor":
		return tool{permission.AllModes, command}, true
	case "PowerShell":
		return tool{permission.AllModes, powerShell}, true
	case "Read":
		return onFile("file_path", read), true
	case "Write":
		return onFile("file_path", write), true
	case "Edit", "MultiEdit": // the result shows the lines around the change
		return onFile("file_path", read|write), true
	case "NotebookRead":
		return onFile("notebook_path", read), true
	case "NotebookEdit":
		return onFile("notebook_path", write), true
	case "LSP":
		return onFile("filePath", read), true
	case "Delete":
		return tool{remove, deleteFile}, true
	case "ApplyPatch":
		return tool{read | write | remove, applyPatch}, true
	case "LS", "Glob":
		return tool{read, list}, true
	case "Grep":
		return tool{read, grep}, true
	case "WebFetch":
		return tool{read, fetch}, true
	case "Workflow":
		return tool{read, workflow}, true
	case InstructionsTool:
		return tool{read, loadAtStart}, true
	case "EnterWorktree", "ExitWorktree":
		return tool{write, worktree}, true
	}
	return tool{}, slices.Contains(touchNothing, name)
}

func (native) Modes(name string) (permission.Mode, bool) {
	t, ok := lookUp(name)
	return t.modes, ok
}

func (native) Resolve(s *resolve.Scope, call resolve.Call) error {
	t, known := lookUp(call.Tool)
	if t.modes != 0 {
		err := t.resolve(s, call.Args)
		cli, _ := permission.SplitCaller(call.Agent)
		if err == nil && call.Tool == "Grep" && cli == "gemini" {
			err = grepWithoutRipgrep(s, call.Args)
		}
		loadInstructions(s, call.Tool)
		return err
	}
	loadForPrompt(s, call)
	if !known || call.Tool == "SendUserMessage" {
		transferFiles(s, call.Args)
	}
	if !known {
		return resolve.ErrNoRule
	}
	return nil
}

// transferFiles reports the files that a tool such as Artifact or SendUserFile uploads or saves.
// New tools of the kind keep coming, so it goes by the names of their arguments.
func transferFiles(s *resolve.Scope, args resolve.Args) {
	root, _ := args.Text("root")
	var send func(value any)
	send = func(value any) {
		switch value := value.(type) {
		case string:
			attach(s, s.Dir, value, resolve.Access{Walk: new(resolve.Walk)})
			if root != "" {
				attach(s, s.Dir, root+"/"+value, resolve.Access{Walk: new(resolve.Walk)})
			}
		case []any:
			for _, item := range value {
				send(item)
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				send(value[key])
			}
		}
	}
	for _, name := range []string{"file_path", "file_paths", "files", "attachments", "local_path", "localPath"} {
		var value any
		if args.Decode(name, &value) != nil {
			s.Unknown(fmt.Sprintf("the argument %q cannot be read", name))
		}
		send(value)
	}
	dir, _ := args.Text("out_dir")
	if dir != "" && s.File(dir, permission.Write) != nil {
		s.Unknown(`the argument "out_dir" is no path`)
	}
}

func required(args resolve.Args, name string) (string, error) {
	value, err := args.String(name)
	if err == nil && value == "" {
		err = fmt.Errorf("the argument %q is missing", name)
	}
	return value, err
}

// each calls do for an argument that is a string or a list of them, or once with fallback if it is absent.
func each(args resolve.Args, name, fallback string, do func(string) error) error {
	var values []string
	if value, err := args.String(name); err == nil {
		values = []string{value}
	} else if err := args.Decode(name, &values); err != nil {
		return err
	}
	if len(values) == 0 {
		values = []string{""}
	}
	for _, value := range values {
		value = cmp.Or(value, fallback)
		if value == "" {
			return fmt.Errorf("the argument %q is missing", name)
		}
		if err := do(value); err != nil {
			return err
		}
	}
	return nil
}

func onFile(argument string, mode permission.Mode) tool {
	return tool{mode, func(s *resolve.Scope, args resolve.Args) error {
		name, err := required(args, argument)
		if err != nil {
			return err
		}
		return eachReading(s, name, func(file string) {
			s.Add(resolve.Access{Path: file, Mode: mode})
			for _, written := range []string{"content", "new_string"} {
				text, _ := args.Text(written)
				writeInstructions(s, file, text)
			}
		})
	}}
}

// eachReading calls do with each file that a path may name. The CLIs disagree on whether
// to trim it, to expand its ~, and to take out its ".." before following links.
func eachReading(s *resolve.Scope, name string, do func(file string)) error {
	names := []string{name}
	trimmed := strings.TrimSpace(name)
	if trimmed != name && trimmed != "" {
		names = append(names, trimmed)
	}
	if strings.HasPrefix(name, "~") && strings.Contains(name, "..") {
		names = append(names, "./"+name)
	}
	for _, name := range names {
		file, err := s.Expand(name)
		if err != nil {
			return err
		}
		do(file)
		if strings.Contains(file, "/..") {
			do(path.Clean(file))
		}
	}
	return nil
}

func command(s *resolve.Scope, args resolve.Args) error {
	var socket struct {
		URL string `json:"url"`
	}
	if err := args.Decode("ws", &socket); err != nil {
		return err
	}
	line, err := args.String("command")
	switch {
	case err != nil:
		return err
	case socket.URL != "":
		err = s.URL(socket.URL, permission.Read)
	case line == "":
		return errors.New(`the argument "command" is missing`)
	}
	effects.Bash(s, line)
	return err
}

func powerShell(s *resolve.Scope, _ resolve.Args) error {
	s.Unknown("Wombat cannot read PowerShell")
	return nil
}

func deleteFile(s *resolve.Scope, args resolve.Args) error {
	name, err := required(args, "file_path")
	if err != nil {
		return err
	}
	return eachReading(s, name, func(file string) {
		s.Add(resolve.Access{Path: file, Mode: permission.Delete, NoFollow: true, Walk: new(resolve.Walk)})
	})
}

func applyPatch(s *resolve.Scope, args resolve.Args) error {
	patch, err := required(args, "patch")
	if err != nil {
		return err
	}
	return effects.Patch(s, patch)
}

// list reads the directory whose names are listed, which a pattern may move by starting with one of its own.
func list(s *resolve.Scope, args resolve.Args) error {
	pattern, err := args.String("pattern")
	if err != nil {
		return err
	}
	patterns, ok := ignore.Alternatives(pattern)
	if !ok {
		patterns = []string{pattern}
		if strings.Contains(pattern, "..") || strings.Contains(pattern, ",/") || strings.Contains(pattern, "{/") {
			s.Unknown("the pattern's braces may lead to another directory")
		}
	}
	return each(args, "path", ".", func(dir string) error {
		for _, pattern := range patterns {
			fixed, _ := path.Split(pattern[:strings.IndexAny(pattern+"*", "*?[{")])
			if strings.Contains(pattern[len(fixed):], "../") {
				s.Unknown("the pattern leaves its directory after a wildcard")
			}
			if !path.IsAbs(fixed) && !strings.HasPrefix(fixed, "~/") {
				fixed = strings.TrimSuffix(dir+"/"+fixed, "/")
			}
			err := eachReading(s, fixed, func(file string) { s.Add(resolve.Access{Path: file, Mode: permission.Read}) })
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func fetch(s *resolve.Scope, args resolve.Args) error {
	return each(args, "url", "", func(url string) error { return s.URL(url, permission.Read) })
}

func workflow(s *resolve.Scope, args resolve.Args) error {
	script, err := args.String("scriptPath")
	if err != nil || script == "" {
		return err
	}
	return s.File(script, permission.Read)
}

func worktree(s *resolve.Scope, args resolve.Args) error {
	action, _ := args.String("action")
	if action == "keep" {
		return nil
	}
	return s.File(s.Project+"/.claude/worktrees", permission.Write)
}
