package effects

import (
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell/internal/argv"
	"github.com/wombat/wombat/permission/shell/internal/bash"
)

// program is one entry of the effects table.
//
// A role says what the program does with an option's value or an operand:
//
//	t  nothing: it is text          m  it may be a file, as for a program outside the table
//	r  reads the file               R  reads the whole tree
//	w  writes it                    e  edits it: reads and writes
//	d  deletes it                   l  lists it
//	n  as m, and it names a target such as a workspace: see run.namesTarget
//	s  runs it as a script, if no option is in front of it; else as m
//	c  runs it as inline code       x  runs it as a program, which is unknown
//	u  touches what only running it would show, which is unknown; a flag that does so ends in !
type program struct {
	names    string // separated by spaces
	options  argv.Spec
	style    argv.Style
	operands string     // a role for each; the last one repeats
	custom   func(*run) // for what roles cannot say
	traits   traits
}

type traits uint8

const (
	// wrapper only runs its arguments, or does what a builtin does, so it needs no grant of its own.
	wrapper traits = 1 << iota
	// harmless has no option that matters, so an unknown argument does not either.
	harmless
	// ownSyntax leaves reading the arguments to custom.
	ownSyntax
)

// tables is the effects table. It is static data, which costs nothing at the start of a process.
var tables = [...][]program{readers, writers, searchers, archivers, networkers, wrappers, interpreters, tools, launchers, installers}

// transparentTables is the part of the effects table whose programs do nothing beyond what it says.
var transparentTables = [...][]program{readers, writers, searchers, archivers, wrappers}

// outside stands for every program that is not in the table.
var outside = program{style: argv.Partial, operands: "m"}

// maxWrappers bounds programs that start programs.
const maxWrappers = 32

// run is one command in progress.
type run struct {
	*analysis
	argv.Parsed
	cmd     *bash.Command
	name    string
	out     bash.Stream
	started int // on the disk's clock

	needsNoGrant bool     // no shell/ resource is reported for it
	namedOnly    bool     // it needs none, but a grant that spells out its name holds
	limitOnly    bool     // its shell/ resource counts only where a grant covers it
	transparent  bool     // see isTransparent
	namesTarget  bool     // an option's value is no word to a grant that allows, but one that restricts may name it
	inline       []string // the spellings of an option that carries code
}

// hasWord reports whether a list of words, separated by spaces, holds word. Most do not, which costs no allocation.
func hasWord(list, word string) bool {
	return strings.Contains(list, word) && slices.Contains(strings.Fields(list), word)
}

func find(tables [][]program, name string) *program {
	for _, table := range tables {
		for i := range table {
			if hasWord(table[i].names, name) {
				return &table[i]
			}
		}
	}
	return nil
}

// lookUp finds a program under any spelling that some system would run it by: GIT.exe, python3.12.
func (a *analysis) lookUp(name string) *program {
	name = strings.TrimSuffix(strings.ToLower(name), ".exe")
	if p := find(a.tables, name); p != nil {
		return p
	}
	if command, ok := strings.CutPrefix(name, "git-"); ok && a.findGitCommand(command) != nil {
		return find(a.tables, "git")
	}
	if unversioned := strings.TrimRight(name, "0123456789."); hasWord("python pypy pip perl ruby php lua node", unversioned) {
		return find(a.tables, unversioned)
	}
	return nil
}

// start decides one program and returns what it prints.
func (a *analysis) start(c *bash.Command, limitOnly bool) bash.Stream {
	r := &run{analysis: a, cmd: c, name: c.Args[0], out: bash.Opaque(), started: a.disk.clock, limitOnly: limitOnly}
	r.needsNoGrant = a.builtIn && a.nesting == 0
	a.nesting++
	defer func() { a.nesting-- }()
	if a.nesting > maxWrappers {
		a.cutShort("the command passes the limit of %d programs that start one another", maxWrappers)
		return r.out
	}
	p := r.identify()
	before := len(a.scope.Accesses)
	r.namedOnly = r.namedOnly || p.traits&wrapper != 0
	r.transparent = a.isTransparent(p)
	if name, _, _ := strings.Cut(p.names, " "); hasWord(beyondSandbox, name) {
		a.beyond, a.wentBeyond = a.beyond+1, true
		defer func() { a.beyond-- }()
	}
	r.follow(p, c.Args[1:])
	r.importsFrom()
	if p.style&argv.Partial != 0 && p.traits&harmless == 0 {
		r.mayStartWombat(c.Args[1:])
	}
	if !r.needsNoGrant {
		after := len(a.scope.Accesses)
		r.needGrant()
		// The command comes before what it touches, so that it is what a denial names first.
		added := a.scope.Accesses[before:]
		copy(added, slices.Concat(added[after-before:], added[:after-before]))
	}
	return r.out
}

// identify finds the command's entry in the table.
func (r *run) identify() *program {
	dir, base := path.Split(strings.ReplaceAll(r.name, `\`, "/"))
	system := isSystemDirectory(dir)
	switch _, isList := argv.NamesIndex(r.name); {
	case isList || argv.Known(r.name) && dir != "" && (!system || base == "" || base == ".."):
		return r.ownFile(base)
	case !argv.Known(r.name):
		r.unknown("the program %q is not known before the command runs", argv.Show(r.name))
		r.needsNoGrant = true
		return &outside
	}
	r.name = base
	if p := r.lookUp(base); p != nil {
		return p
	}
	return &outside
}

func isSystemDirectory(dir string) bool {
	return hasWord("/bin/ /usr/bin/ /sbin/ /usr/sbin/ /usr/local/bin/ /opt/homebrew/bin/", dir)
}

// ownFile handles a program given by its path. A grant on its name restricts it too, and so
// does the table's entry if it is a program such as .venv/bin/python or a link to git.
func (r *run) ownFile(base string) *program {
	r.touch(r.cmd, r.name, resolve.Access{Mode: execute})
	r.opaque = true
	if file, ok := r.path(r.cmd, r.name); ok {
		target := r.disk.locate(append(r.elsewhere(file), file)[0], false).Path
		if r.isWombat(target) {
			base = "wombat"
		}
		for _, name := range []string{base, path.Base(target)} {
			if p := r.lookUp(name); p != nil {
				r.name, r.limitOnly = name, true
				return p
			}
		}
	}
	r.name, r.namedOnly, r.needsNoGrant = base, true, !argv.Known(base)
	return &outside
}

// follow reads args as a program does, and reports what they make it touch.
func (r *run) follow(p *program, args []string) {
	if p.traits&ownSyntax == 0 {
		r.Parsed = argv.Parse(args, p.options, p.style)
		r.applyRoles(p)
		if len(r.Options) == argv.MaxOptions {
			return
		}
	}
	if p.custom != nil {
		p.custom(r)
	} else if p == &outside {
		r.dropLeadingValues()
		r.standsForBuildTool()
	}
}

func (r *run) applyRoles(p *program) {
	partial := p.style&argv.Partial != 0
	if len(r.Options) == argv.MaxOptions {
		r.cutShort("%s passes the limit of %d options", r.name, argv.MaxOptions)
	}
	if r.Unsure && p.traits&harmless == 0 && p != &outside {
		r.unknownValue("an argument of " + r.name + " is not known before it runs, and could be an option")
	}
	for _, o := range r.Options {
		switch {
		case o.Roles == "!", o.Roles == "u" && len(o.Values) == 0:
			r.apply('u', "", o.Names)
		case !o.Listed && partial && r.firstTime([2]any{o.Given, r.cmd}):
			r.hand(r.cmd, o.Given)
		}
		for i, value := range o.Values[:min(len(o.Values), len(o.Roles))] {
			r.apply(o.Roles[i], value, o.Names)
		}
	}
	for i, operand := range r.Operands {
		if p.operands != "" {
			r.apply(p.operands[min(i, len(p.operands)-1)], operand, nil)
		}
	}
	r.opaque = r.opaque || partial
}

func (r *run) apply(role byte, value string, option []string) {
	switch role {
	case 'm':
		r.hand(r.cmd, value)
	case 'n':
		r.namesTarget = true
		r.hand(r.cmd, value)
	case 's':
		r.script(value)
	case 'r':
		r.read(value)
	case 'R':
		r.tree(value, read, new(resolve.Walk))
	case 'w':
		r.write(value)
	case 'e':
		r.file(value, read|write)
	case 'd':
		r.touch(r.cmd, value, resolve.Access{Mode: remove, NoFollow: true})
	case 'l':
		r.list(value)
	case 'c':
		r.inline = append(r.inline, option...)
		r.needCode(value)
	case 'x':
		if !bash.Inert(value) {
			r.unknown("%s %s runs another program", r.name, option[0])
		}
	case 'u':
		r.hand(r.cmd, value) // it may be a file, such as a list of others, that is denied outright
		r.unknown("what %s touches with %s is not known before it runs", r.name, option[0])
	}
}

func (r *run) file(name string, mode permission.Mode) { r.tree(name, mode, nil) }

func (r *run) tree(name string, mode permission.Mode, walk *resolve.Walk) {
	r.touch(r.cmd, name, resolve.Access{Mode: mode, Walk: walk})
}

// read and write take "-" for a standard stream, as most programs do.
func (r *run) read(names ...string) {
	for _, name := range names {
		if name != "-" {
			r.file(name, read)
		}
	}
}

func (r *run) write(name string) {
	if name != "-" {
		r.file(name, write)
	}
}

// list reports a look at names only, which is a plain read of their directory.
func (r *run) list(name string) {
	if i, ok := argv.NamesIndex(name); ok && i < len(r.lists) && r.lists[i].dir == r.cmd.Dir {
		return // whatever printed them has read their directories
	}
	if file, ok := r.path(r.cmd, name); ok && !strings.HasSuffix(file, "/") {
		if at := r.disk.locate(file, false); at.Info != nil && !at.Info.IsDir() {
			name = file[:strings.LastIndexByte(file, '/')+1]
		}
	}
	r.file(name, read)
}

// child decides a program that this one starts, and returns what it prints.
func (r *run) child(c *bash.Command, sure bool) bash.Stream {
	out := r.start(c, false)
	r.cmd.Adopt(c, sure)
	return out
}
