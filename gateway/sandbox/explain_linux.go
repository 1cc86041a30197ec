package sandbox

import (
	"bytes"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/sandbox/join"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
)

const (
	maxErrorLine = 4096 // bytes of a line that are searched for paths
	maxSuspects  = 2000 // words of one command's errors that are looked up
)

// complaints are how programs word a file that is masked, or that the view leaves out.
var complaints = [...]string{"ermission denied", "EACCES", "o such file", "ENOENT", "not found"}

// errorText explains the paths in a command's error messages.
type errorText struct {
	partial []byte // the line that has not ended yet
	seen    map[string]bool
}

func (e *errorText) read(command *contained, text []byte) {
	end := bytes.LastIndexByte(text, '\n') + 1
	if end > 0 {
		e.partial = append(e.partial, text[:end]...)
		lines := e.partial
		if complains(lines) {
			for line := range bytes.Lines(lines) {
				e.line(command, line[:min(len(line), maxErrorLine)])
			}
		}
		e.partial = lines[:0]
	}
	e.partial = append(e.partial, text[end:min(len(text), end+maxErrorLine-len(e.partial))]...)
}

func complains(text []byte) bool {
	return slices.ContainsFunc(complaints[:], func(words string) bool { return bytes.Contains(text, []byte(words)) })
}

func (e *errorText) line(command *contained, line []byte) {
	if !complains(line) {
		return
	}
	if e.seen == nil {
		e.seen = map[string]bool{}
	}
	// A path may hold spaces, so the line is cut once with and once without them.
	const punctuation = ":'\"`‘’“”,()[]\t\r\n"
	for _, separators := range []string{punctuation, punctuation + " "} {
		for word := range strings.FieldsFuncSeq(string(line), func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			if word = strings.TrimSpace(word); !e.seen[word] && len(e.seen) < maxSuspects {
				e.seen[word] = true
				command.explainFile(word)
			}
		}
	}
}

// explainFile logs and tells why a file that is really there could not be read or run.
func (c *contained) explainFile(name string) {
	if !path.IsAbs(name) {
		name = c.Dir + "/" + name
	}
	at, err := resolve.Locate(resolve.Disk, name, false)
	inProc := func(link string) bool { return resolve.IsBelow(link, "/proc") }
	if err != nil || at.Info == nil || slices.ContainsFunc(at.Links, inProc) { // here, /dev/fd/3 is Wombat's own file
		return
	}
	modes := []string{"r"}
	if at.Info.Mode().IsRegular() && at.Info.Mode()&0o111 != 0 {
		modes = append(modes, "x")
	}
	g := c.view.options.Gateway
	for _, mode := range modes {
		ruling := g.Peek(c.view.callFor(check.FileUse{Path: name, Mode: mode}))
		if ruling.Verdict != permission.Allow && !c.view.plan.Passes(c.Approved, ruling.Accesses()) {
			c.decline(ruling)
			return
		}
	}
}

// decline logs and tells a refusal. If it was an ask, it is one that cannot be put to a person while the program runs.
func (c *contained) decline(ruling *gateway.Ruling) {
	const step = "name the path in an agent's command, so that a person is asked before it starts"
	c.tell(c.view.options.Gateway.Decline(ruling, "a running program cannot wait for this", step).Message)
}

// explainStart says why a command's directory or program is out of its reach, if the manifest is why.
func (c *contained) explainStart(request join.Request) {
	c.explainFile(request.Dir)
	program := request.Args[0]
	if !strings.Contains(program, "/") {
		program, _ = exec.LookPath(program)
	}
	if program != "" {
		c.explainFile(program)
	}
}
