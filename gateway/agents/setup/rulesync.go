package setup

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/home"
)

// rulesyncWrites reports whether rulesync generates a CLI's hooks. Only its old versions know Gemini CLI.
func rulesyncWrites(cli agents.CLI) bool {
	return cli.Name != agents.Gemini && cli.Name != agents.OpenCode
}

func rulesyncCommand(clis ...agents.CLI) string {
	var targets []string
	for _, cli := range clis {
		if rulesyncWrites(cli) {
			targets = append(targets, rulesyncLayout(cli).root[0])
		}
	}
	return "cd ~ && rulesync generate --global --features hooks --targets " + strings.Join(targets, ",")
}

func (m Machine) rulesyncDir() string { return filepath.Join(m.Home.User, ".rulesync") }

// rulesyncFile is the file that rulesync reads: hooks.jsonc wins over hooks.json.
func (m Machine) rulesyncFile() string {
	file := filepath.Join(m.rulesyncDir(), "hooks.json")
	if home.Exists(file + "c") {
		return file + "c"
	}
	return file
}

// rulesyncLayout is a CLI's own block in rulesync's file. rulesync drops onFailure, so the command is guarded instead.
func rulesyncLayout(cli agents.CLI) layout {
	l := layoutOf(cli)
	target := cli.Name
	switch cli.Name {
	case agents.Claude:
		target += "code"
	case agents.Codex, agents.Gemini, agents.Copilot:
		target += "cli"
	case agents.Antigravity:
		target += "-cli"
	}
	const prompt = "BeforeSubmitPrompt"
	common := strings.NewReplacer("BeforeTool", "PreToolUse", "AfterTool", "PostToolUse",
		"UserPromptSubmit", prompt, "BeforeAgent", prompt, "userPromptSubmitted", prompt)
	for i, event := range l.events {
		name := common.Replace(event.name)
		l.events[i].name = strings.ToLower(name[:1]) + name[1:]
	}
	guarded := cli.Name == agents.Claude || cli.Name == agents.Codex || cli.Name == agents.Gemini
	return layout{root: []string{target, "hooks"}, events: l.events, version: true, guarded: guarded, common: true}
}

// place is where in which file a CLI's hooks are.
type place struct {
	file string
	layout
}

// hookPlaces returns where init puts a CLI's hooks, and then where rulesync may have.
func hookPlaces(cli agents.CLI) []place {
	l := layoutOf(cli)
	places := []place{{cli.HookFile, l}}
	switch cli.Name {
	case agents.Copilot: // it reads every file there
		for _, file := range agents.Glob(filepath.Dir(cli.HookFile), "*.json") {
			if file != cli.HookFile {
				places = append(places, place{file, l})
			}
		}
	case agents.Antigravity:
		l.root = []string{"rulesync"}
		places = append(places, place{cli.HookFile, l})
	}
	return places
}

// hookPlace returns the place that has Wombat's hook, or else the one that init would use.
func (p *Plan) hookPlace(cli agents.CLI) place {
	places := hookPlaces(cli)
	return places[max(0, slices.IndexFunc(places, func(at place) bool { return p.hasHook(cli, at) }))]
}

func (p *Plan) hasHook(cli agents.CLI, at place) bool {
	return len(at.find(p.view(at.file), cli, at.events[0])) > 0
}

func (p *Plan) installThroughRulesync(cli agents.CLI) error {
	l := rulesyncLayout(cli)
	return p.edit(p.machine.rulesyncFile(), func(e *editor) error {
		if err := e.provide(struct{}{}, "hooks"); err != nil {
			return err
		}
		// A CLI's own list replaces the common one for that event, so it starts as a copy.
		for _, event := range l.events {
			common := read[[]jsontext.Value](e, "hooks", event.name)
			if cli.Name == agents.Copilot && e.Get("copilot", "hooks", event.name) != nil {
				common = read[[]jsontext.Value](e, "copilot", "hooks", event.name)
			}
			if len(common) > 0 && e.Get(below(l.root, event.name)...) == nil {
				p.note("rulesync lets a CLI's own %q list replace the common one, so the common hooks are copied into it. "+
					"Add later ones to both.", event.name)
			}
			if err := e.provide(common, below(l.root, event.name)...); err != nil {
				return err
			}
		}
		return l.install(e, p.machine, cli)
	})
}
