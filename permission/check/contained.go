package check

import (
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

// The namespaces that say how commands and the sandbox meet.
const (
	// Contained with x lets the sandbox answer for inline code, unknown values and programs that no grant names.
	Contained = "contained"
	// Outside with x lets a command leave the sandbox. It is spelt as shell/ is: outside/docker/ps.
	Outside = "outside"
)

// worksOnlyOutside lists the programs that need a socket, a key or a privilege that no sandbox has.
var worksOnlyOutside = [...]string{
	"docker", "docker-compose", "podman", "tmux", "screen", "zellij", "ssh", "scp", "sftp", "sudo", "doas",
	"systemctl", "journalctl", "xdg-open", "wombat", "apply_patch", "applypatch",
}

// place settles whether a command line runs in the sandbox. One that does not needs leave to run outside.
func (j *judge) place() {
	switch j.result.Call.Sandbox {
	case resolve.Joins:
		if slices.ContainsFunc(j.world.Accesses, j.leaves) {
			j.askLeave()
			return
		}
		j.result.Contained = true
		resource, _ := permission.NewResource(Contained) // it is a valid name
		if trust := j.decide(j.request(&resolve.Access{Mode: permission.Execute}, resource)); trust.Verdict == permission.Allow {
			j.trust = &trust
		}
	case resolve.CannotJoin:
		j.needOutside(resolve.Access{Advice: "this CLI's commands cannot join the sandbox"})
	}
}

// leaves reports whether a program takes its line out of the sandbox. A file of the project that has such a
// program's name does not.
func (j *judge) leaves(a resolve.Access) bool {
	words := shellSegments(a.Resource)
	if words == nil || a.LimitOnly || a.NamedOnly && !a.Transparent {
		return false
	}
	decided := j.decide(j.request(&resolve.Access{Mode: permission.Execute, Option: a.Option}, outsideResource(words...)))
	isGranted := decided.Verdict != permission.Deny && decided.Grant != nil && resolve.IsBelow(decided.Grant.Resource, Outside)
	return isGranted || slices.Contains(worksOnlyOutside[:], words[0])
}

// askLeave needs leave for every program of the line that can do more than analysis sees, so that
// `docker ps; npm test` does not take npm along.
func (j *judge) askLeave() {
	const apart = "the whole line would leave the sandbox; run what works inside in a call of its own"
	for _, a := range j.world.Accesses {
		words := shellSegments(a.Resource)
		switch {
		case a.Path != "" && a.Mode&permission.Execute != 0:
			j.needOutside(resolve.Access{Advice: apart}, permission.Segment(path.Clean(a.Path)))
		case j.leaves(a):
			j.needOutside(resolve.Access{Option: a.Option, Tree: a.Tree, Command: a.Command}, words...)
		case words != nil && !a.Transparent && !a.LimitOnly && !a.NamedOnly:
			j.needOutside(resolve.Access{Option: a.Option, Tree: a.Tree, Command: a.Command, Advice: apart}, words...)
		}
	}
	disk := runtimeList{Checker: j.Checker}
	for dir := range strings.SplitSeq(j.world.Env.Get("PATH"), ":") {
		if path.IsAbs(dir) && disk.agentMayWrite(path.Clean(dir)) || dir == "." {
			const planted = "this directory is on PATH, and a contained program could have put a command there"
			j.needOutside(resolve.Access{Advice: planted}, permission.Segment(dir))
		}
	}
}

func (j *judge) needOutside(a resolve.Access, words ...string) {
	a.Mode = permission.Execute
	j.record(j.decide(j.request(&a, outsideResource(words...))).boundBy(&a))
}

// shellSegments returns the segments after shell/, or nil for another resource.
func shellSegments(resource permission.Resource) []string {
	words, isCommand := strings.CutPrefix(resource.String(), "shell/")
	if !isCommand {
		return nil
	}
	return strings.Split(words, "/")
}

// outsideResource returns the zero resource, which is denied, for words that make none.
func outsideResource(words ...string) permission.Resource {
	resource, _ := permission.NewResource(append([]string{Outside}, words...)...)
	return resource
}

// leavesToSandbox reports whether the kernel will decide an access, so that analysis need not.
func (j *judge) leavesToSandbox(a *resolve.Access) bool { return j.trust != nil && a.Containable }

// byTrust makes the grant on Contained the ground of an access.
func (j *judge) byTrust(a *Access, what string) {
	a.take(j.trust.decision, j.trust.By)
	a.Why = what + `, but it runs in the sandbox, and "` + Contained + `" is allowed`
}

// liftCommand allows a contained command that only its inline code, or the lack of a grant that names it, holds back.
func (j *judge) liftCommand(a *Access) {
	if j.trust == nil || a.Verdict == permission.Allow {
		return
	}
	words := shellSegments(a.Resource)
	if words == nil {
		return
	}
	request := a.request
	request.Inline = nil
	switch {
	case a.decision.Inline:
		j.byTrust(a, "it runs inline code")
	case !j.namesProgram(words[0]) && j.anyCommand().Decide(request).Verdict == permission.Allow:
		j.byTrust(a, "no grant names the program")
	}
}

// namesProgram reports whether a grant is about this program. If shell/npm/test is, `npm publish` was left out on purpose.
func (c *Checker) namesProgram(program string) bool {
	return slices.ContainsFunc(c.config.Manifest.Grants, func(g permission.Grant) bool {
		rest, isCommand := strings.CutPrefix(g.Resource, "shell/")
		pattern, _, _ := strings.Cut(rest, "/")
		if !isCommand || strings.Trim(pattern, "*") == "" {
			return false
		}
		matches, _ := path.Match(strings.ToLower(pattern), strings.ToLower(program))
		return matches
	})
}

// bindAnyCommand returns the manifest's policy as if its catch-all on shell allowed where it asks.
func (c *Checker) bindAnyCommand() *permission.Policy {
	opened := *c.config.Manifest
	opened.Grants = append(slices.Clone(opened.Grants), permission.Grant{Resource: "shell", Mode: permission.Execute})
	for i, g := range opened.Grants {
		if strings.TrimRight(g.Resource, "/*") == "shell" && g.When == nil && g.Agents == nil {
			opened.Grants[i].Mode, opened.Grants[i].Ask = g.Mode|g.Ask, 0
		}
	}
	return opened.Bind(permission.Env{})
}
