package setup

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway/agents"
)

// codexHook is one of Wombat's hooks as Codex knows it. Codex skips a hook, in silence,
// unless config.toml holds the hook's hash under its key.
type codexHook struct {
	installed
	event     hookEvent
	key, hash string
}

func (h codexHook) statePath() []string { return []string{"hooks", "state", h.key} }

func codexHooks(doc document, cli agents.CLI) []codexHook {
	var hooks []codexHook
	l, file := layoutOf(cli), cli.HookFile
	if os.Getenv("CODEX_HOME") != "" { // only then does Codex follow links
		file = filepath.Join(followLinks(cli.Dir), filepath.Base(file))
	}
	for _, event := range l.events {
		name := map[string]string{
			"PreToolUse": "pre_tool_use", "PermissionRequest": "permission_request", "PostToolUse": "post_tool_use",
			"SessionStart": "session_start", "UserPromptSubmit": "user_prompt_submit",
		}[event.name]
		for _, h := range l.find(doc, cli, event) {
			if len(h.path) != 5 { // hooks, the event, the group, hooks, the handler
				continue
			}
			entry := read[map[string]any](doc, h.path...)
			entry["async"] = h.Async
			identity := map[string]any{"event_name": name, "hooks": []any{entry}}
			matcher := doc.Get(below(h.path[:3], "matcher")...)
			if matcher != nil && event.name != "UserPromptSubmit" { // which Codex matches against nothing
				identity["matcher"] = matcher
			}
			key := strings.Join([]string{file, name, h.path[2], h.path[4]}, ":")
			hooks = append(hooks, codexHook{h, event, key, fmt.Sprintf("sha256:%x", sha256.Sum256(encode(identity)))})
		}
	}
	return hooks
}

// trustInCodex gives the consent that Codex would ask for, to the hooks that run this program and no others.
func (p *Plan) trustInCodex(cli agents.CLI) error {
	hooks := codexHooks(p.view(cli.HookFile), cli)
	return p.edit(cli.MCPFile, func(e *editor) error {
		for _, h := range hooks {
			if h.Command != p.machine.hookCommand(cli, p.machine.shellOf(cli), isGuarded(h.Command), h.Command) {
				continue
			}
			e.claim(e.Get(h.statePath()...), h.statePath()...)
			if err := e.put(map[string]string{"trusted_hash": h.hash}, h.statePath()...); err != nil {
				return err
			}
		}
		return nil
	})
}

// listedHook is a row of Codex's own list of hooks.
type listedHook struct {
	Event   string `json:"eventName"`
	Command string `json:"command"`
	Enabled bool   `json:"enabled"`
	Trust   string `json:"trustStatus"`
}

// askCodex has Codex's app server list the hooks that it would run in dir.
func askCodex(ctx context.Context, cli agents.CLI, dir string) ([]listedHook, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, cli.Program, "app-server")
	cmd.WaitDelay = time.Second
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	defer func() { _, _ = stdin.Close(), cmd.Wait() }()
	context.AfterFunc(ctx, func() { _ = stdout.Close() })

	fmt.Fprintln(stdin, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"wombat","version":"1"}}}`)
	for replies := jsontext.NewDecoder(stdout); ; {
		var reply struct {
			ID     int `json:"id"`
			Result struct {
				Data []struct {
					Hooks []listedHook `json:"hooks"`
				} `json:"data"`
			} `json:"result"`
		}
		err := json.UnmarshalDecode(replies, &reply)
		switch {
		case err != nil:
			return nil, err
		case reply.ID == 1:
			fmt.Fprintf(stdin, `{"method":"initialized"}`+"\n"+`{"id":2,"method":"hooks/list","params":{"cwds":[%s]}}`+"\n", encode(dir))
		case reply.ID == 2 && len(reply.Result.Data) == 0:
			return nil, errors.New("it cannot list its hooks")
		case reply.ID == 2:
			return reply.Result.Data[0].Hooks, nil
		}
	}
}
