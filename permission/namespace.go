package permission

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// namespace is what Wombat knows of the resources that share a first segment. Each field's zero value is the
// cautious choice, and is what a plugin's namespace gets.
type namespace struct {
	name string

	// respell rewrites a grant's pattern as the resolvers spell resources: "web/Example.COM" as "web/example.com".
	respell func(*pattern) error
	// lint says why a grant does not do what it seems to, or returns "".
	lint func(*rule, LintEnv) string

	// unused is the letters that no access there needs, so that a change to them is no change.
	unused Mode

	// logged is how many segments may always be logged; 2 if zero. Deeper ones can hold secrets, as a URL's path can.
	logged int
	// single is how many segments it takes to name one thing; 2 if zero. A grant with fewer is a broad one.
	single int
	// broad says what a broad grant covers, given its segments after the first. It may return "" for the usual words.
	broad func(segments []string) string
}

// whole is the value of logged for resources that hold only names, never an argument's text.
const whole = math.MaxInt

// namespaces lists Wombat's own namespaces. No plugin can take one of these names.
var namespaces = [...]namespace{
	{name: "filesystem", respell: respellPath, lint: lintPath, logged: whole},
	{name: "shell", respell: respellCommand, lint: lintCommand, single: 3, broad: anyArguments},
	{name: "contained", unused: AllModes &^ Execute, single: 1},
	{name: "outside", respell: respellCommand, unused: AllModes &^ Execute, single: 3, broad: anyArguments},
	{name: "env", respell: respellVariable},
	{name: "web", respell: respellURL, lint: lintURL, single: 3, broad: everyURL},
	{name: "github", respell: respellRepository, logged: whole, single: 4, broad: everyBranch},
	{name: "git", respell: respellRemote, logged: whole, single: 5},
	{name: "postgres", lint: lintTable, logged: whole, single: 3},
	{name: "slack", respell: respellChannel, logged: whole},
	{name: "memory", respell: respellEntity, logged: whole},
	{name: "brave", logged: whole},
	{name: "notion", respell: respellNotionID, logged: whole},
	{name: "linear", logged: whole},
	{name: "tool", respell: respellTool, lint: lintTool, logged: whole},
	{name: "notes", logged: whole},
	{name: "handoff", logged: whole},
	{name: "packages"},
	{name: "secret", respell: respellVariable},
	{name: "aws", respell: respellAWS, lint: lintAWS, logged: 4, single: 4, broad: everyKey},
	{name: "k8s", respell: respellContext, lint: lintKube, logged: whole, single: 5},
}

// Namespaces returns the names of Wombat's own namespaces.
func Namespaces() []string {
	names := make([]string, len(namespaces))
	for i := range namespaces {
		names[i] = namespaces[i].name
	}
	return names
}

func namespaceNamed(name string) namespace {
	i := slices.IndexFunc(namespaces[:], func(n namespace) bool { return n.name == name })
	if i < 0 {
		return namespace{name: name}
	}
	return namespaces[i]
}

// Loggable returns the part of the resource that may be logged, when the grant that decided it spells out
// granted segments. Under a grant on "shell/git/push", "shell/git/push/origin/main" is logged as "shell/git/push".
func (r Resource) Loggable(granted int) Resource {
	return r.Cut(max(granted, cmp.Or(namespaceNamed(r.Namespace()).logged, 2)))
}

// Broad reports whether a grant on the resource covers many things: "github/acme/api" does, and one branch does not.
func (r Resource) Broad() bool {
	return strings.Count(r.path, "/")+1 < cmp.Or(namespaceNamed(r.Namespace()).single, 2)
}

// Breadth says what a grant on the resource covers, as in "it covers every branch of acme/api".
func (r Resource) Breadth() string {
	segments := strings.Split(r.path, "/")
	words := ""
	if broad := namespaceNamed(segments[0]).broad; broad != nil && len(segments) > 1 {
		words = broad(segments[1:])
	}
	return cmp.Or(words, "it covers everything below "+r.path)
}

func anyArguments(words []string) string {
	return "it allows `" + strings.Join(words, " ") + "` with any arguments"
}

func everyURL(segments []string) string {
	return "it allows every URL below " + strings.Join(segments, "/")
}

func everyBranch(segments []string) string {
	if len(segments) != 2 {
		return ""
	}
	return "it covers every branch of " + strings.Join(segments, "/")
}
