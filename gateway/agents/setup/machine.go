package setup

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/agents/hook"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/internal/hint"
)

const (

	// These end a hook's command where the CLI would run the tool after a crash.
	posixGuard      = ` || { echo "wombat failed" >&2; exit 2; }`
	powerShellGuard = `; if (-not $?) { [Console]::Error.WriteLine('wombat failed'); exit 2 }`
)

// Machine is where Wombat is installed.
type Machine struct {
	Home    home.Dirs
	Program string // absolute
	Moved   bool   // WOMBAT_HOME is set, so the entries must name it
	Windows bool
	Managed bool // the entries are for every user, in the CLIs' managed settings
}

// ThisMachine describes the running program.
func ThisMachine(dirs home.Dirs) (Machine, error) {
	program, err := os.Executable()
	if err != nil {
		return Machine{}, err
	}
	inside := func(dir string) bool { return strings.Contains(filepath.ToSlash(program), dir) }
	if inside("/go-build") {
		return Machine{}, hint.Errorf("this program was built by `go run`, and will be gone when an agent needs it\n" +
			"hint: install it with `go install ./cmd/wombat ./cmd/wombat-hook`")
	}
	// These package managers move the program at each upgrade, and keep a link to it on PATH.
	link, err := exec.LookPath("wombat")
	if err == nil && agents.IsWombat(link) && (inside("/Cellar/") || inside("/nix/store/")) {
		program = link
	}
	return Machine{Home: dirs, Program: program, Moved: os.Getenv(home.Variable) != "", Windows: runtime.GOOS == "windows"}, nil
}

// installed returns the CLIs that have a configuration directory or are on PATH.
func (m Machine) installed() []agents.CLI {
	var found []agents.CLI
	for _, cli := range agents.All(m.Home.User) {
		_, err := exec.LookPath(cli.Program)
		if err == nil || home.Exists(cli.Dir) || home.Exists(cli.MCPFile) {
			found = append(found, cli)
		}
	}
	return found
}

// shell is the language in which a CLI runs a hook's command.
type shell int

const (
	posix shell = iota
	powerShell
	commandPrompt
)

func (m Machine) shellOf(cli agents.CLI) shell {
	switch {
	case !m.Windows, cli.Name == agents.Claude: // which has Git's Bash
		return posix
	case cli.Name == agents.Antigravity:
		return commandPrompt
	}
	return powerShell
}

// hookProgram is the small program that starts sooner, wherever it is installed and has a keeper to ask.
func (m Machine) hookProgram() string {
	small := home.HookProgram(m.Program)
	if !m.Windows && home.Exists(small) {
		return small
	}
	return m.Program
}

func (m Machine) hookWords(cli agents.CLI) []string {
	words := []string{m.hookProgram(), "hook", "--agent", cli.Name, "--timeout", strconv.Itoa(timeoutSeconds)}
	if m.Managed {
		return append(words, "--home", hook.DefaultHome, agents.ManagedFlag)
	}
	if dir, named := m.homeFor(cli); named {
		words = append(words, "--home", cmp.Or(dir, hook.DefaultHome))
	}
	return words
}

// homeFor returns the value of WOMBAT_HOME, if a CLI's entries must state it. Gemini's always do:
// it loads a project's .env, which could otherwise bring its own Wombat home and manifest.
func (m Machine) homeFor(cli agents.CLI) (dir string, named bool) {
	if m.Moved {
		return m.Home.Config, true
	}
	return "", cli.Name == agents.Gemini
}

// hookCommand is the line that runs the hook. It keeps the flags that a person added to the previous one.
func (m Machine) hookCommand(cli agents.CLI, sh shell, guarded bool, previous string) string {
	words := m.hookWords(cli)
	flags := sh.join(words[2:])
	if _, old, ok := strings.Cut(previous, " hook "); ok {
		flags = strings.TrimSuffix(strings.TrimSuffix(old, posixGuard), powerShellGuard)
		flags = strings.TrimSpace(flags + " " + sh.join(missingFlags(words, flags, sh)))
	}
	line := sh.join(words[:2]) + " " + flags
	switch {
	case sh == powerShell && guarded:
		return "& " + line + powerShellGuard
	case sh == powerShell:
		return "& " + line
	case sh == posix && guarded:
		return line + posixGuard
	}
	return line
}

// missingFlags returns the flags after --agent NAME in words that line lacks. Of two with one name, the last counts.
func missingFlags(words []string, line string, sh shell) (missing []string) {
	for flag := range slices.Chunk(words[4:], 2) {
		if !strings.Contains(line+" ", " "+sh.join(flag)+" ") {
			missing = append(missing, flag...)
		}
	}
	return missing
}

func isGuarded(command string) bool {
	return strings.HasSuffix(command, posixGuard) || strings.HasSuffix(command, powerShellGuard)
}

func (sh shell) join(words []string) string {
	if sh == posix {
		return display.Command(words...)
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case display.Command(word) == word:
			quoted[i] = word
		case sh == powerShell: // it takes typographic quotes for plain ones
			quoted[i] = "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(word) + "'"
		default:
			quoted[i] = `"` + word + `"`
		}
	}
	return strings.Join(quoted, " ")
}

// command returns the program and arguments that run line.
func (sh shell) command(line string) []string {
	switch sh {
	case powerShell:
		return []string{"powershell", "-NoProfile", "-Command", line}
	case commandPrompt:
		return []string{"cmd", "/c", line}
	}
	return []string{"sh", "-c", line}
}
