// Package hook is the door for agent CLIs' pre-tool hooks. It translates a CLI's
// payload to a call and the ruling back, and turns every failure into that CLI's refusal.
package hook

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/agents"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/keeper/held"
	"github.com/wombat/wombat/gateway/keeper/link"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission/resolve"
)

const (
	maxPayload = 16 << 20
	// maxDrained is read and dropped from a larger payload: a CLI whose write fails may not read the answer.
	maxDrained = 256 << 20

	// Deadline bounds a decision. The wait for a person is added to it, as far as the CLI's timeout allows.
	Deadline = 20 * time.Second

	// DefaultHome is the value of --home that stands for no WOMBAT_HOME.
	DefaultHome = "default"
)

// Options is one start of the hook: its flags, and the process that the CLI started.
// That may not be this process, so nothing here reads its own environment or directory.
type Options struct {
	Agent   string
	Timeout time.Duration // after which the CLI stops waiting, and may run the tool; its default if zero
	Home    *string       // if set, it stands for WOMBAT_HOME
	Source  policy.Choice
	Audit   string
	DryRun  bool
	Managed bool // the CLI has it from its managed settings

	Env            resolve.Env
	Dir            string
	Parent         int       // the id of the process that started it
	Started        time.Time // when the CLI began to wait
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	Runs      *gateway.Runs
	NoKeeper  error           // why the hook's own process decides; nil in a keeper
	Sandboxes *held.Sandboxes // nil without a keeper
}

// Dirs finds the user's directories.
func (o *Options) Dirs() (home.Dirs, error) {
	wombatHome := o.Env.Get(home.Variable)
	if o.Home != nil {
		wombatHome = *o.Home
	}
	if o.Home != nil && wombatHome == DefaultHome {
		wombatHome = ""
	}
	return home.LocateFor(o.Env.Get, o.Dir, wombatHome)
}

// reply is the outcome of one payload.
type reply struct {
	event   event
	opinion opinion
	reason  string
	failure error

	input jsontext.Value // the tool's arguments, if they are rewritten
	shell string         // the whole answer to link.ShellPayload
}

// Run answers one payload and returns the exit code. Work that missed the deadline is left running.
func Run(ctx context.Context, o Options) int {
	d, err := dialectOf(o.Agent)
	if err != nil {
		return Refuse(o, err)
	}
	clock := startClock(o.Started, cmp.Or(o.Timeout, d.timeout))
	defer clock.Stop()
	done := make(chan reply, 1)
	go func() {
		h := handler{Options: o, dialect: d, clock: clock}
		h.launchArguments = func() []string { return agents.LaunchArguments(o.Parent) }
		defer func() {
			if fault := recover(); fault != nil {
				done <- reply{failure: fmt.Errorf("internal error: %v", fault)}
			}
		}()
		done <- h.handle(ctx)
	}()
	select {
	case r := <-done:
		return d.print(o, r)
	case <-clock.C:
		return Refuse(o, hint.Errorf("no decision within %v\nhint: run `wombat doctor`", time.Since(clock.started).Round(time.Second)))
	}
}

// clock rings before the CLI's timeout, since most CLIs run the tool when a hook is late.
type clock struct {
	*time.Timer
	started time.Time
	timeout time.Duration
}

func startClock(started time.Time, timeout time.Duration) clock {
	return clock{time.NewTimer(min(Deadline, timeout/10*9) - time.Since(started)), started, timeout}
}

// makeRoom moves the deadline for a wait, and returns as much of the wait as fits.
func (c clock) makeRoom(wait time.Duration) time.Duration {
	margin := min(c.timeout/10, 3*time.Second)
	left := c.timeout - time.Since(c.started) - margin
	c.Reset(min(wait+Deadline, left))
	return max(min(wait, (left-margin).Truncate(100*time.Millisecond)), time.Millisecond)
}

// Refuse reports a failure in every way that the CLI could notice, and returns the exit code.
func Refuse(o Options, failure error) int {
	d, err := dialectOf(o.Agent)
	if err != nil {
		fmt.Fprintln(o.Stderr, signed("denied: "+failure.Error()))
		return link.ExitRefused
	}
	return d.print(o, reply{failure: failure})
}

func (d *dialect) print(o Options, r reply) int {
	// No tool is about to run, so there is nothing to refuse. A fault that lets a prompt through denies every call.
	if r.event >= afterTool || r.event == beforeModel && r.opinion != deny {
		if r.failure != nil {
			fmt.Fprintln(o.Stderr, signed(r.failure.Error()))
		}
		return 0
	}
	if r.shell != "" {
		_, _ = io.WriteString(o.Stdout, r.shell) // without it the command does not run
		return 0
	}
	code := 0
	if r.failure != nil {
		r.opinion, r.reason = deny, "denied: "+r.failure.Error()
		fmt.Fprintln(o.Stderr, signed(r.reason))
		if !d.alwaysExit0 {
			code = link.ExitRefused
		}
	}
	answer := d.answer(r.event, r.opinion, signed(r.reason))
	if r.event == beforeModel { // every CLI takes this
		answer = decision{"block", signed(r.reason)}
	}
	if r.input != nil && r.failure == nil {
		answer = d.rewrite(r.opinion, signed(r.reason), r.input)
	}
	if answer == nil {
		return code
	}
	line, err := json.Marshal(answer)
	if err == nil {
		_, err = o.Stdout.Write(append(line, '\n'))
	}
	if err != nil {
		fmt.Fprintln(o.Stderr, signed("denied: the answer cannot be written: "+err.Error()))
		return link.ExitRefused
	}
	return code
}

// signed puts Wombat's name on each line, since the CLIs show the text among their own.
func signed(text string) string {
	if text == "" {
		return ""
	}
	return "wombat: " + strings.ReplaceAll(display.Text(text), "\n", "\nwombat: ")
}

func readPayload(stdin io.Reader) ([]byte, error) {
	payload, err := io.ReadAll(io.LimitReader(stdin, maxPayload+1))
	if len(payload) > maxPayload {
		_, _ = io.CopyN(io.Discard, stdin, maxDrained)
		return nil, hint.Errorf("the hook's payload is larger than %d MiB\nhint: split the work into smaller calls", maxPayload>>20)
	}
	if payload = bytes.TrimSpace(bytes.TrimLeft(payload, "\uFEFF")); len(payload) == 0 {
		err = cmp.Or(err, hint.Errorf("the hook's payload is empty\n"+
			"hint: an agent CLI runs this command; to try a call, use `wombat explain`"))
	}
	return payload, err
}
