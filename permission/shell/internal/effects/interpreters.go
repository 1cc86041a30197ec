package effects

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell/internal/argv"
	"github.com/wombat/wombat/permission/shell/internal/bash"
)

const scripted = argv.Ordered | argv.Partial

// interpreters are the programs that run code from a file, an argument or their input.
var interpreters = []program{
	{
		names: "python pypy py", style: argv.Ordered | argv.Exact, traits: ownSyntax, custom: python,
	},
	{
		names: "node nodejs tsx ts-node bun", style: scripted, operands: "sm", custom: node,
		options: `-e,--eval=c -p,--print=?c -r,--require,--import,--loader,--experimental-loader= -c,--check --test --watch -i,--interactive
			--env-file=m --bun --silent --filter=n --input-type= --inspect=? --no-warnings --enable-source-maps
			--experimental-vm-modules --experimental-strip-types`,
	},
	{
		names: "perl", style: argv.Ordered | argv.Exact, custom: perlOrRuby,
		options: "-e,-E=c -i=? -I= -M,-m=? -F=? -x=? -d=?u -C=? -D=? -V=?u",
	},
	{names: "ruby", style: argv.Ordered | argv.Exact, options: "-e=c -i=? -I= -r= -C=u -E,--encoding= -F=? -x=? -W=?", custom: perlOrRuby},
	{names: "php", style: scripted, options: "-r,--run=c -B,-R,-E=c -f,--file=m -d,--define=u -S= -t=m -l", operands: "m",
		custom: readsScript},
	{names: "lua luajit osascript rscript julia", style: scripted, options: "-e,-E,--eval=c", operands: "m", custom: readsScript},
	{names: "deno", style: argv.Partial, options: "--eval=c", operands: "m", custom: deno},
}

// importsFrom needs x on each directory of a PYTHONPATH that the line has set, since any program may be Python.
func (r *run) importsFrom() {
	dirs, set := r.cmd.Getenv("PYTHONPATH")
	if !set || dirs == "" {
		return
	}
	for dir := range strings.SplitSeq(dirs, ":") {
		r.file(cmp.Or(dir, "."), execute)
	}
}

// script reports the file that an interpreter runs. Unlike its arguments, that is only read,
// so running a script among a skill's protected files is no change to them.
func (r *run) script(name string) {
	file, known := r.path(r.cmd, name)
	if len(r.Options) > 0 || !known || r.disk.real(file) == nil || r.disk.isDir(file) {
		r.hand(r.cmd, name)
		return
	}
	r.touch(r.cmd, name, resolve.Access{Mode: read, LimitOnly: true})
}

// readsScript notes that an interpreter with no script to run takes code from its input.
func readsScript(r *run) {
	script := ""
	for i, operand := range r.Operands {
		if script = operand; !slices.Contains(r.Doubtful, i) {
			break
		}
		if r.cmd.Stdin != bash.Inherited() { // it may be an option's value, with the code on standard input
			script = ""
		}
	}
	switch {
	case len(r.inline) > 0:
	case script == "-" || script != "" && strings.HasPrefix(r.cmd.Abs(script), "/dev/"):
		r.inline = []string{"-"}
	case script == "" && (r.cmd.Stdin != bash.Inherited() || len(r.Options) == 0 ||
		!r.Has("-v", "-V", "--version", "-h", "--help", "--test", "-f", "-S")):
		r.inline = []string{"-"}
	}
	if slices.Contains(r.inline, "-") {
		r.imply("-")
		r.needCode(r.codeOnInput(script))
	}
	r.opaque = true
	r.continueWith(min(len(r.Operands), len(r.Doubtful)+1))
}

// codeOnInput returns what an interpreter reads from its input, or from a script such as /dev/fd/63.
func (r *run) codeOnInput(script string) string {
	for _, file := range []string{script, r.cmd.Stdin.File} {
		if file != "" && file != "/dev/stdin" && strings.HasPrefix(r.cmd.Abs(file), "/dev/") {
			return argv.Text
		}
	}
	return r.cmd.Stdin.Text
}

// needCode keeps a grant on inline code from covering code that is not in the line, as in `curl URL | python3`.
func (r *run) needCode(code string) {
	if _, known := argv.Code(code); !known {
		r.unknownValue("the code that " + r.name + " runs is not known before it arrives")
	}
}

// python stops reading options at -c and -m. A module is a word: shell/python3/pytest.
func python(r *run) {
	const spec = "-c=c -m= -W= -X= --check-hash-based-pycs="
	args := r.cmd.Args[1:]
	for end := 1; end <= len(args); end++ {
		r.Parsed = argv.Parse(args[:end], spec, argv.Ordered|argv.Exact)
		if o, found := r.Last("-c", "-m"); len(r.Operands) > 0 || found && len(o.Values) > 0 {
			r.Operands = slices.Concat(r.Values("-m"), r.Operands, args[end:])
			break
		}
		if end == 64 {
			r.Unsure = true
			break
		}
	}
	r.applyRoles(&program{operands: "sm"})
	// These modules run code from their arguments or their input.
	if r.Has("-i") || r.Has("-m") && hasWord("timeit code pdb asyncio runpy", r.Value("-m")) {
		r.unknown("%s takes code from its arguments or its input", r.name)
	}
	readsScript(r)
	if r.Value("-m") == "pip" {
		pip(r)
	}
}

func node(r *run) {
	// -p takes its code from the next argument, or from -e as in -pe.
	if o, ok := r.Last("-p"); ok {
		r.inline = append(r.inline, o.Names...)
		r.needCode(r.Operand(0))
	}
	for _, module := range r.Values("-r") {
		if r.hand(r.cmd, module); strings.Contains(module, ":") || !argv.Known(module) {
			r.inline = append(r.inline, "--import")
		}
	}
	if r.name == "bun" && slices.Contains(r.cmd.Args, "-g") {
		r.imply("--global")
	}
	if r.name == "bun" && r.Operand(0) == "exec" {
		r.Unknown("bun exec runs a shell script")
	}
	if verb := r.verb("x"); r.name == "bun" && verb >= 0 {
		r.launch(slices.Concat([]string{"bunx"}, r.Operands[verb+1:]))
	}
	readsScript(r)
}

func perlOrRuby(r *run) {
	for _, code := range r.Values("-M", "-F") {
		if strings.ContainsAny(code, " ;(`$/\n") || !argv.Known(code) {
			r.inline = append(r.inline, "-M")
		}
	}
	for i, operand := range r.Operands {
		if r.Has("-i") && (i > 0 || r.Has("-e")) {
			r.file(operand, read|write)
		} else {
			r.hand(r.cmd, operand)
		}
	}
	readsScript(r)
}

func deno(r *run) {
	if len(r.cmd.Args) == 1 || slices.ContainsFunc(r.Operands, func(word string) bool {
		return hasWord("eval repl -", word) ||
			strings.HasPrefix(word, "data:")
	}) {
		r.inline = append(r.inline, "eval")
	}
}
