package shell

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

// Where a prompt, a skill or a file of instructions says @path, the CLIs give that file to the model with no hook.

// maxImports bounds the files that are searched for further imports, for one call.
const maxImports = 1000

// maxImportWords bounds the words of one file that are looked up, in case they name a file.
const maxImportWords = 10_000

const nameText = "[^" + scriptSpace + "`,.]"

var (
	claudeMention   = lazyPattern(`(?:^|[` + scriptSpace + `。、？！])@(?:"([^"]+)"|([^` + scriptSpace + `]+))`)
	openCodeMention = lazyPattern("(?:^|[^\\w`])" + `@(\.?` + nameText + `*(?:\.` + nameText + `+)*)`)
)

// mentions returns each file that a text may mean by an @path. The CLIs differ on where the path ends.
func mentions(text string) (files []string) {
	if !strings.Contains(text, "@") {
		return nil
	}
	for _, match := range claudeMention().FindAllStringSubmatch(text, -1) {
		file, _, _ := strings.Cut(match[2], "#") // as in @main.go#L3
		quoted, _, _ := strings.Cut(match[1], "#")
		files = append(files, match[1], match[2], quoted, file, strings.TrimRightFunc(file, isPunctuation))
	}
	for _, match := range openCodeMention().FindAllStringSubmatch(text, -1) {
		files = append(files, match[1])
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// isPunctuation is JavaScript's \W.
func isPunctuation(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
}

// attach reports the reading of a file if there is one by that name, and returns its paths.
// Other text is no path at all.
func attach(s *resolve.Scope, dir, name string, access resolve.Access) (files []string) {
	return attachIf(func(fs.FileMode) bool { return true }, s, dir, name, access)
}

func attachIf(fits func(fs.FileMode) bool, s *resolve.Scope, dir, name string, access resolve.Access) (files []string) {
	if name != "" && !strings.HasPrefix(name, "~/") {
		name, _ = s.Join(dir, name)
	}
	if name == "" {
		return nil
	}
	_ = eachReading(s, name, func(file string) { // a name that is no valid path cannot be opened either
		if info, err := s.FS.Stat(file); err == nil && fits(info.Mode()) {
			access.Path, access.Mode = file, permission.Read
			s.Add(access)
			files = append(files, file)
		}
	})
	return files
}

var instructionFiles = []string{
	"CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md",
	".github/copilot-instructions.md",
}

// InstructionsTool is the call that stands for a CLI's loading of the instructions of the directory where it started.
const InstructionsTool = "Instructions"

func loadAtStart(s *resolve.Scope, _ resolve.Args) error {
	im := importer{s, map[string]bool{}}
	dir := s.Start
	for ; strings.HasPrefix(dir, s.Project+"/"); dir = path.Dir(dir) {
		im.directory(dir)
	}
	im.directory(dir)
	return nil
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
		if info.Mode()&fs.ModeSymlink != 0 {
			attach(im.Scope, dir, name, importedBy(file))
		}
		im.file(file)
	}
}

// writeInstructions reports what new text would import, if it goes into a file of instructions.
func writeInstructions(s *resolve.Scope, file, text string) {
	isFile := func(name string) bool { return strings.EqualFold(path.Base(name), path.Base(file)) }
	if slices.ContainsFunc(instructionFiles, isFile) {
		importer{s, map[string]bool{}}.text(file, text)
	}
}

func (im importer) file(file string) {
	if im.seen[path.Clean(file)] || len(im.seen) > maxImports {
		return
	}
	im.seen[path.Clean(file)] = true
	if len(im.seen) > maxImports {
		im.CutShort(fmt.Sprintf("instructions import more than %d files", maxImports))
	}
	text, err := resolve.ReadFile(im.FS, file, maxDefinition)
	info, statErr := im.FS.Stat(file)
	if err != nil && statErr == nil && info.Size() > maxDefinition {
		im.CutShort(err.Error())
	}
	im.text(file, string(text))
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
