package check

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

const (
	maxNameShown = 300 // of a name that a message quotes from the call
	maxActsNamed = 3
)

// Place is where a call is made, so that its files can be named as a person would name them.
// Its paths are in the form of [resolve.FromOS], and either may be empty.
type Place struct{ Home, Project string }

// Act says in plain words what a mode on a resource does, as in "run `docker build .`" or "read ~/notes.txt".
func (p Place) Act(mode permission.Mode, resource string) string {
	if repository, onGitHub := strings.CutPrefix(resource, "git/github.com/"); onGitHub {
		resource = "github/" + repository // a push there has both names, and is said once
	}
	namespace, rest, _ := strings.Cut(shorten(resource), "/")
	verb := strings.Replace(mode.Words(), "execute", "run", 1)
	switch {
	case namespace == "filesystem":
		return verb + " " + p.path("/"+rest)
	case namespace == "shell" && rest == "":
		return "run a program"
	case namespace == Outside && rest == "":
		return "run a command outside the sandbox"
	case namespace == "shell" || namespace == Outside:
		return runAct(namespace, commandWords(rest))
	case namespace == "web":
		return webVerb(mode) + " " + cmp.Or(rest, "any site")
	case namespace == "env" && rest == "":
		return "read every environment variable"
	case namespace == "env":
		return "read the variable " + rest
	case namespace == "secret" && rest == "@SSH":
		return "use your SSH keys"
	case namespace == "secret" && rest == "@SIGNING":
		return "sign a commit with your key"
	case namespace == "secret" && rest != "":
		return "use the secret " + rest
	case namespace == "aws" && rest != "":
		return awsAct(mode, strings.SplitN(rest, "/", 3))
	case namespace == "k8s" && strings.Contains(rest, "/"):
		context, object, _ := strings.Cut(rest, "/")
		return kubeVerb(mode) + " " + object + " in the Kubernetes context " + unescapeSegment.Replace(context)
	case namespace == "k8s" && rest != "":
		return kubeVerb(mode) + " the whole Kubernetes context " + unescapeSegment.Replace(rest)
	case namespace == "tool" && rest != "":
		return toolAct(rest)
	case namespace == "github" && strings.Count(rest, "/") >= 2:
		parts := strings.SplitN(rest, "/", 3)
		return remoteVerb(mode) + " the branch " + parts[2] + " of " + parts[0] + "/" + parts[1] + " on GitHub"
	case namespace == "github" && rest != "" && mode == permission.Execute:
		return "run automation, such as a workflow, in " + rest + " on GitHub"
	case namespace == "github" && rest != "":
		return changeVerb(mode) + " " + rest + " on GitHub"
	case namespace == "git" && rest != "":
		return remoteVerb(mode) + " " + rest
	case rest == "":
		return changeVerb(mode) + " " + namespace
	}
	return changeVerb(mode) + " " + rest + " in " + namespace
}

// awsAct words PROFILE, PROFILE/SERVICE, PROFILE/SERVICE/ACTION or PROFILE/s3/BUCKET/KEY.
func awsAct(mode permission.Mode, parts []string) string {
	as := " as the AWS profile " + parts[0]
	switch {
	case len(parts) < 3:
		return changeVerb(mode) + " all of " + append(parts, "AWS")[1] + as
	case parts[2] == "@buckets":
		return "list the buckets" + as
	case parts[1] == "s3":
		return changeVerb(mode) + " s3://" + parts[2] + as
	}
	return "call " + parts[1] + ":" + parts[2] + as
}

func webVerb(mode permission.Mode) string {
	switch mode {
	case permission.Read:
		return "fetch"
	case permission.Execute:
		return "run a script in a page of"
	}
	return "send data to"
}

func kubeVerb(mode permission.Mode) string {
	if mode == permission.Execute {
		return "run code in, or get a secret from,"
	}
	return changeVerb(mode)
}

// path writes a file of the project as ./NAME, and another below the home directory as ~/NAME.
func (p Place) path(name string) string {
	switch {
	case p.Project != "" && name == p.Project:
		return "the project's directory"
	case p.Project != "" && p.Project != p.Home && strings.HasPrefix(name, p.Project+"/"):
		return "." + strings.TrimPrefix(name, p.Project)
	case permission.Tilde(name, p.Home) != name:
		return permission.Tilde(name, p.Home)
	}
	return resolve.OSPath(name)
}

var unescapeSegment = strings.NewReplacer("%2F", "/", "%2E", ".", "%25", "%")

// commandWords turns "docker/build/%2E" back into the words of "docker build .".
func commandWords(segments string) []string {
	words := strings.Split(segments, "/")
	for i, word := range words {
		if word == "%" {
			word = ""
		}
		words[i] = unescapeSegment.Replace(word)
	}
	return words
}

// runAct words a command under shell/ or outside/. An ellipsis stands for what is not known before it runs.
func runAct(namespace string, words []string) string {
	var shown []string
	for _, word := range words[:min(len(words), maxNameShown)] {
		word = strings.Map(showUnknown, shorten(word))
		if first, _, hasMore := strings.Cut(strings.TrimSpace(word), "\n"); hasMore { // code, or a commit's message
			word = first + " ..."
		}
		if word == "" || strings.ContainsAny(word, " \t\r\n`") {
			word = strconv.Quote(word)
		}
		shown = append(shown, word)
	}
	act := "run `" + shorten(strings.Join(shown, " ")) + "`"
	if namespace == Outside {
		act += " outside the sandbox"
	}
	return act
}

// showUnknown replaces a noncharacter, with which the shell's analysis marks an unknown part of a word.
func showUnknown(r rune) rune {
	if unicode.Is(unicode.Noncharacter_Code_Point, r) {
		return '…'
	}
	return r
}

func toolAct(name string) string {
	server, tool, named := strings.Cut(name, "/")
	switch {
	case !named:
		return "use the tools of " + server
	case server == resolve.Native && (tool == "Bash" || tool == "PowerShell"):
		return "run this command"
	case server == resolve.Native:
		return "use the tool " + tool
	}
	return "use the tool " + tool + " of " + server
}

func remoteVerb(mode permission.Mode) string {
	if mode&permission.Delete != 0 {
		return "overwrite or delete"
	}
	return changeVerb(mode)
}

func changeVerb(mode permission.Mode) string {
	switch mode {
	case permission.Write:
		return "write to"
	case permission.Execute:
		return "run something in"
	case permission.Delete:
		return "delete from"
	}
	return mode.Words()
}

func shorten(name string) string {
	if len(name) <= maxNameShown {
		return name
	}
	return strings.ToValidUTF8(name[:maxNameShown], "") + "..."
}

// Few names the first few different acts and counts the rest, as in "a, b, c and 2 more".
func Few(acts []string) string {
	var named []string
	more := 0
	for _, act := range acts {
		switch {
		case slices.Contains(named, act):
		case len(named) < maxActsNamed:
			named = append(named, act)
		default:
			more++
		}
	}
	if more > 0 {
		named = append(named, strconv.Itoa(more)+" more")
	}
	return list(named)
}

// list joins phrases as in "a, b and c".
func list(phrases []string) string {
	last := len(phrases) - 1
	if last < 1 {
		return strings.Join(phrases, "")
	}
	return strings.Join(phrases[:last], ", ") + " and " + phrases[last]
}
