package shell

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/agentfiles"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell/internal/effects"
)

// Before Claude Code gives a skill to the model, it runs the skill's !`command` lines and attaches
// the files that it names as @path. No hook sees either, so both count for the call that loads the skill.

func lazyPattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

const scriptSpace = `\s\v\p{Z}\x{FEFF}` // JavaScript's \s

var (
	commandBlock  = lazyPattern("(?s)```!(.*?)```")
	commandInline = lazyPattern("(?:^|[" + scriptSpace + "])!`([^`]+)`")
	placeholder   = lazyPattern(`\\?\$(ARGUMENTS(?:\[\d+\])?|\w+|\{\w+\})`)
)

// isBundled reports whether a skill comes with Claude Code, so that there is no file to read.
func isBundled(name string) bool {
	return slices.Contains([]string{
		"batch", "claude-api", "claude-in-chrome", "code-review", "dataviz", "debug", "fewer-permission-prompts",
		"init", "keybindings-help", "loop", "plugin-authoring", "review", "run", "schedule", "security-review",
		"simplify", "update-config", "verify", "workflow-authoring",
	}, name)
}

// loader follows what Claude Code loads for one call. Skills and sub-agents can name each other.
type loader struct {
	*library
	seen map[string]bool
}

func newLoader(s *resolve.Scope) loader { return loader{&library{Scope: s}, map[string]bool{}} }

func (l loader) skill(name, arguments string) {
	name = strings.TrimPrefix(strings.TrimSpace(name), "/")
	if name == "" || l.seen["skill "+name] {
		return
	}
	l.seen["skill "+name] = true
	found := l.find(name, "skills", "commands")
	switch {
	case len(found) > 0:
	case name == "security-review": // this is its one line that shows what files hold
		effects.Bash(l.Scope, "git diff origin/HEAD...")
	case !isBundled(name):
		l.Unknown(fmt.Sprintf("the file of the skill %.80q was not found, so the commands in it are not known", name))
	}
	for _, skill := range found {
		at, _ := resolve.Locate(l.FS, skill.path, false) // it has been read
		if l.IsThrowaway(path.Dir(skill.path)) || l.IsThrowaway(path.Dir(at.Path)) {
			l.Unknown("the skill lies in a package or a temporary directory, where a program could have given it hooks")
		}
		l.commands(skill, arguments)
		for _, file := range mentions(skill.text) {
			attach(l.Scope, l.Dir, l.fill(skill, file, arguments), resolve.Access{})
		}
		for _, agent := range skill.field("agent") {
			l.agent(agent)
		}
	}
}

// agent loads the skills that a sub-agent starts with.
func (l loader) agent(name string) {
	if name == "" || l.seen["agent "+name] {
		return
	}
	l.seen["agent "+name] = true
	for _, agent := range l.find(name, "agents") {
		for _, skill := range agent.field("skills") {
			l.skill(skill, "")
		}
	}
}

func (l loader) commands(skill definition, arguments string) {
	// Arguments go into a command unquoted. Claude Code escapes a "!" in them, and splits them as a shell would.
	lines := commandsIn(l.fill(skill, skill.text, strings.ReplaceAll(arguments, "!", `\!`)))
	if len(lines) > 0 && slices.Contains(skill.field("shell"), "powershell") {
		l.Unknown("Wombat cannot read PowerShell")
		return
	}
	for _, line := range lines {
		effects.Bash(l.Scope, line)
	}
	uses := func(line string) bool { return l.fill(skill, line, arguments) != l.fill(skill, line, "") }
	for _, line := range commandsIn(skill.text) {
		takesWords := uses(strings.NewReplacer("$ARGUMENTS[", "$ARGUMENTS[", "$ARGUMENTS", "").Replace(line))
		mayBeRewritten := uses(line) && strings.ContainsAny(arguments, "`!$")
		maySplitOtherwise := takesWords && strings.ContainsAny(arguments, `"'\#;&|<>()*?`)
		if mayBeRewritten || maySplitOtherwise {
			l.Unknown("the skill puts its arguments into a command, and they are not plain words")
		}
	}
}

func commandsIn(text string) (lines []string) {
	for _, pattern := range []*regexp.Regexp{commandBlock(), commandInline()} {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			lines = append(lines, strings.TrimSpace(match[1]))
		}
	}
	return lines
}

// fill replaces $ARGUMENTS, $0, ${CLAUDE_SKILL_DIR} and the like in a piece of a skill's text.
func (l loader) fill(skill definition, text, arguments string) string {
	words, names := strings.Fields(arguments), skill.field("arguments")
	values := map[string]string{
		"ARGUMENTS":            arguments,
		"{CLAUDE_SKILL_DIR}":   resolve.OSPath(path.Dir(skill.path)),
		"{CLAUDE_PROJECT_DIR}": resolve.OSPath(l.Start),
	}
	if skill.plugin != "" {
		values["{CLAUDE_PLUGIN_ROOT}"] = resolve.OSPath(skill.plugin)
	}
	for _, name := range names {
		values[name] = ""
	}
	for i, word := range words {
		values[strconv.Itoa(i)], values[fmt.Sprintf("ARGUMENTS[%d]", i)] = word, word
		if i < len(names) {
			values[names[i]] = word
		}
	}
	size := len(text)
	return placeholder().ReplaceAllStringFunc(text, func(match string) string {
		name, escaped := strings.CutPrefix(match, `\`)
		value, known := values[name[1:]]
		size += len(value)
		switch {
		case !known:
			return match
		case escaped:
			return name
		case size > 2*maxDefinition:
			l.giveUp("the skill is too long with its arguments")
			return ""
		}
		return value
	})
}

// loadForPrompt reports what a CLI runs or attaches, with no hook, when it builds the prompt that a call asks for.
func loadForPrompt(s *resolve.Scope, call resolve.Call) {
	text := func(name string) string {
		value, _ := call.Args.Text(name)
		return value
	}
	cli, _ := permission.SplitCaller(call.Agent)
	isClaude := cli == "claude" || agentfiles.Of(cli).Name == "" // or it may be
	switch {
	case call.Tool == "Skill" && isClaude:
		newLoader(s).skill(text("skill"), text("args"))
	case (call.Tool == "Agent" || call.Tool == "Task") && isClaude:
		newLoader(s).agent(text("subagent_type"))
	case call.Tool == "Agent" && cli == "opencode":
		for _, file := range mentions(text("prompt")) {
			attach(s, s.Project, file, resolve.Access{})
			attach(s, s.Start, file, resolve.Access{})
		}
	case call.Tool == "CronCreate" || call.Tool == "ScheduleWakeup":
		// The prompt comes back as if a person had typed it.
		prompt := strings.TrimSpace(text("prompt"))
		words := strings.Fields(prompt)
		if strings.HasPrefix(prompt, "/") {
			newLoader(s).skill(words[0], strings.TrimSpace(prompt[len(words[0]):]))
		}
		for _, file := range mentions(prompt) {
			attach(s, s.Dir, file, resolve.Access{})
		}
	}
}
