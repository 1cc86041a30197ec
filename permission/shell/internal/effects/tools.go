package effects

import (
	"slices"
	"strings"

	"github.com/wombat/wombat/permission/shell/internal/argv"
)

// tools are build tools and Wombat itself. What most of them touch is not known, but
// their entries tell words from values, and name the options that run another program.
var tools = []program{
	{names: "git", traits: ownSyntax, custom: git},
	{names: "wombat wombat-hook", traits: ownSyntax, custom: wombat},
	{
		names: "go", style: argv.OneDash | argv.Partial, operands: "m", custom: goTool,
		options: `-exec=x -toolexec=x -vettool=x -fixtool=x -C=m -o=m -run= -skip= -bench= -benchtime= -fuzz=
			-fuzztime= -count= -timeout= -tags= -p= -parallel=
			-ldflags= -gcflags= -coverprofile=m -v -x -n -race -short -cover -json -failfast -benchmem -trimpath -w -u`,
	},
	{
		names: "make gmake", style: argv.Partial, operands: "m", custom: makeTool,
		options: `-f,--file,--makefile=m -C,--directory=m -E,--eval=c -j,--jobs=? -s,--silent -k,--keep-going -B,--always-make
			-n,--dry-run -p,--print-data-base -w --no-print-directory`,
	},
	{
		names: "cargo", style: argv.Partial, operands: "m", custom: cargo,
		options: "--config=x -q,--quiet -v,--verbose --locked --offline --frozen --release --workspace -p,--package= " +
			"--features= --color= --manifest-path=m",
	},
	{
		names: "bd", style: argv.Partial, operands: "m",
		options: "--db=e --file,--body-file=r -d,--description= --notes= --reason= --actor= --json --readonly --sandbox",
	},
	{names: "pytest", style: argv.Partial, operands: "m", options: "-k= -m= -v -q -x -s --tb= --pdb!"},
}

func goTool(r *run) {
	if r.Operand(0) == "env" && r.Has("-w", "-u") {
		r.Unknown("go env changes settings that can select other programs")
	}
	r.printGoSetting()
	for _, flags := range r.Values("-ldflags") {
		if _, known := argv.Code(flags); !known || strings.Contains(flags, "-extld") {
			r.Unknown("-ldflags may name a linker to run")
		}
	}
}

func makeTool(r *run) {
	if r.Has("-p") {
		r.ReadVariable(argv.Text)
	}
	for _, file := range r.Values("-f") {
		if file == "-" || strings.HasPrefix(r.cmd.Abs(file), "/dev/") {
			r.inline = append(r.inline, "-f")
		}
	}
	for i, operand := range r.Operands {
		if name, value, assigns := strings.Cut(operand, "="); assigns {
			if r.cmd.Child(nil).Setenv(strings.TrimRight(name, ":+?"), value); strings.HasSuffix(name, "!") ||
				strings.ContainsAny(value, "$`;|&") {
				r.Unknown("a variable given to make runs a command")
			}
			r.doubt(i)
		}
	}
}

// doubt has the command decided both with an operand and without it: "make X=1 deploy" is also shell/make/deploy.
func (r *run) doubt(operand int) {
	if at, found := slices.BinarySearch(r.Doubtful, operand); !found {
		r.Doubtful = slices.Insert(r.Doubtful, at, operand)
	}
}

func cargo(r *run) {
	if len(r.cmd.Args) > 1 && strings.HasPrefix(r.cmd.Args[1], "+") { // a toolchain
		r.Operands = r.Operands[1:]
		for i := range r.Doubtful {
			r.Doubtful[i]--
		}
	}
}
