package approval

import (
	"context"
	"errors"
	"html"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/permission/resolve"
)

const (
	notifyTimeout = 5 * time.Second
	maxNotice     = 160 // bytes of a call's summary; a status line has room for no more
	howToAnswer   = "Answer in `wombat ui`."
)

// Notifier returns a Prompt that answers nothing, and tells the person that a call waits: on the desktop and in
// tmux, as far as env has them. Of calls that wait together, only the first is announced.
func (q *Queue) Notifier(env resolve.Env) Prompt {
	return func(ctx context.Context, call Pending) (Answer, error) {
		if waiting, _ := q.List(); len(waiting) > 0 && waiting[0].ID == call.ID {
			notify(ctx, env, call.Summary())
		}
		return Answer{}, errors.New("a notice takes no answer")
	}
}

func notify(ctx context.Context, env resolve.Env, summary string) {
	if len(summary) > maxNotice {
		summary = strings.ToValidUTF8(summary[:maxNotice], "") + "..."
	}
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	var running sync.WaitGroup
	defer running.Wait()
	run := func(variable, program string, args ...string) {
		cmd := exec.CommandContext(ctx, systemProgram(program), args...)
		cmd.Env = []string{variable + "=" + env.Get(variable), "LC_ALL=C.UTF-8"}
		running.Go(func() { _ = cmd.Run() }) // the call waits whether or not anyone was told
	}
	if env.Get("TMUX") != "" {
		literal := strings.NewReplacer("#", "##", "%", "%%").Replace(summary) // tmux would run #(...)
		run("TMUX", "tmux", "display-message", "-d", "15000", "Wombat: "+howToAnswer+" "+literal+".")
	}
	bus := env.Get("DBUS_SESSION_BUS_ADDRESS")
	switch {
	case runtime.GOOS == "darwin" && env.Get("TERM_PROGRAM") != "":
		const script = `on run argv
			display notification (item 1 of argv) with title "Wombat"
		end run`
		run("HOME", "osascript", "-e", script, howToAnswer+" "+summary)
	case strings.HasPrefix(bus, "unix:") && !strings.Contains(bus, ";"): // another kind of address can start a program
		run("DBUS_SESSION_BUS_ADDRESS", "notify-send", "--app-name=Wombat", "--",
			"Wombat: a call waits for you", html.EscapeString(summary)+".\n"+howToAnswer)
	}
}

// systemProgram does not search PATH, where an agent may be able to put a program of its own.
func systemProgram(name string) string {
	for _, dir := range []string{"/usr/local/bin", "/opt/homebrew/bin", "/run/current-system/sw/bin"} {
		if home.Exists(filepath.Join(dir, name)) {
			return filepath.Join(dir, name)
		}
	}
	return "/usr/bin/" + name
}
