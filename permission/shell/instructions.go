package shell

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/agentfiles"
	"github.com/wombat/wombat/permission/resolve"
)

// maxImports bounds the files that are searched for further imports, for one call.
const maxImports = 1000

// maxImportWords bounds the words of one file that are looked up, in case they name a file.
const maxImportWords = 10_000

var instructionFiles = []string{
	"CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md", "AGENTS.override.md", ".claude/AGENTS.md",
	"GEMINI.md", "CONTEXT.md", ".github/copilot-instructions.md",
}

// instructionDirs hold further instructions, at any depth.
var instructionDirs = []string{".claude/rules", ".github/instructions"}

// notInDirName matches what Claude Code turns into "-" to name a project's directory after its path.
var notInDirName = lazyPattern(`[^a-zA-Z0-9]`)

// InstructionsTool is the call that stands for a CLI's loading of the instructions of the directory where it started.
const InstructionsTool = "Instructions"

func loadAtStart(s *resolve.Scope, _ resolve.Args) error {
	im := importer{s, map[string]bool{}}
	for dir := s.Start; ; dir = path.Dir(dir) {
		im.directory(dir)
		if !strings.HasPrefix(dir, s.Project+"/") {
			break
		}
	}
	// Claude Code's memory imports nothing, but a file of it can be a link.
	for _, project := range append([]string{s.Project}, s.Worktrees...) {
		memory := path.Join(claudeDir(s), "projects", notInDirName().ReplaceAllString(project, "-"), "memory")
		entries, _ := s.FS.ReadDir(memory)
		for _, entry := range entries {
			im.link(memory+"/"+entry.Name(), entry.Type())
		}
	}
	return nil
}

// claudeDir returns the directory of the user's own settings for Claude Code.
func claudeDir(s *resolve.Scope) string {
	claude := agentfiles.Of("claude")
	if moved, ok := claude.Moved(claude.Dir, s.Env.Get); ok {
		return resolve.FromOS(moved)
	}
	return path.Join(s.Home, claude.Dir)
}

// importer follows the @path imports of instruction files, which may import further files.
type importer struct {
	*resolve.Scope
	seen map[string]bool
}

// loadInstructions reports what a CLI imports once a tool has touched the scope's files: it loads the instructions
// of each directory on the way to one. Those of the start directory were loaded before any call.
func loadInstructions(s *resolve.Scope, tool string) {
	im := importer{s, map[string]bool{}}
	visited := map[string]bool{}
	for _, touched := range s.Accesses {
		if touched.Path == "" || tool == "Bash" && touched.Mode != permission.Read {
			continue
		}
		dir := path.Clean(touched.Path)
		if tool != "LS" && tool != "Glob" && tool != "Grep" {
			dir = path.Dir(dir)
		}
		for !visited[dir] && strings.HasPrefix(dir, s.Project+"/") && !strings.HasPrefix(s.Start+"/", dir+"/") {
			visited[dir] = true
			im.directory(dir)
			dir = path.Dir(dir)
		}
	}
}

func (im importer) directory(dir string) {
	for _, name := range instructionFiles {
		file := dir + "/" + name
		info, err := im.FS.Lstat(file)
		if err != nil {
			continue
		}
		im.link(file, info.Mode())
		im.file(file)
	}
	for _, name := range instructionDirs {
		im.tree(dir + "/" + name)
	}
}

func (im importer) tree(dir string) {
	entries, _ := im.FS.ReadDir(dir) // a file has none
	if len(entries) == 0 || !im.isNew(dir) {
		return
	}
	for _, entry := range entries {
		file := dir + "/" + entry.Name()
		im.tree(file)
		if strings.HasSuffix(file, ".md") {
			im.link(file, entry.Type())
			im.file(file)
		}
	}
}

// link reports the reading of a file's target, if the file is a link.
func (im importer) link(file string, mode fs.FileMode) {
	if mode&fs.ModeSymlink != 0 {
		attach(im.Scope, path.Dir(file), file, importedBy(file))
	}
}

// writeInstructions reports what new text would import, if it goes into a file of instructions.
func writeInstructions(s *resolve.Scope, file, text string) {
	isFile := func(name string) bool { return strings.EqualFold(path.Base(name), path.Base(file)) }
	if slices.ContainsFunc(instructionFiles, isFile) {
		importer{s, map[string]bool{}}.text(file, text)
	}
}

// isNew notes a file or a directory, and reports whether it is yet to be read.
func (im importer) isNew(file string) bool {
	if im.seen[path.Clean(file)] || len(im.seen) > maxImports {
		return false
	}
	im.seen[path.Clean(file)] = true
	if len(im.seen) > maxImports {
		im.CutShort(fmt.Sprintf("instructions import more than %d files", maxImports))
	}
	return true
}

func (im importer) file(file string) {
	if !im.isNew(file) {
		return
	}
	text, err := resolve.ReadFile(im.FS, file, maxDefinition)
	info, statErr := im.FS.Stat(file)
	if err != nil && statErr == nil && info.Size() > maxDefinition {
		im.CutShort(err.Error())
	}
	im.text(file, string(text))
	// The imports of a link may start from where it leads.
	at, err := resolve.Locate(im.FS, file, false)
	if err == nil && len(at.Links) > 0 {
		im.text(at.Path, string(text))
	}
}

func (im importer) text(file, text string) {
	names, complete := imports(text)
	if !complete {
		im.CutShort(fmt.Sprintf("%s has more than %d words that could be imports", resolve.OSPath(file), maxImportWords))
	}
	for _, name := range names {
		for _, imported := range attachIf(fs.FileMode.IsRegular, im.Scope, path.Dir(file), name, importedBy(file)) {
			im.file(imported)
		}
	}
}

const (
	codeSpanText = "`[^`|\n]+`"
	plainText    = "[^`<>[\\\\]"
)

var (
	htmlComment = lazyPattern(`(?s)<!--.*?-->`)
	codeSpan    = lazyPattern(codeSpanText)
	// plainParagraph has no markup that could change which backticks belong together.
	plainParagraph = lazyPattern(`^` + plainText + `*(` + codeSpanText + `(` + plainText + `+|$))*$`)
)

// withoutCode drops the code spans that are beyond doubt. No CLI imports what is in one.
func withoutCode(text string) string {
	paragraphs := strings.Split(text, "\n\n")
	for i, paragraph := range paragraphs {
		if strings.Contains(paragraph, "@") && plainParagraph().MatchString(paragraph) {
			paragraphs[i] = codeSpan().ReplaceAllString(paragraph, " ")
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

// imports returns each file that Markdown may mean by an @path. Claude Code looks at each piece of text between
// markup, so a path can start and end at any, as in **@.env**, and can have a comment in its middle.
func imports(text string) (files []string, complete bool) {
	files = mentions(text)
	text = withoutCode(text)
	for _, reading := range slices.Compact([]string{text, htmlComment().ReplaceAllString(text, "")}) {
		for _, rest, found := strings.Cut(reading, "@"); found; _, rest, found = strings.Cut(rest, "@") {
			files = append(files, pathsAtStart(rest)...)
			if len(files) > maxImportWords {
				return files[:maxImportWords], false
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files), true
}

// pathsAtStart returns the first word of text, and each start of it that markup follows.
func pathsAtStart(text string) (paths []string) {
	const markup, longestPath = "*_~`[]<>!|#\\", 4096
	text = text[:min(len(text), longestPath)]
	for i, r := range text + " " {
		endsWord := unicode.IsSpace(r) || r == '\uFEFF'
		if endsWord || strings.ContainsRune(markup, r) {
			paths = append(paths, strings.ReplaceAll(text[:i], `\ `, " "))
		}
		if endsWord && !strings.HasSuffix(text[:i], `\`) {
			break
		}
	}
	return paths
}

func importedBy(file string) resolve.Access {
	return resolve.Access{Advice: "the agent CLI would load it as part of " + resolve.OSPath(file)}
}
