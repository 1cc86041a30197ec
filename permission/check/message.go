package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

const (
	maxAlternatives = 3
	maxCommandShown = 120 // of a longer line, a message quotes only the commands that it is about
)

// Reason says in plain words why the call got its verdict. An ask is a question to the person:
//
//	run `docker build .`? Your manifest asks about programs that it does not list.
//
// A denial is for the agent. It has one next step, and then the rule in the manifest's notation:
//
//	denied: this would write to the branch main of acme/api on GitHub. The manifest does not allow that.
//	hint: Push to another branch, and open a pull request for a person to merge.
//	rule: write on github/acme/api/main (grant "github/*/*/main" is r---)
func (r *Result) Reason() string {
	a := r.Deciding()
	switch {
	case r.Err != nil:
		return "denied: " + r.Err.Error()
	case a == nil:
		return "allowed: the call touches nothing"
	case r.Verdict == permission.Allow:
		return "allowed: " + r.rule(a)
	case r.Verdict == permission.Ask:
		return sentences(r.asked()+"?", r.Because(a), a.comment()) + labelled("hint", a.Advice)
	}
	text := sentences("denied: this would "+r.Act(a)+".", r.Because(a))
	if a.Advice != "" { // otherwise the comment is the hint
		text = sentences(text, a.comment())
	}
	return text + labelled("hint", r.nextStep(a)) + labelled("rule", r.rule(a))
}

// Unapproved is the denial of an ask that got no approval. If step is empty, the hint is the call's own, if it has one.
func (r *Result) Unapproved(why, step string) string {
	a := r.Deciding()
	text := "denied: " + why + "; it needs approval to " + r.asked() + "."
	return text + labelled("hint", cmp.Or(step, r.nextStep(a))) + labelled("rule", r.rule(a))
}

func sentences(all ...string) string { return strings.TrimSpace(strings.Join(all, " ")) }

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return "\n" + label + ": " + text
}

func (a *Access) comment() string {
	if a.Grant == nil {
		return ""
	}
	return a.Grant.Comment
}

// asked names all that an approval would let the call do, the deciding access first.
func (r *Result) asked() string {
	acts := []string{r.Act(r.Deciding())}
	for i := range r.Accesses {
		if r.Accesses[i].Verdict == permission.Ask && i != r.deciding {
			acts = append(acts, r.Act(&r.Accesses[i]))
		}
	}
	return Few(acts)
}

// Act says in plain words what one of the call's accesses does. Unlike its resource, that shows a command's options.
func (r *Result) Act(a *Access) string {
	namespace := a.Resource.Namespace()
	line, _ := r.Call.Args.Text("command")
	isCommand := r.Call.Server == resolve.Native && line != ""
	quotable := isCommand && len(line) <= maxCommandShown && !strings.ContainsAny(line, "\r\n`")
	switch {
	case quotable && (a.isUnread() || namespace == "shell" && r.isAboutWholeLine()):
		return "run `" + line + "`"
	case a.command != nil:
		return runAct(namespace, a.command)
	}
	text := r.place.Act(a.Mode, a.Resource.String())
	isRepository := namespace == "git" || namespace == "github" && a.Resource != a.Resource.Cut(2)
	switch {
	case a.Tree && namespace == "filesystem":
		text += " and all below it"
	case a.Tree && isRepository:
		text += ", possibly on any branch"
	}
	if a.Within != "" {
		text += ", which the call reaches inside " + r.place.path(resolve.FromOS(a.Within))
	}
	return text
}

// isUnread reports whether an access stands for a part of the call that analysis could not follow.
func (a *Access) isUnread() bool { return a.Resource.Namespace() == "tool" && a.By != ByGrant }

// isAboutWholeLine reports whether a line runs one program only, or is quoted anyway for its unread part.
func (r *Result) isAboutWholeLine() bool {
	programs := 0
	for i := range r.Accesses {
		a := &r.Accesses[i]
		if a.isUnread() && a.Verdict == permission.Ask && r.Verdict == permission.Ask {
			return true
		}
		if a.Resource.Namespace() == "shell" {
			programs++
		}
	}
	return programs == 1
}

// Because is the sentence that says why an access is asked about or denied.
func (r *Result) Because(a *Access) string {
	denied := a.Verdict == permission.Deny
	switch {
	case a.By == ByProtection && !denied:
		return "Wombat always asks about that: " + a.Why + "."
	case a.By == ByProtection:
		return "That is always protected: " + a.Why + "."
	case a.By == ByInlineCode:
		return "It runs inline code, which can do anything."
	case a.Why != "":
		return "Wombat cannot vouch for it: " + a.Why + "."
	case a.By == ByProject && denied:
		return "The project's " + ProjectFile + " does not allow that."
	case a.By == ByProject:
		return "The project's " + ProjectFile + " asks about that."
	case a.like != "" && denied:
		return "It does what `" + a.like + "` does, and the manifest does not allow that."
	case a.like != "":
		return "It does what `" + a.like + "` does, and your manifest asks about that."
	case a.Grant == nil && a.decision.Private:
		return "The host is private, and no grant names it."
	case a.Grant == nil && denied:
		return "No grant in the manifest covers that."
	case denied:
		return "The manifest does not allow that."
	}
	return "Your manifest asks about " + r.askedKind(a) + "."
}

// askedKind names the kind of thing that the deciding grant, or the lack of one, asks about.
func (r *Result) askedKind(a *Access) string {
	if a.Grant != nil && a.Grant.When != nil && len(a.Grant.When.Options) > 0 {
		options := a.Grant.When.Options
		kind := "this command with " + strings.Join(options, " or ")
		isGiven := func(option string) bool { return a.request.Option(option) == permission.Yes }
		if a.request.Option != nil && !slices.ContainsFunc(options, isGiven) {
			kind += ", which one of its arguments could be"
		}
		return kind
	}
	namespace := a.Resource.Namespace()
	unlisted := a.Grant == nil || a.decision.Depth < 2
	isFile := namespace == "filesystem"
	switch {
	case namespace == "shell" && unlisted:
		return "programs that it does not list"
	case namespace == "shell":
		return "this command"
	case namespace == "web" && unlisted:
		return "sites that it does not list"
	case namespace == "tool" && unlisted:
		return "tools that it does not list"
	case namespace == "tool":
		return "this tool"
	case isFile && !r.inProject(a.Resource) && (unlisted || a.Grant.Resource == "filesystem/~"):
		return "files outside the project"
	case a.Grant == nil:
		return "whatever it does not list"
	}
	return "that"
}

func (r *Result) inProject(file permission.Resource) bool {
	return strings.HasPrefix(file.String()+"/", "filesystem"+r.place.Project+"/")
}

// String gives the access in the manifest's notation, as in "write on github/acme/api/main".
func (a *Access) String() string {
	name := shorten(a.Resource.String())
	if a.Tree {
		name += " and all below it"
	}
	return a.Mode.Words() + " on " + name
}

func (r *Result) rule(a *Access) string { return a.String() + " (" + r.Ground(a) + ")" }

// Ground says what decided an access, as in: grant "github/acme/api/main" is r---.
func (r *Result) Ground(a *Access) string {
	switch {
	case a.By == ByFault:
		return "the call could not be checked"
	case a.By == ByProtection:
		return "always protected: " + a.Why
	case a.Why != "":
		return a.Why
	case a.Grant != nil:
		text := fmt.Sprintf("grant %q is %s", a.Grant.Resource, strings.TrimPrefix(a.Grant.String(), a.Grant.Resource+" "))
		if a.By == ByProject {
			text = ProjectFile + ": " + text
		}
		return text
	case a.decision.Private:
		return "a wildcard never allows a loopback or private host, and no grant names this one"
	default:
		return fmt.Sprintf("no grant covers it, and the umask is %s", r.policy.Manifest().Umask)
	}
}

// nextStep is the one thing that an agent can do about an access that it did not get.
func (r *Result) nextStep(a *Access) string {
	if step := cmp.Or(a.Advice, a.comment()); step != "" {
		return step
	}
	switch {
	case a.By == ByProtection:
		return "no manifest can allow this; leave it to a person"
	case a.By == ByUnknown:
		return "no grant can allow what cannot be known beforehand; spell it out, or split the call"
	case a.By == ByInlineCode:
		return "put the code in a file and run that"
	case a.Verdict == permission.Ask:
		return ""
	case a.By == ByProject || a.keepsSecret():
		return "go on without it, or ask the user for what you need"
	}
	if instead := r.alternatives(a); instead != "" {
		return "allowed instead: " + instead
	}
	if a.Grant != nil {
		return "go on without it, or leave this step to the user"
	}
	return "if the task needs it, ask the user to grant " + a.Mode.Words() + " on " + shorten(a.Loggable().String())
}

// keepsSecret reports whether a grant keeps the file or variable from being read.
func (a *Access) keepsSecret() bool {
	namespace := a.Resource.Namespace()
	isData := namespace == "filesystem" || namespace == "env"
	return isData && a.Grant != nil && a.Grant.Verdict(permission.Read) == permission.Deny
}

// alternatives says what is allowed nearby: on the same branch, repository, program, host or table.
func (r *Result) alternatives(a *Access) string {
	var parts, elsewhere []string
	request := a.request
	request.Mode = permission.Read
	if a.Resource.Namespace() != "shell" && !request.LimitOnly && r.policy.Decide(request).Verdict == permission.Allow {
		parts = append(parts, "read here")
	}
	request.Mode = a.Mode
	family := a.Resource.Cut(2).String()
	for _, grant := range r.policy.Alternatives(request, maxAlternatives) {
		if strings.HasPrefix(grant.Resource, family+"/") {
			elsewhere = append(elsewhere, grant.Resource)
		}
	}
	if len(elsewhere) > 0 {
		return strings.Join(append(parts, a.Mode.Words()+" on "+strings.Join(elsewhere, ", ")), "; ")
	}
	for _, cover := range slices.Backward(r.policy.Covering(request)) {
		isNear := strings.Contains(cover.Grant.Resource, "/") && !a.decision.Private
		if isNear && cover.Certain && cover.Grant.Verdict(a.Mode) == permission.Allow {
			parts = append(parts, a.Mode.Words()+" elsewhere in "+cover.Grant.Resource)
			break
		}
	}
	return strings.Join(parts, "; ")
}

// crossing tells the manifest's author how to settle two grants of which neither is narrower.
// It is silent about a secret, which is meant to win over the grant that it crosses.
func (a *Access) crossing() string {
	crossed := a.decision.Crossed
	if crossed == nil || a.By != ByGrant || a.keepsSecret() {
		return ""
	}
	settles := permission.Settle(a.Resource.String(), a.Grant, crossed)
	return fmt.Sprintf("grant %q would allow more, but neither is narrower, so the stricter holds; settle it with %s",
		crossed.Resource, settles.JSON())
}
