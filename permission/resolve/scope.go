package resolve

import (
	"errors"
	"path"
	"strings"

	"github.com/wombat/wombat/permission"
)

// Access is one thing that a call would do. It has a Path, a Resource, or only a reason why it is Unknown.
type Access struct {
	Mode permission.Mode

	// Path is a file: absolute, in the form that Scope.Join gives, with any ".." still in it.
	Path      string
	NoFollow  bool  // if Path is a link, the call touches the link itself
	Redirects bool  // a link or a whole directory is put at Path, and decides what lies below it
	Walk      *Walk // the call touches what is below Path too
	Handed    bool  // Path is only given to a program whose effects are not known

	Resource  permission.Resource
	Tree      bool   // the call may touch anything below Resource too
	Somewhere bool   // the call touches nothing itself, and passes if Mode could be had anywhere at or below Resource
	Alias     bool   // Resource may be another name for any of its siblings, unless a grant spells it out
	Port      string // of a web resource that shows none: "80" or "443"

	Unknown    string // why no grant can allow this: it is an ask at best
	Unfinished bool   // with Unknown: a part of the call was not read
	Forbidden  string // why this is denied under any manifest
	Advice     string // how to get by without this access, if it is not allowed
	LimitOnly  bool   // counts only where a grant covers it
	// Counts only where a grant spells out its second segment, as shell/eval does and shell/* does not.
	NamedOnly bool
	Respells  permission.Resource                  // the same command with its paths left whole: shell/sh/a%2Fb for shell/sh/a/b
	Option    func(option string) permission.Truth // for when.options
	Command   []string                             // of a shell/ resource: the program with all its arguments, for messages
	Like      string                               // of a shell/ resource: the other command, with the same effect, that it names
	Inline    []string                             // spellings of an option that carries code
	Places    []Access                             // of a git/ resource: its repository as a URL or a directory
	OwnRemote permission.Resource                  // of a git/ resource: its repository, if that is a remote of the project

	Containable bool // a sandbox can answer for what is Unknown here, or hide what the Walk may not read
	Transparent bool // of a shell/ resource: all that the program does is among the accesses
}

// Walk says which files below a directory a call visits.
type Walk struct {
	// Skip reports whether the call passes over a file or a whole directory. It is given
	// clean paths below the directory as the call named it (From, if set). Nil skips nothing.
	Skip func(path string, dir bool) bool
	// Exclude returns advice on how to make the call pass over a file. It may be nil.
	Exclude func(path string) string
	// FollowLinks is set if the call goes through links that it meets.
	FollowLinks bool
	// Contents is set if directories are only passed through. The top one is then only listed, and
	// one below is itself touched only if Skip, asked as if it were a file, does not pass over it.
	Contents bool
	// From, if set, is the file or directory that is copied, moved or linked onto Path.
	// The names below Path are then those found below From.
	From string
}

// Scope is the world as a resolver sees it, and collects what the call touches.
// Its paths are absolute and use "/" on every system; C:\x is /C:/x.
type Scope struct {
	FS      FS
	Home    string // the user's home directory
	Start   string // where the agent was started
	Project string // what $PROJECT stands for
	Dir     string // where the call's relative paths start
	Self    string // Wombat's own program, if known
	Shell   string // the user's $SHELL, in which agent CLIs run commands, if known
	Env     Env    // the environment that the tool runs in

	Worktrees []string // the other working trees that $PROJECT stands for

	// Git reports what a git command, run in dir, would touch.
	Git func(s *Scope, dir string, args ...string)
	// GitRemotes returns the URLs and absolute paths of the project's remotes.
	GitRemotes func(s *Scope) []string
	// GitIgnored returns a test of whether the .gitignore files at and below top list a path.
	GitIgnored func(s *Scope, top string) func(path string, dir bool) bool
	// GitHookDirs returns where the hooks of the repository at top may lie.
	GitHookDirs func(s *Scope, top string) ([]string, error)

	Accesses []Access
	Args     Args    // to forward: the call's own, unless rewritten
	Page     *string // if set, the next Call.Page of this server; "" if it cannot be known

	answers answers
	room    int // how many accesses fit, once that is more than MaxAccesses
}

// Named reports an access to the resource made of segments, which must be valid as they are.
func (s *Scope) Named(mode permission.Mode, segments ...string) error {
	resource, err := permission.NewResource(segments...)
	if err == nil {
		s.Add(Access{Resource: resource, Mode: mode})
	}
	return err
}

// Unknown reports that part of the call cannot be known before it runs. The reason
// is shown to the agent and the person, never logged.
func (s *Scope) Unknown(reason string) { s.Add(Access{Unknown: reason}) }

// Forbid denies the call under any manifest.
func (s *Scope) Forbid(reason string) { s.Add(Access{Forbidden: reason}) }

// File reports an access to a file, or to the names in a directory. The name is read as by Expand.
func (s *Scope) File(name string, mode permission.Mode) error { return s.Tree(name, mode, nil) }

// Tree reports an access to a file, or to a directory and all that the walk visits below it.
func (s *Scope) Tree(name string, mode permission.Mode, walk *Walk) error {
	file, err := s.Expand(name)
	if err == nil {
		s.Add(Access{Path: file, Mode: mode, Walk: walk})
	}
	return err
}

// Expand is Join from the call's directory, with a leading ~ standing for the home directory.
func (s *Scope) Expand(name string) (string, error) {
	if name == "~" || strings.HasPrefix(name, "~/") || onWindows && strings.HasPrefix(name, `~\`) {
		return s.Join(s.Home, "."+name[1:])
	}
	return s.Join(s.Dir, name)
}

// Join makes a name absolute from dir. It leaves ".." in place, whose meaning depends on links.
func (s *Scope) Join(dir, name string) (string, error) {
	if strings.IndexByte(name, 0) >= 0 {
		return "", errors.New("a path holds a NUL character")
	}
	if onWindows {
		return joinWindows(dir, name)
	}
	if !path.IsAbs(name) {
		name = strings.TrimSuffix(dir, "/") + "/" + name
	}
	return name, nil
}

// rewrite changes an argument in the call that is forwarded.
func (s *Scope) rewrite(name string, value any) (err error) {
	s.Args, err = s.Args.With(name, value)
	return err
}
