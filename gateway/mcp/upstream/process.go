package upstream

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wombat/wombat/gateway/mcp/wire"
)

const (
	// exitGrace is how long a server gets after the end of its input, and again after SIGTERM.
	exitGrace = 750 * time.Millisecond
	// maxStderrLine is where a line of a server's stderr is cut.
	maxStderrLine = 16 << 10
)

// process is the stdio transport.
type process struct {
	conn           *Conn
	stdin          *outbox
	stdout, stderr *os.File
	family         *family
	exited         chan struct{} // the process has ended
	drained        chan struct{} // and nothing holds its stdout or stderr any more
	status         string        // set before exited closes
	closing        sync.Once
}

func startProcess(c *Conn) error {
	var ours, theirs [3]*os.File
	defer closeAll(theirs[:])
	for i := range ours {
		r, w, err := os.Pipe()
		if err != nil {
			closeAll(ours[:])
			return err
		}
		ours[i], theirs[i] = r, w
		if i == 0 {
			ours[i], theirs[i] = w, r
		}
	}
	cmd := exec.Command(c.server.Command, c.server.Args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.server.Cwd, theirs[0], theirs[1], theirs[2]
	cmd.Env = environment(cmd.Environ(), c.server.Env)
	var family *family
	err := contain(cmd, c.spec)
	if err == nil {
		family, err = startFamily(cmd)
		closeAll(cmd.ExtraFiles)
	}
	if err != nil {
		closeAll(ours[:])
		return fmt.Errorf("cannot start it: %w", err)
	}
	p := &process{
		conn: c, stdin: &outbox{file: ours[0]}, stdout: ours[1], stderr: ours[2], family: family,
		exited: make(chan struct{}), drained: make(chan struct{}),
	}
	c.transport = p
	go p.watch(cmd)
	return nil
}

// contain keeps a server with "contain" in a sandbox even where no gateway starts it, as for `wombat mcp test`.
func contain(cmd *exec.Cmd, spec Spec) error {
	if spec.Contain != nil {
		return spec.Contain(cmd)
	}
	if !spec.Server.IsContained(false) {
		return nil
	}
	program, err := os.Executable()
	cmd.Args, cmd.Path = slices.Concat([]string{program, "run", "--", cmd.Path}, cmd.Args[1:]), program
	for _, name := range []string{"WOMBAT_HOME", "WOMBAT_TOKEN"} { // the sandbox drops the token
		if value, isSet := os.LookupEnv(name); isSet {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return err
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// environment adds the server's own variables, and drops Wombat's, which hold its token.
func environment(inherited []string, own map[string]string) []string {
	for name, value := range own {
		inherited = append(inherited, name+"="+value)
	}
	return slices.DeleteFunc(inherited, func(entry string) bool { return strings.HasPrefix(strings.ToUpper(entry), "WOMBAT_") })
}

// watch reads the process until it has ended.
func (p *process) watch(cmd *exec.Cmd) {
	var readers sync.WaitGroup
	readers.Go(p.readStderr)
	readers.Go(func() {
		p.readStdout()
		p.stopped()
	})
	go func() {
		readers.Wait()
		<-p.exited
		close(p.drained)
	}()
	_ = cmd.Wait() // its status is in ProcessState
	p.status = cmd.ProcessState.String()
	close(p.exited)
	// A child that it left behind may hold the pipe open.
	if !closesWithin(p.drained, exitGrace) {
		p.stopped()
	}
}

func (p *process) stopped() {
	if closesWithin(p.exited, exitGrace) {
		p.conn.fail(fmt.Errorf("its process ended (%s)", p.status))
	} else {
		p.conn.fail(errors.New("its process closed its output"))
	}
}

func (p *process) readStdout() {
	for lines := wire.NewReader(p.stdout); ; {
		line, err := lines.Next()
		large, tooLarge := errors.AsType[*wire.TooLargeError](err)
		switch {
		case tooLarge:
			p.conn.rejectLarge(large, nil)
		case err != nil:
			return
		case p.conn.life.Err() == nil: // a child that left the family can write after the end
			p.conn.receive(line, nil)
		}
	}
}

// readStderr passes on whole lines only, so that redaction sees each secret in one piece.
func (p *process) readStderr() {
	lines := bufio.NewReaderSize(p.stderr, maxStderrLine)
	for {
		line, cut, err := lines.ReadLine()
		if err != nil {
			return
		}
		text := p.conn.server.Redact(string(line))
		if cut {
			text = text[:len(text)/2] + "..."
		}
		p.conn.spec.say(strings.ReplaceAll(text, "\t", "    "))
		for cut && err == nil {
			_, cut, err = lines.ReadLine()
		}
	}
}

func (p *process) send(m wire.Message, _ *Request) error { return p.stdin.send(&m) }

// close ends the input, then asks, then kills, as the specification says.
func (p *process) close() {
	p.closing.Do(func() {
		p.stdin.file.Close()
		if !closesWithin(p.drained, exitGrace) {
			p.family.terminate()
			closesWithin(p.drained, exitGrace)
		}
		p.family.kill()
		closesWithin(p.exited, exitGrace)
		closeAll([]*os.File{p.stdout, p.stderr})
	})
}

func closesWithin(done <-chan struct{}, d time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(d):
		return false
	}
}
