package check

import (
	"errors"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

// ProgramTool is the built-in tool as which a contained program's use of a file is decided.
const ProgramTool = "Program"

// FileUse is what a contained program does to a file: the arguments of ProgramTool.
type FileUse struct {
	Path string
	Mode string // letters, as in "rw"

	// At most one of these says what is put at Path.
	MovedFrom  string
	CopiedFrom string
	LinkedFrom string // as a hard link
	PointsTo   string // as a symbolic link

	NoFollow bool   // a link at Path is itself what is used
	Command  string // the line that started the program, for when.args
}

// pathArguments names the arguments that hold a FileUse's texts.
var pathArguments = [...]string{"path", "moved_from", "copied_from", "linked_from", "points_to"}

func (u *FileUse) texts() [len(pathArguments)]*string {
	return [...]*string{&u.Path, &u.MovedFrom, &u.CopiedFrom, &u.LinkedFrom, &u.PointsTo}
}

// Call returns the call that stands for the use. If a path is not UTF-8, all are percent-encoded.
func (u FileUse) Call(agent string) resolve.Call {
	texts := u.texts()
	escaped := slices.ContainsFunc(texts[:], func(text *string) bool { return !utf8.ValidString(*text) })
	var args resolve.ArgsBuilder
	for i, text := range texts {
		if escaped {
			*text = url.PathEscape(*text)
		}
		args.Text(pathArguments[i], *text)
	}
	args.Text("mode", u.Mode)
	args.Flag("no_follow", u.NoFollow)
	args.Text("command", u.Command)
	args.Flag("escaped", escaped)
	return resolve.Call{Server: resolve.Native, Tool: ProgramTool, Args: args.Args(), Agent: agent}
}

func isProgram(call *resolve.Call) bool {
	return call.Tool == ProgramTool && call.Server == resolve.Native
}

// programResolver resolves ProgramTool.
type programResolver struct{}

func (programResolver) Modes(string) (permission.Mode, bool) { return permission.AllModes, true }

func (programResolver) Resolve(s *resolve.Scope, call resolve.Call) error {
	use, err := readFileUse(s, call.Args)
	if err != nil {
		return err
	}
	mode, err := permission.ParseLetters(use.Mode)
	if err != nil {
		return err
	}
	access := resolve.Access{Path: use.Path, Mode: mode, NoFollow: use.NoFollow}
	switch {
	case use.MovedFrom != "":
		resolveTransfer(s, use.MovedFrom, permission.Read|permission.Delete, access)
	case use.CopiedFrom != "":
		resolveTransfer(s, use.CopiedFrom, permission.Read, access)
	case use.LinkedFrom != "":
		// The new name can read and change the old one's contents.
		s.Add(resolve.Access{Path: use.LinkedFrom, Mode: permission.Read | permission.Write, NoFollow: true})
		resolveLanding(s, use.LinkedFrom, access)
	case use.PointsTo != "":
		resolveLanding(s, "", access)
	default:
		s.Add(access)
	}
	return nil
}

func readFileUse(s *resolve.Scope, args resolve.Args) (use FileUse, err error) {
	if use.NoFollow, err = args.Flag("no_follow"); err != nil {
		return use, err
	}
	escaped, err := args.Flag("escaped")
	if err != nil {
		return use, err
	}
	if use.Mode, err = args.String("mode"); err != nil {
		return use, err
	}
	texts := use.texts()
	for i, name := range pathArguments {
		text, err := args.String(name)
		if err == nil && escaped {
			text, err = url.PathUnescape(text)
		}
		if err == nil && text != "" {
			text, err = s.Expand(text)
		}
		if err != nil {
			return use, err
		}
		*texts[i] = text
	}
	if use.Path == "" {
		return use, errors.New(`the argument "path" is missing`)
	}
	return use, nil
}

// resolveTransfer walks a directory only. A link is moved or copied as itself, whatever it points to.
func resolveTransfer(s *resolve.Scope, from string, needs permission.Mode, to resolve.Access) {
	source := resolve.Access{Path: from, Mode: needs, NoFollow: true}
	if info, err := s.FS.Lstat(from); err == nil && info.IsDir() {
		source.Walk, to.Walk = &resolve.Walk{}, &resolve.Walk{From: from}
	}
	s.Add(source)
	resolveLanding(s, from, to)
}

// resolveLanding reports a name that is given to source, or to a new link if source is empty. A directory or a
// link brings further names with it: a link at .claude decides what .claude/settings.json is.
func resolveLanding(s *resolve.Scope, source string, to resolve.Access) {
	isLink := source == ""
	to.NoFollow, to.Redirects = true, true
	if !isLink {
		info, err := s.FS.Lstat(source)
		to.Redirects = err == nil && !info.Mode().IsRegular()
		isLink = to.Redirects && !info.IsDir()
	}
	s.Add(to)
	if !to.Redirects {
		return
	}
	name := path.Clean(to.Path)
	if strings.Contains(name+"/", "/.git/modules/") || strings.Contains(name+"/", "/.git/worktrees/") {
		s.Add(resolve.Access{Path: name, Mode: permission.Write, NoFollow: true, Unknown: whyGit})
	}
	rests := settingsBelow(name)
	if len(rests) == 0 || isLink && isSharedByLink(name) || s.IsThrowaway(path.Dir(name)) {
		return
	}
	supplies := resolve.Access{Path: name, Mode: permission.Write, NoFollow: true, Unknown: "through it, " + whySetting}
	if isLink {
		s.Add(supplies)
		return
	}
	for _, rest := range rests {
		if bringsSetting(s.FS, source, rest) {
			s.Add(supplies)
		}
		if _, err := s.FS.Lstat(source + rest); err == nil {
			s.Add(resolve.Access{Path: name + rest, Mode: permission.Write, NoFollow: true})
		}
	}
}

// isSharedByLink reports whether a directory is one that workspaces and worktrees link to each other's.
func isSharedByLink(dir string) bool { return path.Base(dir) == "node_modules" }

// bringsSetting reports whether a directory could supply a setting that it does not hold under that very name.
// For "/*.toml" it may hold a match. For "/copilot/settings.json" its copilot may be a link, to be filled later.
func bringsSetting(disk resolve.FS, dir, setting string) bool {
	first, deeper, _ := strings.Cut(setting[1:], "/")
	if deeper != "" {
		info, err := disk.Lstat(dir + "/" + first)
		return err == nil && info.Mode()&fs.ModeSymlink != 0
	}
	if !strings.Contains(first, "*") {
		return false
	}
	entries, err := disk.ReadDir(dir)
	matches := func(entry fs.DirEntry) bool { return permission.MatchSegment(first, entry.Name()) }
	return err != nil || slices.ContainsFunc(entries, matches)
}

// settingsBelow returns what would be an agent's setting below dir because of dir's own name.
func settingsBelow(dir string) (rests []string) {
	for _, setting := range anywhere().list {
		entry := setting.path
		for i := range len(entry) {
			if entry[i] == '/' && strings.HasSuffix(dir, "/"+entry[:i]) {
				rests = append(rests, entry[i:])
			}
		}
	}
	return rests
}

// OnlySteersGit reports whether the call is an ask for the sole reason that its file could make git run a program.
func (r *Result) OnlySteersGit() bool { return r.asksOnlyBecause(whyGit) }

// OnlyConfigures reports whether the call is an ask for the sole reason that its file is an agent CLI's setting or skill.
func (r *Result) OnlyConfigures() bool { return r.asksOnlyBecause(whySetting, whySkill) }

func (r *Result) asksOnlyBecause(protections ...string) bool {
	return r.Verdict == permission.Ask && !slices.ContainsFunc(r.Accesses, func(a Access) bool {
		isProtected := a.By == ByProtection && slices.Contains(protections, a.Why)
		return a.Verdict != permission.Allow && (!isProtected || a.decision.Verdict != permission.Allow)
	})
}

// Policies returns the manifest's policy and those of the project files, as they are now.
func (c *Checker) Policies() ([]*permission.Policy, error) {
	limits, err := c.project.current(c)
	return append([]*permission.Policy{c.policy}, limits...), err
}

// Secrets returns the files and directories that no manifest lets an agent read.
func (c *Checker) Secrets() (paths []string) {
	for _, p := range c.guard().secrets.places.list {
		paths = append(paths, p.path)
	}
	return paths
}
