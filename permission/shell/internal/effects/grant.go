package effects

import (
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell/internal/argv"
)

// needGrant reports x on shell/program/word/..., for each reading of the words.
func (r *run) needGrant() {
	parsed := r.Parsed
	access := resolve.Access{Mode: execute, Inline: r.inline, NamedOnly: r.namedOnly,
		Option: func(option string) permission.Truth { return hasOption(&parsed, option) }}
	access.Transparent, access.Command = r.transparent, r.cmd.Args
	given := strings.Join(r.cmd.Args, "\x00")
	add := func(segments []string, open, limitOnly bool) permission.Resource {
		resource, err := permission.NewResource(append([]string{"shell"}, segments...)...)
		if err != nil {
			r.Unknown(err.Error())
		} else if r.firstTime([4]any{resource, open, limitOnly, given}) {
			access.Resource, access.Tree, access.LimitOnly = resource, open, limitOnly
			r.scope.Add(access)
		}
		return resource
	}
	readings := r.Readings()
	for i, reading := range readings {
		// In `shred -- --version a` it is a file's name, which a grant on shell/*/--version must not cover.
		if len(reading.Words) > 0 && hasWord("--version --help", strings.ToLower(reading.Words[0])) {
			readings[i].Words = slices.Concat([]string{"--"}, reading.Words)
		}
	}
	if question := r.question(); question != "" { // the option is then a word, so that a grant can allow just this
		readings = []argv.Reading{{Words: []string{question}}}
	}
	for _, reading := range readings {
		whole, split := segments(r.name, reading.Words)
		access.Respells = permission.Resource{}
		access.Respells = add(whole, reading.Open, r.limitOnly)
		if !slices.Equal(whole, split) {
			add(split, reading.Open, true)
		}
	}
	if r.namesTarget { // so that shell/kubectl/prod can restrict `kubectl -n prod get`
		withValues := argv.Parse(r.cmd.Args[1:], "", argv.Partial)
		for _, reading := range withValues.Readings() {
			whole, split := segments(r.name, reading.Words)
			add(whole, reading.Open, true)
			add(split, reading.Open, true)
		}
	}
}

// question returns "--version" or "--help" if an installed program is asked for that, and no more.
// `npx other --version` does not count, since it downloads a package and runs its scripts.
func (r *run) question() string {
	args := r.cmd.Args[1:]
	switch {
	case len(args) == 0 || hasWord(downloaders, r.launcher):
		return ""
	case r.name == "gh" && asksGitHubForHelp(args):
		return "--help"
	case len(args) > 1:
		return ""
	case args[0] == "--version" || args[0] == "--help":
		return args[0]
	case hasWord(shortVersionOptions, r.name+":"+args[0]):
		return "--version"
	}
	return ""
}

// shortVersionOptions are other spellings of --version.
const shortVersionOptions = "npm:-v bun:-v docker:-v java:-version javac:-version pip:-V pip3:-V rustup:-V uv:-V dotnet:--info"

// segments spells words with one segment each, and then as a person may have meant
// a restriction: with paths split, packages without their versions, and the program as macOS and Windows would find it.
func segments(program string, words []string) (whole, split []string) {
	whole = []string{permission.Segment(program)}
	split = []string{permission.Segment(strings.TrimSuffix(strings.ToLower(program), ".exe"))}
	for _, word := range words {
		whole = append(whole, permission.Segment(word))
		if hasWord(downloaders, program) {
			word = withoutVersion(word)
		}
		if !strings.Contains(word, "/") {
			split = append(split, permission.Segment(word))
			continue
		}
		for part := range strings.SplitSeq(strings.TrimPrefix(path.Clean(word), "/"), "/") {
			split = append(split, permission.Segment(part))
		}
	}
	return whole, split
}

// hasOption evaluates one entry of when.options.
func hasOption(p *argv.Parsed, wanted string) permission.Truth {
	truth := permission.No
	for _, o := range p.Options {
		truth = max(truth, spells(o, wanted))
	}
	for _, o := range p.Possible {
		truth = max(truth, min(spells(o, wanted), permission.Maybe))
	}
	if letters, ok := strings.CutPrefix(wanted, "-"); ok && len(letters) > 1 && letters[0] != '-' { // -rf is also -fr and -r -f
		truth = max(truth, truthOf(!strings.ContainsFunc(letters, func(letter rune) bool { return !p.Has("-" + string(letter)) })))
	}
	if p.Unsure {
		truth = max(truth, permission.Maybe)
	}
	return truth
}

func spells(o argv.Option, wanted string) permission.Truth {
	given, _, _ := strings.Cut(o.Given, "=")
	name, value, valued := strings.Cut(wanted, "=")
	switch bare := strings.TrimLeft(given, "-"); {
	case o.Is(wanted), o.Given == wanted, given == wanted, valued && o.Is(name) && o.Value() == value:
		return permission.Yes
	case valued && o.Is(name) && (len(o.Values) == 0 || !argv.Known(o.Value())):
		return permission.Maybe
	case !o.Listed && len(wanted) > 2 && bare == strings.TrimLeft(wanted, "-"): // many programs take -name for --name
		return permission.Maybe
	case !o.Listed && strings.HasPrefix(given, "--") && strings.HasPrefix(name, given): // an abbreviation, or another option
		return permission.Maybe
	}
	return permission.No
}
