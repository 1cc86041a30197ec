package check

import (
	"strings"

	"github.com/wombat/wombat/permission"
)

// An agent that may write a script and run it gains nothing from inline code but a shorter way. Only then is inline
// code offered, and only for the project in which that holds.

// codeOptions returns the options that give an interpreter its code, with "-" for standard input.
func codeOptions(program string) []string {
	switch strings.TrimRight(program, "0123456789.") {
	case "python", "pypy":
		return []string{"-c", "-"}
	case "node", "bun", "tsx", "ts-node":
		return []string{"-e", "-p", "-"}
	case "ruby", "perl":
		return []string{"-e", "-"}
	case "php":
		return []string{"-r", "-"}
	}
	return nil
}

// inlineCodeGrant returns the grant for the inline code of an access's interpreter, or none.
func (c *Checker) inlineCodeGrant(a *Access) []permission.Grant {
	words := shellSegments(a.Resource)
	if a.By != ByInlineCode || words == nil || codeOptions(words[0]) == nil || !c.mayScript(words[0], a.request.Agent) {
		return nil
	}
	return []permission.Grant{{Resource: "shell/" + words[0], When: &permission.When{Options: codeOptions(words[0])}}}
}

// mayScript reports whether an agent may write a new file in the project, and give it to an interpreter.
func (c *Checker) mayScript(interpreter, agent string) bool {
	const name = "any-script"
	file, fileErr := permission.FileResource(c.world.Project + "/" + name)
	command, commandErr := permission.NewResource("shell", interpreter, name)
	limits, limitsErr := c.project.current(c)
	if fileErr != nil || commandErr != nil || limitsErr != nil {
		return false
	}
	j := judge{Checker: c, limits: limits, result: new(Result)}
	write := j.decide(permission.Request{Resource: file, Mode: permission.Write, Agent: agent})
	run := j.decide(permission.Request{Resource: command, Mode: permission.Execute, Agent: agent})
	return write.Verdict == permission.Allow && run.Verdict == permission.Allow
}

// isForInlineCode holds for an offered grant that inlineCodeGrant made. No other has options.
func isForInlineCode(grant permission.Grant) bool { return len(grant.Options()) > 0 }
