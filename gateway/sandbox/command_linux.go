package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/gateway/sandbox/egress"
	"github.com/wombat/wombat/gateway/sandbox/internal/inside"
	"github.com/wombat/wombat/gateway/sandbox/join"
	"github.com/wombat/wombat/gateway/sandbox/plan"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

// maxTold is as many refusals as one command's output explains. The log has them all.
const maxTold = 20

// contained is one command in a sandbox. Writing to it writes to its standard error.
type contained struct {
	egress.Command
	view    *view
	session string // its process number inside, which its processes have as their session
	output  *output
	mailbox int // open only if its terms have CopyOut

	mu   sync.Mutex
	told map[string]bool
}

func (v *view) newCommand(terms Terms, dir string) *contained {
	c := &contained{view: v, output: &output{}, told: map[string]bool{}}
	c.Command = egress.Command{Agent: v.options.Agent, Stderr: c, Approved: terms.Approved, Line: terms.Line, Dir: dir}
	c.Server = terms.Server
	return c
}

func (c *contained) Write(text []byte) (int, error) { return c.output.write(text) }

// tell explains a refusal, unless it has done so already.
func (c *contained) tell(message string) {
	first, _, _ := strings.Cut(message, "\n")
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.told[first] || len(c.told) > maxTold {
		return
	}
	if c.told[first] = true; len(c.told) > maxTold {
		message = "further refusals are only logged; `wombat audit` shows them"
	}
	var text strings.Builder
	for line := range strings.SplitSeq(message, "\n") {
		text.WriteString("wombat: " + display.Line(line) + "\n")
	}
	_, _ = c.Write([]byte(text.String())) // nobody may be reading any more
}

// Run runs one command with this process's own descriptors, terminal and signals, as join.Run does.
func (s *Sandbox) Run(request join.Request, terms Terms) (status int, err error) {
	socket, err := s.ServeOne(terms, func() {})
	if err != nil {
		return join.StatusRefused, err
	}
	defer socket.Close()
	return join.Run(int(socket.Fd()), request)
}

// Serve runs the command that join.Run sends over a connection, and returns when it has ended. What it leaves in the
// background goes on. If the other end hangs up first, the command's process group is killed.
func (s *Sandbox) Serve(conn *net.UnixConn, admit Admission) error {
	return withSocket(conn, func(socket int) error { return s.serve(socket, admit) })
}

func (s *Sandbox) serve(socket int, admit Admission) error {
	status, err := s.runFor(socket, admit)
	why := ""
	if err != nil {
		why = err.Error()
	}
	return errors.Join(err, join.Send(socket, []string{join.ExitMessage, strconv.Itoa(status), why}))
}

func (s *Sandbox) runFor(socket int, admit Admission) (status int, err error) {
	fields, files, err := join.Receive(socket)
	if err != nil {
		return join.StatusRefused, err
	}
	closeFiles := sync.OnceFunc(func() { join.CloseAll(files) })
	defer closeFiles()
	request, err := join.ParseRequest(fields)
	if err = cmp.Or(err, checkDescriptors(files)); err != nil {
		return join.StatusRefused, err
	}
	terms, err := admit(&request)
	if err != nil {
		return join.StatusRefused, err
	}
	exited, exitWriter, err := os.Pipe()
	if err != nil {
		return join.StatusRefused, err
	}
	defer exited.Close()
	command, status, err := s.start(request, terms, files, exitWriter)
	_ = exitWriter.Close()
	closeFiles()
	if err != nil {
		return status, err
	}
	defer command.output.finish()
	if terms.CopyOut != "" {
		defer copyOut(command.mailbox, terms.CopyOut)
	}
	_ = join.Send(socket, []string{join.StartedMessage}, command.output.terminal()...) // passSignals notices a hang-up
	defer command.passSignals(socket)()
	var code [1]byte
	if _, err := exited.Read(code[:]); err != nil {
		return join.StatusRefused, errEnded
	}
	return int(code[0]), nil
}

// checkDescriptors refuses a directory, which would be a way out of the view.
func checkDescriptors(files []int) error {
	if len(files) != 3 {
		return errors.New("a command needs its three standard descriptors")
	}
	for _, file := range files {
		var info unix.Stat_t
		if err := unix.Fstat(file, &info); err != nil || info.Mode&unix.S_IFMT == unix.S_IFDIR {
			return errors.New("a standard descriptor of the command is a directory")
		}
	}
	return nil
}

func (s *Sandbox) start(request join.Request, terms Terms, files []int, exit *os.File) (_ *contained, status int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return nil, join.StatusRefused, errEnded
	}
	v, err := s.viewFor(terms)
	if err != nil {
		return nil, join.StatusRefused, err
	}
	if v != s.shared {
		defer v.retire()
	}
	if request.Env, err = v.environment(request.Env, terms.Variables); err != nil {
		return nil, join.StatusRefused, err
	}
	command := v.newCommand(terms, request.Dir)
	if files, err = command.relayOutput(files, request.Terminal); err != nil {
		return nil, join.StatusRefused, err
	}

	v.commandsMu.Lock() // its first system call may come before its number does
	order := append([]string{inside.Spawn, v.name}, request.Fields()...)
	results, _, err := s.first.order(order, append(files, int(exit.Fd()))...)
	if err == nil {
		command.session, v.commands = results[0], append(v.commands, command)
	}
	v.commandsMu.Unlock()
	command.output.begin()
	if err == nil && terms.CopyOut != "" {
		command.mailbox = v.openMailbox()
	}
	if err == nil {
		return command, 0, nil
	}
	command.explainStart(request)
	command.output.finish()
	if status = join.StatusRefused; len(results) > 0 {
		status, _ = strconv.Atoi(results[0])
	}
	return nil, status, err
}

// passSignals passes on the other end's signals until stop is called.
func (c *contained) passSignals(socket int) (stop func()) {
	ended, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			fields, files, err := join.Receive(socket)
			join.CloseAll(files)
			select {
			case <-ended:
				return
			default:
			}
			if err != nil || len(fields) != 2 || fields[0] != join.SignalMessage {
				_ = c.view.first.tell(inside.Signal, c.session, strconv.Itoa(int(unix.SIGKILL)))
				return
			}
			_ = c.view.first.tell(inside.Signal, c.session, fields[1]) // it may have just ended
		}
	}()
	return func() {
		close(ended)
		_ = unix.Shutdown(socket, unix.SHUT_RD)
		<-done
	}
}

// environment leaves out what the manifest does not let be read, and what names something outside.
func (v *view) environment(env, kept []string) ([]string, error) {
	_, checker, err := v.options.Gateway.Current()
	if err != nil {
		return nil, err
	}
	changes := slices.Concat([]string{policy.TokenVariable, "SSH_AUTH_SOCK", "WOMBAT_CONTAINED=1"}, v.setup.Env)
	// A test that makes a key.pem in the real /tmp could not read it back, since the manifest hides that name there.
	if resolve.Env(env).Get("TMPDIR") == "" && v.plan.KindAt("/tmp").Real() && v.plan.KindAt("/var/tmp") == plan.Scratch {
		changes = append(changes, "TMPDIR=/var/tmp")
	}
	settings := slices.Concat(v.setup.GitConfig, v.masks.gitSettings())
	count := 0
	env = slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		if name == "GIT_CONFIG_COUNT" && len(settings) > 0 {
			count, _ = strconv.Atoi(value)
			return true
		}
		isChanged := slices.ContainsFunc(changes, func(change string) bool { return strings.HasPrefix(change+"=", name+"=") })
		return isChanged || !slices.Contains(kept, name) && !v.terms.allowVariable(checker.Variable(v.options.Agent, name), name)
	})
	for _, change := range changes {
		if strings.Contains(change, "=") {
			env = append(env, change)
		}
	}
	for _, setting := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, setting[0]))
		env = append(env, fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, setting[1]))
		count++
	}
	if len(settings) > 0 {
		env = append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count))
	}
	return env, nil
}

func (t Terms) allowVariable(verdict permission.Verdict, name string) bool {
	if verdict != permission.Ask {
		return verdict == permission.Allow
	}
	resource, _ := permission.VariableResource(name) // it has been decided
	for _, access := range t.Approved {
		if access.Resource == resource {
			return true
		}
	}
	return false
}

func (v *view) liveCommands() []*contained {
	v.commandsMu.Lock()
	defer v.commandsMu.Unlock()
	return slices.Clone(v.commands)
}

func (v *view) forget(command *contained) {
	v.commandsMu.Lock()
	defer v.commandsMu.Unlock()
	v.commands = slices.DeleteFunc(v.commands, func(c *contained) bool { return c == command })
}

// commandOf returns the command that a thread belongs to, for what it is told. A daemon that has left its
// session counts as the newest command's. What a process may do depends only on its view.
func (v *view) commandOf(thread int) *contained {
	commands := v.liveCommands()
	if len(commands) == 0 {
		return v.newCommand(v.terms, v.project)
	}
	if len(commands) > 1 {
		sessions := strings.Fields(statusOf(thread).field("NSsid")) // one for each PID namespace, the innermost last
		for _, command := range commands {
			if len(sessions) > 0 && command.session == sessions[len(sessions)-1] {
				return command
			}
		}
	}
	return commands[len(commands)-1]
}
